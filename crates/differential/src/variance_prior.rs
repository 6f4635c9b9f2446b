//! The prior of the features' variances: a scaled inverse chi-square whose scale follows the mean expression.
//!
//! It is fitted by the moments of the log-variances (Smyth 2004, section 6.2), around a natural
//! cubic spline in the features' means (Law and others 2014).

use genefill_numerics::{SmallCholesky, simd::dot, stats};
use statrs::function::gamma::digamma;

/// The spline gains a coefficient at each of these numbers of features.
const FEATURES_PER_COEFFICIENT: [usize; 3] = [3, 6, 30];

/// A variance of zero has no logarithm, and counts as this fraction of the median.
const MIN_RELATIVE_VARIANCE: f64 = 1e-5;

/// The missing fraction joins the trend if this many features with a variance are incomplete.
const MIN_INCOMPLETE_FEATURES: usize = 30;

/// A robust fit leaves out log variances beyond this many standard deviations from their median,
/// which ordinary data hardly reach.
const MAX_Z_SCORE: f64 = 5.0;

/// The lower tail of a log chi-square falls off as exp(x df / 2), so the lower bound lies this much
/// over df further out: one feature in 20,000.
const LOWER_TAIL_MARGIN: f64 = 20.0;

/// The median absolute deviation of a standard normal variable.
const NORMAL_MAD: f64 = 0.6745;

/// A feature's residual variance.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SampleVariance {
    /// In units of `scale`; undefined without degrees of freedom.
    pub(crate) variance: f64,
    pub(crate) degrees_of_freedom: f64,
    pub(crate) scale: f64,
}

/// What predicts a feature's variance.
#[derive(Debug, Clone, Copy)]
pub(crate) struct VarianceCovariates {
    pub(crate) mean: f64,
    /// Among the groups that have a value. A feature that is often missing rests on few peptides, and
    /// is noisier than its mean suggests.
    pub(crate) missing_fraction: f64,
}

/// The prior.
#[derive(Debug, Clone)]
pub(crate) struct VariancePrior {
    /// It may be infinite.
    pub(crate) degrees_of_freedom: f64,
    /// The sum of the features' residual degrees of freedom, which no test may exceed.
    pooled_degrees_of_freedom: f64,
    /// Each feature's prior variance.
    variances: Vec<f64>,
}

impl VariancePrior {
    /// Fits the prior; `None` if no feature has replicates that differ. If `is_robust`, a feature with an
    /// extreme variance or mean has next to no influence.
    pub(crate) fn fit(
        samples: &[SampleVariance],
        covariates: &[VarianceCovariates],
        is_robust: bool,
        max_degrees_of_freedom: f64,
    ) -> Option<Self> {
        let rows: Vec<usize> = (0..samples.len()).filter(|&row| samples[row].degrees_of_freedom > 0.0).collect();
        rows.iter().find(|&&row| samples[row].variance > 0.0)?;
        let median = stats::median(rows.iter().map(|&row| samples[row].variance));
        let min_variance = MIN_RELATIVE_VARIANCE * if median > 0.0 { median } else { 1.0 };
        let compute_log = |&row: &usize| {
            samples[row].variance.max(min_variance).ln() - compute_log_variance_bias(samples[row].degrees_of_freedom)
        };
        let mut points: Vec<(usize, f64)> = rows.iter().map(|row| (*row, compute_log(row))).collect();
        if is_robust {
            remove_extreme_logs(&mut points, samples);
        }
        let (rows, logs): (Vec<usize>, Vec<f64>) = points.into_iter().unzip();
        let degrees: Vec<f64> = rows.iter().map(|&row| samples[row].degrees_of_freedom).collect();

        let spline = Spline::new(rows.iter().map(|&row| covariates[row].mean), is_robust);
        let incomplete_count = rows.iter().filter(|&&row| covariates[row].missing_fraction > 0.0).count();
        let width = spline.knots.len() + usize::from(incomplete_count >= MIN_INCOMPLETE_FEATURES);
        let build_terms =
            |own: &VarianceCovariates| spline.build_terms(own.mean).chain([own.missing_fraction.sqrt()]).take(width);
        let terms: Vec<f64> = covariates.iter().flat_map(build_terms).collect();
        let coefficients =
            fit_regression(&Vec::from_iter(rows.iter().map(|&row| &terms[row * width..][..width])), &logs);
        let trend: Vec<f64> = terms.chunks(width).map(|terms| dot(terms, &coefficients)).collect();

        let squares: f64 = rows.iter().zip(&logs).map(|(&row, log)| (log - trend[row]).powi(2)).sum();
        let sampling_variance = stats::mean(&Vec::from_iter(degrees.iter().map(|degrees| trigamma(0.5 * degrees))));
        let excess = squares / (rows.len() as f64 - width as f64).max(1.0) - sampling_variance;
        let degrees_of_freedom = if excess > 0.0 { 2.0 * inverse_trigamma(excess) } else { f64::INFINITY };
        let degrees_of_freedom = degrees_of_freedom.min(max_degrees_of_freedom);
        let correction =
            if degrees_of_freedom.is_finite() { compute_log_variance_bias(degrees_of_freedom) } else { 0.0 };
        Some(Self {
            degrees_of_freedom,
            pooled_degrees_of_freedom: degrees.iter().sum(),
            variances: trend.into_iter().map(|log| (log + correction).exp()).collect(),
        })
    }

