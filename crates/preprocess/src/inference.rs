//! Infers the input scale from what the user states, what the table declares, and the values.

use genefill_core::{Error, InputScale, Matrix, Result};
use genefill_numerics::stats::{self, Moments};
use serde::Serialize;

use crate::{Scale, ValueSample};

/// Positive values with a median under this may be ratios, concentrations or logarithms.
const MAX_AMBIGUOUS_MEDIAN: f64 = 4.0;

/// Linear abundances span at least this ratio between their 2.5% and 97.5% quantiles, whereas log2
/// intensities span less than 2.
const MIN_LINEAR_RANGE: f64 = 4.0;

/// The slope of log sd on log mean is 1 for multiplicative noise and at most 0 for logarithms. An
/// estimate decides if it lies this many standard errors from the midpoint.
const MIDPOINT_SLOPE: f64 = 0.5;
const MIN_Z_SCORE: f64 = 3.3;

/// Fewer features than this give no usable standard error.
const MIN_FEATURE_COUNT: usize = 10;

/// The median of threshold cycles lies in this range.
const CYCLE_RANGE: std::ops::Range<f64> = 10.0..45.0;

/// What is known of the scale beforehand.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct ScaleRequest {
    /// The scale to work on: `--scale`.
    pub working: Scale,
    /// What the user says the values are: `--input-scale`.
    pub stated: Option<InputScale>,
    /// What the vendor or the column names say. The values can overrule it.
    pub declared: Option<InputScale>,
}

/// Where the input scale is known from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ScaleSource {
    /// An option.
    Stated,
    /// The vendor, the column names or censoring marks.
    Declared,
    /// The distribution of the values.
    Inferred,
}

/// What the values alone show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Distribution {
    /// Too large for logarithms.
    Large,
    /// Small, with multiplicative noise.
    Multiplicative,
    Counts,
    Proportions,
    Logarithms,
    /// Logarithms that are missing at the high end, as threshold cycles are.
    RightCensoredLogarithms,
    Ambiguous,
}

impl ScaleRequest {
    /// Fails if the working scale contradicts the stated input scale.
    pub fn check(self) -> Result<()> {
        match (self.working, self.stated) {
            (Scale::Log | Scale::Proportion, Some(stated)) if stated.log2_factor().is_some() => Err(Error::setting(
                "scale",
                "`log` and `proportion` do not apply to values that --input-scale states to be logarithmic; omit --scale",
            )),
            _ => Ok(()),
        }
    }

    /// The scale on which to impute `matrix`. It stays `Auto` if only the values can decide.
    pub fn resolve_working_scale(self, matrix: &Matrix) -> Scale {
        match (self.working, self.stated, self.declared) {
            (Scale::Auto, Some(InputScale::Linear), _) => Scale::Log,
            (Scale::Auto, Some(InputScale::Proportion), _) if matrix.moments().max <= 1.0 => Scale::Proportion,
            (Scale::Auto, Some(stated), _) if stated.log2_factor().is_some() => Scale::None,
            (Scale::Auto, None, Some(InputScale::Linear))
                if matrix.moments().min >= 0.0 && matches!(self.infer(matrix), Ok((InputScale::Linear, _))) =>
            {
                Scale::Log
            }
            _ => self.working,
        }
    }

    /// The scale of `matrix`.
    ///
    /// # Errors
    /// If the values are raw counts, or if two scales are plausible and no option chooses one.
    pub fn infer(self, matrix: &Matrix) -> Result<(InputScale, ScaleSource)> {
        self.check()?;
        match (self.stated, self.working) {
            (Some(stated), _) => return Ok((stated, ScaleSource::Stated)),
            (None, Scale::Proportion) => return Ok((InputScale::Proportion, ScaleSource::Stated)),
            _ => {}
        }
        let sample = ValueSample::new(matrix);
        let distribution = classify_distribution(matrix, &sample);
        let is_cycle_range = CYCLE_RANGE.contains(&sample.positive_quantile(0.5));
        let is_compatible = |declared: &InputScale| match (distribution, declared) {
            (Distribution::Counts, _) => false,
            (Distribution::Large, declared) => *declared == InputScale::Linear,
            (Distribution::Logarithms | Distribution::RightCensoredLogarithms, InputScale::Linear) => false,
            (_, InputScale::Proportion) => distribution == Distribution::Proportions,
            (_, InputScale::Ct) => is_cycle_range,
            _ => true,
        };
        let inferred = |scale| Ok((scale, ScaleSource::Inferred));
        let ask = |alternatives: &str| {
            let [low, high] = [0.025, 0.975].map(|probability| sample.positive_quantile(probability));
            Err(Error::setting("input-scale", format!("the values, mostly from {low:.3} to {high:.3}, {alternatives}")))
        };
        match (distribution, self.working, self.declared.filter(is_compatible)) {
            (Distribution::Counts, ..) => Err(Error::RawCounts),
            (_, Scale::Log, _) => Ok((InputScale::Linear, ScaleSource::Stated)),
            (_, _, Some(declared)) => Ok((declared, ScaleSource::Declared)),
            (Distribution::Large | Distribution::Multiplicative, ..) => inferred(InputScale::Linear),
            (Distribution::Proportions, ..) => inferred(InputScale::Proportion),
            (Distribution::Logarithms, ..) | (_, Scale::None, _) => inferred(InputScale::Log2),
            (Distribution::RightCensoredLogarithms, ..) => ask(
                "are missing at the high end, as qPCR cycles are, and the sign of each fold change depends on that; \
                 give `ct` for cycles, or `log2`",
            ),
            (Distribution::Ambiguous, ..) => ask("may be linear or logarithmic, and the fold changes depend on that; \
                 give `linear` for ratios and concentrations, or `log2`, `log10` or `ln`"),
        }
    }
}

