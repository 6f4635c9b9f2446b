//! The Cholesky factorisation of many small matrices.

use crate::strip::{NARROW, Strip, WIDE, rows_from};
use crate::{Lanes, Real, grown};

/// From this size on, wide strips of plain numbers repay the work on their diagonal blocks.
const SMALLEST_FOR_WIDE_STRIPS: usize = 24;

/// A Cholesky factor with reusable storage.
///
/// With precision `P`, a row's gaps `m` have covariance `P_mm⁻¹` and mean
/// `μ_m − P_mm⁻¹ P_mo (y_o − μ_o)`: factor `P_mm`, then [`solve`](Self::solve). A pivot lost to
/// rounding is raised, so the factorisation never fails. Call it inside
/// [`simd::vectorized`](crate::simd::vectorized) for full speed.
#[derive(Debug, Clone, Default)]
pub struct SmallCholesky<T = f64> {
    size: usize,
    /// The rows of the factor, with the inverse of each diagonal entry, then the border rows.
    rows: Vec<T>,
    inverse_factor: Vec<T>,
    covariance: Vec<T>,
    strip: Vec<T>,
}

impl<T: Real> SmallCholesky<T> {
    /// Factors the matrix whose lower triangle is `entry(row, column)`.
    #[inline(always)]
    pub fn factor(&mut self, size: usize, entry: impl FnMut(usize, usize) -> T) {
        self.factor_bordered(size, 0, entry);
    }

    /// As [`factor`](Self::factor), with `border` more rows that come out multiplied by `L⁻¹`.
    #[inline(always)]
    pub fn factor_bordered(&mut self, size: usize, border: usize, mut entry: impl FnMut(usize, usize) -> T) {
        self.size = size;
        let rows = grown(&mut self.rows, size * (size + border));
        for (index, row) in rows.chunks_exact_mut(size.max(1)).enumerate() {
            for (column, slot) in row.iter_mut().enumerate().take(index + 1) {
                *slot = entry(index, column);
            }
        }
        if self.has_wide_strips() {
            self.factor_by::<WIDE, 4>(border);
        } else {
            self.factor_by::<NARROW, 2>(border);
        }
    }

    #[inline(always)]
    fn has_wide_strips(&self) -> bool {
        size_of::<T>() <= size_of::<f64>() && self.size >= SMALLEST_FOR_WIDE_STRIPS
    }

    #[inline(always)]
    fn factor_by<const WIDTH: usize, const ROWS: usize>(&mut self, border: usize) {
        let size = self.size;
        let rows = &mut self.rows[..size * (size + border)];
        for first in (0..size).step_by(WIDTH) {
            let end = size.min(first + WIDTH);
            let (own, below) = rows[first * size..].split_at_mut((end - first) * size);
            let strip = Strip::<T, WIDTH, ROWS>::pack(&mut self.strip, own, size, 0..first);
            strip.factor(own, size, first);
            if !below.is_empty() {
                strip.eliminate(own, below, size, first, |_| 0);
            }
        }
    }

    /// A border row of [`factor_bordered`](Self::factor_bordered), counted from 0.
    #[inline(always)]
    pub fn border(&self, index: usize) -> &[T] {
        self.row(self.size + index)
    }

    /// The first `count` border rows, one after another.
    #[inline(always)]
    pub fn borders(&self, count: usize) -> &[T] {
        &self.rows[self.size * self.size..][..count * self.size]
    }

    /// The inverses of the factor's diagonal: their product is one over the determinant's root.
    #[inline(always)]
    pub fn inverse_pivots(&self) -> impl Iterator<Item = T> {
        (0..self.size).map(|index| self.rows[index * (self.size + 1)])
    }

    /// Replaces `vector` with `L⁻¹ vector`.
    #[inline(always)]
    pub fn forward(&self, vector: &mut [T]) {
        for index in 0..self.size {
            let row = self.row(index);
            vector[index] = (vector[index] - T::dot(row, &vector[..index])) * row[index];
        }
    }

