//! Simulated studies of log2 intensities.

use genefill_differential::{Context, Matrix};
use rand::RngExt;
use rand_distr::StandardNormal;

/// `get_change` and `get_missing_probability` take the row and the sample, and the second also the value.
/// The first five features lie well above the detection limit.
pub fn simulate_study(
    seed: u64,
    (feature_count, sample_count): (usize, usize),
    get_change: impl Fn(usize, usize) -> f64,
    get_missing_probability: impl Fn(usize, usize, f64) -> f64,
) -> Matrix {
    let mut random = Context::new(seed).random("study");
    let mut values = Vec::new();
    for row in 0..feature_count {
        let mean = if row < 5 { 24.0 } else { 22.0 + 2.0 * random.sample::<f64, _>(StandardNormal) };
        let sd = 0.4 * (0.3 * random.sample::<f64, _>(StandardNormal)).exp();
        for sample in 0..sample_count {
            let value = mean + get_change(row, sample) + sd * random.sample::<f64, _>(StandardNormal);
            values.push(if random.random_bool(get_missing_probability(row, sample, value)) { f64::NAN } else { value });
        }
    }
    Matrix::new(feature_count, sample_count, values).unwrap()
}

/// Label-free missingness: a logistic curve with a threshold for each feature, which is not the model's probit.
pub fn lose_low_values(row: usize, _: usize, value: f64) -> f64 {
    (1.0 + (1.5 * (value - 20.0 - (row as f64).sin())).exp()).recip()
}

/// A reproducible standard normal number for a pair of indices.
pub fn draw_normal(first: usize, second: usize) -> f64 {
    Context::new((first * 1000 + second) as u64).random("effect").sample(StandardNormal)
}
