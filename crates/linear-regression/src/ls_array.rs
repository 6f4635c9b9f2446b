//! LSimpute by arrays.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};

use crate::LsGene;

/// LSimpute by arrays (Bø 2004): each feature's gaps are regressed on its observed samples, with
/// the samples' means and covariances taken from the [`LsGene`] fill.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LsArray {
    /// Makes the starting fill.
    pub start: LsGene,
}

impl Imputer for LsArray {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let start = self.start.impute(matrix, context)?;
        let values = genefill_gaussian::conditional_means(matrix, &start.values, context)?;
        Ok(crate::built_on(start.diagnostics, Estimates::new(values, Cause::Singular)))
    }
}
