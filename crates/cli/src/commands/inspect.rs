//! `genefill inspect`.

use std::path::PathBuf;

use anyhow::Result;
use genefill_eval::Description;
use genefill_framework::Job;
use serde::Serialize;

use crate::args::{InputArgs, RunArgs, SheetArgs};
use crate::report::{self, FindingsArgs};

const EXAMPLES: &str = "\
Examples:
  genefill inspect matrix.tsv
  genefill inspect proteinGroups.txt --report gaps.html";

/// Describe a matrix: how it is read, its scale, where its gaps lie and why
#[derive(Debug, clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// The table; `-` is standard input
    input: PathBuf,

    #[command(flatten)]
    samples: SheetArgs,

    #[command(flatten)]
    findings: FindingsArgs,

    #[command(flatten)]
    reading: InputArgs,

    #[command(flatten)]
    running: RunArgs,
}

#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    description: &'a Description,
    input: &'a genefill_io::Description,
}

pub fn run(args: Args) -> Result<()> {
    let context = args.running.context()?;
    let input = args.reading.open(&args.input)?;
    let input_facts = args.samples.read(&args.reading)?;
    let findings = args.findings.create()?;
    let table = input.read(&context)?;
    let (matrix, input) = (table.matrix(), table.description());
    let job = input_facts.configure_job(Job::default(), table.sample_names(), table.description())?;
    args.running.print_alignment(&job);
    let (scale, known) = (report::error_scale(&job, matrix)?, job.missingness_settings());
    let description = &Description::given(matrix, &report::names(table.sample_names()), scale, &known, &context)?;
    let page = || Ok(genefill_report::inspect_page(report::short_name(&table), matrix, description).html()?);
    findings.finish(format_args!("{input}\n\n{description}"), &Record { description, input }, page)
}
