//! Finding batches from the gaps alone.
//!
//! Samples are clustered by the gaps that they share. A cluster is a batch if features that are
//! otherwise well observed lack all of it far more often than most of it. Replicates of a condition
//! fail that test: near a limit, they lose some values as often as all.

use std::cmp::Reverse;

use genefill_core::Matrix;
use genefill_numerics::linalg::{self, Mat};
use genefill_numerics::stats;
use kodama::{Method, linkage};

use crate::Batches;
use crate::constants::{
    MAX_SEARCHED_SAMPLES, MIN_BATCH_COUNT, MIN_LOSS_COUNT, MIN_STUDY_LOSS_FRACTION, MIN_UNASSIGNED_FRACTION,
    SHARE_IN_FEW_BATCHES, WHOLE_PER_PARTIAL_LOSS,
};
use crate::recurring_blocks::find_recurring_blocks;
use crate::screen::Counts;

/// The sets of samples that lose features as a whole: batches, or conditions from which features are absent.
/// They may overlap.
pub fn find_blocks(matrix: &Matrix) -> Vec<Vec<usize>> {
    if !(3..=MAX_SEARCHED_SAMPLES).contains(&matrix.samples()) {
        return Vec::new();
    }
    let mut blocks = find_clusters(matrix, Counts::of(matrix, &vec![false; matrix.values().len()]).low_trend);
    blocks.extend(find_recurring_blocks(matrix, &blocks));
    blocks
}

/// The disjoint blocks that clustering finds. `low_trend` is above 0 if low features have more missing values.
fn find_clusters(matrix: &Matrix, low_trend: f64) -> Vec<Vec<usize>> {
    let covered = |batches: &[Vec<usize>]| batches.iter().map(Vec::len).sum::<usize>();
    let mut members = all_or_nothing_clusters(matrix);
    if covered(&members) < matrix.samples() {
        // Beside a limit, batches show more clearly among the features that lie far from it.
        let levels = matrix.row_means();
        let median = stats::median(levels.iter().copied());
        let safer: Vec<usize> =
            (0..matrix.features()).filter(|&row| (levels[row] - median) * low_trend > 0.0).collect();
        members =
            std::cmp::max_by_key(all_or_nothing_clusters(&matrix.select_rows(&safer)), members, |found| covered(found));
    }
    members
}

/// The disjoint blocks of `matrix` that explain the most missing values, if they are batches rather than conditions.
pub(crate) fn find_batches(matrix: &Matrix) -> Batches {
    let mut blocks = find_blocks(matrix);
    blocks.sort_by_cached_key(|block| Reverse(block.len() * count_losses(matrix, block).0));
    let mut is_assigned = vec![false; matrix.samples()];
    let mut members = Vec::new();
    for block in blocks {
        let unassigned: Vec<usize> = block.iter().copied().filter(|&sample| !is_assigned[sample]).collect();
        if unassigned.len() as f64 >= MIN_UNASSIGNED_FRACTION * block.len() as f64 {
            unassigned.iter().for_each(|&sample| is_assigned[sample] = true);
            members.push(unassigned);
        }
    }
    members.sort_unstable();
    let has_study_losses = |block: &Vec<usize>| {
        let (loss_count, feature_count) = count_losses(matrix, block);
        loss_count as f64 >= MIN_STUDY_LOSS_FRACTION * feature_count as f64
    };
    let is_merged = members.len() > 1 && !is_assigned.contains(&false) && members.iter().all(has_study_losses);
    let batches = Batches::new(members);
    let count_lost_cells = |row| batches.missing_from(row).map(|batch| batches.members()[batch].len()).sum::<usize>();
    let lost_fraction = matrix.rows().map(count_lost_cells).sum::<usize>() as f64 / matrix.gaps().len() as f64;
    if is_merged || batches.members().len() >= MIN_BATCH_COUNT || lost_fraction >= SHARE_IN_FEW_BATCHES {
        batches
    } else {
        Batches::default()
    }
}

