//! The passes over all rows, which pick the working set and verify its optimum.

use crate::panels::{self, LANES, Strip};
use crate::simplex::{Simplex, sign};
use crate::vertex::Vertex;
use crate::{Design, Error, Fit, Result};

/// Ties are broken by shifting each response by up to this share of its size.
const TIE_BREAK: f64 = 1e-11;
/// Quantiles of the residuals are judged from about this many rows.
const JUDGED_ROWS: usize = 96;
/// The working set's size as a multiple of the rows that the next move is expected to reach.
const SAFETY: f64 = 4.0;
/// Newton steps pay while the working set would hold over this share of the rows.
const LARGEST_WORKING_SHARE: f64 = 0.1;

/// Finds exact optima. It holds scratch space only, so keep one for each thread.
#[derive(Debug, Clone, Default)]
pub struct Solver {
    vertex: Vertex,
    simplex: Simplex,
    /// The response with its ties broken, and NaN in the padding.
    response: Vec<f64>,
    observed: usize,
    /// NaN for gaps and for the rows of the basis.
    residuals: Vec<f64>,
    /// The sum of the rows outside the basis, each times the sign of its residual.
    pull: Vec<f64>,
    sums: Vec<Strip>,
    judged: Vec<f64>,
    chosen: Vec<usize>,
    /// A fixed pseudo-random number within ±½ for each row.
    jitter: Vec<f64>,
}

impl Solver {
    /// Minimises the sum of absolute residuals over the rows whose response is not NaN.
    pub fn fit(&mut self, design: &Design, response: &[f64]) -> Result<Fit> {
        self.refit(design, response, &[])
    }

    /// As [`Solver::fit`], starting from the [`Fit::basis`] of a similar problem. Any list of rows
    /// leads to an optimum; a good one gets there in few steps or none.
    pub fn refit(&mut self, design: &Design, response: &[f64], basis: &[usize]) -> Result<Fit> {
        if response.len() != design.rows() {
            return Err(Error::Length { rows: design.rows(), responses: response.len() });
        }
        panels::vectorized(
            #[inline(always)]
            || {
                self.prepare(design, response)?;
                let steps = if design.rank() > 0 && self.observed > 0 { self.minimise(design, basis)? } else { 0 };
                self.vertex.settle(&design.axes, response);
                let basis = self.vertex.slots.iter().flatten().copied().collect();
                Ok(Fit { coefficients: design.coefficients(&self.vertex.point), basis, steps })
            },
        )
    }

    #[inline(always)]
    fn prepare(&mut self, design: &Design, response: &[f64]) -> Result<()> {
        self.jitter.extend((self.jitter.len()..response.len()).map(jitter));
        self.judged.clear();
        let spaced = response.iter().step_by(response.len() / 16 + 1);
        self.judged.extend(spaced.map(|value| value.abs()).filter(|&size| size > 0.0));
        let largest = || response.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let typical = order_statistic(&mut self.judged, 0.5).unwrap_or_else(largest);
        let typical = if typical > 0.0 { typical } else { 1e-100 };

        self.response.resize(response.len().next_multiple_of(LANES), 0.0);
        self.response[response.len()..].fill(f64::NAN);
        let (mut observed, mut infinite) = (0, 0);
        for ((shifted, value), jitter) in self.response.iter_mut().zip(response).zip(&self.jitter) {
            *shifted = value + TIE_BREAK * (value.abs() + typical) * jitter;
            observed += usize::from(!value.is_nan());
            infinite += usize::from(value.is_infinite());
        }
        self.observed = observed;
        self.residuals.resize(self.response.len(), 0.0);
        self.vertex.point.clear();
        self.vertex.point.resize(design.rank(), 0.0);
        self.vertex.release();
        if infinite > 0 { Err(Error::NotFinite) } else { Ok(()) }
    }

    #[inline(always)]
    fn minimise(&mut self, design: &Design, basis: &[usize]) -> Result<usize> {
        for &row in basis {
            if self.response.get(row).is_some_and(|value| !value.is_nan()) {
                self.vertex.admit(&design.axes, row);
            }
        }
        if basis.is_empty() {
            self.approach_least_squares(design);
        } else {
            self.vertex.settle(&design.axes, &self.response);
        }
        let loss = self.scan(design, sign);
        self.approach_optimum(design, loss);

        let (mut steps, mut growth) = (0, 1.0);
        while self.vertex.steepest(&self.pull, &[]).is_some() {
            let share = growth * self.working_share(design);
            let whole = share.is_nan() || share > 0.5;
            self.choose_rows(design, if whole { None } else { Some(share) });
            self.simplex.load(&design.axes, &self.vertex, &self.chosen, &self.residuals);
            steps += self.simplex.descend(&mut self.vertex, &mut self.pull)?;
            if whole {
                break;
            }
            self.vertex.settle(&design.axes, &self.response);
            self.scan(design, sign);
            growth *= 2.0;
        }
        Ok(steps)
    }

    /// Without gaps, one step along orthonormal axes reaches the least-squares fit.
    #[inline(always)]
    fn approach_least_squares(&mut self, design: &Design) {
        for _ in 0..if self.observed == design.rows() { 1 } else { 2 } {
            self.scan(design, |residual| if residual.is_nan() { 0.0 } else { residual });
            self.follow_pull(design.rows() as f64 / self.observed as f64);
        }
    }

