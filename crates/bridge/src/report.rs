//! A page that a call asks for.

use std::path::PathBuf;

use genefill_core::{Context, Error, Matrix, Result};
use genefill_differential::Findings;
use genefill_eval::Ranking;
use genefill_framework::{Job, Outcome, Summary};
use genefill_report::{Imputed, Page, Provenance, Tested, compare_page, impute_page, test_page};
use sha2::{Digest, Sha256};

use crate::Settings;
use crate::known::write_whole;

/// What pages call a host's matrix.
const NAME: &str = "the matrix";

/// Where a page goes, if one was asked for, and the words that only the host knows.
#[derive(Debug, Clone)]
pub struct Report {
    path: Option<PathBuf>,
    call: String,
    names: Vec<String>,
}

impl Report {
    /// Takes the path `report`, the host's `call`, and the `names` of the samples.
    pub fn new(settings: &mut Settings) -> Self {
        Self {
            path: settings.text("report").map(Into::into),
            call: settings.text("call").unwrap_or_default(),
            names: settings.take_list("names"),
        }
    }

    /// Writes the page on an imputation. Its checksum is that of the values as little-endian doubles, row by row.
    pub fn impute(&self, job: &Job, matrix: &Matrix, outcome: &Outcome, context: &Context) -> Result<()> {
        self.write(matrix.samples(), |samples| {
            let mut sum = Sha256::new();
            let canonical = |&value: &f64| if value.is_nan() { f64::NAN } else { value };
            matrix.values().iter().map(canonical).for_each(|value| sum.update(value.to_le_bytes()));
            let sum = hex::encode(sum.finalize());
            let provenance = &Provenance::new(self.call.clone(), job, [("values".to_owned(), sum)].into(), context);
            let Outcome { values, summary, .. } = outcome;
            impute_page(&Imputed { name: NAME, matrix, samples, values, job, summary, provenance }, context)
        })
    }

    /// Writes the page on a test of features with these ids and annotations, and hands its findings on.
    pub fn test(&self, findings: Findings, features: &[(String, Vec<String>)]) -> Result<Findings> {
        self.write(0, |_| Ok(test_page(&Tested { name: NAME, features, findings: &findings })))?;
        Ok(findings)
    }

    pub(crate) fn compare(&self, ranking: &Ranking) -> Result<()> {
        self.write(ranking.samples, |samples| Ok(compare_page(NAME, samples, ranking)))
    }

    /// The `page` gets `count` names, which are numbers unless the host gave them.
    fn write(&self, count: usize, page: impl FnOnce(&[&str]) -> genefill_report::Result<Page>) -> Result<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let numbers: Vec<String> = (1..=count).map(|number| number.to_string()).collect();
        let names = if self.names.len() == count { &self.names } else { &numbers };
        match page(&Vec::from_iter(names.iter().map(String::as_str))).and_then(|page| page.html()) {
            Ok(html) => write_whole(html.as_bytes(), path),
            Err(genefill_report::Error::Check(error)) => Err(error),
            Err(error) => Err(Error::Unsuitable(error.to_string())),
        }
    }
}

/// What a run did, in the lines that the command line prints.
pub fn summary_text(summary: &Summary) -> String {
    let first = format!("Filled {} with {}", genefill_report::filled_text(summary), summary.method);
    first + &genefill_core::fact_lines(genefill_report::summary_facts(summary, &[]))
}
