//! Rows completed by the global model, from which the parts start.

use std::borrow::Cow;

use genefill_core::Matrix;
use genefill_gaussian::{BLOCK, Curves, GapSolver, Normal, moment_match_probit};
use rayon::prelude::*;

use crate::constants::{DEGREES_OF_FREEDOM, METRIC_POWER};

/// So many rows are enough for fast matrix products.
pub(crate) const BLOCK_ROWS: usize = 96;

/// The training rows with estimates in their gaps: what the parts learn from.
#[derive(Debug, Clone)]
pub(crate) struct CompletedRows<'a> {
    pub(crate) normal: &'a Normal,
    pub(crate) matrix: Cow<'a, Matrix>,
    /// The rows that the parts are to serve, which decides what they can afford.
    pub(crate) features: usize,
    /// The rows minus the mean.
    pub(crate) centred: Vec<f64>,
    /// For each gap, how far its curve moved its estimate; empty without curves.
    limit_shifts: Vec<f64>,
    /// Each row's variance relative to the model's.
    pub(crate) variance_factors: Vec<f64>,
}

impl<'a> CompletedRows<'a> {
    pub(crate) fn new(normal: &'a Normal, curves: Option<Curves<'_>>, matrix: &'a Matrix, features: usize) -> Self {
        let mut centred = vec![0.0; matrix.values().len()];
        let mut variance_factors = vec![0.0; matrix.features()];
        let complete = |(block, (centred, factors)): (usize, (&mut [f64], &mut [f64]))| {
            let mut shifts = Vec::new();
            normal.condition(
                matrix,
                block * BLOCK..matrix.features().min((block + 1) * BLOCK),
                centred,
                #[inline(always)]
                |mut row| {
                    let factor = row.variance_factor(DEGREES_OF_FREEDOM);
                    factors[row.index % BLOCK] = factor;
                    if let Some(curves) = curves {
                        let first = shifts.len();
                        shifts.extend(row.estimates(normal.mean()));
                        row.censor(normal.mean(), factor, curves);
                        shifts[first..]
                            .iter_mut()
                            .zip(row.estimates(normal.mean()))
                            .for_each(|(shift, after)| *shift = after - *shift);
                    }
                },
            );
            shifts
        };
        let blocks = centred.par_chunks_mut(BLOCK * normal.samples()).zip(variance_factors.par_chunks_mut(BLOCK));
        let limit_shifts = blocks.enumerate().flat_map_iter(complete).collect();
        Self { normal, matrix: Cow::Borrowed(matrix), features, centred, limit_shifts, variance_factors }
    }

    /// How far their curves moved the estimates of a row's gaps; empty without curves.
    #[inline(always)]
    pub(crate) fn limit_shifts_of(&self, row: usize) -> &[f64] {
        self.limit_shifts.get(self.matrix.gaps().range(row)).unwrap_or_default()
    }

    /// At most `count` of the rows, evenly spaced.
    pub(crate) fn thinned(&self, count: usize) -> Cow<'_, Self> {
        let all = self.matrix.features();
        if all <= count {
            return Cow::Borrowed(self);
        }
        let rows: Vec<usize> = (0..count).map(|index| index * all / count).collect();
        let samples = self.normal.samples();
        Cow::Owned(Self {
            matrix: Cow::Owned(self.matrix.select_rows(&rows)),
            centred: rows.iter().flat_map(|row| &self.centred[row * samples..][..samples]).copied().collect(),
            limit_shifts: rows.iter().flat_map(|&row| self.limit_shifts_of(row)).copied().collect(),
            variance_factors: rows.iter().map(|&row| self.variance_factors[row]).collect(),
            ..*self
        })
    }
}