/// Among the features that most samples outside `block` have: how many lack all of it, and their number.
fn count_losses(matrix: &Matrix, block: &[usize]) -> (usize, usize) {
    let (mut loss_count, mut feature_count) = (0, 0);
    for (row, values) in matrix.rows().enumerate() {
        let inside = block.iter().filter(|&&sample| values[sample].is_nan()).count();
        if 2 * (matrix.gaps().in_row(row).len() - inside) < matrix.samples() - block.len() {
            loss_count += usize::from(inside == block.len());
            feature_count += 1;
        }
    }
    (loss_count, feature_count)
}

/// A cluster of samples.
#[derive(Default)]
struct Node {
    samples: Vec<usize>,
    /// For each feature that has gaps, how many lie in the cluster.
    gaps: Vec<u32>,
    /// The largest batches within it.
    batches: Vec<Vec<usize>>,
}

fn all_or_nothing_clusters(matrix: &Matrix) -> Vec<Vec<usize>> {
    let gap_count = |row: usize| matrix.gaps().in_row(row).len();
    let rows: Vec<usize> = (0..matrix.features()).filter(|&row| gap_count(row) > 0).collect();
    if rows.len() < MIN_LOSS_COUNT {
        return Vec::new();
    }
    let median_gaps = stats::median((0..matrix.features()).map(|row| gap_count(row) as f64));
    let is_batch = |node: &Node| {
        let size = node.samples.len();
        let counts = rows.iter().zip(&node.gaps).map(|(&row, &inside)| (gap_count(row), inside as usize));
        let otherwise_good =
            counts.filter(|(all, inside)| (all - inside) as f64 <= median_gaps).map(|(_, inside)| inside);
        let whole = otherwise_good.clone().filter(|&inside| inside == size).count();
        let partial = otherwise_good.filter(|&inside| 2 * inside >= size && inside < size).count();
        whole >= MIN_LOSS_COUNT.max(WHOLE_PER_PARTIAL_LOSS * partial)
    };
    let leaf = |sample: usize| Node {
        samples: vec![sample],
        gaps: rows.iter().map(|&row| u32::from(matrix.get(row, sample).is_nan())).collect(),
        batches: Vec::new(),
    };
    let mut nodes: Vec<Node> = (0..matrix.samples()).map(leaf).collect();
    for step in linkage(&mut dissimilarities(matrix, &rows), matrix.samples(), Method::Average).steps() {
        let mut node = std::mem::take(&mut nodes[step.cluster1]);
        let other = std::mem::take(&mut nodes[step.cluster2]);
        node.samples.extend(other.samples);
        node.gaps.iter_mut().zip(other.gaps).for_each(|(own, more)| *own += more);
        node.batches.extend(other.batches);
        if is_batch(&node) {
            node.samples.sort_unstable();
            node.batches = vec![node.samples.clone()];
        }
        nodes.push(node);
    }
    let mut batches = nodes.pop().unwrap_or_default().batches;
    batches.sort_unstable();
    batches
}

/// One minus the cosine of each pair of samples' gaps. A feature counts less the more gaps it has,
/// as it then says less about which samples go together.
fn dissimilarities(matrix: &Matrix, rows: &[usize]) -> Vec<f64> {
    let samples = matrix.samples();
    let mut weighted = Mat::zeros(rows.len(), samples);
    for (index, &row) in rows.iter().enumerate() {
        let gaps = matrix.gaps().in_row(row);
        gaps.iter().for_each(|&gap| weighted[(index, gap as usize)] = (gaps.len() as f64).sqrt().recip());
    }
    let products = linalg::gram(weighted.as_ref());
    let cosine =
        |a: usize, b: usize| products[(b, a)] / (products[(a, a)] * products[(b, b)]).sqrt().max(f64::MIN_POSITIVE);
    (0..samples).flat_map(|a| (a + 1..samples).map(move |b| (a, b))).map(|(a, b)| 1.0 - cosine(a, b)).collect()
}
