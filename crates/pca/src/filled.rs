//! The working copy of a matrix, with the current estimates in its gaps.

use std::ops::Range;

use genefill_core::{Gaps, Matrix};
use genefill_numerics::linalg::{self, Mat, MatRef, Write};
use genefill_numerics::simd;
use rayon::prelude::*;

/// Up to this many samples for each axis, it is cheapest to form all cross products of samples.
pub(crate) const SAMPLES_PER_AXIS: usize = 4;
/// Sums over rows are cut into this many pieces, whatever the number of threads.
pub(crate) const PIECES: usize = 8;
/// Fewer cells are not worth a thread.
const FEWEST_PIECE_CELLS: usize = 20_000;

/// The map to the working scale, on which tolerances and priors need no unit.
pub(crate) struct Standard {
    /// Each sample's observed mean.
    means: Vec<f64>,
    unit: f64,
}

impl Standard {
    pub(crate) fn of(matrix: &Matrix) -> Self {
        Self { means: matrix.column_means(), unit: matrix.unit() }
    }

    #[inline]
    pub(crate) fn forward(&self, column: usize, value: f64) -> f64 {
        (value - self.means[column]) / self.unit
    }

    /// The inverse of [`Standard::forward`].
    #[inline]
    pub(crate) fn value(&self, column: usize, standard: f64) -> f64 {
        standard * self.unit + self.means[column]
    }

    /// Estimates on the matrix's own scale.
    pub(crate) fn back(&self, gaps: &Gaps, mut estimates: Vec<f64>) -> Vec<f64> {
        for (estimate, (_, column)) in estimates.iter_mut().zip(gaps.cells()) {
            *estimate = self.value(column, *estimate);
        }
        estimates
    }
}

/// A complete matrix on the working scale.
pub(crate) struct Filled<'a> {
    pub(crate) matrix: &'a Matrix,
    values: Vec<f64>,
    /// What the gaps hold, in gap order.
    estimates: Vec<f64>,
    /// Each sample's sum.
    sums: Vec<f64>,
    /// The sum of all squares.
    squares: f64,
}

/// What new estimates in some rows change.
struct Changes {
    /// In each sample's sum, and in the sum of all squares.
    sums: Vec<f64>,
    squares: f64,
    /// The sum of the squared changes.
    squared: f64,
}

impl<'a> Filled<'a> {
    /// With each sample's mean in its gaps.
    pub(crate) fn new(matrix: &'a Matrix, standard: &Standard) -> Self {
        let samples = matrix.samples();
        let mut values = vec![0.0; matrix.values().len()];
        let fill_row = |(out, row): (&mut [f64], &[f64])| {
            for (column, (out, &value)) in out.iter_mut().zip(row).enumerate() {
                *out = if value.is_nan() { 0.0 } else { standard.forward(column, value) };
            }
            simd::dot(out, out)
        };
        let rows = values.par_chunks_mut(samples).zip(matrix.values().par_chunks(samples));
        let squares = rows.map(fill_row).collect::<Vec<_>>().iter().sum();
        let mut sums = vec![0.0; samples];
        values.chunks(samples).for_each(|row| simd::add_scaled(&mut sums, 1.0, row));
        Self { matrix, values, estimates: vec![0.0; matrix.gaps().len()], sums, squares }
    }

    /// With `start`, which is on the matrix's own scale, in the gaps.
    pub(crate) fn starting_from(matrix: &'a Matrix, standard: &Standard, mut start: Vec<f64>) -> Self {
        for (value, (_, column)) in start.iter_mut().zip(matrix.gaps().cells()) {
            *value = standard.forward(column, *value);
        }
        let mut filled = Self::new(matrix, standard);
        filled.update(&start);
        filled
    }

