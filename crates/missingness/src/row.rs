//! One feature's posterior, by expectation propagation (Minka 2001).
//!
//! Given the feature's variance, its observed values are normal in the latent variables. Each cell's
//! probit is replaced by a normal [`Site`] that gives the same mean and variance.

use genefill_numerics::normal::Probit;

use crate::constants::LEAST_VARIANCE;
use crate::latent::{
    DETECTABILITY, FACTORS, LATENTS, LEVEL, Latent, Likelihood, Marginal, Projection, Site, Vector, dot, plus,
};
use crate::mechanism::{Limit, Mechanism};
use crate::values::ValueModel;

/// A cell this many standard deviations on its own side of the curve says nothing.
const SILENT_Z: f64 = 6.0;

/// A site takes at most this share of a variance, which keeps its removal exact.
const MOST_VARIANCE_TAKEN: f64 = 0.99;

/// Newton's method moves a log-variance by at most this in one pass.
const LARGEST_LOG_VARIANCE_STEP: f64 = 2.0;

/// The derivatives of a cell's log-chance by the parameters of the [`Mechanism`]: its offset, both
/// slopes, the detectability, and the logarithms of `floor` and of 1 − `ceiling`.
pub(crate) type Scores = [f64; 6];

/// What is kept of a feature from pass to pass.
#[derive(Debug, Clone)]
pub(crate) struct RowState {
    pub(crate) sites: Vec<Site>,
    pub(crate) log_variance: f64,
}

impl RowState {
    pub(crate) fn new(samples: usize, log_variance: f64) -> Self {
        Self { sites: vec![Site::default(); samples], log_variance }
    }
}

/// The result of one pass.
#[derive(Debug, Clone)]
pub(crate) struct Posterior {
    pub(crate) latent: Latent,
    /// The variance s² that the pass assumed.
    pub(crate) variance: f64,
    pub(crate) log_likelihood: f64,
    /// How many of the gaps are expected to be due to chance.
    pub(crate) chance_gaps: f64,
}

/// One cell's noise s σ e under the posterior.
pub(crate) struct Noise {
    pub(crate) mean: f64,
    pub(crate) variance: f64,
    /// Its covariance with each latent variable.
    pub(crate) covariances: Vector,
}

/// One feature under the model.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub(crate) model: &'a ValueModel,
    /// `None` to look at the values alone.
    pub(crate) mechanism: Option<&'a Mechanism>,
    /// In the model's units.
    pub(crate) values: &'a [f64],
    /// For each sample, whether its whole batch is missing. Such a gap is no evidence here.
    pub(crate) is_lost: &'a [bool],
}

