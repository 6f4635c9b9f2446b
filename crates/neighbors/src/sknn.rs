//! Sequential KNN.

use std::cmp::Ordering;
use std::ops::Range;

use genefill_core::{Cause, Context, Estimates, Fallback, Imputer, Matrix, Result};
use rayon::prelude::*;

use crate::donors::{Donors, wants_index};
use crate::panel::Table;
use crate::search::check_neighbors;
use crate::select::Demand;
use crate::{Found, Knn, Metric, Neighbor, Weights};

/// This many rows search the earlier donors together, and then each other in turn.
const BATCH: usize = 48;

/// Under an index, a batch is this many times smaller than the donors before it.
const DONORS_PER_INDEXED_TARGET: usize = 32;

/// Sequential KNN: features are filled in the order of their gap counts, from the complete
/// features and those filled before.
///
/// With fewer complete features than `neighbors`, [`Knn`] first fills those with the fewest gaps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sknn {
    /// Donors for each feature.
    pub neighbors: usize,
    /// How they are averaged.
    pub weights: Weights,
}

impl Default for Sknn {
    fn default() -> Self {
        let Knn { neighbors, weights } = Knn::default();
        Self { neighbors, weights }
    }
}

impl Imputer for Sknn {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        check_neighbors(self.neighbors)?;
        let mut order: Vec<usize> = (0..matrix.features()).collect();
        order.par_sort_by(|&a, &b| precedence(matrix, a, b));
        let ordered = matrix.select_rows(&order);
        let mut sequence = Sequence { settings: *self, values: ordered.values().to_vec(), matrix: &ordered, done: 0 };
        let unserved = sequence.seed(context)?;
        let probed_share = sequence.run(context)?;

        let mut place = vec![0; order.len()];
        order.iter().enumerate().for_each(|(position, &row)| place[row] = position);
        let per_gap = matrix
            .gaps()
            .cells()
            .map(|(row, sample)| sequence.values[place[row] * matrix.samples() + sample])
            .collect();
        let mut estimates = Found { per_gap, probed_share }.into_estimates(Cause::NoDonor);
        estimates.diagnostics.count_fallback(Cause::NoDonor, unserved);
        Ok(estimates.with("neighbors", self.neighbors).with("weights", self.weights.name()))
    }
}

/// Fewest gaps first. Content breaks ties, so that the order of the input does not matter.
fn precedence(matrix: &Matrix, a: usize, b: usize) -> Ordering {
    let gaps = |row| (matrix.gaps().in_row(row).len(), matrix.gaps().in_row(row));
    let mut values = matrix.row(a).iter().zip(matrix.row(b)).filter_map(|(a, b)| a.partial_cmp(b));
    gaps(a).cmp(&gaps(b)).then_with(|| values.find(|order| order.is_ne()).unwrap_or(Ordering::Equal))
}

/// A matrix in the order of filling, whose first `done` rows are complete in `values`.
struct Sequence<'a> {
    settings: Sknn,
    matrix: &'a Matrix,
    values: Vec<f64>,
    done: usize,
}

impl Sequence<'_> {
    /// Completes the first donors, and returns how many of their gaps took the fallback.
    fn seed(&mut self, context: &Context) -> Result<usize> {
        let (matrix, Sknn { neighbors, weights }) = (self.matrix, self.settings);
        let complete = (0..matrix.features()).take_while(|&row| matrix.gaps().in_row(row).is_empty()).count();
        self.done = complete;
        if complete < neighbors {
            // Features with equally many gaps are sorted by content, so a few of them are no fair sample.
            let most_gaps = matrix.gaps().in_row(neighbors.min(matrix.features()) - 1).len();
            self.done = (0..matrix.features()).take_while(|&row| matrix.gaps().in_row(row).len() <= most_gaps).count();
        }
        let rows: Vec<usize> = (complete..self.done).collect();
        if rows.is_empty() {
            return Ok(0);
        }
        let estimates = Knn { neighbors, weights }.estimate_rows(matrix, Some(&rows), &context.quiet())?.values;
        let fallback = Fallback::new(matrix);
        for ((row, sample), &estimate) in matrix.gaps().cells().zip(&estimates) {
            self.values[row * matrix.samples() + sample] =
                if estimate.is_nan() { fallback.estimate(row, sample) } else { estimate };
        }
        Ok(estimates.iter().filter(|estimate| estimate.is_nan()).count())
    }

    /// Fills the other rows, and returns the share of the last index that a target met.
    fn run(&mut self, context: &Context) -> Result<Option<f64>> {
        let features = self.matrix.features();
        let demand =
            Demand { metric: Metric::Distance, neighbors: self.settings.neighbors.min(features), gap_rate: 0.0 };
        // A row costs in proportion to the donors before it, or to about their square root under an index.
        let power = if wants_index(features, Table::of(self.matrix), context) { 1.5 } else { 2.0 };
        let work = |rows: usize| (1e6 * (rows as f64 / features as f64).powf(power)) as usize;
        let stage = context.stage("filling from neighbours", work(features) - work(self.done)).paced();
        let mut probed_share = None;
        // An index is rebuilt whenever the donors have tripled.
        while self.done < features {
            let end = features.min(3 * self.done);
            let mut donors = Donors::new(self.table(), self.matrix, &Vec::from_iter(self.done..end), demand, context)?;
            probed_share = donors.probed_share().or(probed_share);
            while self.done < end {
                let size = if donors.probed_share().is_some() { self.done / DONORS_PER_INDEXED_TARGET } else { BATCH };
                let batch = self.done..end.min(self.done + size);
                self.fill(batch.clone(), &donors, context)?;
                donors.extend(self.table(), self.matrix, context)?;
                stage.advance(work(batch.end) - work(batch.start))?;
            }
        }
        Ok(probed_share)
    }

    fn fill(&mut self, batch: Range<usize>, donors: &Donors, context: &Context) -> Result<()> {
        let mut found = vec![Vec::new(); batch.len()];
        let jobs = batch.clone().zip(&mut found).collect();
        donors.visit(
            self.table(),
            self.matrix,
            jobs,
            context,
            &|_| Ok(()),
            || (),
            |(), _, neighbors, found| found.extend(neighbors.of_gap(0)),
        )?;
        for (row, mut nearest) in batch.clone().zip(found) {
            self.admit(row, batch.start.max(row.saturating_sub(BATCH))..row, &mut nearest);
            let (earlier, current) = self.values.split_at_mut(row * self.matrix.samples());
            for sample in self.matrix.gaps().in_row(row).iter().map(|&sample| sample as usize) {
                let value = |donor: usize| earlier[donor * self.matrix.samples() + sample];
                current[sample] = self.settings.weights.mean(nearest.iter().copied(), value);
            }
            self.done += 1;
        }
        Ok(())
    }

    /// Lets the rows filled since the search compete with its result.
    fn admit(&self, row: usize, recent: Range<usize>, nearest: &mut Vec<Neighbor>) {
        for donor in recent {
            let Some(dissimilarity) = Metric::Distance.dissimilarity(self.matrix.row(row), self.table().row(donor))
            else {
                continue;
            };
            if nearest.get(self.settings.neighbors - 1).is_none_or(|last| dissimilarity < last.dissimilarity) {
                let place = nearest.partition_point(|known| known.dissimilarity <= dissimilarity);
                nearest.insert(place, Neighbor { row: donor, dissimilarity });
                nearest.truncate(self.settings.neighbors);
            }
        }
    }

    fn table(&self) -> Table<'_> {
        let samples = self.matrix.samples();
        Table { values: &self.values[..self.done * samples], samples }
    }
}
