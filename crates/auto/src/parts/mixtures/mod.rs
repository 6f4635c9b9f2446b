//! An average of Student-t mixtures whose components are shrunk toward the global covariance.
//!
//! Several mixtures from different starts, each fitted for a few iterations, predict better than
//! one fitted to the end.

mod components;
mod em;

use genefill_core::{Context, Result};
use genefill_numerics::{Lanes, grown};
use serde::{Deserialize, Serialize};

use self::components::{Components, Evaluated, Work};
use super::part::{Correction, Part, Variants};
use crate::block::{BLOCK_ROWS, CompletedRows, ConditionedBlock};
use crate::constants::{
    COARSE_MIXTURE_ROWS_PER_SAMPLE, FEATURES_PER_SAMPLE_FOR_LARGE_MIXTURES, LARGE_MIXTURE_SIZES, LIKELIHOOD_POWERS,
    MIXTURE_ITERATIONS, MIXTURE_SIZES, MOST_MIXTURE_ROWS, MOST_MIXTURE_SAMPLES, PILOT_MIXTURE_SIZES,
    PILOT_ROWS_PER_SAMPLE, ROWS_PER_SAMPLE_FOR_LARGE_MIXTURES, ROWS_PER_SAMPLE_FOR_MIXTURES,
};

/// Mixtures over the samples, around the global mean.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Mixtures(Components);

impl Part for Mixtures {
    const NAME: &'static str = "mixtures";
    const VARIANTS: Variants = Variants { count: LIKELIHOOD_POWERS.len(), typical: 0 };
    type Scratch = Work;

    fn fit(rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        let samples = rows.normal.samples();
        let is_large = rows.matrix.features() / samples >= ROWS_PER_SAMPLE_FOR_LARGE_MIXTURES
            && rows.features / samples >= FEATURES_PER_SAMPLE_FOR_LARGE_MIXTURES;
        let sizes = if is_large { LARGE_MIXTURE_SIZES } else { MIXTURE_SIZES };
        Self::of_sizes(rows, &sizes, mixture_rows(context), context)
    }

    fn pilot(rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        Self::of_sizes(rows, &PILOT_MIXTURE_SIZES, PILOT_ROWS_PER_SAMPLE * rows.normal.samples(), context)
    }

    fn after_pilot(self, rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        Self::fit(rows, context)
    }

    fn update(mut self, rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        em::iterate(&mut self.0, &rows.thinned(mixture_rows(context)), None, context)?;
        Ok(Some(self))
    }

    fn correct(&self, block: &mut ConditionedBlock<'_>, work: &mut Work) -> Vec<Correction> {
        let gaps = block.matrix.gaps();
        let rows = block.matrix.features();
        let mut corrections = vec![Correction::default(); gaps.len()];
        let mut variances = Vec::new();
        for first in (0..rows).step_by(BLOCK_ROWS) {
            self.0.evaluate(
                &block.centred,
                block.matrix,
                first..rows.min(first + BLOCK_ROWS),
                work,
                #[inline(always)]
                |row, evaluated| {
                    self.average(gaps.in_row(row), evaluated, &mut variances, &mut corrections[gaps.range(row)])
                },
            );
        }
        corrections
    }
}

/// How many of the training rows to learn from.
pub(crate) fn mixture_rows(context: &Context) -> usize {
    if context.exact_search() { usize::MAX } else { MOST_MIXTURE_ROWS }
}

impl Mixtures {
    /// Fits mixtures of these `sizes`, in eights, to at most this many of the rows.
    fn of_sizes(
        rows: &CompletedRows<'_>,
        sizes: &[usize],
        most_rows: usize,
        context: &Context,
    ) -> Result<Option<Self>> {
        let samples = rows.normal.samples();
        if samples > MOST_MIXTURE_SAMPLES || rows.matrix.features() / samples < ROWS_PER_SAMPLE_FOR_MIXTURES {
            return Ok(None);
        }
        let rows = &rows.thinned(most_rows);
        let coarse = &rows.thinned((rows.matrix.features() / 2).max(COARSE_MIXTURE_ROWS_PER_SAMPLE * samples));
        let Some(mut components) = em::start(coarse, sizes, context)? else { return Ok(None) };
        for iteration in 1..=MIXTURE_ITERATIONS {
            em::iterate(&mut components, if iteration < MIXTURE_ITERATIONS { coarse } else { rows }, None, context)?;
        }
        Ok(Some(Self(components)))
    }

    /// The mean and variance of each of a row's gaps over all components, weighted by their responsibilities.
    #[inline(always)]
    fn average(&self, gaps: &[u32], row: &mut Evaluated, variances: &mut Vec<Lanes>, out: &mut [Correction]) {
        let components = &self.0;
        let count = gaps.len();
        let variances = grown(variances, count * components.groups());
        for group in 0..components.groups() {
            components.variances(group, gaps, row, &mut variances[group * count..]);
        }
        let average = |lanes: Lanes| lanes.0.iter().sum::<f32>() / components.mixtures.len() as f32;
        for (variant, power) in LIKELIHOOD_POWERS.into_iter().enumerate() {
            components.set_responsibilities(row, power);
            for (gap, correction) in out.iter_mut().enumerate() {
                let mut mean = Lanes::default();
                let mut square = Lanes::default();
                for (group, &share) in row.responsibilities.iter().enumerate() {
                    let shift = row.shifts[group * count + gap];
                    mean += share * shift;
                    square += share * (shift * shift + row.variance_factors[group] * variances[group * count + gap]);
                }
                correction.shifts[variant] = average(mean);
                if variant == Self::VARIANTS.typical {
                    correction.variance = average(square) - average(mean).powi(2);
                }
            }
        }
    }
}

#[cfg(test)]
impl Mixtures {
    /// For each mixture, its components.
    pub(super) fn components(&self) -> Vec<Vec<components::Component>> {
        use genefill_numerics::LANES;
        let Components { samples, mixtures, means, log_sizes, .. } = &self.0;
        let component = |index: usize| {
            let (group, lane) = (index / LANES, index % LANES);
            let mean = (0..*samples).map(|a| f64::from(means[group * samples + a].0[lane])).collect();
            components::Component::new(mean, self.0.covariance(index), f64::from(log_sizes[group].0[lane])).unwrap()
        };
        mixtures.iter().map(|groups| (groups.start * LANES..groups.end * LANES).map(component).collect()).collect()
    }
}
