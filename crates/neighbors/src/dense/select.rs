//! From one query's distances to its nearest points.

use std::cmp::Ordering;

use genefill_numerics::simd::vectorized;

use super::Near;

/// Above every distance's bits, and below those of an unused place.
const ANY_DISTANCE: u32 = u32::MAX - 1;

/// Smaller groups save less than their minima cost.
const FEWEST_IN_A_GROUP: usize = 8;

/// Storage that serves one query after another.
#[derive(Debug, Default)]
pub(super) struct Selector {
    minima: Vec<u32>,
    /// A distance's bits and then its point, so that ties go to the earlier point.
    keys: Vec<u64>,
    found: Vec<Near>,
}

impl Selector {
    /// The `count` nearest points other than `own`, the farthest of them last. `member` tells whose
    /// each of the `distances` is.
    pub(super) fn nearest(
        &mut self,
        distances: &[u32],
        member: impl Fn(usize) -> u32,
        count: usize,
        own: Option<usize>,
    ) -> &mut [Near] {
        let Self { minima, keys, found } = self;
        keys.clear();
        found.clear();
        let keep = |slot: usize| {
            let point = member(slot);
            if Some(point as usize) != own {
                keys.push(u64::from(distances[slot]) << 32 | u64::from(point));
            }
        };
        vectorized(
            #[inline(always)]
            || for_each_within(distances, bound(distances, count + usize::from(own.is_some()), minima), keep),
        );
        if let Some(last) = count.min(keys.len()).checked_sub(1) {
            if last + 1 < keys.len() {
                keys.select_nth_unstable(last);
            } else if let Some(farthest) = (0..keys.len()).max_by_key(|&index| keys[index]) {
                keys.swap(farthest, last);
            }
            let near = |&key: &u64| Near { index: key as u32 as usize, distance: f32::from_bits((key >> 32) as u32) };
            found.extend(keys[..=last].iter().map(near));
        }
        found
    }
}

/// A distance that at least `count` points reach, and few more. Where few are wanted of many, it is
/// sought among the minima of twice as many groups.
#[inline(always)]
fn bound(distances: &[u32], count: usize, minima: &mut Vec<u32>) -> u32 {
    let groups = (2 * count).next_multiple_of(32).max(32);
    if count == 1 || distances.len() < FEWEST_IN_A_GROUP * groups {
        return of_rank(distances, count).min(ANY_DISTANCE);
    }
    minima.clear();
    minima.resize(groups, ANY_DISTANCE);
    for chunk in distances.chunks(groups) {
        minima.iter_mut().zip(chunk).for_each(|(least, &distance)| *least = distance.min(*least));
    }
    of_rank(minima, count)
}

/// The value of this `rank` from the lowest, which has rank 1; the largest if there are fewer.
///
/// It is found by bisection, since counting runs on vectors and partitioning does not.
#[inline(always)]
pub fn of_rank(values: &[u32], rank: usize) -> u32 {
    let mut low = values.iter().fold(u32::MAX, |least, &value| least.min(value));
    if rank <= 1 {
        return low;
    }
    let mut high = values.iter().fold(0, |most, &value| most.max(value));
    while low < high {
        let middle = low.midpoint(high);
        let reached = values.iter().map(|&value| u32::from(value <= middle)).sum::<u32>() as usize;
        match reached.cmp(&rank) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            // Larger values wrap round to a longer way. A condition here would keep the loop off the vectors.
            Ordering::Equal => {
                return middle - values.iter().fold(middle, |way, &value| way.min(middle.wrapping_sub(value)));
            }
        }
    }
    high
}

/// Calls `keep` with the place of each distance up to `bound`.
#[inline(always)]
pub(crate) fn for_each_within(distances: &[u32], bound: u32, mut keep: impl FnMut(usize)) {
    let (chunks, rest) = distances.as_chunks::<64>();
    for (number, chunk) in chunks.iter().enumerate() {
        let mut within = 0u64;
        for (offset, &distance) in chunk.iter().enumerate() {
            within |= u64::from(distance <= bound) << offset;
        }
        while within != 0 {
            keep(number * 64 + within.trailing_zeros() as usize);
            within &= within - 1;
        }
    }
    (distances.len() - rest.len()..distances.len()).filter(|&slot| distances[slot] <= bound).for_each(keep);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn bisection_agrees_with_sorting(mut values in prop::collection::vec(prop_oneof![0u32..9, any::<u32>()], 1..60), rank in 1usize..70) {
            let found = super::of_rank(&values, rank);
            values.sort_unstable();
            prop_assert_eq!(found, values[rank.min(values.len()) - 1]);
        }
    }
}
