//! Which parts are worth their cost on a large matrix.

use genefill_numerics::stats;

use crate::constants::{LEAST_GAIN, LEAST_GAIN_FOR_ALL_ROWS};
use crate::predictions::{HoldoutCase, PARTS, typical_shift};
use crate::stacking::Stacking;

/// The places of `local`, `mixtures` and `kin` among the parts. `robust` costs too little to leave out.
const LOCAL: usize = 0;
const BY_COST: [usize; 3] = [LOCAL, 2, 1];

/// Backward elimination on the hidden cells: each part in turn is left out for good if the others
/// then do about as well. The costliest part is tried first, so of two that say the same, the cheaper stays.
pub(crate) fn worthwhile_parts(mut cases: Vec<HoldoutCase>) -> [bool; PARTS.len()] {
    let mut is_worthwhile = [true; PARTS.len()];
    let mut error = mean_absolute_error(&cases);
    for part in BY_COST {
        let reduced = without(&cases, part);
        let reduced_error = mean_absolute_error(&reduced);
        if reduced_error < error * (1.0 + LEAST_GAIN) {
            is_worthwhile[part] = false;
            cases = reduced;
            error = reduced_error;
        }
    }
    is_worthwhile
}

/// Whether `local` gains so much on the rows that it serves that it should serve the others too.
pub(crate) fn local_pays_everywhere(cases: &[HoldoutCase]) -> bool {
    let is_served = |case: &&HoldoutCase| case.predictions.shifts[typical_shift(LOCAL)] != 0.0;
    let served: Vec<HoldoutCase> = cases.iter().filter(is_served).copied().collect();
    !served.is_empty()
        && mean_absolute_error(&without(&served, LOCAL))
            > mean_absolute_error(&served) * (1.0 + LEAST_GAIN_FOR_ALL_ROWS)
}

fn without(cases: &[HoldoutCase], part: usize) -> Vec<HoldoutCase> {
    cases.iter().map(|case| HoldoutCase { predictions: case.predictions.without(part), ..*case }).collect()
}

/// Of the stacked estimates, each left out of the weights. In squares, one wild cell would hide every gain.
fn mean_absolute_error(cases: &[HoldoutCase]) -> f64 {
    stats::mean(&Vec::from_iter(Stacking::fit(cases).1.into_iter().map(f64::abs)))
}
