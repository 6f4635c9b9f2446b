//! The donors of a search, in one list or in the inverted lists of an index.

mod lists;
mod worker;

use genefill_core::{Context, Matrix, Result};
pub(crate) use lists::Donors;
use lists::Index;
use rayon::prelude::*;
use worker::Worker;

use crate::clusters::Clusters;
use crate::panel::{Encoding, Table, WIDTH};
use crate::select::{Demand, Neighbors};

/// An index pays only with at least this many targets and donors...
const FEWEST_INDEXED_FEATURES: usize = 10_000;
/// ...and once targets × donors × samples passes this.
const LEAST_INDEXED_WORK: f64 = 1e11;

/// The index is tried beside the exact search on one target in this many, within these limits.
const TRIAL_STRIDE: usize = 64;
const TRIAL_TARGETS: (usize, usize) = (256, 1024);
/// The index's donors may be this much more dissimilar than the exact ones, on average: the work
/// over this number, within these limits. The last percents take three quarters of the time, which
/// only the largest matrices cannot spare.
const WORK_PER_EXCESS: f64 = 1e15;
const TOLERATED_EXCESS: (f64, f64) = (0.0025, 0.05);

/// The most scores and targets of a block. In an exact search the scores should stay in the last-level cache.
/// Through an index few targets of a block meet any one list, so only large blocks repay fetching it.
const LARGEST_EXACT_BLOCK: (usize, usize) = (1 << 21, 32);
const LARGEST_INDEXED_BLOCK: (usize, usize) = (1 << 22, 1024);

/// Whether so many targets should search these donors through an index.
pub(crate) fn wants_index(targets: usize, donors: Table<'_>, context: &Context) -> bool {
    let is_large = work(targets, donors) > LEAST_INDEXED_WORK;
    targets.min(donors.features()) >= FEWEST_INDEXED_FEATURES && is_large && !context.exact_search()
}

/// Targets × donors × samples.
fn work(targets: usize, donors: Table<'_>) -> f64 {
    targets as f64 * donors.values.len() as f64
}

/// How many donors a row's gaps get, and their mean dissimilarity.
#[derive(Debug, Clone, Copy, Default)]
struct Closeness {
    donors: f64,
    mean: f64,
}

impl Donors {
    /// Prepares all rows of `table` for these `rows` of `targets`, with an index where it pays.
    pub(crate) fn new(
        table: Table<'_>,
        targets: &Matrix,
        rows: &[usize],
        demand: Demand,
        context: &Context,
    ) -> Result<Self> {
        let indexed = wants_index(rows.len(), table, context);
        Self::build(table, targets, rows, demand, indexed, context)
    }

    fn build(
        table: Table<'_>,
        targets: &Matrix,
        rows: &[usize],
        demand: Demand,
        indexed: bool,
        context: &Context,
    ) -> Result<Self> {
        let encoding = Encoding::new(demand.metric, targets);
        let stage = indexed.then(|| context.stage("building the neighbour index", 3));
        let advance = || stage.as_ref().map_or(Ok(()), |stage| stage.advance(1));
        let clusters = indexed.then(|| Clusters::fit(table, encoding, context)).transpose()?;
        advance()?;
        let lists = clusters.as_ref().map_or(1, Clusters::count);
        let index = clusters.map(|clusters| Index { clusters, homes: Vec::new(), probes: lists });
        let mut donors = Self {
            encoding,
            demand,
            count: 0,
            lists: vec![Vec::new(); lists],
            every_list: (0..lists as u32).collect(),
            index,
        };
        donors.extend(table, targets, context)?;
        advance()?;
        if indexed {
            donors.calibrate(table, targets, rows, context)?;
        }
        advance()?;
        Ok(donors)
    }

    /// Finds the fewest probes whose donors are nearly as close as the exact ones.
    fn calibrate(&mut self, table: Table<'_>, targets: &Matrix, rows: &[usize], context: &Context) -> Result<()> {
        let excess = (work(rows.len(), table) / WORK_PER_EXCESS).clamp(TOLERATED_EXCESS.0, TOLERATED_EXCESS.1);
        // A wider margin shows on fewer targets.
        let most = TRIAL_TARGETS.0.max((TRIAL_TARGETS.1 as f64 * TOLERATED_EXCESS.0 / excess) as usize);
        let count = (rows.len() / TRIAL_STRIDE).clamp(TRIAL_TARGETS.0, most).min(rows.len());
        let picks = rand::seq::index::sample(&mut context.random("index trial"), rows.len(), count);
        let trial: Vec<usize> = picks.into_iter().map(|pick| rows[pick]).collect();
        let exact = self.closeness(table, targets, &trial, context)?;
        let lists = self.lists.len();
        for probes in std::iter::successors(Some(4), |probes| Some(probes * 4 / 3)) {
            let probes = if 2 * probes > lists { lists } else { probes };
            self.index.iter_mut().for_each(|index| index.probes = probes);
            if probes == lists {
                break;
            }
            let found = self.closeness(table, targets, &trial, context)?;
            // A share of the donors that is not found at all counts as that much excess.
            let lost = exact
                .iter()
                .zip(&found)
                .map(|(exact, found)| 1.0 - found.donors / exact.donors)
                .filter(|lost| !lost.is_nan());
            let total = |rows: &[Closeness]| rows.iter().map(|row| row.mean).sum::<f64>();
            if total(&found) <= total(&exact) * (1.0 + excess - lost.sum::<f64>() / trial.len() as f64) {
                break;
            }
        }
        Ok(())
    }

