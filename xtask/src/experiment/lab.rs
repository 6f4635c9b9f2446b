//! Hides cells and runs methods for the experiments, each pair once.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::time::Instant;

use anyhow::{Context as _, Result};
use genefill_clustering_eval::{Algorithm, Reference};
use genefill_core::{Context, Diagnostics, Holdout, Matrix};
use genefill_eval::{Accuracy, Pattern, add_noise, copy_gaps, r_squared_by_sample};
use genefill_framework::{Job, Scale};
use genefill_numerics::stats;
use serde::{Deserialize, Serialize};

use super::data::{Data, Set};
use super::exhibit::each;
use super::store::Store;

/// The percentages that the thesis hides.
pub const RATES: [u32; 4] = [5, 10, 15, 20];

/// How cells are hidden.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gaps {
    /// This percentage, at random.
    Random(u32),
    /// As 5% at random, with noise of this sd on the other cells.
    Noisy(f64),
    /// The gaps of the original's features.
    Copied,
    /// This percentage of each sample, after scaling each to run from 0 to 1.
    Columns(u32),
}

impl std::fmt::Display for Gaps {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Random(rate) => write!(formatter, "{rate}%"),
            Self::Noisy(sd) => write!(formatter, "noise {sd}"),
            Self::Copied => write!(formatter, "copied gaps"),
            Self::Columns(rate) => write!(formatter, "{rate}% by sample"),
        }
    }
}

/// One set of hidden cells.
#[derive(Clone, Copy)]
pub struct Case {
    pub set: Set,
    pub gaps: Gaps,
    pub repeat: usize,
}

/// A method and its options.
pub struct Method(Job);

impl Method {
    pub fn new(name: &str) -> Self {
        Self(Job::new(name).on_scale(Scale::None))
    }

    pub fn with(self, option: &str, value: impl ToString) -> Self {
        Self(self.0.with(option, value))
    }

    pub fn name(&self) -> &str {
        &self.0.method
    }

    /// The name and the options.
    pub fn key(&self) -> String {
        let options = &self.0.options;
        options.names().fold(self.name().to_owned(), |key, name| {
            format!("{key} {name}={}", options.text(name).unwrap_or_default())
        })
    }
}

/// What is stored of one imputation.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    estimates: Vec<f32>,
    pub seconds: f64,
    pub diagnostics: Diagnostics,
}

/// One method on one case.
pub struct Run {
    pub holdout: Holdout,
    pub estimates: Vec<f64>,
    pub stored: Stored,
}

impl Run {
    pub fn accuracy(&self) -> Accuracy {
        Accuracy::of(&self.estimates, self.holdout.truth())
    }

    /// R² over whole samples, observed cells included, as the thesis takes it.
    pub fn r_squared(&self) -> Vec<f64> {
        let [imputed, truth] =
            [&self.estimates, self.holdout.truth()].map(|values| self.holdout.matrix().filled(values));
        let cells = (0..truth.samples()).cycle().zip(imputed.values().iter().zip(truth.values()));
        r_squared_by_sample(truth.samples(), cells.map(|(sample, (&estimate, &truth))| (sample, estimate, truth)))
    }
}

pub struct Lab {
    /// One for each of [`Set::ALL`].
    data: Vec<Data>,
    references: [OnceCell<Reference>; 4],
    context: Context,
    /// Whether to use the papers' repeat counts and costliest settings.
    pub full: bool,
    pub store: Store,
}

impl Lab {
    pub fn new(data: Vec<Data>, seed: u64, full: bool, store: Store) -> Self {
        Self { data, references: Default::default(), context: Context::new(seed), full, store }
    }

    pub fn data(&self, set: Set) -> &Data {
        &self.data[set as usize]
    }

    /// The cases of one setting: the `few` or the `paper`'s number of repeats.
    pub fn cases(&self, set: Set, gaps: Gaps, (few, paper): (usize, usize)) -> Vec<Case> {
        (0..if self.full { paper } else { few }).map(|repeat| Case { set, gaps, repeat }).collect()
    }

