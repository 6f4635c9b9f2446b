//! The fitted detection model of one contrast, and the likelihood that it gives a pattern.

use genefill_numerics::normal;
use genefill_numerics::simd::{add_scaled, dot, vectorized};
use genefill_numerics::stats::exponentiate_relative;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::gamma::ln_gamma;

use super::Pattern;
use super::lattice::{Lattice, MAX_PREDICTOR, Tables};
use super::trend::Trend;
use crate::likelihood::{MISIDENTIFICATION_PROBABILITY, ValueEstimate};

/// A pattern alone has a p-value of at least this multiple of the null probability of its counts.
/// Two is exact for the most extreme counts of a two-sided test, where the likelihood ratio's
/// chi-square approximation fails. The third covers the neighbouring counts that are as extreme.
const NULL_PROBABILITY_FACTOR: f64 = 3.0;

/// The detection model of one contrast.
#[derive(Debug, Clone)]
pub(crate) struct DetectionModel {
    pub(super) lattice: Lattice,
    pub(super) trend: Trend,
    pub(super) tables: Tables,
    /// The priors of the anchor's nodes, which [`Trend::locate_priors`] mixes.
    pub(super) priors: Vec<Vec<f64>>,
    /// The probit slope of detection on a value; infinite under a hard limit.
    pub(super) value_slope: f64,
    /// Whether each feature has a limit of its own, so that its mean says nothing of the distance to it.
    pub(super) has_feature_limits: bool,
    pub(super) direction: f64,
    pub(crate) value_sd: f64,
}

/// A pattern's likelihood on the lattice.
#[derive(Debug, Clone)]
pub(super) struct LatticeLikelihood {
    /// By node, for the anchor and for the other group.
    pub(super) anchor: Vec<f64>,
    pub(super) other: Vec<f64>,
    /// By shift, with the anchor's node summed out.
    pub(super) by_shift: Vec<f64>,
    /// By shift: the posterior mean of the other group's Mills ratio less the anchor's.
    pub(super) mills_differences: Vec<f64>,
}

/// How shifts map to differences for one feature.
#[derive(Debug, Clone, Copy)]
pub(super) struct ShiftScale {
    /// The difference between the groups for each step of the shift.
    pub(super) spacing: f64,
    /// The bias of the observed difference for each unit of the Mills difference: ±ρ σ.
    pub(super) bias_factor: f64,
}

/// What a feature's pattern says about its difference, as piecewise linear functions of that.
#[derive(Debug, Clone)]
pub(crate) struct DetectionCurve {
    /// Node i lies at (i − the middle index) times this.
    spacing: f64,
    /// At each node: the log-likelihood relative to no difference, and the bias of the observed difference.
    nodes: Vec<(f64, f64)>,
}

impl DetectionCurve {
    /// The log-likelihood and the bias at `difference`. Both are constant beyond the nodes.
    #[inline]
    pub(crate) fn interpolate(&self, difference: f64) -> (f64, f64) {
        let last = self.nodes.len() - 1;
        let position = (difference / self.spacing + 0.5 * last as f64).clamp(0.0, last as f64);
        let index = (position as usize).min(last - 1);
        let (lower, upper, fraction) = (self.nodes[index], self.nodes[index + 1], position - index as f64);
        (lower.0 + fraction * (upper.0 - lower.0), lower.1 + fraction * (upper.1 - lower.1))
    }

    /// The differences at the nodes.
    pub(crate) fn list_differences(&self) -> impl Iterator<Item = f64> {
        let middle = (self.nodes.len() / 2) as f64;
        (0..self.nodes.len()).map(move |index| (index as f64 - middle) * self.spacing)
    }
}

impl DetectionModel {
    /// The evidence of `pattern`, for a feature with this residual variance and, if both groups have values,
    /// `estimate`.
    pub(crate) fn compute_curve(
        &self,
        pattern: &Pattern,
        variance: f64,
        estimate: Option<&ValueEstimate>,
    ) -> DetectionCurve {
        let prior = self.interpolate_prior(pattern);
        let LatticeLikelihood { by_shift, mills_differences, .. } = self.compute_likelihood(pattern, &prior);
        let null = by_shift[self.lattice.zero_shift()];
        let log_ratios: Vec<f64> = by_shift.iter().map(|likelihood| (likelihood / null).ln()).collect();

        // The log-likelihood is scaled down until it implies no smaller p-value than the counts allow.
        let min_p_value =
            (NULL_PROBABILITY_FACTOR * self.compute_null_probability(pattern, &prior)).clamp(f64::MIN_POSITIVE, 1.0);
        let max_log_ratio = 0.5 * Normal::standard().inverse_cdf(0.5 * min_p_value).powi(2);
        let weight = (max_log_ratio / log_ratios.iter().copied().fold(f64::MIN_POSITIVE, f64::max)).min(1.0);

        let ShiftScale { spacing, bias_factor } =
            self.compute_shift_scale(pattern, variance, estimate, self.value_slope);
        let nodes = log_ratios
            .iter()
            .zip(mills_differences)
            .map(|(log_ratio, mills)| (weight * log_ratio, bias_factor * mills));
        DetectionCurve { spacing, nodes: nodes.collect() }
    }

