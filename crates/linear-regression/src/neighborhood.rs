//! A feature and its neighbours, laid out for a regression.

use genefill_core::Matrix;
use genefill_neighbors::Neighbors;
use genefill_numerics::linalg::MatRef;
use genefill_numerics::simd::{dot, vectorized};

/// A feature and its neighbours, each less its mean over the samples that the feature has.
#[derive(Default)]
pub(crate) struct Neighborhood {
    /// The feature's observed values.
    pub(crate) target: Vec<f64>,
    /// The neighbours, nearest first: each one's values in the order of `target`, then at the gaps.
    pub(crate) donors: Vec<f64>,
    /// The neighbours' rows.
    pub(crate) rows: Vec<usize>,
    samples: usize,
    /// One equal weight for each observed sample.
    shares: Vec<f64>,
}

impl Neighborhood {
    #[inline]
    pub(crate) fn samples(&self) -> usize {
        self.samples
    }

    pub(crate) fn count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub(crate) fn donor(&self, index: usize) -> &[f64] {
        &self.donors[index * self.samples..][..self.samples]
    }

    /// The neighbours in rows: their values at the observed samples, and at the gaps.
    pub(crate) fn split(&self) -> (MatRef<'_, f64>, MatRef<'_, f64>) {
        MatRef::from_row_major_slice(&self.donors, self.count(), self.samples).split_at_col(self.target.len())
    }

    /// Takes a row of `matrix` and its neighbours in `filled`, and returns the row's mean.
    pub(crate) fn gather(&mut self, matrix: &Matrix, filled: &Matrix, row: usize, neighbors: &Neighbors) -> f64 {
        let gaps = matrix.gaps().in_row(row);
        self.samples = matrix.samples();
        let observed = self.samples - gaps.len();
        self.shares.clear();
        self.shares.resize(observed, (observed as f64).recip());
        self.target.clear();
        self.donors.clear();
        self.rows.clear();
        self.rows.extend(neighbors.of_gap(0).map(|donor| donor.row));
        append(&mut self.target, matrix.row(row), gaps);
        self.target.truncate(observed);
        self.rows.iter().for_each(|&donor| append(&mut self.donors, filled.row(donor), gaps));
        // A pass of its own: a vector that is read just after single values were written has to wait for them.
        vectorized(
            #[inline(always)]
            || {
                for donor in self.donors.chunks_exact_mut(self.samples) {
                    centre(donor, &self.shares);
                }
            },
        );
        centre(&mut self.target, &self.shares)
    }
}

/// Appends `row` with the samples of `gaps` moved to its end.
#[inline]
fn append(to: &mut Vec<f64>, row: &[f64], gaps: &[u32]) {
    let start = to.len();
    to.extend_from_slice(row);
    let values = &mut to[start..];
    for (offset, &gap) in gaps.iter().enumerate().rev() {
        values.swap(gap as usize, row.len() - gaps.len() + offset);
    }
}

/// Subtracts the mean of the first `values`, which have these `shares`, and returns it.
#[inline(always)]
fn centre(values: &mut [f64], shares: &[f64]) -> f64 {
    let mean = dot(shares, values);
    for value in values {
        *value -= mean;
    }
    mean
}
