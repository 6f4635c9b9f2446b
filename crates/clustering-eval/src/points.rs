//! Features as points, and the Euclidean distances between them.

use genefill_core::{Context, Error, Matrix, Result};
use genefill_numerics::linalg::{self, MatMut, MatRef, Write};
use genefill_numerics::simd;
use rayon::prelude::*;

const ROWS_PER_BLOCK: usize = 48;

/// The rows of a complete matrix, centred and brought to unit size so that squares lose no digits.
pub(crate) struct Points {
    pub(crate) matrix: Matrix,
    /// A distance of 1 between points, in the source's units.
    pub(crate) unit: f64,
}

impl Points {
    /// Checks that `source` can be cut into each of `counts` clusters.
    pub(crate) fn new(source: &Matrix, counts: &[usize]) -> Result<Self> {
        Error::check_count("gaps in the matrix to cluster", 0, source.gaps().len())?;
        if source.samples() == 0 {
            return Err(Error::TooFew { what: "samples to cluster by", needed: 1, found: 0 });
        }
        if let Some(&count) = counts.iter().find(|&&count| count == 0 || count > source.features()) {
            return Err(Error::TooFew { what: "features to cluster", needed: count.max(1), found: source.features() });
        }
        let unit = source.unit();
        let scaled = source.map(|value| value / unit);
        let means = scaled.column_means();
        let mut values = scaled.into_values();
        values.chunks_mut(means.len()).for_each(|row| simd::add_scaled(row, -1.0, &means));
        Ok(Self { matrix: Matrix::new(source.features(), source.samples(), values)?, unit })
    }

    /// For each point, the index in `medoids` of the nearest one; and the sum of those distances.
    pub(crate) fn assign(&self, medoids: &[usize]) -> (Vec<usize>, f64) {
        let nearest = |point: usize| {
            let row = self.matrix.row(point);
            let square =
                |&medoid: &usize| row.iter().zip(self.matrix.row(medoid)).map(|(a, b)| (a - b) * (a - b)).sum();
            let closer = |best: (usize, f64), next: (usize, f64)| if next.1 < best.1 { next } else { best };
            medoids.iter().map(square).enumerate().fold((0, f64::INFINITY), closer)
        };
        let (labels, squares): (Vec<usize>, Vec<f64>) =
            (0..self.matrix.features()).into_par_iter().with_min_len(512).map(nearest).unzip();
        (labels, squares.iter().map(|square| square.sqrt()).sum::<f64>() * self.unit)
    }
}

/// All distances between the rows of a matrix.
pub(crate) struct Distances {
    pub(crate) points: usize,
    values: Vec<f32>,
}

impl Distances {
    pub(crate) fn new(matrix: &Matrix, context: &Context) -> Result<Self> {
        let points = matrix.features();
        let norms: Vec<f64> = matrix.rows().map(|row| simd::dot(row, row)).collect();
        let by_sample = matrix.transposed();
        let mut values = vec![0.0f32; points * points];
        let scratch = || vec![0.0; ROWS_PER_BLOCK * points];
        values.par_chunks_mut(ROWS_PER_BLOCK * points).enumerate().try_for_each_init(
            scratch,
            |products, (block, out)| {
                let (first, rows) = (block * ROWS_PER_BLOCK, out.len() / points);
                let target = MatMut::from_column_major_slice_mut(&mut products[..out.len()], points, rows);
                let block: MatRef<'_, f64> = matrix.view().subrows(first, rows);
                linalg::multiply(target, Write::Replace, by_sample.view().transpose(), block.transpose(), -2.0);
                for (point, (out, products)) in (first..).zip(out.chunks_mut(points).zip(products.chunks(points))) {
                    write_distances(out, products, &norms, norms[point]);
                    out[point] = 0.0;
                }
                context.check()
            },
        )?;
        Ok(Self { points, values })
    }

    #[inline]
    pub(crate) fn row(&self, point: usize) -> &[f32] {
        &self.values[point * self.points..][..self.points]
    }
}

fn write_distances(out: &mut [f32], products: &[f64], norms: &[f64], norm: f64) {
    simd::vectorized(
        #[inline(always)]
        || {
            for ((out, product), other) in out.iter_mut().zip(products).zip(norms) {
                *out = ((norm + other + product) as f32).abs().sqrt();
            }
        },
    );
}
