//! Fitting the values and one mechanism together, by maximum likelihood.
//!
//! The values' parameters take steps of parameter-expanded EM (Liu, Rubin and Wu 1998). The
//! mechanism's take Newton steps, with the scores' outer products for the information (Berndt and
//! others 1974).

use genefill_core::{Context, Matrix, Result};
use genefill_numerics::SmallCholesky;
use genefill_numerics::simd::{dot, vectorized};
use genefill_numerics::stats::{self, Moments};
use rayon::prelude::*;

use crate::absence::Conditions;
use crate::constants::{
    ABSENT_SHARES, LEAST_EXPECTED_DETECTABILITY, LEAST_LOG_VARIANCE_SPREAD, LEAST_VARIANCE, LEVEL_EFFECT,
    LOADING_PRIOR_ROWS, MOST_DETECTABILITY, NARROWEST_CURVE, NOISE_PRIOR_ROWS, STRAY_CHANCES, TOLERANCE,
};
use crate::latent::{FACTORS, LATENTS, LEVEL, Site, plus};
use crate::mechanism::{Limit, Mechanism};
use crate::row::{Row, RowState, Scores};
use crate::sums::{CONSTANT, Information, Sums};
use crate::values::ValueModel;

/// The rows are cut into this many pieces, whatever the number of threads.
const PIECES: usize = 8;

/// Features are tried as absent, and back, in every so many iterations.
const ABSENCE_PERIOD: usize = 4;

/// Added to the information of each parameter, which keeps the steps finite where the data say nothing.
const DAMPING: Scores = [0.01, 0.01, 0.01, 0.3, 1.0, 1.0];

/// A step changes either slope by at most this much plus this share of itself, and an offset by the first.
const TRUST_REGION: (f64, f64) = (0.5, 0.6);

/// In the first iterations the sites lag behind the parameters, and the likelihood is no guide.
const WILD_ITERATIONS: usize = 4;

/// Steps grow while the likelihood rises, and halve when it falls, within these multiples of Newton's.
const STEP_GROWTH: f64 = 1.25;
const STEP_LENGTHS: (f64, f64) = (0.25, 1.6);

/// At 0 the detectability would have no gradient to leave by.
const LEAST_DETECTABILITY: f64 = 0.05;

/// The rows to fit.
pub(crate) struct Data {
    /// In the model's units.
    pub(crate) matrix: Matrix,
    /// For each cell, whether its whole batch is missing.
    pub(crate) is_lost: Vec<bool>,
}

/// A fit in progress.
#[derive(Debug, Clone)]
pub(crate) struct Fit {
    pub(crate) values: ValueModel,
    pub(crate) mechanism: Option<Mechanism>,
    /// The sums of the last iteration.
    pub(crate) sums: Sums,
    states: Vec<RowState>,
    /// For each feature that is taken to be absent from a condition, its log-likelihood.
    absences: Vec<Option<f64>>,
    /// The prior variance of the samples' offsets.
    offset_variance: f64,
    /// The multiple of a Newton step that is taken.
    step_length: f64,
    iterations: usize,
}

impl Fit {
    pub(crate) fn of_values(values: ValueModel, rows: usize) -> Self {
        let states = vec![RowState::new(values.means.len(), 0.0); rows];
        Self {
            values,
            mechanism: None,
            sums: Sums::default(),
            states,
            absences: vec![None; rows],
            offset_variance: 1.0,
            step_length: 1.0,
            iterations: 0,
        }
    }

    /// Goes on from the fit of the values alone, under a mechanism.
    pub(crate) fn under(&self, mechanism: Mechanism) -> Self {
        Self { mechanism: Some(mechanism), iterations: 0, ..self.clone() }
    }

    /// Iterates until the likelihood settles, at most this often.
    pub(crate) fn run(&mut self, data: &Data, most: usize, context: &Context) -> Result<()> {
        let mut calm = 0;
        for _ in 0..most {
            context.check()?;
            let before = self.sums.log_likelihood;
            self.sums = self.e_step(data);
            if self.iterations >= WILD_ITERATIONS {
                let factor = if self.sums.log_likelihood < before { 0.5 } else { STEP_GROWTH };
                self.step_length = (factor * self.step_length).clamp(STEP_LENGTHS.0, STEP_LENGTHS.1);
            }
            self.maximize_mechanism();
            self.maximize_values();
            self.iterations += 1;
            let change = (self.sums.log_likelihood - before).abs() / data.matrix.values().len() as f64;
            calm = if change < TOLERANCE * self.step_length.min(1.0) { calm + 1 } else { 0 };
            // One small change may be a turning point.
            if calm == 2 {
                break;
            }
        }
        Ok(())
    }

