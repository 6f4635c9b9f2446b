//! The second step and the last: to the scale on which a method works, and back.

use std::borrow::Cow;
use std::f64::consts::LN_2;

use genefill_core::steps::Magnitude;
use genefill_core::{Estimates, Matrix, Moments, Result};
use genefill_preprocess::ValueSample;
use serde::{Deserialize, Serialize};

use crate::{Scale, Transform};

/// A larger variance of a natural logarithm would overflow on its way back.
const LARGEST_LOG_VARIANCE: f64 = 100.0;

/// A [`Transform`], then a [`Magnitude`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct WorkingScale {
    pub(crate) transform: Transform,
    /// What stands in for a value that has no logarithm.
    least_positive: f64,
    pub(crate) magnitude: Magnitude,
    /// The observed values on this scale.
    pub(crate) observed: Moments,
}

impl WorkingScale {
    /// The scale for a matrix that has these `rows`, and whose values run from `min` to `max`.
    pub(crate) fn choose(scale: Scale, rows: &Matrix, (min, max): (f64, f64)) -> Result<Self> {
        let transform = Transform::choose_within(scale, rows, (min, max))?;
        let least_positive = transform.log_offset().map_or(1.0, |_| ValueSample::new(rows).min_positive());
        let mut scale = Self { transform, least_positive, magnitude: Magnitude(1.0), observed: rows.moments() };
        let logged = scale.forward(rows).moments();
        let logged = Moments { min: scale.log(min).min(logged.min), max: scale.log(max), ..logged };
        scale.magnitude = Magnitude::of(logged);
        let [mean, sd, min, max] =
            [logged.mean, logged.sd, logged.min, logged.max].map(|value| value / scale.magnitude.0);
        scale.observed = Moments { mean, sd, min, max, ..logged };
        Ok(scale)
    }

    /// The scale of a trained model, which keeps no single value of its reference: whatever has no
    /// logarithm is [set aside](WorkingScale::is_stand_in), and estimates are not kept within a range.
    pub(crate) fn of_model(transform: Transform, magnitude: f64, mean: f64, sd: f64) -> Self {
        let observed = Moments { count: 1, mean, sd, min: f64::MIN, max: f64::MAX };
        Self { transform, least_positive: f64::MIN_POSITIVE, magnitude: Magnitude(magnitude), observed }
    }

    /// Whether a value on a model's scale stands for one without a logarithm.
    pub(crate) fn is_stand_in(&self, value: f64) -> bool {
        self.transform.log_offset().is_some() && value * self.magnitude.0 <= f64::from(f64::MIN_EXP)
    }

    /// The matrix on this scale.
    pub(crate) fn forward<'a>(&self, matrix: &'a Matrix) -> Cow<'a, Matrix> {
        match self.transform {
            // Logarithms have a plain magnitude, unless all values are within rounding of 1.
            Transform::Log { .. } => Cow::Owned(matrix.map(|value| self.log(value) / self.magnitude.0)),
            _ => self.magnitude.shrink(matrix),
        }
    }

    fn log(&self, value: f64) -> f64 {
        let Some(offset) = self.transform.log_offset() else { return value };
        let shifted = value.max(0.0) + offset;
        (if shifted > 0.0 { shifted.min(f64::MAX) } else { self.least_positive }).log2()
    }

    /// Gives estimates the matrix's own scale, and returns how many had to be moved to its bounds.
    pub(crate) fn restore(&self, estimates: &mut Estimates) -> usize {
        self.magnitude.restore(estimates);
        if let Some(offset) = self.transform.log_offset() {
            for (sd, median) in estimates.sd.iter_mut().flatten().zip(&estimates.values) {
                *sd = log_normal_deviation(*median, *sd);
            }
            let values = estimates.values.iter_mut().chain(estimates.draws.iter_mut().flatten());
            values.for_each(|value| *value = value.exp2() - offset);
        }
        let Some((lowest, highest)) = self.bounds() else { return 0 };
        let clamped = estimates.values.iter().filter(|&&value| value < lowest || value > highest).count();
        let values = estimates.values.iter_mut().chain(estimates.draws.iter_mut().flatten());
        values.for_each(|value| *value = value.clamp(lowest, highest));
        clamped
    }

    fn bounds(&self) -> Option<(f64, f64)> {
        match self.transform {
            Transform::None => None,
            Transform::Proportion | Transform::Log { proportion: true, .. } => Some((0.0, 1.0)),
            Transform::Percent => Some((0.0, 100.0)),
            Transform::NonNegative | Transform::Log { .. } => Some((0.0, f64::MAX)),
        }
    }
}

/// The root mean square distance of a log-normal value from its median m, given the log2 of m and
/// its standard deviation: m √(exp(2v) − 2 exp(v / 2) + 1), with v the natural logarithm's variance.
fn log_normal_deviation(log2_median: f64, log2_sd: f64) -> f64 {
    let variance = (log2_sd * LN_2).powi(2).min(LARGEST_LOG_VARIANCE);
    let relative = ((2.0 * variance).exp_m1() - 2.0 * (0.5 * variance).exp_m1()).sqrt();
    (log2_median.exp2() * relative).clamp(0.0, f64::MAX)
}
