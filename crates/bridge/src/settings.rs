//! A call's arguments by name.

use std::collections::BTreeMap;
use std::str::FromStr;

use genefill_core::{DEFAULT_SEED, Error, InputScale, Result, SampleSheet};
use genefill_differential::Test;
use genefill_framework::{Job, METHODS, assumption_given};
use genefill_schema::{Header, Side, Vendor, find_declared_scale};
use serde_json::{Value, json};

use crate::Runner;
use crate::frames::SIDES;

const MOST_THREADS: usize = 1024;

/// A call's arguments as text, so that every host gets the same checks and messages.
#[derive(Debug, Clone, Default)]
pub struct Settings(BTreeMap<String, String>);

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Settings {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

impl Settings {
    /// Takes `seed`, `threads` and `exact`.
    pub fn runner(&mut self) -> Result<Runner> {
        let threads = self.count("threads")?;
        if threads.is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads)) {
            return Err(Error::setting("threads", format!("give a number from 1 to {MOST_THREADS}")));
        }
        let seed = self.count("seed")?.unwrap_or(DEFAULT_SEED);
        Ok(Runner { seed, threads: threads.unwrap_or(0), exact: self.flag("exact")? })
    }

    /// The checked job. Whatever is not a setting of every job counts as an option of the method.
    pub fn job(mut self) -> Result<Job> {
        let default = Job::default();
        let (limit, declared_scale) = self.take_declarations();
        let mut job = Job {
            method: self.0.remove("method").unwrap_or(default.method),
            scale: self.choice("scale")?.unwrap_or(default.scale),
            input_scale: self.choice("input_scale")?,
            declared_scale,
            empty: self.choice("empty")?.unwrap_or(default.empty),
            max_missing: self.parsed("max_missing", "a share from 0 to 1")?,
            min_observed: self.count("min_observed")?,
            missingness: self.choice("missingness")?.unwrap_or(default.missingness),
            sample_sheet: self.sample_sheet()?,
            uncertainty: self.flag("uncertainty")?,
            draws: self.count("draws")?.unwrap_or(default.draws),
            ..default
        };
        // A container with room for them gets the standard deviations, if the method has any.
        job.uncertainty |= self.flag("sd_if_any")? && job.capabilities()?.uncertainty;
        job = job.knowing(limit);
        self.0.iter().for_each(|(name, value)| job.options.set(name, value));
        job.check().map(|()| job)
    }

    /// The test that adjusts for these columns, its sample sheet, and the table's declared scale.
    pub fn test(mut self, adjust: Vec<String>) -> Result<(Test, SampleSheet, Option<InputScale>)> {
        let default = Test::default();
        let (limit, declared_scale) = self.take_declarations();
        let test = Test {
            by: self.0.remove("by").unwrap_or(default.by),
            baseline: self.0.remove("baseline"),
            adjust,
            normalize: self.choice("normalize")?.unwrap_or(default.normalize),
            normalize_on: self.take_list("normalize_on"),
            variance: self.choice("variance")?.unwrap_or(default.variance),
            scale: self.choice("scale")?.unwrap_or(default.scale),
            input_scale: self.choice("input_scale")?,
            missingness: assumption_given(self.choice("missingness")?.unwrap_or(default.missingness), limit),
            keep_flagged: self.flag("keep_flagged")?,
        };
        let missing = || Error::setting("sample_sheet", "give a data frame with the samples' names and groups");
        Ok((test, self.sample_sheet()?.ok_or_else(missing)?, declared_scale))
    }

    /// Takes `sample_sheet`, which is the text that [`sample_sheet`] returns.
    pub fn sample_sheet(&mut self) -> Result<Option<SampleSheet>> {
        let parse =
            |text: String| serde_json::from_str(&text).map_err(|_| Error::setting("sample_sheet", "give a data frame"));
        self.0.remove("sample_sheet").map(parse).transpose()
    }

    /// Takes what the table declares: `limit`, which [`numbers_of`](crate::numbers_of) gave, a frame's
    /// column names in `header`, and the names of its values in `value_names`. Returns the limit and the scale.
    pub(crate) fn take_declarations(&mut self) -> (Option<Side>, Option<InputScale>) {
        let name = self.0.remove("limit");
        let limit = SIDES.iter().find(|named| Some(named.0) == name.as_deref()).map(|named| named.1);
        let vendor = Vendor::recognise(&Header::new(&self.take_list("header")), None).map(|known| known.vendor);
        (limit, find_declared_scale(vendor, &self.take_list("value_names"), limit))
    }

    /// Takes a list, whose items a unit separator joins.
    pub(crate) fn take_list(&mut self, name: &str) -> Vec<String> {
        let text = self.0.remove(name).filter(|text| !text.is_empty());
        text.map_or_default(|text| text.split('\x1f').map(Into::into).collect())
    }

    pub(crate) fn text(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub(crate) fn choice<T: FromStr<Err = Error>>(&mut self, name: &str) -> Result<Option<T>> {
        self.0.remove(name).map(|text| text.parse()).transpose()
    }

    pub(crate) fn count<T: FromStr>(&mut self, name: &str) -> Result<Option<T>> {
        self.parsed(name, "a whole number from 0 up")
    }

    fn flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.parsed(name, "true or false")?.unwrap_or(false))
    }

    fn parsed<T: FromStr>(&mut self, name: &str, expected: &str) -> Result<Option<T>> {
        let parse = |text: String| {
            text.to_lowercase().parse().map_err(|_| Error::setting(name, format!("`{text}` is not {expected}")))
        };
        self.0.remove(name).map(parse).transpose()
    }
}

/// The setting for a sheet with these columns, and with the declared `level_orders` of some. Its rows are
/// matched to the matrix's sample `names`, and taken in order if there are none.
pub fn sample_sheet(
    columns: Vec<(String, Vec<String>)>,
    level_orders: &[(String, Vec<String>)],
    sample_column: Option<&str>,
    names: Option<&[String]>,
) -> Result<String> {
    let mut sheet = level_orders
        .iter()
        .fold(SampleSheet::new(columns)?, |sheet, (name, levels)| sheet.with_level_order(name, levels));
    if let Some(name) = sample_column {
        sheet = sheet.with_sample_column(name)?;
    }
    if let Some(names) = names {
        sheet = sheet.for_samples(names)?;
    }
    Ok(json!(sheet).to_string())
}

/// The rows of a table of the methods, with their options spelt as arguments.
pub fn methods() -> Value {
    let row = |method: &genefill_framework::Method| {
        let options = method.options.join(", ").replace('-', "_");
        json!({"method": method.name, "options": options, "summary": method.summary, "use_when": method.use_when})
    };
    METHODS.iter().map(row).collect()
}
