//! The distances from queries to the points of the lists that they meet.

use genefill_numerics::simd::vectorized;

use super::{NOBODY, Nearness, Points, square};

/// The products of this many queries with this many points fill the vector registers.
pub(super) const QUERIES: usize = 6;
pub(super) const PANEL: usize = 16;

/// A query's pass over a list, and the panel at which its distances start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Visit {
    pub(super) list: usize,
    pub(super) query: usize,
    pub(super) start: usize,
}

impl Points {
    /// Writes the distances of the `visits`, which are in the order of their lists.
    pub(super) fn measure(&self, queries: &[f32], visits: &[Visit], out: &mut [[u32; PANEL]]) {
        let dimensions = self.dimensions;
        let size = |query: &[f32]| match self.nearness {
            Nearness::Distance => square(query),
            Nearness::Angle => square(query).max(f32::MIN_POSITIVE).recip(),
        };
        let sizes: Vec<f32> = queries.chunks_exact(dimensions).map(size).collect();
        let mut tiles: Vec<[f32; QUERIES]> = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                for visits in visits.chunk_by(|a, b| a.list == b.list) {
                    tiles.resize(visits.len().div_ceil(QUERIES) * dimensions, [0.0; QUERIES]);
                    for (place, visit) in visits.iter().enumerate() {
                        let query = &queries[visit.query * dimensions..][..dimensions];
                        for (tile, &value) in tiles[place / QUERIES * dimensions..].iter_mut().zip(query) {
                            tile[place % QUERIES] = value;
                        }
                    }
                    for (offset, panel) in self.lists[visits[0].list].clone().enumerate() {
                        let points = &self.panels[panel * dimensions..][..dimensions];
                        let (nearness, squares) = (self.nearness, self.squares[panel]);
                        let mut unused = self.members[panel];
                        unused.iter_mut().for_each(|member| *member = if *member == NOBODY { u32::MAX } else { 0 });
                        for (tile, visits) in tiles.chunks_exact(dimensions).zip(visits.chunks(QUERIES)) {
                            for (products, visit) in tile_products(tile, points).iter().zip(visits) {
                                out[visit.start + offset] =
                                    distances(nearness, products, sizes[visit.query], &squares, &unused);
                            }
                        }
                    }
                }
            },
        );
    }
}

/// The bits of the distances to a panel's points, from their `products` with a query and their `squares`. The
/// query's `size` is its square, or for angles the inverse of that. No distance is negative or NaN, so the bits
/// sort as the distances do; the `unused` places have all bits set, and come last.
#[inline(always)]
fn distances(
    nearness: Nearness,
    products: &[f32; PANEL],
    size: f32,
    squares: &[f32; PANEL],
    unused: &[u32; PANEL],
) -> [u32; PANEL] {
    let mut bits = [0; PANEL];
    for point in 0..PANEL {
        let distance = match nearness {
            Nearness::Distance => size + squares[point] - 2.0 * products[point],
            Nearness::Angle => 1.0 - products[point] * products[point] * size,
        };
        bits[point] = if distance > 0.0 { distance } else { 0.0 }.to_bits() | unused[point];
    }
    bits
}

#[inline(always)]
fn tile_products(queries: &[[f32; QUERIES]], panel: &[[f32; PANEL]]) -> [[f32; PANEL]; QUERIES] {
    let mut sums = [[0.0f32; PANEL]; QUERIES];
    for (queries, points) in queries.iter().zip(panel) {
        for query in 0..QUERIES {
            for point in 0..PANEL {
                sums[query][point] = queries[query].mul_add(points[point], sums[query][point]);
            }
        }
    }
    sums
}
