//! A seeded sample of rows that does not depend on how a matrix is cut into blocks.

use crate::Context;

/// Every column is observed in this many of the sampled rows, if it has that many values.
const VALUES_FOR_EACH_SAMPLE: usize = 20;

/// Which of the rows at these `positions` of a matrix to keep, as ascending indices into `positions`.
///
/// Each position has a seeded rank, and the `capacity` lowest ranks stay, with the lowest few that
/// have each column. So the sample of a union of samples is the sample of the whole.
pub fn sample_rows<'a>(
    positions: &[usize],
    row: impl Fn(usize) -> &'a [f64],
    capacity: usize,
    context: &Context,
) -> Vec<usize> {
    if positions.len() <= capacity {
        return (0..positions.len()).collect();
    }
    let rank = context.forked_seeds("row");
    let mut ranked: Vec<(u64, usize)> = positions.iter().map(|&position| rank(position as u64)).zip(0..).collect();
    ranked.select_nth_unstable(capacity);
    let (lowest, rest) = ranked.split_at_mut(capacity);
    let mut kept: Vec<usize> = lowest.iter().map(|&(_, index)| index).collect();

    // Each column that lacks values, and how many.
    let mut lacking: Vec<(usize, usize)> = (0..row(0).len()).map(|column| (column, VALUES_FOR_EACH_SAMPLE)).collect();
    for &index in &kept {
        count_values(row(index), &mut lacking);
    }
    if !lacking.is_empty() {
        rest.sort_unstable();
        kept.extend(rest.iter().map(|&(_, index)| index).filter(|&index| count_values(row(index), &mut lacking)));
    }
    kept.sort_unstable();
    kept
}

/// Counts the row's values toward the `lacking` columns, and tells whether it had any.
fn count_values(row: &[f64], lacking: &mut Vec<(usize, usize)>) -> bool {
    let mut helped = false;
    lacking.retain_mut(|(column, lack)| {
        if !row[*column].is_nan() {
            helped = true;
            *lack -= 1;
        }
        *lack > 0
    });
    helped
}
