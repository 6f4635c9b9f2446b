//! The nearest of many complete points, in single precision.

mod distances;
mod k_means;
mod select;

use std::ops::Range;

use genefill_core::Random;
pub use k_means::Partition;
pub(crate) use select::for_each_within;
pub use select::of_rank;
use serde::{Deserialize, Serialize};

use self::distances::{PANEL, Visit};
use self::select::Selector;
use crate::clusters::group;

/// Stands for the point in an unused place of a panel.
const NOBODY: u32 = u32::MAX;

/// An index has lists of about this many points, from this many steps of k-means.
const LIST_SIZE: usize = 128;
const INDEX_STEPS: usize = 4;

/// An exact search serves as many queries at a time as there are dimensions, within these limits.
/// With few dimensions their distances should stay in the cache, and with many the points.
const QUERIES_AT_A_TIME: (usize, usize) = (24, 96);

/// What makes two points near.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Nearness {
    /// A small squared Euclidean distance.
    Distance,
    /// A small squared sine of the angle between their lines through the origin.
    Angle,
}

/// A point that was found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Near {
    /// Its place among the points.
    pub index: usize,
    /// Its squared distance or squared sine.
    pub distance: f32,
}

/// Points to search among.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Points {
    nearness: Nearness,
    count: usize,
    dimensions: usize,
    /// By panel and dimension. A general product would lay the points out so for every few queries.
    panels: Vec<[f32; PANEL]>,
    /// By panel: each point's squared length, and its place among the points.
    squares: Vec<[f32; PANEL]>,
    members: Vec<[u32; PANEL]>,
    /// The panels of each list. Without an index, one list holds all.
    lists: Vec<Range<usize>>,
    index: Option<Box<Index>>,
}

/// An inverted-file index (Sivic and Zisserman 2003): a query meets the lists whose centres are nearest.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Index {
    centres: Points,
    /// About how many points a query meets.
    reach: usize,
}

/// Reusable storage for [`Points::search`].
#[derive(Debug, Default)]
pub struct Scratch {
    visits: Vec<Visit>,
    /// The panels that the queries meet, one query after another, and where each query's end.
    met: Vec<u32>,
    ends: Vec<usize>,
    /// The bits of the distances to the points of those panels.
    distances: Vec<[u32; PANEL]>,
    selector: Selector,
    for_centres: Option<Box<Scratch>>,
}

impl Points {
    /// Takes `dimensions` coordinates for each point, for an exact search.
    pub fn new(coordinates: &[f32], dimensions: usize, nearness: Nearness) -> Self {
        let all = Vec::from_iter(0..(coordinates.len() / dimensions.max(1)) as u32);
        Self::in_lists(coordinates, dimensions.max(1), nearness, &[all])
    }

    /// The same for a search in which a query meets only about `reach` points, from the clusters
    /// nearest to it.
    pub fn within_reach(
        coordinates: &[f32],
        dimensions: usize,
        nearness: Nearness,
        reach: usize,
        random: &mut Random,
    ) -> Self {
        let count = coordinates.len() / dimensions.max(1);
        if count <= reach || dimensions == 0 {
            return Self::new(coordinates, dimensions, nearness);
        }
        let lists = count.div_ceil(LIST_SIZE);
        let Partition { centres, labels } =
            Partition::of(coordinates, dimensions, nearness, lists, INDEX_STEPS, random);
        let members = group(&Vec::from_iter(0..count), &labels, lists);
        Self {
            index: Some(Box::new(Index { centres, reach })),
            ..Self::in_lists(coordinates, dimensions, nearness, &members)
        }
    }

