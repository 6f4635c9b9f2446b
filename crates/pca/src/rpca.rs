//! RPCA: median regression of each sample on the principal components.

use std::sync::Arc;

use genefill_core::{Cause, Context, Error, Estimates, Imputer, Matrix, Result};
use genefill_numerics::linalg::{self, Mat, MatMut, Write};
use genefill_numerics::simd;
use genefill_robust_regression::{Design, Fit, Solver};
use rayon::prelude::*;

use crate::Svd;
use crate::filled::{Filled, Standard};
use crate::parts::fitting_rows;
use crate::rank::{Rank, RankSearch, highest};
use crate::rounds::{Ending, Rounds};
use crate::subspace::Subspace;

/// The thesis's τ, for the sum of squared changes on the working scale.
const TOLERANCE: f64 = 1e-10;
/// The mean squared change at which a rough run stops.
const ROUGH_TOLERANCE: f64 = 1e-5;
/// Above this many cells every run is rough. A sum over so many gaps never falls to τ, and the
/// further rounds leave the error as it is.
const MOST_CELLS_FOR_FULL_RUN: usize = 2_000_000;
/// The first round starts cold and takes about as long as three later ones.
const ROUNDS: Rounds = Rounds { method: "rpca", usual: 15, most: 50 };

/// Robust regression on principal components (Cao 2008, chapter 5).
///
/// Each round takes the components of the filled matrix and regresses each sample's observed
/// values on them by least absolute deviations.
#[derive(Clone, Default)]
pub struct Rpca {
    /// The number of components, K_pc.
    pub components: Rank,
    /// The method that makes the starting fill; row means if `None`.
    pub start: Option<Arc<dyn Imputer>>,
    /// Whether to stop once a round moves the estimates by 0.3% of the matrix's standard deviation,
    /// as it always does above two million cells.
    pub rough: bool,
}

impl Rpca {
    /// With this many components, starting from row means.
    pub fn new(components: usize) -> Self {
        Self { components: Rank::Fixed(components), ..Self::default() }
    }

    /// A rough run with this many components, which is enough to tune on.
    #[doc(hidden)]
    pub fn trial(components: usize) -> Self {
        Self { rough: true, ..Self::new(components) }
    }

    /// The number of components that `rank` means for this matrix.
    #[doc(hidden)]
    pub fn components_for(rank: Rank, matrix: &Matrix, context: &Context) -> Result<usize> {
        if let Rank::Fixed(rank) = rank {
            return Ok(rank.min(highest(matrix)));
        }
        // Least squares does best at nearly the same rank, and finds it many times faster.
        let search = RankSearch::new(matrix, context);
        search.around(search.among_all(Svd::new)?, Self::trial)
    }
}

impl Imputer for Rpca {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let rank = Self::components_for(self.components, matrix, context)?;
        let start = match &self.start {
            Some(start) => start.impute(matrix, context)?.values,
            None => matrix.row_mean_estimates(),
        };
        let standard = Standard::of(matrix);
        let has_gaps = matrix.observed_by_sample().iter().map(|&count| count < matrix.features()).collect();
        let rough = self.rough || matrix.values().len() > MOST_CELLS_FOR_FULL_RUN;
        let run = Run { standard: &standard, has_gaps, rough, context };
        let (estimates, ending) = match fitting_rows(matrix, &standard, context) {
            None => run.fit(matrix, start, rank).map(|(_, estimates, ending)| (estimates, ending))?,
            Some(rows) => {
                let part_start = rows.iter().flat_map(|&row| &start[matrix.gaps().range(row)]).copied().collect();
                let (model, _, ending) = run.fit(&matrix.select_rows(&rows), part_start, rank)?;
                (run.apply(matrix, start, &model)?, ending)
            }
        };
        Ok(ending.record(Estimates::new(standard.back(matrix.gaps(), estimates), Cause::TooLittleOverlap), rank))
    }
}

/// The components, and each sample's regression on them.
struct Model {
    axes: Mat<f64>,
    /// `None` for a sample with fewer values than predictors, or with no gap to fill.
    fits: Vec<Option<Fit>>,
}

/// What all rounds share. Their estimates are on the working scale.
struct Run<'a> {
    standard: &'a Standard,
    /// For each sample, whether it has gaps anywhere in the whole matrix.
    has_gaps: Vec<bool>,
    rough: bool,
    context: &'a Context,
}

