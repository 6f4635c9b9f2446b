//! The matrix with gaps.

use std::sync::OnceLock;

use genefill_numerics::linalg::{self, MatRef};
use genefill_numerics::stats::{self, Moments};
use rayon::prelude::*;

use crate::{Error, Gaps, Result};

/// A thread copies at least this many cells. In a large copy most of the time goes into first touching
/// the memory, which threads can share.
const CELLS_PER_COPY: usize = 1 << 18;

/// Features in rows and samples in columns, stored row by row. NaN is a gap; no cell is infinite.
///
/// Methods that take a row, a column or a vector of estimates panic if it does not fit the matrix,
/// as slices do.
#[derive(Debug, Clone)]
pub struct Matrix {
    features: usize,
    samples: usize,
    values: Vec<f64>,
    gaps: OnceLock<Gaps>,
    moments: OnceLock<Moments>,
}

impl Matrix {
    /// Takes `features * samples` values, row by row.
    pub fn new(features: usize, samples: usize, values: Vec<f64>) -> Result<Self> {
        if features.checked_mul(samples) != Some(values.len()) || u32::try_from(features.max(samples)).is_err() {
            return Err(Error::Shape { features, samples, values: values.len() });
        }
        const CHUNK: usize = 1 << 16;
        let has_infinite = |chunk: &[f64]| chunk.iter().fold(false, |any, value| any | value.is_infinite());
        if values.par_chunks(CHUNK).any(has_infinite)
            && let Some(cell) = values.iter().position(|value| value.is_infinite())
        {
            return Err(Error::Infinite { feature: cell / samples, sample: cell % samples });
        }
        Ok(Self::assemble(features, samples, values))
    }

    /// Copies rows of equal length.
    pub fn from_rows<R: AsRef<[f64]>>(rows: &[R]) -> Result<Self> {
        let samples = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some(odd) = rows.iter().find(|row| row.as_ref().len() != samples) {
            return Err(Error::Shape { features: 1, samples, values: odd.as_ref().len() });
        }
        Self::new(rows.len(), samples, rows.iter().flat_map(|row| row.as_ref()).copied().collect())
    }

    /// Copies a faer view.
    pub fn from_view(view: MatRef<'_, f64>) -> Result<Self> {
        Self::new(view.nrows(), view.ncols(), linalg::row_major(view))
    }

    fn assemble(features: usize, samples: usize, values: Vec<f64>) -> Self {
        Self { features, samples, values, gaps: OnceLock::new(), moments: OnceLock::new() }
    }

    /// The number of rows.
    #[inline]
    pub fn features(&self) -> usize {
        self.features
    }

    /// The number of columns.
    #[inline]
    pub fn samples(&self) -> usize {
        self.samples
    }

