//! k-means, from linfa-clustering.

use genefill_core::{Context, Error, Matrix, Result};
use linfa::DatasetBase;
use linfa::traits::{Fit, Predict};
use linfa_clustering::{KMeans, KMeansAlgorithm};
use ndarray::{Array1, ArrayView2};
use rand_xoshiro::Xoshiro256Plus;
use rand_xoshiro::rand_core::SeedableRng;

use crate::points::Points;

const STARTS: usize = 5;

/// Each feature's cluster by k-means: the best of 5 seeded k-means++ starts on a complete matrix.
pub fn k_means(matrix: &Matrix, count: usize, context: &Context) -> Result<Vec<usize>> {
    context.check()?;
    let points = Points::new(matrix, &[count])?.matrix;
    let failed = |cause: &dyn std::fmt::Display| Error::Unsuitable(format!("k-means failed: {cause}"));
    let view =
        ArrayView2::from_shape((points.features(), points.samples()), points.values()).map_err(|e| failed(&e))?;
    let settings = KMeans::params_with_rng(count, Xoshiro256Plus::seed_from_u64(context.seed()))
        .n_runs(STARTS)
        .algorithm(KMeansAlgorithm::Hamerly);
    let model = settings.fit(&DatasetBase::from(view)).map_err(|error| failed(&error))?;
    let labels: Array1<usize> = model.predict(&view);
    Ok(labels.to_vec())
}
