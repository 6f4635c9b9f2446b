//! Seeded parts of a large matrix, on which a model is tuned or fitted.

use std::borrow::Cow;

use genefill_core::{Context, Matrix};
use rayon::prelude::*;

use crate::filled::Standard;

/// A rank is chosen on a part with at most this many cells.
const MOST_TUNING_CELLS: usize = 1_000_000;
/// That part has at most this many samples, or more where features are few.
const MOST_TUNING_SAMPLES: usize = 500;
/// More values than this in every sample no longer improve a model.
const MOST_FITTED_VALUES: usize = 50_000;
/// A row with over this share of the matrix's sum of squares shapes the components by itself.
const DECISIVE_SHARE: f64 = 1e-3;

/// The matrix or, above a million cells, a seeded part of it on which a search for the rank is quick.
pub fn tuning_part<'a>(matrix: &'a Matrix, context: &Context) -> Cow<'a, Matrix> {
    if matrix.values().len() <= MOST_TUNING_CELLS {
        return Cow::Borrowed(matrix);
    }
    let samples = MOST_TUNING_SAMPLES.max(MOST_TUNING_CELLS / matrix.features()).min(matrix.samples());
    let rows = seeded_subset(matrix.features(), MOST_TUNING_CELLS / samples, &context.fork("tuning rows", 0));
    Cow::Owned(matrix.select(&rows, &seeded_subset(matrix.samples(), samples, &context.fork("tuning columns", 0))))
}

/// Up to `count` of the numbers under `total`, ascending.
fn seeded_subset(total: usize, count: usize, context: &Context) -> Vec<usize> {
    let mut chosen = rand::seq::index::sample(&mut context.random("subset"), total, count.min(total)).into_vec();
    chosen.sort_unstable();
    chosen
}

/// The rows to fit a model on, if the matrix has more than it needs: a seeded sample, and the
/// few rows that lie so far out that no sample could stand for them.
pub(crate) fn fitting_rows(matrix: &Matrix, standard: &Standard, context: &Context) -> Option<Vec<usize>> {
    let sparsest = matrix.observed_by_sample().into_iter().min().filter(|&count| count > MOST_FITTED_VALUES)?;
    let count = matrix.features().saturating_mul(MOST_FITTED_VALUES) / sparsest;
    let square =
        |(column, &value): (usize, &f64)| if value.is_nan() { 0.0 } else { standard.forward(column, value).powi(2) };
    let squares: Vec<f64> =
        matrix.values().par_chunks(matrix.samples()).map(|row| row.iter().enumerate().map(square).sum()).collect();
    let decisive = DECISIVE_SHARE * squares.iter().sum::<f64>();
    let mut rows = seeded_subset(matrix.features(), count, &context.fork("fitting rows", 0));
    rows.extend((0..matrix.features()).filter(|&row| squares[row] > decisive));
    rows.sort_unstable();
    rows.dedup();
    Some(rows)
}
