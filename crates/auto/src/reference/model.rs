//! Fitting a reference, and filling one new sample.

use std::collections::BTreeMap;

use genefill_core::{Cause, Context, Error, Estimates, Matrix, Moments, Result};
use genefill_gaussian::Update;
use genefill_missingness::{GapValue, Missingness};
use genefill_numerics::simd::vectorized;
use genefill_numerics::stats;
use genefill_preprocess::OutlierFilter;
use rand::RngExt;
use rand::seq::index::sample;
use rand_distr::StandardNormal;

use super::basis::{Basis, stored_anchor_step};
use super::clusters::{self, Clusters};
use super::detection::Cell;
use super::predictors::{Finder, Predictors};
use super::regression::Regression;
use super::trials::{Doubts, Reference, Trials};
use super::{Detection, Learnt};
use crate::calibration::{Calibration, TERMS};
use crate::causes::{self, doubted_variance};
use crate::constants::CENSORED_VARIANCE_FACTOR;
use crate::feature_scales::FeatureScales;
use crate::{Findings, Orientation};

/// Where both sides of a reference are longer than this, so many samples are used: the axes cost their cube.
const MOST_SAMPLES: usize = 1000;

/// A new value is cut at this many units from its mean, which keeps its square finite.
const LARGEST_DEVIATION: f64 = 1e12;

/// What `auto` learns from a reference so as to fill new samples. It holds no sample's values.
///
/// ```
/// use genefill_auto::{Context, Missingness, NewSample, ReferenceModel};
/// use genefill_simulation::Simulation;
///
/// let (context, all) = (Context::default(), Simulation::new(500, 21, 1).complete()?);
/// let reference = all.select(&Vec::from_iter(0..500), &Vec::from_iter(0..20));
/// let missingness = Missingness::of(&reference, &Default::default(), &context)?;
/// let (model, _) = ReferenceModel::fit(&reference, &genefill_core::Estimates::none(), &missingness, &context)?;
///
/// let mut values: Vec<f64> = all.column(20).collect();
/// values[7] = f64::NAN;
/// let estimates = model.fill(NewSample { values: &values, gaps: &[7], unmeasured: &[] }, 0, &context)?;
/// assert!((estimates.values[0] - all.get(7, 20)).abs() < 3.0 * estimates.sd.unwrap()[0]);
/// # Ok::<(), genefill_auto::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct ReferenceModel {
    means: Vec<f64>,
    units: Vec<f64>,
    /// The median unit.
    unit: f64,
    observed_shares: Vec<f64>,
    gap_variances: Vec<f64>,
    /// Of the deviations from the means, in units.
    regression: Regression,
    predictors: Predictors,
    clusters: Clusters,
    cluster_weight: f64,
    calibration: Calibration,
    detection: Detection,
}

/// One sample to fill.
#[derive(Debug, Clone, Copy)]
pub struct NewSample<'a> {
    /// One value for each of the model's features, or NaN.
    pub values: &'a [f64],
    /// The features that were measured and gave no value.
    pub gaps: &'a [usize],
    /// Further features to estimate, whose absence says nothing of their values.
    pub unmeasured: &'a [usize],
}

