//! Filling a matrix that is in memory.

use genefill_core::{Cause, Context, Diagnostics, Estimates, Fallback, Imputation, Imputer, Matrix, Result};

use crate::pipeline::{Applied, Pipeline, Roles, Selected, WorkingScale};
use crate::row_sample::Survey;
use crate::{Assumption, Job, Outcome, Parameters, guarded, method};

impl Job {
    /// Fills the gaps of `matrix`.
    pub fn run(&self, matrix: &Matrix, context: &Context) -> Result<Outcome> {
        self.check()?;
        self.check_samples(matrix.samples())?;
        if self.capabilities()?.fills_blocks() {
            let model = self.fit_survey(Survey::of_whole(self, matrix, context), context)?;
            return model.fill(matrix, 0, context);
        }
        let imputer = method(&self.method)?.imputer(&self.options)?;
        let is_guarded = self.capabilities()?.guarded;
        let roles = Roles::of_whole(self, matrix);
        let selected = Selected::new(matrix, &roles);
        let scale = self.scale_of(&selected.part)?;
        let apply = |part: &Matrix| {
            if part.gaps().is_empty() {
                return Ok(Applied::none());
            }
            let estimates = if is_guarded {
                guarded::estimate(&*imputer, part, context)?
            } else {
                imputer.estimate(part, context)?
            };
            Ok(Applied { estimates, extrapolates: imputer.extrapolates(), findings: None })
        };
        Pipeline { job: self, selected, scale: &scale, first_row: 0 }.run(apply, Fallback::new, context)
    }

    /// The working scale of a matrix that is all there is.
    pub(crate) fn scale_of(&self, matrix: &Matrix) -> Result<WorkingScale> {
        WorkingScale::choose(self.choose_scale(matrix)?, matrix, (matrix.moments().min, matrix.moments().max))
    }

    /// The whole job as an [`Imputer`], for code that takes any.
    pub fn imputer(&self) -> Result<Box<dyn Imputer>> {
        self.check()?;
        Ok(Box::new(self.clone()))
    }

    /// These methods with this job's settings, each beside its name. A method that does not model
    /// missingness runs without the assumption about it.
    pub fn imputers(&self, methods: &[&str]) -> Result<Vec<(String, Box<dyn Imputer>)>> {
        let build_imputer = |&name: &&str| {
            let missingness =
                if method(name)?.capabilities.models_gaps() { self.missingness } else { Assumption::Auto };
            Ok((name.to_owned(), Self { method: name.to_owned(), missingness, ..self.clone() }.imputer()?))
        };
        methods.iter().map(build_imputer).collect()
    }
}

impl Imputer for Job {
    fn estimate(&self, matrix: &Matrix, context: &Context) -> Result<Estimates> {
        let Imputation { values, sd, draws, diagnostics } = self.impute(matrix, context)?;
        Ok(Estimates { values, sd, draws, diagnostics, cause: Cause::Empty })
    }

    fn impute(&self, matrix: &Matrix, context: &Context) -> Result<Imputation> {
        let Outcome { values, sd, draws, summary, .. } = self.run(matrix, context)?;
        let diagnostics = Diagnostics {
            parameters: if let Parameters::Settings(settings) = summary.parameters {
                settings
            } else {
                Default::default()
            },
            fallbacks: summary.fallbacks,
            empty_features: summary.empty_features,
            empty_samples: summary.empty_samples,
        };
        Ok(Imputation { values, sd, draws, diagnostics })
    }
}