    /// Replaces `vector` with `L⁻ᵀ vector`.
    #[inline(always)]
    pub fn backward(&self, vector: &mut [T]) {
        for index in (0..self.size).rev() {
            let row = self.row(index);
            let solved = vector[index] * row[index];
            vector[index] = solved;
            for (value, &entry) in vector[..index].iter_mut().zip(row) {
                *value = *value - entry * solved;
            }
        }
    }

    /// Replaces `vector` with `Lᵀ vector`.
    pub fn multiply_transposed(&self, vector: &mut [f64])
    where
        T: Into<f64>,
    {
        for index in 0..self.size {
            let below: f64 = (index + 1..self.size).map(|row| self.row(row)[index].into() * vector[row]).sum();
            vector[index] = vector[index] / self.row(index)[index].into() + below;
        }
    }

    /// Replaces `vector` with the solution of the factored system.
    #[inline(always)]
    pub fn solve(&self, vector: &mut [T]) {
        self.forward(vector);
        self.backward(vector);
    }

    /// Writes the diagonal of the inverse: the conditional variances.
    #[inline(always)]
    pub fn variances(&mut self, out: &mut [T]) {
        if self.has_wide_strips() {
            self.invert_factor::<WIDE, 4>();
        } else {
            self.invert_factor::<NARROW, 2>();
        }
        for (index, variance) in out[..self.size].iter_mut().enumerate() {
            let row = &self.inverse_factor[index * self.size..][index..self.size];
            *variance = T::dot(row, row);
        }
    }

    /// The inverse, row by row: the conditional covariance.
    #[inline(always)]
    pub fn covariance(&mut self) -> &mut [T] {
        if self.has_wide_strips() { self.covariance_by::<WIDE, 4>() } else { self.covariance_by::<NARROW, 2>() }
    }

    #[inline(always)]
    fn covariance_by<const WIDTH: usize, const ROWS: usize>(&mut self) -> &mut [T] {
        self.invert_factor::<WIDTH, ROWS>();
        let size = self.size;
        let inverse = &self.inverse_factor[..size * size];
        let covariance = grown(&mut self.covariance, size * size);
        for first in (0..size).step_by(WIDTH) {
            let end = size.min(first + WIDTH);
            let strip = Strip::<T, WIDTH, ROWS>::pack(&mut self.strip, &inverse[first * size..], size, first..size);
            for top in (0..end).step_by(ROWS) {
                let sums = strip.products(rows_from(inverse, size, top, first..size), 0);
                for (b, sums) in (top..end).zip(sums) {
                    for (a, entry) in (first..end).zip(sums) {
                        (covariance[a * size + b], covariance[b * size + a]) = (entry, entry);
                    }
                }
            }
        }
        covariance
    }

    /// Stores `L⁻ᵀ`: the identity, solved as border rows are. Its row `j` is 0 before column `j`.
    #[inline(always)]
    fn invert_factor<const WIDTH: usize, const ROWS: usize>(&mut self) {
        let size = self.size;
        let inverse = grown(&mut self.inverse_factor, size * size);
        inverse.fill(T::default());
        inverse.iter_mut().step_by(size + 1).for_each(|entry| *entry = T::splat(1.0));
        for first in (0..size).step_by(WIDTH) {
            let end = size.min(first + WIDTH);
            let own = &self.rows[first * size..end * size];
            let strip = Strip::<T, WIDTH, ROWS>::pack(&mut self.strip, own, size, 0..first);
            strip.eliminate(own, &mut inverse[..end * size], size, first, |row| row.min(first));
        }
    }

    #[inline(always)]
    fn row(&self, index: usize) -> &[T] {
        &self.rows[index * self.size..][..self.size]
    }
}

impl SmallCholesky<Lanes> {
    /// The logarithm of the factored matrix's determinant.
    #[inline(always)]
    pub fn log_determinant(&self) -> Lanes {
        let mut sum = Lanes::default();
        for pivot in self.inverse_pivots() {
            sum += pivot.ln();
        }
        sum.scaled(-2.0)
    }
}
