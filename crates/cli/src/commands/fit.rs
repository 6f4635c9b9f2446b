//! `genefill fit`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use bytesize::ByteSize;
use genefill_eval::text;

use crate::args::{InputArgs, JobArgs, RunArgs, SheetArgs};
use crate::exit::WrongCall;
use crate::known::ids_of;
use crate::output::{self, Output};

const EXAMPLES: &str = "\
Examples:
  genefill fit train.tsv -o model.genefill
  genefill impute new.tsv --model model.genefill -o filled.tsv

The file holds no sample's values or names, but it is no anonymisation: it can show whether a sample was among them.";

/// Learn from a table once, and write a model that fills new samples
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The table, in any format that `impute` reads; `-` is standard input
    input: PathBuf,

    /// Where the model goes
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,

    #[command(flatten)]
    samples: SheetArgs,

    #[command(flatten)]
    method: JobArgs,

    #[command(flatten)]
    reading: InputArgs,

    #[command(flatten)]
    running: RunArgs,
}

pub fn run(args: Args) -> Result<()> {
    let started = Instant::now();
    let job = args.method.job();
    job.check_trains()?;
    if output::is_standard(&args.output) && std::io::stdout().is_terminal() {
        bail!(WrongCall("a model is not text; name a file with -o".into()));
    }
    let context = args.running.context()?;
    let input = args.reading.open(&args.input)?;
    let input_facts = args.samples.read(&args.reading)?;
    let mut file = Output::create(&args.output)?;
    let table = input.read(&context)?;
    let job = input_facts.configure_job(job, table.sample_names(), table.description())?;
    super::impute::check_room_to_train(&job, &table, &context)?;

    let (model, mut outcome) = job.train(table.matrix(), ids_of(&table), &context)?;
    outcome.summary.name_outliers(table.feature_ids(), table.sample_names());
    let bytes = model.to_bytes()?;
    file.write_all(&bytes)?;
    file.flush()?;
    output::commit([file], Vec::new())?;

    let (features, samples) = model.shape();
    args.running.say(format_args!("Read {}", table.description()));
    args.running.say(format_args!(
        "Fitted {} to {} in {:.2} s; the model takes {}",
        model.method(),
        text::shape(features, samples),
        started.elapsed().as_secs_f64(),
        ByteSize(bytes.len() as u64).display().si()
    ));
    let facts = genefill_report::summary_facts(&outcome.summary, &[]).into_iter();
    let facts =
        facts.filter(|(label, _)| ["sample sheet", "scale", "outliers", "missingness", "left missing"].contains(label));
    args.running.say(genefill_core::fact_lines(facts).trim_start_matches('\n'));
    Ok(())
}
