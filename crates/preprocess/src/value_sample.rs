//! A sample of a matrix's values, from which its scale is inferred.

use genefill_core::{Error, Matrix, Result};
use genefill_numerics::stats;

/// Quantiles of about this many values are precise enough to choose a scale.
const MAX_SAMPLED_VALUES: usize = 50_000;

/// Features differ more than samples do, so at least this many rows are sampled.
const MIN_SAMPLED_ROWS: usize = 100;

/// Negative values are sentinels, such as a code of -1, up to this fraction of the values. A single
/// one is a sentinel from this many values up.
const MAX_SENTINEL_FRACTION: f64 = 0.001;
const MIN_VALUES_FOR_SENTINEL: usize = 100;

/// Blank subtraction makes at most this fraction of intensities negative; centred data have half.
const MAX_BLANK_SUBTRACTED_FRACTION: f64 = 0.4;

/// Small values can be linear if their negative ones are under this fraction of all, in number and in size.
const MAX_NEGATIVE_FRACTION: f64 = 0.25;

/// No log2 intensity or threshold cycle reaches this value.
pub(crate) const MAX_LOGARITHM: f64 = 64.0;

/// With zeros, this quantile of the positive values is added before taking logarithms, so that the
/// zeros lie just under them.
const OFFSET_QUANTILE: f64 = 0.05;

/// Values up to 100 are percentages if this fraction of them lies above `HIGH_PERCENTAGE`.
const MIN_HIGH_PERCENTAGE_FRACTION: f64 = 0.025;
const HIGH_PERCENTAGE: f64 = 85.0;

/// Integers are counts if this fraction of the positive ones is at most `MAX_LOW_COUNT`. Integer
/// intensities start in the hundreds.
const MIN_LOW_COUNT_FRACTION: f64 = 0.02;
const MAX_LOW_COUNT: f64 = 10.0;

/// The values of evenly spaced rows.
#[derive(Debug, Clone)]
pub struct ValueSample {
    /// Ascending.
    positives: Vec<f64>,
    pub(crate) zero_count: usize,
    pub(crate) negative_count: usize,
}

impl ValueSample {
    /// Samples the values of `matrix`.
    pub fn new(matrix: &Matrix) -> Self {
        let values = || Self::select_rows(matrix).flatten().copied();
        Self {
            positives: stats::sorted(values().filter(|&value| value > 0.0)),
            zero_count: values().filter(|&value| value == 0.0).count(),
            negative_count: values().filter(|&value| value < 0.0).count(),
        }
    }

    pub(crate) fn select_rows(matrix: &Matrix) -> impl Iterator<Item = &[f64]> {
        let step = (matrix.values().len() / MAX_SAMPLED_VALUES).min(matrix.features() / MIN_SAMPLED_ROWS);
        matrix.rows().step_by(step.max(1))
    }

    pub(crate) fn value_count(&self) -> usize {
        self.positives.len() + self.zero_count + self.negative_count
    }

    /// The smallest value above zero, or 1 if there is none.
    pub fn min_positive(&self) -> f64 {
        self.positives.first().copied().unwrap_or(1.0)
    }

    pub(crate) fn positive_quantile(&self, probability: f64) -> f64 {
        stats::quantile(&self.positives, probability)
    }

    pub(crate) fn are_negatives_sentinels(&self) -> bool {
        let count = self.value_count();
        count >= MIN_VALUES_FOR_SENTINEL
            && self.negative_count as f64 <= (MAX_SENTINEL_FRACTION * count as f64).max(1.0)
    }

    /// Whether the values are too large for logarithms.
    pub(crate) fn exceeds_logarithms(&self) -> bool {
        self.positive_quantile(0.975) > MAX_LOGARITHM
    }

    /// Whether these are intensities of which blank subtraction made a few negative.
    pub(crate) fn is_blank_subtracted(&self) -> bool {
        let max_negative_count = MAX_BLANK_SUBTRACTED_FRACTION * self.value_count() as f64;
        self.exceeds_logarithms() && self.negative_count as f64 <= max_negative_count && self.is_right_skewed(f64::MAX)
    }

    /// Fails unless values from `min` to `max` can be linear abundances, of which a few may be negative.
    pub(crate) fn check_linear(&self, min: f64, max: f64) -> Result<()> {
        let has_few_negatives = self.negative_count as f64 <= MAX_NEGATIVE_FRACTION * self.value_count() as f64;
        // Blank subtraction leaves negative values that are small beside the largest, unlike log ratios.
        let is_linear = min >= 0.0
            || self.are_negatives_sentinels()
            || self.is_blank_subtracted()
            || (has_few_negatives && -min < MAX_NEGATIVE_FRACTION * max);
        is_linear.ok_or(Error::OutsideScale { needs: "values that are mostly positive", min, max })
    }

    pub(crate) fn compute_zero_offset(&self) -> f64 {
        let offset = self.positive_quantile(OFFSET_QUANTILE);
        if offset > 0.0 { offset } else { 1.0 }
    }

    /// Whether the values are dense near 100 and end there. Amounts that end near it by chance thin out first.
    pub(crate) fn is_percentage(&self, max: f64) -> bool {
        let high_count = self.positives.len() - self.positives.partition_point(|&value| value <= HIGH_PERCENTAGE);
        max <= 100.0 && high_count as f64 > MIN_HIGH_PERCENTAGE_FRACTION * self.positives.len() as f64
    }

    /// Whether the values are counts, as of sequencing reads.
    pub(crate) fn is_count(&self) -> bool {
        self.positive_quantile(MIN_LOW_COUNT_FRACTION) <= MAX_LOW_COUNT
            && self.positives.iter().all(|value| value.fract() == 0.0)
    }

    /// Whether the values have the long right tail of intensities or counts. Quantiles decide, so
    /// one outlier does not.
    pub(crate) fn is_right_skewed(&self, max: f64) -> bool {
        let [low, median, high] = [0.025, 0.5, 0.975].map(|probability| self.positive_quantile(probability));
        let tail_ratio = (high - median) / (median - low);
        // Proportions and logarithms can be skewed too, but they stay within known ranges.
        let min_tail_ratio = match high {
            0.3.. if max <= 1.0 => f64::INFINITY,
            1.0..=32.0 => 2.5,
            _ => 1.5,
        };
        high > 2.0 * low && tail_ratio > min_tail_ratio
    }
}