    /// All cells, row by row.
    #[inline]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// All cells, row by row, without a copy.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// One feature.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.samples..][..self.samples]
    }

    /// Each feature in turn.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        (0..self.features).map(|row| self.row(row))
    }

    /// One sample's cells.
    pub fn column(&self, column: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.rows().map(move |row| row[column])
    }

    /// One cell.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> f64 {
        self.row(row)[column]
    }

    /// The cells as a faer view.
    pub fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.features, self.samples)
    }

    /// The gaps, found on first use.
    #[inline]
    pub fn gaps(&self) -> &Gaps {
        self.gaps.get_or_init(|| Gaps::find(&self.values, self.features, self.samples))
    }

    /// How many values one feature has.
    #[inline]
    pub fn observed_in_row(&self, row: usize) -> usize {
        self.samples - self.gaps().in_row(row).len()
    }

    /// The share of cells that are gaps.
    pub fn gap_rate(&self) -> f64 {
        self.gaps().len() as f64 / self.values.len().max(1) as f64
    }

    /// How many values each sample has.
    pub fn observed_by_sample(&self) -> Vec<usize> {
        let mut counts = vec![self.features; self.samples];
        self.gaps().cells().for_each(|(_, column)| counts[column] -= 1);
        counts
    }

    /// Count, mean, spread and range of all observed cells, computed on first use.
    pub fn moments(&self) -> Moments {
        *self.moments.get_or_init(|| Moments::of(&self.values))
    }

    /// The size of a typical deviation, never zero. Tolerances and ridges are multiples of it.
    pub fn unit(&self) -> f64 {
        let moments = self.moments();
        [moments.sd, moments.mean.abs()].into_iter().find(|&size| size > 0.0).unwrap_or(1.0)
    }

    /// Each feature's mean over its observed cells; NaN for an empty feature.
    pub fn row_means(&self) -> Vec<f64> {
        (0..self.features).into_par_iter().with_min_len(1024).map(|row| stats::mean(self.row(row))).collect()
    }

    /// Each sample's mean over its observed cells; NaN for an empty sample.
    pub fn column_means(&self) -> Vec<f64> {
        self.column_means_of(|_, value| value)
    }

    /// Each sample's mean of `term(row, value)` over its observed cells.
    pub(crate) fn column_means_of(&self, term: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.samples];
        for (index, row) in self.rows().enumerate() {
            for (sum, &value) in sums.iter_mut().zip(row) {
                *sum += if value.is_nan() { 0.0 } else { term(index, value) };
            }
        }
        sums.iter().zip(self.observed_by_sample()).map(|(sum, count)| sum / count as f64).collect()
    }

    /// For each gap, the mean of its feature: the usual starting fill.
    pub fn row_mean_estimates(&self) -> Vec<f64> {
        let means = self.row_means();
        self.gaps().cells().map(|(row, _)| means[row]).collect()
    }

    /// A copy with one estimate written into each gap. An estimate that is not finite leaves the gap.
    pub fn filled(&self, estimates: &[f64]) -> Self {
        assert_eq!(estimates.len(), self.gaps().len(), "one estimate for each gap");
        let mut values = self.copied_values();
        for ((row, column), &estimate) in self.gaps().cells().zip(estimates) {
            values[row * self.samples + column] = finite_or_gap(estimate);
        }
        Self::assemble(self.features, self.samples, values)
    }

    /// A copy in which the cells at these `(row, column)` positions are gaps.
    pub fn hiding(&self, cells: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut values = self.copied_values();
        for (row, column) in cells {
            values[row * self.samples..][..self.samples][column] = f64::NAN;
        }
        Self::assemble(self.features, self.samples, values)
    }

    /// A copy with `change` applied to each observed cell. A result that is not finite is a gap.
    pub fn map(&self, change: impl Fn(f64) -> f64 + Sync) -> Self {
        let change = |&value: &f64| if value.is_nan() { value } else { finite_or_gap(change(value)) };
        Self::assemble(self.features, self.samples, self.values.par_iter().with_min_len(1 << 14).map(change).collect())
    }

    fn copied_values(&self) -> Vec<f64> {
        self.values.par_iter().with_min_len(CELLS_PER_COPY).copied().collect()
    }

    /// A copy of these rows, in this order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let width = self.samples.max(1);
        let mut values = vec![0.0; rows.len() * self.samples];
        let copies = values.par_chunks_mut(width).zip(rows).with_min_len(CELLS_PER_COPY.div_ceil(width));
        copies.for_each(|(copy, &row)| copy.copy_from_slice(self.row(row)));
        Self::assemble(rows.len(), self.samples, values)
    }

    /// A copy of these rows and columns, in this order.
    pub fn select(&self, rows: &[usize], columns: &[usize]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        for &row in rows {
            let row = self.row(row);
            values.extend(columns.iter().map(|&column| row[column]));
        }
        Self::assemble(rows.len(), columns.len(), values)
    }

    /// A copy of these rows and columns, in this order, with gaps for `None`.
    pub fn arranged(&self, rows: &[Option<usize>], columns: &[Option<usize>]) -> Self {
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        for &row in rows {
            let cell =
                |&column: &Option<usize>| row.zip(column).map_or(f64::NAN, |(row, column)| self.get(row, column));
            values.extend(columns.iter().map(cell));
        }
        Self::assemble(rows.len(), columns.len(), values)
    }

    /// A copy with rows and columns swapped.
    pub fn transposed(&self) -> Self {
        const TILE: usize = 16;
        let mut values = vec![0.0; self.values.len()];
        values.par_chunks_mut((TILE * self.features).max(1)).enumerate().for_each(|(tile, out)| {
            for (index, row) in self.rows().enumerate() {
                for (offset, &value) in row[tile * TILE..].iter().take(TILE).enumerate() {
                    out[offset * self.features + index] = value;
                }
            }
        });
        Self::assemble(self.samples, self.features, values)
    }

    /// Puts a vector in the gap order of [`Matrix::transposed`] into this matrix's gap order.
    pub fn from_transposed_order<T: Copy>(&self, per_gap: &[T]) -> Vec<T> {
        let mut next = Vec::with_capacity(self.samples);
        let mut start = 0;
        for observed in self.observed_by_sample() {
            next.push(start);
            start += self.features - observed;
        }
        let take = |(_, column): (usize, usize)| {
            next[column] += 1;
            per_gap[next[column] - 1]
        };
        self.gaps().cells().map(take).collect()
    }
}

/// Copies an ndarray view of any memory order, with features in rows.
impl TryFrom<ndarray::ArrayView2<'_, f64>> for Matrix {
    type Error = Error;

    fn try_from(view: ndarray::ArrayView2<'_, f64>) -> Result<Self> {
        Self::new(view.nrows(), view.ncols(), view.iter().copied().collect())
    }
}

/// Equal shapes, gaps and values.
impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        (self.features, self.samples) == (other.features, other.samples)
            && self.values.iter().zip(&other.values).all(|(a, b)| a == b || (a.is_nan() && b.is_nan()))
    }
}

#[inline]
fn finite_or_gap(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}
