//! Conditioning rows on their observed cells.

use std::ops::Range;

use genefill_core::{Context, Matrix, Result};
use genefill_numerics::grown;
use genefill_numerics::simd::{dot, vectorized};
use rayon::prelude::*;

use crate::gap_solver::GapSolver;
use crate::{Curves, GapCovariance, Normal, moment_match_probit};

/// Rows that share one matrix product.
pub const BLOCK: usize = 64;

/// One row under a [`Normal`], given its observed cells.
pub struct Conditioned<'r, 'a> {
    /// Its place in the matrix.
    pub index: usize,
    /// The columns of its gaps.
    pub gaps: &'a [u32],
    /// The row minus the mean, with conditional means in its gaps.
    pub centred: &'r mut [f64],
    /// The squared Mahalanobis distance of the observed cells.
    pub distance: f64,
    /// The conditional covariance of the gaps.
    pub solver: &'r mut GapSolver<'a>,
}

impl Conditioned<'_, '_> {
    /// The row's variance relative to the model's, under a Student-t with these degrees of freedom.
    #[inline(always)]
    pub fn variance_factor(&self, degrees_of_freedom: f64) -> f64 {
        let observed = (self.centred.len() - self.gaps.len()) as f64;
        if degrees_of_freedom.is_finite() {
            (degrees_of_freedom + self.distance) / (degrees_of_freedom + observed)
        } else {
            1.0
        }
    }

    /// Moves the gaps in `centred` for the knowledge that each met its curve.
    #[inline(always)]
    pub fn censor(&mut self, mean: &[f64], variance_factor: f64, curves: Curves<'_>) {
        self.censor_with_covariance(mean, variance_factor, Some(curves), false);
    }

    /// The same, if there are `curves`. Returns the gaps' covariance, still to be multiplied by the
    /// variance factor; unless it is wanted `whole`, that may be its diagonal.
    #[inline(always)]
    pub(crate) fn censor_with_covariance(
        &mut self,
        mean: &[f64],
        variance_factor: f64,
        curves: Option<Curves<'_>>,
        whole: bool,
    ) -> GapCovariance<'_> {
        let mut means: Vec<f64> = if curves.is_some() { self.estimates(mean).collect() } else { Vec::new() };
        let mut covariance = if whole { self.solver.covariance() } else { self.solver.covariance_to_censor() };
        if let Some(curves) = curves {
            moment_match_probit(&mut means, &mut covariance, variance_factor, |gap| {
                curves(self.index, self.gaps[gap] as usize)
            });
            for (&gap, value) in self.gaps.iter().zip(means) {
                self.centred[gap as usize] = value - mean[gap as usize];
            }
        }
        covariance
    }

    /// The conditional means of the gaps, where the model's own are `mean`.
    #[inline(always)]
    pub fn estimates(&self, mean: &[f64]) -> impl Iterator<Item = f64> {
        self.gaps.iter().map(move |&gap| mean[gap as usize] + self.centred[gap as usize])
    }
}

impl Normal {
    /// The conditional mean of each gap.
    pub fn estimate_gaps(&self, matrix: &Matrix, context: &Context) -> Result<Vec<f64>> {
        let gaps = matrix.gaps();
        let stage = context.stage("conditional means", matrix.features());
        let mut values = vec![0.0; gaps.len()];
        gaps.blocks_mut(&mut values, BLOCK).into_par_iter().try_for_each_init(Vec::new, |centred, (rows, out)| {
            let mut out = out.iter_mut();
            self.condition(matrix, rows.clone(), grown(centred, rows.len() * self.samples()), |row| {
                row.estimates(self.mean()).zip(&mut out).for_each(|(estimate, out)| *out = estimate);
            });
            stage.advance(rows.len())
        })?;
        Ok(values)
    }

    /// Writes these rows to `centred`, completed by their conditional means, and visits each.
    #[doc(hidden)]
    #[inline(always)]
    pub fn condition<'a>(
        &'a self,
        matrix: &'a Matrix,
        rows: Range<usize>,
        centred: &mut [f64],
        mut visit: impl FnMut(Conditioned<'_, 'a>),
    ) {
        let samples = self.samples();
        for (index, out) in rows.clone().zip(centred.chunks_exact_mut(samples)) {
            for ((out, value), mean) in out.iter_mut().zip(matrix.row(index)).zip(self.mean()) {
                *out = if value.is_nan() { 0.0 } else { value - mean };
            }
        }
        let mut precision_times_residual = vec![0.0; centred.len()];
        self.apply_precision(centred, &mut precision_times_residual);
        let mut solver = GapSolver::new(self);
        let mut shifts = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                for ((index, centred), gradient) in
                    rows.zip(centred.chunks_exact_mut(samples)).zip(precision_times_residual.chunks_exact(samples))
                {
                    let gaps = matrix.gaps().in_row(index);
                    let mut distance = dot(centred, gradient);
                    shifts.clear();
                    shifts.extend(gaps.iter().map(|&gap| -gradient[gap as usize]));
                    solver.set_gaps(gaps);
                    solver.solve(&mut shifts);
                    for (&gap, &shift) in gaps.iter().zip(&shifts) {
                        centred[gap as usize] = shift;
                        distance += shift * gradient[gap as usize];
                    }
                    visit(Conditioned { index, gaps, centred, distance: distance.max(0.0), solver: &mut solver });
                }
            },
        );
    }
}
