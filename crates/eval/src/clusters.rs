//! MNHD for a matrix whose truth has gaps of its own.

use genefill_clustering_eval::{Algorithm, Reference};
use genefill_core::{Context, Fallback, Matrix, Result};

/// The clusters of the known values. Cells of unknown truth get the same neutral fill on both
/// sides of a comparison, so only the hidden cells can move a feature.
pub(crate) struct KnownClusters {
    filled: Matrix,
    rows: Vec<usize>,
    reference: Reference,
}

impl KnownClusters {
    pub(crate) fn new(truth: &Matrix, algorithm: Algorithm, context: &Context) -> Result<Self> {
        let filled = truth.filled(&Fallback::estimates(truth));
        let rows: Vec<usize> =
            (0..truth.features()).filter(|&row| truth.gaps().in_row(row).len() < truth.samples()).collect();
        let reference = Reference::new(&filled.select_rows(&rows), algorithm, context)?;
        Ok(Self { filled, rows, reference })
    }

    /// The MNHD for each number of clusters, with `estimates` in `cells`, which come row by row.
    pub(crate) fn distances(&self, cells: &[(usize, usize)], estimates: &[f64], context: &Context) -> Result<Vec<f64>> {
        let imputed = self.filled.hiding(cells.iter().copied()).filled(estimates);
        self.reference.distances(&imputed.select_rows(&self.rows), context)
    }
}
