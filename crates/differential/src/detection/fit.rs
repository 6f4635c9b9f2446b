//! Fits a contrast's detection model to a sample of its features, by marginal likelihood.
//!
//! Changed features must not pass for poorly detected ones, so the fit also learns the distribution of
//! the shifts between the groups, with the observed differences as evidence on each feature's own.

use genefill_core::{Context, Result};
use genefill_missingness::Limit;
use genefill_numerics::simd::{add_scaled, dot};
use genefill_numerics::stats::{self, exponentiate_relative};
use rayon::prelude::*;

use super::lattice::{Lattice, Tables};
use super::model::{LatticeLikelihood, ShiftScale};
use super::trend::{FLOOR_RANGE, Trend};
use super::{DetectionModel, Pattern, PatternReader};
use crate::evidence::Evidence;
use crate::likelihood::ValueEstimate;

/// Rounds over all parameters, and EM steps for each mixing distribution within a round. More change no
/// discovery count by 1%.
const ROUND_COUNT: usize = 3;
const EM_ITERATIONS: usize = 15;

/// The pseudo-count for each unit of the linear predictor at each knot, and for each shift. They keep every
/// pattern possible.
const PRIOR_PSEUDO_COUNT: f64 = 0.05;
const SHIFT_PSEUDO_COUNT: f64 = 0.1;

/// The initial probability that a feature differs between the groups.
const INITIAL_CHANGE_PROBABILITY: f64 = 0.1;

/// The prior median of the slope on a true change, over the marginal slope on the mean. Features differ in
/// detectability, which dilutes the latter; on spike-in studies the ratio is 2 to 3.5.
const DILUTION_FACTOR: f64 = 3.0;

/// The prior standard deviation of the slope's logarithm, and how many of those its grid spans on each side.
const LOG_SLOPE_SD: f64 = 0.5;
const SLOPE_GRID_HALF_WIDTH: i32 = 3;

/// Without any trend the slope is this over the values' standard deviation, which is no evidence in practice.
const MIN_RELATIVE_SLOPE: f64 = 0.02;

/// The slope is fitted on the features whose observed difference has at least this |t|, of which this
/// fraction is taken to owe it to an outlier.
const MIN_CHANGE_T: f64 = 3.5;
const FALSE_CHANGE_FRACTION: f64 = 0.2;

/// An observed difference is normal with this multiple of its variance, that of a t with 7 degrees of freedom.
const VARIANCE_INFLATION: f64 = 1.4;

/// Features that one thread sums at a time. Fixed chunks keep the sums the same at any thread count.
const CHUNK_SIZE: usize = 128;

/// One feature of the fit.
struct Feature<'a> {
    pattern: &'a Pattern,
    variance: f64,
    estimate: Option<&'a ValueEstimate>,
    prior: Vec<f64>,
    likelihood: LatticeLikelihood,
}

impl DetectionModel {
    /// Fits the model to these features, each with its residual variance and observed difference.
    pub(crate) fn fit(
        reader: &PatternReader,
        inputs: &[(Pattern, f64, Option<ValueEstimate>)],
        evidence: &Evidence,
        context: &Context,
    ) -> Result<Self> {
        let lattice = Lattice::new(reader);
        let mut trend = Trend::fit(&Vec::from_iter(inputs.iter().map(|input| &input.0)), reader.classes.len());
        let has_feature_limits = evidence.limit == Limit::ByFeature;
        if has_feature_limits {
            trend.floors.fill(FLOOR_RANGE.0);
        }
        let prior_slope =
            (DILUTION_FACTOR * trend.slope).max(evidence.replicate_slope).max(MIN_RELATIVE_SLOPE / evidence.value_sd);
        let mut offsets = vec![0.0; reader.classes.len()];
        let mut model = Self {
            lattice,
            tables: Tables::new(lattice, reader, &offsets, &trend.floors),
            priors: vec![vec![(lattice.anchor_count() as f64).recip(); lattice.anchor_count()]; trend.prior_count()],
            trend,
            value_slope: if evidence.limit == Limit::Gradual { prior_slope } else { f64::INFINITY },
            has_feature_limits,
            direction: reader.direction,
            value_sd: evidence.value_sd,
        };
        let mut shift_prior = vec![INITIAL_CHANGE_PROBABILITY / lattice.shift_count() as f64; lattice.shift_count()];
        shift_prior[lattice.zero_shift()] += 1.0 - INITIAL_CHANGE_PROBABILITY;
        for round in 1..=ROUND_COUNT {
            context.check()?;
            let features: Vec<Feature<'_>> = inputs.par_iter().map(|input| model.evaluate_feature(input)).collect();
            if round == ROUND_COUNT && evidence.limit == Limit::Gradual {
                model.value_slope = model.estimate_slope(&features, prior_slope);
            }
            let weights: Vec<Vec<f64>> =
                features.par_iter().map(|feature| model.weigh_shifts(feature, model.value_slope)).collect();
            model.update_priors(&features, &weights, &shift_prior);
            model.update_shift_prior(&features, &weights, &mut shift_prior);
            model.update_offsets(&features, &weights, &shift_prior, &mut offsets);
            model.tables = Tables::new(lattice, reader, &offsets, &model.trend.floors);
        }
        Ok(model)
    }

