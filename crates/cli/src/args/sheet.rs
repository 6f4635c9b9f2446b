//! The sample sheet.

use std::path::{Path, PathBuf};

use anyhow::Result;
use genefill_framework::{InputScale, Job, SampleSheet};
use genefill_io::Description;

use super::InputArgs;
use crate::output;

/// The options of a sample sheet.
#[derive(Debug, Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct SheetArgs {
    /// A table with the samples' names, and their `group` or `batch` (such as a TMT plex)
    #[arg(long, value_name = "FILE")]
    sample_sheet: Option<PathBuf>,

    /// The sample sheet's column of the samples' names [default: the one that matches best]
    #[arg(long, value_name = "COLUMN", requires = "sample_sheet")]
    sample_column: Option<String>,
}

impl SheetArgs {
    /// Reads the sheet, if one was named.
    pub fn read(&self, reading: &InputArgs) -> Result<InputFacts> {
        let sheet = self.sample_sheet.as_deref().map(|path| read_sheet(path, self.sample_column.as_deref()));
        Ok(InputFacts { sheet: sheet.transpose()?, input_scale: reading.input_scale })
    }
}

/// Reads the sheet at `path`, and keeps outputs from replacing it.
pub fn read_sheet(path: &Path, sample_column: Option<&str>) -> Result<SampleSheet> {
    output::protect(path)?;
    let sheet = genefill_io::read_sample_sheet(path)?;
    Ok(match sample_column {
        Some(name) => sheet.with_sample_column(name)?,
        None => sheet,
    })
}

/// What the user says of the input: its sample sheet and its scale.
pub struct InputFacts {
    sheet: Option<SampleSheet>,
    input_scale: Option<InputScale>,
}

impl InputFacts {
    /// `job` for a file with these samples.
    pub fn configure_job(&self, job: Job, samples: &[String], file: &Description) -> Result<Job> {
        let sample_sheet = self.sheet.as_ref().map(|sheet| sheet.for_samples(samples)).transpose()?;
        let declared_scale = file.find_declared_scale(samples);
        let job = Job { sample_sheet, input_scale: self.input_scale, declared_scale, ..job }.knowing(file.limit());
        job.check()?;
        Ok(job)
    }
}
