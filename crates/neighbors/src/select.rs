//! From a target's scores to the exact nearest donors of each of its gaps.

use genefill_numerics::simd::vectorized;

use crate::lowest::{ALL, Lowest};
use crate::metric::Metric;
use crate::panel::{Lanes, Panel, Table, WIDTH};

const UNSEEN: u32 = u32::MAX;

/// A feature that can lend values to a target.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbor {
    /// Its row.
    pub row: usize,
    /// How unlike the target it is, by the search's [`Metric`].
    pub dissimilarity: f64,
}

/// The nearest donors of each gap of one target.
#[derive(Debug, Clone, Default)]
pub struct Neighbors {
    candidates: Vec<Neighbor>,
    chosen: Vec<u32>,
    spans: Vec<(usize, usize)>,
}

impl Neighbors {
    /// Every donor of any gap, among others. Gaps share most of their donors, so work that
    /// depends on the donor alone is best done once for each of these.
    pub fn candidates(&self) -> &[Neighbor] {
        &self.candidates
    }

    /// The donors of the target's `gap`-th gap as positions in [`Neighbors::candidates`], nearest first.
    #[inline]
    pub fn chosen(&self, gap: usize) -> &[u32] {
        let (start, end) = self.spans[gap];
        &self.chosen[start..end]
    }

    /// The donors of the target's `gap`-th gap, nearest first.
    #[inline]
    pub fn of_gap(&self, gap: usize) -> impl ExactSizeIterator<Item = Neighbor> + Clone {
        self.chosen(gap).iter().map(|&index| self.candidates[index as usize])
    }
}

/// What every target of a search asks for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Demand {
    pub(crate) metric: Metric,
    /// Donors for each gap.
    pub(crate) neighbors: usize,
    /// The share of the donors' cells that are gaps.
    pub(crate) gap_rate: f64,
}

impl Demand {
    /// So many of the nearest features nearly always hold enough donors for a gap.
    fn shortlist(&self) -> usize {
        let (neighbors, gap_rate) = (self.neighbors as f64, self.gap_rate.min(0.8));
        ((neighbors + 3.0 * (neighbors * gap_rate).sqrt()) / (1.0 - gap_rate)).ceil() as usize + 2
    }
}

/// One target with its scores.
pub(crate) struct Scored<'a> {
    pub(crate) row: usize,
    pub(crate) values: &'a [f64],
    pub(crate) gaps: &'a [u32],
    pub(crate) scores: &'a [Lanes],
    pub(crate) panels: &'a [&'a Panel],
    /// The least true dissimilarity of a donor that scores above the argument.
    pub(crate) floor: &'a dyn Fn(f32) -> f64,
}

impl Scored<'_> {
    /// The donor at this position of the scores, infinitely unlike the target if it cannot serve.
    fn measure(&self, slot: usize, donors: Table<'_>, metric: Metric) -> Neighbor {
        let row = self.panels[slot / WIDTH].rows[slot % WIDTH] as usize;
        let measured = if row == self.row { None } else { metric.dissimilarity(self.values, donors.row(row)) };
        Neighbor { row, dissimilarity: measured.unwrap_or(f64::INFINITY) }
    }
}

/// Scratch space that serves one target after another.
#[derive(Default)]
pub(crate) struct Selector {
    pub(crate) neighbors: Neighbors,
    lowest: Lowest,
    /// For each position in the scores, the donor's position among the candidates.
    seen: Vec<u32>,
    slots: Vec<u32>,
    /// The bits of the dissimilarity, the row and the candidate, ascending.
    ranked: Vec<(u64, u32, u32)>,
    masked: Vec<Lanes>,
    unserved: Vec<usize>,
}

