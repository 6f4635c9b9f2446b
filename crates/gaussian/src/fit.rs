//! Fitting a [`Normal`] or a Student-t to a matrix with gaps, by EM.

use genefill_core::{Context, Fallback, Matrix, Result};
use genefill_numerics::simd::add_scaled;

use crate::censoring::MOST_JOINT_GAPS;
use crate::expectation::Expectation;
use crate::{Curves, Normal, maximization};

/// The covariance of a row's gaps costs more than their means, and has as many axes as there are gaps. So from
/// this many gaps on, one row in a few tells enough.
const FEWEST_SAMPLED_GAPS: usize = 16;

/// With fewer rows, one that stood for several would show in the covariance.
const FEWEST_SAMPLED_ROWS: usize = 2000;

/// The settings of EM.
#[derive(Debug, Clone, Copy)]
pub struct EmParams {
    /// The Student-t's degrees of freedom; infinite for a normal.
    pub degrees_of_freedom: f64,
    /// The ridge, as a multiple of the median variance along the axes times samples over features.
    pub ridge: f64,
    /// The most iterations to run.
    pub max_iterations: usize,
    /// EM stops when an iteration moves the estimates by less than this share of their error.
    pub tolerance: f64,
    /// Whether, in a large matrix, the covariances of a few rows with many gaps stand for those of the others.
    pub samples_gap_covariances: bool,
}

impl Default for EmParams {
    fn default() -> Self {
        Self {
            degrees_of_freedom: f64::INFINITY,
            ridge: 1.0,
            max_iterations: 100,
            tolerance: 0.005,
            samples_gap_covariances: false,
        }
    }
}

/// A model and how EM got there.
#[derive(Debug, Clone)]
pub struct Fitted {
    /// The model.
    pub normal: Normal,
    /// The iterations run.
    pub iterations: usize,
    /// Whether the estimates had stopped moving.
    pub converged: bool,
}

impl EmParams {
    /// Fits a model to `matrix`, starting from its feature and sample means.
    pub fn fit(&self, matrix: &Matrix, context: &Context) -> Result<Fitted> {
        let start = self.start(matrix, &Fallback::estimates(matrix), context)?;
        self.refine(start, matrix, None, context)
    }

    /// The mean and covariance of `matrix` with the `start` estimates in its gaps.
    pub fn start(&self, matrix: &Matrix, start: &[f64], context: &Context) -> Result<Normal> {
        let centre: Vec<f64> =
            matrix.column_means().iter().map(|mean| if mean.is_nan() { 0.0 } else { *mean }).collect();
        let sums = Expectation::gather(matrix, context, |sums, rows, scratch| {
            for (index, centred) in rows.zip(scratch.chunks_exact_mut(centre.len())) {
                centred.copy_from_slice(matrix.row(index));
                for (&gap, &value) in matrix.gaps().in_row(index).iter().zip(&start[matrix.gaps().range(index)]) {
                    centred[gap as usize] = value;
                }
                add_scaled(centred, -1.0, &centre);
                sums.add_row(centred, 1.0);
            }
        })?;
        maximization::maximize(sums, &centre, None, self.ridge, context)
    }

    /// Improves `normal` by iterations of EM. With `curves`, gaps depend on their values.
    pub fn refine(
        &self,
        mut normal: Normal,
        matrix: &Matrix,
        curves: Option<Curves<'_>>,
        context: &Context,
    ) -> Result<Fitted> {
        let stage = context.stage("EM", self.max_iterations);
        let mut previous = Vec::new();
        let fewest_sampled_gaps = self.fewest_sampled_gaps(&normal, matrix, curves.is_some());
        for iteration in 1..=self.max_iterations {
            let sums = Expectation::gather(matrix, context, |sums, rows, scratch| {
                normal.condition(
                    matrix,
                    rows,
                    scratch,
                    #[inline(always)]
                    |mut row| {
                        let factor = row.variance_factor(self.degrees_of_freedom);
                        let stands_for = if row.gaps.len() >= fewest_sampled_gaps { sums.sample_row() } else { 1 };
                        if stands_for > 0 || curves.is_some() {
                            let gaps = row.gaps;
                            let covariance = row.censor_with_covariance(normal.mean(), factor, curves, stands_for > 0);
                            sums.add_gap_covariance(gaps, &covariance, stands_for as f64);
                        }
                        sums.estimates.extend(row.estimates(normal.mean()));
                        sums.add_row(row.centred, factor.recip());
                    },
                );
            })?;
            let moved: f64 =
                sums.estimates.iter().zip(&previous).map(|(now, before): (_, &f64)| (now - before).powi(2)).sum();
            let converged = iteration > 1 && moved <= self.tolerance.powi(2) * sums.gap_variances.iter().sum::<f64>();
            previous.clone_from(&sums.estimates);
            normal = maximization::maximize(sums, normal.mean(), Some(&normal), self.ridge, context)?;
            stage.advance(if converged { self.max_iterations } else { 1 })?;
            if converged {
                return Ok(Fitted { normal, iterations: iteration, converged });
            }
        }
        Ok(Fitted { normal, iterations: self.max_iterations, converged: false })
    }

    /// From how many gaps on a row's covariance is only sampled.
    fn fewest_sampled_gaps(&self, normal: &Normal, matrix: &Matrix, has_curves: bool) -> usize {
        if !(self.samples_gap_covariances && normal.is_full_rank() && matrix.features() >= FEWEST_SAMPLED_ROWS) {
            return usize::MAX;
        }
        // Gaps that are censored jointly need their covariance anyway.
        if has_curves { MOST_JOINT_GAPS + 1 } else { FEWEST_SAMPLED_GAPS }
    }
}
