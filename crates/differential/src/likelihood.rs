//! The likelihood of one feature's difference: its observed values times its missingness pattern.
//!
//! The values contribute −(ν + 1)/2 · log(1 + t²/ν), where t is the moderated t of the observed
//! difference around its expectation under selection. A fall of LR/2 from the maximum is reported as the t
//! with t² = ν (exp(LR / (ν + 1)) − 1), which without a pattern is the moderated t itself.

use crate::detection::DetectionCurve;
use crate::student;

/// A pattern alone has a chi-square likelihood ratio, which is that of a t with this many degrees of freedom.
pub(crate) const PATTERN_DEGREES_OF_FREEDOM: f64 = 1e4;

/// The search grid covers this many half standard errors on each side of the observed difference.
const GRID_HALF_WIDTH: i32 = 8;

/// Steps of the searches between two grid points, which leave under 1e-3 of their distance.
const SEARCH_ITERATIONS: usize = 16;

/// A group's only value is a misidentification with this probability: the error rate of a search at the
/// usual 1%, which is concentrated among the identifications that no replicate confirms.
pub(crate) const MISIDENTIFICATION_PROBABILITY: f64 = 0.05;

/// The difference of the observed values, adjusted for the covariates.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ValueEstimate {
    pub(crate) difference: f64,
    pub(crate) standard_error: f64,
    pub(crate) degrees_of_freedom: f64,
}

impl ValueEstimate {
    /// The [floor](Likelihood::value_floor) where a group has a single value. A misidentified one is
    /// uniform over five times `value_sd`, whose density is that of a normal with twice that sd at its mean.
    pub(crate) fn compute_floor(&self, value_sd: f64) -> f64 {
        MISIDENTIFICATION_PROBABILITY * (self.standard_error / (2.0 * value_sd)).min(1.0)
    }
}

/// A feature's likelihood. It has at least one part.
#[derive(Debug, Clone)]
pub(crate) struct Likelihood {
    pub(crate) estimate: Option<ValueEstimate>,
    pub(crate) curve: Option<DetectionCurve>,
    /// The likelihood of the values at any difference, over its maximum, if a misidentification could explain
    /// them; else 0.
    pub(crate) value_floor: f64,
}

/// What a likelihood says.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Inference {
    /// The difference with the highest likelihood.
    pub(crate) mode: f64,
    /// The ends of the 95% interval, which are infinite where it is open.
    pub(crate) interval: [f64; 2],
    pub(crate) p_value: f64,
}

impl Likelihood {
    pub(crate) fn degrees_of_freedom(&self) -> f64 {
        self.estimate.map_or(PATTERN_DEGREES_OF_FREEDOM, |estimate| estimate.degrees_of_freedom)
    }

    /// The log-likelihood of `difference`, up to a constant.
    #[inline]
    pub(crate) fn evaluate(&self, difference: f64) -> f64 {
        let (pattern, bias) = self.curve.as_ref().map_or((0.0, 0.0), |curve| curve.interpolate(difference));
        let compute_values = |estimate: ValueEstimate| {
            let t = (estimate.difference - difference - bias) / estimate.standard_error;
            let log_likelihood = student::compute_log_likelihood(t, estimate.degrees_of_freedom);
            if self.value_floor > 0.0 { (log_likelihood.exp() + self.value_floor).ln() } else { log_likelihood }
        };
        pattern + self.estimate.map_or(0.0, compute_values)
    }

    /// The mode, the interval for this `critical` t, and the p-value.
    pub(crate) fn infer(&self, critical: f64) -> Inference {
        let degrees_of_freedom = self.degrees_of_freedom();
        if let (Some(ValueEstimate { difference, standard_error, .. }), None) = (self.estimate, &self.curve) {
            return Inference {
                mode: difference,
                interval: [-critical, critical].map(|t| difference + t * standard_error),
                p_value: student::compute_p_value(difference / standard_error, degrees_of_freedom),
            };
        }
        let mut points: Vec<(f64, f64)> =
            self.build_grid(critical).into_iter().map(|x| (x, self.evaluate(x))).collect();
        let best = (0..points.len()).max_by(|&a, &b| points[a].1.total_cmp(&points[b].1)).unwrap_or(0);
        let refined = self.maximize(points[best.saturating_sub(1)].0, points[(best + 1).min(points.len() - 1)].0);
        let (mode, max) = if refined.1 > points[best].1 { refined } else { points[best] };
        points.insert(points.partition_point(|point| point.0 < mode), (mode, max));

        // The interval is the hull of the accepted differences, also if the likelihood has two modes.
        let threshold = max + student::compute_log_likelihood(critical, degrees_of_freedom);
        let first = points.iter().position(|point| point.1 >= threshold).unwrap_or(0);
        let last = points.iter().rposition(|point| point.1 >= threshold).unwrap_or(0);
        let find_end = |inner: usize, outer: Option<&(f64, f64)>, open: f64| {
            outer.map_or(open, |outer| self.bisect(points[inner].0, outer.0, threshold))
        };
        let t = student::invert_log_likelihood(self.evaluate(0.0) - max, degrees_of_freedom);
        Inference {
            mode,
            interval: [
                find_end(first, points.get(first.wrapping_sub(1)), f64::NEG_INFINITY),
                find_end(last, points.get(last + 1), f64::INFINITY),
            ],
            p_value: student::compute_p_value(t, degrees_of_freedom),
        }
    }

    /// The ascending nodes of the pattern's curve, with points around the observed difference and far to both
    /// sides of it.
    fn build_grid(&self, critical: f64) -> Vec<f64> {
        let mut grid: Vec<f64> = self.curve.iter().flat_map(DetectionCurve::list_differences).collect();
        if let Some(ValueEstimate { difference, standard_error, .. }) = self.estimate {
            let near = (-GRID_HALF_WIDTH..=GRID_HALF_WIDTH).map(|index| 0.5 * f64::from(index));
            let far = [2.0, 8.0].into_iter().flat_map(|multiple| [-multiple * critical, multiple * critical]);
            grid.extend(near.chain(far).map(|t| difference + t * standard_error));
        }
        grid.sort_unstable_by(f64::total_cmp);
        // A node can coincide with the observed difference, and would leave a maximum bracketed on one side only.
        grid.dedup_by(|next, previous| *next - *previous <= 1e-9 * previous.abs());
        grid
    }

    /// The maximum between `low` and `high`, by golden-section search.
    fn maximize(&self, mut low: f64, mut high: f64) -> (f64, f64) {
        let ratio = std::f64::consts::GOLDEN_RATIO.recip();
        let evaluate_point = |x: f64| (x, self.evaluate(x));
        let (mut left, mut right) =
            (evaluate_point(high - ratio * (high - low)), evaluate_point(low + ratio * (high - low)));
        for _ in 0..SEARCH_ITERATIONS {
            if left.1 > right.1 {
                (high, right) = (right.0, left);
                left = evaluate_point(high - ratio * (high - low));
            } else {
                (low, left) = (left.0, right);
                right = evaluate_point(low + ratio * (high - low));
            }
        }
        if left.1 > right.1 { left } else { right }
    }

    /// Where the log-likelihood falls to `threshold` between an accepted and a rejected difference.
    fn bisect(&self, mut accepted: f64, mut rejected: f64, threshold: f64) -> f64 {
        for _ in 0..SEARCH_ITERATIONS {
            let middle = accepted.midpoint(rejected);
            if self.evaluate(middle) >= threshold { accepted = middle } else { rejected = middle }
        }
        accepted.midpoint(rejected)
    }
}
