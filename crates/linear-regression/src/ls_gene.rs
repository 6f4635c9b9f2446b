//! LSimpute by genes.

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
use genefill_neighbors::{Found, Line, Metric, Neighbors, Search};

/// The ε of equation 3.4 of the thesis, which keeps a perfect correlation's weight finite.
const EPSILON: f64 = 1e-6;

/// LSimpute by genes (Bø 2004): a simple regression on each of the most correlated features that
/// have the gap's sample, averaged with weights `(r² / (1 - r² + ε))²`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LsGene {
    /// Donors for each gap.
    pub neighbors: usize,
}

impl Default for LsGene {
    fn default() -> Self {
        Self { neighbors: 10 }
    }
}

impl LsGene {
    /// [`Imputer::estimate`], and for each gap the largest |r| among its donors, or 0 without any.
    pub fn estimate_with_correlations(&self, matrix: &Matrix, context: &Context) -> Result<(Estimates, Vec<f64>)> {
        let search = Search::new(matrix, Metric::Correlation, self.neighbors);
        let Found { per_gap, probed_share } =
            search.run(context, (f64::NAN, 0.0), Vec::new, |lines, row, neighbors, out| {
                match crate::constant(matrix.row(row)) {
                    Some(value) => out.fill((value, 1.0)),
                    None => regress(matrix, row, neighbors, lines, out),
                }
            })?;
        let (per_gap, correlations) = per_gap.into_iter().unzip();
        let estimates = Found { per_gap, probed_share }.into_estimates(Cause::TooLittleOverlap);
        Ok((estimates.with("neighbors", self.neighbors), correlations))
    }
}

impl Imputer for LsGene {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        Ok(self.estimate_with_correlations(matrix, context)?.0)
    }
}

fn regress(matrix: &Matrix, row: usize, neighbors: &Neighbors, lines: &mut Vec<Option<Line>>, out: &mut [(f64, f64)]) {
    lines.clear();
    lines.resize(neighbors.candidates().len(), None);
    for (gap, (out, &sample)) in out.iter_mut().zip(matrix.gaps().in_row(row)).enumerate() {
        let (mut sum, mut total, mut best) = (0.0, 0.0, 0.0f64);
        for &chosen in neighbors.chosen(gap) {
            let donor = matrix.row(neighbors.candidates()[chosen as usize].row);
            let line = &mut lines[chosen as usize];
            if line.is_none() {
                *line = Line::fit(matrix.row(row), donor);
            }
            let Some(line) = line else { continue };
            let weight = (line.r_squared / (1.0 - line.r_squared + EPSILON)).powi(2);
            sum += weight * line.predict(donor[sample as usize]);
            total += weight;
            best = best.max(line.r_squared);
        }
        *out = (sum / total, best.sqrt());
    }
}
