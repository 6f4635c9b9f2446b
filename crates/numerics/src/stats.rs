//! Summaries of values with gaps. Every function skips NaN.

use rayon::prelude::*;

const LANES: usize = 8;

/// Count, mean, spread and range. With no value, all but the count are NaN.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Moments {
    /// How many values there are.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, with divisor `count`.
    pub sd: f64,
    /// The smallest.
    pub min: f64,
    /// The largest.
    pub max: f64,
}

impl Moments {
    /// Summarises `values`, without overflow or underflow at any magnitude.
    pub fn of(values: &[f64]) -> Self {
        // Fixed chunks keep the sums the same at any thread count.
        let chunks = || values.par_chunks(1 << 15);
        let (min, max) =
            chunks().map(range).reduce(|| (f64::INFINITY, f64::NEG_INFINITY), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        if min > max {
            return Self { count: 0, mean: f64::NAN, sd: f64::NAN, min: f64::NAN, max: f64::NAN };
        }
        let size = min.abs().max(max.abs()).max(f64::MIN_POSITIVE);
        let shrink = size.recip();
        let sums: Vec<_> = chunks().map(|chunk| sum_and_count(chunk, |value| value * shrink)).collect();
        let count: f64 = sums.iter().map(|sum| sum.1).sum();
        let mean = sums.iter().map(|sum| sum.0).sum::<f64>() / count;
        let squares: Vec<_> =
            chunks().map(|chunk| sum_and_count(chunk, |value| (value * shrink - mean).powi(2)).0).collect();
        let sd = if min == max { 0.0 } else { (squares.iter().sum::<f64>() / count).sqrt() * size };
        Self { count: count as usize, mean: (mean * size).clamp(min, max), sd, min, max }
    }
}

/// The mean; NaN if there is no value.
#[inline]
pub fn mean(values: &[f64]) -> f64 {
    let (sum, count) = sum_and_count(values, |value| value);
    sum / count
}

/// The values without gaps, ascending.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The quantile of ascending values by linear interpolation (R's type 7); NaN if there are none.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = probability.clamp(0.0, 1.0) * last as f64;
    let below = position as usize;
    sorted[below] + (position - below as f64) * (sorted[last.min(below + 1)] - sorted[below])
}

/// The median; NaN if there is no value.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    let count = values.len();
    if count == 0 {
        return f64::NAN;
    }
    let (lower, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 { upper } else { lower.iter().copied().fold(f64::NEG_INFINITY, f64::max).midpoint(upper) }
}

/// Replaces logarithms with their values over the largest, and returns the logarithm of that one.
#[inline(always)]
pub fn exponentiate_relative(logs: &mut [f64]) -> f64 {
    let max = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logs.iter_mut().for_each(|log| *log = (*log - max).exp());
    max
}

#[inline]
fn sum_and_count(values: &[f64], term: impl Fn(f64) -> f64) -> (f64, f64) {
    let (mut sums, mut counts) = ([0.0; LANES], [0.0; LANES]);
    for_each_lane(values, |lane, value| {
        sums[lane] += if value.is_nan() { 0.0 } else { term(value) };
        counts[lane] += if value.is_nan() { 0.0 } else { 1.0 };
    });
    (sums.iter().sum(), counts.iter().sum())
}

fn range(values: &[f64]) -> (f64, f64) {
    let (mut low, mut high) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES]);
    for_each_lane(values, |lane, value| {
        low[lane] = if value < low[lane] { value } else { low[lane] };
        high[lane] = if value > high[lane] { value } else { high[lane] };
    });
    (low.into_iter().fold(f64::INFINITY, f64::min), high.into_iter().fold(f64::NEG_INFINITY, f64::max))
}

/// Visits values with independent accumulators, which lets the compiler vectorise a reduction.
#[inline(always)]
fn for_each_lane(values: &[f64], mut visit: impl FnMut(usize, f64)) {
    let (chunks, rest) = values.as_chunks::<LANES>();
    for chunk in chunks {
        chunk.iter().enumerate().for_each(|(lane, &value)| visit(lane, value));
    }
    rest.iter().enumerate().for_each(|(lane, &value)| visit(lane, value));
}
