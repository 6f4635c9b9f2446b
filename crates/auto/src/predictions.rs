//! What the global model and the parts say about one gap.

use crate::calibration::Spread;
use crate::constants::{DISAGREEMENT_FLOOR, LARGEST_VARIANCE_RATIO};
use crate::parts::{Correction, Correlated, Local, Mixtures, Part, Robust, Variants};

/// The parts, in the order of [`BasePredictions::shifts`].
pub(crate) const PARTS: [Variants; 4] = [Local::VARIANTS, Correlated::VARIANTS, Mixtures::VARIANTS, Robust::VARIANTS];

/// The number of shifts and of [`Covariates`].
pub(crate) const SHIFTS: usize = first_shift(PARTS.len());
pub(crate) const COVARIATES: usize = 3;

/// Variances outside this range, in a matrix of unit spread, are rounding or overflow.
const VARIANCE_RANGE: (f32, f32) = (1e-20, 1e30);

/// Where a part's variants start among the shifts.
pub(crate) const fn first_shift(part: usize) -> usize {
    const FIRST_SHIFTS: [usize; PARTS.len() + 1] = {
        let mut starts = [0; PARTS.len() + 1];
        let mut part = 0;
        while part < PARTS.len() {
            starts[part + 1] = starts[part] + PARTS[part].count;
            part += 1;
        }
        starts
    };
    FIRST_SHIFTS[part]
}

/// Where a part's typical variant stands among the shifts.
pub(crate) const fn typical_shift(part: usize) -> usize {
    first_shift(part) + PARTS[part].typical
}

/// What bears on which part to trust.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Covariates {
    /// The logarithm of the row's variance relative to the global model's.
    pub(crate) log_variance_factor: f32,
    /// The logarithm of the local model's variance over the mixtures'.
    pub(crate) log_variance_ratio: f32,
    /// log(1 + the gain in log-likelihood from correlated features).
    pub(crate) log_gain: f32,
}

impl Covariates {
    pub(crate) fn all(self) -> [f64; COVARIATES] {
        [self.log_variance_factor, self.log_variance_ratio, self.log_gain].map(|value| f64::from(finite_or_zero(value)))
    }
}

/// The logarithm of the error's variance according to each source.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LogVariances {
    pub(crate) global: f32,
    pub(crate) local: f32,
    pub(crate) mixtures: f32,
    pub(crate) correlated: f32,
    /// From the squares of the parts' typical shifts.
    pub(crate) disagreement: f32,
}

impl LogVariances {
    /// With a known `factor` on the variance.
    pub(crate) fn spread(self, factor: f64) -> Spread {
        let sources = [self.global, self.local, self.mixtures, self.correlated, self.disagreement].map(f64::from);
        Spread { overall: self.overall(), sources, factor }
    }

    /// The mean over the three full models, before calibration.
    pub(crate) fn overall(self) -> f64 {
        f64::from(self.global + self.local + self.mixtures) / 3.0
    }
}

/// The global estimate of a gap, and what the parts make of it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct BasePredictions {
    pub(crate) global: f64,
    /// How far each variant of each part would move the estimate.
    pub(crate) shifts: [f32; SHIFTS],
    pub(crate) covariates: Covariates,
    pub(crate) log_variances: LogVariances,
}

impl BasePredictions {
    /// From the global mean, variance and variance factor, and each part's correction. A part that
    /// did not run, or met a degenerate row, proposes nothing and has the global variance.
    pub(crate) fn new(mean: f64, variance: f64, variance_factor: f64, corrections: [&Correction; PARTS.len()]) -> Self {
        let mut shifts = [0.0; SHIFTS];
        for (part, correction) in corrections.iter().enumerate() {
            shifts[first_shift(part)..first_shift(part + 1)].copy_from_slice(&correction.shifts[..PARTS[part].count]);
        }
        let shifts = shifts.map(finite_or_zero);

        let variance = (variance as f32).clamp(VARIANCE_RANGE.0, VARIANCE_RANGE.1);
        let least = variance / LARGEST_VARIANCE_RATIO;
        let most = variance * LARGEST_VARIANCE_RATIO;
        let log_variance =
            |part: &Correction| if part.variance > 0.0 { part.variance.max(least).min(most) } else { variance }.ln();
        let disagreement: f32 = (0..PARTS.len()).map(|part| shifts[typical_shift(part)].powi(2)).sum();
        let [local, correlated, mixtures, _] = corrections;
        let log_variances = LogVariances {
            global: variance.ln(),
            local: log_variance(local),
            mixtures: log_variance(mixtures),
            correlated: log_variance(correlated),
            disagreement: (DISAGREEMENT_FLOOR * variance + disagreement.min(most)).ln(),
        };
        let covariates = Covariates {
            log_variance_factor: variance_factor.ln() as f32,
            log_variance_ratio: log_variances.local - log_variances.mixtures,
            log_gain: correlated.log_likelihood_gain.max(0.0).ln_1p(),
        };
        Self { global: mean, shifts, covariates, log_variances }
    }

    /// The same if this part proposed no shift.
    pub(crate) fn without(mut self, part: usize) -> Self {
        self.shifts[first_shift(part)..first_shift(part + 1)].fill(0.0);
        self
    }
}

/// A hidden cell: the predictions for it, and the correction that would have been right.
#[derive(Debug, Clone, Copy)]
pub(crate) struct HoldoutCase {
    pub(crate) predictions: BasePredictions,
    /// The truth minus the global model's estimate.
    pub(crate) residual: f64,
    /// The factor by which knowing that the cell was observed changed its variance.
    pub(crate) variance_ratio: f64,
}

impl HoldoutCase {
    pub(crate) fn spread(&self) -> Spread {
        self.predictions.log_variances.spread(self.variance_ratio)
    }
}

fn finite_or_zero(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}