    pub fn run(&self, case: Case, method: &Method) -> Result<Run> {
        let holdout = self.hide(case)?;
        let stored: Stored = self.store.get(&self.key(case, method), || {
            let about = format!("{}, {}, repeat {}: {}", case.set, case.gaps, case.repeat + 1, method.key());
            let stored = self.impute(case, holdout.matrix(), method).with_context(|| about.clone())?;
            eprintln!("{about} ({:.2} s)", stored.seconds);
            Ok(stored)
        })?;
        Ok(Run { holdout, estimates: stored.estimates.iter().map(|&estimate| estimate.into()).collect(), stored })
    }

    /// The means, over `cases`, of the numbers that `measure` takes from each run.
    pub fn means(&self, cases: &[Case], method: &Method, measure: impl Fn(&Run) -> Vec<f64>) -> Result<Vec<f64>> {
        Ok(column_means(&each(cases, |&case| Ok(measure(&self.run(case, method)?)))?))
    }

    pub fn nrmse(&self, cases: &[Case], method: &Method) -> Result<f64> {
        Ok(self.means(cases, method, |run| vec![run.accuracy().nrmse])?[0])
    }

    pub fn nrmse_and_rnse(&self, cases: &[Case], method: &Method) -> Result<Vec<f64>> {
        self.means(cases, method, |run| {
            let Accuracy { nrmse, rnse, .. } = run.accuracy();
            vec![nrmse, rnse]
        })
    }

    /// The mean MNHD over `cases`, for 2 to 11 clusters by PAM.
    pub fn mnhd(&self, cases: &[Case], method: &Method) -> Result<Vec<f64>> {
        let measure = |case: Case| {
            let run = self.run(case, method)?;
            Ok(self.reference(case.set)?.distances(&run.holdout.matrix().filled(&run.estimates), &self.context)?)
        };
        Ok(column_means(&each(cases, |&case| {
            self.store.get(&format!("{}_mnhd", self.key(case, method)), || measure(case))
        })?))
    }

    fn reference(&self, set: Set) -> Result<&Reference> {
        let cell = &self.references[set as usize];
        if let Some(reference) = cell.get() {
            return Ok(reference);
        }
        let reference = Reference::new(&self.data(set).complete, Algorithm::Pam, &self.context)?;
        Ok(cell.get_or_init(|| reference))
    }

    fn key(&self, case: Case, method: &Method) -> String {
        let (data, seed) = (&self.data(case.set).fingerprint, self.context.seed());
        format!("{data} {seed} {} {} {}", case.gaps, case.repeat, method.key()).replace(' ', "_")
    }

    fn hide(&self, case: Case) -> Result<Holdout> {
        let data = self.data(case.set);
        let random = &mut self.context.fork(&case.gaps.to_string(), case.repeat as u64).random("cells");
        Ok(match case.gaps {
            Gaps::Random(rate) => Pattern::Random.hide(&data.complete, f64::from(rate) / 100.0, random)?,
            Gaps::Noisy(_) => self.hide(Case { gaps: Gaps::Random(5), ..case })?,
            Gaps::Copied => copy_gaps(&data.complete, &data.original, random)?,
            Gaps::Columns(rate) => Pattern::PerColumn.hide(&data.unit_scaled()?, f64::from(rate) / 100.0, random)?,
        })
    }

    fn impute(&self, case: Case, gapped: &Matrix, method: &Method) -> Result<Stored> {
        let context = self.context.fork("method", case.repeat as u64);
        let matrix = match case.gaps {
            Gaps::Noisy(sd) => Cow::Owned(add_noise(gapped, sd, &mut context.random("noise"))?),
            _ => Cow::Borrowed(gapped),
        };
        let start = Instant::now();
        let imputation = method.0.imputer()?.impute(&matrix, &context)?;
        let seconds = start.elapsed().as_secs_f64();
        Ok(Stored {
            estimates: imputation.values.iter().map(|&value| value as f32).collect(),
            seconds,
            diagnostics: imputation.diagnostics,
        })
    }
}

fn column_means(rows: &[Vec<f64>]) -> Vec<f64> {
    let columns = 0..rows.first().map_or(0, Vec::len);
    columns.map(|column| stats::mean(&Vec::from_iter(rows.iter().map(|row| row[column])))).collect()
}
