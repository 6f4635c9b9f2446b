//! The lattice of linear predictors, and the units' detection probabilities on it.

use genefill_numerics::normal::Probit;
use genefill_numerics::simd::add_scaled;
use genefill_numerics::stats::exponentiate_relative;

use super::pattern::{GroupPattern, PatternReader, UnitClass};

/// The anchor's linear predictor lies within this of 0. There Φ is 0.9993, beyond any rate of random loss.
pub(super) const MAX_PREDICTOR: f64 = 3.2;

/// The lattice has twice the root of the larger group's size in steps on each side, so that a step is
/// near the standard error of a linear predictor; and this many at least and at most.
const HALF_WIDTH_RANGE: (usize, usize) = (8, 64);

/// An absent feature is still identified with this probability, as by a false match between runs.
const SPORADIC_PROBABILITY: f64 = 1e-4;

/// The inverse Mills ratio is taken within this of 0, where values are still observed.
const MAX_MILLS_ARGUMENT: f64 = 5.0;

/// With h steps on each side, the anchor has 2h + 1 nodes, its shift to the other group 4h + 1, and
/// that group 6h + 1. Anchor node t and shift s give the other group's node t + s.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lattice {
    pub(super) step: f64,
    half_width: usize,
}

impl Lattice {
    pub(super) fn new(reader: &PatternReader) -> Self {
        let half_width = ((2.0 * (reader.max_group_size() as f64).sqrt()).ceil() as usize)
            .clamp(HALF_WIDTH_RANGE.0, HALF_WIDTH_RANGE.1);
        Self { step: MAX_PREDICTOR / half_width as f64, half_width }
    }

    pub(super) fn anchor_count(self) -> usize {
        2 * self.half_width + 1
    }

    pub(super) fn shift_count(self) -> usize {
        4 * self.half_width + 1
    }

    /// The index of the shift 0, which is also the node of the anchor's first.
    pub(super) fn zero_shift(self) -> usize {
        2 * self.half_width
    }

    pub(super) fn node_count(self) -> usize {
        6 * self.half_width + 1
    }

    fn list_predictors(self) -> impl Iterator<Item = f64> {
        (0..self.node_count()).map(move |node| (node as f64 - 3.0 * self.half_width as f64) * self.step)
    }
}

/// One class's functions of the node. Pairs are indexed by whether the cell is observed.
#[derive(Debug, Clone, Default)]
pub(super) struct ClassTable {
    log_probabilities: [Vec<f64>; 2],
    /// Their derivatives by the class's offset.
    pub(super) scores: [Vec<f64>; 2],
    pub(super) information: Vec<f64>,
}

/// One group's functions of the node, as weighted means over its units.
#[derive(Debug, Clone)]
pub(super) struct GroupTable {
    /// The logarithms of the probabilities of a missing and of an observed cell.
    pub(super) log_probabilities: [Vec<f64>; 2],
    /// φ / Φ: how far selection raises the observed values, in units of ρ σ (Heckman 1979).
    pub(super) mills_ratios: Vec<f64>,
}

/// The detection probabilities on the lattice.
#[derive(Debug, Clone)]
pub(super) struct Tables {
    pub(super) classes: Vec<ClassTable>,
    pub(super) groups: [GroupTable; 2],
}

impl Tables {
    pub(super) fn new(lattice: Lattice, reader: &PatternReader, offsets: &[f64], floors: &[f64]) -> Self {
        let mut classes = vec![ClassTable::default(); reader.classes.len()];
        let mut detected = [0, 1].map(|_| vec![0.0; lattice.node_count()]);
        let (mut densities, mut masses, mut total_weights) = (detected.clone(), detected.clone(), [0.0; 2]);
        for (index, (table, &UnitClass { side, weight })) in classes.iter_mut().zip(&reader.classes).enumerate() {
            total_weights[side] += weight;
            for (node, predictor) in lattice.list_predictors().map(|predictor| predictor + offsets[index]).enumerate() {
                let curve = Probit::at(predictor, SPORADIC_PROBABILITY, 1.0 - floors[index] - SPORADIC_PROBABILITY);
                let missing_score = -curve.slope * curve.probability / (1.0 - curve.probability);
                for (outcome, probability, score) in
                    [(0, 1.0 - curve.probability, missing_score), (1, curve.probability, curve.slope)]
                {
                    table.log_probabilities[outcome].push(probability.ln());
                    table.scores[outcome].push(score);
                }
                table.information.push(-curve.slope * missing_score);
                detected[side][node] += weight * curve.probability;
                let selection = Probit::at(predictor.clamp(-MAX_MILLS_ARGUMENT, MAX_MILLS_ARGUMENT), 0.0, 1.0);
                densities[side][node] += weight * selection.slope * selection.cdf;
                masses[side][node] += weight * selection.cdf;
            }
        }
        let groups = [0, 1].map(|side| {
            let probabilities = || detected[side].iter().map(|sum| sum / total_weights[side]);
            GroupTable {
                log_probabilities: [
                    probabilities().map(|probability| (-probability).ln_1p()).collect(),
                    probabilities().map(f64::ln).collect(),
                ],
                mills_ratios: densities[side].iter().zip(&masses[side]).map(|(density, mass)| density / mass).collect(),
            }
        });
        Self { classes, groups }
    }

    /// The likelihood of a group's pattern at `count` nodes from `first_node`, relative to its maximum.
    #[inline(always)]
    pub(super) fn compute_likelihoods(&self, group: &GroupPattern, first_node: usize, count: usize) -> Vec<f64> {
        let mut logs = vec![0.0; count];
        for cell in &group.cells {
            add_scaled(
                &mut logs,
                cell.weight,
                &self.classes[cell.class].log_probabilities[usize::from(cell.is_observed)][first_node..],
            );
        }
        exponentiate_relative(&mut logs);
        logs
    }
}
