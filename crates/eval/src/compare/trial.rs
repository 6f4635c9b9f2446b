//! All methods over the repeats at one rate.

use std::time::Instant;

use genefill_core::{Context, Error, Holdout, Imputer, Matrix, Result, Stage};
use genefill_numerics::stats;

use super::{Detail, Row};
use crate::clusters::KnownClusters;
use crate::{
    Accuracy, ErrorScale, absolute_error_test, r_squared_by_sample, residuals, sample_sd, wilcoxon_signed_rank,
};

/// Once the tests have this many cells, further repeats add none.
const ENOUGH_TESTED_CELLS: usize = 200_000;

const FEWEST_HIDDEN_CELLS: usize = 3;
const MOST_PAIRS: usize = 1000;

/// What every trial measures against.
pub(super) struct Judge<'a> {
    pub(super) matrix: &'a Matrix,
    pub(super) scale: ErrorScale,
    pub(super) clusters: Option<KnownClusters>,
    pub(super) context: &'a Context,
}

/// One method on one set of hidden cells.
struct Run {
    accuracy: Accuracy,
    mnhd: Vec<f64>,
    seconds: f64,
    fallbacks: usize,
}

/// One method over the repeats.
#[derive(Default)]
struct Record {
    runs: Vec<Run>,
    /// The estimates of the trial's tested cells.
    estimates: Vec<f64>,
    error: Option<String>,
}

pub(super) struct Trial<'a> {
    judge: &'a Judge<'a>,
    methods: &'a [(String, Box<dyn Imputer>)],
    records: Vec<Record>,
    hidden: Vec<f64>,
    /// Which cells the tests have. One that two repeats hide is no new evidence, so it counts once.
    tested: Vec<bool>,
    columns: Vec<usize>,
    truth: Vec<f64>,
}

impl<'a> Trial<'a> {
    pub(super) fn new(judge: &'a Judge<'a>, methods: &'a [(String, Box<dyn Imputer>)]) -> Self {
        let records = methods.iter().map(|_| Record::default()).collect();
        let tested = vec![false; judge.matrix.values().len()];
        Self { judge, methods, records, hidden: Vec::new(), tested, columns: Vec::new(), truth: Vec::new() }
    }

    /// Runs each method that has not failed yet.
    pub(super) fn repeat(&mut self, holdout: &Holdout, context: &Context, stage: &Stage<'_>) -> Result<()> {
        let cells = holdout.cells();
        if cells.len() < FEWEST_HIDDEN_CELLS {
            return stage.advance(self.methods.len());
        }
        let truth: Vec<f64> =
            holdout.truth().iter().copied().map(self.judge.scale.converter(self.judge.matrix)).collect();
        let fresh = self.admit(cells);
        self.hidden.push(cells.len() as f64);
        self.columns.extend(fresh.iter().map(|&index| cells[index].1));
        self.truth.extend(fresh.iter().map(|&index| truth[index]));
        for ((_, imputer), record) in self.methods.iter().zip(&mut self.records) {
            if record.error.is_none() {
                match self.judge.run(imputer.as_ref(), holdout, &truth, context) {
                    Ok((run, estimates)) => {
                        record.runs.push(run);
                        record.estimates.extend(fresh.iter().map(|&index| estimates[index]));
                    }
                    Err(Error::Cancelled) => return Err(Error::Cancelled),
                    Err(error) => *record = Record { error: Some(error.to_string()), ..Record::default() },
                }
            }
            stage.advance(1)?;
        }
        Ok(())
    }

    /// The positions in `cells` of those that join the tests.
    fn admit(&mut self, cells: &[(usize, usize)]) -> Vec<usize> {
        if self.truth.len() >= ENOUGH_TESTED_CELLS {
            return Vec::new();
        }
        let samples = self.judge.matrix.samples();
        let mut is_new =
            |(row, column): (usize, usize)| !std::mem::replace(&mut self.tested[row * samples + column], true);
        (0..cells.len()).filter(|&index| is_new(cells[index])).collect()
    }

    /// The methods from best to worst, and then those that failed.
    pub(super) fn rank(&self, rate: f64) -> Result<Vec<(Row, Detail)>> {
        if self.hidden.is_empty() {
            return Err(Error::Unsuitable(format!(
                "hiding {rate}% leaves fewer than {FEWEST_HIDDEN_CELLS} cells to measure on; use a higher rate, another pattern or a larger matrix"
            )));
        }
        let row = |((name, _), record): (&(String, _), _)| (self.row(name, rate, record), record);
        let mut rows: Vec<(Row, &Record)> = self.methods.iter().zip(&self.records).map(row).collect();
        // Where the truth has no spread, only the RMSE is defined.
        let key = |row: &Row| (row.error.is_some(), row.nrmse.min(f64::MAX), row.rmse.min(f64::MAX));
        rows.sort_by(|a, b| key(&a.0).partial_cmp(&key(&b.0)).unwrap_or(std::cmp::Ordering::Equal));
        let records: Vec<&Record> = rows.iter().map(|row| row.1).collect();
        let finish = |(index, (mut row, record)): (usize, (Row, &Record))| {
            if record.error.is_some() {
                return (row, Detail::default());
            }
            row.rank = Some(index + 1);
            if index > 0 {
                let against = |other: &Record| absolute_error_test(&record.estimates, &other.estimates, &self.truth);
                row.p_value = against(records[0]).p_greater();
                row.p_value_previous = against(records[index - 1]).p_greater();
            }
            let detail = self.detail(record, row.nrmse);
            (row, detail)
        };
        Ok(rows.into_iter().enumerate().map(finish).collect())
    }