    fn in_lists(coordinates: &[f32], dimensions: usize, nearness: Nearness, lists: &[Vec<u32>]) -> Self {
        let padded = |chunk: &[u32]| std::array::from_fn(|lane| chunk.get(lane).copied().unwrap_or(NOBODY));
        let members: Vec<[u32; PANEL]> = lists.iter().flat_map(|list| list.chunks(PANEL).map(padded)).collect();
        let mut panels = vec![[0.0; PANEL]; members.len() * dimensions];
        let mut squares = vec![[0.0; PANEL]; members.len()];
        for ((members, panel), squares) in members.iter().zip(panels.chunks_exact_mut(dimensions)).zip(&mut squares) {
            for (lane, &member) in members.iter().enumerate().filter(|&(_, &member)| member != NOBODY) {
                let point = &coordinates[member as usize * dimensions..][..dimensions];
                squares[lane] = square(point);
                let length = if nearness == Nearness::Angle { length(point) } else { 1.0 };
                panel.iter_mut().zip(point).for_each(|(lanes, value)| lanes[lane] = value / length);
            }
        }
        let mut end = 0;
        let panels_of = |list: &Vec<u32>| {
            let start = end;
            end += list.len().div_ceil(PANEL);
            start..end
        };
        let lists = lists.iter().map(panels_of).collect();
        Self {
            nearness,
            count: coordinates.len() / dimensions,
            dimensions,
            panels,
            squares,
            members,
            lists,
            index: None,
        }
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Calls `visit(query, found)` with each query's `count` nearest points, the farthest of them
    /// last. A query never finds the point `own(query)`. Pass many queries at a time: through an
    /// index, only those that meet the same list share the work.
    pub fn search(
        &self,
        queries: &[f32],
        count: usize,
        own: impl Fn(usize) -> Option<usize>,
        scratch: &mut Scratch,
        mut visit: impl FnMut(usize, &mut [Near]),
    ) {
        let step = match &self.index {
            Some(_) => queries.len().div_ceil(self.dimensions).max(1),
            None => {
                self.dimensions.clamp(QUERIES_AT_A_TIME.0, QUERIES_AT_A_TIME.1).next_multiple_of(distances::QUERIES)
            }
        };
        for (queries, first) in queries.chunks(step * self.dimensions).zip((0..).step_by(step)) {
            self.plan(queries, scratch);
            self.measure(queries, &scratch.visits, &mut scratch.distances);
            let mut start = 0;
            for (query, &end) in (first..).zip(&scratch.ends) {
                let member = |slot: usize| self.members[scratch.met[start + slot / PANEL] as usize][slot % PANEL];
                let distances = scratch.distances[start..end].as_flattened();
                visit(query, scratch.selector.nearest(distances, member, count, own(query)));
                start = end;
            }
        }
    }

    /// Decides which lists each query meets, and makes room for the distances.
    fn plan(&self, queries: &[f32], scratch: &mut Scratch) {
        let Scratch { visits, met, ends, distances, for_centres, .. } = scratch;
        visits.clear();
        met.clear();
        ends.clear();
        let mut meet = |query: usize, lists: &[Near], reach: usize| {
            let start = met.len();
            for list in lists.iter().map(|near| near.index) {
                visits.push(Visit { list, query, start: met.len() });
                met.extend(self.lists[list].clone().map(|panel| panel as u32));
                if (met.len() - start) * PANEL >= reach {
                    break;
                }
            }
            ends.push(met.len());
        };
        match &self.index {
            Some(index) => index.centres.search_plainly(
                queries,
                // Lists differ in size, so twice the average number are at hand.
                2 * index.reach.div_ceil(LIST_SIZE),
                for_centres.get_or_insert_default(),
                &mut |query, lists| {
                    lists.sort_unstable_by_key(|near| (near.distance.to_bits(), near.index));
                    meet(query, lists, index.reach);
                },
            ),
            None => (0..queries.len() / self.dimensions)
                .for_each(|query| meet(query, &[Near { index: 0, distance: 0.0 }], usize::MAX)),
        }
        visits.sort_unstable();
        distances.resize(distances.len().max(met.len()), [0; PANEL]);
    }

    /// [`Points::search`] for queries that are not among the points.
    fn search_plainly(
        &self,
        queries: &[f32],
        count: usize,
        scratch: &mut Scratch,
        visit: &mut dyn FnMut(usize, &mut [Near]),
    ) {
        self.search(queries, count, |_| None, scratch, visit);
    }
}

fn square(point: &[f32]) -> f32 {
    point.iter().map(|value| value * value).sum()
}

/// Never 0, so that it can divide.
fn length(point: &[f32]) -> f32 {
    square(point).sqrt().max(f32::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use genefill_core::Context;
    use genefill_simulation::Simulation;

    use super::*;

    #[test]
    fn the_nearest_are_those_of_a_full_sort() {
        let points: Vec<f32> =
            Simulation::new(1000, 7, 1).complete().unwrap().values().iter().map(|&value| value as f32).collect();
        let point = |index: usize| &points[index * 7..][..7];
        for (nearness, count) in [(Nearness::Distance, 20), (Nearness::Angle, 20), (Nearness::Distance, 5000)] {
            let naive = |a: &[f32], b: &[f32]| match nearness {
                Nearness::Distance => a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>(),
                Nearness::Angle => {
                    1.0 - a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>().powi(2) / (square(a) * square(b))
                }
            };
            Points::new(&points, 7, nearness).search(
                &points[..70],
                count,
                Some,
                &mut Scratch::default(),
                |query, found| {
                    let mut expected: Vec<usize> = (0..1000).filter(|&other| other != query).collect();
                    expected.sort_by(|&a, &b| naive(point(query), point(a)).total_cmp(&naive(point(query), point(b))));
                    expected.truncate(count);
                    assert_eq!(found.last().map(|near| near.index), expected.last().copied());
                    expected.sort_unstable();
                    found.sort_unstable_by_key(|near| near.index);
                    assert!(found.iter().map(|near| near.index).eq(expected));
                },
            );
        }
    }

    #[test]
    fn an_index_finds_most_of_the_nearest_among_a_fifth_of_the_points() {
        let matrix = Simulation::new(5000, 16, 1).complete().unwrap();
        let points: Vec<f32> = matrix.values().iter().map(|&value| value as f32).collect();
        for nearness in [Nearness::Distance, Nearness::Angle] {
            let nearest = |among: Points, queries: usize| {
                let mut all = Vec::new();
                among.search(&points[..queries * 16], 10, Some, &mut Scratch::default(), |query, found| {
                    all.extend(found.iter().map(|near| (query, near.index, near.distance.to_bits())));
                });
                all
            };
            let indexed = Points::within_reach(&points, 16, nearness, 1000, &mut Context::default().random("test"));
            assert!(indexed.index.is_some());
            let found = nearest(indexed.clone(), 200);
            let exact = nearest(Points::new(&points, 16, nearness), 200);
            let shared = exact.iter().filter(|near| found.contains(near)).count();
            assert!(found.len() == 2000 && shared > 1800, "{nearness:?} finds {shared}");
            // What a query finds does not depend on the queries beside it.
            assert_eq!(nearest(indexed, 7), found[..70]);
        }
    }
}
