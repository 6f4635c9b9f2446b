//! Hiding known cells in the shape of the real gaps.

use genefill_core::{Context, Donors, GapCopying, Holdout, Matrix, Result};
use rand::RngExt;

use crate::constants::{
    FEWEST_HIDDEN_CELLS, HIDDEN_SHARE, MOST_HIDDEN_CELLS, MOST_HIDDEN_OF_A_SAMPLE, MOST_HIDDEN_ROWS,
};
use crate::twins::Twins;

/// Hides cells where gaps are, and as many to a row as gaps come in. Scattered gaps so give
/// scattered cells, and runs give runs.
pub(crate) fn hide(matrix: &Matrix, twins: &Twins, context: &Context) -> Result<Holdout> {
    let random = &mut context.random("hidden cells");
    let wanted = MOST_HIDDEN_CELLS.min((HIDDEN_SHARE * matrix.moments().count as f64).ceil() as usize);
    let copying = GapCopying {
        donors: Donors::OfRandomGap { fewest: wanted.div_ceil(matrix.features()) },
        cells: wanted,
        copies: matrix.features().min(MOST_HIDDEN_ROWS),
        share_of_a_sample: MOST_HIDDEN_OF_A_SAMPLE,
    };
    let mut cells = copying.choose(matrix, matrix, random)?;

    let fewest = if matrix.gaps().is_empty() { wanted } else { FEWEST_HIDDEN_CELLS.min(wanted / 4) };
    let scattered = || (random.random_range(0..matrix.features()), random.random_range(0..matrix.samples()));
    cells.resize_with(cells.len().max(fewest), scattered);
    Ok(Holdout::of_cells(matrix, twins.mirrored(cells)))
}
