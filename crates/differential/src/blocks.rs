//! Tells batches from conditions, among the blocks of samples that lose features as a whole.

use std::collections::BTreeSet;

use genefill_core::Matrix;
use genefill_missingness::MIN_STUDY_LOSS_FRACTION;

/// A block that a condition could explain is a batch if it loses this fraction of the features, and
/// loses them whole this many times as often as in part, as a TMT plex does. Biology gives
/// intermediate changes too, and so partial losses.
const MIN_PLEX_LOSS_FRACTION: f64 = 0.01;
const MIN_WHOLE_TO_PARTIAL_RATIO: usize = 10;

/// The `blocks` that are batches, given each sample's group.
///
/// A block that cuts across groups is one. A block of whole groups is one only if `allows_whole_groups`
/// and another batch loses other features, since a knock-out or a control pull-down loses them alone.
pub(crate) fn select_batches(
    blocks: Vec<Vec<usize>>,
    matrix: &Matrix,
    groups: &[usize],
    allows_whole_groups: bool,
) -> Vec<Vec<usize>> {
    let mut batches = Vec::new();
    for block in blocks {
        let own_groups: BTreeSet<usize> = block.iter().map(|&sample| groups[sample]).collect();
        let siblings: Vec<usize> = (0..groups.len())
            .filter(|sample| own_groups.contains(&groups[*sample]) && !block.contains(sample))
            .collect();
        let is_whole_groups = siblings.is_empty();
        if (own_groups.len() > 1 && !is_whole_groups) || has_batch_losses(matrix, &block, &siblings) {
            batches.push((block, is_whole_groups));
        }
    }
    let keeps_whole_groups = allows_whole_groups && batches.len() > 1;
    batches.into_iter().filter(|batch| keeps_whole_groups || !batch.1).map(|batch| batch.0).collect()
}

/// Whether `block` loses features as a batch does. If its groups have other samples, the `siblings`, only
/// the features that those have count.
fn has_batch_losses(matrix: &Matrix, block: &[usize], siblings: &[usize]) -> bool {
    let (mut whole_count, mut partial_count) = (0, 0);
    for row in matrix.rows() {
        let count_missing = |samples: &[usize]| samples.iter().filter(|&&sample| row[sample].is_nan()).count();
        match count_missing(block) {
            0 => {}
            count if count < block.len() => partial_count += 1,
            _ => whole_count += usize::from(siblings.is_empty() || count_missing(siblings) < siblings.len()),
        }
    }
    let loss_fraction = whole_count as f64 / matrix.features() as f64;
    loss_fraction >= MIN_STUDY_LOSS_FRACTION
        || (loss_fraction >= MIN_PLEX_LOSS_FRACTION && whole_count >= MIN_WHOLE_TO_PARTIAL_RATIO * partial_count)
}
