//! Dense algebra on faer, compiled once for all crates.
//!
//! No result depends on the number of threads: work is cut into pieces by its size alone, and
//! each piece runs on one thread.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::{cholesky::llt, evd, matmul::matmul};
use faer::prelude::{Reborrow, ReborrowMut};
use faer::{Accum, Par};
pub use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

/// Products with fewer multiplications than this are not worth a second thread.
const SMALLEST_SHARED_PRODUCT: usize = 1 << 22;

/// Whether a product replaces its target or is added to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Write {
    /// `target = factor * a * b`.
    Replace,
    /// `target += factor * a * b`.
    Add,
}

impl From<Write> for Accum {
    fn from(write: Write) -> Self {
        match write {
            Write::Replace => Self::Replace,
            Write::Add => Self::Add,
        }
    }
}

/// Writes `factor * a * b` to `target`, on the calling thread.
pub fn multiply(target: MatMut<'_, f64>, write: Write, a: MatRef<'_, f64>, b: MatRef<'_, f64>, factor: f64) {
    matmul(target, write.into(), a, b, factor, Par::Seq);
}

/// [`multiply`] in single precision.
pub fn multiply_f32(target: MatMut<'_, f32>, write: Write, a: MatRef<'_, f32>, b: MatRef<'_, f32>, factor: f32) {
    matmul(target, write.into(), a, b, factor, Par::Seq);
}

/// [`multiply`] on all threads.
pub fn multiply_parallel(target: MatMut<'_, f64>, write: Write, a: MatRef<'_, f64>, b: MatRef<'_, f64>, factor: f64) {
    let (rows, columns) = target.shape();
    if rows.max(columns) < 256 || rows * columns * a.ncols() < SMALLEST_SHARED_PRODUCT {
        multiply(target, write, a, b, factor);
    } else if rows >= columns {
        let ((top, bottom), (a_top, a_bottom)) = (target.split_at_row_mut(rows / 2), a.split_at_row(rows / 2));
        rayon::join(
            || multiply_parallel(top, write, a_top, b, factor),
            || multiply_parallel(bottom, write, a_bottom, b, factor),
        );
    } else {
        multiply_parallel(target.transpose_mut(), write, b.transpose(), a.transpose(), factor);
    }
}

/// `a * b`, on all threads.
pub fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Mat<f64> {
    let mut target = Mat::zeros(a.nrows(), b.ncols());
    multiply_parallel(target.as_mut(), Write::Replace, a, b, 1.0);
    target
}

/// Writes `aᵀ * a` to the lower triangle of `target`, on the calling thread.
pub fn gram_lower(target: MatMut<'_, f64>, write: Write, a: MatRef<'_, f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(target, lower, write.into(), a.transpose(), full, a, full, 1.0, Par::Seq);
}

/// `aᵀ * a`, on all threads.
pub fn gram(a: MatRef<'_, f64>) -> Mat<f64> {
    let mut target = Mat::zeros(a.ncols(), a.ncols());
    gram_parallel(target.as_mut(), a);
    mirror_lower(target.as_mut());
    target
}

fn gram_parallel(mut target: MatMut<'_, f64>, a: MatRef<'_, f64>) {
    let (rows, size) = a.shape();
    if rows * size * size < SMALLEST_SHARED_PRODUCT {
        gram_lower(target, Write::Replace, a);
    } else if size > 512 {
        let (left, right) = a.split_at_col(size / 2);
        let (top, _, corner, bottom) = target.split_at_mut(size / 2, size / 2);
        rayon::join(
            || rayon::join(|| gram_parallel(top, left), || gram_parallel(bottom, right)),
            || multiply_parallel(corner, Write::Replace, right.transpose(), left, 1.0),
        );
    } else {
        let step = rows.div_ceil(8).max(256);
        let piece = |first: usize| {
            let mut piece = Mat::zeros(size, size);
            gram_lower(piece.as_mut(), Write::Replace, a.subrows(first, step.min(rows - first)));
            piece
        };
        let pieces: Vec<_> = (0..rows).into_par_iter().step_by(step).map(piece).collect();
        pieces.iter().for_each(|piece| target += piece);
    }
}

