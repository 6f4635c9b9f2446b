//! Local least squares.

use genefill_core::{Context, Estimates, Imputer, Matrix, Result};
use genefill_numerics::linalg::{self, Cholesky, Mat, MatMut, MatRef, Write};
use genefill_numerics::simd::{add_scaled, dot, vectorized};

use crate::mixing::{self, Mixer};
use crate::neighborhood::Neighborhood;

/// The ridge is the squared distance to the neighbour of this rank, a measure of the noise. The
/// very nearest may be a duplicate.
const NOISE_NEIGHBOR: usize = 4;
/// The least ridge, as a share of the sum of squares, so that duplicates factor.
const LEAST_RIDGE: f64 = 1e-9;

const MOST_NEIGHBORS: usize = 2048;
/// A candidate may cost this many multiplications for all features, or the second for each.
const MOST_WORK: (f64, f64) = (6e11, 8e6);

/// Local least squares (Kim 2005): a feature is a least-squares mix of its nearest features, whose
/// own gaps hold their means.
///
/// The fit has an intercept, and a ridge of the size of the noise. Without the ridge the error
/// spikes where the neighbours are about as many as the samples.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Lls {
    /// How many neighbours to mix; `None` chooses by the error on hidden cells.
    pub neighbors: Option<usize>,
}

impl Imputer for Lls {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        mixing::estimate::<LeastSquares>(matrix, self.neighbors, context)
    }
}

/// Below this many samples, a neighbourhood's own products are cheap.
const FEWEST_SAMPLES_TO_SHARE_PRODUCTS: usize = 256;

struct LeastSquares {
    /// The centred products of all pairs of features, where they do not outgrow the matrix.
    products: Option<Mat<f64>>,
}

impl Mixer for LeastSquares {
    type Scratch = Vec<f64>;

    fn new(filled: &Matrix) -> Self {
        let products = (filled.samples() >= filled.features().max(FEWEST_SAMPLES_TO_SHARE_PRODUCTS)).then(|| {
            let means = filled.row_means();
            linalg::gram(
                Mat::from_fn(filled.samples(), filled.features(), |sample, row| filled.get(row, sample) - means[row])
                    .as_ref(),
            )
        });
        Self { products }
    }

    fn candidates(features: usize, samples: usize) -> Vec<usize> {
        let work = |count: usize| (count.min(samples) as f64).powi(2) * count.max(samples) as f64;
        let affordable =
            |&count: &usize| count <= 16 || work(count) <= (MOST_WORK.0 / features as f64).max(MOST_WORK.1);
        let grid = (3..=MOST_NEIGHBORS.ilog2()).map(|power| (1 << power).min(features - 1).max(1));
        let mut counts: Vec<usize> = grid.take_while(affordable).collect();
        counts.dedup();
        counts
    }

    fn mix(&self, solution: &mut Vec<f64>, neighborhood: &Neighborhood, out: &mut [f64]) {
        let (target, count) = (&neighborhood.target[..], neighborhood.count());
        // The normal equations over neighbours and over samples give the same mix; solve the smaller.
        let over_neighbors = count <= target.len();
        let known = neighborhood.split().0;
        let factor = |gram: Mat<f64>| factor(gram, ridge(neighborhood));
        let from_shared = if over_neighbors { self.shared_gram(neighborhood).and_then(factor) } else { None };
        let direct = || factor(lower_gram(if over_neighbors { known.transpose() } else { known }));
        let Some(cholesky) = from_shared.or_else(direct) else { return };
        out.fill(0.0);
        solution.clear();
        vectorized(
            #[inline(always)]
            || {
                if over_neighbors {
                    for index in 0..count {
                        solution.push(dot(target, neighborhood.donor(index)));
                    }
                } else {
                    solution.extend(target);
                }
                cholesky.solve(MatMut::from_column_major_slice_mut(solution, count.min(target.len()), 1));
                for index in 0..count {
                    let (known, wanted) = neighborhood.donor(index).split_at(target.len());
                    add_scaled(out, if over_neighbors { solution[index] } else { dot(known, solution) }, wanted);
                }
            },
        );
    }
}

impl LeastSquares {
    /// The neighbours' products over the observed samples, as those over all less those over the gaps.
    fn shared_gram(&self, neighborhood: &Neighborhood) -> Option<Mat<f64>> {
        let ((known, wanted), rows) = (neighborhood.split(), &neighborhood.rows);
        let products = self.products.as_ref().filter(|_| wanted.ncols() < known.ncols())?;
        // These undo the difference between a neighbour's two means.
        let sums: Vec<f64> =
            (0..rows.len()).map(|index| neighborhood.donor(index)[known.ncols()..].iter().sum()).collect();
        let share = (neighborhood.samples() as f64).recip();
        let mut gram = lower_gram(wanted.transpose());
        for (b, &column) in rows.iter().enumerate() {
            let (all, gram) = (products.col_as_slice(column), gram.col_as_slice_mut(b));
            (b..rows.len()).for_each(|a| gram[a] = all[rows[a]] + sums[a] * sums[b] * share - gram[a]);
        }
        Some(gram)
    }
}

fn lower_gram(a: MatRef<'_, f64>) -> Mat<f64> {
    let mut gram = Mat::zeros(a.ncols(), a.ncols());
    linalg::gram_lower(gram.as_mut(), Write::Replace, a);
    gram
}

fn factor(mut gram: Mat<f64>, ridge: f64) -> Option<Cholesky> {
    let trace: f64 = (0..gram.nrows()).map(|at| gram[(at, at)]).sum();
    // Constant neighbours add nothing to the mix, whatever the ridge.
    let ridge = if trace == 0.0 { 1.0 } else { ridge.max(LEAST_RIDGE * trace) };
    (0..gram.nrows()).for_each(|at| gram[(at, at)] += ridge);
    Cholesky::new(gram.as_ref())
}

/// Fades with few neighbours, whose equations are well determined.
fn ridge(neighborhood: &Neighborhood) -> f64 {
    let (target, count) = (&neighborhood.target, neighborhood.count());
    let close = neighborhood.donor(NOISE_NEIGHBOR.min(count - 1));
    let squares: f64 = target.iter().zip(close).map(|(target, donor)| (target - donor).powi(2)).sum();
    squares * (count as f64 / target.len() as f64).min(1.0)
}