    /// Newton steps, which take the density of small residuals for the loss's curvature. They give
    /// up the basis, and bring the fit so near that few rows can still change sides.
    #[inline(always)]
    fn approach_optimum(&mut self, design: &Design, mut loss: f64) {
        let fewest_rows = 16.0 * design.rank() as f64;
        loop {
            let share = self.working_share(design);
            if share < LARGEST_WORKING_SHARE || share.min(1.0) * self.observed as f64 <= fewest_rows {
                return;
            }
            let (band, before) = (share.min(0.5), self.vertex.point.clone());
            let width = self.small_residual(band, |_| 1.0);
            self.vertex.release();
            self.follow_pull(width / band * design.rows() as f64 / self.observed as f64);
            let previous = std::mem::replace(&mut loss, self.scan(design, sign));
            if loss.is_nan() || loss >= previous {
                self.vertex.point = before;
                self.scan(design, sign);
                return;
            } else if self.working_share(design) > 0.8 * share {
                return;
            }
        }
    }

    #[inline(always)]
    fn follow_pull(&mut self, factor: f64) {
        self.vertex.point.iter_mut().zip(&self.pull).for_each(|(value, pull)| *value += factor * pull);
    }

    /// Computes the residuals and the pull in one pass, and returns the loss.
    #[inline(always)]
    fn scan(&mut self, design: &Design, force: impl Fn(f64) -> f64) -> f64 {
        self.sums.clear();
        self.sums.resize(design.rank(), Strip([0.0; LANES]));
        let mut losses = [0.0; LANES];
        let lanes = self.response.as_chunks::<LANES>().0.iter().zip(self.residuals.as_chunks_mut::<LANES>().0);
        for (panel, (response, out)) in design.axes.iter().zip(lanes) {
            let fitted = panels::combine(panel, &self.vertex.point);
            let residuals = panels::lanes(|lane| response[lane] - fitted[lane]);
            *out = residuals;
            losses =
                panels::lanes(|lane| losses[lane] + if residuals[lane].is_nan() { 0.0 } else { residuals[lane].abs() });
            panels::accumulate(&mut self.sums, panel, &panels::lanes(|lane| force(residuals[lane])));
        }
        self.pull.clear();
        self.pull.extend(self.sums.iter().map(|sums| panels::total(&sums.0)));
        for &row in self.vertex.slots.iter().flatten() {
            design.axes.add_row_to(&mut self.pull, -force(self.residuals[row]), row);
            self.residuals[row] = f64::NAN;
        }
        panels::total(&losses)
    }

    /// The share of the observed rows to work on. Whatever the noise, about |pull|·√rows rows lie
    /// within reach of the move that would cancel the pull.
    #[inline(always)]
    fn working_share(&self, design: &Design) -> f64 {
        let reached = panels::length(&self.pull) * (design.rows() as f64).sqrt();
        SAFETY * (reached + design.rank() as f64) / self.observed as f64
    }

    /// About the size under which `share` of the weighted residuals lie.
    #[inline(always)]
    fn small_residual(&mut self, share: f64, weight: impl Fn(usize) -> f64) -> f64 {
        let spaced = (0..self.residuals.len()).step_by((self.observed / JUDGED_ROWS) | 1);
        self.judged.clear();
        self.judged.extend(spaced.map(|row| self.residuals[row].abs() * weight(row)).filter(|size| !size.is_nan()));
        // Residuals are evenly dense near 0, so a quantile that is too low to judge is scaled down.
        let judged_share = share.max(0.15);
        order_statistic(&mut self.judged, judged_share).map_or(0.0, |size| size * share / judged_share)
    }

    /// Lists the `share` of the rows outside the basis that are nearest to changing sides, or all.
    #[inline(always)]
    fn choose_rows(&mut self, design: &Design, share: Option<f64>) {
        let limit = share.map_or(f64::INFINITY, |share| self.small_residual(share, |row| design.steadiness[row]));
        self.chosen.clear();
        let panels = self.residuals.as_chunks::<LANES>().0.iter().zip(design.steadiness.as_chunks::<LANES>().0);
        for (index, (residuals, steadiness)) in panels.enumerate() {
            let mut near = 0u32;
            for lane in 0..LANES {
                near |= u32::from(residuals[lane].abs() * steadiness[lane] <= limit) << lane;
            }
            while near != 0 {
                self.chosen.push(index * LANES + near.trailing_zeros() as usize);
                near &= near - 1;
            }
        }
    }
}

/// The value with `share` of the others under it. No value may be negative.
fn order_statistic(sizes: &mut [f64], share: f64) -> Option<f64> {
    let index = (share * sizes.len() as f64) as usize;
    (index < sizes.len()).then(|| *sizes.select_nth_unstable_by_key(index, |size| size.to_bits()).1)
}

/// A hash of the row within ±½. No regular design can fit it, as one could an even sequence.
fn jitter(row: usize) -> f64 {
    let scramble = |bits: u64| (bits ^ (bits >> 29)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    scramble(scramble(scramble(row as u64 + 1))) as f64 / u64::MAX as f64 - 0.5
}
