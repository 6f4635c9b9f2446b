//! What the fitted model says of each gap of some rows.

use genefill_core::Matrix;
use genefill_gaussian::Curve;
use genefill_numerics::simd::vectorized;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Batches;
use crate::absence::Conditions;
use crate::constants::{ABSENT_DEPTH, ABSENT_DOUBT, ABSENT_REACH, NEGLIGIBLE_PROBABILITY, ROW_PASSES};
use crate::latent::dot;
use crate::mechanism::{Limit, Mechanism};
use crate::row::{Posterior, Row, RowState};
use crate::values::{Units, ValueModel};

/// Rows that one thread explains at a time.
const BLOCK_ROWS: usize = 32;

/// A model in which gaps depend on their values.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Dependence {
    pub(crate) units: Units,
    pub(crate) values: ValueModel,
    /// In those units.
    pub(crate) mechanism: Mechanism,
    pub(crate) probability: f64,
    pub(crate) absent_share: f64,
}

/// The model's own estimate of one gap, in the matrix's units. It rests on a few factors, so a finer
/// model of the values does better with the gap's [`Curve`], unless the feature is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct GapValue {
    /// The posterior mean.
    pub mean: f64,
    /// The posterior variance.
    pub variance: f64,
}

/// What is known of one feature.
#[derive(Debug, Clone, Default)]
pub(crate) struct RowExplanation {
    /// The part of the margin that its cells share, in the model's units.
    offset: f64,
    pub(crate) absence_probability: f64,
    pub(crate) chance_gaps: f64,
    /// Each batch that is missing, and the logarithm of the chance of that without a loss.
    pub(crate) missing_batches: Vec<(usize, f64)>,
    gaps: Vec<GapValue>,
}

/// The curves and estimates for the rows of one matrix.
#[derive(Debug, Clone)]
pub struct Explanation<'a> {
    dependence: &'a Dependence,
    batches: &'a Batches,
    /// Each sample's batch.
    batch_of: Vec<Option<usize>>,
    pub(crate) rows: Vec<RowExplanation>,
}

impl<'a> Explanation<'a> {
    pub(crate) fn new(dependence: &'a Dependence, batches: &'a Batches, matrix: &Matrix) -> Self {
        let mut batch_of = vec![None; matrix.samples()];
        for (batch, members) in batches.members().iter().enumerate() {
            members.iter().for_each(|&sample| batch_of[sample] = Some(batch));
        }
        let conditions = Conditions::of(&dependence.values, dependence.absent_share);
        let explain = |row: usize| {
            vectorized(
                #[inline(always)]
                || dependence.explain(batches, &conditions, matrix.row(row)),
            )
        };
        let rows = (0..matrix.features()).into_par_iter().with_min_len(BLOCK_ROWS).map(explain).collect();
        Self { dependence, batches, batch_of, rows }
    }

    /// The chance that this cell is a gap, as a function of its value.
    pub fn curve(&self, row: usize, column: usize) -> Curve {
        let Dependence { units, mechanism, probability, .. } = self.dependence;
        let own = &self.rows[row];
        let missing = own.missing_batches.iter().find(|(batch, _)| Some(*batch) == self.batch_of[column]);
        let lost = missing.map_or(0.0, |&(batch, log_chance)| self.batches.loss_probability(batch, log_chance));
        let curve = Curve {
            offset: mechanism.offsets[column] + own.offset,
            slope: mechanism.within,
            noise: mechanism.noise(),
            shared_noise: mechanism.shared_noise(),
            floor: mechanism.floor,
            ceiling: mechanism.ceiling,
            weight: probability * (1.0 - lost),
        };
        curve.in_units(-units.origin / units.unit, units.unit.recip())
    }

    /// The model's own estimates of one row's gaps.
    pub fn gap_values(&self, row: usize) -> &[GapValue] {
        &self.rows[row].gaps
    }

