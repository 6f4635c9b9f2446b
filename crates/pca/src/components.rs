//! The principal components of a matrix, as a result of their own.

use genefill_core::{Context, Error, Matrix, Result};
use genefill_numerics::linalg::{self, Mat};
use genefill_numerics::simd::dot;

use crate::filled::{Filled, Standard};
use crate::subspace::Subspace;

/// The leading principal components, with the features as points: feature i in sample j is about
/// `centre[j] + Σₖ scores[(i, k)] · loadings[(j, k)]`. For the samples as points, transpose first.
#[derive(Debug, Clone)]
pub struct PrincipalComponents {
    /// Each sample's mean.
    pub centre: Vec<f64>,
    /// One row for each sample, and one orthonormal column for each component.
    pub loadings: Mat<f64>,
    /// One row for each feature, and one column for each component, in the matrix's units.
    pub scores: Mat<f64>,
    /// The share of the variance that each component explains, descending.
    pub variance_shares: Vec<f64>,
}

impl PrincipalComponents {
    /// The first `count` components, or fewer if the matrix has a lower rank. Gaps count as their
    /// feature's mean, so fill them first with a better method.
    pub fn of(matrix: &Matrix, count: usize, context: &Context) -> Result<Self> {
        let fewest = matrix.observed_by_sample().into_iter().min().unwrap_or(0);
        if fewest == 0 {
            return Err(Error::TooFew { what: "values in each sample", needed: 1, found: 0 });
        }
        let standard = Standard::of(matrix);
        let filled = Filled::starting_from(matrix, &standard, matrix.row_mean_estimates());
        let mut subspace = Subspace::new(matrix.samples(), count.min(matrix.samples()), context);
        let components = subspace.components(&filled, context)?;

        let means = filled.means();
        let mut scores = linalg::product(filled.view(), components.axes.as_ref());
        for component in 0..scores.ncols() {
            let mean_score = dot(&means, components.axes.col_as_slice(component));
            scores
                .col_as_slice_mut(component)
                .iter_mut()
                .for_each(|score| *score = (*score - mean_score) * matrix.unit());
        }
        Ok(Self {
            centre: means.iter().enumerate().map(|(column, &mean)| standard.value(column, mean)).collect(),
            variance_shares: components.squares.iter().map(|square| square / components.total).collect(),
            loadings: components.axes,
            scores,
        })
    }
}
