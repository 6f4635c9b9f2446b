//! What held-out samples of the reference teach: the ridge, the corrections' weights and the errors' sizes.

use genefill_core::{Context, Matrix, Result};
use genefill_numerics::regression;
use rand::seq::SliceRandom;
use rand::seq::index::sample;
use rayon::prelude::*;

use super::basis::{Basis, Whitening};
use super::clusters::{self, Clusters};
use super::predictors::{Finder, Hint, VARIANTS};
use super::regression::Regression;
use crate::calibration::{Calibration, Spread};
use crate::constants::DISAGREEMENT_FLOOR;
use crate::stacking::stack;

/// A fold holds out a tenth of the samples, and there are folds enough for this many, up to so many folds.
const HELD_OUT_SAMPLES: usize = 32;
const MOST_FOLDS: usize = 8;

/// A held-out sample hides a tenth of its features, up to this many. With few features it does so
/// several times, toward this many cells in all.
const MOST_HIDDEN_FEATURES: usize = 800;
const ENOUGH_CELLS: usize = 2000;
const TENTH: usize = 10;

/// A feature is hidden if it has this share of values, or this many. In others, the filled cells
/// would give a held-out value away.
const SOUND_SHARE: f64 = 0.75;
const SOUND_VALUES: usize = 8;

/// The ridges to choose from, where the median feature's variance is 1. The first is for a reference too small for trials.
const RIDGES: [f64; 7] = [1.0, 4.0, 0.25, 0.06, 0.015, 0.003, 0.0003];

/// The weight of each variant of the predictors, and then of the clusters, before any trial.
const PRIOR_WEIGHTS: [f64; VARIANTS.len() + 1] = [0.15, 0.15, 0.15, 0.15, 0.7];

/// The reference on the model's scale.
#[derive(Clone, Copy)]
pub(super) struct Reference<'a> {
    pub(super) observed: &'a Matrix,
    pub(super) filled: &'a Matrix,
    /// Each feature's share of observed values.
    pub(super) shares: &'a [f64],
}

/// What the trials showed.
pub(super) struct Trials {
    pub(super) ridge: f64,
    pub(super) blend: [f64; VARIANTS.len()],
    pub(super) cluster_weight: f64,
    pub(super) calibration: Calibration,
    pub(super) rmse_per_sd: f64,
    pub(super) hidden_cells: usize,
}

/// All that bears on the size of one gap's error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Doubts {
    /// The sample's factor on all variances.
    pub(super) noise: f64,
    pub(super) variance: f64,
    pub(super) leverage: f64,
    /// The feature's share of observed values in the reference.
    pub(super) share: f64,
    pub(super) hint: Hint,
    /// The sum of the corrections.
    pub(super) shift: f64,
}

impl Doubts {
    pub(super) fn spread(self) -> Spread {
        let relative = self.variance * (1.0 - self.hint.explained) + self.leverage;
        let overall = self.noise * relative;
        let sources = [
            self.noise * (self.variance + self.leverage),
            relative,
            overall * (0.5 + 0.5 * self.hint.unrest),
            overall * f64::from(DISAGREEMENT_FLOOR) + self.shift * self.shift,
            overall / self.share,
        ];
        Spread { overall: overall.ln(), sources: sources.map(f64::ln), factor: 1.0 }
    }
}

/// A model without some samples, and the features to hide in them.
struct Fold {
    regression: Regression,
    whitening: Whitening,
    samples: Vec<usize>,
    hidden: Vec<Vec<usize>>,
}

/// One hidden cell.
struct Case {
    /// The truth less the fitted value.
    residual: f64,
    shifts: [f64; PRIOR_WEIGHTS.len()],
    doubts: Doubts,
}

impl Trials {
    pub(super) fn run(reference: Reference<'_>, context: &Context) -> Result<Self> {
        let mut folds = folds(reference, context)?;
        let errors =
            RIDGES.map(|ridge| folds.iter_mut().map(|fold| fold.with_ridge(ridge).plain_error(reference)).sum::<f64>());
        let ridge =
            (0..RIDGES.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).map_or(RIDGES[0], |best| RIDGES[best]);
        let mut cases = Vec::new();
        for fold in &mut folds {
            cases.extend(fold.with_ridge(ridge).cases(reference, context)?);
        }

        let design = regression::design(cases.iter().map(|case| case.shifts));
        let residuals: Vec<f64> = cases.iter().map(|case| case.residual).collect();
        let sds: Vec<f64> = cases.iter().map(|case| (0.5 * case.doubts.spread().overall).exp()).collect();
        let (weights, errors) = stack(&design, &residuals, &sds, &PRIOR_WEIGHTS);
        let shifts = regression::predict(&design, &weights);
        let spreads: Vec<Spread> =
            cases.iter().zip(shifts).map(|(case, shift)| Doubts { shift, ..case.doubts }.spread()).collect();
        let calibration = Calibration::fit(&spreads, &errors);
        Ok(Self {
            ridge,
            blend: std::array::from_fn(|variant| weights[variant]),
            cluster_weight: weights[VARIANTS.len()],
            rmse_per_sd: calibration.rmse_per_sd(&spreads, &errors),
            calibration,
            hidden_cells: cases.len(),
        })
    }
}

