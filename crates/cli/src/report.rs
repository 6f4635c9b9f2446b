//! The `--report` page of `genefill impute`, and the outputs that the evaluating commands share.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use genefill_core::{Context, Matrix};
use genefill_eval::ErrorScale;
use genefill_framework::{Job, Outcome};
use genefill_io::Table;
use genefill_report::{Imputed, Provenance, impute_page};
use serde::Serialize;

use crate::output::{self, Output};

/// The page for a finished run.
pub fn page(table: &Table, job: &Job, outcome: &Outcome, provenance: &Provenance, context: &Context) -> Result<String> {
    let imputed = Imputed {
        name: short_name(table),
        matrix: table.matrix(),
        samples: &names(table.sample_names()),
        values: &outcome.values,
        job,
        summary: &outcome.summary,
        provenance: &Provenance { call: call(without_folders), ..provenance.clone() },
    };
    Ok(impute_page(&imputed, context)?.html()?)
}

/// This process's call as a shell takes it, with each argument as `shown`.
pub fn call(shown: fn(&str) -> String) -> String {
    let arguments = std::env::args_os().skip(1).map(|argument| shown(&argument.to_string_lossy()));
    let words: Vec<String> = ["genefill".to_owned()].into_iter().chain(arguments).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

/// A page that is passed on should not show them.
fn without_folders(argument: &str) -> String {
    let start = if argument.starts_with("--") { argument.find('=').map_or(0, |sign| sign + 1) } else { 0 };
    let (flag, path) = (&argument[..start], Path::new(&argument[start..]));
    match path.file_name().filter(|_| path.parent().is_some_and(Path::is_dir)) {
        Some(name) => format!("{flag}{}", name.display()),
        None => argument.to_owned(),
    }
}

/// The scale on which `matrix` would be imputed.
pub fn error_scale(job: &Job, matrix: &Matrix) -> Result<ErrorScale> {
    Ok(ErrorScale::with_log_offset(job.choose_transform(matrix)?.log_offset()))
}

/// The file's name without its folders, which a page that is passed on should not show.
pub fn short_name(table: &Table) -> &str {
    Path::new(table.name()).file_name().and_then(|name| name.to_str()).unwrap_or(table.name())
}

/// Names as the libraries take them.
pub fn names(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// Where a command's result goes beside standard output.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct FindingsArgs {
    /// Write the result as JSON; `-` prints it in place of the text
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write an HTML page with plots
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl FindingsArgs {
    pub fn create(&self) -> Result<Findings> {
        Findings::create(self.json.as_deref(), self.report.as_deref())
    }
}

/// A result as text on standard output, and as JSON and a page where the user asked for them.
pub struct Findings {
    json: Option<Output>,
    report: Option<Output>,
    prints_text: bool,
}

impl Findings {
    pub fn create(json: Option<&Path>, report: Option<&Path>) -> Result<Self> {
        let prints_text = !json.into_iter().chain(report).any(output::is_standard);
        Ok(Self { json: Output::optional(json)?, report: Output::optional(report)?, prints_text })
    }

    pub fn finish(
        mut self,
        text: impl Display,
        json: &impl Serialize,
        page: impl FnOnce() -> Result<String>,
    ) -> Result<()> {
        if let Some(output) = &mut self.json {
            output.write_json(json)?;
        }
        if let Some(output) = &mut self.report {
            output.write_text(&page()?)?;
        }
        output::commit(self.json.into_iter().chain(self.report), Vec::new())?;
        if self.prints_text { output::print(&text.to_string()) } else { Ok(()) }
    }
}