    /// Writes new estimates, except those that are not finite, and returns the sum of squared changes.
    pub(crate) fn update(&mut self, estimates: &[f64]) -> f64 {
        let (gaps, samples) = (self.matrix.gaps(), self.matrix.samples());
        let step = self.matrix.features().div_ceil(PIECES).max(FEWEST_PIECE_CELLS.div_ceil(samples));
        let write = |((rows, old), values): ((Range<usize>, &mut [f64]), &mut [f64])| {
            let mut changes = Changes { sums: vec![0.0; samples], squares: 0.0, squared: 0.0 };
            let mut cells = old.iter_mut().zip(&estimates[gaps.span(rows.clone())]);
            for (index, row) in rows.zip(values.chunks_mut(samples)) {
                for (&column, (old, &new)) in gaps.in_row(index).iter().zip(&mut cells) {
                    if new.is_finite() {
                        changes.squared += (new - *old).powi(2);
                        changes.squares += new * new - *old * *old;
                        changes.sums[column as usize] += new - *old;
                        (row[column as usize], *old) = (new, new);
                    }
                }
            }
            changes
        };
        let pieces = gaps.blocks_mut(&mut self.estimates, step).into_par_iter();
        let pieces: Vec<Changes> = pieces.zip(self.values.par_chunks_mut(step * samples)).map(write).collect();
        for changes in &pieces {
            simd::add_scaled(&mut self.sums, 1.0, &changes.sums);
            self.squares += changes.squares;
        }
        pieces.iter().map(|changes| changes.squared).sum()
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.matrix.samples()..][..self.matrix.samples()]
    }

    pub(crate) fn view(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.values, self.matrix.features(), self.matrix.samples())
    }

    /// Each sample's mean, estimates included.
    pub(crate) fn means(&self) -> Vec<f64> {
        self.sums.iter().map(|sum| sum / self.matrix.features() as f64).collect()
    }

    /// The sum of all squares.
    pub(crate) fn squares(&self) -> f64 {
        self.squares
    }

    /// `Xᵀ X`, for `X` less `centre`, which is either [`Filled::means`] or zero.
    pub(crate) fn cross_products(&self, centre: &[f64]) -> Mat<f64> {
        let mut products = linalg::gram(self.view());
        for (column, mean) in centre.iter().enumerate() {
            simd::add_scaled(products.col_as_slice_mut(column), -(self.matrix.features() as f64) * mean, centre);
        }
        products
    }

    /// [`Filled::cross_products`] times `axes`.
    pub(crate) fn cross_products_times(&self, centre: &[f64], axes: MatRef<'_, f64>) -> Mat<f64> {
        let (features, samples) = self.view().shape();
        if samples <= SAMPLES_PER_AXIS * axes.ncols() {
            return linalg::product(self.cross_products(centre).as_ref(), axes);
        }
        // A block of rows serves both products while it is in cache.
        let block = ((1 << 17) / samples).max(128).min(features.div_ceil(PIECES).max(64));
        let centre = linalg::product(MatRef::from_row_major_slice(centre, 1, samples), axes);
        let piece = |piece: usize| {
            let (mut sum, mut scores) = (Mat::zeros(samples, axes.ncols()), Mat::zeros(block, axes.ncols()));
            for first in (piece * block..features).step_by(PIECES * block) {
                let rows = self.view().subrows(first, block.min(features - first));
                (0..axes.ncols()).for_each(|axis| scores.col_as_slice_mut(axis).fill(-centre[(0, axis)]));
                linalg::multiply(scores.subrows_mut(0, rows.nrows()), Write::Add, rows, axes, 1.0);
                // Centred scores sum to zero over all rows, so this side needs no centring.
                linalg::multiply(sum.as_mut(), Write::Add, rows.transpose(), scores.subrows(0, rows.nrows()), 1.0);
            }
            sum
        };
        let pieces: Vec<_> = (0..PIECES.min(features.div_ceil(block))).into_par_iter().map(piece).collect();
        pieces.iter().fold(Mat::zeros(samples, axes.ncols()), |sum, piece| sum + piece)
    }
}
