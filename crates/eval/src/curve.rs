//! The fitted chance of a gap beside the observed rates.

use genefill_core::Matrix;
use genefill_missingness::{Mechanism, Missingness};
use genefill_numerics::stats::{self, Moments};
use statrs::function::erf::erfc;

use crate::Result;

/// Features are pooled into at most this many bands, of at least this many each.
const MOST_BANDS: usize = 25;
const FEWEST_PER_BAND: usize = 10;

/// Features of about the same level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FittedBand {
    /// Their mean, with the gaps at the model's estimates.
    pub level: f64,
    /// The share of their cells that are gaps.
    pub observed: f64,
    /// The share that the model expects.
    pub fitted: f64,
}

/// The bands of `matrix`, from low to high. Without a dependence on values, the fitted share is the overall one.
pub(crate) fn bands(matrix: &Matrix, missingness: &Missingness) -> Result<Vec<FittedBand>> {
    let (explanation, mechanism) = (missingness.explain(matrix)?, missingness.mechanism());
    let lost = missingness.verdict().shares.batches * matrix.gap_rate();
    let feature = |row: usize| {
        let observed: Vec<f64> = matrix.row(row).iter().copied().filter(|value| !value.is_nan()).collect();
        let gaps = explanation.as_ref().map_or(&[][..], |explanation| explanation.gap_values(row));
        let whole = Moments::of(&Vec::from_iter(observed.iter().copied().chain(gaps.iter().map(|gap| gap.mean))));
        let variance = whole.sd.powi(2) + gaps.iter().map(|gap| gap.variance).sum::<f64>() / matrix.samples() as f64;
        let chance = |mechanism| lost + (1.0 - lost) * chance_of_gap(mechanism, &observed, whole.mean, variance);
        FittedBand {
            level: whole.mean,
            observed: 1.0 - observed.len() as f64 / matrix.samples() as f64,
            fitted: mechanism.as_ref().map_or(matrix.gap_rate(), chance),
        }
    };
    let mut features: Vec<FittedBand> = (0..matrix.features()).map(feature).collect();
    features.sort_by(|a, b| a.level.total_cmp(&b.level));
    let pooled = |band: &[FittedBand]| {
        let mean = |field: fn(&FittedBand) -> f64| stats::mean(&Vec::from_iter(band.iter().map(field)));
        FittedBand { level: mean(|one| one.level), observed: mean(|one| one.observed), fitted: mean(|one| one.fitted) }
    };
    Ok(features.chunks(features.len().div_ceil(MOST_BANDS).max(FEWEST_PER_BAND)).map(pooled).collect())
}

/// The chance that the margin of [`Mechanism`] is negative, for a feature with this `level` and `variance`.
fn chance_of_gap(mechanism: &Mechanism, observed: &[f64], level: f64, variance: f64) -> f64 {
    let shared = mechanism.level * level + mechanism.feature_offset(observed);
    let spread = mechanism.noise().hypot(mechanism.detectability).hypot(mechanism.within * variance.sqrt());
    let beyond =
        |offset: &f64| 0.5 * erfc((offset + shared) / (spread * std::f64::consts::SQRT_2).max(f64::MIN_POSITIVE));
    let beyond = stats::mean(&Vec::from_iter(mechanism.offsets.iter().map(beyond)));
    mechanism.floor + (mechanism.ceiling - mechanism.floor) * beyond
}