impl Run<'_> {
    /// The thesis's rounds, in which each regression restarts from its last basis.
    fn fit(&self, matrix: &Matrix, start: Vec<f64>, rank: usize) -> Result<(Model, Vec<f64>, Ending)> {
        let mut filled = Filled::starting_from(matrix, self.standard, start);
        let mut subspace = Subspace::new(matrix.samples(), rank, self.context);
        let (responses, observed) = (matrix.transposed(), matrix.observed_by_sample());
        let mut model = Model { axes: Mat::new(), fits: vec![None; matrix.samples()] };
        let mut estimates = Vec::new();
        let ending = ROUNDS.run(self.context, |_| {
            model.axes = subspace.components(&filled, self.context)?.axes;
            let predictors = Predictors::new(&filled, &model.axes);
            let design = predictors
                .design(|_| true)
                .map_err(|_| Error::Numerical { step: "the regression on the components" })?;
            model.fits.par_iter_mut().enumerate().try_for_each_init(Solver::default, |solver, (sample, fit)| {
                let last = fit.take().unwrap_or_default();
                if self.has_gaps[sample] && observed[sample] >= design.rank() {
                    *fit = predictors.regress(solver, &design, responses.row(sample), &last.basis);
                }
                self.context.check()
            })?;
            estimates = self.predict(matrix, &predictors, &model)?;
            Ok(self.settles(&mut filled, &estimates))
        })?;
        Ok((model, estimates, ending))
    }

    /// The same rounds with the model held fixed.
    fn apply(&self, matrix: &Matrix, start: Vec<f64>, model: &Model) -> Result<Vec<f64>> {
        let mut filled = Filled::starting_from(matrix, self.standard, start);
        let mut estimates = Vec::new();
        Rounds { method: "rpca on all rows", ..ROUNDS }.run(self.context, |_| {
            estimates = self.predict(matrix, &Predictors::new(&filled, &model.axes), model)?;
            Ok(self.settles(&mut filled, &estimates))
        })?;
        Ok(estimates)
    }

    fn predict(&self, matrix: &Matrix, predictors: &Predictors, model: &Model) -> Result<Vec<f64>> {
        let estimate = |_: &mut (), row: usize, out: &mut [f64]| {
            for (out, &column) in out.iter_mut().zip(matrix.gaps().in_row(row)) {
                if let Some(fit) = &model.fits[column as usize] {
                    *out = self.standard.forward(column as usize, simd::dot(predictors.row(row), &fit.coefficients));
                }
            }
        };
        matrix.gaps().estimate_rows(&self.context.quiet().stage("rpca", matrix.features()), || (), estimate)
    }

    /// Writes the estimates, and tells whether they changed so little that the rounds end.
    fn settles(&self, filled: &mut Filled<'_>, estimates: &[f64]) -> bool {
        filled.update(estimates) <= if self.rough { ROUGH_TOLERANCE * estimates.len() as f64 } else { TOLERANCE }
    }
}

/// For each feature, a 1 and its score on each component.
struct Predictors {
    count: usize,
    values: Vec<f64>,
}

impl Predictors {
    /// The scores are not centred: the intercept makes up for that.
    fn new(filled: &Filled<'_>, axes: &Mat<f64>) -> Self {
        let (features, count) = (filled.matrix.features(), axes.ncols() + 1);
        let mut values = vec![1.0; features * count];
        let scores = MatMut::from_row_major_slice_mut(&mut values, features, count).subcols_mut(1, count - 1);
        linalg::multiply_parallel(scores, Write::Replace, filled.view(), axes.as_ref(), 1.0);
        Self { count, values }
    }

    #[inline]
    fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.count..][..self.count]
    }

    /// The design, with zeros in the rows that are not `kept`.
    fn design(&self, kept: impl Fn(usize) -> bool) -> Result<Design, genefill_robust_regression::Error> {
        Design::from_fn(
            self.values.len() / self.count,
            self.count,
            |row, index| if kept(row) { self.row(row)[index] } else { 0.0 },
        )
    }

    fn regress(&self, solver: &mut Solver, design: &Design, response: &[f64], basis: &[usize]) -> Option<Fit> {
        let fit = solver.refit(design, response, basis).ok()?;
        if fit.basis.len() == design.rank() {
            return Some(fit);
        }
        // Some component varies only across this sample's gaps. The observed rows alone leave it out.
        solver.fit(&self.design(|row| !response[row].is_nan()).ok()?, response).ok()
    }
}
