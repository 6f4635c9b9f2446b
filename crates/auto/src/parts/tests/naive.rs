//! Textbook formulas in double precision, which the parts' tests compare with.

use genefill_core::{Context, Matrix};
use genefill_gaussian::{EmParams, Normal};
use genefill_numerics::linalg::{self, Cholesky, Mat};
use genefill_numerics::simd::dot;
use genefill_simulation::Simulation;

use crate::block::{CompletedRows, ConditionedBlock};
use crate::constants::METRIC_POWER;
use crate::parts::{Correction, Part};

pub(crate) const FEATURES: usize = 300;
pub(crate) const SAMPLES: usize = 9;

/// A matrix with gaps, its global model, and its rows completed by that model.
pub(crate) struct Example {
    pub(crate) matrix: Matrix,
    pub(crate) normal: Normal,
    pub(crate) covariance: Mat<f64>,
    /// The rows minus the mean.
    pub(crate) rows: Vec<Vec<f64>>,
}

impl Example {
    pub(crate) fn new() -> Self {
        Self::of(Simulation::new(FEATURES, SAMPLES, 3).with_gaps(0.15).unwrap().matrix().clone())
    }

    /// A third of its rows have 10 to 12 gaps in 14 samples, and are solved on their observed side.
    pub(crate) fn mostly_gaps() -> Self {
        let gaps_of = |row: usize| (0..10 + row / 3 % 3).map(move |gap| (row, (row + 3 * gap) % 14));
        Self::of(
            Simulation::new(FEATURES, 14, 3).complete().unwrap().hiding((0..FEATURES).step_by(3).flat_map(gaps_of)),
        )
    }

    fn of(matrix: Matrix) -> Self {
        let normal = EmParams { ridge: 0.0, ..EmParams::default() }.fit(&matrix, &Context::default()).unwrap().normal;
        let covariance = Mat::from_fn(matrix.samples(), matrix.samples(), |a, b| normal.covariance(a, b));
        let complete = |row: &[f64]| {
            let mut centred: Vec<f64> = row.iter().zip(normal.mean()).map(|(value, mean)| value - mean).collect();
            let split = Split::of(row);
            for (&gap, mean) in split.gaps.iter().zip(split.regress(&covariance, &centred)) {
                centred[gap] = mean;
            }
            centred
        };
        let rows = matrix.rows().map(complete).collect();
        Self { matrix, normal, covariance, rows }
    }

    pub(crate) fn completed(&self) -> CompletedRows<'_> {
        CompletedRows::new(&self.normal, None, &self.matrix, FEATURES)
    }

    pub(crate) fn block(&self) -> ConditionedBlock<'_> {
        ConditionedBlock::new(&self.normal, &self.matrix, (0..FEATURES).map(Some).collect())
    }

    pub(crate) fn fit<P: Part>(&self) -> P {
        P::fit(&self.completed(), &Context::default()).unwrap().unwrap()
    }

    /// Calls `check(row, split, corrections)` for the first rows that have gaps.
    pub(crate) fn check<P: Part>(&self, part: &P, check: impl Fn(usize, &Split, &[Correction])) {
        let corrections = part.correct(&mut self.block(), &mut P::Scratch::default());
        for row in (0..FEATURES).filter(|&row| !self.matrix.gaps().in_row(row).is_empty()).take(25) {
            check(row, &Split::of(self.matrix.row(row)), &corrections[self.matrix.gaps().range(row)]);
        }
    }

    /// The covariance whose Mahalanobis distance is the parts' metric.
    pub(crate) fn metric(&self) -> Mat<f64> {
        let scale = |a: usize, b: usize| (self.covariance[(a, a)] * self.covariance[(b, b)]).sqrt();
        let correlation = Mat::from_fn(SAMPLES, SAMPLES, |a, b| self.covariance[(a, b)] / scale(a, b));
        let linalg::Eigen { values, vectors } = linalg::symmetric_eigen(correlation.as_ref()).unwrap();
        let along = |a: usize, b: usize, axis: usize| {
            vectors[(a, axis)] * vectors[(b, axis)] * values[axis].powf(-2.0 * METRIC_POWER)
        };
        Mat::from_fn(SAMPLES, SAMPLES, |a, b| scale(a, b) * (0..SAMPLES).map(|axis| along(a, b, axis)).sum::<f64>())
    }
}

/// A row's gaps and observed samples.
pub(crate) struct Split {
    pub(crate) gaps: Vec<usize>,
    pub(crate) observed: Vec<usize>,
}

impl Split {
    pub(crate) fn of(row: &[f64]) -> Self {
        let (gaps, observed) = (0..row.len()).partition(|&column| row[column].is_nan());
        Self { gaps, observed }
    }

    pub(crate) fn factor(&self, covariance: &Mat<f64>) -> Cholesky {
        let size = self.observed.len();
        Cholesky::new(Mat::from_fn(size, size, |a, b| covariance[(self.observed[a], self.observed[b])]).as_ref())
            .unwrap()
    }

    /// C_oo⁻¹ y_o.
    pub(crate) fn solve(&self, covariance: &Mat<f64>, row: &[f64]) -> Vec<f64> {
        let mut solution = Mat::from_fn(self.observed.len(), 1, |index, _| row[self.observed[index]]);
        self.factor(covariance).solve(solution.as_mut());
        solution.col_as_slice(0).to_vec()
    }

    /// a_oᵀ C_oo⁻¹ b_o.
    pub(crate) fn product(&self, covariance: &Mat<f64>, a: &[f64], b: &[f64]) -> f64 {
        dot(&Vec::from_iter(self.observed.iter().map(|&column| a[column])), &self.solve(covariance, b))
    }

    /// C_mo C_oo⁻¹ y_o.
    pub(crate) fn regress(&self, covariance: &Mat<f64>, row: &[f64]) -> Vec<f64> {
        self.gaps.iter().map(|&gap| self.product(covariance, covariance.col_as_slice(gap), row)).collect()
    }

    /// C_ab − C_ao C_oo⁻¹ C_ob.
    pub(crate) fn conditional_covariance(&self, covariance: &Mat<f64>, a: usize, b: usize) -> f64 {
        covariance[(a, b)] - self.product(covariance, covariance.col_as_slice(a), covariance.col_as_slice(b))
    }
}

pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Single precision leaves about four digits.
#[track_caller]
pub(crate) fn assert_near(found: f32, expected: f64) {
    assert!((f64::from(found) - expected).abs() < 5e-4, "{found}, not {expected}");
}