    fn e_step(&mut self, data: &Data) -> Sums {
        let samples = data.matrix.samples();
        let step = self.states.len().div_ceil(PIECES);
        let conditions = (self.mechanism.is_some() && self.iterations % ABSENCE_PERIOD == 1)
            .then(|| Conditions::of(&self.values, ABSENT_SHARES.1));
        let piece = |(piece, (states, absences)): (usize, (&mut [RowState], &mut [Option<f64>]))| {
            let mut sums = Sums::new(samples);
            vectorized(
                #[inline(always)]
                || {
                    for ((index, state), absence) in (piece * step..).zip(states).zip(absences) {
                        let is_lost = &data.is_lost[index * samples..][..samples];
                        let row = Row {
                            model: &self.values,
                            mechanism: self.mechanism.as_ref(),
                            values: data.matrix.row(index),
                            is_lost,
                        };
                        if self.iterations == 0 && row.mechanism.is_some() {
                            row.pass(state, |_, _| {});
                        }
                        if let Some(conditions) = conditions.as_ref().filter(|_| row.gaps().nth(1).is_some()) {
                            let ordinary = row.pass(state, |_, _| {});
                            let absent = conditions.absent(row, &ordinary, state).map(|absent| absent.log_likelihood);
                            *absence = absent.filter(|&absent| absent > ordinary.log_likelihood);
                        }
                        match *absence {
                            Some(log_likelihood) => sums.add_absent(row.gaps().count(), log_likelihood),
                            None => sums.add(row, state),
                        }
                    }
                },
            );
            sums
        };
        let pieces: Vec<Sums> =
            self.states.par_chunks_mut(step).zip(self.absences.par_chunks_mut(step)).enumerate().map(piece).collect();
        pieces.into_iter().fold(Sums::new(samples), Sums::absorb)
    }

    fn maximize_values(&mut self) {
        let Self { values, sums, .. } = self;
        // Each sample's regression on the factors and a constant. Its mean borrows from the others'.
        let means = Moments::of(&values.means);
        let mut ridges = [LOADING_PRIOR_ROWS; LATENTS];
        ridges[CONSTANT] = stats::mean(&values.noise) / means.sd.powi(2).max(LEAST_VARIANCE);
        let mut system = SmallCholesky::default();
        system.factor(LATENTS - 1, |a, b| {
            sums.regressor_products[a + 1][b + 1] + if a == b { ridges[a + 1] } else { 0.0 }
        });
        for (sample, own) in sums.samples.iter().enumerate() {
            let mut current = values.loadings[sample];
            current[CONSTANT] = values.means[sample] - means.mean;
            let mut step: [f64; LATENTS] =
                std::array::from_fn(|index| own.noise_products[index] - ridges[index] * current[index]);
            step[LEVEL] = 0.0;
            system.solve(&mut step[1..]);
            values.noise[sample] = own.noise_squares - dot(&step, &own.noise_products);
            values.means[sample] += std::mem::take(&mut step[CONSTANT]);
            values.loadings[sample] = plus(&values.loadings[sample], 1.0, &step);
        }
        let typical = stats::mean(&values.noise) / sums.rows;
        for noise in &mut values.noise {
            *noise = ((*noise + NOISE_PRIOR_ROWS * typical) / (sums.rows + NOISE_PRIOR_ROWS)).max(LEAST_VARIANCE);
        }
        self.standardize_latents();
    }

    /// Moves the means and covariance that the latent variables turned out to have into the
    /// parameters, which EM alone would take hundreds of iterations to do.
    fn standardize_latents(&mut self) {
        let Self { values, sums, mechanism, .. } = self;
        let products = &sums.regressor_products;
        let score_mean = |index: usize| products[CONSTANT][index] / products[CONSTANT][CONSTANT];
        let covariance = |a: usize, b: usize| (products[a][b] - products[CONSTANT][a] * score_mean(b)) / sums.rows;
        let mut root = SmallCholesky::default();
        root.factor(values.factors, |a, b| covariance(FACTORS.start + a, FACTORS.start + b));
        let level_mean = sums.trait_mean(1);
        for (mean, loadings) in values.means.iter_mut().zip(&mut values.loadings) {
            *mean += level_mean + FACTORS.map(|index| loadings[index] * score_mean(index)).sum::<f64>();
            root.multiply_transposed(&mut loadings[FACTORS]);
        }
        if let Some(mechanism) = mechanism {
            let shift = (mechanism.level - mechanism.within) * level_mean;
            mechanism.offsets.iter_mut().for_each(|offset| *offset += shift);
        }
        values.level_variance = sums.trait_covariance(1, 1).max(LEAST_VARIANCE);
        // The slope's prior of 0 counts as a few features, for matrices that have little more.
        let shrunk_variance = values.level_variance * (1.0 + LOADING_PRIOR_ROWS / sums.rows);
        values.log_variance_slope = sums.trait_covariance(1, 3) / shrunk_variance;
        values.log_variance_intercept = sums.trait_mean(3);
        let explained = values.log_variance_slope * sums.trait_covariance(1, 3);
        values.log_variance_spread = (sums.trait_covariance(3, 3) - explained).max(LEAST_LOG_VARIANCE_SPREAD);
    }

