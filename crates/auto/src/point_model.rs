//! The whole model for one orientation: the rows are points in the space of the columns.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use genefill_core::{Context, Error, Estimates, Matrix, Result, Training};
use genefill_gaussian::{Curves, MOST_FULL_RANK_SAMPLES};
use genefill_missingness::GapValue;
use genefill_preprocess::OutlierFilter;
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::block::ConditionedBlock;
use crate::calibration::Calibration;
use crate::causes::{Causes, borrowed};
use crate::constants::{
    ENOUGH_HIDDEN_CELLS, FEWEST_CELLS_TO_MEASURE_LOCAL, HIDDEN_CELLS_PER_SAMPLE, MOST_TRIALS, NEGLIGIBLE_HIDDEN_SHARE,
};
use crate::ensemble::{Ensemble, Scratch};
use crate::holdout::hide;
use crate::outputs::{Outputs, blank_estimates};
use crate::pilot::local_pays_everywhere;
use crate::predictions::HoldoutCase;
use crate::stacking::Stacking;
use crate::twins::Twins;

/// Values of unit spread are cut here, which keeps their squares finite in single precision.
const LARGEST_VALUE: f64 = 1e12;

/// The map from a matrix's rows to what the models see: no outliers, and a spread of 1.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Standardizer {
    outliers: OutlierFilter,
    unit: f64,
}

impl Standardizer {
    fn fit(matrix: &Matrix) -> Result<Self> {
        let outliers = OutlierFilter::fit(matrix);
        let unit = outliers.apply(matrix, &OutlierFilter::sample_rows(matrix))?.0.unit();
        Ok(Self { outliers, unit })
    }

    /// These rows, and what to add to each after multiplying by the unit.
    fn apply(&self, matrix: &Matrix, rows: &[usize]) -> Result<(Matrix, Vec<f64>)> {
        let (filtered, offsets) = self.outliers.apply(matrix, rows)?;
        let mut values = filtered.into_values();
        values.iter_mut().for_each(|value| *value = (*value / self.unit).clamp(-LARGEST_VALUE, LARGEST_VALUE));
        Ok((Matrix::new(rows.len(), matrix.samples(), values)?, offsets))
    }
}

/// Everything that was learnt from the training rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PointModel {
    standardizer: Standardizer,
    ensemble: Ensemble,
    stacking: Stacking,
    calibration: Calibration,
    /// The places of the training rows in their matrix, ascending.
    positions: Vec<usize>,
}

/// What the hidden cells showed; see [`Findings`](crate::Findings).
#[derive(Debug, Clone)]
pub(crate) struct Trials {
    pub(crate) weights: BTreeMap<String, f64>,
    pub(crate) rmse_per_sd: f64,
    pub(crate) hidden_cells: usize,
    pub(crate) fitted_rows: usize,
}

/// Rows to fill.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) matrix: &'a Matrix,
    /// Their places in the matrix that the training rows came from.
    pub(crate) positions: &'a [usize],
    /// Their cells' curves, if gaps depend on their values.
    pub(crate) curves: Option<Curves<'a>>,
    pub(crate) causes: &'a Causes<'a>,
}

impl PointModel {
    /// Learns from the training rows. With `curves`, gaps depend on their values.
    pub(crate) fn fit(training: Training<'_>, curves: Option<Curves<'_>>, context: &Context) -> Result<(Self, Trials)> {
        let Training { rows, positions, features } = training;
        if rows.moments().count == 0 {
            return Err(Error::TooFew { what: "values to learn from", needed: 1, found: 0 });
        }
        let stage = context.stage("fitting", 3);
        let standardizer = Standardizer::fit(rows)?;
        let (matrix, offsets) = standardizer.apply(rows, &Vec::from_iter(0..rows.features()))?;
        let curves = curves.map(|curves| {
            let (matrix, offsets, unit) = (&matrix, &offsets, standardizer.unit);
            move |row: usize, column: usize| {
                let curve = curves(row, column).in_units(offsets[row], unit);
                // A hidden cell is known to have been observed.
                if matrix.get(row, column).is_nan() { curve } else { curve.complement() }
            }
        });
        let curves = borrowed(&curves);

        let mut cases: Vec<HoldoutCase> = Vec::new();
        let twins = Twins::of(&matrix);
        let mut trial = 0;
        let mut earlier = None;
        let ensemble = loop {
            let holdout = hide(&matrix, &twins, &context.fork("trial", trial))?;
            let (ensemble, more) =
                Ensemble::fit(&holdout, curves, features, earlier.as_ref(), &context.fork("parts", trial))?;
            stage.advance(usize::from(trial == 0))?;
            cases.extend(more);
            trial += 1;
            if trial == MOST_TRIALS
                || cases.len()
                    >= ENOUGH_HIDDEN_CELLS + HIDDEN_CELLS_PER_SAMPLE * matrix.samples().min(MOST_FULL_RANK_SAMPLES)
            {
                break ensemble;
            }
            earlier = Some(ensemble);
        };
        stage.advance(1)?;
        let hidden_share = cases.len() as f64 / matrix.values().len() as f64;
        let update = || {
            if hidden_share > NEGLIGIBLE_HIDDEN_SHARE {
                ensemble.update(&matrix, curves, features, &context.quiet())
            } else {
                Ok(ensemble)
            }
        };
        let spreads = Vec::from_iter(cases.iter().map(HoldoutCase::spread));
        let weigh = || {
            let (stacking, errors) = Stacking::fit(&cases);
            let calibration = Calibration::fit(&spreads, &errors);
            let widens_local = matrix.values().len() >= FEWEST_CELLS_TO_MEASURE_LOCAL && local_pays_everywhere(&cases);
            (stacking, errors, calibration, widens_local)
        };
        let (ensemble, (stacking, errors, calibration, widens_local)) = rayon::join(update, weigh);
        let mut ensemble = ensemble?;
        if widens_local {
            ensemble.widen_local();
        }
        let rounded = |(index, name): (usize, &str)| (name.to_owned(), (stacking.weight(index) * 1e3).round() / 1e3);
        let mut weights: BTreeMap<String, f64> = ensemble.fitted_parts().map(rounded).collect();
        weights.insert("global".to_owned(), 1.0);
        let trials = Trials {
            weights,
            rmse_per_sd: calibration.rmse_per_sd(&spreads, &errors),
            hidden_cells: cases.len(),
            fitted_rows: positions.len(),
        };
        stage.advance(1)?;
        Ok((Self { standardizer, ensemble, stacking, calibration, positions: positions.to_vec() }, trials))
    }