    /// The probability that the feature is absent from a condition, and that its gaps are those
    /// samples. Its [`Explanation::gap_values`] are then the ones for that case.
    pub fn absence_probability(&self, row: usize) -> f64 {
        self.dependence.probability * self.rows[row].absence_probability
    }
}

impl Dependence {
    #[inline(always)]
    fn explain(&self, batches: &Batches, conditions: &Conditions, values: &[f64]) -> RowExplanation {
        let mechanism = &self.mechanism;
        let values: Vec<f64> = values.iter().map(|&value| self.units.standard(value)).collect();
        let feature_offset = mechanism.feature_offset(&values);
        if mechanism.limit != Limit::Gradual && !values.iter().any(|value| value.is_nan()) {
            return RowExplanation { offset: feature_offset, ..RowExplanation::default() };
        }
        let mut is_lost = vec![false; values.len()];
        batches.mark_lost(&values, &mut is_lost);
        let row = Row { model: &self.values, mechanism: Some(mechanism), values: &values, is_lost: &is_lost };
        let mut state = RowState::new(values.len(), self.values.starting_log_variance(&values));
        let posterior = row.settle(&mut state, ROW_PASSES);

        let log_chance =
            |batch: usize| (batch, row.log_chance_of_gaps(mechanism, &posterior, &batches.members()[batch]));
        let mut explanation = RowExplanation {
            offset: feature_offset + dot(&posterior.latent.mean, &mechanism.shared_direction()),
            absence_probability: 0.0,
            chance_gaps: posterior.chance_gaps,
            missing_batches: batches.missing_from(&values).map(log_chance).collect(),
            gaps: self.gap_values(row, &state, &posterior),
        };
        if let Some(absent) = conditions.absent(row, &posterior, &state) {
            let probability = 1.0 / (1.0 + (posterior.log_likelihood - absent.log_likelihood).exp());
            if probability > NEGLIGIBLE_PROBABILITY {
                explanation.absence_probability = probability;
                explanation.chance_gaps *= 1.0 - probability;
                self.put_beyond_the_limit(row, &absent, &mut explanation.gaps);
            }
        }
        explanation
    }

    /// Moves the `gaps` of an absent feature to where they would go undetected, unless they lie there.
    fn put_beyond_the_limit(&self, row: Row<'_>, absent: &Posterior, gaps: &mut [GapValue]) {
        let Self { units, mechanism, .. } = self;
        let shared = dot(&absent.latent.mean, &mechanism.shared_direction());
        let samples = (0..row.values.len()).filter(|&sample| row.values[sample].is_nan());
        for (gap, sample) in gaps.iter_mut().zip(samples).filter(|(_, sample)| !row.is_lost[*sample]) {
            // A flat curve puts no limit within the values' range.
            let reach = ABSENT_REACH * self.values.level_variance.sqrt();
            let spread = (mechanism.noise() / mechanism.within).hypot(1.0);
            let limit = -(mechanism.offsets[sample] + shared) / mechanism.within;
            let side = mechanism.within.signum();
            let mean = units.standard(gap.mean);
            let drop = (side * (mean - limit) + ABSENT_DEPTH * spread).min(side * mean + reach).max(0.0) * units.unit;
            gap.mean -= side * drop;
            gap.variance += (ABSENT_DOUBT * drop).powi(2);
        }
    }

    #[inline(always)]
    fn gap_values(&self, row: Row<'_>, state: &RowState, posterior: &Posterior) -> Vec<GapValue> {
        let mut gaps = Vec::new();
        for sample in (0..row.values.len()).filter(|&sample| row.values[sample].is_nan()) {
            let (noise, signal) = row.noise(posterior, state.sites[sample], sample);
            let mean = self.values.means[sample] + signal.marginal.mean + noise.mean;
            let variance = signal.marginal.variance
                + noise.variance
                + 2.0 * dot(&noise.covariances, &self.values.loadings[sample]);
            let Units { origin, unit } = self.units;
            gaps.push(GapValue { mean: origin + unit * mean, variance: unit * unit * variance.max(0.0) });
        }
        gaps
    }
}
