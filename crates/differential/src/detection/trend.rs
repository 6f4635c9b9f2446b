//! How detection follows the features' means, which scales the detection model and starts its fit.

use genefill_numerics::normal::{self, Probit};
use genefill_numerics::stats;

use super::Pattern;

/// Random loss is estimated on the features whose means lie above this quantile, far from a limit.
const HIGH_QUANTILE: f64 = 0.8;

/// A class's rate of random loss is shrunk to the common one as by this many features.
const FLOOR_PRIOR_COUNT: f64 = 20.0;

/// The bounds of that rate. The lower one keeps a single missing value from deciding a test.
pub(super) const FLOOR_RANGE: (f64, f64) = (0.002, 0.5);

/// Fisher scoring of the two probit coefficients has converged after this many steps.
const SCORING_ITERATIONS: usize = 12;

/// The prior of θ is linear in the mean between these quantiles of the incomplete features, where
/// detection changes, and of all features, where it is rare.
const INCOMPLETE_KNOT_QUANTILES: [f64; 4] = [0.0, 0.3, 0.6, 0.9];
const OVERALL_KNOT_QUANTILES: [f64; 3] = [0.5, 0.75, 0.98];

/// Two knots have at least this many features between them, or a tenth of a small panel.
const MIN_FEATURES_PER_KNOT: usize = 100;

/// From this detection rate in the other groups up to 1, a feature's prior moves to that of the reliably detected ones.
const MIN_RELIABLE_RATE: f64 = 0.85;

/// The trend of one contrast.
#[derive(Debug, Clone)]
pub(super) struct Trend {
    /// The marginal probit slope of the detection rate on the mean; at least 0.
    pub(super) slope: f64,
    /// The mean at which half of the values are detected, or the lowest mean if that is higher.
    pub(super) limit: f64,
    /// The lowest mean, apart from outlying features.
    pub(super) min_mean: f64,
    /// Each class's probability of losing a value at random.
    pub(super) floors: Vec<f64>,
    knots: Vec<f64>,
}

impl Trend {
    pub(super) fn fit(patterns: &[&Pattern], class_count: usize) -> Self {
        let means = stats::sorted(patterns.iter().map(|pattern| pattern.anchor_mean()));
        let floors = estimate_floors(patterns, class_count, stats::quantile(&means, HIGH_QUANTILE));
        let [min_mean, median, max_mean] = [0.005, 0.5, 0.995].map(|probability| stats::quantile(&means, probability));
        let scale = (max_mean - min_mean).max(f64::MIN_POSITIVE);
        let standardize = |pattern: &&Pattern| {
            ((pattern.anchor_mean().clamp(min_mean, max_mean) - median) / scale, pattern.detection_rate())
        };
        let [intercept, slope] =
            fit_probit(&Vec::from_iter(patterns.iter().map(standardize)), 1.0 - stats::mean(&floors));
        let slope = (slope / scale).max(0.0);
        let limit = if slope > 0.0 { (median - intercept / slope).max(min_mean) } else { min_mean };
        Self { slope, limit, min_mean, floors, knots: choose_knots(patterns, &means) }
    }

    /// The number of priors: for each knot, one for the features that other groups detect well and one for the rest.
    pub(super) fn prior_count(&self) -> usize {
        2 * self.knots.len()
    }

    /// The indices and weights of the priors that a bilinear interpolation mixes for `pattern`.
    pub(super) fn locate_priors(&self, pattern: &Pattern) -> [(usize, f64); 4] {
        let mean = pattern.anchor_mean();
        let upper = self.knots.partition_point(|&knot| knot < mean).min(self.knots.len() - 1);
        let lower = upper.saturating_sub(1);
        let fraction = if upper > lower {
            ((mean - self.knots[lower]) / (self.knots[upper] - self.knots[lower])).min(1.0)
        } else {
            1.0
        };
        let reliability = ((pattern.outside_rate - MIN_RELIABLE_RATE) / (1.0 - MIN_RELIABLE_RATE)).max(0.0);
        let split =
            |knot: usize, weight: f64| [(2 * knot, weight * (1.0 - reliability)), (2 * knot + 1, weight * reliability)];
        let ([first, second], [third, fourth]) = (split(lower, 1.0 - fraction), split(upper, fraction));
        [first, second, third, fourth]
    }
}

