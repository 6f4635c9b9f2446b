//! The positions of a matrix's gaps.

use std::collections::HashSet;
use std::ops::Range;

use rayon::prelude::*;

use crate::{Result, Stage};

/// The gaps of a matrix, row by row and left to right. Vectors of estimates follow this order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gaps {
    starts: Vec<usize>,
    columns: Vec<u32>,
}

impl Gaps {
    pub(crate) fn find(values: &[f64], features: usize, samples: usize) -> Self {
        let mut starts = Vec::with_capacity(features + 1);
        // Each column is written and kept only if it is a gap: branches here would mispredict.
        let mut found = vec![0; samples + 1];
        let mut columns = Vec::new();
        starts.push(0);
        for row in 0..features {
            let mut count = 0;
            for (column, value) in values[row * samples..][..samples].iter().enumerate() {
                found[count] = column as u32;
                count += usize::from(value.is_nan());
            }
            columns.extend_from_slice(&found[..count]);
            starts.push(columns.len());
        }
        Self { starts, columns }
    }

    /// The number of gaps.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Whether the matrix is complete.
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// The columns of one row's gaps, ascending.
    #[inline]
    pub fn in_row(&self, row: usize) -> &[u32] {
        &self.columns[self.range(row)]
    }

    /// Where one row's gaps stand in a vector of estimates.
    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// Where the gaps of consecutive rows stand in a vector of estimates.
    pub fn span(&self, rows: Range<usize>) -> Range<usize> {
        self.starts[rows.start]..self.starts[rows.end]
    }

    /// Where a cell stands in a vector of estimates, if it is a gap.
    pub fn position(&self, row: usize, column: usize) -> Option<usize> {
        let offset = self.in_row(row).binary_search(&(column as u32)).ok()?;
        Some(self.starts[row] + offset)
    }

    /// The row of the gap at this place in a vector of estimates.
    pub fn row_of(&self, position: usize) -> usize {
        self.starts[1..].partition_point(|&end| end <= position)
    }

    /// Whether rows lack several cells each, in a few patterns that recur ten times on average.
    pub fn come_in_groups(&self) -> bool {
        let rows = || (0..self.starts.len() - 1).map(|row| self.in_row(row)).filter(|gaps| !gaps.is_empty());
        let count = rows().count();
        let mut patterns = HashSet::new();
        self.len() >= 2 * count.max(1)
            && rows().all(|gaps| {
                patterns.insert(gaps);
                10 * patterns.len() <= count
            })
    }

    /// Each gap's row and column.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> + '_ {
        (0..self.starts.len() - 1).flat_map(|row| self.in_row(row).iter().map(move |&column| (row, column as usize)))
    }

    /// Cuts `per_gap` into the pieces that belong to blocks of `block` rows.
    pub fn blocks_mut<'a, T>(&self, mut per_gap: &'a mut [T], block: usize) -> Vec<(Range<usize>, &'a mut [T])> {
        let features = self.starts.len() - 1;
        (0..features)
            .step_by(block)
            .map(|first| {
                let rows = first..features.min(first + block);
                let (piece, rest) = std::mem::take(&mut per_gap).split_at_mut(self.span(rows.clone()).len());
                per_gap = rest;
                (rows, piece)
            })
            .collect()
    }

    /// Calls `estimate(scratch, row, out)` in parallel for each row with gaps, and returns what
    /// it wrote; cells that it leaves alone are NaN. `stage` advances by one for every row.
    pub fn estimate_rows<S>(
        &self,
        stage: &Stage<'_>,
        scratch: impl Fn() -> S + Sync + Send,
        estimate: impl Fn(&mut S, usize, &mut [f64]) + Sync + Send,
    ) -> Result<Vec<f64>> {
        let block = (self.starts.len() / 64).clamp(1, 64);
        let mut values = vec![f64::NAN; self.len()];
        self.blocks_mut(&mut values, block).into_par_iter().try_for_each_init(scratch, |scratch, (rows, out)| {
            let first = self.starts[rows.start];
            for row in rows.clone() {
                let Range { start, end } = self.range(row);
                if start < end {
                    estimate(scratch, row, &mut out[start - first..end - first]);
                }
            }
            stage.advance(rows.len())
        })?;
        Ok(values)
    }
}
