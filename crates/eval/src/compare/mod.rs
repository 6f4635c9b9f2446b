//! Running methods on the same hidden cells.

mod ranking;
mod trial;

use genefill_clustering_eval::Algorithm;
use genefill_core::{Context, Error, Holdout, Imputer, Matrix, Result};
pub use ranking::{Detail, Ranking, Row};

use crate::causes::Causes;
use crate::clusters::KnownClusters;
use crate::{ErrorScale, Pattern};
use genefill_missingness::Settings;
use trial::{Judge, Trial};

/// The percentages of cells hidden when none are named.
pub const DEFAULT_RATES: [f64; 2] = [5.0, 10.0];

/// Unless asked otherwise, cells are hidden until there are this many at the lowest rate, in so many
/// repeats. An NRMSE then has a standard error of about 1%.
const ENOUGH_CELLS: f64 = 10_000.0;
const USUAL_REPEATS: std::ops::RangeInclusive<f64> = 3.0..=30.0;

const LOW_METHODS: [&str; 4] = ["min-prob", "downshift", "qrilc", "half-min"];

const MOST_REPEATS: usize = 1000;

/// The settings of a comparison.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Comparison {
    /// The percentages of the observed cells to hide, from 1 to 90. If empty, [`DEFAULT_RATES`]; for
    /// [`Pattern::Copied`], the matrix's own gap rate kept within 1 and 20.
    pub rates: Vec<f64>,
    /// Which cells to hide.
    pub pattern: Pattern,
    /// How many sets of cells to hide at each rate; by default, enough for a stable ranking.
    pub repeats: Option<usize>,
    /// How to cluster the features, if the effect on clusters is to be measured.
    pub clustering: Option<Algorithm>,
    /// What is known of the real gaps.
    pub missingness: Settings,
}

impl Comparison {
    /// The names of the methods to compare when the user names none.
    pub fn default_methods(&self) -> Vec<&'static str> {
        let mut names = vec!["auto", "ls-adaptive", "bpca", "lls", "rpca", "npra", "knn", "row-mean"];
        if self.pattern == Pattern::Low {
            names.extend(LOW_METHODS);
        }
        names
    }

    /// Checks the settings without a matrix, so that a wrong call fails before any file is read.
    pub fn check(&self) -> Result<()> {
        if let Some(rate) = self.rates.iter().find(|rate| !(1.0..=90.0).contains(*rate)) {
            return Err(Error::setting(
                "rates",
                format!("{rate} is not a percentage from 1 to 90; for a tenth, write 10"),
            ));
        }
        if let Some(repeats) = self.repeats.filter(|repeats| !(1..=MOST_REPEATS).contains(repeats)) {
            return Err(Error::setting("repeats", format!("{repeats} is not within 1 and {MOST_REPEATS}")));
        }
        Ok(())
    }

    /// Hides known cells of `matrix`, beside its real gaps, and ranks the named `methods` by their
    /// error on them, measured on `scale`. A method that fails gets a row with its error.
    pub fn run(
        &self,
        matrix: &Matrix,
        methods: &[(String, Box<dyn Imputer>)],
        scale: ErrorScale,
        context: &Context,
    ) -> Result<Ranking> {
        self.check()?;
        let measured = scale.convert(matrix);
        let causes = Causes::of(&measured, &self.missingness, context)?;
        self.rank(Judge { matrix, scale, clusters: None, context }, &measured, causes, methods)
    }

    /// [`Comparison::run`] on the methods that `build` makes of `names`. No names means
    /// [`Comparison::default_methods`], with the rules for low values if the gaps lie under a limit.
    /// It is an error if every method fails.
    pub fn run_named(
        &self,
        matrix: &Matrix,
        names: &[String],
        build: impl FnOnce(&[&str]) -> Result<Vec<(String, Box<dyn Imputer>)>>,
        scale: ErrorScale,
        context: &Context,
    ) -> Result<Ranking> {
        self.check()?;
        let measured = scale.convert(matrix);
        let causes = Causes::of(&measured, &self.missingness, context)?;
        let mut names: Vec<&str> = names.iter().map(String::as_str).collect();
        if names.is_empty() {
            names = self.default_methods();
            if self.pattern == Pattern::Auto && causes.as_ref().is_some_and(Causes::are_low) {
                names.extend(LOW_METHODS);
            }
        }
        let judge = Judge { matrix, scale, clusters: None, context };
        let ranking = self.rank(judge, &measured, causes, &build(&names)?)?;
        if !ranking.any_succeeded() {
            return Err(Error::Unsuitable(format!("every method failed\n{}", ranking.tables()[0])));
        }
        Ok(ranking)
    }

    /// `measured` is the judge's matrix on the judge's scale.
    fn rank(
        &self,
        mut judge: Judge<'_>,
        measured: &Matrix,
        causes: Option<Causes<'_>>,
        methods: &[(String, Box<dyn Imputer>)],
    ) -> Result<Ranking> {
        let Judge { matrix, scale, context, .. } = judge;
        if methods.is_empty() {
            return Err(Error::setting("methods", "name at least one method"));
        }
        if let Some((_, (name, _))) =
            methods.iter().enumerate().find(|(at, one)| methods[..*at].iter().any(|m| m.0 == one.0))
        {
            return Err(Error::setting("methods", format!("`{name}` is named twice")));
        }
        let rates = self.rates_for(matrix);
        let needed = ENOUGH_CELLS / (rates[0] / 100.0 * matrix.moments().count as f64);
        let repeats =
            self.repeats.unwrap_or(needed.ceil().clamp(*USUAL_REPEATS.start(), *USUAL_REPEATS.end()) as usize);
        let stage = context.stage("comparing", rates.len() * repeats * methods.len());
        judge.clusters =
            self.clustering.map(|algorithm| KnownClusters::new(measured, algorithm, context)).transpose()?;
        let imitated = causes.as_ref().filter(|causes| self.pattern == Pattern::Auto && !causes.are_random());
        let pattern = if self.pattern == Pattern::Auto && imitated.is_none() { Pattern::Random } else { self.pattern };
        let mut ranking = Ranking::new(pattern, repeats, measured, causes.as_ref(), scale, context.seed());
        for rate in rates {
            let mut trial = Trial::new(&judge, methods);
            for repeat in 0..repeats {
                let context = context.fork(&format!("compare at {rate}"), repeat as u64);
                // The pattern looks at the measured values, and the methods get the matrix's own.
                let random = &mut context.random("cells");
                let mut holdout = match imitated {
                    Some(causes) => causes.hide(rate / 100.0, random)?,
                    None => pattern.hide(measured, rate / 100.0, random)?,
                };
                if scale != ErrorScale::Own {
                    holdout = Holdout::of_cells(matrix, holdout.cells().iter().copied());
                }
                trial.repeat(&holdout, &context, &stage)?;
            }
            ranking.extend(trial.rank(rate)?);
        }
        Ok(ranking)
    }

    fn rates_for(&self, matrix: &Matrix) -> Vec<f64> {
        let mut rates = match (self.rates.is_empty(), self.pattern) {
            (false, _) => self.rates.clone(),
            (true, Pattern::Copied) => vec![((matrix.gap_rate() * 1000.0).round() / 10.0).clamp(1.0, 20.0)],
            (true, _) => DEFAULT_RATES.to_vec(),
        };
        rates.sort_by(f64::total_cmp);
        rates.dedup();
        rates
    }
}
