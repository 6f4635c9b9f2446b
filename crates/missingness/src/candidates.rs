//! The choice between a gradual curve and the hard limits, by their likelihoods.

use genefill_core::{Context, Result};

use crate::Assumption;
use crate::constants::{
    BASELINE_ITERATIONS, GRADUAL_ITERATIONS, HARD_ITERATIONS, LEAST_SHARE_OF_A_LIMIT, LOG_ODDS_AGAINST_DEPENDENCE,
    MOST_DETECTABILITY, SHARE_OF_A_PLAIN_LIMIT, STRAY_CHANCES, VALUE_ITERATIONS,
};
use crate::em::{Data, Fit};
use crate::mechanism::{Limit, Mechanism};
use crate::screen::{ends_abruptly, is_significant};
use crate::values::ValueModel;

/// A hard limit is given up after this many iterations if it accounts for too few gaps, or if its
/// log-likelihood trails by this much for each gap, which further iterations have never made up.
const TRIAL_ITERATIONS: usize = 3;
const HOPELESS_DEFICIT: f64 = 0.45;

/// Where EM starts: a slight slope, a moderate detectability, and chance behind a fifth of the gaps.
const START_SLOPE: f64 = 0.2;
const START_DETECTABILITY: f64 = 0.5;
const START_CHANCE_SHARE: f64 = 0.2;
const START_CEILING: f64 = 0.97;

/// The tests' z for gaps in low features, and for gaps that are predicted low.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Signs {
    pub(crate) low_trend: f64,
    pub(crate) low_predictions: f64,
}

/// The mechanism that was chosen.
pub(crate) struct Choice {
    pub(crate) values: ValueModel,
    pub(crate) mechanism: Mechanism,
    /// The probability that gaps depend on their values as it says.
    pub(crate) probability: f64,
}

pub(crate) fn choose(
    data: &Data,
    start: ValueModel,
    assumption: Assumption,
    signs: Signs,
    context: &Context,
) -> Result<Option<Choice>> {
    let mut values_alone = Fit::of_values(start, data.matrix.features());
    values_alone.run(data, VALUE_ITERATIONS, context)?;
    let fitted = |mechanism: Mechanism, iterations: usize| {
        let mut fit = values_alone.under(mechanism);
        fit.run(data, iterations, context).map(|()| fit)
    };
    // A stated limit accounts for every gap.
    let stated = |limit: Limit, direction: f64| {
        fitted(hard(data, limit, direction, 0.0), HARD_ITERATIONS).map(|fit| chosen(fit, 1.0))
    };
    if assumption == Assumption::FeatureLimit {
        return stated(Limit::ByFeature, 1.0);
    }

    let stated_direction = match assumption {
        Assumption::Low => Some(1.0),
        Assumption::High => Some(-1.0),
        _ => None,
    };
    let direction_of = |z: f64| is_significant(z).then(|| z.signum());
    let shared_direction = stated_direction.or(direction_of(signs.low_trend));
    let own_direction = direction_of(signs.low_predictions);

    let direction = shared_direction.or(own_direction);
    let gradual = fitted(
        gradual_start(data, direction.unwrap_or(1.0)),
        if direction.is_some() { GRADUAL_ITERATIONS } else { BASELINE_ITERATIONS },
    )?;
    let random_evidence = gradual.sums.log_likelihood - 0.5 * gradual.within_z().powi(2);
    let has_own_limits = own_direction.is_some() && gradual.mechanism.as_ref().is_some_and(imitates_own_limits);
    // Without a sign of its direction, a gradual curve would rest on the values' skewness alone.
    let mut best = (if direction.is_some() { gradual.sums.log_likelihood } else { random_evidence }, gradual);

    let mut limits = Vec::new();
    if let Some(direction) = shared_direction {
        limits.extend([(Limit::Shared, direction), (Limit::BySample, direction)]);
    }
    if stated_direction.is_none() {
        limits.push((Limit::ByFeature, own_direction.unwrap_or(1.0)));
    }
    for (limit, direction) in limits {
        let mut fit = fitted(hard(data, limit, direction, START_CHANCE_SHARE * gap_rate(data)), TRIAL_ITERATIONS)?;
        let evidence = |fit: &Fit| fit.sums.log_likelihood + log_prior_of_limits(fit, limit);
        // Skewed values can make a gradual curve likelier than a limit that is plain to see.
        // Features' own limits move their levels the other way, and values may end abruptly on that side too.
        let is_contradicted = stated_direction.is_none() && own_direction == Some(-direction);
        let is_abrupt = limit == Limit::Shared && !is_contradicted && ends_abruptly(&data.matrix, direction);
        let is_plain = is_abrupt || (limit == Limit::ByFeature && has_own_limits);
        let trails = |fit: &Fit| evidence(fit) + HOPELESS_DEFICIT * fit.sums.evident_gaps < best.0;
        if (!is_plain && trails(&fit)) || fit.sums.curve_share() < LEAST_SHARE_OF_A_LIMIT {
            continue;
        }
        fit.run(data, HARD_ITERATIONS - TRIAL_ITERATIONS, context)?;
        if is_plain && !trails(&fit) && fit.sums.curve_share() >= SHARE_OF_A_PLAIN_LIMIT {
            return Ok(chosen(fit, 1.0));
        }
        if fit.sums.curve_share() >= LEAST_SHARE_OF_A_LIMIT && evidence(&fit) > best.0 {
            best = (evidence(&fit), fit);
        }
    }

    let (evidence, fit) = best;
    let probability = 1.0 / (1.0 + (LOG_ODDS_AGAINST_DEPENDENCE + random_evidence - evidence).exp());
    match stated_direction {
        // A curve that the data do not bear out would undo what was stated.
        Some(direction) if probability < 0.5 || direction_of(signs.low_trend) != Some(direction) => {
            stated(Limit::BySample, direction)
        }
        Some(_) => Ok(chosen(fit, 1.0)),
        None => Ok(chosen(fit, probability)),
    }
}

