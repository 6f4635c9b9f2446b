//! Tests of every method, through the list that front ends read.

mod auto;
mod awkward;
mod blocks;
mod causes;
mod contract;
mod job;
mod reference;
mod scale;

use genefill_core::{Context, Holdout, Matrix};
use genefill_framework::{Job, METHODS, Outcome, Scale};
use genefill_simulation::Simulation;

fn all_methods() -> impl Iterator<Item = &'static str> {
    METHODS.iter().map(|method| method.name)
}

fn estimators() -> impl Iterator<Item = &'static str> {
    METHODS.iter().filter(|method| method.capabilities.estimates).map(|method| method.name)
}

fn simulated(features: usize, samples: usize, seed: u64) -> Holdout {
    Simulation::new(features, samples, seed).with_gaps(0.1).unwrap()
}

fn run(job: &Job, matrix: &Matrix) -> Outcome {
    job.run(matrix, &Context::default()).unwrap_or_else(|error| panic!("{}: {error}", job.method))
}

/// A method's estimates without scale handling.
fn plain(method: &str, matrix: &Matrix) -> Vec<f64> {
    run(&Job::new(method).on_scale(Scale::None), matrix).values
}

fn build(features: usize, samples: usize, cell: impl Fn(usize, usize) -> f64) -> Matrix {
    Matrix::new(
        features,
        samples,
        (0..features * samples).map(|index| cell(index / samples, index % samples)).collect(),
    )
    .unwrap()
}

fn rms_difference(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    (a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / a.len() as f64).sqrt()
}

/// Bits, so that NaN equals NaN.
fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

/// Runs `check` for each method and reports all that fail, not just the first.
fn for_each(methods: impl Iterator<Item = &'static str>, check: impl Fn(&'static str) + std::panic::RefUnwindSafe) {
    let failed: Vec<_> = methods.filter(|name| std::panic::catch_unwind(|| check(name)).is_err()).collect();
    assert!(failed.is_empty(), "failed for {failed:?}");
}

/// The share of the hidden cells within ± 1.96 standard deviations.
fn coverage(outcome: &Outcome, hidden: &Holdout) -> f64 {
    let cells =
        hidden.pick(&outcome.values).into_iter().zip(hidden.pick(outcome.sd.as_ref().unwrap())).zip(hidden.truth());
    cells.filter(|((value, sd), truth)| (value - *truth).abs() <= 1.96 * sd).count() as f64
        / hidden.truth().len() as f64
}
