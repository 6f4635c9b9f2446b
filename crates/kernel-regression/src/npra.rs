//! The nonparametric regression approach.

use genefill_core::{Cause, Context, Error, Estimates, Imputer, Matrix, Result};
use genefill_neighbors::{Metric, Neighbors, Search, Weights};

use crate::Smoother;

/// NPRA (Cao 2008, section 4.3): a kernel regression of the gap's feature on each of its nearest
/// donors, averaged by inverse distance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Npra {
    /// Donors for each gap.
    pub neighbors: usize,
    /// The kernel's bandwidth as a multiple of Silverman's rule.
    pub bandwidth: f64,
}

impl Default for Npra {
    fn default() -> Self {
        Self { neighbors: 8, bandwidth: 0.5 }
    }
}

impl Imputer for Npra {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        if !(self.bandwidth.is_finite() && self.bandwidth > 0.0) {
            return Err(Error::setting("bandwidth", "give a number above 0"));
        }
        let scratch = || Scratch {
            smoother: Smoother::new(self.bandwidth),
            loans: Vec::new(),
            totals: Vec::new(),
            queries: Vec::new(),
        };
        let search = Search::new(matrix, Metric::Distance, self.neighbors);
        let found = search
            .run(context, 0.0, scratch, |scratch, row, neighbors, out| scratch.fill(matrix, row, neighbors, out))?;
        Ok(found.into_estimates(Cause::NoDonor).with("neighbors", self.neighbors).with("bandwidth", self.bandwidth))
    }
}

struct Scratch {
    smoother: Smoother,
    /// For each candidate, the gaps that it serves and its weight there.
    loans: Vec<Vec<(usize, f64)>>,
    totals: Vec<f64>,
    queries: Vec<f64>,
}

impl Scratch {
    /// Adds the row's estimates to `out`, with one regression for each donor.
    fn fill(&mut self, matrix: &Matrix, row: usize, neighbors: &Neighbors, out: &mut [f64]) {
        let (samples, candidates) = (matrix.gaps().in_row(row), neighbors.candidates());
        self.loans.resize(self.loans.len().max(candidates.len()), Vec::new());
        self.totals.clear();
        for gap in 0..samples.len() {
            let chosen = neighbors.chosen(gap);
            let mut total = 0.0;
            for &donor in chosen {
                let weight = Weights::Distance.of(candidates[donor as usize], candidates[chosen[0] as usize]);
                self.loans[donor as usize].push((gap, weight));
                total += weight;
            }
            self.totals.push(total);
        }
        for (donor, loans) in candidates.iter().zip(&mut self.loans).filter(|(_, loans)| !loans.is_empty()) {
            let (identical, donor) = (donor.dissimilarity == 0.0, matrix.row(donor.row));
            self.queries.clear();
            self.queries.extend(loans.iter().map(|&(gap, _)| donor[samples[gap] as usize]));
            // A copy of the feature lends its values as they are; smoothing would only blur them.
            if !identical {
                self.smoother.predict(donor, matrix.row(row), &mut self.queries);
            }
            loans.drain(..).zip(&self.queries).for_each(|((gap, weight), prediction)| out[gap] += weight * prediction);
        }
        // A gap without donors becomes 0/0.
        out.iter_mut().zip(&self.totals).for_each(|(sum, total)| *sum /= total);
    }
}