/// Each class's missing fraction among the features from `min_mean` up that both groups mostly detect.
fn estimate_floors(patterns: &[&Pattern], class_count: usize, min_mean: f64) -> Vec<f64> {
    let is_well_detected = |pattern: &&&Pattern| {
        pattern.anchor_mean() >= min_mean
            && pattern.detection_rate() > 0.5
            && pattern.groups.iter().all(|group| group.observed_count > 0.0)
    };
    let (mut missing_counts, mut counts) = (vec![0.0; class_count], vec![0.0; class_count]);
    for cell in
        patterns.iter().filter(is_well_detected).flat_map(|pattern| &pattern.groups).flat_map(|group| &group.cells)
    {
        missing_counts[cell.class] += cell.weight * f64::from(!cell.is_observed);
        counts[cell.class] += cell.weight;
    }
    let common = missing_counts.iter().sum::<f64>() / counts.iter().sum::<f64>().max(1.0);
    let shrink = |(missing_count, count): (&f64, &f64)| {
        (missing_count + FLOOR_PRIOR_COUNT * common) / (count + FLOOR_PRIOR_COUNT)
    };
    missing_counts.iter().zip(&counts).map(shrink).map(|floor| floor.clamp(FLOOR_RANGE.0, FLOOR_RANGE.1)).collect()
}

/// The intercept and slope of rate = `ceiling` Φ(intercept + slope x), by Fisher scoring.
fn fit_probit(points: &[(f64, f64)], ceiling: f64) -> [f64; 2] {
    let mut coefficients = [1.0, 0.0];
    for _ in 0..SCORING_ITERATIONS {
        // A small ridge penalty on the step keeps it finite where the rates are separated.
        let (mut score, mut information) = ([0.0; 2], [0.1, 0.0, 0.01]);
        for &(x, rate) in points {
            let predictor = (coefficients[0] + coefficients[1] * x).clamp(-6.0, 6.0);
            let probability = Probit::at(predictor, 0.0, ceiling).probability;
            let derivative = ceiling * normal::density(predictor);
            let weight = derivative / (probability * (1.0 - probability));
            score = [score[0] + weight * (rate - probability), score[1] + weight * (rate - probability) * x];
            information = [0, 1, 2].map(|power| information[power] + weight * derivative * x.powi(power as i32));
        }
        let determinant = information[0] * information[2] - information[1].powi(2);
        coefficients[0] += (information[2] * score[0] - information[1] * score[1]) / determinant;
        coefficients[1] += (information[0] * score[1] - information[1] * score[0]) / determinant;
    }
    coefficients
}

/// Ascending, distinct knots, given the ascending `means` of all patterns.
fn choose_knots(patterns: &[&Pattern], means: &[f64]) -> Vec<f64> {
    let incomplete_means =
        stats::sorted(patterns.iter().filter(|pattern| !pattern.is_complete()).map(|pattern| pattern.anchor_mean()));
    let incomplete_knots = INCOMPLETE_KNOT_QUANTILES.map(|probability| stats::quantile(&incomplete_means, probability));
    let overall_knots = OVERALL_KNOT_QUANTILES.map(|probability| stats::quantile(means, probability));
    let min_spacing = MIN_FEATURES_PER_KNOT.min(means.len().div_ceil(10));
    let mut knots = Vec::new();
    let mut min_rank = 0;
    for knot in stats::sorted(incomplete_knots.into_iter().chain(overall_knots)) {
        // A crowded knot moves up rather than vanishes, so that the knots are continuous in the data.
        let rank = means.partition_point(|&mean| mean < knot).max(min_rank);
        knots.extend(means.get(rank));
        min_rank = rank + min_spacing;
    }
    knots.dedup();
    knots
}
