//! A feature's linear model on its observed values alone.

use genefill_core::Matrix;
use genefill_numerics::simd::vectorized;
use genefill_numerics::{SmallCholesky, stats};
use rayon::prelude::*;

use crate::design::{Design, MAX_VARIANCE_FACTOR, factor_with_ridge};

/// Features that one thread fits at a time.
const CHUNK_SIZE: usize = 64;

/// One feature's fit.
#[derive(Debug, Clone)]
pub(crate) struct LeastSquares {
    /// The mean of the observed values.
    pub(crate) mean: f64,
    pub(crate) degrees_of_freedom: f64,
    pub(crate) groups: Vec<GroupFit>,
}

/// One group's part of a fit.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct GroupFit {
    pub(crate) observed_count: f64,
    pub(crate) residual_squares: f64,
    /// Its part of the residual degrees of freedom: exact without covariates, and in proportion with them.
    pub(crate) degrees_of_freedom: f64,
    /// Its difference from the baseline, and that one's variance over the residual variance; `None`
    /// if the values do not determine it.
    pub(crate) difference: Option<(f64, f64)>,
}

/// Fits every row of `matrix`, whose columns are the design's units.
pub(crate) fn fit_features(matrix: &Matrix, design: &Design) -> Vec<LeastSquares> {
    let rows = (0..matrix.features()).into_par_iter().with_min_len(CHUNK_SIZE);
    rows.map_with(Solver::new(design), |solver, row| solver.fit(matrix.row(row))).collect()
}

#[derive(Debug, Clone)]
struct Solver<'a> {
    design: &'a Design,
    /// The factor and the variance factors of a complete feature, if the design has full rank.
    complete: Option<(SmallCholesky, Vec<f64>)>,
    incomplete: SmallCholesky,
}

impl<'a> Solver<'a> {
    fn new(design: &'a Design) -> Self {
        let size = design.column_count;
        let complete = (design.residual_degrees_of_freedom + size == design.units.len()).then(|| {
            let (mut cholesky, mut variances) = (SmallCholesky::default(), vec![0.0; size]);
            cholesky.factor(size, |a, b| design.products[a * size + b]);
            cholesky.variances(&mut variances);
            (cholesky, variances)
        });
        Self { design, complete, incomplete: SmallCholesky::default() }
    }

    fn fit(&mut self, values: &[f64]) -> LeastSquares {
        let design = self.design;
        let mean = stats::mean(values);
        let observed =
            || (0..values.len()).filter(|&unit| !values[unit].is_nan()).map(|unit| (unit, values[unit] - mean));
        let mut groups = vec![GroupFit::default(); design.group_count];
        observed().for_each(|(unit, _)| groups[design.groups[unit]].observed_count += 1.0);
        let one_way_degrees = |group: &GroupFit| (group.observed_count - 1.0).max(0.0);
        let total_one_way_degrees: f64 = groups.iter().map(one_way_degrees).sum();

        let mut coefficients = vec![0.0; design.column_count];
        let degrees_of_freedom = if design.column_count == design.group_count {
            // Without covariates the fit is the group means, in time linear in the number of groups.
            observed().for_each(|(unit, value)| {
                coefficients[design.groups[unit]] += value / groups[design.groups[unit]].observed_count
            });
            let baseline_count = groups[0].observed_count;
            for (index, group) in groups.iter_mut().enumerate().skip(1) {
                coefficients[index] -= coefficients[0];
                let variance_factor = baseline_count.recip() + group.observed_count.recip();
                group.difference = variance_factor.is_finite().then_some((coefficients[index], variance_factor));
            }
            total_one_way_degrees
        } else {
            observed().for_each(|(unit, value)| design.add_row(unit, value, &mut coefficients));
            let (rank, variances) = self.solve(values, &mut coefficients);
            for (index, group) in groups.iter_mut().enumerate().skip(1) {
                group.difference =
                    (variances[index] < MAX_VARIANCE_FACTOR).then_some((coefficients[index], variances[index]));
            }
            observed().count().saturating_sub(rank) as f64
        };
        for (unit, value) in observed() {
            groups[design.groups[unit]].residual_squares +=
                (value - design.compute_fitted(unit, &coefficients)).powi(2);
        }
        for group in &mut groups {
            group.degrees_of_freedom = one_way_degrees(group) * degrees_of_freedom / total_one_way_degrees.max(1.0);
        }
        LeastSquares { mean, degrees_of_freedom, groups }
    }

    /// Replaces Xᵀy with the coefficients, and returns the rank and their variance factors.
    fn solve(&mut self, values: &[f64], sums: &mut [f64]) -> (usize, Vec<f64>) {
        let design = self.design;
        let mut missing_units = (0..values.len()).filter(|&unit| values[unit].is_nan()).peekable();
        if let Some((cholesky, variances)) = self.complete.as_ref().filter(|_| missing_units.peek().is_none()) {
            cholesky.solve(sums);
            return (design.column_count, variances.clone());
        }
        let (mut products, mut variances) = (design.products.clone(), vec![0.0; design.column_count]);
        missing_units.for_each(|unit| design.add_products(unit, -1.0, &mut products));
        let rank = vectorized(
            #[inline(always)]
            || {
                let rank = factor_with_ridge(&mut self.incomplete, &products, &mut variances);
                self.incomplete.solve(sums);
                rank
            },
        );
        (rank, variances)
    }
}
