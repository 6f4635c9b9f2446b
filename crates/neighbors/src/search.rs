//! The search as methods call it.

use genefill_core::{Cause, Context, Error, Estimates, Matrix, Result};

use crate::donors::Donors;
use crate::metric::Metric;
use crate::panel::Table;
use crate::select::{Demand, Neighbors};

/// A search for the nearest donors of each gap: the features that have the gap's sample and are
/// least unlike the gap's feature.
///
/// The result is exact unless there are 10,000 or more of both targets and donors and
/// targets × donors × samples passes 10¹¹. Then the search goes through an index, which
/// [`Context::with_exact_search`] refuses.
#[derive(Debug, Clone, Copy)]
pub struct Search<'a> {
    targets: &'a Matrix,
    donors: &'a Matrix,
    rows: Option<&'a [usize]>,
    metric: Metric,
    neighbors: usize,
}

/// What a [`Search`] made of each gap.
#[derive(Debug, Clone, PartialEq)]
pub struct Found<T> {
    /// One entry for each gap of the rows searched, in their order.
    pub per_gap: Vec<T>,
    /// The share of the index that each target met; `None` if there was no index.
    pub probed_share: Option<f64>,
}

impl Found<f64> {
    /// The values as a method's estimates, with the kind of search on record.
    pub fn into_estimates(self, cause: Cause) -> Estimates {
        let estimates = Estimates::new(self.per_gap, cause);
        match self.probed_share {
            Some(share) if share < 1.0 => estimates.with("search", "indexed").with("searched_share", share),
            _ => estimates.with("search", "exact"),
        }
    }
}

impl<'a> Search<'a> {
    /// A search for up to `neighbors` donors of every gap of `matrix`, among its other features.
    pub fn new(matrix: &'a Matrix, metric: Metric, neighbors: usize) -> Self {
        Self { targets: matrix, donors: matrix, rows: None, metric, neighbors }
    }

    /// Takes the donors from a version of the matrix with some or all gaps filled.
    pub fn among(self, donors: &'a Matrix) -> Self {
        Self { donors, ..self }
    }

    /// Serves only the gaps of these rows.
    pub fn only(self, rows: &'a [usize]) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Calls `serve(scratch, row, neighbors, out)` in parallel for each row with gaps. `out` has
    /// one entry for each gap of the row, which starts as `blank`.
    pub fn run<T: Clone + Send, S>(
        &self,
        context: &Context,
        blank: T,
        scratch: impl Fn() -> S + Sync + Send,
        serve: impl Fn(&mut S, usize, &Neighbors, &mut [T]) + Sync + Send,
    ) -> Result<Found<T>> {
        let rows = self.rows_with_gaps()?;
        let (gaps, table) = (self.targets.gaps(), Table::of(self.donors));
        let neighbors = self.neighbors.min(self.donors.features());
        let demand = Demand { metric: self.metric, neighbors, gap_rate: self.donors.gap_rate() };
        let donors = Donors::new(table, self.targets, &rows, demand, context)?;

        let mut per_gap = vec![blank; rows.iter().map(|&row| gaps.in_row(row).len()).sum()];
        let mut rest = &mut per_gap[..];
        let jobs = rows.iter().filter_map(|&row| Some((row, rest.split_off_mut(..gaps.in_row(row).len())?))).collect();
        let stage = context.stage("filling from neighbours", rows.len()).paced();
        let serve =
            |scratch: &mut S, row, neighbors: &Neighbors, out: &mut &mut [T]| serve(scratch, row, neighbors, out);
        donors.visit(table, self.targets, jobs, context, &|rows| stage.advance(rows), scratch, serve)?;
        Ok(Found { per_gap, probed_share: donors.probed_share() })
    }

    fn rows_with_gaps(&self) -> Result<Vec<usize>> {
        check_neighbors(self.neighbors)?;
        let (features, samples) = (self.targets.features(), self.targets.samples());
        Error::check_count("features among the donors", features, self.donors.features())?;
        Error::check_count("samples among the donors", samples, self.donors.samples())?;
        let mut rows = self.rows.map_or_else(|| (0..features).collect(), <[usize]>::to_vec);
        if let Some(&row) = rows.iter().find(|&&row| row >= features) {
            return Err(Error::NoSuchFeature { row, features });
        }
        rows.retain(|&row| !self.targets.gaps().in_row(row).is_empty());
        Ok(rows)
    }
}

pub(crate) fn check_neighbors(neighbors: usize) -> Result<()> {
    if neighbors == 0 { Err(Error::setting("neighbors", "give a whole number from 1 up")) } else { Ok(()) }
}
