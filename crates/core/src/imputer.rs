//! The interface of a method.

use crate::steps::{Magnitude, Repair, Selection};
use crate::{Context, Estimates, Fallback, Imputation, Matrix, Result};

/// A way to fill gaps.
pub trait Imputer: Send + Sync {
    /// The method itself. Call [`Imputer::impute`] instead, which guarantees that `matrix` has a
    /// gap, an observed value in every row and column, and magnitudes whose squares are safe.
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates>;

    /// Whether estimates far outside the observed values are intended, as those of `zero` are.
    fn extrapolates(&self) -> bool {
        false
    }

    /// Estimates every gap, on the matrix's own scale. Empty features and samples stay missing; a
    /// cell that the method cannot estimate, or estimates wildly, gets the [`Fallback`]. The
    /// result counts both.
    fn impute(&self, matrix: &Matrix, context: &Context) -> Result<Imputation> {
        context.check()?;
        let selection = Selection::with_values(matrix);
        let part = selection.of(matrix);
        let mut estimates = Estimates::none();
        if !part.gaps().is_empty() {
            let magnitude = Magnitude::of(matrix.moments());
            let working = magnitude.shrink(&part);
            estimates = self.estimate(&working, context)?;
            let repair = Repair { observed: working.moments(), extrapolates: self.extrapolates(), first_row: 0 };
            let cause = estimates.cause;
            repair.run(&mut estimates, working.gaps(), |_, _| Some(cause), || Fallback::new(&working), context)?;
            magnitude.restore(&mut estimates);
        }
        selection.spread(&mut estimates, matrix);
        let Estimates { values, sd, draws, mut diagnostics, .. } = estimates;
        diagnostics.empty_features = matrix.features() - part.features();
        diagnostics.empty_samples = matrix.samples() - part.samples();
        Ok(Imputation { values, sd, draws, diagnostics })
    }
}
