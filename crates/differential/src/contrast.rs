//! Tests every feature for the contrast of one group with the baseline.

use std::borrow::Cow;
use std::collections::HashMap;

use genefill_core::{Context, Error, Matrix, Result};
use rayon::prelude::*;

use crate::detection::{DetectionModel, Pattern, PatternReader};
use crate::evidence::{Evidence, sample_by_rank};
use crate::least_squares::{LeastSquares, fit_features};
use crate::likelihood::{Likelihood, PATTERN_DEGREES_OF_FREEDOM, ValueEstimate};
use crate::shrinkage::EffectPrior;
use crate::study::{Analysis, Study};
use crate::variance_classes::VarianceClasses;
use crate::variance_prior::{SampleVariance, VarianceCovariates, VariancePrior};
use crate::{Change, Untested, Variance, student};

/// The detection model and the prior of the effects are fitted to at most this many features.
const MAX_FITTED_FEATURES: usize = 3000;

/// An open interval ends this many standard deviations of all values beyond the estimate, about their range.
const OPEN_INTERVAL_SDS: f64 = 6.0;

/// Features that one thread tests at a time.
const CHUNK_SIZE: usize = 64;

/// Every feature's fit to its observed values, under one design.
pub(crate) struct LinearModel<'a> {
    study: &'a Study,
    analysis: &'a Analysis,
    samples: &'a Matrix,
    units: Cow<'a, Matrix>,
    /// Each unit's number of values.
    observed_counts: Vec<usize>,
    /// Each group's number of units.
    group_sizes: Vec<f64>,
    fits: Vec<LeastSquares>,
    covariates: Vec<VarianceCovariates>,
    pub(crate) classes: VarianceClasses,
    is_robust: bool,
    /// That of the pooled variances. Satterthwaite's approximation can overstate the sampling noise of a
    /// variance, and the features' true variances then seem more alike than they are.
    max_prior_degrees_of_freedom: f64,
}

/// The result of one contrast.
pub(crate) struct ContrastResult {
    /// Without q-values.
    pub(crate) changes: Vec<Result<Change, Untested>>,
    pub(crate) prior_degrees_of_freedom: f64,
    pub(crate) uses_patterns: bool,
}

/// The models that the features of one contrast share.
struct ContrastModel<'a> {
    linear: &'a LinearModel<'a>,
    group: usize,
    variances: Vec<SampleVariance>,
    variance_prior: VariancePrior,
    detection: Option<(PatternReader, DetectionModel)>,
}

impl<'a> LinearModel<'a> {
    pub(crate) fn fit(
        samples: &'a Matrix,
        study: &'a Study,
        analysis: &'a Analysis,
        variance: Variance,
    ) -> Result<Self> {
        let design = &analysis.design;
        let units = design.average_units(samples)?;
        let fits = fit_features(&units, design);
        let mut group_sizes = vec![0.0; design.group_count];
        design.groups.iter().for_each(|&group| group_sizes[group] += 1.0);
        let describe = |fit: &LeastSquares| VarianceCovariates {
            mean: fit.mean,
            missing_fraction: 1.0 - compute_detection_rate(fit, &group_sizes, &[]),
        };
        let covariates: Vec<VarianceCovariates> = fits.iter().map(describe).collect();
        let rule = if analysis.requires_group_variances { Variance::ByGroup } else { variance };
        let classes = VarianceClasses::fit(rule, &fits, design.group_count);
        let is_robust = variance != Variance::Pooled;
        let fit_pooled_prior = || {
            let pooled = VarianceClasses::fit(Variance::Pooled, &fits, design.group_count);
            VariancePrior::fit(
                &Vec::from_iter(fits.iter().map(|fit| pooled.combine_variances(fit, 0, [0, 0]))),
                &covariates,
                is_robust,
                f64::INFINITY,
            )
        };
        let pooled_prior = (classes.members.len() > 1).then(fit_pooled_prior).flatten();
        let max_prior_degrees_of_freedom = pooled_prior.map_or(f64::INFINITY, |prior| prior.degrees_of_freedom);
        Ok(Self {
            study,
            analysis,
            samples,
            observed_counts: units.observed_by_sample(),
            units,
            group_sizes,
            fits,
            covariates,
            classes,
            is_robust,
            max_prior_degrees_of_freedom,
        })
    }

