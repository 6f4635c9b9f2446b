//! Finds blocks of samples from missingness patterns that recur among the features.
//!
//! Clustering the samples finds one partition, and misses a block that cuts across a stronger one, as
//! a merged study does across batches or genotypes. Here each feature proposes its own missing samples.

use std::collections::HashSet;

use genefill_core::Matrix;
use rayon::prelude::*;

use crate::constants::{MIN_LOSS_COUNT, WHOLE_PER_PARTIAL_LOSS};

/// At most this many distinct patterns are tried. A block that 1% of the features lose has several among them.
const MAX_SEED_COUNT: usize = 600;

/// A feature is otherwise well observed if it lacks at most this fraction of the samples outside a block.
const MAX_OUTSIDE_FRACTION: f64 = 0.2;

/// A block is refined to the samples that this fraction of its features lack, in this many rounds.
const CONSENSUS_FRACTION: f64 = 0.8;
const REFINEMENT_ROUNDS: usize = 2;

/// So many candidates are tried that a block must also be lost by this fraction of the features.
const MIN_LOSS_FRACTION: f64 = 0.005;

/// A subset with more than this fraction of a block is the same block.
const MAX_SIMILARITY: f64 = 0.8;

/// A set of samples, as bits.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct SampleSet {
    size: usize,
    words: Vec<u64>,
}

impl SampleSet {
    fn new(samples: impl Iterator<Item = usize>, sample_count: usize) -> Self {
        let mut set = Self { size: 0, words: vec![0; sample_count.div_ceil(64)] };
        for sample in samples {
            set.words[sample / 64] |= 1 << (sample % 64);
            set.size += 1;
        }
        set
    }

    fn contains(&self, sample: usize) -> bool {
        self.words[sample / 64] >> (sample % 64) & 1 == 1
    }

    fn count_shared(&self, other: &Self) -> usize {
        self.words.iter().zip(&other.words).map(|(own, other)| (own & other).count_ones() as usize).sum()
    }
}

/// The missing samples of each incomplete feature.
struct Patterns {
    sets: Vec<SampleSet>,
    sample_count: usize,
}

impl Patterns {
    /// The otherwise well-observed features that lack at least half of `block`, each with the number that it lacks.
    fn find_losses<'a>(&'a self, block: &'a SampleSet) -> impl Iterator<Item = (&'a SampleSet, usize)> {
        let max_outside = (MAX_OUTSIDE_FRACTION * (self.sample_count - block.size) as f64) as usize;
        let candidates =
            self.sets.iter().filter(move |set| 2 * set.size >= block.size && set.size <= block.size + max_outside);
        let overlaps = candidates.map(|set| (set, set.count_shared(block)));
        overlaps.filter(move |&(set, inside)| 2 * inside >= block.size && set.size - inside <= max_outside)
    }

    /// The samples that nearly all features lack which lack nearly all of `block`; `None` if too few features do.
    fn refine_block(&self, block: &SampleSet) -> Option<SampleSet> {
        let is_near = |&(_, inside): &(&SampleSet, usize)| inside as f64 >= CONSENSUS_FRACTION * block.size as f64;
        let sets: Vec<&SampleSet> = self.find_losses(block).filter(is_near).map(|loss| loss.0).collect();
        let is_lost = |&sample: &usize| {
            sets.iter().filter(|set| set.contains(sample)).count() as f64 >= CONSENSUS_FRACTION * sets.len() as f64
        };
        (sets.len() >= MIN_LOSS_COUNT)
            .then(|| SampleSet::new((0..self.sample_count).filter(is_lost), self.sample_count))
    }

    /// Whether at least `min_count` features lose `block` whole, and far more than lose most of it.
    fn is_all_or_nothing(&self, block: &SampleSet, min_count: usize) -> bool {
        let whole_count = self.find_losses(block).filter(|loss| loss.1 == block.size).count();
        let partial_count = self.find_losses(block).count() - whole_count;
        block.size > 1 && whole_count >= min_count.max(WHOLE_PER_PARTIAL_LOSS * partial_count)
    }
}

/// The blocks of `matrix` that are not among the `known` ones, nor unions of those or of each other.
pub(crate) fn find_recurring_blocks(matrix: &Matrix, known: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let sample_count = matrix.samples();
    let read_pattern =
        |row: usize| SampleSet::new(matrix.gaps().in_row(row).iter().map(|&sample| sample as usize), sample_count);
    let mut sets: Vec<SampleSet> =
        (0..matrix.features()).map(read_pattern).filter(|set| (1..sample_count).contains(&set.size)).collect();
    sets.sort_unstable();
    let patterns = Patterns { sets, sample_count };

    let mut seeds: Vec<&SampleSet> = patterns.sets.iter().filter(|set| set.size > 1).collect();
    seeds = seeds.iter().copied().step_by(seeds.len().div_ceil(MAX_SEED_COUNT).max(1)).collect();
    seeds.dedup();
    let refine_seed =
        |seed: &SampleSet| (0..REFINEMENT_ROUNDS).try_fold(seed.clone(), |block, _| patterns.refine_block(&block));
    let candidates: HashSet<SampleSet> = seeds.into_par_iter().filter_map(refine_seed).collect();
    let min_count = MIN_LOSS_COUNT.max((MIN_LOSS_FRACTION * matrix.features() as f64) as usize);
    let mut candidates: Vec<SampleSet> =
        candidates.into_iter().filter(|block| patterns.is_all_or_nothing(block, min_count)).collect();
    // From the largest down, so that a block stands for its near subsets.
    candidates.sort_unstable_by(|a, b| b.cmp(a));

    let mut blocks: Vec<SampleSet> =
        known.iter().map(|block| SampleSet::new(block.iter().copied(), sample_count)).collect();
    for candidate in candidates {
        let is_duplicate = |block: &SampleSet| {
            block.count_shared(&candidate) == candidate.size
                && candidate.size as f64 > MAX_SIMILARITY * block.size as f64
        };
        if !blocks.iter().any(is_duplicate) {
            blocks.push(candidate);
        }
    }
    let is_union = |block: &SampleSet| {
        let parts = Vec::from_iter(
            blocks.iter().filter(|part| part.size < block.size && part.count_shared(block) == part.size),
        );
        (0..sample_count).all(|sample| !block.contains(sample) || parts.iter().any(|part| part.contains(sample)))
    };
    let list_samples = |block: &SampleSet| (0..sample_count).filter(|&sample| block.contains(sample)).collect();
    blocks[known.len()..].iter().filter(|block| !is_union(block)).map(list_samples).collect()
}
