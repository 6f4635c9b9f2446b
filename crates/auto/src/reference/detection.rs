//! A new sample's own curve of detection.
//!
//! The reference gives each feature a margin. The sample moves the threshold, sharpens or flattens
//! the curve, and has its own share of gaps by chance. It may also show a limit that the reference lacks.

use genefill_core::{Matrix, Moments, Result};
use genefill_gaussian::Curve;
use genefill_missingness::{Assumption, GapValue, Limit, Missingness};
use genefill_numerics::normal::Probit;
use genefill_numerics::{Product, SmallCholesky, stats};

/// A hard limit is a curve this many times as steep as one unit of the values, and no curve is steeper.
const HARD_SLOPE: f64 = 20.0;

/// A feature's own limit is rounded outward to this share of its unit, so that it is no sample's value.
const LIMIT_STEP: f64 = 0.02;

/// This share of the values may lie beyond the limit all the same.
const STRAYS: f64 = 0.002;

/// Where features differ widely in detectability, a new sample has its own besides, which one cell
/// cannot tell from a low value. Up to this share of the curve's effect is put down to that.
const OTHER_CAUSES: f64 = 0.5;

/// A curve is fitted to about this many features.
const FITTED_FEATURES: usize = 3000;

/// The prior standard deviations of the log of the sharpness, and of the logit of the share by chance around this one.
const SHARPNESS_SD: f64 = 1.0;
const FLOOR_SD: f64 = 2.0;
const PRIOR_FLOOR: f64 = 0.01;

/// Scoring stops at this gain in log-likelihood, or after this many steps, none of which moves a parameter further than this.
const TOLERANCE: f64 = 0.05;
const MOST_STEPS: usize = 30;
const LARGEST_STEP: f64 = 1.0;

/// A limit of the sample's own is sought if its gaps are expected this many standard errors from its
/// values, and needs to be likelier by this many nats.
const SCREENING_Z: f64 = 3.3;
const LOG_ODDS_AGAINST_A_NEW_LIMIT: f64 = 6.0;

/// How the reference's features were detected. A value y has the margin `margins[i] + slope · (y − mean)`,
/// and is a gap if a standard normal error takes that below 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Detection {
    /// Each feature's margin at its mean, in an average sample.
    pub margins: Vec<f64>,
    /// 0 if gaps do not depend on their values.
    pub slope: f64,
    /// The probability that they do as it says.
    pub probability: f64,
    /// Whether each feature has a limit of its own, so that its gaps lie near its values.
    pub by_feature: bool,
    /// Whether a sample may show a limit that the reference lacks.
    pub seeks_limits: bool,
}

/// One cell of a new sample: its value, or what is expected of a gap.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    pub(super) row: usize,
    pub(super) is_gap: bool,
    pub(super) value: GapValue,
}

/// A sample's curve, on top of the features' margins.
#[derive(Debug, Clone, Copy)]
pub(super) struct SampleCurve {
    /// The direction of a limit of the sample's own, per unit of the values; `None` for the reference's margins.
    own_slope: Option<f64>,
    /// The threshold, the logarithm of the sharpness, and the logit of the share by chance.
    parameters: [f64; 3],
    log_posterior: f64,
}

/// A cell's margin before the sample's parameters, and its variance.
#[derive(Debug, Clone, Copy)]
struct Margin {
    is_gap: bool,
    mean: f64,
    variance: f64,
}

