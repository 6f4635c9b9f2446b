//! Finds the lowest of many scores without sorting them.

use genefill_numerics::simd::vectorized;

use crate::dense::{for_each_within, of_rank};
use crate::panel::{Lanes, WIDTH};

/// The cutoff that admits every comparable donor.
pub(crate) const ALL: f32 = f32::MAX;

/// Scratch space for the search of the lowest scores.
///
/// Scores are compared by their bits. None is negative, so that keeps their order, puts NaN last,
/// and vectorises better.
#[derive(Default)]
pub(crate) struct Lowest {
    minima: Vec<[u32; WIDTH]>,
    slots: Vec<u32>,
}

impl Lowest {
    /// A cutoff, and the positions of all scores up to it: `wanted` or somewhat more, unless the
    /// cutoff is [`ALL`].
    pub(crate) fn find(&mut self, scores: &[Lanes], wanted: usize) -> (f32, &[u32]) {
        let cutoff = vectorized(
            #[inline(always)]
            || {
                let cutoff = self.cutoff(scores, wanted.max(1));
                self.collect(scores, cutoff);
                cutoff
            },
        );
        (f32::from_bits(cutoff), &self.slots)
    }

    /// Deals the scores into groups. The `wanted` lowest of the groups' minima are that many scores.
    #[inline(always)]
    fn cutoff(&mut self, scores: &[Lanes], wanted: usize) -> u32 {
        if wanted >= scores.len() * WIDTH {
            return ALL.to_bits();
        }
        let groups = (3 * wanted).div_ceil(WIDTH).min(scores.len());
        self.minima.clear();
        for group in 0..groups {
            let mut minima = [ALL.to_bits(); WIDTH];
            for scores in scores[group..].iter().step_by(groups) {
                for (least, score) in minima.iter_mut().zip(&scores.0) {
                    *least = score.to_bits().min(*least);
                }
            }
            self.minima.push(minima);
        }
        of_rank(self.minima.as_flattened(), wanted)
    }

    #[inline(always)]
    fn collect(&mut self, scores: &[Lanes], cutoff: u32) {
        self.slots.clear();
        for (panel, scores) in scores.iter().enumerate() {
            let bits = scores.0.map(f32::to_bits);
            if bits.iter().fold(u32::MAX, |least, &score| least.min(score)) <= cutoff {
                for_each_within(
                    &bits,
                    cutoff,
                    #[inline(always)]
                    |lane| self.slots.push((panel * WIDTH + lane) as u32),
                );
            }
        }
    }
}
