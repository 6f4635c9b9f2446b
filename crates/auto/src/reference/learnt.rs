//! All that a reference teaches, as plain arrays.

use genefill_core::{Error, Result};

use super::Detection;
use super::basis::LEVEL_AXES;
use super::clusters::MOST_CLUSTERS;
use crate::calibration::TERMS;

/// Limits far above what fitting gives, which keep the work for a foreign model in proportion to its size.
const MOST_AXES: usize = 512;
const MOST_PARTITIONS: usize = 32;

/// What a [`ReferenceModel`](super::ReferenceModel) is made of. Each array goes feature by feature,
/// unless it says otherwise. The manual's page on model files gives their use.
#[derive(Debug, Clone, PartialEq)]
pub struct Learnt {
    /// The features' means.
    pub means: Vec<f64>,
    /// What each feature's deviations are divided by.
    pub units: Vec<f64>,
    /// The share of the reference's samples that had a value.
    pub observed_shares: Vec<f64>,
    /// The mean variance of its estimates in the reference, in the values' units; 0 if it had no gap.
    pub gap_variances: Vec<f64>,
    /// Each feature's loadings.
    pub axes: Vec<f64>,
    /// Its relative variance around them.
    pub variances: Vec<f64>,
    /// The penalty on a sample's scores.
    pub ridge: f64,
    /// The places of each feature's predictors.
    pub predictors: Vec<u32>,
    /// The weights of their residuals.
    pub predictor_weights: Vec<f64>,
    /// The share of its variance that they explain.
    pub explained: Vec<f64>,
    /// For each partition, each feature's cluster.
    pub clusters: Vec<u8>,
    /// The weight of the clusters' correction.
    pub cluster_weight: f64,
    /// The coefficients of an error's log-variance, and then the log-variance that they are centred on.
    pub calibration: Vec<f64>,
    /// How features are detected.
    pub detection: Detection,
}

impl Learnt {
    /// Fails on arrays that do not fit together.
    pub(super) fn check(&self) -> Result<()> {
        let features = self.means.len();
        let per_feature = |length: usize, least: usize, most: usize| {
            length.is_multiple_of(features) && (least..=most).contains(&(length / features.max(1)))
        };
        let is_positive = |values: &[f64]| values.len() == features && values.iter().all(|&value| value > 0.0);
        let Detection { margins, slope, probability, .. } = &self.detection;
        let numbers = [
            &self.means,
            &self.units,
            &self.axes,
            &self.variances,
            &self.predictor_weights,
            &self.calibration,
            margins,
            &self.gap_variances,
        ];
        let checks = [
            (
                "numbers",
                numbers
                    .into_iter()
                    .flatten()
                    .chain([slope, &self.ridge, &self.cluster_weight])
                    .all(|value| value.is_finite()),
            ),
            ("axes", per_feature(self.axes.len(), LEVEL_AXES, MOST_AXES)),
            (
                "variances",
                [&self.units, &self.observed_shares, &self.variances].into_iter().all(|values| is_positive(values))
                    && self.ridge > 0.0,
            ),
            (
                "predictors",
                per_feature(self.predictors.len(), 0, features)
                    && self.predictors.iter().all(|&row| (row as usize) < features),
            ),
            ("predictors' weights", self.predictor_weights.len() == self.predictors.len()),
            (
                "explained shares",
                self.explained.len() == features && self.explained.iter().all(|share| (0.0..1.0).contains(share)),
            ),
            (
                "clusters",
                per_feature(self.clusters.len(), 0, MOST_PARTITIONS)
                    && self.clusters.iter().all(|&label| usize::from(label) < MOST_CLUSTERS),
            ),
            ("gaps' variances", self.gap_variances.len() == features),
            ("calibration", self.calibration.len() == TERMS + 1),
            ("margins", margins.len() == features && (0.0..=1.0).contains(probability)),
        ];
        match checks.into_iter().find(|check| !check.1) {
            Some((name, _)) => Err(Error::Unsuitable(format!("the model's {name} are not sound"))),
            None => Ok(()),
        }
    }
}
