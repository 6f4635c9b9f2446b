//! The global model: one Student-t over the samples.

use genefill_core::{Context, Holdout, Matrix, Result, sample_rows};
use genefill_gaussian::{Curves, EmParams, Normal};
use serde::{Deserialize, Serialize};

use crate::causes::borrowed;
use crate::constants::{
    COARSE_ROWS_PER_SAMPLE, DEGREES_OF_FREEDOM, EM_TOLERANCE, FEWEST_COARSE_ROWS, FEWEST_TRAINING_ROWS,
    FINE_ITERATIONS, FIRST_ITERATIONS, GLOBAL_CELLS, GLOBAL_RIDGES, RIDGE_ITERATIONS, ROWS_PER_SAMPLE_FOR_PLAIN_RIDGE,
    UPDATE_ITERATIONS,
};

const FIRST_FIT: EmParams = EmParams {
    degrees_of_freedom: DEGREES_OF_FREEDOM,
    ridge: GLOBAL_RIDGES[0],
    max_iterations: FIRST_ITERATIONS,
    tolerance: EM_TOLERANCE,
    samples_gap_covariances: true,
};

/// The Student-t's location and scale matrix, and how it was fitted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GlobalModel {
    pub(crate) normal: Normal,
    ridge: f64,
}

impl GlobalModel {
    /// Fits the model without the hidden cells. With `curves`, gaps depend on their values. The
    /// ridge is that of an `earlier` trial, if there was one.
    pub(crate) fn fit(
        holdout: &Holdout,
        curves: Option<Curves<'_>>,
        earlier: Option<&Self>,
        context: &Context,
    ) -> Result<Self> {
        let matrix = holdout.matrix();
        let coarse_rows = FEWEST_COARSE_ROWS.max(COARSE_ROWS_PER_SAMPLE * matrix.samples());
        if matrix.features() > 2 * coarse_rows {
            let normal = on_sample(matrix, curves, coarse_rows, context, |rows, curves| {
                with_curves(FIRST_FIT.fit(rows, context)?.normal, FIRST_FIT.ridge, rows, curves, context)
            })?;
            return Self { normal, ridge: FIRST_FIT.ridge }.refined(matrix, curves, FINE_ITERATIONS, context);
        }
        let (normal, ridge) = match earlier {
            Some(&Self { ridge, .. }) => (EmParams { ridge, ..FIRST_FIT }.fit(matrix, context)?.normal, ridge),
            None => fit_with_best_ridge(holdout, context)?,
        };
        Ok(Self { normal: with_curves(normal, ridge, matrix, curves, context)?, ridge })
    }

    /// Brings the model up to date with `matrix`, in which the hidden cells are known again.
    pub(crate) fn update(self, matrix: &Matrix, curves: Option<Curves<'_>>, context: &Context) -> Result<Self> {
        self.refined(matrix, curves, UPDATE_ITERATIONS, context)
    }

    fn refined(
        self,
        matrix: &Matrix,
        curves: Option<Curves<'_>>,
        iterations: usize,
        context: &Context,
    ) -> Result<Self> {
        let params = EmParams { ridge: self.ridge, max_iterations: iterations, ..FIRST_FIT };
        let most_rows =
            if context.exact_search() { usize::MAX } else { FEWEST_TRAINING_ROWS.max(GLOBAL_CELLS / matrix.samples()) };
        let refine =
            |rows: &Matrix, curves: Option<Curves<'_>>| Ok(params.refine(self.normal, rows, curves, context)?.normal);
        Ok(Self { normal: on_sample(matrix, curves, most_rows, context, refine)?, ridge: self.ridge })
    }
}

/// Calls `fit` with a seeded sample of about `count` rows, and their curves.
fn on_sample(
    matrix: &Matrix,
    curves: Option<Curves<'_>>,
    count: usize,
    context: &Context,
    fit: impl FnOnce(&Matrix, Option<Curves<'_>>) -> Result<Normal>,
) -> Result<Normal> {
    if matrix.features() <= count {
        return fit(matrix, curves);
    }
    let rows = sample_rows(&Vec::from_iter(0..matrix.features()), |row| matrix.row(row), count, context);
    let sampled = curves.map(|curves| |row: usize, column: usize| curves(rows[row], column));
    fit(&matrix.select_rows(&rows), borrowed(&sampled))
}

/// Goes on from a fit that took all gaps as random, if they are not.
fn with_curves(
    normal: Normal,
    ridge: f64,
    matrix: &Matrix,
    curves: Option<Curves<'_>>,
    context: &Context,
) -> Result<Normal> {
    if curves.is_none() {
        return Ok(normal);
    }
    Ok(EmParams { ridge, ..FIRST_FIT }.refine(normal, matrix, curves, context)?.normal)
}

/// Where rows are few, the ridge grows for as long as that lowers the error on the hidden cells.
fn fit_with_best_ridge(holdout: &Holdout, context: &Context) -> Result<(Normal, f64)> {
    let matrix = holdout.matrix();
    let mut best = (FIRST_FIT.fit(matrix, context)?.normal, FIRST_FIT.ridge);
    if !best.0.is_full_rank() || matrix.features() > ROWS_PER_SAMPLE_FOR_PLAIN_RIDGE * matrix.samples() {
        return Ok(best);
    }
    let error = |normal: &Normal| -> Result<f64> {
        Ok(holdout.mean_squared_error(&holdout.pick(&normal.estimate_gaps(matrix, context)?)))
    };
    let mut least = error(&best.0)?;
    for &ridge in &GLOBAL_RIDGES[1..] {
        let params = EmParams { ridge, max_iterations: RIDGE_ITERATIONS, ..FIRST_FIT };
        let normal = params.refine(best.0.clone(), matrix, None, context)?.normal;
        let error = error(&normal)?;
        if error >= least {
            break;
        }
        least = error;
        best = (normal, ridge);
    }
    Ok(best)
}
