//! Features that are absent from one condition, as a protein is from a knock-out.
//!
//! Such a feature's gaps are certain, whatever its other values. What tells it from one that is hard
//! to detect is that its gaps fill a set of samples which resemble each other.

use genefill_numerics::SmallCholesky;
use libm::lgamma;

use crate::constants::{
    ABSENT_SHARES, COINCIDENCES, FEWEST_CHANCE_GAPS, LEAST_R_SQUARED, ODD_DETECTABILITY, SLIGHT_DETECTABILITY,
};
use crate::latent::{DETECTABILITY, FACTORS, LATENTS, Vector, dot, plus};
use crate::mechanism::Limit;
use crate::row::{Posterior, Row, RowState};
use crate::values::ValueModel;

/// EM for the share of absent features has settled after this many steps.
const ITERATIONS: usize = 50;

/// How plausible it is that a set of samples is a condition.
#[derive(Debug, Clone)]
pub(crate) struct Conditions {
    /// An orthonormal basis of the centred loadings: one entry for each sample.
    basis: Vec<Vector>,
    factors: usize,
    /// The prior share of absent features.
    share: f64,
}

impl Conditions {
    pub(crate) fn of(model: &ValueModel, share: f64) -> Self {
        let weight = (model.loadings.len() as f64).recip();
        let mean = model.loadings.iter().fold([0.0; LATENTS], |mean, loadings| plus(&mean, weight, loadings));
        let mut basis: Vec<Vector> = model.loadings.iter().map(|loadings| plus(loadings, -1.0, &mean)).collect();
        let product =
            |a: usize, b: usize| basis.iter().map(|own| own[FACTORS.start + a] * own[FACTORS.start + b]).sum::<f64>();
        let mut root = SmallCholesky::default();
        root.factor(model.factors, |a, b| product(a, b) + if a == b { f64::EPSILON } else { 0.0 });
        basis.iter_mut().for_each(|own| root.forward(&mut own[FACTORS][..model.factors]));
        Self { basis, factors: model.factors, share }
    }

    /// The logarithm of the prior probability of these samples, among all sets of their size, and
    /// whether they form a cluster.
    ///
    /// The factors explain a share R² of the set's indicator. For a random set, R² follows a beta
    /// distribution; for a condition, any value from [`LEAST_R_SQUARED`] up is as likely.
    fn log_probability(&self, set: impl Iterator<Item = usize>) -> (f64, bool) {
        let (size, sum) =
            set.fold((0.0, [0.0; LATENTS]), |(size, sum), sample| (size + 1.0, plus(&sum, 1.0, &self.basis[sample])));
        let samples = self.basis.len() as f64;
        let log_sets = lgamma(samples + 1.0) - lgamma(size + 1.0) - lgamma(samples - size + 1.0);
        let r_squared = (dot(&sum, &sum) * samples / (size * (samples - size))).min(1.0 - f64::EPSILON);
        if r_squared < LEAST_R_SQUARED {
            return (-log_sets, false);
        }
        let a = 0.5 * self.factors as f64;
        let b = 0.5 * (samples - 1.0) - a;
        let log_density =
            (a - 1.0) * r_squared.ln() + (b - 1.0) * (1.0 - r_squared).ln() + lgamma(a + b) - lgamma(a) - lgamma(b);
        // There are at least as many conditions as fit into the samples.
        ((-(1.0 - LEAST_R_SQUARED).ln() - log_density - log_sets).min((size / samples).ln()), true)
    }

    /// The feature's posterior if it is absent where it has gaps; `None` if its `ordinary` posterior
    /// leaves no reason to think so.
    #[inline(always)]
    pub(crate) fn absent(&self, row: Row<'_>, ordinary: &Posterior, state: &RowState) -> Option<Posterior> {
        let mechanism = row.mechanism?;
        let is_unlucky = ordinary.chance_gaps >= FEWEST_CHANCE_GAPS;
        let is_odd = is_unlucky || ordinary.latent.mean[DETECTABILITY] < -ODD_DETECTABILITY;
        let has_two_groups = row.gaps().nth(1).is_some() && row.observed().nth(1).is_some();
        // A feature's own limit accounts for its absence already.
        if !is_odd || !has_two_groups || mechanism.limit == Limit::ByFeature {
            return None;
        }
        let (log_probability, is_cluster) = self.log_probability(row.gaps());
        // Where features differ in detectability, that is the likelier cause of scattered gaps.
        if !(is_cluster || is_unlucky && mechanism.detectability <= SLIGHT_DETECTABILITY) {
            return None;
        }
        let is_gap: Vec<bool> = row.values.iter().map(|value| value.is_nan()).collect();
        let mut posterior =
            Row { is_lost: &is_gap, ..row }.settle(&mut RowState::new(is_gap.len(), state.log_variance), 2);
        // Two approximations of the ratio of the likelihoods must both speak for absence.
        let log_chance = row.log_chance_of_gaps(mechanism, &posterior, &Vec::from_iter(row.gaps()));
        posterior.log_likelihood = posterior.log_likelihood.min(ordinary.log_likelihood - log_chance);
        posterior.log_likelihood += self.share.ln() + log_probability;
        Some(posterior)
    }
}

/// The share of absent features by EM, from the probabilities of absence that the largest share gave.
pub(crate) fn fitted_share(probabilities: &[f64], features: usize) -> f64 {
    let (least, most) = ABSENT_SHARES;
    let step = |share: f64| {
        let rescaled = |probability: &f64| probability * share / (probability * share + (1.0 - probability) * most);
        ((probabilities.iter().map(rescaled).sum::<f64>() - COINCIDENCES) / features as f64).clamp(least, most)
    };
    (0..ITERATIONS).fold(most, |share, _| step(share))
}