    fn evaluate_feature<'a>(
        &self,
        (pattern, variance, estimate): &'a (Pattern, f64, Option<ValueEstimate>),
    ) -> Feature<'a> {
        let prior = self.interpolate_prior(pattern);
        let likelihood = self.compute_likelihood(pattern, &prior);
        Feature { pattern, variance: *variance, estimate: estimate.as_ref(), prior, likelihood }
    }

    /// The relative likelihood of the observed difference at each shift, widened by the lattice's rounding.
    fn weigh_shifts(&self, feature: &Feature<'_>, value_slope: f64) -> Vec<f64> {
        let Some(estimate) = feature.estimate else { return vec![1.0; self.lattice.shift_count()] };
        let ShiftScale { spacing, bias_factor } =
            self.compute_shift_scale(feature.pattern, feature.variance, feature.estimate, value_slope);
        let variance = VARIANCE_INFLATION * estimate.standard_error.powi(2) + spacing * spacing / 6.0;
        let compute_log = |(shift, mills): (usize, &f64)| {
            let expected = (shift as f64 - self.lattice.zero_shift() as f64) * spacing + bias_factor * mills;
            -0.5 * (estimate.difference - expected).powi(2) / variance
        };
        let mut weights: Vec<f64> = feature.likelihood.mills_differences.iter().enumerate().map(compute_log).collect();
        exponentiate_relative(&mut weights);
        weights
    }

    /// The posterior mean of the slope's logarithm, from the patterns of the features whose values clearly differ.
    fn estimate_slope(&self, features: &[Feature<'_>], prior_slope: f64) -> f64 {
        let is_changed = |feature: &&Feature<'_>| {
            feature.estimate.is_some_and(|estimate| estimate.difference.abs() > MIN_CHANGE_T * estimate.standard_error)
        };
        let changed: Vec<&Feature<'_>> = features.iter().filter(is_changed).collect();
        let grid: Vec<f64> =
            (-2 * SLOPE_GRID_HALF_WIDTH..=2 * SLOPE_GRID_HALF_WIDTH).map(|index| 0.5 * f64::from(index)).collect();
        let compute_log_posterior = |z: &f64| {
            let compute_log_likelihood = |feature: &&Feature<'_>| {
                let (weights, by_shift) =
                    (self.weigh_shifts(feature, prior_slope * (z * LOG_SLOPE_SD).exp()), &feature.likelihood.by_shift);
                let changed = dot(&weights, by_shift) / weights.iter().sum::<f64>();
                ((1.0 - FALSE_CHANGE_FRACTION) * changed + FALSE_CHANGE_FRACTION * by_shift[self.lattice.zero_shift()])
                    .ln()
            };
            changed.iter().map(compute_log_likelihood).sum::<f64>() - 0.5 * z * z
        };
        let mut posterior: Vec<f64> = grid.par_iter().map(compute_log_posterior).collect();
        exponentiate_relative(&mut posterior);
        prior_slope * (LOG_SLOPE_SD * dot(&posterior, &grid) / posterior.iter().sum::<f64>()).exp()
    }

    /// EM for the priors of the anchor's linear predictor.
    fn update_priors(&mut self, features: &[Feature<'_>], weights: &[Vec<f64>], shift_prior: &[f64]) {
        let compute_likelihoods = |(feature, weights): (&Feature<'_>, &Vec<f64>)| {
            let likelihoods = feature.marginalize_shifts(&feature.orient(shift_prior, weights));
            (self.trend.locate_priors(feature.pattern), likelihoods)
        };
        let rows: Vec<_> = features.par_iter().zip(weights).map(compute_likelihoods).collect();
        for _ in 0..EM_ITERATIONS {
            let mut ratios = vec![vec![0.0; self.lattice.anchor_count()]; self.priors.len()];
            for (components, likelihoods) in &rows {
                let marginal: f64 =
                    components.iter().map(|&(index, weight)| weight * dot(&self.priors[index], likelihoods)).sum();
                components.iter().for_each(|&(index, weight)| {
                    add_scaled(&mut ratios[index], weight / marginal.max(1e-300), likelihoods)
                });
            }
            for (prior, ratios) in self.priors.iter_mut().zip(&ratios) {
                apply_em_step(prior, ratios, PRIOR_PSEUDO_COUNT * self.lattice.step);
            }
        }
    }

    /// EM for the distribution of the shift from the baseline to the other group.
    fn update_shift_prior(&self, features: &[Feature<'_>], weights: &[Vec<f64>], shift_prior: &mut [f64]) {
        let compute_likelihoods = |(feature, weights): (&Feature<'_>, &Vec<f64>)| {
            let mut likelihoods: Vec<f64> =
                weights.iter().zip(&feature.likelihood.by_shift).map(|(weight, own)| weight * own).collect();
            if feature.pattern.anchor == 1 {
                likelihoods.reverse();
            }
            likelihoods
        };
        let rows: Vec<Vec<f64>> = features.iter().zip(weights).map(compute_likelihoods).collect();
        for _ in 0..EM_ITERATIONS {
            let mut ratios = vec![0.0; shift_prior.len()];
            rows.iter().for_each(|likelihoods| {
                add_scaled(&mut ratios, dot(shift_prior, likelihoods).max(1e-300).recip(), likelihoods)
            });
            apply_em_step(shift_prior, &ratios, SHIFT_PSEUDO_COUNT);
        }
    }

    /// One Fisher scoring step for each class's offset. The offsets keep the mean 0.
    fn update_offsets(&self, features: &[Feature<'_>], weights: &[Vec<f64>], shift_prior: &[f64], offsets: &mut [f64]) {
        let sum_chunk = |(features, weights): (&[Feature<'_>], &[Vec<f64>])| {
            let mut sums = vec![(0.0, 0.0); offsets.len()];
            for (feature, weights) in features.iter().zip(weights) {
                let [anchor, other] = feature.compute_posteriors(&feature.orient(shift_prior, weights));
                let sides = [
                    (feature.pattern.anchor, anchor, self.lattice.zero_shift()),
                    (1 - feature.pattern.anchor, other, 0),
                ];
                for (side, posterior, first_node) in sides {
                    for cell in &feature.pattern.groups[side].cells {
                        let table = &self.tables.classes[cell.class];
                        sums[cell.class].0 +=
                            cell.weight * dot(&posterior, &table.scores[usize::from(cell.is_observed)][first_node..]);
                        sums[cell.class].1 += cell.weight * dot(&posterior, &table.information[first_node..]);
                    }
                }
            }
            sums
        };
        let chunks: Vec<Vec<(f64, f64)>> =
            features.par_chunks(CHUNK_SIZE).zip(weights.par_chunks(CHUNK_SIZE)).map(sum_chunk).collect();
        for (index, offset) in offsets.iter_mut().enumerate() {
            let (score, information) =
                chunks.iter().fold((0.0, 0.0), |sums, chunk| (sums.0 + chunk[index].0, sums.1 + chunk[index].1));
            // A unit ridge penalty bounds the offset of a class with few missing values.
            *offset += ((score - *offset) / (1.0 + information)).clamp(-1.5, 1.5);
        }
        let mean = stats::mean(offsets);
        offsets.iter_mut().for_each(|offset| *offset -= mean);
    }
}

impl Feature<'_> {
    /// The `weights` of the shifts from the anchor, times their prior, which runs from the baseline.
    fn orient(&self, shift_prior: &[f64], weights: &[f64]) -> Vec<f64> {
        let get_prior =
            |shift: usize| shift_prior[if self.pattern.anchor == 0 { shift } else { weights.len() - 1 - shift }];
        weights.iter().enumerate().map(|(shift, weight)| weight * get_prior(shift)).collect()
    }

    /// The likelihood of each of the anchor's nodes, with the shift summed out.
    fn marginalize_shifts(&self, shift_weights: &[f64]) -> Vec<f64> {
        let LatticeLikelihood { anchor, other, .. } = &self.likelihood;
        anchor.iter().enumerate().map(|(node, likelihood)| likelihood * dot(shift_weights, &other[node..])).collect()
    }

    /// The posteriors of the anchor's and of the other group's nodes.
    fn compute_posteriors(&self, shift_weights: &[f64]) -> [Vec<f64>; 2] {
        let mut anchor = self.marginalize_shifts(shift_weights);
        anchor.iter_mut().zip(&self.prior).for_each(|(posterior, prior)| *posterior *= prior);
        let total = anchor.iter().sum::<f64>().max(1e-300);
        anchor.iter_mut().for_each(|posterior| *posterior /= total);
        let mut other = vec![0.0; self.likelihood.other.len()];
        for (node, (prior, likelihood)) in self.prior.iter().zip(&self.likelihood.anchor).enumerate() {
            add_scaled(&mut other[node..], prior * likelihood / total, shift_weights);
        }
        other.iter_mut().zip(&self.likelihood.other).for_each(|(posterior, likelihood)| *posterior *= likelihood);
        [anchor, other]
    }
}

/// Replaces mixing `probabilities` with their normalised expected counts, given the summed likelihood `ratios`.
fn apply_em_step(probabilities: &mut [f64], ratios: &[f64], pseudo_count: f64) {
    probabilities
        .iter_mut()
        .zip(ratios)
        .for_each(|(probability, ratio)| *probability = *probability * ratio + pseudo_count);
    let total: f64 = probabilities.iter().sum();
    probabilities.iter_mut().for_each(|probability| *probability /= total);
}