fn classify_distribution(matrix: &Matrix, sample: &ValueSample) -> Distribution {
    let Moments { min, max, .. } = matrix.moments();
    if min < 0.0 && !sample.are_negatives_sentinels() {
        return if sample.is_blank_subtracted() { Distribution::Large } else { Distribution::Logarithms };
    }
    let is_skewed = sample.is_right_skewed(max);
    if sample.is_percentage(max) || (max <= 1.0 && !is_skewed) {
        return Distribution::Proportions;
    }
    if sample.is_count() && (is_skewed || sample.exceeds_logarithms()) {
        return Distribution::Counts;
    }
    if sample.exceeds_logarithms() {
        return Distribution::Large;
    }
    let rows: Vec<(Moments, usize)> =
        ValueSample::select_rows(matrix).map(|row| (Moments::of(row), row.len())).collect();
    let z_score = score_multiplicative_noise(&rows);
    let is_multiplicative = z_score > MIN_Z_SCORE;
    let [low, median, high] = [0.025, 0.5, 0.975].map(|probability| sample.positive_quantile(probability));
    if is_skewed || median < MAX_AMBIGUOUS_MEDIAN {
        return match (is_multiplicative, z_score < -MIN_Z_SCORE, is_skewed) {
            (true, _, true) => Distribution::Multiplicative,
            (_, true, _) if min <= 0.0 || !is_skewed && median > 2.0 => Distribution::Logarithms,
            _ => Distribution::Ambiguous,
        };
    }
    if is_multiplicative && high > MIN_LINEAR_RANGE * low {
        Distribution::Ambiguous
    } else if CYCLE_RANGE.contains(&median) && score_right_censoring(&rows) > MIN_Z_SCORE {
        Distribution::RightCensoredLogarithms
    } else {
        Distribution::Logarithms
    }
}

/// The z-score of the slope of log sd on log mean against [`MIDPOINT_SLOPE`]. It uses the upper half
/// of the features, since near the background the noise is additive on any scale.
fn score_multiplicative_noise(rows: &[(Moments, usize)]) -> f64 {
    let median = stats::median(rows.iter().map(|row| row.0.mean));
    let upper_rows = rows.iter().map(|row| row.0).filter(|row| row.mean >= median && row.mean > 0.0 && row.sd > 0.0);
    score_slope(&Vec::from_iter(upper_rows.map(|row| (row.mean.ln(), row.sd.ln()))), MIDPOINT_SLOPE)
}

/// The z-score of the slope of the features' missing fractions on their means.
fn score_right_censoring(rows: &[(Moments, usize)]) -> f64 {
    let observed_rows = rows.iter().filter(|row| row.0.count > 0);
    score_slope(
        &Vec::from_iter(observed_rows.map(|(row, length)| (row.mean, 1.0 - row.count as f64 / *length as f64))),
        0.0,
    )
}

/// The least-squares slope less `null_slope`, over its standard error; NaN if it cannot be estimated.
fn score_slope(points: &[(f64, f64)], null_slope: f64) -> f64 {
    if points.len() < MIN_FEATURE_COUNT {
        return f64::NAN;
    }
    let (x, y): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let (x, y) = (Moments::of(&x), Moments::of(&y));
    let count = points.len() as f64;
    let covariance = points.iter().map(|point| (point.0 - x.mean) * (point.1 - y.mean)).sum::<f64>() / count;
    let slope = covariance / x.sd.powi(2);
    let residual_variance = (y.sd.powi(2) - slope * covariance).max(0.0) / (count - 2.0);
    (slope - null_slope) * x.sd / residual_variance.sqrt()
}
