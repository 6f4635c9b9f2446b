//! `genefill impute`.

mod args;
mod blocks;
mod outputs;
mod plan;
mod summary;
mod whole;

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;
pub use args::Args;
use genefill_framework::Job;
use genefill_report::Provenance;
use outputs::Outputs;
use plan::Plan;
pub use plan::check_room_to_train;

use crate::known::{Known, ids_of, read_model};
use crate::{output, report};

/// A job that is ready to run on its table.
struct Run {
    job: Job,
    provenance: Provenance,
    /// When reading began.
    started: Instant,
}

pub fn run(mut args: Args) -> Result<()> {
    args.reading.trusts_zeros = args.reference.is_some();
    let job =
        Job { uncertainty: args.uncertainty.is_some(), draws: args.draws.map_or(0, usize::from), ..args.method.job() };
    job.check()?;
    let context = args.running.context()?;
    let started = Instant::now();
    let input = args.reading.open_within(&args.input, args.memory.map(|size| size.as_u64()))?;
    args.reference.as_deref().map_or(Ok(()), output::protect)?;
    let input_facts = args.samples.read(&args.reading)?;
    let model = args.model.as_deref().map(read_model).transpose()?;
    let mut outputs = Outputs::create(&args, &input)?;
    // A checksum takes a pass over the file, so it is made only for an output that shows it.
    let is_shown = args.summary.is_some() || args.report.is_some();
    let sha256 = if is_shown { [("input".to_owned(), input.sha256()?)].into() } else { BTreeMap::new() };
    let run = |job: Job| Run {
        provenance: Provenance::new(report::call(str::to_owned), &job, sha256.clone(), &context),
        job,
        started,
    };
    let read_reference = |path| args.reading.read_reference(path, args.memory.map(|size| size.as_u64()), &context);
    let reference = args.reference.as_deref().map(read_reference).transpose()?;
    let mut known =
        reference.map(|table| Known::Reference(table.into())).or(model.map(|model| Known::Model(model.into(), 0)));
    let record = match Plan::make(&args, &job, input, known.as_ref(), &context)? {
        Plan::Whole(mut table) => {
            if let Some(Known::Model(model, added)) = known.as_mut().filter(|_| args.add_features) {
                let absent = model.absent(&ids_of(&table), table.matrix().features())?;
                table = table.with_features(&absent, &context)?;
                *added = absent.len();
            }
            let missingness = job.missingness;
            let job = input_facts.configure_job(job, table.sample_names(), table.description())?;
            // A model has settled the cause of the gaps.
            let job = if args.model.is_some() { Job { missingness, ..job } } else { job };
            whole::fill(&args, run(job), &table, known.as_ref(), &mut outputs, &context)?
        }
        Plan::Blocks(stream, fit_bytes) => {
            let job = input_facts.configure_job(job, &stream.sample_names(), stream.description())?;
            blocks::fill(run(job), stream, fit_bytes, &mut outputs, &context)?
        }
    };
    let removed = outputs.finish(&record)?;
    args.running.say(&record);
    match &removed[..] {
        [] => {}
        [only] => args.running.say(format_args!("Removed a draw of an earlier run: {}", only.display())),
        [first, .., last] => args.running.say(format_args!(
            "Removed {} draws of an earlier run: {} … {}",
            removed.len(),
            first.display(),
            last.display()
        )),
    }
    Ok(())
}