impl ReferenceModel {
    /// Learns from a `reference` in which each feature has a value, the `estimates` of its gaps,
    /// and the model of their causes.
    pub fn fit(
        reference: &Matrix,
        estimates: &Estimates,
        missingness: &Missingness,
        context: &Context,
    ) -> Result<(Self, Findings)> {
        let sds = estimates.sd.as_deref().unwrap_or_default();
        Error::check_count("estimates", reference.gaps().len(), estimates.values.len())?;
        Error::check_count("standard deviations", reference.gaps().len(), sds.len())?;
        if reference.moments().count == 0 {
            return Err(Error::TooFew { what: "values in the reference", needed: 1, found: 0 });
        }
        let stage = context.stage("learning for new samples", 3);
        let or_mean = |(&estimate, mean): (&f64, f64)| if estimate.is_finite() { estimate } else { mean };
        let filled =
            reference.filled(&Vec::from_iter(estimates.values.iter().zip(reference.row_mean_estimates()).map(or_mean)));
        let filled = OutlierFilter::replace_outliers(&filled)?.0;
        let means = filled.row_means();
        let units = units(&filled)?;
        let shares: Vec<f64> = (0..means.len())
            .map(|row| reference.observed_in_row(row).max(1) as f64 / reference.samples() as f64)
            .collect();
        let [observed, filled] = {
            let columns = used_samples(reference, context);
            let (units, columns) = (&units, &columns);
            let standard = |matrix: &Matrix| {
                (0..units.len())
                    .flat_map(|row| columns.iter().map(move |&column| (row, column)))
                    .map(|(row, column)| matrix.get(row, column) / units[row])
                    .collect()
            };
            [reference, &filled].map(|matrix| Matrix::new(means.len(), columns.len(), standard(matrix)))
        };
        let (observed, filled) = (observed?, filled?);
        let trials = Trials::run(Reference { observed: &observed, filled: &filled, shares: &shares }, context)?;
        stage.advance(1)?;

        let (basis, whitening) = Basis::fit(&filled, &shares)?;
        let predictors =
            Finder::new(&basis, &whitening).find(&Vec::from_iter(0..means.len()), &[trials.blend], context)?.remove(0);
        stage.advance(1)?;
        let doubt = causes::doubt(missingness);
        let weights = [("global", 1.0), ("kin", trials.blend.iter().sum()), ("clusters", trials.cluster_weight)];
        let findings = Findings {
            weights: BTreeMap::from(weights.map(|(name, weight)| (name.to_owned(), (weight * 1e3f64).round() / 1e3))),
            missingness: missingness.verdict().clone(),
            rmse_per_sd: trials.rmse_per_sd / doubt,
            hidden_cells: trials.hidden_cells,
            fitted_rows: basis.anchors().len(),
            modelled: Orientation::Features,
        };
        let gap_variance = |row: usize| {
            let sds = &sds[reference.gaps().range(row)];
            sds.iter().filter(|sd| sd.is_finite()).map(|sd| (sd / doubt).powi(2)).sum::<f64>() / sds.len().max(1) as f64
        };
        let learnt = Learnt {
            detection: Detection::fit(reference, missingness, &means, &units)?,
            clusters: clusters::partitions(&basis, &whitening, context),
            means,
            units,
            observed_shares: shares,
            gap_variances: (0..reference.features()).map(gap_variance).collect(),
            axes: basis.axes,
            variances: basis.variances,
            ridge: trials.ridge,
            predictors: predictors.rows,
            predictor_weights: predictors.weights,
            explained: predictors.explained,
            cluster_weight: trials.cluster_weight,
            calibration: [trials.calibration.coefficients, vec![trials.calibration.centre]].concat(),
        };
        stage.advance(1)?;
        Ok((Self::new(learnt)?, findings))
    }

    /// The model that these arrays describe.
    pub fn new(learnt: Learnt) -> Result<Self> {
        learnt.check()?;
        let Learnt { means, units, observed_shares, axes, variances, calibration, cluster_weight, detection, .. } =
            learnt;
        let features = means.len();
        let anchor_step = stored_anchor_step(features, &learnt.predictors);
        let regression = Regression::new(
            Basis { means: vec![0.0; features], width: axes.len() / features, axes, variances, anchor_step },
            learnt.ridge,
        );
        Ok(Self {
            unit: stats::median(units.iter().copied()),
            predictors: Predictors {
                count: learnt.predictors.len() / features,
                rows: learnt.predictors,
                weights: learnt.predictor_weights,
                explained: learnt.explained,
            },
            clusters: Clusters::new(&regression, learnt.clusters),
            calibration: Calibration { coefficients: calibration[..TERMS].to_vec(), centre: calibration[TERMS] },
            means,
            units,
            observed_shares,
            gap_variances: learnt.gap_variances,
            regression,
            cluster_weight,
            detection,
        })
    }

    /// A copy of its arrays.
    pub fn learnt(&self) -> Learnt {
        Learnt {
            means: self.means.clone(),
            units: self.units.clone(),
            observed_shares: self.observed_shares.clone(),
            gap_variances: self.gap_variances.clone(),
            axes: self.regression.basis.axes.clone(),
            variances: self.regression.basis.variances.clone(),
            ridge: self.regression.ridge,
            predictors: self.predictors.rows.clone(),
            predictor_weights: self.predictors.weights.clone(),
            explained: self.predictors.explained.clone(),
            clusters: self.clusters.labels.clone(),
            cluster_weight: self.cluster_weight,
            calibration: [&self.calibration.coefficients[..], &[self.calibration.centre]].concat(),
            detection: self.detection.clone(),
        }
    }

    /// The features' means.
    pub fn means(&self) -> &[f64] {
        &self.means
    }

    /// The estimates, standard deviations and `draws` draws for a sample's gaps, and then for its
    /// unmeasured features.
    pub fn fill(&self, sample: NewSample<'_>, draws: usize, context: &Context) -> Result<Estimates> {
        let features = self.means.len();
        Error::check_count("features of the sample", features, sample.values.len())?;
        let rows = [sample.gaps, sample.unmeasured].concat();
        if let Some(&row) = rows.iter().find(|&&row| row >= features) {
            return Err(Error::NoSuchFeature { row, features });
        }
        let mut expected = self.expected(sample.values, &rows);
        self.censor(sample, &mut expected[..sample.gaps.len()]);
        // A feature that was mostly filled in the reference is known no better than it was there.
        for (value, &row) in expected.iter_mut().zip(&rows) {
            value.variance += (1.0 - self.observed_shares[row]) * (self.gap_variances[row] - value.variance).max(0.0);
        }

        let mut estimates = Estimates::new(expected.iter().map(|value| value.mean).collect(), Cause::Singular);
        estimates.sd = Some(expected.iter().map(|value| value.variance.sqrt()).collect());
        estimates.draws = vec![Vec::new(); draws];
        for (value, &row) in expected.iter().zip(&rows).filter(|_| draws > 0) {
            let mut random = context.fork("draws", row as u64).random("errors");
            estimates
                .draws
                .iter_mut()
                .for_each(|draw| draw.push(causes::drawn(*value, random.sample(StandardNormal), None)));
        }
        Ok(estimates)
    }

