//! A multivariate normal over samples, at full or at low rank.

use std::sync::OnceLock;

use genefill_numerics::linalg::{self, MatRef, Write, row_major, view, view_mut};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Above this many samples, the covariance is a few axes above independent noise.
pub const MOST_FULL_RANK_SAMPLES: usize = 400;

/// A normal distribution with covariance `D (I + V (Λ − I) Vᵀ) D`: `D` is diagonal, and the
/// orthonormal axes `V` have variances `Λ`. With as many axes as samples, that is any covariance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Normal {
    mean: Vec<f64>,
    scales: Vec<f64>,
    /// One row for each sample and one column for each axis.
    axes: Vec<f64>,
    variances: Vec<f64>,
    /// The inverse covariance, kept only at full rank.
    precision: Option<Vec<f64>>,
    /// The covariance, once it has been asked for.
    #[serde(skip)]
    covariances: OnceLock<Vec<f64>>,
}

impl Normal {
    /// A normal with these means, scales `D`, axes in columns and variances along the axes. Below
    /// full rank, no variance may be under 1.
    pub(crate) fn new(mean: Vec<f64>, scales: Vec<f64>, axes: MatRef<'_, f64>, variances: Vec<f64>) -> Self {
        let samples = mean.len();
        let precision = (variances.len() == samples).then(|| {
            let inverse_sds: Vec<f64> = variances.iter().map(|variance| variance.sqrt().recip()).collect();
            let inverse_scales: Vec<f64> = scales.iter().map(|scale| scale.recip()).collect();
            scaled_square(axes, &inverse_scales, &inverse_sds)
        });
        Self { mean, scales, axes: row_major(axes), variances, precision, covariances: OnceLock::new() }
    }

    /// The mean of each sample.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.mean.len()
    }

    /// Whether the covariance is unrestricted, not a few axes above independent noise.
    pub fn is_full_rank(&self) -> bool {
        self.precision.is_some()
    }

    /// The covariance of two samples.
    pub fn covariance(&self, a: usize, b: usize) -> f64 {
        let along_axes = self.loadings(a).iter().zip(self.loadings(b)).zip(&self.variances);
        let shared: f64 = along_axes.map(|((a, b), variance)| a * b * (variance - 1.0)).sum();
        self.scales[a] * self.scales[b] * (f64::from(a == b) + shared)
    }

    /// The covariance, row by row, of a normal of full rank.
    #[doc(hidden)]
    pub fn covariances(&self) -> &[f64] {
        self.covariances.get_or_init(|| {
            let sds: Vec<f64> = self.variances.iter().map(|variance| variance.sqrt()).collect();
            scaled_square(self.axes(), &self.scales, &sds)
        })
    }

    pub(crate) fn scales(&self) -> &[f64] {
        &self.scales
    }

    pub(crate) fn variances(&self) -> &[f64] {
        &self.variances
    }

    /// The inverse covariance, row by row, if the rank is full.
    pub fn precision(&self) -> Option<&[f64]> {
        self.precision.as_deref()
    }

    pub(crate) fn axes(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.axes, self.samples(), self.variances.len())
    }

    /// One sample's entry in each axis.
    #[inline(always)]
    pub(crate) fn loadings(&self, sample: usize) -> &[f64] {
        &self.axes[sample * self.variances.len()..][..self.variances.len()]
    }

    /// Multiplies centred rows by the inverse covariance.
    #[doc(hidden)]
    pub fn apply_precision(&self, rows: &[f64], out: &mut [f64]) {
        let samples = self.samples();
        if let Some(precision) = &self.precision {
            linalg::multiply(
                view_mut(out, samples),
                Write::Replace,
                view(rows, samples),
                view(precision, samples),
                1.0,
            );
        } else {
            self.apply_power(-1.0, rows, out);
            self.divide_by_scales(out);
        }
    }

    /// Divides centred rows by `D`, then multiplies them by the rest of the covariance to this
    /// `power`: -0.5 whitens.
    pub(crate) fn apply_power(&self, power: f64, rows: &[f64], out: &mut [f64]) {
        let (samples, rank) = (self.samples(), self.variances.len());
        out.copy_from_slice(rows);
        self.divide_by_scales(out);
        if rank == 0 {
            return;
        }
        let mut scores = vec![0.0; rows.len() / samples * rank];
        linalg::multiply(view_mut(&mut scores, rank), Write::Replace, view(out, samples), self.axes(), 1.0);
        let changes: Vec<f64> = self.variances.iter().map(|variance| variance.powf(power) - 1.0).collect();
        for row in scores.chunks_exact_mut(rank) {
            row.iter_mut().zip(&changes).for_each(|(score, change)| *score *= change);
        }
        linalg::multiply(view_mut(out, samples), Write::Add, view(&scores, rank), self.axes().transpose(), 1.0);
    }

    /// [`Normal::apply_power`] in single precision, on all threads.
    #[doc(hidden)]
    pub fn powered(&self, power: f64, centred: &[f64]) -> Vec<f32> {
        self.in_single_precision(centred, |rows, out| self.apply_power(power, rows, out))
    }

    /// Applies `transform` to blocks of rows, on all threads, and rounds the result.
    #[doc(hidden)]
    pub fn in_single_precision(&self, rows: &[f64], transform: impl Fn(&[f64], &mut [f64]) + Sync) -> Vec<f32> {
        let mut out = vec![0.0; rows.len()];
        let block = 256 * self.samples();
        out.par_chunks_mut(block).zip(rows.par_chunks(block)).for_each(|(out, rows)| {
            let mut precise = vec![0.0; rows.len()];
            transform(rows, &mut precise);
            out.iter_mut().zip(precise).for_each(|(out, value)| *out = value as f32);
        });
        out
    }

    /// The inverse of each sample's variance given all the others.
    #[doc(hidden)]
    pub fn own_precisions(&self) -> Vec<f64> {
        let own = |sample: usize| {
            let along_axes = self.loadings(sample).iter().zip(&self.variances);
            let change: f64 = along_axes.map(|(loading, variance)| loading * loading * (variance.recip() - 1.0)).sum();
            (1.0 + change).max(1e-9) / self.scales[sample].powi(2)
        };
        (0..self.samples()).map(own).collect()
    }

    fn divide_by_scales(&self, rows: &mut [f64]) {
        let inverses: Vec<f64> = self.scales.iter().map(|scale| scale.recip()).collect();
        for row in rows.chunks_exact_mut(self.samples()) {
            row.iter_mut().zip(&inverses).for_each(|(value, inverse)| *value *= inverse);
        }
    }
}

/// `R Rᵀ`, row by row, where `R` is the `axes` with each sample and each axis scaled. It runs on this thread
/// alone: the others may be waiting for it.
fn scaled_square(axes: MatRef<'_, f64>, by_sample: &[f64], by_axis: &[f64]) -> Vec<f64> {
    let samples = by_sample.len();
    let mut root = axes.to_owned();
    for (axis, axis_scale) in by_axis.iter().enumerate() {
        root.col_as_slice_mut(axis).iter_mut().zip(by_sample).for_each(|(entry, scale)| *entry *= scale * axis_scale);
    }
    let mut square = vec![0.0; samples * samples];
    linalg::gram_lower(view_mut(&mut square, samples).transpose_mut(), Write::Replace, root.transpose());
    linalg::mirror_lower(view_mut(&mut square, samples).transpose_mut());
    square
}
