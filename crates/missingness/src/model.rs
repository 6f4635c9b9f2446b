//! Fitting the whole model, and asking it.

use genefill_core::{Context, Error, Matrix, Result, Training, sample_rows};
use genefill_numerics::stats;
use genefill_preprocess::OutlierFilter;
use serde::{Deserialize, Serialize};

use crate::candidates::{self, Signs};
use crate::constants::{
    ABSENT_SHARES, FEATURES_PER_FITTED_ROW, FITTED_CELLS, MAX_FITTED_CELLS, MAX_SEARCHED_SAMPLES, MIN_FITTED_ROWS,
    NEGLIGIBLE_PROBABILITY, NEGLIGIBLE_SHIFT, OPEN_VARIANCE_FACTOR, ROWS_FOR_A_SAMPLES_LIMIT, SCREENING_Z,
    SEARCHED_ROWS,
};
use crate::em::Data;
use crate::explanation::Dependence;
use crate::screen::{self, Counts, is_significant};
use crate::values::{Residuals, Units, ValueModel};
use crate::{
    Assumption, Batches, Cause, Explanation, Limit, Mechanism, Settings, Shares, Verdict, absence, batch_search,
};

/// A gradual curve is called a limit if the features' own part of the margin spreads less than its noise
/// does, and the curve is no wider than this many times a feature's spread.
const WIDEST_LIMIT: f64 = 3.0;

/// The fitted model. It can be sent to other processes of the same version; it is not a file format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Missingness {
    samples: usize,
    batches: Batches,
    dependence: Option<Dependence>,
    verdict: Verdict,
}

impl Missingness {
    /// Fits the model to a matrix. Features without a value are passed over.
    pub fn of(matrix: &Matrix, settings: &Settings, context: &Context) -> Result<Self> {
        let positions: Vec<usize> = (0..matrix.features()).collect();
        Self::fit(Training { rows: matrix, positions: &positions, features: positions.len() }, settings, context)
    }

    /// Fits the model to a seeded sample of the training rows, which is the sample that
    /// [`Missingness::of`] takes of their matrix.
    pub fn fit(training: Training<'_>, settings: &Settings, context: &Context) -> Result<Self> {
        let samples = training.rows.samples();
        Error::check_count("positions of training rows", training.rows.features(), training.positions.len())?;
        let context = &context.quiet();
        let matrix = sample(training, fitted_rows(training.features, samples), context);
        let batches = match &settings.batches {
            Some(batches) => {
                Error::check_count("batches of samples", samples, batches.len()).map(|()| Batches::numbered(batches))?
            }
            None if matches!(settings.assumption, Assumption::Auto | Assumption::Random) => {
                find_batches(training, &matrix, context)
            }
            None => Batches::default(),
        };
        let mut is_lost = vec![false; matrix.values().len()];
        matrix
            .rows()
            .zip(is_lost.chunks_mut(samples.max(1)))
            .for_each(|(row, is_lost)| batches.mark_lost(row, is_lost));
        let lost = is_lost.iter().filter(|&&is_lost| is_lost).count();
        let gaps = matrix.gaps().len();

        let share_lost = lost as f64 / gaps.max(1) as f64;
        let verdict = Verdict {
            sentence: String::new(),
            cause: Cause::Random,
            dependence: None,
            shares: Shares { batches: share_lost, values: 0.0, random: 1.0 - share_lost },
            // One set of samples that alone loses features may as well be blanks, or a knock-out.
            open: settings.batches.is_none() && settings.assumption == Assumption::Auto && batches.members().len() == 1,
            assumption: settings.assumption,
            batches: batches.members().len(),
            limit: None,
        };
        let mut model = Self { samples, batches, dependence: None, verdict };
        let mut rest = Cause::Random;
        let is_stated = !matches!(settings.assumption, Assumption::Auto | Assumption::Random);
        let has_values =
            matrix.observed_by_sample().iter().all(|&count| count > 0) && samples > 1 && matrix.features() > 0;
        if has_values && (gaps > lost || is_stated) {
            let counts = Counts::of(&matrix, &is_lost);
            if counts.dispersion > SCREENING_Z || is_significant(counts.low_trend) {
                rest = Cause::Features;
            }
            if settings.assumption != Assumption::Random {
                model.fit_dependence(&matrix, is_lost, counts, context)?;
            }
        }
        model.verdict = model.verdict.clone().worded(if model.dependence.is_some() { Cause::Random } else { rest });
        Ok(model)
    }

