//! Clusters of features, in each of which a sample's residuals get a regression of their own. They
//! stand in for the parts `local` and `mixtures`.

use genefill_core::Context;
use genefill_neighbors::dense::{Nearness, Partition};
use genefill_numerics::faer::Mat;
use genefill_numerics::linalg::{self, Cholesky, Write};
use genefill_numerics::simd::{add_scaled, dot, vectorized};
use rayon::prelude::*;

use super::basis::{Basis, LEVEL_AXES, Whitening};
use super::predictors::scaled;
use super::regression::{Regression, SampleFit};

/// So many partitions are averaged, each from this many steps of k-means.
const PARTITIONS: usize = 12;
const STEPS: usize = 3;

/// A partition has at most this many clusters, with this many features for each axis.
pub(super) const MOST_CLUSTERS: usize = 32;
const FEATURES_PER_AXIS: usize = 3;

/// The principal axes that a cluster has.
const PRINCIPAL_AXES: usize = 32;

/// Distances whiten the loadings to this power, and add the level at this share of their size.
const WHITENING_POWER: f64 = 0.5;
const LEVEL_SHARE: f64 = 0.25;

/// A cluster's regression is pulled to zero by this many average features for each axis.
const PRIOR_FEATURES_PER_AXIS: f64 = 2.0;

/// The partitions, ready for samples.
#[derive(Debug, Clone)]
pub(super) struct Clusters {
    /// For each partition, each feature's cluster.
    pub(super) labels: Vec<u8>,
    width: usize,
    /// For each partition and cluster, the inverse of its products and ridge.
    inverses: Vec<Vec<Mat<f64>>>,
}

/// One sample's coefficients in each partition, cluster after cluster.
pub(super) struct ClusterFit(Vec<Vec<f64>>);

/// Each feature's cluster in each partition; none if the features are too few.
pub(super) fn partitions(basis: &Basis, whitening: &Whitening, context: &Context) -> Vec<u8> {
    let clusters = (basis.anchors().len() / (FEATURES_PER_AXIS * width(basis))).min(MOST_CLUSTERS);
    if clusters < 2 {
        return Vec::new();
    }
    let factors = whitening.factors(WHITENING_POWER, PRINCIPAL_AXES);
    let squares: f64 = basis.anchors().flat_map(|row| scaled(basis, row, &factors)).map(|value| value * value).sum();
    let level_factor = LEVEL_SHARE * (squares / basis.anchors().len() as f64).sqrt();
    let point = |row: usize| scaled(basis, row, &factors).chain([level_factor * basis.loadings(row)[1]]);
    let points: Vec<f32> = (0..basis.features()).flat_map(point).map(|value| value as f32).collect();
    let dimensions = factors.len() + 1;
    let anchors: Vec<f32> =
        basis.anchors().flat_map(|row| &points[row * dimensions..][..dimensions]).copied().collect();

    let partition = |index: usize| {
        let random = &mut context.fork("partition", index as u64).random("centres");
        let of_anchors = Partition::of(&anchors, dimensions, Nearness::Distance, clusters, STEPS, random);
        let of_all = if basis.anchor_step == 1 { of_anchors } else { Partition::around(of_anchors.centres, &points) };
        of_all.labels.into_iter().map(|label| label as u8)
    };
    (0..PARTITIONS).into_par_iter().flat_map_iter(partition).collect()
}

fn width(basis: &Basis) -> usize {
    basis.width.min(LEVEL_AXES + PRINCIPAL_AXES)
}

impl Clusters {
    pub(super) fn new(regression: &Regression, labels: Vec<u8>) -> Self {
        let basis = &regression.basis;
        let width = width(basis);
        let prior_share = PRIOR_FEATURES_PER_AXIS * width as f64 / basis.anchors().len() as f64;
        let prior = Mat::from_fn(width, width, |a, b| {
            prior_share * regression.products[(a, b)] + if a == b { regression.ridge } else { 0.0 }
        });
        let of_partition = |labels: &[u8]| {
            let mut members = vec![Vec::new(); labels.iter().max().map_or(0, |&last| usize::from(last) + 1)];
            basis.anchors().for_each(|row| members[usize::from(labels[row])].push(row));
            let inverse = |rows: Vec<usize>| {
                let mut products = prior.clone();
                linalg::gram_lower(products.as_mut(), Write::Add, linalg::view(&basis.weighted(&rows, width), width));
                Cholesky::new(products.as_ref()).map_or_else(|| Mat::zeros(width, width), |factor| factor.inverse())
            };
            members.into_iter().map(inverse).collect()
        };
        Self { inverses: labels.par_chunks(basis.features().max(1)).map(of_partition).collect(), labels, width }
    }

    /// Regresses a sample's residuals. A gap counts as a residual of 0, so the systems need no new solve.
    pub(super) fn fit(&self, basis: &Basis, fit: &SampleFit) -> ClusterFit {
        let width = self.width;
        let mut sums: Vec<Vec<f64>> = self.inverses.iter().map(|inverses| vec![0.0; inverses.len() * width]).collect();
        vectorized(
            #[inline(always)]
            || {
                for row in basis.anchors().filter(|&row| !fit.residuals[row].is_nan()) {
                    let pull = basis.weight(row) * fit.residuals[row];
                    for (partition, sums) in sums.iter_mut().enumerate() {
                        let label = usize::from(self.labels[partition * basis.features() + row]);
                        add_scaled(&mut sums[label * width..][..width], pull, &basis.loadings(row)[..width]);
                    }
                }
                let solved = |(sums, inverses): (&Vec<f64>, &Vec<Mat<f64>>)| {
                    let mut coefficients = Vec::with_capacity(sums.len());
                    for (sums, inverse) in sums.chunks_exact(width).zip(inverses) {
                        (0..width).for_each(|axis| coefficients.push(dot(sums, inverse.col_as_slice(axis))));
                    }
                    coefficients
                };
                ClusterFit(sums.iter().zip(&self.inverses).map(solved).collect())
            },
        )
    }

    /// The mean over the partitions of a feature's fitted residual.
    #[inline(always)]
    pub(super) fn shift(&self, basis: &Basis, fit: &ClusterFit, row: usize) -> f64 {
        let mut sum = 0.0;
        for (partition, coefficients) in fit.0.iter().enumerate() {
            let label = usize::from(self.labels[partition * basis.features() + row]);
            sum += dot(&coefficients[label * self.width..][..self.width], basis.loadings(row));
        }
        sum / fit.0.len().max(1) as f64
    }
}