impl Detection {
    /// From the `reference`, whose features have these means and units.
    pub(super) fn fit(reference: &Matrix, missingness: &Missingness, means: &[f64], units: &[f64]) -> Result<Self> {
        let seeks_limits = missingness.verdict().assumption != Assumption::Random;
        let (Some(mechanism), Some(explanation)) = (missingness.mechanism(), missingness.explain(reference)?) else {
            // The logit over 1.7 is near the probit.
            let margin = |row: usize| {
                ((reference.observed_in_row(row) as f64 + 0.5) / (reference.gaps().in_row(row).len() as f64 + 0.5)).ln()
                    / 1.7
            };
            let margins = (0..reference.features()).map(margin).collect();
            return Ok(Self { margins, slope: 0.0, probability: 0.0, by_feature: false, seeks_limits });
        };
        let is_hard = mechanism.limit != Limit::Gradual;
        let steepness = if is_hard { HARD_SLOPE / stats::median(units.iter().copied()) } else { 1.0 };
        let to_average_sample = stats::mean(&mechanism.offsets) - mechanism.offsets[0];
        let margin = |row: usize| {
            let margin = explanation.curve(row, 0).offset + to_average_sample + mechanism.within * means[row];
            let step = LIMIT_STEP * units[row];
            steepness * if is_hard { (margin / step).ceil() * step } else { margin }
        };
        Ok(Self {
            margins: (0..reference.features()).map(margin).collect(),
            slope: steepness * mechanism.within,
            probability: missingness.dependence_probability()
                * (1.0 - OTHER_CAUSES * explanation.curve(0, 0).shared_noise),
            by_feature: mechanism.limit == Limit::ByFeature,
            seeks_limits,
        })
    }

    /// The likeliest curve for a sample with these `cells`, if its gaps depend on their values.
    /// `unit` is a typical feature's standard deviation.
    pub(super) fn curve_of(&self, cells: &[Cell], means: &[f64], unit: f64) -> Option<SampleCurve> {
        let direction = if self.seeks_limits { direction_of_gaps(cells) } else { None };
        if self.slope == 0.0 && direction.is_none() {
            return None;
        }
        let cells: Vec<&Cell> = cells.iter().step_by(cells.len().div_ceil(FITTED_FEATURES).max(1)).collect();
        let fitted = |own_slope: Option<f64>| {
            let margin = |cell: &&Cell| {
                let (offset, slope) = self.line(own_slope, cell.row, means);
                Margin {
                    is_gap: cell.is_gap,
                    mean: offset + slope * cell.value.mean,
                    variance: slope * slope * cell.value.variance,
                }
            };
            let steepest = HARD_SLOPE / (own_slope.unwrap_or(self.slope).abs() * unit);
            let (parameters, log_posterior) =
                maximize(&Vec::from_iter(cells.iter().map(margin)), steepest.ln().max(0.0));
            SampleCurve { own_slope, parameters, log_posterior }
        };
        let known = fitted(None);
        let own = direction.map(|direction| fitted(Some(direction / unit)));
        own.filter(|own| own.log_posterior > known.log_posterior + LOG_ODDS_AGAINST_A_NEW_LIMIT)
            .or((self.slope != 0.0).then_some(known))
    }

    /// A feature's margin at the value 0, and its slope.
    fn line(&self, own_slope: Option<f64>, row: usize, means: &[f64]) -> (f64, f64) {
        own_slope.map_or((self.margins[row] - self.slope * means[row], self.slope), |slope| (0.0, slope))
    }

    /// The chance that a feature is a gap in that sample, as a function of its value.
    pub(super) fn curve(&self, sample: &SampleCurve, row: usize, means: &[f64]) -> Curve {
        let (offset, slope) = self.line(sample.own_slope, row, means);
        let [threshold, log_sharpness, logit_floor] = sample.parameters;
        Curve {
            offset: offset - threshold,
            slope,
            noise: (-log_sharpness).exp(),
            shared_noise: 0.0,
            floor: floor(logit_floor),
            ceiling: 1.0 - STRAYS,
            weight: if sample.own_slope.is_some() { 1.0 } else { self.probability },
        }
    }

    /// Whether that sample's gaps may lie far from all of their feature's values.
    pub(super) fn extrapolates(&self, sample: &SampleCurve) -> bool {
        sample.own_slope.is_some() || !self.by_feature
    }
}

