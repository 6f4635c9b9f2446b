//! The gaps under a factor model: a normal distribution whose precision is `I − G Gᵀ`.
//!
//! A row needs one solve, with as many unknowns as it has gaps or, by Woodbury's identity, as there
//! are factors. The first suits few samples, and the second needs no array of samples by samples.

use genefill_core::{Context, Matrix, Result};
use genefill_numerics::linalg::{self, Mat, MatMut, MatRef, Write};
use genefill_numerics::{SmallCholesky, simd};
use rayon::prelude::*;

use crate::filled::{Filled, PIECES};

/// An array of samples by samples may have this many cells, or as many as the matrix.
const SMALL_SQUARE: usize = 512 * 512;

/// With `K` the sum of the rows' conditional covariances: `K G`, and the trace of `K`.
pub(crate) struct Spread {
    pub(crate) times_factors: Mat<f64>,
    pub(crate) trace: f64,
}

/// A model with one row of `G` for each sample.
#[derive(Clone, Copy)]
pub(crate) struct Factors<'a> {
    pub(crate) weights: MatRef<'a, f64>,
    pub(crate) centre: &'a [f64],
}

impl Factors<'_> {
    /// The conditional mean of each gap and, if wanted, their spread.
    pub(crate) fn expect(
        self,
        filled: &Filled<'_>,
        with_spread: bool,
        context: &Context,
    ) -> Result<(Vec<f64>, Option<Spread>)> {
        if self.gaps_are_cheaper(filled.matrix) {
            expect(&ByGaps::new(self), filled, with_spread, context)
        } else {
            expect(&ByFactors::new(self, filled), filled, with_spread, context)
        }
    }

    fn gaps_are_cheaper(self, matrix: &Matrix) -> bool {
        let (samples, rank) = (matrix.samples() as f64, self.weights.ncols() as f64);
        let saving = |gaps: f64| rank * (gaps * rank + rank * rank + samples) - gaps * (gaps * gaps + 3.0 * samples);
        let counts = (0..matrix.features()).map(|row| matrix.gaps().in_row(row).len()).filter(|&gaps| gaps > 0);
        matrix.samples().pow(2) <= matrix.values().len().max(SMALL_SQUARE)
            && counts.map(|gaps| saving(gaps as f64)).sum::<f64>() > 0.0
    }
}

/// What one thread keeps between rows.
#[derive(Default)]
struct Scratch {
    conditioner: SmallCholesky,
    gathered: Vec<f64>,
    product: Vec<f64>,
    scores: Vec<f64>,
}

/// A running sum of conditional covariances, with one column for each sample.
struct Sum {
    columns: Mat<f64>,
    trace: f64,
}