fn folds(reference: Reference<'_>, context: &Context) -> Result<Vec<Fold>> {
    let (features, samples) = (reference.filled.features(), reference.filled.samples());
    if samples < 2 {
        return Ok(Vec::new());
    }
    let mut order: Vec<usize> = (0..samples).collect();
    order.shuffle(&mut context.random("folds"));
    let size = (samples / TENTH).clamp(1, 2 * HELD_OUT_SAMPLES);
    let count = HELD_OUT_SAMPLES.div_ceil(size).min(MOST_FOLDS).min(samples);
    let is_sound =
        |&row: &usize| reference.shares[row] >= SOUND_SHARE || reference.observed.observed_in_row(row) >= SOUND_VALUES;
    let mut candidates: Vec<usize> = (0..features).filter(is_sound).collect();
    let hidden_features = (features / TENTH).clamp(1, MOST_HIDDEN_FEATURES);
    if candidates.len() < hidden_features {
        candidates = (0..features).collect();
    }
    let rounds = ENOUGH_CELLS.div_ceil(count * size * hidden_features).min(candidates.len() / hidden_features);
    let fold = |(index, held_out): (usize, &[usize])| {
        context.check()?;
        let kept: Vec<usize> = (0..samples).filter(|sample| !held_out.contains(sample)).collect();
        let (basis, whitening) =
            Basis::fit(&reference.filled.select(&Vec::from_iter(0..features), &kept), reference.shares)?;
        let places = sample(
            &mut context.fork("fold", index as u64).random("hidden"),
            candidates.len(),
            rounds * hidden_features,
        );
        let hidden: Vec<usize> = places.iter().map(|place| candidates[place]).collect();
        let hidden = hidden.chunks(hidden_features).map(<[usize]>::to_vec).collect();
        Ok(Fold { regression: Regression::new(basis, RIDGES[0]), whitening, samples: held_out.to_vec(), hidden })
    };
    order.par_chunks(size).take(count).enumerate().map(fold).collect()
}

impl Fold {
    fn with_ridge(&mut self, ridge: f64) -> &Self {
        self.regression.ridge = ridge;
        self
    }

    /// A held-out sample's observed values, without the `hidden` ones.
    fn values(reference: Reference<'_>, sample: usize, hidden: &[usize]) -> Vec<f64> {
        let mut values: Vec<f64> = reference.observed.column(sample).collect();
        hidden.iter().for_each(|&row| values[row] = f64::NAN);
        values
    }

    /// The sum of the regression's absolute errors.
    fn plain_error(&self, reference: Reference<'_>) -> f64 {
        let of_sample = |&sample: &usize| {
            let of_round = |hidden: &Vec<usize>| {
                let Some(fit) = self.regression.fit(&Self::values(reference, sample, hidden)) else {
                    return f64::INFINITY;
                };
                let errors = hidden
                    .iter()
                    .map(|&row| (reference.observed.get(row, sample) - fit.fitted(&self.regression.basis, row)).abs());
                errors.filter(|error| !error.is_nan()).sum()
            };
            self.hidden.iter().map(of_round).sum()
        };
        self.samples.par_iter().map(of_sample).collect::<Vec<f64>>().iter().sum()
    }

    fn cases(&self, reference: Reference<'_>, context: &Context) -> Result<Vec<Case>> {
        let basis = &self.regression.basis;
        let clusters = Clusters::new(&self.regression, clusters::partitions(basis, &self.whitening, context));
        let finder = Finder::new(basis, &self.whitening);
        // Each variant alone, and then their blend before any trial.
        let mut blends: Vec<_> =
            (0..VARIANTS.len()).map(|alone| std::array::from_fn(|variant| f64::from(variant == alone))).collect();
        blends.push(std::array::from_fn(|variant| PRIOR_WEIGHTS[variant]));
        let mut cases = Vec::new();
        for hidden in &self.hidden {
            let predictors = finder.find(hidden, &blends, context)?;
            let of_sample = |&sample: &usize| {
                let Some(fit) = self.regression.fit(&Self::values(reference, sample, hidden)) else {
                    return Vec::new();
                };
                let cluster_fit = clusters.fit(basis, &fit);
                let case = |(index, (&row, leverage)): (usize, (&usize, f64))| {
                    let hint = |blend: usize| predictors[blend].hint(index, basis, &fit);
                    let shift = |term: usize| {
                        if term < VARIANTS.len() { hint(term).shift } else { clusters.shift(basis, &cluster_fit, row) }
                    };
                    let doubts = Doubts {
                        noise: fit.noise,
                        variance: basis.variances[row],
                        leverage,
                        share: reference.shares[row],
                        hint: hint(VARIANTS.len()),
                        shift: 0.0,
                    };
                    Case {
                        residual: reference.observed.get(row, sample) - fit.fitted(basis, row),
                        shifts: std::array::from_fn(shift),
                        doubts,
                    }
                };
                hidden
                    .iter()
                    .zip(fit.leverages(basis, hidden))
                    .enumerate()
                    .map(case)
                    .filter(|case| !case.residual.is_nan())
                    .collect()
            };
            cases.par_extend(self.samples.par_iter().flat_map_iter(of_sample));
        }
        Ok(cases)
    }
}