/// 1 if gaps are expected clearly lower than the values are, and -1 if higher.
fn direction_of_gaps(cells: &[Cell]) -> Option<f64> {
    let [gaps, values] = [true, false].map(|is_gap| {
        Moments::of(&Vec::from_iter(cells.iter().filter(|cell| cell.is_gap == is_gap).map(|cell| cell.value.mean)))
    });
    let z = (values.mean - gaps.mean) / (values.sd * (1.0 / gaps.count as f64 + 1.0 / values.count as f64).sqrt());
    (z.abs() > SCREENING_Z).then_some(z.signum())
}

fn floor(logit: f64) -> f64 {
    (1.0 - STRAYS) / (1.0 + (-logit).exp())
}

/// The parameters at the maximum of the posterior, by Fisher scoring with halved steps, and its logarithm.
fn maximize(margins: &[Margin], most_log_sharpness: f64) -> ([f64; 3], f64) {
    let gap_share = (margins.iter().filter(|margin| margin.is_gap).count() as f64 + 0.5) / (margins.len() as f64 + 1.0);
    let sorted = stats::sorted(margins.iter().map(|margin| margin.mean));
    let threshold_unit = (stats::quantile(&sorted, 0.75) - stats::quantile(&sorted, 0.25)).max(1.0);
    // Half of the gaps by chance, and half by the curve.
    let mut best =
        ([stats::quantile(&sorted, 0.5 * gap_share), 0.0, (gap_share / (2.0 - gap_share)).ln()], f64::NEG_INFINITY);
    let mut step = [0.0; 3];
    let mut system = SmallCholesky::default();
    for _ in 0..MOST_STEPS {
        let mut parameters: [f64; 3] = std::array::from_fn(|index| best.0[index] + step[index]);
        parameters[1] = parameters[1].min(most_log_sharpness);
        let (log_posterior, score, information) = evaluate(margins, parameters);
        let gain = log_posterior - best.1;
        if gain > 0.0 {
            best = (parameters, log_posterior);
            system.factor(3, |a, b| information[a][b]);
            step = score;
            system.solve(&mut step);
            let length = (step[0] / threshold_unit).abs().max(step[1].abs()).max(step[2].abs());
            step = step.map(|step| step * (LARGEST_STEP / length).min(1.0));
        } else {
            step = step.map(|step| 0.5 * step);
        }
        if gain.abs() < TOLERANCE {
            break;
        }
    }
    best
}

/// The log-posterior, its gradient, and the information.
fn evaluate(margins: &[Margin], [threshold, log_sharpness, logit_floor]: [f64; 3]) -> (f64, [f64; 3], [[f64; 3]; 3]) {
    let noise = (-2.0 * log_sharpness).exp();
    let floor = floor(logit_floor);
    let span = 1.0 - STRAYS - floor;
    let distances = [0.0, log_sharpness, logit_floor - PRIOR_FLOOR.ln()];
    let precisions = [f64::EPSILON, SHARPNESS_SD.powi(-2), FLOOR_SD.powi(-2)];
    let mut score: [f64; 3] = std::array::from_fn(|index| -precisions[index] * distances[index]);
    let log_prior = 0.5 * (score[1] * distances[1] + score[2] * distances[2]);
    let mut information: [[f64; 3]; 3] =
        std::array::from_fn(|a| std::array::from_fn(|b| if a == b { precisions[a] } else { 0.0 }));
    let mut likelihood = Product::ONE;
    for margin in margins {
        let per_sd = (noise + margin.variance).sqrt().recip();
        let z = (threshold - margin.mean) * per_sd;
        let Probit { cdf, probability, slope } = Probit::at(z, floor, span);
        let by_z = slope * probability;
        let gradient = [by_z * per_sd, by_z * z * noise * per_sd * per_sd, (1.0 - cdf) * floor * span / (1.0 - STRAYS)];
        likelihood.multiply(if margin.is_gap { probability } else { 1.0 - probability });
        let weight = (probability * (1.0 - probability)).recip();
        for a in 0..3 {
            score[a] += (f64::from(margin.is_gap) - probability) * weight * gradient[a];
            (0..=a).for_each(|b| information[a][b] += weight * gradient[a] * gradient[b]);
        }
    }
    (likelihood.ln() + log_prior, score, information)
}
