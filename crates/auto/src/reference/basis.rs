//! The features' means, axes and variances.

use genefill_core::{Error, Matrix, Moments, Result};
use genefill_numerics::faer::Mat;
use genefill_numerics::linalg::{self, Eigen};
use genefill_numerics::stats;

use crate::constants::MOST_TRAINING_ROWS;

/// The first axes let a sample differ by an offset, by a slope in the features' levels, and by four
/// cosines of their ranks.
pub(super) const LEVEL_AXES: usize = 6;

/// The most principal axes. A sample costs their cube.
const MOST_PRINCIPAL_AXES: usize = 256;

/// An eigenvalue under this share of the first is rounding.
const LEAST_EIGENVALUE: f64 = 1e-10;

/// In whitening, each eigenvalue gets this many median ones, times samples over features, as in the global model.
const WHITENING_RIDGE: f64 = 1.5;

/// A feature's variance starts from the median one, which counts as this many samples.
const PRIOR_SAMPLES: f64 = 4.0;

/// Filled values have no noise, so a variance is divided by the observed share, down to this one.
const LEAST_OBSERVED_SHARE: f64 = 0.2;

/// What a sample is regressed on.
#[derive(Debug, Clone)]
pub(super) struct Basis {
    pub(super) means: Vec<f64>,
    /// For each feature, `width` loadings. A sample's scores on them are standard normal.
    pub(super) axes: Vec<f64>,
    pub(super) width: usize,
    /// Each feature's variance around the axes, relative to the median one.
    pub(super) variances: Vec<f64>,
    /// The anchors, which inform the other features, are this many features apart.
    pub(super) anchor_step: usize,
}

/// Maps a feature's principal loadings to coordinates of equal variance.
#[derive(Debug, Clone)]
pub(super) struct Whitening {
    eigenvalues: Vec<f64>,
}

impl Basis {
    /// From complete values of about unit spread, of which each feature had this share observed.
    pub(super) fn fit(filled: &Matrix, observed_shares: &[f64]) -> Result<(Self, Whitening)> {
        let samples = filled.samples() as f64;
        let means = filled.row_means();
        let centred =
            Mat::from_fn(filled.features(), filled.samples(), |row, column| filled.get(row, column) - means[row]);
        let mut variances = moderated(filled.rows().map(|row| Moments::of(row).sd.powi(2)).collect(), samples);
        // Features count by their variances around the axes, which the first axes give.
        let (loadings, whitening) = principal_axes(&centred, &variances)?;
        let distance = |(row, share): (usize, &f64)| {
            let squares =
                loadings.row(row).iter().zip(&whitening.eigenvalues).map(|(loading, value)| loading * loading / value);
            squares.sum::<f64>() / share.max(LEAST_OBSERVED_SHARE)
        };
        variances = moderated(observed_shares.iter().enumerate().map(distance).collect(), samples);
        let (loadings, whitening) = principal_axes(&centred, &variances)?;

        let mut axes = Vec::with_capacity(means.len() * (LEVEL_AXES + loadings.ncols()));
        for (row, level_axes) in level_axes(&means).into_iter().enumerate() {
            let principal = loadings.row(row).iter().map(|loading| loading / samples.sqrt());
            axes.extend(level_axes.into_iter().chain(principal).map(single_precision));
        }
        Ok((
            Self {
                anchor_step: anchor_step(filled.features()),
                means,
                axes,
                width: LEVEL_AXES + loadings.ncols(),
                variances,
            },
            whitening,
        ))
    }

    pub(super) fn features(&self) -> usize {
        self.means.len()
    }

    #[inline(always)]
    pub(super) fn loadings(&self, row: usize) -> &[f64] {
        &self.axes[row * self.width..][..self.width]
    }

    /// A feature's weight in a regression: 1 / sd, as in stacking.
    #[inline(always)]
    pub(super) fn weight(&self, row: usize) -> f64 {
        self.variances[row].sqrt().recip()
    }

    /// The anchors: the evenly spaced features that inform the others, which are all but in a large matrix.
    pub(super) fn anchors(&self) -> std::iter::StepBy<std::ops::Range<usize>> {
        (0..self.features()).step_by(self.anchor_step)
    }

