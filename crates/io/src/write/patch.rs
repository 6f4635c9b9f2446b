//! The estimates for a run of a file's rows.

use std::ops::Range;

use genefill_core::Gaps;

/// A gap's place among the data columns, and its estimate or NaN.
pub(crate) type Entry = (u32, f64);

pub(crate) struct Patch {
    /// Where each row's entries start, and where the last row's end.
    starts: Vec<usize>,
    entries: Vec<Entry>,
}

impl Patch {
    /// `starts` may count from any origin.
    pub fn new(starts: &[usize], entries: Vec<Entry>) -> Self {
        Self { starts: starts.iter().map(|start| start - starts[0]).collect(), entries }
    }

    pub fn of_gaps(gaps: &Gaps, rows: Range<usize>, estimates: &[f64]) -> Self {
        let mut patch = Self { starts: vec![0], entries: Vec::with_capacity(gaps.span(rows.clone()).len()) };
        for row in rows {
            patch.entries.extend(gaps.in_row(row).iter().copied().zip(estimates[gaps.range(row)].iter().copied()));
            patch.starts.push(patch.entries.len());
        }
        patch
    }

    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn row(&self, row: usize) -> &[Entry] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    pub fn part(&self, rows: Range<usize>) -> Self {
        Self::new(
            &self.starts[rows.start..=rows.end],
            self.entries[self.starts[rows.start]..self.starts[rows.end]].to_vec(),
        )
    }

    pub fn transposed(&self, columns: usize) -> Self {
        let mut starts = vec![0; columns + 1];
        self.entries.iter().for_each(|&(column, _)| starts[column as usize + 1] += 1);
        (0..columns).for_each(|column| starts[column + 1] += starts[column]);
        let (mut next, mut entries) = (starts.clone(), vec![(0, 0.0); self.entries.len()]);
        for row in 0..self.rows() {
            for &(column, value) in self.row(row) {
                entries[next[column as usize]] = (row as u32, value);
                next[column as usize] += 1;
            }
        }
        Self { starts, entries }
    }
}
