//! The one pipeline: select → transform → fit → apply → repair → restore.
//!
//! A whole matrix, blocks of features and new samples differ only in where the [`Roles`], the
//! [`WorkingScale`] and the fallback are learnt, and in what applies the method. Every rule about
//! empty, sparse and outlying cells is here.

mod roles;
mod working_scale;

use std::borrow::Cow;

use genefill_auto::Findings;
use genefill_core::steps::Repair;
use genefill_core::{Cause, Context, Estimates, Fallback, Matrix, Moments, Result};
pub(crate) use roles::{Role, Roles, SampleCounts};
pub(crate) use working_scale::WorkingScale;

use crate::{Empty, ExpectedError, Job, ModelSummary, Outcome, Outlier, Parameters, Summary};

/// What a method made of the selected part of a matrix.
pub(crate) struct Applied {
    pub(crate) estimates: Estimates,
    /// Whether the estimates may lie far outside the observed values.
    pub(crate) extrapolates: bool,
    /// What fitting found, if the method has a model.
    pub(crate) findings: Option<Findings>,
}

impl Applied {
    /// The result where there is nothing to estimate.
    pub(crate) fn none() -> Self {
        Self { estimates: Estimates::none(), extrapolates: false, findings: None }
    }
}

/// A matrix or block, and the part of it that a method sees.
pub(crate) struct Selected<'a> {
    whole: &'a Matrix,
    roles: &'a Roles,
    pub(crate) part: Cow<'a, Matrix>,
}

impl<'a> Selected<'a> {
    pub(crate) fn new(whole: &'a Matrix, roles: &'a Roles) -> Self {
        Self { whole, roles, part: roles.selection().of(whole) }
    }

    /// Hands the part over, so that its memory is free once the method has run.
    fn take_part(&mut self) -> Cow<'a, Matrix> {
        std::mem::replace(&mut self.part, Cow::Borrowed(self.whole))
    }
}

/// The pipeline for one matrix or block.
pub(crate) struct Pipeline<'a> {
    pub(crate) job: &'a Job,
    pub(crate) selected: Selected<'a>,
    pub(crate) scale: &'a WorkingScale,
    /// The place of the block's first row in its matrix.
    pub(crate) first_row: usize,
}

impl Pipeline<'_> {
    /// Fills the matrix. `apply` gets its selected part, and `fallback` all of it, on the working scale.
    pub(crate) fn run(
        mut self,
        apply: impl FnOnce(&Matrix) -> Result<Applied>,
        fallback: impl FnOnce(&Matrix) -> Fallback,
        context: &Context,
    ) -> Result<Outcome> {
        context.check()?;
        let matrix = self.selected.whole;
        let part = self.selected.take_part();
        let working = self.scale.forward(&part);
        let outliers = self.find_outliers(&working)?;
        let Applied { mut estimates, extrapolates, findings } = apply(&working)?;
        drop(working);
        drop(part);

        if findings.is_some() || self.job.uncertainty {
            estimates.sd.get_or_insert_default();
        }
        estimates.draws.resize(self.job.draws, Vec::new());
        self.selected.roles.selection().spread(&mut estimates, matrix);
        let failure = estimates.cause;
        Repair { observed: self.scale.observed, extrapolates, first_row: self.first_row }.run(
            &mut estimates,
            matrix.gaps(),
            |row, column| self.fallback_cause(row, column, failure),
            || fallback(&self.scale.forward(matrix)),
            context,
        )?;

        let working_sd = root_mean_square(&estimates.sd);
        let clamped = self.scale.restore(&mut estimates);
        let Estimates { values, sd, draws, diagnostics, .. } = estimates;
        let parameters = match findings {
            Some(findings) => {
                Parameters::Model(Box::new(self.model_summary(findings, working_sd, root_mean_square(&sd))))
            }
            None => Parameters::Settings(diagnostics.parameters),
        };
        let rests_on_one_value = |&row: &usize| {
            matrix.observed_in_row(row) == 1 && values[matrix.gaps().range(row)].iter().any(|value| !value.is_nan())
        };
        let summary = Summary {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            method: self.job.method.clone(),
            seed: context.seed(),
            features: matrix.features(),
            samples: matrix.samples(),
            gaps: values.len(),
            filled: values.iter().filter(|value| !value.is_nan()).count(),
            clamped,
            single_value_features: (0..matrix.features()).filter(rests_on_one_value).count(),
            sparse_features: self.selected.roles.features.iter().filter(|&&role| role == Role::Sparse).count(),
            sparse_samples: self.selected.roles.samples.iter().filter(|&&role| role == Role::Sparse).count(),
            empty_features: self.selected.roles.empty_features.len(),
            empty_samples: self.selected.roles.empty_samples().len(),
            matches: None,
            sheet_alignment: self.job.sample_sheet.as_ref().and_then(|sheet| sheet.alignment().cloned()),
            scale: self.scale.transform,
            outliers,
            parameters,
            fallbacks: diagnostics.fallbacks,
        };
        let dropped = |empty: Vec<usize>| if self.job.empty == Empty::Drop { empty } else { Vec::new() };
        Ok(Outcome {
            values,
            sd: sd.filter(|_| self.job.uncertainty),
            draws,
            dropped_features: dropped(self.selected.roles.empty_features.clone()),
            dropped_samples: dropped(self.selected.roles.empty_samples()),
            summary,
        })
    }

    /// The outliers of the selected part that the method screens, by their indices and values in the input.
    fn find_outliers(&self, working: &Matrix) -> Result<Vec<Outlier>> {
        let capabilities = self.job.capabilities()?;
        if !capabilities.guarded && !capabilities.fills_blocks() {
            return Ok(Vec::new());
        }
        let selection = self.selected.roles.selection();
        let locate = |outlier: Outlier| {
            let (row, column) = (selection.rows[outlier.row], selection.columns[outlier.column]);
            Outlier { row: self.first_row + row, column, value: self.selected.whole.get(row, column), ..outlier }
        };
        Ok(genefill_preprocess::find_outliers(working).into_iter().map(locate).collect())
    }

    /// Why a cell without an estimate gets the fallback; `None` if it stays a gap.
    fn fallback_cause(&self, row: usize, column: usize, failure: Cause) -> Option<Cause> {
        match (self.selected.roles.features[row], self.selected.roles.samples[column]) {
            (Role::Modelled, Role::Modelled) => Some(failure),
            (Role::Sparse, _) => None,
            _ => (self.job.empty == Empty::Fill).then_some(Cause::Empty),
        }
    }

    /// The expected error is the filled gaps' typical standard deviation, on the working scale and
    /// on their own, times the ratio of error to deviation on cross-validated hidden cells.
    fn model_summary(&self, findings: Findings, working_sd: f64, own_sd: f64) -> ModelSummary {
        let working_rmse = findings.rmse_per_sd * working_sd;
        let spread = self.scale.observed.sd;
        let expected = ExpectedError {
            rmse: (findings.rmse_per_sd * own_sd).min(f64::MAX),
            log2_rmse: self.scale.transform.log_offset().map(|_| working_rmse),
            nrmse: if spread > 0.0 { working_rmse / spread } else { 0.0 },
        };
        ModelSummary { expected, findings }
    }
}

/// Of the values that are not NaN; 0 if there are none.
fn root_mean_square(values: &Option<Vec<f64>>) -> f64 {
    let Moments { count, mean, sd, .. } = Moments::of(values.as_deref().unwrap_or_default());
    if count == 0 { 0.0 } else { mean.hypot(sd) }
}
