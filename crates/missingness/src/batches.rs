//! Sets of samples that lose a feature together, whatever its values.

use serde::{Deserialize, Serialize};

/// EM for the shares of lost batches has settled after this many steps.
const ITERATIONS: usize = 20;

/// The batches of a matrix's samples.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Batches {
    /// The samples of each batch. A sample may be in none.
    members: Vec<Vec<usize>>,
    /// For each batch, the share of the features that it loses.
    loss_rates: Vec<f64>,
}

impl Batches {
    pub(crate) fn new(members: Vec<Vec<usize>>) -> Self {
        Self { loss_rates: vec![1.0; members.len()], members }
    }

    /// From each sample's batch. A batch of one sample is left out, as losing it is an ordinary gap.
    pub(crate) fn numbered(batches: &[usize]) -> Self {
        let mut samples: Vec<usize> = (0..batches.len()).collect();
        samples.sort_by_key(|&sample| batches[sample]);
        let members = samples.chunk_by(|&a, &b| batches[a] == batches[b]).filter(|members| members.len() > 1);
        Self::new(members.map(<[usize]>::to_vec).collect())
    }

    /// The samples of each batch. A sample may be in none.
    pub fn members(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// The batches in which a feature with these values has none.
    pub fn missing_from(&self, values: &[f64]) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&batch| self.members[batch].iter().all(|&sample| values[sample].is_nan()))
    }

    /// Marks the cells of those batches.
    pub fn mark_lost(&self, values: &[f64], is_lost: &mut [bool]) {
        is_lost.fill(false);
        self.missing_from(values).flat_map(|batch| &self.members[batch]).for_each(|&sample| is_lost[sample] = true);
    }

    /// The probability that a missing batch was lost, where its cells would all have been gaps anyway
    /// with the logarithmic chance `log_chance`.
    pub fn loss_probability(&self, batch: usize, log_chance: f64) -> f64 {
        let rate = self.loss_rates[batch];
        rate / (rate + (1.0 - rate) * log_chance.exp().min(1.0))
    }

    /// Estimates the shares by EM, from each missing batch among `features` and that chance.
    pub(crate) fn fit_loss_rates(&mut self, missing: &[(usize, f64)], features: usize) {
        self.loss_rates.fill(0.5);
        for _ in 0..ITERATIONS {
            // Jeffreys's prior keeps a rate above 0.
            let mut losses = vec![0.5; self.members.len()];
            missing.iter().for_each(|&(batch, log_chance)| losses[batch] += self.loss_probability(batch, log_chance));
            self.loss_rates = losses.into_iter().map(|losses| losses / (features + 1) as f64).collect();
        }
    }
}
