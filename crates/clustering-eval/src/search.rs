//! PAM's search for medoids: BUILD, then SWAP.
//!
//! As in FasterPAM (Schubert and Rousseeuw 2021), the cost after a swap is split into a part that
//! depends on the new medoid alone and a part for the medoid that leaves, so one pass over the
//! distances prices every swap. Both parts are kept between steps, and only points whose two
//! nearest medoids changed are read again. That makes it cheap to take the best swap each time,
//! so the search ends where the original PAM does.

use genefill_core::{Context, Result};
use genefill_numerics::simd;
use rayon::prelude::*;

use crate::points::Distances;

/// Candidates whose sums one thread updates at a time.
const BLOCK: usize = 1024;

/// A gain below this share of the cost is rounding in the single-precision distances.
const LEAST_GAIN: f64 = 1e-8;

/// A point's nearest medoid, and its distances to the nearest two.
#[derive(Clone, Copy, PartialEq)]
struct Nearest {
    slot: usize,
    first: f32,
    second: f32,
}

impl Nearest {
    /// Adds nothing to any sum.
    const UNCOUNTED: Self = Self { slot: 0, first: 0.0, second: 0.0 };
    const NO_MEDOID: Self = Self { slot: 0, first: f32::INFINITY, second: f32::INFINITY };
}

/// The costs for one block of candidates.
#[derive(Clone)]
struct Costs {
    /// The cost if the candidate joins the medoids.
    joined: Vec<f64>,
    /// For each medoid, what it adds to that cost by leaving.
    leaving: Vec<Vec<f64>>,
}

impl Costs {
    /// Replaces what one point adds to the costs.
    #[inline(always)]
    fn update(&mut self, distances: &[f32], old: Nearest, new: Nearest) {
        let capped = |distance: f32, cap: f32| if distance < cap { distance } else { cap };
        let loss = |distance: f32, at: Nearest| f64::from(capped(distance, at.second) - capped(distance, at.first));
        if old.first != new.first {
            for (cost, &distance) in self.joined.iter_mut().zip(distances) {
                *cost += f64::from(capped(distance, new.first)) - f64::from(capped(distance, old.first));
            }
        }
        if let Ok([from, to]) = self.leaving.get_disjoint_mut([old.slot, new.slot]) {
            for ((from, to), &distance) in from.iter_mut().zip(to).zip(distances) {
                *from -= loss(distance, old);
                *to += loss(distance, new);
            }
        } else {
            for (cost, &distance) in self.leaving[new.slot].iter_mut().zip(distances) {
                *cost += loss(distance, new) - loss(distance, old);
            }
        }
    }
}

/// A set of medoids, with the cost of every way to extend or change it.
#[derive(Clone)]
struct Search<'a> {
    distances: &'a Distances,
    medoids: Vec<usize>,
    nearest: Vec<Nearest>,
    blocks: Vec<Costs>,
}

/// PAM's medoids for each of `counts`. BUILD is greedy, so all counts share it.
pub(crate) fn medoids(distances: &Distances, counts: &[usize], context: &Context) -> Result<Vec<Vec<usize>>> {
    let most = counts.iter().copied().max().unwrap_or(0);
    let mut found = vec![Vec::new(); counts.len()];
    let mut built = Search::new(distances, most.max(1));
    for count in 1..=most {
        context.check()?;
        built.add_best();
        for (medoids, _) in found.iter_mut().zip(counts).filter(|(_, wanted)| **wanted == count) {
            let mut search = built.clone();
            while search.swap_best() {
                context.check()?;
            }
            *medoids = search.medoids;
        }
    }
    Ok(found)
}

impl<'a> Search<'a> {
    fn new(distances: &'a Distances, slots: usize) -> Self {
        let block = |first: usize| {
            let zeros = vec![0.0; BLOCK.min(distances.points - first)];
            Costs { leaving: vec![zeros.clone(); slots], joined: zeros }
        };
        let blocks = (0..distances.points).step_by(BLOCK).map(block).collect();
        let nearest = vec![Nearest::UNCOUNTED; distances.points];
        let mut search = Self { distances, medoids: Vec::new(), nearest, blocks };
        search.refresh();
        search
    }

    fn add_best(&mut self) {
        self.medoids.push(self.cheapest(None).1);
        self.refresh();
    }

    /// Makes the best swap, if it gains anything.
    fn swap_best(&mut self) -> bool {
        let current: f64 = self.nearest.iter().map(|nearest| f64::from(nearest.first)).sum();
        let swaps = (0..self.medoids.len()).map(|slot| (slot, self.cheapest(Some(slot))));
        let Some((slot, (cost, candidate))) = swaps.min_by(|a, b| a.1.0.total_cmp(&b.1.0)) else { return false };
        // The true cost must fall as well, so that rounding in the running sums cannot cause a cycle.
        if cost >= current * (1.0 - LEAST_GAIN) || self.cost_after(slot, candidate) >= current {
            return false;
        }
        self.medoids[slot] = candidate;
        self.refresh();
        true
    }

    fn cost_after(&self, slot: usize, candidate: usize) -> f64 {
        let others = |nearest: &Nearest| if nearest.slot == slot { nearest.second } else { nearest.first };
        self.nearest.iter().zip(self.distances.row(candidate)).map(|(near, &to)| f64::from(others(near).min(to))).sum()
    }

    /// The least cost, and the candidate that gives it, by joining or by taking a medoid's slot.
    fn cheapest(&self, slot: Option<usize>) -> (f64, usize) {
        let mut best = (f64::INFINITY, 0);
        for (block, costs) in self.blocks.iter().enumerate() {
            for (offset, joined) in costs.joined.iter().enumerate() {
                let cost = joined + slot.map_or(0.0, |slot| costs.leaving[slot][offset]);
                let candidate = block * BLOCK + offset;
                if cost < best.0 && !self.medoids.contains(&candidate) {
                    best = (cost, candidate);
                }
            }
        }
        best
    }

    /// Brings `nearest` and the costs in line with the medoids.
    fn refresh(&mut self) {
        let distances = self.distances;
        let mut nearest = vec![Nearest::NO_MEDOID; distances.points];
        for (slot, &medoid) in self.medoids.iter().enumerate() {
            for (nearest, &distance) in nearest.iter_mut().zip(distances.row(medoid)) {
                if distance < nearest.first {
                    *nearest = Nearest { slot, first: distance, second: nearest.first };
                } else {
                    nearest.second = nearest.second.min(distance);
                }
            }
        }
        let old = std::mem::replace(&mut self.nearest, nearest);
        let new = &self.nearest;
        let changed: Vec<usize> = (0..distances.points).filter(|&point| old[point] != new[point]).collect();
        self.blocks.par_iter_mut().enumerate().for_each(|(block, costs)| {
            simd::vectorized(
                #[inline(always)]
                || {
                    for &point in &changed {
                        costs.update(&distances.row(point)[block * BLOCK..], old[point], new[point]);
                    }
                },
            );
        });
    }
}