    fn maximize_mechanism(&mut self) {
        let Some(mechanism) = &mut self.mechanism else { return };
        let sums = &self.sums;
        if mechanism.limit != Limit::Gradual {
            // A floor of 0 was stated, and stays.
            if mechanism.floor > 0.0 {
                let chance_gaps = sums.evident_gaps - sums.curve_gaps.iter().sum::<f64>();
                mechanism.floor = (chance_gaps / (chance_gaps + sums.observed)).max(STRAY_CHANCES.0);
            }
            return;
        }
        let size_before = mechanism.within.hypot(mechanism.detectability);
        let mut step =
            newton_step(mechanism, sums, self.values.level_variance.sqrt()).map(|step| step * self.step_length);
        // Gaps in either tail thin the values out alike, so the slope keeps the sign that it starts with.
        if (mechanism.within + step[1]) / mechanism.within < 0.5 {
            step[1] = -0.5 * mechanism.within;
        }

        // The samples' offsets are a random effect, whose variance is estimated too.
        let centre = stats::mean(&mechanism.offsets) + step[0];
        let mut posterior_variance = 0.0;
        for ((offset, own), mean) in mechanism.offsets.iter_mut().zip(&sums.samples).zip(&self.values.means) {
            let information = own.offset_information[0];
            let moved = *offset + step[0] - step[1] * mean;
            let score = own.offset_score - dot(&own.offset_information, &step);
            let variance = (information + self.offset_variance.recip()).recip();
            *offset = moved
                + (variance * (score - (moved - centre) / self.offset_variance)).clamp(-TRUST_REGION.0, TRUST_REGION.0);
            posterior_variance += variance / sums.samples.len() as f64;
        }
        self.offset_variance = Moments::of(&mechanism.offsets).sd.powi(2) + posterior_variance;

        let stray =
            |chance: f64, step: f64| (chance * step.clamp(-1.0, 1.0).exp()).clamp(STRAY_CHANCES.0, STRAY_CHANCES.1);
        mechanism.within += step[1];
        mechanism.level += step[2];
        mechanism.floor = stray(mechanism.floor, step[4]);
        mechanism.ceiling = 1.0 - stray(1.0 - mechanism.ceiling, step[5]);

        // The step is one in the detectability's square, in which the likelihood is smooth at 0. What
        // the detectabilities have in common with the levels belongs to the level's slope.
        let detectability = (mechanism.detectability * (mechanism.detectability + 2.0 * step[3])).max(0.0).sqrt();
        let slope = sums.trait_covariance(1, 2) / sums.trait_covariance(1, 1).max(LEAST_VARIANCE);
        let rest = (sums.trait_covariance(2, 2) - slope * sums.trait_covariance(1, 2)).max(0.0);
        let shift = detectability * (sums.trait_mean(2) - slope * sums.trait_mean(1));
        mechanism.offsets.iter_mut().for_each(|offset| *offset += shift);
        mechanism.level += detectability * slope;
        mechanism.detectability = (detectability * rest.sqrt()).max(LEAST_DETECTABILITY);

        let flattening = (NARROWEST_CURVE * mechanism.within.abs())
            .max(mechanism.detectability / MOST_DETECTABILITY)
            .max(1.0)
            .recip();
        let slopes = [&mut mechanism.within, &mut mechanism.level, &mut mechanism.detectability];
        mechanism.offsets.iter_mut().chain(slopes).for_each(|parameter| *parameter *= flattening);

        // The sites are functions of the margin, whose scale has changed.
        let growth = mechanism.within.hypot(mechanism.detectability) / size_before;
        for site in self.states.iter_mut().flat_map(|state| &mut state.sites) {
            *site = Site { precision: site.precision / (growth * growth), shift: site.shift / growth };
        }
    }

    /// The slope `within` over its standard error. Features, not cells, are the independent units.
    pub(crate) fn within_z(&self) -> f64 {
        let mut variances = Scores::default();
        damped(&self.sums.row_information).variances(&mut variances);
        self.mechanism.as_ref().map_or(0.0, |mechanism| mechanism.within / variances[1].sqrt())
    }
}

fn damped(information: &Information) -> SmallCholesky {
    let mut system = SmallCholesky::default();
    system.factor(DAMPING.len(), |a, b| information[a][b] + if a == b { DAMPING[a] } else { 0.0 });
    system
}

fn newton_step(mechanism: &Mechanism, sums: &Sums, level_sd: f64) -> Scores {
    let mut step = sums.scores;
    // A feature's cells agree on its detectability, so they count for more than their sum.
    let mut information = sums.cell_information;
    information[3][3] = information[3][3].max(sums.row_information[3][3]);
    // The prior on the two slopes' difference, which is one more part of the features' detectability.
    let precision = (level_sd / (LEVEL_EFFECT * mechanism.detectability.max(LEAST_EXPECTED_DETECTABILITY))).powi(2);
    let pull = precision * (mechanism.level - mechanism.within);
    for (own, other, sign) in [(1, 2, 1.0), (2, 1, -1.0)] {
        step[own] += sign * pull;
        information[own][own] += precision;
        information[own][other] -= precision;
    }
    damped(&information).solve(&mut step);
    let excess = |step: f64, parameter: f64| step.abs() / (TRUST_REGION.0 + TRUST_REGION.1 * parameter.abs());
    let largest =
        excess(step[1], mechanism.within).max(excess(step[2] * level_sd, mechanism.level * level_sd)).max(1.0);
    step.map(|step| step / largest)
}
