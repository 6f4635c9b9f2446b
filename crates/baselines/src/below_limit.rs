//! Values under each sample's detection limit.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Random, Result};
use genefill_numerics::stats::{self, Moments};
use rand::RngExt;
use rand_distr::{Open01, StandardNormal};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

/// The quantile of a sample that stands for its detection limit.
const LIMIT_QUANTILE: f64 = 0.01;
/// The downshifted distribution's distance below the mean, in standard deviations of the sample.
const DOWNSHIFT: f64 = 1.8;
/// Its width, in the same unit.
const DOWNSHIFT_WIDTH: f64 = 0.3;
/// How many quantiles QRILC regresses on.
const REGRESSED_QUANTILES: usize = 100;
/// Samples that share a cache line are gathered in one pass.
const SAMPLES_PER_PASS: usize = 8;

/// A rule that fills each sample's gaps with values at its low end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BelowLimit {
    /// The sample's 1% quantile.
    MinDet,
    /// A normal draw around that quantile, with the median standard deviation of the features.
    MinProb,
    /// A draw from the missing low tail of a normal distribution fitted to the sample's quantiles.
    Qrilc,
    /// A draw from a normal distribution 1.8 standard deviations under the sample's mean and 0.3 wide.
    Downshift,
}

/// The distribution of one sample's gaps.
#[derive(Debug, Clone, Copy)]
struct LowValues {
    mean: f64,
    sd: f64,
    /// If set, draws come from this share of the distribution, at its low end.
    tail: Option<f64>,
}

impl LowValues {
    fn draw(&self, random: &mut Random) -> f64 {
        let deviate = match self.tail {
            Some(share) => Normal::standard().inverse_cdf(share * random.sample::<f64, _>(Open01)),
            None => random.sample(StandardNormal),
        };
        self.mean + self.sd * deviate
    }
}

impl Imputer for BelowLimit {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let feature_sd = if *self == Self::MinProb { typical_feature_sd(matrix) } else { 0.0 };
        let samples = summarise_samples(matrix, context, |values| match self {
            Self::MinDet | Self::MinProb => LowValues { mean: detection_limit(values), sd: feature_sd, tail: None },
            Self::Qrilc => censored_normal(values, matrix.features()),
            Self::Downshift => {
                let sd = sample_sd(values);
                LowValues { mean: stats::mean(values) - DOWNSHIFT * sd, sd: DOWNSHIFT_WIDTH * sd, tail: None }
            }
        })?;
        let mut random = context.random("below-limit");
        let values = matrix.gaps().cells().map(|(_, column)| samples[column].draw(&mut random)).collect();
        Ok(Estimates::new(values, Cause::TooLittleOverlap))
    }

    fn extrapolates(&self) -> bool {
        true
    }
}

/// Calls `summarise` with the observed values of each sample.
fn summarise_samples(
    matrix: &Matrix,
    context: &Context,
    summarise: impl Fn(&mut [f64]) -> LowValues + Sync,
) -> Result<Vec<LowValues>> {
    let stage = context.stage("samples", matrix.samples());
    let pass = |first: usize| {
        let mut samples = vec![Vec::new(); SAMPLES_PER_PASS.min(matrix.samples() - first)];
        for row in matrix.rows() {
            for (sample, &value) in samples.iter_mut().zip(&row[first..]).filter(|(_, value)| !value.is_nan()) {
                sample.push(value);
            }
        }
        stage.advance(samples.len())?;
        Ok(samples.iter_mut().map(|values| summarise(values)).collect())
    };
    let passes: Result<Vec<Vec<_>>> =
        (0..matrix.samples()).into_par_iter().step_by(SAMPLES_PER_PASS).map(pass).collect();
    Ok(passes?.concat())
}

fn detection_limit(values: &mut [f64]) -> f64 {
    // The quantile reads nothing beyond this place, so the rest may stay unsorted.
    let last_read = ((LIMIT_QUANTILE * values.len() as f64) as usize + 1).min(values.len() - 1);
    values.select_nth_unstable_by(last_read, f64::total_cmp).0.sort_unstable_by(f64::total_cmp);
    stats::quantile(values, LIMIT_QUANTILE)
}

/// The standard deviation with divisor `n - 1`; 0 for a single value.
fn sample_sd(values: &[f64]) -> f64 {
    let Moments { count, sd, .. } = Moments::of(values);
    sd * (count as f64 / (count.max(2) - 1) as f64).sqrt()
}

