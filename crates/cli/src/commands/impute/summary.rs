//! What a run did: JSON for `--summary`, a few lines for standard error.

use std::fmt::{self, Display};
use std::time::Duration;

use genefill_eval::text::counted;
use genefill_framework::Summary;
use genefill_io::Description;
use genefill_report::{Provenance, filled_text};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub summary: Summary,
    pub dropped_features: usize,
    pub dropped_samples: usize,
    pub input: Description,
    pub reference: Option<Description>,
    pub samples_mostly_gaps: Vec<String>,
    pub provenance: Provenance,
    pub streamed: bool,
    pub seconds: Seconds,
}

#[derive(Debug, Serialize)]
pub struct Seconds {
    read: f64,
    impute: f64,
    write: f64,
}

impl Seconds {
    /// From the times at which each step ended.
    pub fn between(read: Duration, imputed: Duration, written: Duration) -> Self {
        Self {
            read: read.as_secs_f64(),
            impute: (imputed - read).as_secs_f64(),
            write: (written - imputed).as_secs_f64(),
        }
    }
}

impl Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "Read {}", self.input)?;
        if let Some(reference) = &self.reference {
            writeln!(formatter, "Reference {reference}")?;
        }
        let Summary { gaps, method, .. } = &self.summary;
        let seconds = self.seconds.read + self.seconds.impute + self.seconds.write;
        if *gaps == 0 {
            return write!(formatter, "There were no gaps to fill");
        }
        let how = if self.streamed { ", in blocks," } else { "" };
        write!(formatter, "Filled {} with {method}{how} in {seconds:.2} s", filled_text(&self.summary))?;
        // What was dropped is not left missing.
        let mut summary = self.summary.clone();
        summary.empty_features -= self.dropped_features;
        summary.empty_samples -= self.dropped_samples;
        let mut lines = genefill_report::summary_facts(&summary, &self.samples_mostly_gaps);
        let dropped = [(self.dropped_features, "empty feature"), (self.dropped_samples, "empty sample")];
        let dropped = Vec::from_iter(dropped.iter().filter(|one| one.0 > 0).map(|&(count, noun)| counted(count, noun)));
        if !dropped.is_empty() {
            lines.push(("dropped", dropped.join(", ")));
        }
        formatter.write_str(&genefill_core::fact_lines(lines))
    }
}