impl Row<'_> {
    /// Updates each site once, and tells `report(sample, scores)` of each cell that has evidence.
    #[inline(always)]
    pub(crate) fn pass(&self, state: &mut RowState, mut report: impl FnMut(usize, &Scores)) -> Posterior {
        let variance = state.log_variance.exp();
        let mut likelihood = Likelihood::ONE;
        let mut latent = self.given_values(variance, &mut likelihood);
        let mut chance_gaps = 0.0;
        if let Some(mechanism) = self.mechanism {
            let shared = mechanism.shared_direction();
            for gap in self.gaps().filter(|&gap| state.sites[gap] != Site::default()) {
                let along = latent.project(&plus(&shared, mechanism.within, &self.model.loadings[gap]));
                latent.absorb(&along, state.sites[gap], &mut likelihood);
            }
            self.update_observed_sites(mechanism, &mut latent, &mut state.sites, &mut likelihood, &mut report);
            let feature_offset = mechanism.feature_offset(self.values);
            for gap in self.gaps() {
                let cell = Gap { mechanism, sample: gap, feature_offset, variance };
                chance_gaps +=
                    self.update_gap_site(cell, &mut latent, &mut state.sites[gap], &mut likelihood, &mut report);
            }
        }
        let deviation = state.log_variance - self.model.expected_log_variance(latent.mean[LEVEL]);
        let spread = self.model.log_variance_spread;
        // Laplace's approximation of the integral over the log-variance.
        likelihood.log -= 0.5 * deviation * deviation / spread;
        likelihood.multiply_root((1.0 + spread * self.log_variance_information()).recip());
        Posterior { latent, variance, log_likelihood: likelihood.ln(), chance_gaps }
    }

    /// The samples whose gaps are evidence.
    #[inline(always)]
    pub(crate) fn gaps(&self) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(|&sample| self.values[sample].is_nan() && !self.is_lost[sample])
    }

    #[inline(always)]
    pub(crate) fn observed(&self) -> impl Iterator<Item = usize> {
        (0..self.values.len()).filter(|&sample| !self.values[sample].is_nan())
    }

    #[inline(always)]
    fn given_values(&self, variance: f64, likelihood: &mut Likelihood) -> Latent {
        let mut variances = [variance; LATENTS];
        variances[LEVEL] = self.model.level_variance;
        variances[DETECTABILITY] = 1.0;
        let mut latent = Latent::with_variances(variances);
        for sample in self.observed() {
            let along = latent.project(&self.model.loadings[sample]);
            let residual = self.values[sample] - self.model.means[sample];
            latent.observe(&along, residual, variance * self.model.noise[sample], likelihood);
        }
        latent
    }

    /// Observed cells all bear on one number, the shared part of the margin, so they are updated in
    /// its marginal alone.
    #[inline(always)]
    fn update_observed_sites(
        &self,
        mechanism: &Mechanism,
        latent: &mut Latent,
        sites: &mut [Site],
        likelihood: &mut Likelihood,
        report: &mut impl FnMut(usize, &Scores),
    ) {
        let safe_chance = 1.0 - mechanism.floor;
        if mechanism.limit != Limit::Gradual {
            self.observed().for_each(|_| likelihood.multiply_root(safe_chance * safe_chance));
            return;
        }
        let along = latent.project(&mechanism.shared_direction());
        let mut total = self.observed().fold(Site::default(), |total, sample| total.times(sites[sample], 1.0));
        let stray = 1.0 - mechanism.ceiling;
        for sample in self.observed() {
            total = total.times(sites[sample], -1.0);
            let cavity = along.marginal.times(total);
            let margin = mechanism.offsets[sample] + mechanism.within * self.values[sample];
            let cell = Matched::new(cavity, margin, 1.0, 1.0, stray, safe_chance - stray, likelihood);
            sites[sample] = cell.site;

            // The latent variables move with the shared part, along their covariances with it.
            let shrink = along.marginal.gain(total).recip();
            let moved = (total.shift - total.precision * along.marginal.mean) * shrink;
            let score = |index: usize| {
                cell.score(latent.mean[index] + along.covariances[index] * moved, along.covariances[index] * shrink)
            };
            let within = cell.by_mean * (self.values[sample] - self.model.means[sample]) - score(LEVEL);
            let strays = [-mechanism.floor * cell.cdf, stray * (1.0 - cell.cdf)].map(|score| score / cell.probability);
            report(sample, &[cell.by_mean, within, score(LEVEL), score(DETECTABILITY), strays[0], strays[1]]);
            total = total.times(cell.site, 1.0);
        }
        latent.absorb(&along, total, likelihood);
    }

    /// Returns the probability that the gap is due to chance.
    #[inline(always)]
    fn update_gap_site(
        &self,
        Gap { mechanism, sample, feature_offset, variance }: Gap<'_>,
        latent: &mut Latent,
        site: &mut Site,
        likelihood: &mut Likelihood,
        report: &mut impl FnMut(usize, &Scores),
    ) -> f64 {
        let loadings = &self.model.loadings[sample];
        let along = latent.project(&plus(&mechanism.shared_direction(), mechanism.within, loadings));
        let removal = Site::default().times(*site, -1.0);
        let cavity = along.marginal.times(removal);
        let margin = mechanism.offsets[sample] + feature_offset + mechanism.within * self.model.means[sample];
        let value_noise = variance * self.model.noise[sample];
        let noise = mechanism.noise() + mechanism.within.powi(2) * value_noise;
        let cell =
            Matched::new(cavity, margin, noise, -1.0, mechanism.floor, mechanism.ceiling - mechanism.floor, likelihood);

        let means = plus(&latent.mean, site.precision * cavity.mean - site.shift, &along.covariances);
        let widening = along.marginal.gain(removal).recip();
        let score = |index: usize| cell.score(means[index], along.covariances[index] * widening);
        let covariance = dot(loadings, &along.covariances) * widening + mechanism.within * value_noise;
        let within = cell.score(dot(loadings, &means), covariance) - score(LEVEL);
        let random_loss_posterior = mechanism.floor * (1.0 - cell.cdf) / cell.probability;
        let by_stray = -(1.0 - mechanism.ceiling) * cell.cdf / cell.probability;
        report(sample, &[cell.by_mean, within, score(LEVEL), score(DETECTABILITY), random_loss_posterior, by_stray]);

        latent.absorb(&along, cell.site.times(*site, -1.0), likelihood);
        *site = cell.site;
        random_loss_posterior
    }

    /// The logarithm of the chance that these lost cells would all have been gaps anyway.
    pub(crate) fn log_chance_of_gaps(&self, mechanism: &Mechanism, posterior: &Posterior, samples: &[usize]) -> f64 {
        let mut latent = posterior.latent.clone();
        let mut likelihood = Likelihood::ONE;
        let feature_offset = mechanism.feature_offset(self.values);
        for &sample in samples {
            let gap = Gap { mechanism, sample, feature_offset, variance: posterior.variance };
            self.update_gap_site(gap, &mut latent, &mut Site::default(), &mut likelihood, &mut |_, _| {});
        }
        likelihood.ln()
    }

    /// One cell's noise, and the projection that is the rest of its value.
    #[inline(always)]
    pub(crate) fn noise(&self, posterior: &Posterior, site: Site, sample: usize) -> (Noise, Projection) {
        let loadings = &self.model.loadings[sample];
        let signal = posterior.latent.project(loadings);
        let residual = self.values[sample] - self.model.means[sample];
        if !residual.is_nan() {
            let covariances = signal.covariances.map(|covariance| -covariance);
            return (
                Noise { mean: residual - signal.marginal.mean, variance: signal.marginal.variance, covariances },
                signal,
            );
        }
        let prior = posterior.variance * self.model.noise[sample];
        let Some(mechanism) = self.mechanism.filter(|_| site != Site::default()) else {
            return (Noise { mean: 0.0, variance: prior, covariances: [0.0; LATENTS] }, signal);
        };
        // Given the latent part x of the margin, the noise has the mean c (shift − precision · x),
        // with c its covariance with the margin.
        let margin = posterior.latent.project(&plus(&mechanism.shared_direction(), mechanism.within, loadings));
        let covariance = mechanism.within * prior;
        let slope = covariance * site.precision;
        let noise = Noise {
            mean: covariance * site.shift - slope * margin.marginal.mean,
            variance: (prior - covariance * slope).max(0.0) + slope * slope * margin.marginal.variance,
            covariances: margin.covariances.map(|covariance| -slope * covariance),
        };
        (noise, signal)
    }

    /// One step of Newton's method for the log-variance, given Σ E[noise²] / σ² over all samples.
    /// Returns the variance of the new estimate.
    #[inline(always)]
    pub(crate) fn update_variance(&self, state: &mut RowState, posterior: &Posterior, noise_squares: f64) -> f64 {
        let Latent { mean, covariance } = &posterior.latent;
        let score_squares: f64 = FACTORS.map(|index| mean[index].powi(2) + covariance[index][index]).sum();
        let terms = (self.values.len() + FACTORS.len()) as f64;
        let score = 0.5 * ((noise_squares + score_squares) / posterior.variance - terms);
        let prior_precision = self.model.log_variance_spread.recip();
        let deviation = state.log_variance - self.model.expected_log_variance(mean[LEVEL]);
        // Where the variance is too small the curvature is larger than its expectation.
        let information = self.log_variance_information() + prior_precision;
        let step = (score - deviation * prior_precision) / (information + 0.5 * score.max(0.0));
        state.log_variance += step.clamp(-LARGEST_LOG_VARIANCE_STEP, LARGEST_LOG_VARIANCE_STEP);
        state.log_variance = state.log_variance.max(LEAST_VARIANCE.ln());
        information.recip()
    }

    /// Half the degrees of freedom, of which the level takes one.
    #[inline(always)]
    fn log_variance_information(&self) -> f64 {
        0.5 * (self.observed().count().max(1) - 1) as f64
    }

    /// A pass and then a step for the variance, as often as asked.
    #[inline(always)]
    pub(crate) fn settle(&self, state: &mut RowState, passes: usize) -> Posterior {
        for _ in 1..passes {
            let posterior = self.pass(state, |_, _| {});
            let mut squares = 0.0;
            for (sample, &site) in state.sites.iter().enumerate() {
                let noise = self.noise(&posterior, site, sample).0;
                squares += (noise.mean.powi(2) + noise.variance) / self.model.noise[sample];
            }
            self.update_variance(state, &posterior, squares);
        }
        self.pass(state, |_, _| {})
    }
}