    /// The degrees of freedom of a test with these residual ones.
    pub(crate) fn add_degrees_of_freedom(&self, residual: f64) -> f64 {
        (residual + self.degrees_of_freedom).min(self.pooled_degrees_of_freedom)
    }

    /// The posterior variance of the feature in `row`.
    pub(crate) fn moderate_variance(&self, row: usize, sample: SampleVariance) -> f64 {
        let weight = sample.degrees_of_freedom / (self.degrees_of_freedom + sample.degrees_of_freedom);
        let excess = if weight > 0.0 { weight * (sample.variance - self.variances[row]) } else { 0.0 };
        sample.scale * (self.variances[row] + excess)
    }
}

/// The mean of log(s² / σ²) for a sample variance s² with these degrees of freedom.
pub(crate) fn compute_log_variance_bias(degrees_of_freedom: f64) -> f64 {
    digamma(0.5 * degrees_of_freedom) - (0.5 * degrees_of_freedom).ln()
}

/// Removes the outliers among pairs of a row and its log variance.
fn remove_extreme_logs(points: &mut Vec<(usize, f64)>, samples: &[SampleVariance]) {
    let median = stats::median(points.iter().map(|point| point.1));
    let sd = stats::median(points.iter().map(|point| (point.1 - median).abs())) / NORMAL_MAD;
    points.retain(|&(row, log)| {
        let degrees = samples[row].degrees_of_freedom;
        let margin = MAX_Z_SCORE * sd.max(trigamma(0.5 * degrees).sqrt());
        (-margin.max(LOWER_TAIL_MARGIN / degrees)..=margin).contains(&(log - median))
    });
}

/// Natural cubic splines with knots at evenly spaced quantiles (Hastie and others 2009, equation 5.4).
struct Spline {
    start: f64,
    range: f64,
    /// From 0 to 1, without repeats.
    knots: Vec<f64>,
}

impl Spline {
    /// If `is_robust`, the range ends half the width of the central 95% beyond those.
    fn new(means: impl Iterator<Item = f64>, is_robust: bool) -> Self {
        let mut levels = stats::sorted(means);
        if is_robust {
            let [low, high] = [0.025, 0.975].map(|probability| stats::quantile(&levels, probability));
            levels
                .iter_mut()
                .for_each(|level| *level = level.min(high + 0.5 * (high - low)).max(low - 0.5 * (high - low)));
        }
        let distinct = levels.chunk_by(|a, b| a == b).count();
        let intervals =
            FEATURES_PER_COEFFICIENT.iter().filter(|&&count| levels.len() >= count).count().min(distinct - 1);
        let start = levels[0];
        let range = (levels[levels.len() - 1] - start).max(f64::MIN_POSITIVE);
        let knot = |index: usize| (stats::quantile(&levels, index as f64 / intervals.max(1) as f64) - start) / range;
        let mut knots: Vec<f64> = (0..=intervals).map(knot).collect();
        knots.dedup();
        Self { start, range, knots }
    }

    /// One term for each knot. A level beyond the features that have a variance counts as the nearest.
    fn build_terms(&self, level: f64) -> impl Iterator<Item = f64> + use<'_> {
        let x = ((level - self.start) / self.range).clamp(0.0, 1.0);
        let cubic = move |knot: f64| (x - knot).max(0.0).powi(3) / (1.0 - knot);
        let term = move |index: usize| match index {
            0 => 1.0,
            1 => x,
            _ => cubic(self.knots[index - 2]) - cubic(self.knots[self.knots.len() - 2]),
        };
        (0..self.knots.len()).map(term)
    }
}

fn fit_regression(terms: &[&[f64]], responses: &[f64]) -> Vec<f64> {
    let count = terms[0].len();
    let mut system = SmallCholesky::default();
    system.factor(count, |a, b| terms.iter().map(|terms| terms[a] * terms[b]).sum::<f64>());
    let mut coefficients: Vec<f64> =
        (0..count).map(|a| terms.iter().zip(responses).map(|(terms, response)| terms[a] * response).sum()).collect();
    system.solve(&mut coefficients);
    coefficients
}

/// The variance of the logarithm of a gamma variable with the shape x (Abramowitz and Stegun 6.4.6 and 6.4.12).
fn trigamma(mut x: f64) -> f64 {
    let mut sum = 0.0;
    // From here the series is exact to twelve digits.
    while x < 12.0 {
        sum += (x * x).recip();
        x += 1.0;
    }
    let y = (x * x).recip();
    sum + 0.5 * y + (1.0 + y * (1.0 / 6.0 - y * (1.0 / 30.0 - y * (1.0 / 42.0 - y / 30.0)))) / x
}

/// By bisection of the logarithm, between bounds that follow from 1/x < trigamma(x) < 1/x + 1/x².
fn inverse_trigamma(value: f64) -> f64 {
    let (mut low, mut high) = (value.recip(), value.recip() + value.sqrt().recip());
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = (low * high).sqrt();
        if trigamma(middle) > value { low = middle } else { high = middle }
    }
    low
}
