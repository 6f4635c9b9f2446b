//! Fills a table that is in memory.

use anyhow::Result;
use genefill_core::Context;
use genefill_io::Table;
use genefill_report::mostly_gaps;

use super::Run;
use super::args::Args;
use super::outputs::Outputs;
use super::summary::{Record, Seconds};
use crate::known::Known;
use crate::report;

pub(super) fn fill(
    args: &Args,
    Run { job, provenance, started }: Run,
    table: &Table,
    known: Option<&Known>,
    outputs: &mut Outputs,
    context: &Context,
) -> Result<Record> {
    let read = started.elapsed();
    let mut outcome = match known {
        Some(known) => known.fill(&job, table, context)?,
        None => job.run(table.matrix(), context)?,
    };
    outcome.summary.name_outliers(table.feature_ids(), table.sample_names());
    let imputed = started.elapsed();
    let fill = |values| Ok(table.fill(values)?.without(&outcome.dropped_features, &outcome.dropped_samples));
    let sd = outcome.sd.as_deref().map(fill).transpose()?;
    let draws = outcome.draws.iter().map(|draw| fill(draw)).collect::<Result<_>>()?;
    outputs.write_tables(fill(&outcome.values)?, sd, draws, context)?;
    if args.report.is_some() {
        outputs.write_report(&report::page(table, &job, &outcome, &provenance, context)?)?;
    }
    Ok(Record {
        dropped_features: outcome.dropped_features.len(),
        dropped_samples: outcome.dropped_samples.len(),
        summary: outcome.summary,
        input: table.description().clone(),
        reference: known.and_then(Known::reference).map(|reference| reference.description().clone()),
        samples_mostly_gaps: mostly_gaps(
            table.sample_names(),
            &table.matrix().observed_by_sample(),
            table.matrix().features(),
        ),
        provenance,
        streamed: false,
        seconds: Seconds::between(read, imputed, started.elapsed()),
    })
}