    fn fit_dependence(&mut self, matrix: &Matrix, is_lost: Vec<bool>, counts: Counts, context: &Context) -> Result<()> {
        let assumption = self.verdict.assumption;
        let matrix = &*OutlierFilter::replace_outliers(matrix)?.0;
        let signs =
            Signs { low_trend: counts.low_trend, low_predictions: screen::low_predictions(matrix, &is_lost, context)? };
        if assumption == Assumption::Auto
            && ![counts.dispersion, signs.low_trend, signs.low_predictions].into_iter().any(is_significant)
        {
            return Ok(());
        }
        let residuals = Residuals::of(matrix)?;
        let units = residuals.units;
        let data = Data { matrix: matrix.map(|value| units.standard(value)), is_lost };
        let choice = candidates::choose(&data, ValueModel::start(&residuals, context)?, assumption, signs, context)?;
        // A comparison with NaN is false, so a fit that broke down is dropped too.
        if let Some(choice) = choice.filter(|choice| choice.probability > NEGLIGIBLE_PROBABILITY) {
            let dependence = Dependence {
                units,
                values: choice.values,
                mechanism: choice.mechanism,
                probability: choice.probability,
                absent_share: ABSENT_SHARES.1,
            };
            self.adopt(dependence, matrix);
        }
        Ok(())
    }

    /// Keeps the dependence if it matters, and shares the gaps of the fitted rows out among the causes.
    fn adopt(&mut self, mut dependence: Dependence, matrix: &Matrix) {
        let rows = Explanation::new(&dependence, &self.batches, matrix).rows;
        let absences: Vec<f64> =
            rows.iter().map(|row| row.absence_probability).filter(|&probability| probability > 0.0).collect();
        dependence.absent_share = absence::fitted_share(&absences, rows.len());
        let missing: Vec<(usize, f64)> = rows.iter().flat_map(|row| &row.missing_batches).copied().collect();
        self.batches.fit_loss_rates(&missing, matrix.features());
        let size = |batch: usize| self.batches.members()[batch].len() as f64;
        let lost: f64 = missing
            .iter()
            .map(|&(batch, log_chance)| size(batch) * self.batches.loss_probability(batch, log_chance))
            .sum();
        let gaps = matrix.gaps().len().max(1) as f64;
        let random = rows.iter().map(|row| row.chance_gaps).sum::<f64>() / gaps;
        let shares = Shares { batches: lost.abs() / gaps, values: (1.0 - lost / gaps - random).max(0.0), random };

        // A probit with the slope b moves a gap by roughly b / √(1 + b²) of its standard deviation.
        let mechanism = &dependence.mechanism;
        let slope = mechanism.within.abs() * stats::mean(&dependence.values.noise).sqrt();
        let shift = dependence.probability * shares.values * slope / slope.hypot(mechanism.noise());
        if shift > NEGLIGIBLE_SHIFT || self.verdict.assumption != Assumption::Auto {
            let cause = cause_of(mechanism);
            let own_units = in_own_units(mechanism, dependence.units);
            let limit = |offset: &f64| -offset / own_units.level;
            let is_shared = matches!(cause, Cause::LowerLimit | Cause::UpperLimit);
            self.verdict.limit = is_shared.then(|| stats::median(own_units.offsets.iter().map(limit)));
            self.verdict.dependence = Some(cause);
            self.verdict.shares = shares;
            self.verdict.open |= dependence.probability < 1.0 - NEGLIGIBLE_PROBABILITY;
            self.dependence = Some(dependence);
        }
    }