/// Copies the lower triangle of a square matrix onto its upper triangle.
pub fn mirror_lower(mut square: MatMut<'_, f64>) {
    for column in 0..square.ncols() {
        for row in 0..column {
            square[(row, column)] = square[(column, row)];
        }
    }
}

/// Eigenvalues in descending order, with one eigenvector in each column.
#[derive(Debug, Clone)]
pub struct Eigen {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// The eigenvectors.
    pub vectors: Mat<f64>,
}

/// Decomposes a symmetric matrix, reading its lower triangle; `None` if it is not finite.
pub fn symmetric_eigen(symmetric: MatRef<'_, f64>) -> Option<Eigen> {
    let size = symmetric.nrows();
    let (mut values, mut vectors) = (faer::diag::Diag::zeros(size), Mat::zeros(size, size));
    let mut scratch = MemBuffer::new(evd::self_adjoint_evd_scratch::<f64>(
        size,
        evd::ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    ));
    evd::self_adjoint_evd(
        symmetric,
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .ok()?;
    Some(Eigen {
        values: values.column_vector().iter().rev().copied().collect(),
        vectors: vectors.reverse_cols().to_owned(),
    })
}

/// The Cholesky factor `L` of a positive definite matrix `L * Lᵀ`.
#[derive(Debug, Clone)]
pub struct Cholesky {
    lower: Mat<f64>,
}

impl Cholesky {
    /// Factors the lower triangle of `symmetric`; `None` if it is not positive definite.
    pub fn new(symmetric: MatRef<'_, f64>) -> Option<Self> {
        let size = symmetric.nrows();
        let mut lower = Mat::zeros(size, size);
        lower.copy_from_triangular_lower(symmetric);
        let mut scratch =
            MemBuffer::new(llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        llt::factor::cholesky_in_place(
            lower.as_mut(),
            Default::default(),
            Par::Seq,
            MemStack::new(&mut scratch),
            Default::default(),
        )
        .ok()?;
        Some(Self { lower })
    }

    /// The logarithm of the determinant of the factored matrix.
    pub fn log_determinant(&self) -> f64 {
        2.0 * self.lower.diagonal().column_vector().iter().map(|value| value.ln()).sum::<f64>()
    }

    /// Replaces `right` with `L⁻¹ * right`.
    pub fn solve_lower(&self, right: MatMut<'_, f64>) {
        faer::linalg::triangular_solve::solve_lower_triangular_in_place(self.lower.rb(), right, Par::Seq);
    }

    /// Replaces `right` with the solution of the factored system.
    pub fn solve(&self, mut right: MatMut<'_, f64>) {
        self.solve_lower(right.rb_mut());
        faer::linalg::triangular_solve::solve_upper_triangular_in_place(self.lower.transpose(), right, Par::Seq);
    }

    /// The inverse of the factored matrix.
    pub fn inverse(&self) -> Mat<f64> {
        let size = self.lower.nrows();
        let mut inverse = Mat::zeros(size, size);
        let mut scratch = MemBuffer::new(llt::inverse::inverse_scratch::<f64>(size, Par::Seq));
        llt::inverse::inverse(inverse.as_mut(), self.lower.rb(), Par::Seq, MemStack::new(&mut scratch));
        mirror_lower(inverse.as_mut());
        inverse
    }
}

/// Rows of `width` values as a matrix.
#[inline]
pub fn view<T>(rows: &[T], width: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(rows, rows.len() / width.max(1), width)
}

/// Rows of `width` values as a matrix to write to.
#[inline]
pub fn view_mut<T>(rows: &mut [T], width: usize) -> MatMut<'_, T> {
    let count = rows.len() / width.max(1);
    MatMut::from_row_major_slice_mut(rows, count, width)
}

/// The entries, row by row.
#[inline]
pub fn row_major(matrix: MatRef<'_, f64>) -> Vec<f64> {
    let mut entries = vec![0.0; matrix.nrows() * matrix.ncols()];
    MatMut::from_row_major_slice_mut(&mut entries, matrix.nrows(), matrix.ncols()).copy_from(matrix);
    entries
}