/// A block of rows to fill, each conditioned on its observed cells under the global model.
#[derive(Debug)]
pub(crate) struct ConditionedBlock<'a> {
    pub(crate) normal: &'a Normal,
    pub(crate) matrix: &'a Matrix,
    /// Each row's place among the training rows, if it is one: no row is its own neighbour.
    pub(crate) own_rows: Vec<Option<usize>>,
    /// The rows minus the mean, with conditional means in their gaps.
    pub(crate) centred: Vec<f64>,
    /// Empty unless [`ConditionedBlock::locate`] was called.
    pub(crate) coordinates: Coordinates,
    /// Each row's gaps, factored.
    pub(crate) solvers: Vec<GapSolver<'a>>,
    /// Each row's variance relative to the model's.
    pub(crate) variance_factors: Vec<f64>,
    /// The conditional mean of each gap.
    pub(crate) means: Vec<f64>,
    /// The conditional variance of each gap, its row's factor included.
    pub(crate) variances: Vec<f64>,
}

/// The centred rows as the parts with neighbours see them.
#[derive(Debug, Default)]
pub(crate) struct Coordinates {
    /// Whitened.
    pub(crate) white: Vec<f32>,
    /// Where distances are taken.
    pub(crate) points: Vec<f32>,
}

impl Coordinates {
    pub(crate) fn of(normal: &Normal, centred: &[f64]) -> Self {
        Self { white: normal.powered(-0.5, centred), points: normal.powered(METRIC_POWER, centred) }
    }
}

impl<'a> ConditionedBlock<'a> {
    pub(crate) fn new(normal: &'a Normal, matrix: &'a Matrix, own_rows: Vec<Option<usize>>) -> Self {
        let mut centred = vec![0.0; matrix.values().len()];
        let mut variance_factors = Vec::new();
        let mut means = Vec::new();
        let mut variances = vec![0.0; matrix.gaps().len()];
        let mut solvers = Vec::new();
        normal.condition(
            matrix,
            0..matrix.features(),
            &mut centred,
            #[inline(always)]
            |row| {
                let factor = row.variance_factor(DEGREES_OF_FREEDOM);
                let variances = &mut variances[means.len()..][..row.gaps.len()];
                row.solver.variances(variances);
                variances.iter_mut().for_each(|variance| *variance *= factor);
                means.extend(row.estimates(normal.mean()));
                variance_factors.push(factor);
                solvers.push(std::mem::replace(row.solver, GapSolver::new(normal)));
            },
        );
        let coordinates = Coordinates::default();
        Self { normal, matrix, own_rows, centred, coordinates, solvers, variance_factors, means, variances }
    }

    /// Works out the rows' coordinates, if no other part has.
    pub(crate) fn locate(&mut self) {
        if self.coordinates.points.is_empty() {
            self.coordinates = Coordinates::of(self.normal, &self.centred);
        }
    }

    /// Updates the `means` and `variances` of a row's gaps for the knowledge that each met its
    /// curve. The gaps are taken to be correlated as under the global model.
    pub(crate) fn censor(&mut self, row: usize, means: &mut [f64], variances: &mut [f64], curves: Curves<'_>) {
        let mut covariance = self.solvers[row].covariance_to_censor();
        let sd_ratio = |(gap, variance): (usize, &f64)| (variance / covariance.variance(gap)).sqrt();
        let sd_ratios: Vec<f64> = variances.iter().enumerate().map(sd_ratio).collect();
        covariance.scale(&sd_ratios);
        let columns = self.matrix.gaps().in_row(row);
        moment_match_probit(means, &mut covariance, 1.0, |gap| curves(row, columns[gap] as usize));
        variances.iter_mut().enumerate().for_each(|(gap, variance)| *variance = covariance.variance(gap));
    }

    /// Draws errors of unit variance for a row's gaps, correlated as under the global model.
    pub(crate) fn draw_standard_errors(&mut self, row: usize, standard_normal: impl FnMut() -> f64, out: &mut [f64]) {
        self.solvers[row].draw(standard_normal, out);
        for (error, variance) in out.iter_mut().zip(&self.variances[self.matrix.gaps().range(row)]) {
            *error *= (self.variance_factors[row] / variance).sqrt();
        }
    }
}
