//! Fills a table that is larger than memory: one pass to fit, one to fill, and one for each output.

use anyhow::{Context as _, Result};
use genefill_core::{Context, RowSource};
use genefill_framework::Summary;
use genefill_io::{Spool, Stream};
use genefill_report::mostly_gaps;

use super::Run;
use super::outputs::Outputs;
use super::summary::{Record, Seconds};

pub(super) fn fill(
    Run { job, provenance, started }: Run,
    mut stream: Stream,
    fit_bytes: u64,
    outputs: &mut Outputs,
    context: &Context,
) -> Result<Record> {
    let read = started.elapsed();
    let model = job.fit_within(&mut stream, fit_bytes, context)?;

    let spool = || Spool::new_in(&outputs.scratch_folder());
    let (mut values, mut sd) = (spool()?, job.uncertainty.then(spool).transpose()?);
    let mut draws = (0..job.draws).map(|_| spool()).collect::<Result<Vec<_>, _>>()?;
    let (mut summary, mut dropped_features, mut dropped_samples) = (None::<Summary>, Vec::new(), Vec::new());
    let mut observed = vec![0; stream.description().samples];
    let stage = context.stage("filling", stream.description().features);
    stream.for_each_block(&mut |block| {
        let first_row = summary.as_ref().map_or(0, |summary| summary.features);
        let outcome = model.fill(block, first_row, &context.quiet())?;
        observed.iter_mut().zip(block.observed_by_sample()).for_each(|(sum, count)| *sum += count);
        values.push(block, &outcome.values)?;
        for (spool, values) in sd.iter_mut().zip(&outcome.sd).chain(draws.iter_mut().zip(&outcome.draws)) {
            spool.push(block, values)?;
        }
        dropped_features.extend(outcome.dropped_features.iter().map(|row| first_row + row));
        dropped_samples = outcome.dropped_samples;
        match &mut summary {
            Some(summary) => summary.absorb(&outcome.summary),
            None => summary = Some(outcome.summary),
        }
        stage.advance(block.features())
    })?;
    let imputed = started.elapsed();

    let fill = |spool| Ok(stream.fill(spool)?.without(&dropped_features, &dropped_samples));
    let (sd, draws) = (sd.as_ref().map(fill).transpose()?, draws.iter().map(fill).collect::<Result<_>>()?);
    outputs.write_tables(fill(&values)?, sd, draws, context)?;
    let mut summary = summary.context("the table has no rows")?;
    summary.name_outliers(&[], &stream.sample_names());
    Ok(Record {
        summary,
        dropped_features: dropped_features.len(),
        dropped_samples: dropped_samples.len(),
        input: stream.description().clone(),
        reference: None,
        samples_mostly_gaps: mostly_gaps(&stream.sample_names(), &observed, stream.description().features),
        provenance,
        streamed: true,
        seconds: Seconds::between(read, imputed, started.elapsed()),
    })
}