    /// The means and variances of these `rows`, given the other `values`; NaN if the solve fails.
    fn expected(&self, values: &[f64], rows: &[usize]) -> Vec<GapValue> {
        let basis = &self.regression.basis;
        let deviation = |(row, value): (usize, &f64)| {
            ((value - self.means[row]) / self.units[row]).clamp(-LARGEST_DEVIATION, LARGEST_DEVIATION)
        };
        let Some(fit) = self.regression.fit(&Vec::from_iter(values.iter().enumerate().map(deviation))) else {
            return vec![GapValue { mean: f64::NAN, variance: f64::NAN }; rows.len()];
        };
        let cluster_fit = self.clusters.fit(basis, &fit);
        let leverages = fit.leverages(basis, rows);
        let mut expected = Vec::with_capacity(rows.len());
        vectorized(
            #[inline(always)]
            || {
                for (&row, leverage) in rows.iter().zip(leverages) {
                    let hint = self.predictors.hint(row, basis, &fit);
                    let shift = hint.shift + self.cluster_weight * self.clusters.shift(basis, &cluster_fit, row);
                    let doubts = Doubts {
                        noise: fit.noise,
                        variance: basis.variances[row],
                        leverage,
                        share: self.observed_shares[row],
                        hint,
                        shift,
                    };
                    let unit = self.units[row];
                    let mean = self.means[row] + unit * (fit.fitted(basis, row) + shift);
                    expected
                        .push(GapValue { mean, variance: unit * unit * self.calibration.variance(&doubts.spread()) });
                }
            },
        );
        expected
    }

    /// Moves what is `expected` of the gaps by the sample's curve, if they depend on their values.
    fn censor(&self, sample: NewSample<'_>, expected: &mut [GapValue]) {
        let cell = |(row, &mean): (usize, &f64)| Cell { row, is_gap: false, value: GapValue { mean, variance: 0.0 } };
        let mut cells: Vec<Cell> = sample.values.iter().enumerate().map(cell).collect();
        sample.gaps.iter().zip(&*expected).for_each(|(&row, &value)| cells[row] = Cell { row, is_gap: true, value });
        cells.retain(|cell| !cell.value.mean.is_nan());
        let Some(own) = self.detection.curve_of(&cells, &self.means, self.unit) else { return };
        for (&row, value) in sample.gaps.iter().zip(expected) {
            let curve = self.detection.curve(&own, row, &self.means);
            // The model has seen none of the spread beyond a limit that surely applies.
            value.variance +=
                (2.0 * curve.weight - 1.0).max(0.0) * (1.0 - self.observed_shares[row]) * self.gap_variances[row];
            let Update { first, second } = curve.update(value.mean, value.variance);
            let mut censored = GapValue {
                mean: value.mean + first * value.variance,
                variance: value.variance * (1.0 + second * value.variance),
            };
            if self.detection.extrapolates(&own) {
                censored.variance = doubted_variance(*value, censored);
            }
            // The further the curve moves a gap, the less the hidden cells say of its error.
            let reach = (first.abs() * value.variance.sqrt()).min(1.0);
            censored.variance *= 1.0 + reach * (CENSORED_VARIANCE_FACTOR - 1.0);
            *value = censored;
        }
    }
}

/// What to divide each feature by, so that the median one has the variance 1.
fn units(filled: &Matrix) -> Result<Vec<f64>> {
    let scaled = FeatureScales::fit(filled).apply(filled)?;
    let spreads =
        scaled.matrix.rows().map(Moments::of).filter(|row| row.sd > f64::EPSILON * row.mean.abs()).map(|row| row.sd);
    let typical = stats::median(spreads);
    let typical = if typical > 0.0 { typical } else { scaled.matrix.unit() };
    Ok((0..filled.features()).map(|row| typical * scaled.unit(row)).collect())
}

fn used_samples(reference: &Matrix, context: &Context) -> Vec<usize> {
    if reference.samples().min(reference.features()) <= MOST_SAMPLES {
        return (0..reference.samples()).collect();
    }
    sample(&mut context.random("samples"), reference.samples(), MOST_SAMPLES).into_vec()
}