    /// Tests the difference of `group` from the baseline.
    pub(crate) fn test_contrast(
        &self,
        group: usize,
        evidence: Option<&Evidence>,
        context: &Context,
    ) -> Result<ContrastResult> {
        let classes = [0, group].map(|group| self.classes.find_class(group));
        let variances: Vec<SampleVariance> =
            self.fits.iter().map(|fit| self.classes.combine_variances(fit, group, classes)).collect();
        let variance_prior =
            VariancePrior::fit(&variances, &self.covariates, self.is_robust, self.max_prior_degrees_of_freedom)
                .ok_or_else(|| {
                    Error::Unsuitable(
                        "no feature has replicates that differ, so there is no variance to test against".into(),
                    )
                })?;
        let mut model = ContrastModel { linear: self, group, variances, variance_prior, detection: None };
        let effect_prior = match evidence.filter(|evidence| evidence.is_informative()) {
            Some(evidence) => model.fit_detection(evidence, context)?,
            None => None,
        };
        let open_length = evidence.map_or(0.0, |evidence| OPEN_INTERVAL_SDS * evidence.value_sd);

        let mut critical_values = HashMap::new();
        let degrees = model
            .variances
            .iter()
            .map(|variance| model.variance_prior.add_degrees_of_freedom(variance.degrees_of_freedom));
        for degrees in degrees.chain([PATTERN_DEGREES_OF_FREEDOM]) {
            critical_values.entry(degrees.to_bits()).or_insert_with(|| student::compute_critical_value(degrees));
        }
        let test_feature = |row: usize| {
            let likelihood = model.build_likelihood(row)?;
            let inference = likelihood.infer(critical_values[&likelihood.degrees_of_freedom().to_bits()]);
            let prior = effect_prior.as_ref().filter(|_| likelihood.curve.is_some());
            let estimate = prior.map_or(inference.mode, |prior| prior.estimate_difference(&likelihood, &inference));
            let [low, high] = inference.interval;
            let change = Change {
                log2_fold_change: estimate,
                ci_low: if prior.is_some() { low.max(estimate.min(0.0) - open_length) } else { low },
                ci_high: if prior.is_some() { high.min(estimate.max(0.0) + open_length) } else { high },
                p_value: inference.p_value,
                q_value: f64::NAN,
            };
            let is_finite = [change.log2_fold_change, change.ci_low, change.ci_high, change.p_value]
                .iter()
                .all(|value| value.is_finite());
            if is_finite { Ok(change) } else { Err(Untested::Confounded) }
        };
        let rows: Vec<usize> = (0..self.fits.len()).collect();
        let stage = context.stage("testing", rows.len());
        let test_chunk = |rows: &[usize]| {
            let changes = Vec::from_iter(rows.iter().map(|&row| test_feature(row)));
            stage.advance(rows.len()).map(|()| changes)
        };
        Ok(ContrastResult {
            changes: rows.par_chunks(CHUNK_SIZE).map(test_chunk).collect::<Result<Vec<_>>>()?.concat(),
            prior_degrees_of_freedom: model.variance_prior.add_degrees_of_freedom(0.0),
            uses_patterns: model.detection.is_some(),
        })
    }
}