/// The median standard deviation of the features seen in over half the samples or, if there are
/// none, of those seen twice.
fn typical_feature_sd(matrix: &Matrix) -> f64 {
    let median_from = |fewest: usize| {
        let rows = (0..matrix.features()).into_par_iter();
        let seen = rows.filter(|&row| matrix.samples() - matrix.gaps().in_row(row).len() >= fewest.max(2));
        stats::median(seen.map(|row| sample_sd(matrix.row(row))).collect::<Vec<_>>())
    };
    [matrix.samples() / 2 + 1, 2].into_iter().map(median_from).find(|sd| !sd.is_nan()).unwrap_or(0.0)
}

/// Fits a normal distribution of which `values` are the upper part, out of `features` in all.
fn censored_normal(values: &mut [f64], features: usize) -> LowValues {
    values.sort_unstable_by(f64::total_cmp);
    let missing = 1.0 - values.len() as f64 / features as f64;
    let (normal, observed): (Vec<f64>, Vec<f64>) = (0..REGRESSED_QUANTILES)
        .map(|step| (step as f64 + 0.5) / REGRESSED_QUANTILES as f64)
        .map(|share| {
            (Normal::standard().inverse_cdf(missing + (1.0 - missing) * share), stats::quantile(values, share))
        })
        .unzip();
    let (normal_mean, observed_mean) = (stats::mean(&normal), stats::mean(&observed));
    let covariance: f64 = normal.iter().zip(&observed).map(|(z, y)| (z - normal_mean) * (y - observed_mean)).sum();
    let sd = covariance / normal.iter().map(|z| (z - normal_mean).powi(2)).sum::<f64>();
    LowValues { mean: observed_mean - sd * normal_mean, sd, tail: Some(missing) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FEATURES: usize = 20_000;

    /// Two samples with the quantiles of N(20, 2²); the first lacks its lowest 30%, the second is 1 higher.
    fn censored() -> Matrix {
        let row = |index: usize| {
            let share = (index as f64 + 0.5) / FEATURES as f64;
            let value = 20.0 + 2.0 * Normal::standard().inverse_cdf(share);
            [if share < 0.3 { f64::NAN } else { value }, value + 1.0]
        };
        Matrix::from_rows(&(0..FEATURES).map(row).collect::<Vec<_>>()).unwrap()
    }

    fn draws(rule: BelowLimit) -> Moments {
        Moments::of(&rule.impute(&censored(), &Context::default()).unwrap().values)
    }

    #[test]
    fn min_det_interpolates_the_first_percentile() {
        let matrix = Matrix::from_rows(&[[f64::NAN, 1.0], [30.0, 1.0], [10.0, 1.0], [20.0, f64::NAN]]).unwrap();
        assert_eq!(BelowLimit::MinDet.impute(&matrix, &Context::default()).unwrap().values, [10.2, 1.0]);
    }

    #[test]
    fn min_prob_has_the_spread_of_the_features() {
        // The limit is the 30.7% quantile; each complete feature has two values that are 1 apart.
        let draws = draws(BelowLimit::MinProb);
        assert!((draws.mean - 18.991).abs() < 0.03 && (draws.sd - 0.5f64.sqrt()).abs() < 0.03, "{draws:?}");
    }

    #[test]
    fn qrilc_recovers_the_missing_tail() {
        // Below z = -0.5244, a standard normal has mean -1.159 and standard deviation 0.515.
        let draws = draws(BelowLimit::Qrilc);
        assert!((draws.mean - 17.682).abs() < 0.05 && (draws.sd - 1.03).abs() < 0.05, "{draws:?}");
        assert!(draws.max < 18.97);
    }

    #[test]
    fn downshift_follows_the_observed_moments() {
        // Above z = -0.5244, a standard normal has mean 0.4967 and standard deviation 0.7020.
        let draws = draws(BelowLimit::Downshift);
        assert!((draws.mean - 18.466).abs() < 0.02 && (draws.sd - 0.4212).abs() < 0.02, "{draws:?}");
    }

    #[test]
    fn a_sample_with_one_value_repeats_it() {
        let matrix = Matrix::from_rows(&[[f64::NAN, 1.0], [3.0, f64::NAN]]).unwrap();
        for rule in [BelowLimit::MinDet, BelowLimit::MinProb, BelowLimit::Qrilc, BelowLimit::Downshift] {
            assert_eq!(rule.impute(&matrix, &Context::default()).unwrap().values, [3.0, 1.0], "{rule:?}");
        }
    }
}
