//! Estimates the shift of each sample on the log scale.

use std::str::FromStr;

use genefill_core::{Error, Matrix, Result};
use genefill_numerics::stats;
use rayon::prelude::*;
use serde::Serialize;

/// If fewer features than this are complete, those with the fewest missing values make up the number.
const MIN_SHARED_FEATURES: usize = 100;

/// Iterations of the alternating fit of feature means and sample shifts, where values are missing.
const POLISH_ITERATIONS: usize = 5;

/// The mode search starts in the shortest interval that holds this fraction of the features, so the
/// unchanged features need to be no majority.
const MODAL_FRACTION: f64 = 1.0 / 3.0;

/// On a small panel it holds half of the features, up to this many, as a third of them are too few.
const MIN_MODAL_COUNT: usize = 10;

/// The quantile of a standard normal's |z| over its probability, to 4% for probabilities from 1/3 to 1/2.
const HALF_WIDTH_PER_FRACTION: f64 = 1.3;

/// The kernel's bandwidth in standard deviations is `BANDWIDTH_FACTOR` n^(-1/5), the rate of a density
/// estimate. Below `MIN_BANDWIDTH` changed features have no influence left to remove.
const BANDWIDTH_FACTOR: f64 = 3.0;
const MIN_BANDWIDTH: f64 = 0.7;

/// Mean shift converges linearly; this many iterations leave under a thousandth of a standard deviation.
const MEAN_SHIFT_ITERATIONS: usize = 20;

/// The degrees of freedom with which a feature's variance is shrunk to the median: a typical prior of limma's.
const PRIOR_DEGREES_OF_FREEDOM: f64 = 4.0;

/// How to normalise the samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normalization {
    /// Median ratios, and then the mode of each group's differences, which one-sided changes do not move.
    #[default]
    Mode,
    /// Each sample's median ratio to the mean, over the features that the samples share.
    Median,
    /// Leave the values as they are.
    None,
}

impl Normalization {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 3] = [("mode", Self::Mode), ("median", Self::Median), ("none", Self::None)];

    /// What to subtract from each sample's logarithms, given each sample's group index. The shifts sum to zero.
    ///
    /// # Errors
    /// If `groups` does not have one entry for each sample.
    pub fn compute_shifts(self, matrix: &Matrix, groups: &[usize]) -> Result<Vec<f64>> {
        Error::check_count("group indices", matrix.samples(), groups.len())?;
        if self == Self::None {
            return Ok(vec![0.0; matrix.samples()]);
        }
        let shared = select_shared_features(matrix);
        let mut shifts = polish_shifts(&shared, |residuals| stats::median(residuals.iter().copied()));
        if self == Self::Mode {
            let modes = compute_group_modes(&shared, &shifts, groups);
            shifts.iter_mut().zip(groups).for_each(|(shift, &group)| *shift += modes[group]);
            center_shifts(&mut shifts);
        }
        Ok(shifts)
    }
}

impl FromStr for Normalization {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        genefill_core::choose("normalize", text, &Self::NAMES)
    }
}

/// The shifts that make the mean logarithm of the `reference` features equal in all samples: their
/// geometric mean, as is usual for housekeeping genes and spike-ins.
pub fn compute_reference_shifts(reference: &Matrix) -> Vec<f64> {
    polish_shifts(reference, stats::mean)
}

/// Whether a feature has several values, all equal, and so carries no information. A complete row or
/// zeros are required, since a few rounded measurements can be equal by chance.
pub fn is_constant(row: &[f64]) -> bool {
    let mut observed = row.iter().filter(|value| !value.is_nan());
    let Some(&first) = observed.next() else { return false };
    row.len() > 1 && observed.all(|&value| value == first) && (first == 0.0 || row.iter().all(|value| !value.is_nan()))
}

/// The features with the fewest missing values. A sample's own median would follow its detection limit.
fn select_shared_features(matrix: &Matrix) -> Matrix {
    let mut rows: Vec<usize> = (0..matrix.features())
        .filter(|&row| matrix.observed_in_row(row) > 1 && !is_constant(matrix.row(row)))
        .collect();
    let count_missing = |row: usize| matrix.gaps().in_row(row).len();
    let mut counts: Vec<usize> = rows.iter().map(|&row| count_missing(row)).collect();
    counts.sort_unstable();
    let max_count = counts.get(MIN_SHARED_FEATURES.min(counts.len() / 2)).copied().unwrap_or(0);
    rows.retain(|&row| count_missing(row) <= max_count);
    matrix.select_rows(&rows)
}

