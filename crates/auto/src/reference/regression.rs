//! One sample's robust ridge regression on the axes.

use genefill_numerics::faer::{Mat, MatMut};
use genefill_numerics::linalg::{self, Cholesky, Write};
use genefill_numerics::simd::{add_scaled, dot, vectorized};
use genefill_numerics::stats;

use super::basis::{Basis, LEVEL_AXES};
use crate::constants::ERROR_DEGREES_OF_FREEDOM;

/// The median of a squared standard normal.
const MEDIAN_SQUARE: f64 = 0.455;

/// The first solve sees deviations cut at this many of their standard deviations, and this many
/// steps toward the Student-t's fit follow.
const FIRST_CUT: f64 = 8.0;
const ROBUST_STEPS: usize = 2;

/// The corrections see residuals cut at this many standard deviations.
const RESIDUAL_CUT: f64 = 4.0;

/// The variance of a sample's offset, unless its median deviation shows a larger one.
const OFFSET_VARIANCE: f64 = 0.1;

/// The variance of its other scores on the level axes. It is small, so that only many features can show them.
const LEVEL_VARIANCE: f64 = 0.02;

/// A sample's noise starts from the ridge, which counts as this many values. It is at least this share of that.
const PRIOR_VALUES: f64 = 10.0;
const LEAST_NOISE: f64 = 1e-8;

/// What all samples' regressions share.
#[derive(Debug, Clone)]
pub(super) struct Regression {
    pub(super) basis: Basis,
    /// The variance of the median feature around the axes that the solve assumes.
    pub(super) ridge: f64,
    /// The weighted products of the anchors' loadings.
    pub(super) products: Mat<f64>,
    /// Each anchor's standard deviation over samples.
    total_sds: Vec<f64>,
}

/// One sample's fit.
#[derive(Debug, Clone)]
pub(super) struct SampleFit {
    scores: Vec<f64>,
    factor: Cholesky,
    /// The factor on the features' variances.
    pub(super) noise: f64,
    /// By feature; NaN for a gap, and for a feature that is no anchor.
    pub(super) residuals: Vec<f64>,
}

impl Regression {
    pub(super) fn new(basis: Basis, ridge: f64) -> Self {
        let weighted = basis.weighted(&Vec::from_iter(basis.anchors()), basis.width);
        let products = linalg::gram(linalg::view(&weighted, basis.width));
        let total_sd = |row: usize| (dot(basis.loadings(row), basis.loadings(row)) + basis.variances[row]).sqrt();
        Self { total_sds: basis.anchors().map(total_sd).collect(), basis, ridge, products }
    }

    /// Fits a sample with NaN for what is not known. `None` if the system is singular.
    pub(super) fn fit(&self, values: &[f64]) -> Option<SampleFit> {
        let basis = &self.basis;
        let (observed, missing): (Vec<usize>, Vec<usize>) = basis.anchors().partition(|&row| !values[row].is_nan());
        let deviation = |row: usize| values[row] - basis.means[row];
        let count = observed.len() as f64;
        let trust = count / (count + PRIOR_VALUES);
        let offset = if observed.is_empty() { 0.0 } else { stats::median(observed.iter().map(|&row| deviation(row))) };
        let mut penalties = vec![self.ridge; basis.width];
        penalties[1..LEVEL_AXES].fill(self.ridge / LEVEL_VARIANCE);
        penalties[0] /= OFFSET_VARIANCE + (trust * offset).powi(2);
        let factor = self.factor(&observed, &missing, &penalties)?;

        let total_sd = |row: usize| self.total_sds[row / basis.anchor_step];
        let size = stats::median(observed.iter().map(|&row| (deviation(row) - offset).abs() / total_sd(row)));
        let cut = FIRST_CUT * (size / MEDIAN_SQUARE.sqrt()).max(1.0);
        let first =
            |&row: &usize| offset + (deviation(row) - offset).max(-cut * total_sd(row)).min(cut * total_sd(row));
        let mut pulls: Vec<f64> = observed.iter().map(first).collect();
        let mut fit = SampleFit {
            scores: vec![0.0; basis.width],
            factor,
            noise: self.ridge,
            residuals: vec![f64::NAN; values.len()],
        };
        // The weights stay as they are, and the residuals are tempered instead (Huber 1981, section 7.8).
        for _ in 0..=ROBUST_STEPS {
            let mut step: Vec<f64> =
                fit.scores.iter().zip(&penalties).map(|(score, penalty)| -score * penalty).collect();
            vectorized(
                #[inline(always)]
                || {
                    observed
                        .iter()
                        .zip(&pulls)
                        .for_each(|(&row, pull)| add_scaled(&mut step, basis.weight(row) * pull, basis.loadings(row)))
                },
            );
            fit.factor.solve(MatMut::from_column_major_slice_mut(&mut step, basis.width, 1));
            add_scaled(&mut fit.scores, 1.0, &step);
            vectorized(
                #[inline(always)]
                || {
                    observed
                        .iter()
                        .for_each(|&row| fit.residuals[row] = deviation(row) - dot(basis.loadings(row), &fit.scores))
                },
            );
            let square = |row: usize| fit.residuals[row].powi(2) / basis.variances[row];
            let own_noise =
                (stats::median(observed.iter().map(|&row| square(row))) / MEDIAN_SQUARE).max(LEAST_NOISE * self.ridge);
            let noise = own_noise.powf(trust) * self.ridge.powf(1.0 - trust);
            let tempered = |row: usize| {
                fit.residuals[row] * (ERROR_DEGREES_OF_FREEDOM + 1.0) / (ERROR_DEGREES_OF_FREEDOM + square(row) / noise)
            };
            pulls = observed.iter().map(|&row| tempered(row)).collect();
            fit.noise = noise;
        }
        for &row in &observed {
            let cut = RESIDUAL_CUT * (fit.noise * basis.variances[row]).sqrt();
            fit.residuals[row] = fit.residuals[row].max(-cut).min(cut);
        }
        Some(fit)
    }

    /// Factors the products of the `observed` anchors, from whichever side is shorter.
    fn factor(&self, observed: &[usize], missing: &[usize], penalties: &[f64]) -> Option<Cholesky> {
        let width = self.basis.width;
        let is_mostly_observed = observed.len() > missing.len();
        let weighted = self.basis.weighted(if is_mostly_observed { missing } else { observed }, width);
        let mut products = Mat::zeros(width, width);
        linalg::gram_lower(products.as_mut(), Write::Replace, linalg::view(&weighted, width));
        if is_mostly_observed {
            products = &self.products - &products;
        }
        penalties.iter().enumerate().for_each(|(axis, penalty)| products[(axis, axis)] += penalty);
        Cholesky::new(products.as_ref())
    }
}

impl SampleFit {
    /// A feature's fitted value.
    #[inline(always)]
    pub(super) fn fitted(&self, basis: &Basis, row: usize) -> f64 {
        basis.means[row] + dot(basis.loadings(row), &self.scores)
    }

    /// The variances of these features' fitted values, per unit of noise.
    pub(super) fn leverages(&self, basis: &Basis, rows: &[usize]) -> Vec<f64> {
        let mut loadings: Vec<f64> = rows.iter().flat_map(|&row| basis.loadings(row)).copied().collect();
        self.factor.solve_lower(MatMut::from_column_major_slice_mut(&mut loadings, basis.width, rows.len()));
        loadings.chunks_exact(basis.width).map(|whitened| dot(whitened, whitened)).collect()
    }
}