impl ContrastModel<'_> {
    /// Fits the detection model and returns the prior of the effects, if the two groups have missing values
    /// that can be evidence.
    fn fit_detection(&mut self, evidence: &Evidence, context: &Context) -> Result<Option<EffectPrior>> {
        let LinearModel { study, analysis, units, observed_counts, .. } = self.linear;
        let Some(reader) = PatternReader::new(study, &analysis.design, self.group, observed_counts, evidence) else {
            return Ok(None);
        };
        let columns: Vec<usize> =
            (0..units.samples()).filter(|&unit| [0, self.group].contains(&analysis.design.groups[unit])).collect();
        let pair = units.select(&Vec::from_iter(0..units.features()), &columns);
        if (0..pair.features()).all(|row| [0, columns.len()].contains(&pair.observed_in_row(row))) {
            return Ok(None);
        }
        let rows = sample_by_rank(&pair.row_means(), MAX_FITTED_FEATURES);
        let read_input = |&row: &usize| {
            Some((self.read_pattern(&reader, row)?, self.moderate_variance(row), self.estimate_difference(row)))
        };
        let inputs: Vec<_> = rows.par_iter().filter_map(read_input).collect();
        if inputs.is_empty() {
            return Ok(None);
        }
        let detection = DetectionModel::fit(&reader, &inputs, evidence, context)?;
        self.detection = Some((reader, detection));
        let likelihoods: Vec<Likelihood> = rows.par_iter().filter_map(|&row| self.build_likelihood(row).ok()).collect();
        Ok(Some(EffectPrior::fit(&likelihoods, evidence.value_sd)))
    }

    fn read_pattern(&self, reader: &PatternReader, row: usize) -> Option<Pattern> {
        let LinearModel { fits, group_sizes, samples, units, .. } = self.linear;
        let outside_rate = compute_detection_rate(&fits[row], group_sizes, &[0, self.group]);
        reader.read_pattern(samples.row(row), units.row(row), outside_rate)
    }

    fn moderate_variance(&self, row: usize) -> f64 {
        self.variance_prior.moderate_variance(row, self.variances[row])
    }

    fn estimate_difference(&self, row: usize) -> Option<ValueEstimate> {
        let (difference, variance_factor) = self.linear.fits[row].groups[self.group].difference?;
        Some(ValueEstimate {
            difference,
            standard_error: (variance_factor * self.moderate_variance(row)).sqrt(),
            degrees_of_freedom: self.variance_prior.add_degrees_of_freedom(self.variances[row].degrees_of_freedom),
        })
    }

    fn build_likelihood(&self, row: usize) -> Result<Likelihood, Untested> {
        let estimate = self.estimate_difference(row);
        let has_missing = self.linear.units.observed_in_row(row) < self.linear.units.samples();
        let evidence = self.detection.as_ref().filter(|_| has_missing).and_then(|(reader, detection)| {
            Some((detection, self.read_pattern(reader, row).filter(|pattern| !pattern.is_complete())?))
        });
        if let Some((detection, pattern)) = evidence {
            let curve = Some(detection.compute_curve(&pattern, self.moderate_variance(row), estimate.as_ref()));
            let sporadic = estimate.filter(|_| pattern.has_sporadic_value());
            let value_floor = sporadic.map_or(0.0, |estimate| estimate.compute_floor(detection.value_sd));
            return Ok(Likelihood { estimate, curve, value_floor });
        }
        if estimate.is_some() {
            return Ok(Likelihood { estimate, curve: None, value_floor: 0.0 });
        }
        Err(match [0, self.group].map(|group| self.linear.fits[row].groups[group].observed_count > 0.0) {
            [false, false] => Untested::NoValues,
            [true, true] => Untested::Confounded,
            _ => Untested::EmptyGroup,
        })
    }
}

/// A feature's detection rate in the groups that have a value, apart from the `excluded` ones; 0 if there is none.
fn compute_detection_rate(fit: &LeastSquares, group_sizes: &[f64], excluded: &[usize]) -> f64 {
    let groups =
        (0..group_sizes.len()).filter(|group| !excluded.contains(group) && fit.groups[*group].observed_count > 0.0);
    let (observed_count, size) =
        groups.fold((0.0, 0.0), |sums, group| (sums.0 + fit.groups[group].observed_count, sums.1 + group_sizes[group]));
    observed_count / size.max(1.0)
}
