//! A method and its settings, as a front end asks for them.

use std::str::FromStr;

use genefill_core::{Error, InputScale, Matrix, Result, SampleSheet, choose};
use genefill_missingness::{Assumption, Settings};
use genefill_preprocess::ScaleRequest;
use genefill_schema::Side;
use serde::{Deserialize, Serialize};

use crate::{Capabilities, DEFAULT_METHOD, Options, Scale, Transform, method};

/// The most completions that one job draws.
const MOST_DRAWS: usize = 1000;

/// What to do with a feature or sample that has no observed value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Empty {
    /// Leave it missing.
    #[default]
    Keep,
    /// List it in the [`Outcome`](crate::Outcome), for the front end to leave out.
    Drop,
    /// Fill it with the fallback.
    Fill,
}

impl Empty {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 3] = [("keep", Self::Keep), ("drop", Self::Drop), ("fill", Self::Fill)];
}

impl FromStr for Empty {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("empty", text, &Self::NAMES)
    }
}

/// A method and its settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The name of one of the [`METHODS`](crate::METHODS).
    pub method: String,
    /// The method's own options.
    pub options: Options,
    /// The scale to impute on.
    pub scale: Scale,
    /// What the user says the values are. It decides an automatic `scale`.
    pub input_scale: Option<InputScale>,
    /// What the table's vendor or column names say the values are.
    pub declared_scale: Option<InputScale>,
    /// What to do with empty features and samples.
    pub empty: Empty,
    /// Features with a larger share of gaps than this, from 0 to 1, are left as they are.
    pub max_missing: Option<f64>,
    /// Features are left as they are unless some group of samples has this many values of them.
    /// Without groups, all samples are one.
    pub min_observed: Option<usize>,
    /// What to take for granted about the cause of the gaps.
    pub missingness: Assumption,
    /// The samples' `group` and `batch`, [in the matrix's order](SampleSheet::for_samples). Groups
    /// serve `min_observed` alone: in an estimate they would leak into later tests.
    pub sample_sheet: Option<SampleSheet>,
    /// Whether to return a standard deviation for each estimate.
    pub uncertainty: bool,
    /// How many plausible completions to draw.
    pub draws: usize,
}

impl Default for Job {
    fn default() -> Self {
        Self::new(DEFAULT_METHOD)
    }
}

impl Job {
    /// This method with its defaults.
    pub fn new(method: &str) -> Self {
        Self {
            method: method.to_owned(),
            options: Options::default(),
            scale: Scale::Auto,
            input_scale: None,
            declared_scale: None,
            empty: Empty::Keep,
            max_missing: None,
            min_observed: None,
            missingness: Assumption::Auto,
            sample_sheet: None,
            uncertainty: false,
            draws: 0,
        }
    }

    /// Sets one of the method's [`OPTIONS`](crate::OPTIONS).
    pub fn with(mut self, option: &str, value: impl ToString) -> Self {
        self.options.set(option, value);
        self
    }

    /// Sets the scale.
    pub fn on_scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// Checks the settings without a matrix, so that a wrong call fails before any file is read.
    pub fn check(&self) -> Result<()> {
        let method = method(&self.method)?;
        method.imputer(&self.options)?;
        self.scale_request().check()?;
        if self.max_missing.is_some_and(|share| !(0.0..=1.0).contains(&share)) {
            return Err(Error::setting("max-missing", "give a share from 0 to 1"));
        }
        if self.missingness != Assumption::Auto {
            method.require("missingness", "use a stated cause", Capabilities::models_gaps)?;
        }
        if let Some(sheet) =
            self.sample_sheet.as_ref().filter(|sheet| sheet.batches().is_none() && self.groups().is_none())
        {
            let names = Vec::from_iter(sheet.column_names()).join("`, `");
            return Err(Error::Unsuitable(format!(
                "the sample sheet has no column `group` or `batch`, only `{names}`"
            )));
        }
        if self.draws > MOST_DRAWS {
            return Err(Error::setting("draws", format!("ask for at most {MOST_DRAWS}")));
        }
        if self.uncertainty || self.draws > 0 {
            let option = if self.uncertainty { "uncertainty" } else { "draws" };
            method.require(option, "say how sure it is", |can| can.uncertainty)?;
        }
        Ok(())
    }

    /// As [`Job::check`], for filling block by block.
    pub fn check_blockwise(&self) -> Result<()> {
        self.check()?;
        method(&self.method)?.require("method", "fill in blocks", Capabilities::fills_blocks)
    }

    /// What the method can do.
    pub fn capabilities(&self) -> Result<Capabilities> {
        Ok(method(&self.method)?.capabilities)
    }

    /// Checks the settings that depend on the number of samples.
    pub(crate) fn check_samples(&self, samples: usize) -> Result<()> {
        if let Some(sheet) = &self.sample_sheet {
            Error::check_count("rows of the sample sheet", samples, sheet.samples().len())?;
        }
        let largest = self.groups().map_or(samples, |groups| groups.iter().map(Vec::len).max().unwrap_or(0));
        if self.min_observed.is_some_and(|fewest| fewest > largest) {
            return Err(Error::setting(
                "min-observed",
                format!("no feature can have more than {largest} values in a group"),
            ));
        }
        Ok(())
    }

    /// The samples of each group, if the sheet has groups.
    pub(crate) fn groups(&self) -> Option<Vec<Vec<usize>>> {
        let factor = self.sample_sheet.as_ref()?.factor(SampleSheet::GROUP)?;
        let mut groups = vec![Vec::new(); factor.levels.len()];
        for (sample, code) in factor.codes.into_iter().enumerate() {
            code.into_iter().for_each(|code| groups[code].push(sample));
        }
        Some(groups)
    }

    /// The job for a table that says in words on which side of a limit its gaps lie.
    pub fn knowing(self, limit: Option<Side>) -> Self {
        let models_gaps = self.capabilities().is_ok_and(|can| can.models_gaps());
        Self { missingness: assumption_given(self.missingness, limit.filter(|_| models_gaps)), ..self }
    }

    /// What the model of the gaps is told beforehand.
    pub fn missingness_settings(&self) -> Settings {
        Settings { assumption: self.missingness, batches: self.sample_sheet.as_ref().and_then(SampleSheet::batches) }
    }

    fn scale_request(&self) -> ScaleRequest {
        ScaleRequest { working: self.scale, stated: self.input_scale, declared: self.declared_scale }
    }

    /// The scale on which to impute `matrix`, which is never `auto` for a method that takes no logarithms.
    pub(crate) fn choose_scale(&self, matrix: &Matrix) -> Result<Scale> {
        let keeps_values = self.scale == Scale::Auto && !self.capabilities()?.transforms;
        Ok(if keeps_values { Scale::None } else { self.scale_request().resolve_working_scale(matrix) })
    }

    /// The transform under which this job imputes `matrix`.
    ///
    /// # Errors
    /// If the values lie outside the requested scale.
    pub fn choose_transform(&self, matrix: &Matrix) -> Result<Transform> {
        Transform::choose(self.choose_scale(matrix)?, matrix)
    }
}

/// What the user `stated` of the gaps' cause, or else what the table says of their `limit`.
pub fn assumption_given(stated: Assumption, limit: Option<Side>) -> Assumption {
    match (stated, limit) {
        (Assumption::Auto, Some(Side::High)) => Assumption::High,
        (Assumption::Auto, Some(Side::LowForFeature)) => Assumption::FeatureLimit,
        _ => stated,
    }
}
