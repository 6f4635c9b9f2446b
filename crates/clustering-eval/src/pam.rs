//! Partitioning around medoids, on all features or on samples of them.

use genefill_core::{Context, Matrix, Result};

use crate::points::{Distances, Points};
use crate::search;

/// Up to this many features, [`pam`] holds all distances (256 MB at the limit) and is exact.
pub const MOST_EXACT_FEATURES: usize = 8_000;

const SUBSETS: u64 = 5;
const SUBSET_SIZE: usize = 2_000;

/// A clustering around medoids.
#[derive(Debug, Clone, PartialEq)]
pub struct Medoids {
    /// The feature at the centre of each cluster.
    pub medoids: Vec<usize>,
    /// Each feature's cluster.
    pub labels: Vec<usize>,
    /// The sum of each feature's Euclidean distance to its medoid.
    pub cost: f64,
}

/// Clusters the features of a complete matrix by PAM, once for each of `counts`.
///
/// Above [`MOST_EXACT_FEATURES`] it works as CLARA does: it clusters 5 seeded subsets of 2,000
/// features and keeps the medoids that cost least over all features.
pub fn pam(matrix: &Matrix, counts: &[usize], context: &Context) -> Result<Vec<Medoids>> {
    let points = Points::new(matrix, counts)?;
    if counts.is_empty() {
        return Ok(Vec::new());
    }
    let features = matrix.features();
    if features <= MOST_EXACT_FEATURES {
        return cluster_subset(&points, &Vec::from_iter(0..features), counts, context);
    }
    let size = counts.iter().copied().fold(SUBSET_SIZE, usize::max);
    let attempt = |index| {
        let subset = rand::seq::index::sample(&mut context.fork("subset", index).random("features"), features, size);
        cluster_subset(&points, &subset.into_vec(), counts, context)
    };
    (1..SUBSETS).try_fold(attempt(0)?, |best, index| {
        let cheaper = |(best, next): (Medoids, Medoids)| if next.cost < best.cost { next } else { best };
        Ok(best.into_iter().zip(attempt(index)?).map(cheaper).collect())
    })
}

/// Finds medoids among `subset` and assigns all points to them.
fn cluster_subset(points: &Points, subset: &[usize], counts: &[usize], context: &Context) -> Result<Vec<Medoids>> {
    let distances = Distances::new(&points.matrix.select_rows(subset), context)?;
    let assign = |found: Vec<usize>| {
        let medoids: Vec<usize> = found.into_iter().map(|index| subset[index]).collect();
        let (labels, cost) = points.assign(&medoids);
        Medoids { medoids, labels, cost }
    };
    Ok(search::medoids(&distances, counts, context)?.into_iter().map(assign).collect())
}