/// One of the two ways to solve a row.
trait RowSolver: Sync {
    /// Writes the conditional means of a row's gaps.
    fn means(&self, filled: &Filled<'_>, row: usize, scratch: &mut Scratch, out: &mut [f64]);
    /// The height of [`Sum::columns`].
    fn height(&self) -> usize;
    /// Adds the conditional covariance of the row that [`RowSolver::means`] saw last.
    fn add_covariance(&self, gaps: &[u32], scratch: &mut Scratch, sum: &mut Sum);
    /// `K G` from [`Sum::columns`].
    fn times_factors(&self, columns: Mat<f64>) -> Mat<f64>;
}

fn expect(
    solver: &impl RowSolver,
    filled: &Filled<'_>,
    with_spread: bool,
    context: &Context,
) -> Result<(Vec<f64>, Option<Spread>)> {
    let (matrix, gaps) = (filled.matrix, filled.matrix.gaps());
    let piece = |(rows, mut rest): (std::ops::Range<usize>, &mut [f64])| {
        let mut scratch = Scratch::default();
        let mut sum = with_spread.then(|| Sum { columns: Mat::zeros(solver.height(), matrix.samples()), trace: 0.0 });
        for row in rows.filter(|&row| !gaps.in_row(row).is_empty()) {
            let out;
            (out, rest) = rest.split_at_mut(gaps.in_row(row).len());
            simd::vectorized(
                #[inline(always)]
                || {
                    solver.means(filled, row, &mut scratch, out);
                    if let Some(sum) = &mut sum {
                        solver.add_covariance(gaps.in_row(row), &mut scratch, sum);
                    }
                },
            );
            context.check()?;
        }
        Ok(sum)
    };
    let mut means = vec![0.0; gaps.len()];
    let pieces = gaps.blocks_mut(&mut means, matrix.features().div_ceil(PIECES));
    let sums: Vec<Option<Sum>> = pieces.into_par_iter().map(piece).collect::<Result<_>>()?;
    let sum =
        sums.into_iter().flatten().reduce(|a, b| Sum { columns: a.columns + b.columns, trace: a.trace + b.trace });
    Ok((means, sum.map(|sum| Spread { times_factors: solver.times_factors(sum.columns), trace: sum.trace })))
}

/// Solves for the gaps, from the full precision matrix.
struct ByGaps<'a> {
    weights: MatRef<'a, f64>,
    precision: Mat<f64>,
    centre_pulls: Vec<f64>,
}

impl<'a> ByGaps<'a> {
    fn new(Factors { weights, centre }: Factors<'a>) -> Self {
        let mut precision = Mat::identity(centre.len(), centre.len());
        linalg::multiply_parallel(precision.as_mut(), Write::Add, weights, weights.transpose(), -1.0);
        let centre_pulls = (0..centre.len()).map(|sample| simd::dot(precision.col_as_slice(sample), centre)).collect();
        Self { weights, precision, centre_pulls }
    }
}

impl RowSolver for ByGaps<'_> {
    #[inline(always)]
    fn means(&self, filled: &Filled<'_>, row: usize, scratch: &mut Scratch, out: &mut [f64]) {
        let (values, gaps) = (filled.row(row), filled.matrix.gaps().in_row(row));
        for (pull, &gap) in out.iter_mut().zip(gaps) {
            *pull = simd::dot(values, self.precision.col_as_slice(gap as usize)) - self.centre_pulls[gap as usize];
        }
        scratch.conditioner.factor(gaps.len(), |a, b| self.precision[(gaps[b] as usize, gaps[a] as usize)]);
        scratch.conditioner.solve(out);
        out.iter_mut().zip(gaps).for_each(|(shift, &gap)| *shift = values[gap as usize] - *shift);
    }

    fn height(&self) -> usize {
        self.precision.nrows()
    }

    #[inline(always)]
    fn add_covariance(&self, gaps: &[u32], scratch: &mut Scratch, sum: &mut Sum) {
        for (index, (entries, &gap)) in scratch.conditioner.covariance().chunks_exact(gaps.len()).zip(gaps).enumerate()
        {
            let column = sum.columns.col_as_slice_mut(gap as usize);
            entries[index..].iter().zip(&gaps[index..]).for_each(|(entry, &other)| column[other as usize] += entry);
            sum.trace += entries[index];
        }
    }

    fn times_factors(&self, mut lower: Mat<f64>) -> Mat<f64> {
        linalg::mirror_lower(lower.as_mut());
        linalg::product(lower.as_ref(), self.weights)
    }
}

/// Solves for the factors' scores.
struct ByFactors<'a> {
    centre: &'a [f64],
    /// A column for each sample.
    weights: Mat<f64>,
    /// A column for each row, from its present fill.
    scores: Mat<f64>,
    centre_scores: Mat<f64>,
}

impl<'a> ByFactors<'a> {
    fn new(Factors { weights, centre }: Factors<'a>, filled: &Filled<'_>) -> Self {
        let weights = weights.transpose().to_owned();
        let scores = linalg::product(weights.as_ref(), filled.view().transpose());
        let centre_scores = linalg::product(weights.as_ref(), MatRef::from_column_major_slice(centre, centre.len(), 1));
        Self { centre, weights, scores, centre_scores }
    }
}

