//! Estimates for features whose missing values leave their differences uncertain.
//!
//! The prior is a mixture of normals around zero, fitted to all features (Stephens 2017). It is
//! symmetric, so shrinkage never reverses the sign of a fold change.

use genefill_numerics::simd::{add_scaled, dot};
use genefill_numerics::{normal, stats};
use rayon::prelude::*;

use crate::likelihood::{Inference, Likelihood};

/// EM steps for the mixture's weights.
const EM_ITERATIONS: usize = 50;

/// The grid's points are this fraction of the typical standard error apart near zero, and this fraction of
/// their size further out.
const MIN_STEP: f64 = 0.15;
const RELATIVE_STEP: f64 = 0.08;

/// The normals' standard deviations grow by this factor, from the smallest step to the largest effect.
const SD_FACTOR: f64 = 2.0;

/// No effect is expected to exceed this many standard deviations of all values.
const MAX_EFFECT: f64 = 2.0;

/// The grid spans at most this many typical standard errors.
const MAX_GRID_WIDTH: f64 = 1e4;

/// The prior on a grid of differences.
pub(crate) struct EffectPrior {
    grid: Vec<f64>,
    probabilities: Vec<f64>,
}

impl EffectPrior {
    /// From the likelihoods of a sample of features, whose values have the standard deviation `value_sd`.
    pub(crate) fn fit(likelihoods: &[Likelihood], value_sd: f64) -> Self {
        let max_effect = MAX_EFFECT * value_sd;
        let typical_error =
            stats::median(likelihoods.iter().filter_map(|likelihood| Some(likelihood.estimate?.standard_error)));
        let min_step = MIN_STEP * typical_error.max(max_effect / MAX_GRID_WIDTH).min(max_effect);
        let get_point = |index: f64| min_step / RELATIVE_STEP * (RELATIVE_STEP * index).sinh();
        let last = ((2.0 * max_effect * RELATIVE_STEP / min_step).asinh() / RELATIVE_STEP).ceil() as i32;
        let indices = || (-last..=last).map(f64::from);

        let sds = std::iter::successors(Some(min_step), |sd| (*sd < max_effect).then(|| sd * SD_FACTOR));
        let discretize = |sd: f64| {
            indices()
                .map(|index| normal::cdf(get_point(index + 0.5) / sd) - normal::cdf(get_point(index - 0.5) / sd))
                .collect()
        };
        let components: Vec<Vec<f64>> = std::iter::once(0.0).chain(sds).map(discretize).collect();
        let mut prior = Self { grid: indices().map(get_point).collect(), probabilities: vec![0.0; indices().count()] };

        let integrate_components = |likelihood: &Likelihood| {
            let on_grid = prior.evaluate_grid(likelihood);
            Vec::from_iter(components.iter().map(|component| dot(component, &on_grid)))
        };
        let marginals: Vec<Vec<f64>> = likelihoods.par_iter().map(integrate_components).collect();
        let mut weights = vec![1.0; components.len()];
        for _ in 0..EM_ITERATIONS {
            let mut ratios = vec![0.0; weights.len()];
            for marginals in &marginals {
                add_scaled(&mut ratios, dot(marginals, &weights).max(f64::MIN_POSITIVE).recip(), marginals);
            }
            // A pseudo-count of one in each component keeps a change of any size possible.
            weights.iter_mut().zip(ratios).for_each(|(weight, ratio)| *weight = *weight * ratio + 1.0);
        }
        components
            .iter()
            .zip(weights)
            .for_each(|(component, weight)| add_scaled(&mut prior.probabilities, weight, component));
        prior
    }

    /// The posterior mean of a feature's difference, within its interval.
    pub(crate) fn estimate_difference(&self, likelihood: &Likelihood, inference: &Inference) -> f64 {
        let Inference { mode, interval: [low, high], .. } = *inference;
        // The grid cannot resolve a likelihood that is narrower than a few of its steps, and the prior hardly
        // moves one.
        if high - low < 4.0 * RELATIVE_STEP * mode.abs() {
            return mode;
        }
        let mut posterior = self.evaluate_grid(likelihood);
        posterior.iter_mut().zip(&self.probabilities).for_each(|(posterior, prior)| *posterior *= prior);
        (dot(&posterior, &self.grid) / posterior.iter().sum::<f64>()).max(low).min(high)
    }

    /// The likelihood at each point, over the largest.
    fn evaluate_grid(&self, likelihood: &Likelihood) -> Vec<f64> {
        let mut logs: Vec<f64> = self.grid.iter().map(|&difference| likelihood.evaluate(difference)).collect();
        stats::exponentiate_relative(&mut logs);
        logs
    }
}