/// A gap, and what its margin needs beside the latent variables.
#[derive(Clone, Copy)]
struct Gap<'a> {
    mechanism: &'a Mechanism,
    sample: usize,
    feature_offset: f64,
    variance: f64,
}

/// One cell's probit against its cavity: the posterior without that cell's site.
struct Matched {
    site: Site,
    cdf: f64,
    probability: f64,
    /// The derivatives of the log-chance by the cavity's mean and variance.
    by_mean: f64,
    by_variance: f64,
}

impl Matched {
    /// For the chance `floor + span · Φ(side · (margin + x) / √noise)`.
    #[inline(always)]
    fn new(
        cavity: Marginal,
        margin: f64,
        noise: f64,
        side: f64,
        floor: f64,
        span: f64,
        likelihood: &mut Likelihood,
    ) -> Self {
        let per_sd = (cavity.variance + noise).sqrt().recip();
        let z = side * (margin + cavity.mean) * per_sd;
        if z > SILENT_Z {
            let probability = floor + span;
            likelihood.multiply_root(probability * probability);
            return Self { site: Site::default(), cdf: 1.0, probability, by_mean: 0.0, by_variance: 0.0 };
        }
        let Probit { cdf, probability, slope } = Probit::at(z, floor, span);
        let by_mean = side * slope * per_sd;
        let by_variance = -0.5 * slope * z * per_sd * per_sd;
        // A floor can widen the posterior. A site cannot, and then matches the mean alone.
        let narrowing = (by_mean * by_mean - 2.0 * by_variance).max(0.0).min(MOST_VARIANCE_TAKEN / cavity.variance);
        let scale = (1.0 - narrowing * cavity.variance).recip();
        let site = Site { precision: narrowing * scale, shift: (by_mean + narrowing * cavity.mean) * scale };
        likelihood.multiply_root(probability * probability);
        cavity.integrate(site, -1.0, likelihood);
        Self { site, cdf, probability, by_mean, by_variance }
    }