    /// The loadings of these features on the first `width` axes, times the roots of their weights.
    pub(super) fn weighted(&self, rows: &[usize], width: usize) -> Vec<f64> {
        let mut weighted = Vec::with_capacity(rows.len() * width);
        for &row in rows {
            let root = self.weight(row).sqrt();
            weighted.extend(self.loadings(row)[..width].iter().map(|loading| root * loading));
        }
        weighted
    }
}

impl Whitening {
    pub(super) fn dimensions(&self) -> usize {
        self.eigenvalues.len()
    }

    /// The factors on the first `dimensions` principal loadings that whiten them to this power, from 0 to 1.
    pub(super) fn factors(&self, power: f64, dimensions: usize) -> Vec<f64> {
        self.eigenvalues.iter().take(dimensions).map(|value| (value / self.eigenvalues[0]).powf(-0.5 * power)).collect()
    }
}

/// The value that a model file holds for a loading or a weight.
pub(super) fn single_precision(value: f64) -> f64 {
    f64::from(value as f32)
}

/// The step for a stored model, whose `predictors` must be anchors. Its file does not say which step it was
/// fitted with; if that was not today's, every feature is an anchor.
pub(super) fn stored_anchor_step(features: usize, predictors: &[u32]) -> usize {
    let step = anchor_step(features);
    if predictors.iter().all(|&row| (row as usize).is_multiple_of(step)) { step } else { 1 }
}

fn anchor_step(features: usize) -> usize {
    features.div_ceil(MOST_TRAINING_ROWS).max(1)
}

/// Shrinks the features' variances toward the median one, which becomes 1.
fn moderated(variances: Vec<f64>, samples: f64) -> Vec<f64> {
    let median = stats::median(variances.iter().copied().filter(|&variance| variance > 0.0));
    let relative = |variance: f64| if median > 0.0 { variance / median } else { 1.0 };
    variances
        .into_iter()
        .map(|variance| (samples * relative(variance) + PRIOR_SAMPLES) / (samples + PRIOR_SAMPLES))
        .collect()
}

/// Each feature's products with the principal directions of the samples, where features count by
/// their inverse `variances`.
fn principal_axes(centred: &Mat<f64>, variances: &[f64]) -> Result<(Mat<f64>, Whitening)> {
    let (features, samples) = centred.shape();
    let step = anchor_step(features);
    let weighted = Mat::from_fn(features.div_ceil(step), samples, |row, column| {
        centred[(row * step, column)] / variances[row * step].sqrt()
    });
    let is_tall = weighted.nrows() >= samples;
    let products = linalg::gram(if is_tall { weighted.as_ref() } else { weighted.transpose() });
    let Eigen { mut values, vectors } =
        linalg::symmetric_eigen(products.as_ref()).ok_or(Error::Numerical { step: "the reference's axes" })?;
    values.truncate(
        values.iter().take(MOST_PRINCIPAL_AXES).take_while(|&&value| value > LEAST_EIGENVALUE * values[0]).count(),
    );
    let vectors = vectors.subcols(0, values.len());
    let directions = if is_tall {
        vectors.to_owned()
    } else {
        let unscaled = linalg::product(weighted.transpose(), vectors);
        Mat::from_fn(samples, values.len(), |sample, axis| unscaled[(sample, axis)] / values[axis].sqrt())
    };
    let ridge = WHITENING_RIDGE * stats::median(values.iter().copied()) * samples as f64 / weighted.nrows() as f64;
    let whitening = Whitening { eigenvalues: values.iter().map(|value| value + ridge).collect() };
    Ok((linalg::product(centred.as_ref(), directions.as_ref()), whitening))
}

fn level_axes(means: &[f64]) -> Vec<[f64; LEVEL_AXES]> {
    let Moments { mean, sd, .. } = Moments::of(means);
    let sorted = stats::sorted(means.iter().copied());
    let axes = |&level: &f64| {
        let rank = sorted.partition_point(|&other| other < level) as f64 / means.len() as f64;
        std::array::from_fn(|axis| match axis {
            0 => 1.0,
            1 if sd > 0.0 => (level - mean) / sd,
            1 => 0.0,
            _ => (std::f64::consts::PI * axis as f64 * rank).cos() / axis as f64,
        })
    };
    means.iter().map(axes).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_stored_models_predictors_are_anchors_whatever_its_step() {
        assert_eq!(super::stored_anchor_step(200_000, &[0, 3, 199_998]), 3);
        assert_eq!(super::stored_anchor_step(200_000, &[0, 7, 21]), 1);
    }
}