/// Whether a gradual curve has gone as far toward a limit for each feature as it can: each feature
/// has its own threshold, which follows its level, and the curve is within two spreads wide.
fn imitates_own_limits(curve: &Mechanism) -> bool {
    curve.detectability > 0.9 * MOST_DETECTABILITY
        && 3.0 * curve.level.abs() < curve.within.abs()
        && curve.within.abs() > 0.5
}

fn chosen(fit: Fit, probability: f64) -> Option<Choice> {
    Some(Choice { mechanism: fit.mechanism?, values: fit.values, probability })
}

/// The share of gaps among the cells that were not lost with their batch.
fn gap_rate(data: &Data) -> f64 {
    let lost = data.is_lost.iter().filter(|&&is_lost| is_lost).count();
    ((data.matrix.gaps().len() - lost) as f64 / (data.is_lost.len() - lost) as f64).max(STRAY_CHANCES.0)
}

/// Gaps that depend on their samples, and slightly on their values: low ones for the `direction` 1.
fn gradual_start(data: &Data, direction: f64) -> Mechanism {
    let matrix = &data.matrix;
    let offset = |(sample, observed): (usize, usize)| {
        let lost = data.is_lost.iter().skip(sample).step_by(matrix.samples()).filter(|&&is_lost| is_lost).count();
        let odds = (observed as f64 + 0.5) / ((matrix.features() - observed - lost) as f64 + 0.5);
        // The logit over 1.7 is near the probit.
        odds.ln() / 1.7 * START_DETECTABILITY.hypot(1.0)
    };
    Mechanism {
        limit: Limit::Gradual,
        offsets: matrix.observed_by_sample().into_iter().enumerate().map(offset).collect(),
        within: direction * START_SLOPE,
        level: 0.0,
        detectability: START_DETECTABILITY,
        floor: START_CHANCE_SHARE * gap_rate(data),
        ceiling: START_CEILING,
    }
}

/// A hard limit at the most extreme value, low for the `direction` 1 and high for -1.
fn hard(data: &Data, limit: Limit, direction: f64, floor: f64) -> Mechanism {
    let matrix = &data.matrix;
    let offset = |column: usize| match limit {
        Limit::BySample => -matrix.column(column).map(|value| direction * value).fold(f64::INFINITY, f64::min),
        Limit::Shared => -(direction * matrix.moments().min).min(direction * matrix.moments().max),
        _ => 0.0,
    };
    let offsets = (0..matrix.samples()).map(offset).collect();
    Mechanism { limit, offsets, within: direction, level: direction, detectability: 0.0, floor, ceiling: 1.0 }
}

/// A limit at an observed value fits too well. Given the number g of values beyond it, the likelihood
/// of the others is exact as it stands (it is that of order statistics), so what is missing is the
/// chance of each g.
fn log_prior_of_limits(fit: &Fit, limit: Limit) -> f64 {
    let counts = &fit.sums.curve_gaps;
    let samples = fit.sums.samples.len();
    if limit != Limit::ByFeature {
        // Any count up to twice the average is as likely as another.
        let limits = if limit == Limit::Shared { 1.0 } else { samples as f64 };
        return -limits * (2.0 * counts.iter().sum::<f64>() / limits).ln_1p();
    }
    // A histogram of the features' counts, learnt as it goes: a Dirichlet process around the uniform.
    let mut seen = vec![0.0; samples + 1];
    let concentration = (samples as f64).sqrt();
    let log_chance = |(index, count): (usize, &f64)| {
        let seen = &mut seen[(count.round() as usize).min(samples)];
        *seen += 1.0;
        ((*seen - 1.0 + concentration / samples as f64) / (index as f64 + concentration)).ln()
    };
    counts.iter().enumerate().map(log_chance).sum()
}