impl RowSolver for ByFactors<'_> {
    #[inline(always)]
    fn means(&self, filled: &Filled<'_>, row: usize, scratch: &mut Scratch, out: &mut [f64]) {
        let Scratch { conditioner, gathered, product, scores } = scratch;
        let (rank, gaps) = (self.height(), filled.matrix.gaps().in_row(row));
        scores.clear();
        scores.extend(self.scores.col_as_slice(row).iter().zip(self.centre_scores.col_as_slice(0)).map(|(a, b)| a - b));
        gathered.clear();
        for gap in gaps.iter().map(|&gap| gap as usize) {
            gathered.extend_from_slice(self.weights.col_as_slice(gap));
            simd::add_scaled(scores, self.centre[gap] - filled.row(row)[gap], self.weights.col_as_slice(gap));
        }
        let missing = MatRef::from_column_major_slice(gathered, rank, gaps.len());
        product.resize(rank * rank.max(gaps.len()), 0.0);
        let overlaps = MatMut::from_column_major_slice_mut(&mut product[..rank * rank], rank, rank);
        linalg::multiply(overlaps, Write::Replace, missing, missing.transpose(), 1.0);
        conditioner.factor(rank, |a, b| f64::from(a == b) - product[a * rank + b]);
        conditioner.solve(scores);
        for (mean, &gap) in out.iter_mut().zip(gaps) {
            *mean = self.centre[gap as usize] + simd::dot(scores, self.weights.col_as_slice(gap as usize));
        }
    }

    fn height(&self) -> usize {
        self.weights.nrows()
    }

    #[inline(always)]
    fn add_covariance(&self, gaps: &[u32], scratch: &mut Scratch, sum: &mut Sum) {
        let rank = self.height();
        let covariance = MatRef::from_column_major_slice(scratch.conditioner.covariance(), rank, rank);
        let missing = MatRef::from_column_major_slice(&scratch.gathered, rank, gaps.len());
        let product = &mut scratch.product[..rank * gaps.len()];
        linalg::multiply(
            MatMut::from_column_major_slice_mut(product, rank, gaps.len()),
            Write::Replace,
            covariance,
            missing,
            1.0,
        );
        sum.trace += gaps.len() as f64 + simd::dot(product, &scratch.gathered);
        for (column, &gap) in product.chunks_exact(rank.max(1)).zip(gaps) {
            simd::add_scaled(sum.columns.col_as_slice_mut(gap as usize), 1.0, column);
        }
    }

    fn times_factors(&self, columns: Mat<f64>) -> Mat<f64> {
        columns.transpose().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use genefill_simulation::Simulation;

    use super::*;
    use crate::filled::Standard;

    #[test]
    fn both_ways_agree() {
        let (hidden, context) = (Simulation::new(40, 12, 5).with_gaps(0.3).unwrap(), Context::default());
        let matrix = hidden.matrix();
        let filled = Filled::starting_from(matrix, &Standard::of(matrix), matrix.row_mean_estimates());
        let weights = Mat::from_fn(12, 3, |sample, factor| 0.3 * ((sample * (factor + 1)) as f64).sin());
        let factors = Factors { weights: weights.as_ref(), centre: &filled.means() };
        let (means, spread) = expect(&ByGaps::new(factors), &filled, true, &context).unwrap();
        let (other_means, other) = expect(&ByFactors::new(factors, &filled), &filled, true, &context).unwrap();
        let (spread, other) = (spread.unwrap(), other.unwrap());
        assert!(means.iter().zip(other_means).all(|(a, b)| (a - b).abs() < 1e-12));
        assert!((spread.trace - other.trace).abs() < 1e-9);
        assert!((spread.times_factors - other.times_factors).norm_max() < 1e-9);
    }
}
