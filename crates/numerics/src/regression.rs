//! Weighted ridge regression toward prior coefficients.

use rayon::prelude::*;

use crate::linalg::{self, Cholesky, Mat};
use crate::simd::add_scaled;

/// The leverages of this many cases are worked out within the cache.
const CASES_AT_A_TIME: usize = 512;

/// A design matrix with one row for each case.
pub fn design<const N: usize>(cases: impl ExactSizeIterator<Item = [f64; N]>) -> Mat<f64> {
    let mut design = Mat::zeros(cases.len(), N);
    for (case, terms) in cases.enumerate() {
        design.row_mut(case).iter_mut().zip(terms).for_each(|(entry, term)| *entry = term);
    }
    design
}

/// The regression that minimises `Σ weight (response − design · b)² + penalty |b − prior|²`.
#[derive(Debug, Clone, Copy)]
pub struct Ridge<'a> {
    /// One row for each case.
    pub design: &'a Mat<f64>,
    /// One weight for each case.
    pub weights: &'a [f64],
    /// The coefficients that the penalty pulls toward.
    pub prior: &'a [f64],
    /// The strength of that pull.
    pub penalty: f64,
}

impl Ridge<'_> {
    /// The coefficients, or the prior if the system cannot be solved.
    pub fn fit(&self, responses: &[f64]) -> Vec<f64> {
        self.solve(responses).map_or_else(|| self.prior.to_vec(), |(coefficients, _)| coefficients)
    }

    /// The coefficients, and each case's prediction minus its response when it is left out of the
    /// fit: the residual over one minus the leverage (Allen 1974).
    pub fn fit_leaving_one_out(&self, responses: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (coefficients, factor) = self.solve(responses).unzip();
        let coefficients = coefficients.unwrap_or_else(|| self.prior.to_vec());
        let mut errors = predict(self.design, &coefficients);
        add_scaled(&mut errors, -1.0, responses);
        if let Some(factor) = factor {
            errors.par_chunks_mut(CASES_AT_A_TIME).enumerate().for_each(|(block, errors)| {
                let first = block * CASES_AT_A_TIME;
                let mut whitened = self.design.subrows(first, errors.len()).to_owned();
                factor.solve_lower(whitened.as_mut().transpose_mut());
                let mut squares = vec![0.0; errors.len()];
                for term in 0..whitened.ncols() {
                    squares.iter_mut().zip(whitened.col_as_slice(term)).for_each(|(sum, value)| *sum += value * value);
                }
                for ((error, square), weight) in errors.iter_mut().zip(squares).zip(&self.weights[first..]) {
                    let leverage = weight * square;
                    *error /= (1.0 - leverage).max(f64::EPSILON);
                }
            });
        }
        (coefficients, errors)
    }

    fn solve(&self, responses: &[f64]) -> Option<(Vec<f64>, Cholesky)> {
        let terms = self.prior.len();
        let roots: Vec<f64> = self.weights.iter().map(|weight| weight.sqrt()).collect();
        // With the responses as a last column, one product gives both sides of the normal equations.
        let mut weighted = Mat::zeros(responses.len(), terms + 1);
        for term in 0..=terms {
            let column = if term < terms { self.design.col_as_slice(term) } else { responses };
            for ((weighted, value), root) in weighted.col_as_slice_mut(term).iter_mut().zip(column).zip(&roots) {
                *weighted = root * value;
            }
        }
        let mut products = linalg::gram(weighted.as_ref());
        let mut coefficients =
            Mat::from_fn(terms, 1, |term, _| products[(term, terms)] + self.penalty * self.prior[term]);
        for term in 0..terms {
            products[(term, term)] += self.penalty;
        }
        let factor = Cholesky::new(products.submatrix(0, 0, terms, terms))?;
        factor.solve(coefficients.as_mut());
        coefficients.is_all_finite().then(|| (coefficients.col_as_slice(0).to_vec(), factor))
    }
}

/// `design · coefficients` for each case.
pub fn predict(design: &Mat<f64>, coefficients: &[f64]) -> Vec<f64> {
    let mut predictions = vec![0.0; design.nrows()];
    for (term, &coefficient) in coefficients.iter().enumerate() {
        add_scaled(&mut predictions, coefficient, design.col_as_slice(term));
    }
    predictions
}