    /// The score for the coefficient of a term with this mean, and this covariance with the margin.
    #[inline(always)]
    fn score(&self, mean: f64, covariance: f64) -> f64 {
        self.by_mean * mean + 2.0 * self.by_variance * covariance
    }
}

#[cfg(test)]
mod tests {
    use genefill_core::Context;
    use genefill_numerics::normal;
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    /// The likelihood and the first gap's posterior mean, by drawing features from the model.
    fn by_sampling(row: Row<'_>, mechanism: &Mechanism) -> (f64, f64) {
        const DRAWS: usize = 400_000;
        let random = &mut Context::default().random("features");
        let mut standard = || random.sample::<f64, _>(StandardNormal);
        let (mut total, mut sum) = (0.0, 0.0);
        for _ in 0..DRAWS {
            let (level, score, detectability) = (standard(), standard(), standard());
            let mut weight = 1.0;
            let mut first_gap = f64::NAN;
            for (sample, &seen) in row.values.iter().enumerate().rev() {
                let mean = row.model.means[sample] + level + row.model.loadings[sample][1] * score;
                let sd = row.model.noise[sample].sqrt();
                let value = if seen.is_nan() { mean + sd * standard() } else { seen };
                let margin = mechanism.offsets[sample]
                    + mechanism.within * (value - level)
                    + mechanism.level * level
                    + mechanism.detectability * detectability;
                let gap_chance = mechanism.floor + (mechanism.ceiling - mechanism.floor) * normal::cdf(-margin);
                // The model leaves out the density's constant.
                weight *= if seen.is_nan() {
                    gap_chance
                } else {
                    (1.0 - gap_chance) * (-0.5 * ((value - mean) / sd).powi(2)).exp() / sd
                };
                first_gap = if seen.is_nan() { value } else { first_gap };
            }
            total += weight;
            sum += weight * first_gap;
        }
        ((total / DRAWS as f64).ln(), sum / total)
    }

    #[test]
    fn expectation_propagation_agrees_with_sampling() {
        let loadings = |loading: f64| std::array::from_fn(|index| [1.0, loading].get(index).copied().unwrap_or(0.0));
        let model = ValueModel {
            means: vec![0.2, 0.0, -0.1, 0.3, 0.0],
            loadings: [0.8, 0.7, -0.6, -0.8, 0.1].map(loadings).to_vec(),
            noise: vec![0.5, 0.4, 0.6, 0.5, 0.7],
            factors: 1,
            level_variance: 1.0,
            log_variance_intercept: 0.0,
            log_variance_slope: 0.0,
            log_variance_spread: 1e-9,
        };
        let offsets = vec![0.5, 1.0, 0.8, 1.2, 0.3];
        let mechanism = Mechanism {
            limit: Limit::Gradual,
            offsets,
            within: 1.3,
            level: 0.7,
            detectability: 0.8,
            floor: 0.01,
            ceiling: 0.98,
        };
        let values = [f64::NAN, f64::NAN, 0.4, 0.9, -0.2];
        let row = Row { model: &model, mechanism: Some(&mechanism), values: &values, is_lost: &[false; 5] };
        let mut state = RowState::new(5, 0.0);
        let posterior = row.settle(&mut state, 6);
        let (noise, signal) = row.noise(&posterior, state.sites[0], 0);
        let (log_likelihood, mean) = by_sampling(row, &mechanism);
        assert!((posterior.log_likelihood - log_likelihood).abs() < 0.03, "{posterior:?} against {log_likelihood}");
        assert!((model.means[0] + signal.marginal.mean + noise.mean - mean).abs() < 0.03, "{mean}");
    }
}
