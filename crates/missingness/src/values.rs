//! The model of the values: a level for each feature, a few factors, and noise.
//!
//! y_ij = μ_j + m_i + s_i (w_j · f_i + σ_j e_ij). The log-variance log s_i² is normal around a line in
//! the level m_i, since low features are often noisier.

use genefill_core::{Context, Matrix, Result};
use genefill_numerics::stats::{self, Moments};
use genefill_pca::PrincipalComponents;
use serde::{Deserialize, Serialize};

use crate::constants::{LEAST_VARIANCE, MOST_FACTORS, ROWS_PER_FACTOR, SAMPLES_PER_FACTOR};
use crate::latent::{FACTORS, LATENTS, LEVEL, Vector};

/// The map to the model's units, in which levels centre on 0 and a typical feature has the spread 1.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Units {
    pub(crate) origin: f64,
    pub(crate) unit: f64,
}

impl Units {
    #[inline(always)]
    pub(crate) fn standard(self, value: f64) -> f64 {
        (value - self.origin) / self.unit
    }
}

/// A matrix less its features' and samples' means.
pub(crate) struct Residuals {
    pub(crate) units: Units,
    /// In those units.
    pub(crate) levels: Vec<f64>,
    sample_means: Vec<f64>,
    /// Each row at about unit spread, with 0 in its gaps.
    pub(crate) matrix: Matrix,
}

impl Residuals {
    pub(crate) fn of(matrix: &Matrix) -> Result<Self> {
        let sample_means = genefill_core::Fallback::offsets(matrix, &matrix.row_means());
        let mut values = matrix.values().to_vec();
        let mut levels = Vec::new();
        let mut variances = Vec::new();
        for row in values.chunks_mut(matrix.samples()) {
            row.iter_mut().zip(&sample_means).for_each(|(value, mean)| *value -= mean);
            let level = stats::mean(row);
            row.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value - level });
            let freedom = matrix.observed_in_row(levels.len()).max(2) - 1;
            levels.push(level);
            variances.push(genefill_numerics::simd::dot(row, row) / freedom as f64);
        }
        let typical = stats::median(variances.iter().copied().filter(|&variance| variance > 0.0));
        let unit = if typical.is_normal() { typical.sqrt() } else { matrix.unit() };
        let units = Units { origin: stats::median(levels.iter().copied()), unit };
        for (row, variance) in values.chunks_mut(matrix.samples()).zip(variances) {
            // Halfway to the row's own spread, which few values cannot tell.
            let spread = variance.midpoint(unit * unit).sqrt();
            row.iter_mut().for_each(|value| *value /= spread);
        }
        Ok(Self {
            units,
            levels: levels.into_iter().map(|level| units.standard(level)).collect(),
            sample_means: sample_means.into_iter().map(|mean| mean / unit).collect(),
            matrix: Matrix::new(matrix.features(), matrix.samples(), values)?,
        })
    }

    /// Their leading principal components, as many as the shape supports.
    pub(crate) fn components(&self, context: &Context) -> Result<PrincipalComponents> {
        let by_samples = (self.matrix.samples() - 1) / SAMPLES_PER_FACTOR;
        let count = MOST_FACTORS.min(by_samples).min(self.matrix.features() / ROWS_PER_FACTOR);
        PrincipalComponents::of(&self.matrix, count, context)
    }
}

/// The parameters, in the model's [`Units`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ValueModel {
    /// Each sample's μ.
    pub(crate) means: Vec<f64>,
    /// Each sample's coefficients of the latent variables: 1, its w, and 0 for the detectability.
    pub(crate) loadings: Vec<Vector>,
    /// Each sample's σ².
    pub(crate) noise: Vec<f64>,
    pub(crate) factors: usize,
    pub(crate) level_variance: f64,
    /// The line of the log-variance in the level, and the variance around it.
    pub(crate) log_variance_intercept: f64,
    pub(crate) log_variance_slope: f64,
    pub(crate) log_variance_spread: f64,
}

impl ValueModel {
    /// A start for EM from the principal components.
    pub(crate) fn start(residuals: &Residuals, context: &Context) -> Result<Self> {
        let components = residuals.components(context)?;
        let factors = components.variance_shares.len();
        let samples = residuals.matrix.samples();
        let unexplained = (1.0 - components.variance_shares.iter().sum::<f64>()).max(LEAST_VARIANCE);
        // Probabilistic PCA: each component holds one part of the noise too (Tipping and Bishop 1999).
        let noise = unexplained * samples as f64 / (samples - factors) as f64;
        let loadings_of = |sample: usize| {
            let mut loadings = [0.0; LATENTS];
            loadings[LEVEL] = 1.0;
            for (factor, share) in components.variance_shares.iter().enumerate() {
                let variance = (share * samples as f64 - noise).max(LEAST_VARIANCE);
                loadings[FACTORS.start + factor] = components.loadings[(sample, factor)] * variance.sqrt();
            }
            loadings
        };
        Ok(Self {
            means: residuals.sample_means.clone(),
            loadings: (0..samples).map(loadings_of).collect(),
            noise: vec![noise; samples],
            factors,
            level_variance: 1.0 + Moments::of(&residuals.levels).sd.powi(2),
            log_variance_intercept: 0.0,
            log_variance_slope: 0.0,
            log_variance_spread: 1.0,
        })
    }

    /// Between what a feature's level and its own spread suggest, by their precisions.
    pub(crate) fn starting_log_variance(&self, values: &[f64]) -> f64 {
        let Moments { count, mean, sd, .. } =
            Moments::of(&Vec::from_iter(values.iter().zip(&self.means).map(|(value, mean)| value - mean)));
        let expected = self.expected_log_variance(mean);
        let own = self.log_variance_intercept + sd.powi(2).max(LEAST_VARIANCE).ln();
        let weight = 0.5 * count.saturating_sub(2) as f64 * self.log_variance_spread;
        // Censoring narrows a feature's values, so only a wider spread is believed.
        expected + (own - expected).max(0.0) * weight / (1.0 + weight)
    }

    pub(crate) fn expected_log_variance(&self, level: f64) -> f64 {
        self.log_variance_intercept + self.log_variance_slope * level
    }
}
