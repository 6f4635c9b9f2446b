//! Weights for a blend of estimates, fitted on hidden cells.

use genefill_core::{Holdout, Matrix, Result};
use genefill_numerics::linalg::{Cholesky, Mat};

/// The errors that the parts of a blend made on the same hidden cells.
#[derive(Debug, Clone)]
pub(crate) struct Trial {
    /// For each part, its estimate minus the truth for each hidden cell.
    errors: Vec<Vec<f64>>,
}

impl Trial {
    /// Runs `parts` on the matrix with the hidden cells open. It returns, for each part, one
    /// estimate for each gap of the matrix that it was given.
    pub(crate) fn run(holdout: &Holdout, parts: impl FnOnce(&Matrix) -> Result<Vec<Vec<f64>>>) -> Result<Self> {
        let errors = |estimates: &Vec<f64>| {
            holdout.pick(estimates).iter().zip(holdout.truth()).map(|(estimate, truth)| estimate - truth).collect()
        };
        Ok(Self { errors: parts(holdout.matrix())?.iter().map(errors).collect() })
    }

    /// For each part, its error on each hidden cell.
    pub(crate) fn errors(&self) -> &[Vec<f64>] {
        &self.errors
    }

    /// The best weights over all hidden cells.
    pub(crate) fn weights(&self) -> Vec<f64> {
        let mut sums = ErrorProducts::new(self.errors.len());
        let cell_count = self.errors.first().map_or_default(Vec::len);
        (0..cell_count).for_each(|cell| sums.add(|part| self.errors[part][cell], 1.0));
        sums.weights()
    }
}

/// Sums of products of the parts' errors: all that the best weights depend on.
#[derive(Debug, Clone)]
pub(crate) struct ErrorProducts(Mat<f64>);

impl ErrorProducts {
    /// Sums over no cell.
    pub(crate) fn new(parts: usize) -> Self {
        Self(Mat::zeros(parts, parts))
    }

    /// Counts a cell `times` times; -1 takes it out again.
    pub(crate) fn add(&mut self, error: impl Fn(usize) -> f64, times: f64) {
        for a in 0..self.0.nrows() {
            let scaled = times * error(a);
            for (b, sum) in self.0.col_as_slice_mut(a).iter_mut().enumerate() {
                *sum += scaled * error(b);
            }
        }
    }

    /// The non-negative weights that sum to one and give the least squared error. With two
    /// parts this is equation 6.4 of the thesis. Parts that cannot be told apart share equally.
    pub(crate) fn weights(&self) -> Vec<f64> {
        let parts = self.0.nrows();
        let mut weights = vec![1.0 / parts as f64; parts];
        let mut active: Vec<usize> = (0..parts).collect();
        // An active-set search: each round drops a part whose weight reaches zero or readmits one.
        for _ in 0..8 * parts {
            let Some(target) = self.best_on(&active) else { break };
            let room = |index: usize| weights[active[index]] / (weights[active[index]] - target[index]);
            let blocked =
                (0..active.len()).filter(|&index| target[index] < 0.0).min_by(|&a, &b| room(a).total_cmp(&room(b)));
            let step = blocked.map_or(1.0, room);
            for (&part, target) in active.iter().zip(&target) {
                weights[part] = (weights[part] + step * (target - weights[part])).max(0.0);
            }
            if let Some(index) = blocked {
                weights[active.remove(index)] = 0.0;
                continue;
            }
            let slope = |part: usize| genefill_numerics::simd::dot(self.0.col_as_slice(part), &weights);
            let steepest =
                (0..parts).filter(|part| !active.contains(part)).min_by(|&a, &b| slope(a).total_cmp(&slope(b)));
            match steepest {
                Some(part) if slope(part) < slope(active[0]) * (1.0 - 1e-7) => active.push(part),
                _ => break,
            }
        }
        weights
    }

    /// The best weights of any sign for these parts.
    fn best_on(&self, active: &[usize]) -> Option<Vec<f64>> {
        let ridge = 1e-10 * active.iter().map(|&part| self.0[(part, part)]).sum::<f64>();
        let entry = |a: usize, b: usize| self.0[(active[a], active[b])] + if a == b { ridge } else { 0.0 };
        let mut solution = Mat::ones(active.len(), 1);
        Cholesky::new(Mat::from_fn(active.len(), active.len(), entry).as_ref())?.solve(solution.as_mut());
        let total: f64 = solution.col_as_slice(0).iter().sum();
        total.is_normal().then(|| solution.col_as_slice(0).iter().map(|weight| weight / total).collect())
    }
}

/// The weighted sum of the parts' estimates, cell by cell.
pub(crate) fn mix(parts: &[Vec<f64>], weights: &[f64]) -> Vec<f64> {
    let mut blend = vec![0.0; parts.first().map_or(0, Vec::len)];
    for (part, &weight) in parts.iter().zip(weights) {
        genefill_numerics::simd::add_scaled(&mut blend, weight, part);
    }
    blend
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn two_parts_follow_the_thesis() {
        // μ = Σ e₂(e₂ − e₁) / Σ (e₁ − e₂)² = (2 + 6) / (1 + 9).
        let weights = Trial { errors: vec![vec![1.0, 1.0], vec![2.0, -2.0]] }.weights();
        assert!((weights[0] - 0.8).abs() < 1e-8 && (weights[1] - 0.2).abs() < 1e-8);
        assert_eq!(Trial { errors: vec![vec![1.0, 1.0], vec![2.0, 2.0]] }.weights(), [1.0, 0.0]);
        assert_eq!(Trial { errors: vec![vec![], vec![]] }.weights(), [0.5, 0.5]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(100) })]

        #[test]
        fn no_point_of_a_grid_is_better(errors in prop::collection::vec(prop::collection::vec(-1.0..3.0f64, 6), 3)) {
            let loss = |weights: &[f64]| mix(&errors, weights).iter().map(|error| error * error).sum::<f64>();
            let weights = Trial { errors: errors.clone() }.weights();
            prop_assert!((weights.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            for (a, b) in (0..=20).flat_map(|a| (0..=20 - a).map(move |b| (f64::from(a) / 20.0, f64::from(b) / 20.0))) {
                prop_assert!(loss(&weights) <= loss(&[a, b, 1.0 - a - b]) + 1e-6);
            }
        }
    }
}
