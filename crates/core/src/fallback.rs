//! The estimate for cells that a method cannot fill.

use genefill_numerics::stats::Moments;

use crate::Matrix;

/// The feature's mean plus the sample's mean deviation from its features' means.
///
/// An empty feature takes the mean of all cells, and an empty sample deviates by nothing.
#[derive(Debug, Clone)]
pub struct Fallback {
    levels: Vec<f64>,
    offsets: Vec<f64>,
    observed: Moments,
}

impl Fallback {
    /// Fits the fallback to the observed cells.
    pub fn new(matrix: &Matrix) -> Self {
        let levels = matrix.row_means();
        let offsets = Self::offsets(matrix, &levels);
        Self::from_parts(levels, offsets, matrix.moments())
    }

    /// The fallback for features with these `levels`, samples with these `offsets`, and values like
    /// the `observed`, each of which may come from another matrix.
    pub fn from_parts(levels: Vec<f64>, offsets: Vec<f64>, observed: Moments) -> Self {
        Self { levels, offsets, observed }
    }

    /// Each sample's mean deviation from the features' `levels`.
    pub fn offsets(matrix: &Matrix, levels: &[f64]) -> Vec<f64> {
        let offsets = matrix.column_means_of(|row, value| value - levels[row]);
        offsets.into_iter().map(|offset| if offset.is_nan() { 0.0 } else { offset }).collect()
    }

    /// The estimate of one cell, within the observed range; NaN only if the matrix has no value.
    pub fn estimate(&self, row: usize, column: usize) -> f64 {
        let level = if self.levels[row].is_nan() { self.observed.mean } else { self.levels[row] };
        (level + self.offsets[column]).max(self.observed.min).min(self.observed.max)
    }

    /// The estimate of each gap of `matrix`.
    pub fn estimates(matrix: &Matrix) -> Vec<f64> {
        let fallback = Self::new(matrix);
        matrix.gaps().cells().map(|(row, column)| fallback.estimate(row, column)).collect()
    }
}