    pub(super) fn interpolate_prior(&self, pattern: &Pattern) -> Vec<f64> {
        let mut prior = vec![0.0; self.lattice.anchor_count()];
        for (index, weight) in self.trend.locate_priors(pattern) {
            add_scaled(&mut prior, weight, &self.priors[index]);
        }
        if pattern.groups[pattern.anchor].has_sporadic_value {
            // A misidentified value says nothing of detectability: the feature is then like the faintest ones.
            prior.iter_mut().for_each(|probability| *probability *= 1.0 - MISIDENTIFICATION_PROBABILITY);
            add_scaled(&mut prior, MISIDENTIFICATION_PROBABILITY, &self.priors[0]);
        }
        prior
    }

    pub(super) fn compute_likelihood(&self, pattern: &Pattern, prior: &[f64]) -> LatticeLikelihood {
        let (lattice, sides) = (self.lattice, [pattern.anchor, 1 - pattern.anchor]);
        let [anchor_mills, other_mills] = sides.map(|side| &self.tables.groups[side].mills_ratios);
        vectorized(
            #[inline(always)]
            || {
                let anchor = self.tables.compute_likelihoods(
                    &pattern.groups[sides[0]],
                    lattice.zero_shift(),
                    lattice.anchor_count(),
                );
                let other = self.tables.compute_likelihoods(&pattern.groups[sides[1]], 0, lattice.node_count());
                let other_with_mills: Vec<f64> =
                    other.iter().zip(other_mills).map(|(likelihood, mills)| likelihood * mills).collect();
                // The floor keeps ratios finite where large groups underflow.
                let mut by_shift = vec![1e-290; lattice.shift_count()];
                let mut mills_differences = vec![0.0; lattice.shift_count()];
                for node in 0..lattice.anchor_count() {
                    let weight = prior[node] * anchor[node];
                    add_scaled(&mut by_shift, weight, &other[node..]);
                    add_scaled(&mut mills_differences, weight, &other_with_mills[node..]);
                    add_scaled(
                        &mut mills_differences,
                        -weight * anchor_mills[lattice.zero_shift() + node],
                        &other[node..],
                    );
                }
                mills_differences.iter_mut().zip(&by_shift).for_each(|(sum, likelihood)| *sum /= likelihood);
                LatticeLikelihood { anchor, other, by_shift, mills_differences }
            },
        )
    }

    /// The probability of the two groups' numbers of values if they do not differ: a mixture of binomial pairs.
    fn compute_null_probability(&self, pattern: &Pattern, prior: &[f64]) -> f64 {
        let mut logs = vec![0.0; prior.len()];
        let mut log_coefficient = 0.0;
        for (group, table) in pattern.groups.iter().zip(&self.tables.groups) {
            let counts = [(group.size - group.observed_count).max(0.0), group.observed_count];
            log_coefficient += ln_gamma(group.size + 1.0) - ln_gamma(counts[0] + 1.0) - ln_gamma(counts[1] + 1.0);
            for (count, log_probabilities) in counts.into_iter().zip(&table.log_probabilities) {
                add_scaled(&mut logs, count, &log_probabilities[self.lattice.zero_shift()..]);
            }
        }
        (exponentiate_relative(&mut logs) + log_coefficient).exp() * dot(prior, &logs)
    }

    /// For detection with the probit slope b on a value of variance σ², the slope on a group's mean is
    /// β = b / √(1 + b² σ²), and value and detection have the correlation ρ = β σ (Heckman 1979).
    pub(super) fn compute_shift_scale(
        &self,
        pattern: &Pattern,
        variance: f64,
        estimate: Option<&ValueEstimate>,
        value_slope: f64,
    ) -> ShiftScale {
        let inverse_square_slope = value_slope.powi(-2);
        let squared_correlation = variance / (variance + inverse_square_slope);
        let variance = variance / (1.0 - squared_correlation * self.compute_variance_reduction(pattern));
        let mean_slope = (inverse_square_slope + variance).sqrt().recip();

        // The lattice ends at MAX_PREDICTOR, so a feature further above the limit takes longer steps to reach it.
        let distance = if self.has_feature_limits { 0.0 } else { (pattern.anchor_mean() - self.trend.limit).max(0.0) };
        let mut step_slope = mean_slope
            .min(MAX_PREDICTOR / estimate.map_or(distance, |estimate| distance.min(estimate.difference.abs())));
        if estimate.is_none() {
            // Even where detection shows no trend, an absent group may lie under the lowest values.
            step_slope = step_slope
                .max(MAX_PREDICTOR / ((pattern.anchor_mean() - self.trend.min_mean).max(0.0) + self.value_sd));
        }
        let sign = if pattern.anchor == 0 { self.direction } else { -self.direction };
        ShiftScale { spacing: sign * self.lattice.step / step_slope, bias_factor: sign * mean_slope * variance }
    }

    /// The fraction λ (λ + z) of the variance that a hard limit removes at the pattern's detection rate
    /// Φ(z), with λ = φ(z) / Φ(z) (Heckman 1979, equation 4f). Random loss and an empty group remove none.
    fn compute_variance_reduction(&self, pattern: &Pattern) -> f64 {
        let groups = || pattern.groups.iter().filter(|group| group.observed_count > 0.0);
        let expected_count: f64 = groups()
            .flat_map(|group| &group.cells)
            .map(|cell| cell.weight * (1.0 - self.trend.floors[cell.class]))
            .sum();
        let rate = groups().map(|group| group.observed_count).sum::<f64>() / expected_count;
        if rate >= 1.0 {
            return 0.0;
        }
        let z = Normal::standard().inverse_cdf(rate);
        let mills_ratio = normal::density(z) / rate;
        mills_ratio * (mills_ratio + z)
    }
}