    /// The estimates, standard deviations and `draws` draws for some rows.
    pub(crate) fn apply(&self, request: Request<'_>, draws: usize, context: &Context) -> Result<Estimates> {
        let matrix = request.matrix;
        Error::check_count("samples", self.ensemble.samples(), matrix.samples())?;
        let gaps = matrix.gaps();
        let rows: Vec<usize> = (0..matrix.features()).filter(|&row| !gaps.in_row(row).is_empty()).collect();
        let stage = context.stage("filling", rows.len()).paced();
        let mut estimates = blank_estimates(gaps.len(), draws);
        let mut rest = Outputs::of(&mut estimates);
        let gaps_in = |rows: &[usize]| rows.iter().map(|&row| gaps.in_row(row).len()).sum();
        let blocks: Vec<_> =
            rows.chunks(self.ensemble.block_rows).map(|rows| (rows, rest.take(gaps_in(rows)))).collect();
        blocks.into_par_iter().try_for_each_init(Scratch::default, |scratch, (rows, outputs)| {
            self.fill_block(request, rows, outputs, scratch, context)?;
            stage.advance(rows.len())
        })?;
        Ok(estimates)
    }

    fn fill_block(
        &self,
        request: Request<'_>,
        rows: &[usize],
        mut outputs: Outputs<'_>,
        scratch: &mut Scratch,
        context: &Context,
    ) -> Result<()> {
        let Request { matrix, positions, curves, causes } = request;
        let (block, offsets) = self.standardizer.apply(matrix, rows)?;
        let own_rows = rows.iter().map(|&row| self.positions.binary_search(&positions[row]).ok()).collect();
        let (mut conditioned, predictions) = self.ensemble.predict(&block, own_rows, scratch);
        let mut means: Vec<f64> = predictions.iter().map(|gap| gap.global + self.stacking.correction(gap)).collect();
        let mut variances: Vec<f64> =
            predictions.iter().map(|gap| self.calibration.variance(&gap.log_variances.spread(1.0))).collect();
        let unit = self.standardizer.unit;
        for (index, &row) in rows.iter().enumerate() {
            let span = block.gaps().range(index);
            if let Some(curves) = curves {
                let standardized = |_, column| curves(row, column).in_units(offsets[index], unit);
                censor(
                    &mut conditioned,
                    index,
                    &mut means[span.clone()],
                    &mut variances[span.clone()],
                    &standardized,
                    causes,
                );
            }
            for gap in span.clone() {
                outputs.values[gap] = means[gap] * unit + offsets[index];
                outputs.sd[gap] = variances[gap].sqrt() * unit;
            }
            let mut random = LazyCell::new(|| context.fork("draws", positions[row] as u64).random("errors"));
            for draw in &mut outputs.draws {
                conditioned.draw_standard_errors(index, || random.sample(StandardNormal), &mut draw[span.clone()]);
                span.clone().for_each(|gap| draw[gap] = outputs.values[gap] + draw[gap] * outputs.sd[gap]);
            }
        }
        Ok(())
    }
}

/// Moves one row's real gaps by their curves.
fn censor(
    block: &mut ConditionedBlock<'_>,
    row: usize,
    means: &mut [f64],
    variances: &mut [f64],
    curves: Curves<'_>,
    causes: &Causes<'_>,
) {
    let plain: Vec<GapValue> =
        means.iter().zip(&*variances).map(|(&mean, &variance)| GapValue { mean, variance }).collect();
    block.censor(row, means, variances, curves);
    for ((&mean, variance), plain) in means.iter().zip(variances).zip(plain) {
        *variance = causes.doubted_variance(plain, GapValue { mean, variance: *variance });
    }
}
