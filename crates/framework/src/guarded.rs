//! Running a published method on data that its authors did not foresee.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
use genefill_preprocess::OutlierFilter;

/// Runs `imputer` without the matrix's outliers, which would spoil other features' estimates, and
/// leaves to the fallback the gaps that no overlap of samples can speak for.
pub(crate) fn estimate(imputer: &dyn Imputer, matrix: &Matrix, context: &Context) -> Result<Estimates> {
    let (filtered, outlier_count) = OutlierFilter::replace_outliers(matrix)?;
    let mut estimates = imputer.estimate(&filtered, context)?;
    if outlier_count > 0 {
        estimates.diagnostics.record("wild_cells", outlier_count);
    }
    if let Some(components) = sample_components(matrix) {
        // A method that met such gaps itself has counted them, and the repair will count them again.
        estimates.diagnostics.fallbacks.clear();
        estimates.cause = Cause::TooLittleOverlap;
        for (row, values) in matrix.rows().enumerate() {
            let own = values.iter().position(|value| !value.is_nan()).map(|column| components[column]);
            let gaps = estimates.values[matrix.gaps().range(row)].iter_mut().zip(matrix.gaps().in_row(row));
            gaps.filter(|(_, column)| Some(components[**column as usize]) != own)
                .for_each(|(value, _)| *value = f64::NAN);
        }
    }
    Ok(estimates)
}

/// Each sample's component in the graph that links samples which share a feature; `None` if there
/// is only one. Nothing tells how the samples of two components vary together.
fn sample_components(matrix: &Matrix) -> Option<Vec<usize>> {
    let mut parents: Vec<usize> = (0..matrix.samples()).collect();
    let mut components = parents.len();
    for row in matrix.rows() {
        let mut observed = (0..row.len()).filter(|&column| !row[column].is_nan());
        let Some(first) = observed.next() else { continue };
        let first = root(&mut parents, first);
        for column in observed {
            let other = root(&mut parents, column);
            components -= usize::from(other != first);
            parents[other] = first;
        }
        if components == 1 {
            return None;
        }
    }
    Some((0..matrix.samples()).map(|column| root(&mut parents, column)).collect())
}

/// Union-find's search, with path halving.
fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}
