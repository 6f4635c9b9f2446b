//! The two measures of how unlike two features are, in double precision.

use crate::shared::{SharedMoments, mean_squared_difference};

/// A correlation over fewer shared samples than this is mostly chance.
pub const FEWEST_SHARED_FOR_CORRELATION: usize = 5;

/// `1 - r²` below this is rounding.
const PERFECT_FIT: f64 = 1e-12;

/// How two features are compared, over the samples that both have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    /// The mean squared difference.
    Distance,
    /// `1 - r²`, for features that vary over at least [`FEWEST_SHARED_FOR_CORRELATION`] samples.
    Correlation,
}

impl Metric {
    /// How unlike two features are, from 0 up; `None` if they cannot be compared.
    #[inline]
    pub fn dissimilarity(self, target: &[f64], donor: &[f64]) -> Option<f64> {
        match self {
            Self::Distance => mean_squared_difference(target, donor),
            Self::Correlation => {
                let unexplained = 1.0 - Line::fit(target, donor)?.r_squared;
                Some(if unexplained < PERFECT_FIT { 0.0 } else { unexplained })
            }
        }
    }
}

/// The least-squares line of a target on a donor, over their shared samples.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Line {
    /// The squared Pearson correlation.
    pub r_squared: f64,
    slope: f64,
    target_mean: f64,
    donor_mean: f64,
}

impl Line {
    /// Fits the line; `None` if too few samples are shared or either feature is constant on them.
    #[inline]
    pub fn fit(target: &[f64], donor: &[f64]) -> Option<Self> {
        let SharedMoments { count, means: [target_mean, donor_mean], squares: [yy, xx], products: xy } =
            SharedMoments::of(target, donor)?;
        let slope = xy / xx;
        let line = Self { r_squared: (slope * (xy / yy)).min(1.0), slope, target_mean, donor_mean };
        (count >= FEWEST_SHARED_FOR_CORRELATION && yy > 0.0 && xx > 0.0).then_some(line)
    }

    /// The target's value where the donor has this one.
    #[inline]
    pub fn predict(&self, donor: f64) -> f64 {
        self.target_mean + self.slope * (donor - self.donor_mean)
    }
}