impl Selector {
    /// Fills `self.neighbors`. Equally near donors are taken in the order of their scores' positions.
    pub(crate) fn select(&mut self, target: &Scored<'_>, donors: Table<'_>, demand: Demand) {
        self.slots.drain(..).for_each(|slot| self.seen[slot as usize] = UNSEEN);
        self.seen.resize(self.seen.len().max(target.scores.len() * WIDTH), UNSEEN);
        self.neighbors.candidates.clear();
        self.neighbors.chosen.clear();
        self.neighbors.spans.clear();
        self.unserved.clear();

        let exhausted = self.rank(target, target.scores, demand.shortlist(), donors, demand.metric);
        for (gap, &sample) in target.gaps.iter().enumerate() {
            let span = match self.neighbors.spans.first() {
                Some(&shared) if demand.gap_rate == 0.0 => shared,
                _ => self.choose(sample, donors, demand.neighbors),
            };
            self.neighbors.spans.push(span);
            if span.1 - span.0 < demand.neighbors && !exhausted {
                self.unserved.push(gap);
            }
        }
        for index in 0..self.unserved.len() {
            let gap = self.unserved[index];
            self.neighbors.spans[gap] = match index {
                1.. if demand.gap_rate == 0.0 => self.neighbors.spans[0],
                _ => self.serve(target, target.gaps[gap], donors, demand),
            };
        }
    }

    /// Searches again for one gap, among only the donors that have its sample.
    fn serve(&mut self, target: &Scored<'_>, sample: u32, donors: Table<'_>, demand: Demand) -> (usize, usize) {
        let mut masked = std::mem::take(&mut self.masked);
        masked.resize(target.scores.len(), Lanes::ZERO);
        vectorized(
            #[inline(always)]
            || {
                for ((masked, scores), panel) in masked.iter_mut().zip(target.scores).zip(target.panels) {
                    let present = &panel.columns[sample as usize].present;
                    for lane in 0..WIDTH {
                        masked.0[lane] = if present.0[lane] > 0.0 { scores.0[lane] } else { f32::INFINITY };
                    }
                }
            },
        );
        let mut wanted = demand.neighbors + 2;
        loop {
            let exhausted = self.rank(target, &masked, wanted, donors, demand.metric);
            let (start, end) = self.choose(sample, donors, demand.neighbors);
            if end - start == demand.neighbors || exhausted {
                self.masked = masked;
                return (start, end);
            }
            self.neighbors.chosen.truncate(start);
            wanted *= 3;
        }
    }

    /// Measures about `wanted` donors exactly and ranks those that no other can precede. Returns
    /// whether no comparable donor is left.
    fn rank(
        &mut self,
        target: &Scored<'_>,
        scores: &[Lanes],
        wanted: usize,
        donors: Table<'_>,
        metric: Metric,
    ) -> bool {
        self.ranked.clear();
        let (cutoff, slots) = self.lowest.find(scores, wanted);
        let certain = if cutoff == ALL { f64::MAX } else { (target.floor)(cutoff) };
        let (mut exhausted, mut identical) = (cutoff == ALL, 0);
        let candidates = &mut self.neighbors.candidates;
        for &slot in slots {
            let seen = &mut self.seen[slot as usize];
            if *seen == UNSEEN {
                *seen = candidates.len() as u32;
                self.slots.push(slot);
                candidates.push(target.measure(slot as usize, donors, metric));
            }
            let Neighbor { row, dissimilarity } = candidates[*seen as usize];
            if dissimilarity <= certain {
                self.ranked.push((dissimilarity.to_bits(), row as u32, *seen));
            }
            // Nothing beats a perfect match, so thousands of them need not be measured.
            identical += usize::from(dissimilarity == 0.0);
            if identical == wanted {
                self.ranked.retain(|entry| entry.0 == 0);
                exhausted = false;
                break;
            }
        }
        self.ranked.sort_by_key(|entry| entry.0);
        exhausted
    }

    /// Appends the first `count` ranked donors that have `sample`, and returns where they stand.
    fn choose(&mut self, sample: u32, donors: Table<'_>, count: usize) -> (usize, usize) {
        let chosen = &mut self.neighbors.chosen;
        let start = chosen.len();
        chosen.resize(start + count.min(self.ranked.len()), 0);
        let mut end = start;
        for &(_, row, candidate) in &self.ranked {
            let Some(place) = chosen.get_mut(end) else { break };
            *place = candidate;
            end += usize::from(!donors.values[row as usize * donors.samples + sample as usize].is_nan());
        }
        chosen.truncate(end);
        (start, end)
    }
}
