//! Many points gathered on a fine grid, so that a query costs the same however many there are.
//!
//! Each point is spread over its four nearest nodes with the weights of cubic interpolation. A sum
//! of any smooth kernel over the nodes then equals its sum over the points to about five digits.

use pulp::Simd;

use crate::gauss;

/// Nodes for each unit of position.
const DENSITY: usize = 16;
/// The grid runs this many units each way from 0.
const EXTENT: usize = 96;
const NODES: usize = 2 * EXTENT * DENSITY;
/// A query sums over this many nodes: six units each way, where a weight is 2⁻³⁶.
const WINDOW: usize = 12 * DENSITY;
/// Under this total weight, no point is near enough for the interpolation to be accurate.
const LEAST_WEIGHT: f32 = 1.0 / 64.0;

#[derive(Debug, Clone, Default)]
pub(crate) struct Grid {
    positions: Vec<f32>,
    masses: Vec<f32>,
    heights: Vec<f32>,
}

impl Grid {
    /// Whether filling a grid and querying it costs less than meeting every point each time.
    pub(crate) fn pays(points: usize, queries: usize) -> bool {
        queries * points > 16 * points + NODES / 2 + 2 * WINDOW * queries
    }

    #[inline(always)]
    pub(crate) fn fill(&mut self, x: &[f32], y: &[f32]) {
        if self.positions.is_empty() {
            self.positions.extend((0..NODES).map(|node| node as f32 / DENSITY as f32 - EXTENT as f32));
        }
        for sums in [&mut self.masses, &mut self.heights] {
            sums.clear();
            sums.resize(NODES, 0.0);
        }
        for (&x, &y) in x.iter().zip(y) {
            let below = (x * DENSITY as f32).floor();
            let t = x * DENSITY as f32 - below;
            // Points off the grid land on its ends, which no window reaches.
            let first = (below + (NODES / 2 - 1) as f32).clamp(0.0, (NODES - 4) as f32) as usize;
            let (masses, heights) = (&mut self.masses[first..][..4], &mut self.heights[first..][..4]);
            for (node, [a, b, c, scale]) in LAGRANGE.into_iter().enumerate() {
                let share = (t - a) * (t - b) * (t - c) * scale;
                masses[node] += share;
                heights[node] += share * y;
            }
        }
    }

    /// As [`gauss::weighted_mean`]; `None` near the grid's ends or far from every point.
    #[inline(always)]
    pub(crate) fn weighted_mean<S: Simd>(&self, simd: S, query: f32) -> Option<f32> {
        let first = (query * DENSITY as f32 + ((NODES - WINDOW) / 2) as f32) as usize;
        if !(4..NODES - WINDOW - 4).contains(&first) {
            return None;
        }
        let window = first..first + WINDOW;
        let (positions, masses, heights) =
            (&self.positions[window.clone()], &self.masses[window.clone()], &self.heights[window]);
        let (total, sum) = gauss::weighted_sums(simd, positions, masses, heights, query);
        (total >= LEAST_WEIGHT).then(|| sum / total)
    }
}

/// For each of the nodes at -1, 0, 1 and 2: the other three, and the factor that makes their
/// polynomial 1 at this one.
const LAGRANGE: [[f32; 4]; 4] =
    [[0.0, 1.0, 2.0, -1.0 / 6.0], [-1.0, 1.0, 2.0, 0.5], [-1.0, 0.0, 2.0, -0.5], [-1.0, 0.0, 1.0, 1.0 / 6.0]];
