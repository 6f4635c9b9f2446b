//! A host's matrix on its way in.

use genefill_core::{Matrix, Result};

/// A copy of a host's matrix, with features in rows. Making it starts no thread, so the host's own
/// thread can; [`Cells::matrix`] belongs inside [`Runner::run`](crate::Runner::run).
#[derive(Debug)]
pub struct Cells {
    features: usize,
    samples: usize,
    values: Vec<f64>,
}

impl Cells {
    /// Copies `cell(row, column)`. Negative infinity, the logarithm of zero, is a gap.
    pub fn gather(features: usize, samples: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(features * samples);
        // This also turns every NaN, such as R's NA, into the plain one.
        let or_gap = |value: f64| if value > f64::NEG_INFINITY { value } else { f64::NAN };
        for row in 0..features {
            values.extend((0..samples).map(|column| or_gap(cell(row, column))));
        }
        Self { features, samples, values }
    }

    /// The matrix, unless a cell is infinite.
    pub fn matrix(self) -> Result<Matrix> {
        Matrix::new(self.features, self.samples, self.values)
    }
}