    fn closeness(
        &self,
        table: Table<'_>,
        targets: &Matrix,
        rows: &[usize],
        context: &Context,
    ) -> Result<Vec<Closeness>> {
        let mut results = vec![Closeness::default(); rows.len()];
        let jobs = rows.iter().copied().zip(&mut results).collect();
        self.visit(
            table,
            targets,
            jobs,
            context,
            &|_| Ok(()),
            || (),
            |(), row, neighbors, result| {
                let donors = (0..targets.gaps().in_row(row).len()).flat_map(|gap| neighbors.of_gap(gap));
                let (count, sum) =
                    donors.fold((0.0, 0.0), |(count, sum), donor| (count + 1.0, sum + donor.dissimilarity));
                **result = Closeness { donors: count, mean: sum / f64::max(count, 1.0) };
            },
        )?;
        Ok(results)
    }

    /// Calls `serve(scratch, row, neighbors, output)` in parallel for each `(row, output)` of
    /// `jobs`, and `advance` with the number of rows done. A row is never its own donor.
    #[expect(clippy::too_many_arguments, reason = "three of them are the caller's closures")]
    pub(crate) fn visit<T: Send, S>(
        &self,
        table: Table<'_>,
        targets: &Matrix,
        mut jobs: Vec<(usize, T)>,
        context: &Context,
        advance: &(dyn Fn(usize) -> Result<()> + Sync),
        scratch: impl Fn() -> S + Sync + Send,
        serve: impl Fn(&mut S, usize, &Neighbors, &mut T) + Sync + Send,
    ) -> Result<()> {
        let rows: Vec<usize> = jobs.iter().map(|job| job.0).collect();
        let mut homes = self.homes(targets, &rows, context)?.into_iter();
        // Targets of one cluster meet the same lists, and equal gap counts make loops predictable.
        jobs.sort_by_cached_key(|job| (homes.next(), targets.gaps().in_row(job.0).len()));
        let workers = || (Worker::new(self, targets.samples()), scratch());
        jobs.par_chunks_mut(self.block_size(rows.len())).try_for_each_init(workers, |(worker, scratch), jobs| {
            let rows: Vec<usize> = jobs.iter().map(|job| job.0).collect();
            worker.search(table, targets, &rows, &mut |target, neighbors| {
                serve(scratch, rows[target], neighbors, &mut jobs[target].1);
                context.check()
            })?;
            advance(rows.len())
        })
    }

    fn homes(&self, targets: &Matrix, rows: &[usize], context: &Context) -> Result<Vec<u32>> {
        let Some(index) = &self.index else { return Ok(Vec::new()) };
        let known: Option<Vec<u32>> = rows.iter().map(|&row| index.homes.get(row).copied()).collect();
        known.map_or_else(|| index.clusters.homes(Table::of(targets), rows, context), Ok)
    }

    fn block_size(&self, targets: usize) -> usize {
        let met = self.count as f64 * self.probed_share().unwrap_or(1.0);
        let (most_scores, largest) = if self.index.is_some() { LARGEST_INDEXED_BLOCK } else { LARGEST_EXACT_BLOCK };
        (most_scores / (met as usize + WIDTH))
            .clamp(16, largest)
            .min(targets.div_ceil(2 * rayon::current_num_threads()))
            .max(1)
    }
}

#[cfg(test)]
mod tests {
    use genefill_simulation::Simulation;

    use super::*;
    use crate::Metric;

    /// The closeness of every row's donors without and with an index, and the share that it probes.
    fn compare(matrix: &Matrix, metric: Metric) -> Result<([Vec<Closeness>; 2], f64)> {
        let (table, context) = (Table::of(matrix), Context::default());
        let rows: Vec<usize> = (0..matrix.features()).filter(|&row| !matrix.gaps().in_row(row).is_empty()).collect();
        let demand = Demand { metric, neighbors: 10, gap_rate: matrix.gap_rate() };
        let exact = Donors::build(table, matrix, &rows, demand, false, &context)?;
        let indexed = Donors::build(table, matrix, &rows, demand, true, &context)?;
        let found =
            [exact.closeness(table, matrix, &rows, &context)?, indexed.closeness(table, matrix, &rows, &context)?];
        Ok((found, indexed.probed_share().unwrap_or(1.0)))
    }

    #[test]
    fn the_index_meets_few_lists_and_finds_close_donors() -> Result<()> {
        let gapped = Simulation::new(12_000, 12, 4).with_gaps(0.02)?;
        for metric in [Metric::Distance, Metric::Correlation] {
            let (found, share) = compare(gapped.matrix(), metric)?;
            let [exact, indexed] = found.map(|rows| rows.iter().map(|row| row.mean).sum::<f64>());
            assert!(share < 0.5, "{metric:?} probes {share}");
            assert!((1.0..1.01).contains(&(indexed / exact)), "{metric:?}: {indexed} against {exact}");
        }
        Ok(())
    }

    #[test]
    fn the_index_finds_the_only_donor_of_a_sample() -> Result<()> {
        let complete = Simulation::new(4000, 8, 4).complete()?;
        let ([_, indexed], _) = compare(&complete.hiding((1..4000).map(|row| (row, 3))), Metric::Distance)?;
        assert!(indexed.iter().all(|row| row.donors == 1.0));
        Ok(())
    }

    #[test]
    fn exact_search_refuses_the_index() {
        let values = vec![0.0; 4_000_000];
        let (table, context) = (Table { values: &values, samples: 100 }, Context::default());
        assert!(wants_index(40_000, table, &context) && !wants_index(9_000, table, &context));
        assert!(!wants_index(40_000, table, &context.with_exact_search(true)));
    }
}
