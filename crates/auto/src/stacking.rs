//! The weights of the parts' corrections, learnt from hidden cells.
//!
//! This is stacked regression (Breiman 1996), with weights that vary linearly with a few covariates
//! (Sill and others 2009).

use genefill_numerics::faer::Mat;
use genefill_numerics::regression::{self, Ridge};
use genefill_numerics::simd::dot;
use genefill_numerics::stats::{self, Moments};
use serde::{Deserialize, Serialize};

use crate::constants::{COVARIATE_SD, HUBER_MEDIAN_ERRORS, LARGEST_COVARIATE, PRIOR_WEIGHT, WEIGHT_PRECISION};
use crate::predictions::{BasePredictions, COVARIATES, HoldoutCase, PARTS, SHIFTS, first_shift, typical_shift};

/// Each shift, then each part's typical shift times each covariate.
const TERMS: usize = SHIFTS + PARTS.len() * COVARIATES;

/// A covariate with a smaller standard deviation is constant but for rounding.
const LEAST_COVARIATE_SD: f64 = 1e-3;

/// The map from a covariate to its standardised form.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
struct Standardization {
    mean: f64,
    factor: f64,
}

impl Standardization {
    fn of(values: &[f64]) -> Self {
        let Moments { mean, sd, .. } = Moments::of(values);
        if sd > LEAST_COVARIATE_SD { Self { mean, factor: COVARIATE_SD / sd } } else { Self::default() }
    }

    fn apply(self, value: f64) -> f64 {
        ((value - self.mean) * self.factor).clamp(-LARGEST_COVARIATE, LARGEST_COVARIATE)
    }
}

/// The weights of the terms.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Stacking {
    weights: Vec<f64>,
    covariates: [Standardization; COVARIATES],
}

impl Stacking {
    /// Fits the weights, and returns each case's error when it is left out of the fit.
    pub(crate) fn fit(cases: &[HoldoutCase]) -> (Self, Vec<f64>) {
        let covariate =
            |index: usize| Vec::from_iter(cases.iter().map(|case| case.predictions.covariates.all()[index]));
        let covariates = std::array::from_fn(|index| Standardization::of(&covariate(index)));
        let mut prior = vec![0.0; TERMS];
        (0..PARTS.len()).for_each(|part| prior[typical_shift(part)] = PRIOR_WEIGHT);
        let start = Self { weights: prior, covariates };

        let design = regression::design(cases.iter().map(|case| start.terms(&case.predictions)));
        let residuals: Vec<f64> = cases.iter().map(|case| case.residual).collect();
        let sds: Vec<f64> = cases.iter().map(|case| (0.5 * case.predictions.log_variances.overall()).exp()).collect();
        let (weights, errors) = stack(&design, &residuals, &sds, &start.weights);
        (Self { weights, covariates }, errors)
    }

    /// What to add to the global estimate.
    pub(crate) fn correction(&self, predictions: &BasePredictions) -> f64 {
        dot(&self.terms(predictions), &self.weights)
    }

    /// The total weight of a part's variants, for a cell with average covariates.
    pub(crate) fn weight(&self, part: usize) -> f64 {
        self.weights[first_shift(part)..first_shift(part + 1)].iter().sum()
    }

    fn terms(&self, predictions: &BasePredictions) -> [f64; TERMS] {
        let mut terms = [0.0; TERMS];
        let (shifts, interactions) = terms.split_at_mut(SHIFTS);
        shifts.copy_from_slice(&predictions.shifts.map(f64::from));
        let covariates = self.covariates.iter().zip(predictions.covariates.all());
        for (terms, (standardization, value)) in
            interactions.as_chunks_mut::<{ PARTS.len() }>().0.iter_mut().zip(covariates)
        {
            let covariate = standardization.apply(value);
            terms.iter_mut().enumerate().for_each(|(part, term)| *term = covariate * shifts[typical_shift(part)]);
        }
        terms
    }
}

/// The weights of the `design`'s terms for the `residuals`, by ridge regression toward the `prior`, and
/// each case's error when it is left out.
///
/// A case counts by Huber's weight times 1 / sd, which is halfway between the plain squared error
/// that users care for and the most efficient 1 / sd².
pub(crate) fn stack(design: &Mat<f64>, residuals: &[f64], sds: &[f64], prior: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let errors: Vec<f64> = regression::predict(design, prior)
        .iter()
        .zip(residuals)
        .map(|(start, residual)| (start - residual).abs())
        .collect();
    let threshold = HUBER_MEDIAN_ERRORS * stats::median(errors.iter().zip(sds).map(|(error, sd)| error / sd));
    let weights: Vec<f64> = errors.iter().zip(sds).map(|(error, sd)| (threshold * sd / error).min(1.0) / sd).collect();
    let squares: Vec<f64> = errors.iter().zip(&weights).map(|(error, weight)| weight * error * error).collect();
    let penalty = WEIGHT_PRECISION * stats::mean(&squares);
    Ridge { design, weights: &weights, prior, penalty }.fit_leaving_one_out(residuals)
}
