//! A comparison of methods that are named by text.

use genefill_core::{Context, Result};
use genefill_eval::{Comparison, ErrorScale, Row};
use genefill_framework::Job;

use crate::{Cells, Report, Settings};

/// A comparison and the methods in it.
#[derive(Debug)]
pub struct Contest {
    comparison: Comparison,
    methods: Vec<String>,
    /// The settings that all methods share.
    job: Job,
    report: Report,
}

impl Contest {
    /// Takes `pattern`, `repeats`, `clustering`, `sample_sheet`, `scale`, `input_scale` and a [`Report`].
    /// No `methods` or `rates` means the defaults.
    pub fn new(methods: Vec<String>, rates: Vec<f64>, settings: &mut Settings) -> Result<Self> {
        let default = Comparison::default();
        let job = Job {
            sample_sheet: settings.sample_sheet()?,
            scale: settings.choice("scale")?.unwrap_or_default(),
            input_scale: settings.choice("input_scale")?,
            declared_scale: settings.take_declarations().1,
            ..Job::default()
        };
        let comparison = Comparison {
            rates,
            pattern: settings.choice("pattern")?.unwrap_or(default.pattern),
            repeats: settings.count("repeats")?,
            clustering: settings.choice("clustering")?,
            missingness: job.missingness_settings(),
        };
        Ok(Self { comparison, methods, job, report: Report::new(settings) })
    }

    /// One row for each rate and method. It is an error if every method fails.
    pub fn run(&self, cells: Cells, context: &Context) -> Result<Vec<Row>> {
        let matrix = cells.matrix()?;
        let scale = ErrorScale::with_log_offset(self.job.choose_transform(&matrix)?.log_offset());
        let build = |names: &[&str]| self.job.imputers(names);
        let ranking = self.comparison.run_named(&matrix, &self.methods, build, scale, context)?;
        self.report.compare(&ranking)?;
        Ok(ranking.rows)
    }
}