/// Alternates between the features' means and the `location` of each sample's residuals.
fn polish_shifts(matrix: &Matrix, location: fn(&[f64]) -> f64) -> Vec<f64> {
    let mut shifts = vec![0.0; matrix.samples()];
    for _ in 0..if matrix.gaps().is_empty() { 1 } else { POLISH_ITERATIONS } {
        let compute_mean =
            |row: &[f64]| stats::mean(&Vec::from_iter(row.iter().zip(&shifts).map(|(value, shift)| value - shift)));
        let means: Vec<f64> = matrix.rows().map(compute_mean).collect();
        let compute_shift = |sample: usize| {
            location(&Vec::from_iter(matrix.column(sample).zip(&means).map(|(value, mean)| value - mean)))
        };
        shifts = (0..matrix.samples()).into_par_iter().map(compute_shift).collect();
        center_shifts(&mut shifts);
    }
    shifts
}

fn center_shifts(shifts: &mut [f64]) {
    let mean = stats::mean(shifts);
    shifts.iter_mut().for_each(|shift| *shift = if shift.is_nan() { 0.0 } else { *shift - mean });
}

/// For each group, the mode over the features of its mean less the mean of all groups.
fn compute_group_modes(matrix: &Matrix, shifts: &[f64], groups: &[usize]) -> Vec<f64> {
    let group_count = groups.iter().max().map_or(0, |max| max + 1);
    let mut differences = vec![Vec::with_capacity(matrix.features()); group_count];
    let mut residuals = Vec::with_capacity(matrix.features());
    let (mut means, mut counts) = (vec![0.0; group_count], vec![0.0; group_count]);
    for row in matrix.rows() {
        let observed = || {
            let cells = row.iter().zip(shifts).zip(groups).map(|((value, shift), &group)| (value - shift, group));
            cells.filter(|cell| !cell.0.is_nan())
        };
        means.fill(0.0);
        counts.fill(0.0);
        for (value, group) in observed() {
            means[group] += value;
            counts[group] += 1.0;
        }
        means.iter_mut().zip(&counts).for_each(|(mean, count)| *mean /= count);
        let grand_mean = stats::mean(&means);
        differences.iter_mut().zip(&means).for_each(|(differences, mean)| differences.push(mean - grand_mean));
        let squares: f64 = observed().map(|(value, group)| (value - means[group]).powi(2)).sum();
        residuals.push((squares, counts.iter().map(|count: &f64| (count - 1.0).max(0.0)).sum::<f64>()));
    }
    let median_variance = stats::median(residuals.iter().map(|(squares, degrees)| squares / degrees));
    let moderate_sd = |&(squares, degrees_of_freedom): &(f64, f64)| {
        let prior_squares = PRIOR_DEGREES_OF_FREEDOM * median_variance;
        let variance = (squares + prior_squares) / (degrees_of_freedom + PRIOR_DEGREES_OF_FREEDOM);
        if median_variance > 0.0 { variance.sqrt() } else { 1.0 }
    };
    let sds: Vec<f64> = residuals.iter().map(moderate_sd).collect();
    differences.par_iter().map(|differences| find_mode(differences, &sds)).collect()
}

/// The mode of `values` whose standard errors are proportional to `sds`: precision-weighted mean
/// shift with a Gaussian kernel, from the median of the shortest interval.
fn find_mode(values: &[f64], sds: &[f64]) -> f64 {
    let sorted = stats::sorted(values.iter().copied());
    let rank = ((MODAL_FRACTION * sorted.len() as f64) as usize).max(MIN_MODAL_COUNT.min(sorted.len() / 2));
    let window_length = rank + 1;
    let compute_width = |window: &&[f64]| window[rank] - window[0];
    let Some(shortest) = sorted.windows(window_length).min_by(|a, b| compute_width(a).total_cmp(&compute_width(b)))
    else {
        return 0.0;
    };
    let points = || values.iter().zip(sds).filter(|point| !point.0.is_nan());
    let relative_bandwidth = (BANDWIDTH_FACTOR * (sorted.len() as f64).powf(-0.2)).max(MIN_BANDWIDTH);
    let mut mode = stats::quantile(shortest, 0.5);
    for _ in 0..MEAN_SHIFT_ITERATIONS {
        let mut distances: Vec<f64> = points().map(|(value, sd)| (value - mode).abs() / sd).collect();
        let half_width = *distances.select_nth_unstable_by(rank, f64::total_cmp).1;
        let bandwidth = relative_bandwidth * half_width * sorted.len() as f64 / (HALF_WIDTH_PER_FRACTION * rank as f64);
        let (sum, total_weight) = points().fold((0.0, 0.0), |(sum, total_weight), (value, sd)| {
            let weight = (-0.5 * ((value - mode) / (sd * bandwidth)).powi(2)).exp() / (sd * sd);
            (sum + weight * value, total_weight + weight)
        });
        // A bandwidth of zero means that the shortest interval is a single value.
        if !(sum / total_weight).is_finite() {
            break;
        }
        mode = sum / total_weight;
    }
    mode
}
