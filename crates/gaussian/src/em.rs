//! Imputation by one normal over all samples.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};

use crate::{EmParams, MOST_FULL_RANK_SAMPLES};

/// At low rank the weakest axes drift on for many costly iterations, with no gain in accuracy.
const LOW_RANK_TOLERANCE: f64 = 0.03;

/// The `em` method: textbook EM for a multivariate normal over samples, with a small ridge.
#[derive(Debug, Clone, Copy, Default)]
pub struct Em;

impl Imputer for Em {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        if matrix.samples() > MOST_FULL_RANK_SAMPLES.max(matrix.features()) {
            let estimates = self.estimate(&matrix.transposed(), context)?;
            return Ok(Estimates { values: matrix.from_transposed_order(&estimates.values), ..estimates });
        }
        let low_rank = EmParams { tolerance: LOW_RANK_TOLERANCE, ..EmParams::default() };
        let fit = if matrix.samples() > MOST_FULL_RANK_SAMPLES { low_rank } else { EmParams::default() };
        let fitted = fit.fit(matrix, context)?;
        let values = fitted.normal.estimate_gaps(matrix, context)?;
        Ok(Estimates::new(values, Cause::Singular)
            .with("rounds", fitted.iterations)
            .with("converged", fitted.converged))
    }
}

/// Each gap's conditional mean, with the mean and covariance of `matrix` filled by `start`.
pub fn conditional_means(matrix: &Matrix, start: &[f64], context: &Context) -> Result<Vec<f64>> {
    EmParams::default().start(matrix, start, context)?.estimate_gaps(matrix, context)
}
