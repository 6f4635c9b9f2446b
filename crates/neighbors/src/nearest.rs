//! The nearest features of one feature.

use genefill_core::{Error, Matrix, Result};
use rayon::prelude::*;

use crate::{Metric, Neighbor};

/// The `count` features nearest to `row`, nearest first, over the samples that both have. Features
/// that the metric cannot compare with it are left out, and ties go to the earlier row.
///
/// ```
/// use genefill_neighbors::{Matrix, Metric, nearest};
///
/// let matrix = Matrix::from_rows(&[[1.0, f64::NAN], [9.0, 0.0], [4.0, 8.0], [2.0, 4.0]])?;
/// let found = nearest(&matrix, 0, 2, Metric::Distance)?;
/// assert_eq!(Vec::from_iter(found.iter().map(|one| (one.row, one.dissimilarity))), [(3, 1.0), (2, 9.0)]);
/// assert!(nearest(&matrix, 4, 2, Metric::Distance).is_err());
/// # Ok::<(), genefill_neighbors::Error>(())
/// ```
pub fn nearest(matrix: &Matrix, row: usize, count: usize, metric: Metric) -> Result<Vec<Neighbor>> {
    let features = matrix.features();
    if row >= features {
        return Err(Error::NoSuchFeature { row, features });
    }
    let measure = |other: usize| {
        let dissimilarity = metric.dissimilarity(matrix.row(row), matrix.row(other))?;
        Some(Neighbor { row: other, dissimilarity })
    };
    let mut found: Vec<Neighbor> =
        (0..features).into_par_iter().filter(|&other| other != row).filter_map(measure).collect();
    found.par_sort_by(|a, b| a.dissimilarity.total_cmp(&b.dissimilarity));
    found.truncate(count);
    Ok(found)
}