    fn row(&self, method: &str, rate: f64, record: &Record) -> Row {
        let each = |measure: fn(&Run) -> f64| Vec::from_iter(record.runs.iter().map(measure));
        let mean = |measure| stats::mean(&each(measure));
        Row {
            rate,
            rank: None,
            method: method.to_owned(),
            nrmse: mean(|run| run.accuracy.nrmse),
            nrmse_sd: sample_sd(&each(|run| run.accuracy.nrmse)),
            rnse: mean(|run| run.accuracy.rnse),
            rmse: mean(|run| run.accuracy.rmse),
            bias: mean(|run| run.accuracy.bias),
            bias_p_value: wilcoxon_signed_rank(&residuals(&record.estimates, &self.truth)).p_value,
            p_value: f64::NAN,
            p_value_previous: f64::NAN,
            mnhd: mean(|run| stats::mean(&run.mnhd)),
            mnhd_sd: sample_sd(&each(|run| stats::mean(&run.mnhd))),
            seconds: mean(|run| run.seconds),
            hidden: stats::mean(&self.hidden).round() as usize,
            fallbacks: mean(|run| run.fallbacks as f64).ceil() as usize,
            error: record.error.clone(),
        }
    }

    fn detail(&self, record: &Record, nrmse: f64) -> Detail {
        let pairs = self.truth.iter().copied().zip(record.estimates.iter().copied());
        let cells =
            self.columns.iter().zip(pairs.clone()).map(|(&column, (truth, estimate))| (column, estimate, truth));
        let counts = record.runs.first().map_or(0, |run| run.mnhd.len());
        let mnhd = |count: usize| stats::mean(&Vec::from_iter(record.runs.iter().map(|run| run.mnhd[count])));
        Detail {
            nrmse_se: nrmse * relative_standard_error(&residuals(&record.estimates, &self.truth)),
            r_squared: r_squared_by_sample(self.judge.matrix.samples(), cells),
            mnhd: (0..counts).map(mnhd).collect(),
            pairs: pairs.step_by(self.truth.len().div_ceil(MOST_PAIRS)).collect(),
        }
    }
}

impl Judge<'_> {
    /// One run, and its estimates of the hidden cells on the scale of `truth`.
    fn run(
        &self,
        imputer: &dyn Imputer,
        holdout: &Holdout,
        truth: &[f64],
        context: &Context,
    ) -> Result<(Run, Vec<f64>)> {
        let start = Instant::now();
        let imputation = imputer.impute(holdout.matrix(), context)?;
        let seconds = start.elapsed().as_secs_f64();
        let estimates: Vec<f64> =
            holdout.pick(&imputation.values).into_iter().map(self.scale.converter(self.matrix)).collect();
        if !estimates.iter().all(|estimate| estimate.is_finite()) {
            return Err(Error::Unsuitable("it left hidden cells without a value".into()));
        }
        let mnhd = match &self.clusters {
            Some(clusters) => clusters.distances(holdout.cells(), &estimates, self.context)?,
            None => Vec::new(),
        };
        let fallbacks = imputation.diagnostics.fallbacks.values().sum();
        Ok((Run { accuracy: Accuracy::of(&estimates, truth), mnhd, seconds, fallbacks }, estimates))
    }
}

/// The standard error of a root mean square, as a share of it: half that of the mean square (the delta method).
fn relative_standard_error(errors: &[f64]) -> f64 {
    let largest = errors.iter().fold(f64::MIN_POSITIVE, |largest, error| error.abs().max(largest));
    let squares = Vec::from_iter(errors.iter().map(|error| (error / largest).powi(2)));
    0.5 * sample_sd(&squares) / stats::mean(&squares).max(f64::MIN_POSITIVE) / (squares.len() as f64).sqrt()
}

#[cfg(test)]
mod tests {
    #[test]
    fn standard_error_by_hand() {
        // The squares 1 and 9 have mean 5 and standard error 4.
        assert!((super::relative_standard_error(&[1.0, -3.0]) - 0.4).abs() < 1e-12);
    }
}
