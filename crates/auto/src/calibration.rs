//! The variance of an estimate's error, learnt from hidden cells.
//!
//! This is a log-linear model of the variance (Harvey 1976) for Student-t errors, scaled so that
//! ± 1.96 sd covers 95% of them.

use genefill_numerics::normal::INTERVAL_REACH;
use genefill_numerics::regression::{self, Ridge};
use genefill_numerics::simd::dot;
use genefill_numerics::stats;
use serde::{Deserialize, Serialize};

use crate::constants::{
    COVERAGE, ERROR_DEGREES_OF_FREEDOM, ERROR_QUANTILE, QUANTILE_PRIOR_CELLS, SCORING_STEPS,
    VARIANCE_COEFFICIENT_PRECISION,
};

/// The number of other opinions on an error's variance.
pub(crate) const VARIANCES: usize = 5;

/// A constant, the overall log-variance, and each source's departure from it.
pub(crate) const TERMS: usize = 2 + VARIANCES;

/// What is known of one error's size beforehand.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spread {
    /// The logarithm of its variance, before calibration.
    pub(crate) overall: f64,
    /// The same according to each source.
    pub(crate) sources: [f64; VARIANCES],
    /// A known factor on the variance, which is not calibrated.
    pub(crate) factor: f64,
}

/// The coefficients of what is added to the overall log-variance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub(crate) coefficients: Vec<f64>,
    /// The hidden cells' mean log-variance.
    pub(crate) centre: f64,
}

impl Calibration {
    /// Fits the `errors` that were made on the `cases`.
    pub(crate) fn fit(cases: &[Spread], errors: &[f64]) -> Self {
        let mut model = Self { coefficients: vec![0.0; TERMS], centre: 0.0 };
        if cases.is_empty() {
            return model;
        }
        model.centre = stats::mean(&Vec::from_iter(cases.iter().map(|case| case.overall)));
        let design = regression::design(cases.iter().map(|case| model.terms(case)));
        let ridge = Ridge {
            design: &design,
            weights: &vec![1.0; cases.len()],
            prior: &[0.0; TERMS],
            penalty: VARIANCE_COEFFICIENT_PRECISION,
        };
        // Fisher scoring: each step regresses the working response on the terms.
        for _ in 0..SCORING_STEPS {
            let mut responses = regression::predict(&design, &model.coefficients);
            for (response, square) in responses.iter_mut().zip(model.standard_squares(cases, errors)) {
                *response += score_over_information(square);
            }
            model.coefficients = ridge.fit(&responses);
        }

        // With few cells their percentile is noise, and the t's own stands in.
        let count = cases.len() as f64;
        let observed = stats::quantile(&stats::sorted(model.standard_squares(cases, errors)), COVERAGE);
        let percentile =
            (count * observed + QUANTILE_PRIOR_CELLS * ERROR_QUANTILE.powi(2)) / (count + QUANTILE_PRIOR_CELLS);
        model.coefficients[0] += (percentile / INTERVAL_REACH.powi(2)).ln();
        model
    }

    pub(crate) fn variance(&self, spread: &Spread) -> f64 {
        spread.factor * (spread.overall + dot(&self.terms(spread), &self.coefficients)).exp()
    }

    /// The root of the squared errors' sum over the variances' sum; 1 without a case.
    pub(crate) fn rmse_per_sd(&self, cases: &[Spread], errors: &[f64]) -> f64 {
        let variance: f64 = cases.iter().map(|case| self.variance(case)).sum();
        if variance > 0.0 { (dot(errors, errors) / variance).sqrt() } else { 1.0 }
    }

    /// Each error's square over its variance.
    fn standard_squares(&self, cases: &[Spread], errors: &[f64]) -> Vec<f64> {
        cases.iter().zip(errors).map(|(case, error)| error * error / self.variance(case)).collect()
    }

    fn terms(&self, &Spread { overall, sources, .. }: &Spread) -> [f64; TERMS] {
        let mut terms = [1.0; TERMS];
        terms[1] = overall - self.centre;
        terms[2..].copy_from_slice(&sources.map(|own| own - overall));
        terms
    }
}

/// For the log-variance of a Student-t with ν degrees of freedom, at a standardised square s: the
/// score ((ν + 1) s / (ν + s) − 1) / 2 over the information ν / (2 (ν + 3)) (Lange and others 1989).
fn score_over_information(square: f64) -> f64 {
    let freedom = ERROR_DEGREES_OF_FREEDOM;
    ((freedom + 1.0) * (1.0 - freedom / (freedom + square)) - 1.0) * (freedom + 3.0) / freedom
}
