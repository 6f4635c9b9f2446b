//! How far estimates lie from the truth.

use genefill_numerics::stats::{self, Moments};
use serde::Serialize;

/// The median absolute deviation of a standard normal value.
const NORMAL_MAD: f64 = 0.6745;

/// The errors of some estimates. A measure that the values leave undefined is NaN, and `null` in JSON.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Accuracy {
    /// The root mean squared error over the standard deviation of the truth (Cao 2008, equation 3.8).
    pub nrmse: f64,
    /// Its robust counterpart, with medians in place of means (equation 3.9).
    pub rnse: f64,
    /// The root mean squared error.
    pub rmse: f64,
    /// The mean of estimate minus truth.
    pub bias: f64,
}

impl Accuracy {
    /// Measures `estimates` against the `truth` of the same cells.
    pub fn of(estimates: &[f64], truth: &[f64]) -> Self {
        let residuals = residuals(estimates, truth);
        let Moments { mean: bias, sd, .. } = Moments::of(&residuals);
        let rmse = bias.hypot(sd);
        let centre = stats::median(truth.iter().copied());
        let spread = stats::median(truth.iter().map(|value| (value - centre).abs())) / NORMAL_MAD;
        let unit = if rmse > 0.0 { rmse } else { 1.0 };
        let typical = stats::median(residuals.iter().map(|residual| (residual / unit).powi(2))).sqrt() * unit;
        Self { nrmse: ratio(rmse, Moments::of(truth).sd), rnse: ratio(typical, spread), rmse, bias }
    }
}

/// Each estimate minus its truth.
pub fn residuals(estimates: &[f64], truth: &[f64]) -> Vec<f64> {
    estimates.iter().zip(truth).map(|(estimate, truth)| estimate - truth).collect()
}

/// Pearson's correlation; NaN with fewer than 3 pairs or without spread.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let (of_a, of_b) = (Moments::of(a), Moments::of(b));
    if a.len() < 3 || of_a.sd == 0.0 || of_b.sd == 0.0 {
        return f64::NAN;
    }
    let products = a.iter().zip(b).map(|(a, b)| (a - of_a.mean) / of_a.sd * ((b - of_b.mean) / of_b.sd));
    (products.sum::<f64>() / a.len() as f64).clamp(-1.0, 1.0)
}

/// For each of `samples` samples, the squared [`correlation`] of estimate and truth. Each of
/// `cells` is a sample (below `samples`), an estimate and its truth.
pub fn r_squared_by_sample(samples: usize, cells: impl IntoIterator<Item = (usize, f64, f64)>) -> Vec<f64> {
    let mut columns = vec![(Vec::new(), Vec::new()); samples];
    for (sample, estimate, truth) in cells {
        if let Some(column) = columns.get_mut(sample) {
            column.0.push(estimate);
            column.1.push(truth);
        }
    }
    columns.iter().map(|(estimates, truth)| correlation(estimates, truth).powi(2)).collect()
}

/// The standard deviation with divisor n − 1; NaN with fewer than two values.
pub fn sample_sd(values: &[f64]) -> f64 {
    let Moments { count, sd, .. } = Moments::of(values);
    sd * (count as f64 / (count as f64 - 1.0)).sqrt()
}

fn ratio(error: f64, spread: f64) -> f64 {
    if spread > 0.0 { error / spread } else { f64::NAN }
}
