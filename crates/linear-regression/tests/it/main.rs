//! The regression methods against naive versions and R's `step`.

mod by_features;
mod by_samples;

use genefill_core::{Context, Imputer, Matrix};
use genefill_simulation::Simulation;

fn gapped(features: usize, samples: usize) -> Matrix {
    Simulation::new(features, samples, 6).with_gaps(0.1).unwrap().matrix().clone()
}

fn run(imputer: &dyn Imputer, matrix: &Matrix) -> Vec<f64> {
    imputer.impute(matrix, &Context::default()).unwrap().values
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariation(a: &[f64], b: &[f64]) -> f64 {
    let (a0, b0) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - a0) * (b - b0)).sum()
}

fn r_squared(a: &[f64], b: &[f64]) -> f64 {
    covariation(a, b).powi(2) / covariation(a, a) / covariation(b, b)
}

/// The ridge regression of `y` on `predictors` and a free intercept, by Gauss–Jordan elimination,
/// evaluated where the predictors are `at`.
fn regress(predictors: &[Vec<f64>], y: &[f64], ridge: f64, at: &[f64]) -> f64 {
    let equation = |a: &Vec<f64>| predictors.iter().map(|b| covariation(a, b)).chain([covariation(a, y)]).collect();
    let mut system: Vec<Vec<f64>> = predictors.iter().map(equation).collect();
    system.iter_mut().enumerate().for_each(|(index, row)| row[index] += ridge);
    for pivot in 0..system.len() {
        let lead: Vec<f64> = system[pivot].iter().map(|entry| entry / system[pivot][pivot]).collect();
        for row in &mut system {
            let factor = row[pivot];
            row.iter_mut().zip(&lead).for_each(|(entry, lead)| *entry -= factor * lead);
        }
        system[pivot] = lead;
    }
    mean(y) + (0..at.len()).map(|index| system[index][at.len()] * (at[index] - mean(&predictors[index]))).sum::<f64>()
}

/// The entries of `values` where `mask` has no gap.
fn where_observed(values: &[f64], mask: &[f64]) -> Vec<f64> {
    values.iter().zip(mask).filter(|(value, mask)| !value.is_nan() && !mask.is_nan()).map(|(&value, _)| value).collect()
}