    /// Why values are missing, in words and shares.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// The batches, given or found.
    pub fn batches(&self) -> &Batches {
        &self.batches
    }

    /// The selection model in the matrix's units, if gaps depend on their values.
    pub fn mechanism(&self) -> Option<Mechanism> {
        self.dependence.as_ref().map(|dependence| in_own_units(&dependence.mechanism, dependence.units))
    }

    /// The probability that gaps depend on their values as the mechanism says; 0 without one.
    pub fn dependence_probability(&self) -> f64 {
        self.dependence.as_ref().map_or(0.0, |dependence| dependence.probability)
    }

    /// By how much to multiply a gap's variance, beyond what its curve says.
    pub fn variance_factor(&self) -> f64 {
        if self.verdict.open && self.dependence.is_none() { OPEN_VARIANCE_FACTOR } else { 1.0 }
    }

    /// What the gaps of these rows, each of which has a value, say about their values; `None` if
    /// they say nothing.
    pub fn explain(&self, rows: &Matrix) -> Result<Option<Explanation<'_>>> {
        Error::check_count("samples", self.samples, rows.samples())?;
        Ok(self.dependence.as_ref().map(|dependence| Explanation::new(dependence, &self.batches, rows)))
    }
}

fn in_own_units(mechanism: &Mechanism, units: Units) -> Mechanism {
    mechanism.in_units(-units.origin / units.unit, units.unit.recip())
}

fn fitted_rows(features: usize, samples: usize) -> usize {
    let min_count = (MAX_FITTED_CELLS / samples.max(1)).clamp(MIN_FITTED_ROWS, ROWS_FOR_A_SAMPLES_LIMIT);
    (FITTED_CELLS / samples.max(1)).min(features / FEATURES_PER_FITTED_ROW).max(min_count)
}

/// The seeded sample of `count` of the training rows that have a value.
fn sample(Training { rows, positions, .. }: Training<'_>, count: usize, context: &Context) -> Matrix {
    let with_values: Vec<usize> = (0..rows.features()).filter(|&row| rows.observed_in_row(row) > 0).collect();
    let positions: Vec<usize> = with_values.iter().map(|&row| positions[row]).collect();
    let kept = sample_rows(&positions, |index| rows.row(with_values[index]), count, context);
    rows.select_rows(&Vec::from_iter(kept.into_iter().map(|index| with_values[index])))
}

/// Seeks batches only if the `fitted` rows' gaps come in clumps.
fn find_batches(training: Training<'_>, fitted: &Matrix, context: &Context) -> Batches {
    if !(3..=MAX_SEARCHED_SAMPLES).contains(&fitted.samples()) {
        return Batches::default();
    }
    let counts = Counts::of(fitted, &vec![false; fitted.values().len()]);
    // Where most features lose one batch each, their counts are as even as chance makes them, or more.
    if !is_significant(counts.dispersion) && !fitted.gaps().come_in_groups() {
        return Batches::default();
    }
    batch_search::find_batches(&sample(training, SEARCHED_ROWS, context))
}

fn cause_of(mechanism: &Mechanism) -> Cause {
    let slope = mechanism.within.abs();
    let is_sharp =
        slope * WIDEST_LIMIT >= 1.0 && mechanism.detectability < 1.0 && mechanism.level * mechanism.within > 0.0;
    let [lower, upper] = match mechanism.limit {
        Limit::Shared | Limit::BySample => [Cause::LowerLimit, Cause::UpperLimit],
        Limit::ByFeature => [Cause::LowerFeatureLimit, Cause::UpperFeatureLimit],
        Limit::Gradual if is_sharp => [Cause::LowerLimit, Cause::UpperLimit],
        Limit::Gradual => [Cause::LowValues, Cause::HighValues],
    };
    if mechanism.within > 0.0 { lower } else { upper }
}
