//! What the causes of the gaps mean for the estimates and their errors.

use genefill_core::{Estimates, Matrix, Result};
use genefill_gaussian::{Curve, Curves};
use genefill_missingness::{Explanation, GapValue, Limit, Missingness};

use crate::constants::{
    CENSORED_VARIANCE_FACTOR, DOUBT_IN_A_DEVIATION, DOUBTED_SHARE_OF_A_SHIFT, FEW_CHANCE_GAPS, LEAST_DEPTH_FOR_A_BOUND,
};
use crate::feature_scales::{FeatureScales, Scaled};

/// Why the gaps of one matrix are gaps.
pub(crate) struct Causes<'a> {
    /// The matrix as the models see it.
    pub(crate) scaled: Scaled<'a>,
    missingness: &'a Missingness,
    /// `None` if no gap depends on its value.
    explanation: Option<Explanation<'a>>,
    /// Whether gaps may lie far from all of their feature's values. Under a feature's own limit they cannot.
    extrapolates: bool,
}

impl<'a> Causes<'a> {
    pub(crate) fn of(matrix: &'a Matrix, missingness: &'a Missingness, scales: FeatureScales) -> Result<Self> {
        let extrapolates = extrapolates(missingness);
        Ok(Self { scaled: scales.apply(matrix)?, missingness, explanation: missingness.explain(matrix)?, extrapolates })
    }

    /// Each cell's curve for its scaled value, if gaps depend on their values.
    pub(crate) fn curves(&self) -> Option<impl Fn(usize, usize) -> Curve + Sync + '_> {
        self.explanation
            .as_ref()
            .map(|explanation| |row, column| explanation.curve(row, column).in_units(0.0, self.scaled.unit(row)))
    }

    /// A gap's variance, from its mean and variance before and after its curve was applied.
    pub(crate) fn doubted_variance(&self, plain: GapValue, censored: GapValue) -> f64 {
        if !self.extrapolates {
            return censored.variance;
        }
        doubted_variance(plain, censored)
    }

    /// Finishes the scaled estimates of the matrix's gaps, to which the curves have been applied.
    pub(crate) fn finish(&self, estimates: &mut Estimates) {
        self.scaled.restore(estimates);
        let Estimates { values, sd: Some(sds), draws, .. } = estimates else { return };
        if self.explanation.is_none() && self.missingness.variance_factor() == 1.0 {
            return;
        }
        for (gap, (row, column)) in self.scaled.matrix.gaps().cells().enumerate() {
            let mut value =
                GapValue { mean: values[gap], variance: sds[gap].powi(2) * self.missingness.variance_factor() };
            let mut bound = None;
            if let Some(explanation) = &self.explanation {
                let curve = explanation.curve(row, column);
                value = self.blended(value, explanation, row, gap, curve);
                // A stated limit holds for every gap.
                if curve.noise == 0.0 && curve.floor == 0.0 && curve.weight == 1.0 && depth(value, curve) < 0.0 {
                    value.mean = curve.limit();
                }
                bound = Some(curve).filter(|&curve| self.is_bounded(value, curve));
            }
            for draw in draws.iter_mut() {
                draw[gap] = drawn(value, (draw[gap] - values[gap]) / sds[gap], bound);
            }
            values[gap] = value.mean;
            sds[gap] = value.variance.sqrt();
        }
    }

    /// Mixes in the missingness model's own estimate. That model has few factors, but it lets a
    /// feature's spread follow its level, which counts where most of the feature is censored.
    fn blended(
        &self,
        value: GapValue,
        explanation: &Explanation<'_>,
        row: usize,
        gap: usize,
        curve: Curve,
    ) -> GapValue {
        let gaps = self.scaled.matrix.gaps().range(row);
        let own = explanation.gap_values(row)[gap - gaps.start];
        let gap_share = gaps.len() as f64 / self.scaled.matrix.samples() as f64;
        let mut mixed = mixture(value, own, gap_share.powi(2) * curve.weight * (1.0 - curve.shared_noise));
        if self.extrapolates {
            mixed.variance += curve.weight * (own.mean - value.mean).powi(2);
        }
        mixed.variance *= 1.0 + curve.weight * (CENSORED_VARIANCE_FACTOR - 1.0);
        mixture(mixed, own, explanation.absence_probability(row))
    }

    /// Whether the gap lies beyond a hard limit, and is not due to chance.
    fn is_bounded(&self, value: GapValue, curve: Curve) -> bool {
        let has_one_cause = self.missingness.verdict().shares.random < FEW_CHANCE_GAPS;
        let least_depth = if has_one_cause { 0.0 } else { LEAST_DEPTH_FOR_A_BOUND * value.variance.sqrt() };
        curve.noise == 0.0 && curve.weight > 0.5 && depth(value, curve) >= least_depth
    }
}

/// Curves as the models take them.
pub(crate) fn borrowed(curves: &Option<impl Fn(usize, usize) -> Curve + Sync>) -> Option<Curves<'_>> {
    curves.as_ref().map(|curves| curves as Curves<'_>)
}

/// No observed cell can confirm a shift beyond a limit, or the narrowing that comes with it.
pub(crate) fn doubted_variance(plain: GapValue, censored: GapValue) -> f64 {
    censored.variance.max(plain.variance) + (DOUBTED_SHARE_OF_A_SHIFT * (censored.mean - plain.mean)).powi(2)
}

fn extrapolates(missingness: &Missingness) -> bool {
    missingness.mechanism().is_some_and(|mechanism| mechanism.limit != Limit::ByFeature)
}

/// By about what factor the standard deviations exceed the error to expect, for the sake of coverage.
pub(crate) fn doubt(missingness: &Missingness) -> f64 {
    if extrapolates(missingness) { DOUBT_IN_A_DEVIATION.powf(missingness.verdict().shares.values) } else { 1.0 }
}

/// How far the mean lies beyond the limit.
pub(crate) fn depth(value: GapValue, curve: Curve) -> f64 {
    (curve.limit() - value.mean) * curve.slope.signum()
}

/// The mean and variance of a value that is `second` with this probability, and otherwise `first`.
fn mixture(first: GapValue, second: GapValue, probability: f64) -> GapValue {
    if probability == 0.0 {
        return first;
    }
    let distance = second.mean - first.mean;
    GapValue {
        mean: first.mean + probability * distance,
        variance: first.variance
            + probability * (second.variance - first.variance + (1.0 - probability) * distance.powi(2)),
    }
}

/// The draw for the standard normal error `z`. Beyond a hard limit its depth is log-normal, with the
/// same mean and variance.
pub(crate) fn drawn(value: GapValue, z: f64, bound: Option<Curve>) -> f64 {
    let Some(curve) = bound else { return value.mean + z * value.variance.sqrt() };
    let depth = depth(value, curve);
    let log_variance = (value.variance / (depth * depth)).min(f64::MAX).ln_1p();
    let side = curve.slope.signum();
    curve.limit() - side * depth * (-side * z * log_variance.sqrt() - 0.5 * log_variance).exp()
}
