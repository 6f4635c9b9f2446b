//! What every part of `auto` provides.

use genefill_core::{Context, Result};
use genefill_neighbors::dense::{Nearness, Points};
use genefill_numerics::LANES;

use crate::block::{CompletedRows, ConditionedBlock};
use crate::constants::{MOST_ROWS_FOR_AN_EXACT_SEARCH, SEARCHED_CELLS, SEARCHED_ROWS};

/// A model that corrects the global one. It offers a few variants, such as different ridges, and
/// stacking weighs them.
pub(crate) trait Part: Sized {
    /// Its name among the summary's weights.
    const NAME: &'static str;

    const VARIANTS: Variants;

    /// Storage that one thread reuses.
    type Scratch: Default;

    /// Learns from the training rows; `None` where the part does not suit their shape.
    fn fit(rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>>;

    /// A version that is quick to fit, and enough to tell whether the part is worth its cost.
    fn pilot(rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        Self::fit(rows, context)
    }

    /// The full version, once its pilot has shown a gain.
    fn after_pilot(self, _: &CompletedRows<'_>, _: &Context) -> Result<Option<Self>> {
        Ok(Some(self))
    }

    /// Learns again, now that the hidden cells are known.
    fn update(self, rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        drop(self);
        Self::fit(rows, context)
    }

    /// A correction for each gap of the block.
    fn correct(&self, block: &mut ConditionedBlock<'_>, scratch: &mut Self::Scratch) -> Vec<Correction>;
}

/// How many variants a part offers, and which has middling settings.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Variants {
    pub(crate) count: usize,
    pub(crate) typical: usize,
}

/// What a part makes of one gap. The default proposes nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Correction {
    /// How far each variant's estimate lies from the global one.
    pub(crate) shifts: [f32; LANES],
    /// The variance of the error as the part sees it, up to a factor; 0 if it has no view.
    pub(crate) variance: f32,
    /// The gain in the row's log-likelihood over the global model, where the part knows it.
    pub(crate) log_likelihood_gain: f32,
}

/// The training rows' `points`, ready for a part to search among.
pub(crate) fn searchable(points: &[f32], samples: usize, nearness: Nearness, context: &Context) -> Points {
    if context.exact_search() || points.len() <= MOST_ROWS_FOR_AN_EXACT_SEARCH * samples {
        return Points::new(points, samples, nearness);
    }
    let reach = (SEARCHED_CELLS / samples).clamp(SEARCHED_ROWS.0, SEARCHED_ROWS.1);
    Points::within_reach(points, samples, nearness, reach, &mut context.random("index"))
}
