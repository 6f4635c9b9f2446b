//! One pass over a matrix: exact counts, and a seeded sample of the rows to learn from.

use std::borrow::Cow;

use genefill_auto::Auto;
use genefill_core::{Context, Error, Matrix, Result, sample_rows};
use serde::{Deserialize, Serialize};

use crate::Job;
use crate::pipeline::{Role, SampleCounts};

/// The scale and the fallback are learnt from about this many cells, within these numbers of rows.
/// Every sample holds those rows, however little memory there is, so they come out the same.
const PILOT_CELLS: usize = 120_000;
const PILOT_ROWS: (usize, usize) = (2000, 10_000);

/// How many rows of this many samples make the pilot.
pub(crate) fn pilot_rows(samples: usize) -> usize {
    (PILOT_CELLS / samples.max(1)).clamp(PILOT_ROWS.0, PILOT_ROWS.1)
}

/// What is known exactly of the modelled features.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Totals {
    pub(crate) features: usize,
    pub(crate) counts: SampleCounts,
    /// The smallest and the largest value.
    pub(crate) range: (f64, f64),
}

impl Totals {
    /// The totals of `block`, and its modelled rows.
    fn of(job: &Job, block: &Matrix) -> (Self, Vec<usize>) {
        let roles = Role::of_features(job, block);
        let rows = Role::modelled(&roles);
        let values = rows.iter().flat_map(|&row| block.row(row));
        let range = values.fold((f64::MAX, f64::MIN), |(min, max), &value| (min.min(value), max.max(value)));
        (Self { features: rows.len(), counts: SampleCounts::of(block, &roles), range }, rows)
    }
}

/// A finished pass.
pub(crate) struct Survey<'a> {
    pub(crate) totals: Totals,
    /// The sampled rows in the matrix's order, and their places in it.
    pub(crate) rows: Cow<'a, Matrix>,
    pub(crate) positions: Vec<usize>,
    /// How many of them a model may learn from.
    pub(crate) training_rows: usize,
}

impl<'a> Survey<'a> {
    /// Surveys a matrix that is in memory, without a copy if all its rows are kept.
    pub(crate) fn of_whole(job: &Job, matrix: &'a Matrix, context: &Context) -> Self {
        let (totals, modelled) = Totals::of(job, matrix);
        let training_rows = Auto::training_rows(Some(totals.features), matrix.samples(), context);
        let capacity = training_rows.max(pilot_rows(matrix.samples()));
        let kept = sample_rows(&modelled, |index| matrix.row(modelled[index]), capacity, context);
        let positions: Vec<usize> = kept.into_iter().map(|index| modelled[index]).collect();
        let is_all = positions.len() == matrix.features();
        let rows = if is_all { Cow::Borrowed(matrix) } else { Cow::Owned(matrix.select_rows(&positions)) };
        Self { totals, rows, positions, training_rows }
    }

    /// The seeded sample of `count` of the rows, and their places in the matrix.
    pub(crate) fn subsample(&self, count: usize, context: &Context) -> (Cow<'_, Matrix>, Vec<usize>) {
        let kept = sample_rows(&self.positions, |index| self.rows.row(index), count, context);
        let is_all = kept.len() == self.positions.len();
        let rows = if is_all { Cow::Borrowed(&*self.rows) } else { Cow::Owned(self.rows.select_rows(&kept)) };
        (rows, kept.into_iter().map(|index| self.positions[index]).collect())
    }
}

/// A pass in progress. The result does not depend on how the rows were cut into blocks, and samples
/// collected apart can be merged.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RowSample {
    totals: Totals,
    seed: u64,
    training_rows: usize,
    /// The sampled rows, in any order, and their places in the matrix.
    values: Vec<f64>,
    positions: Vec<usize>,
}

impl RowSample {
    /// Samples one block, which starts at `first_row` of its matrix, for a model that may learn from
    /// `training_rows` rows.
    pub(crate) fn of_block(job: &Job, block: &Matrix, first_row: usize, training_rows: usize, seed: u64) -> Self {
        let (totals, rows) = Totals::of(job, block);
        let positions = rows.iter().map(|row| first_row + row).collect();
        let mut sample =
            Self { totals, seed, training_rows, values: block.select_rows(&rows).into_values(), positions };
        sample.prune();
        sample
    }

    /// Adds a sample of other rows of the same matrix.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        Error::check_count("samples in the block", self.samples(), other.samples())?;
        let Totals { features, counts, range } = &mut self.totals;
        *features += other.totals.features;
        counts.add(&other.totals.counts);
        *range = (range.0.min(other.totals.range.0), range.1.max(other.totals.range.1));
        self.values.extend(other.values);
        self.positions.extend(other.positions);
        // Waiting for a surplus keeps the cost of many small blocks linear.
        if self.positions.len() / 3 > self.capacity() / 2 {
            self.prune();
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Survey<'static>> {
        self.prune();
        let mut order: Vec<usize> = (0..self.positions.len()).collect();
        order.sort_unstable_by_key(|&index| self.positions[index]);
        let samples = self.samples();
        let rows = Matrix::new(order.len(), samples, self.values)?.select_rows(&order);
        self.positions.sort_unstable();
        let Self { totals, positions, training_rows, .. } = self;
        Ok(Survey { totals, rows: Cow::Owned(rows), positions, training_rows })
    }

    fn samples(&self) -> usize {
        self.totals.counts.samples()
    }

    fn capacity(&self) -> usize {
        self.training_rows.max(pilot_rows(self.samples()))
    }

    fn prune(&mut self) {
        let samples = self.samples();
        let row = |index: usize| &self.values[index * samples..][..samples];
        let kept = sample_rows(&self.positions, row, self.capacity(), &Context::new(self.seed));
        for (to, &from) in kept.iter().enumerate() {
            self.values.copy_within(from * samples..(from + 1) * samples, to * samples);
            self.positions[to] = self.positions[from];
        }
        self.values.truncate(kept.len() * samples);
        self.positions.truncate(kept.len());
    }
}
