//! `genefill score`.

use std::path::PathBuf;

use anyhow::Result;
use genefill_eval::Scoring;
use genefill_framework::Job;

use super::compare::ClusteringArgs;
use crate::args::{InputArgs, RunArgs};
use crate::report::{self, Findings};

const EXAMPLES: &str = "\
Example:
  genefill score filled.tsv --truth complete.tsv --gapped with-gaps.tsv";

/// Measure any tool's output against the truth; rows and columns are matched by name
#[derive(Debug, clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    /// The tool's output; `-` is standard input
    imputed: PathBuf,

    /// The table with the true values
    #[arg(long, value_name = "FILE")]
    truth: PathBuf,

    /// The tool's input; its gaps are the cells to score
    #[arg(long, value_name = "FILE")]
    gapped: PathBuf,

    #[command(flatten)]
    clustering: ClusteringArgs,

    /// Write the score as JSON; `-` prints it in place of the text
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    #[command(flatten)]
    reading: InputArgs,

    #[command(flatten)]
    running: RunArgs,
}

pub fn run(args: Args) -> Result<()> {
    let context = args.running.context()?;
    let read = |path| args.reading.read(path, &context);
    let (imputed, truth, gapped) = (read(&args.imputed)?, read(&args.truth)?, read(&args.gapped)?);
    let findings = Findings::create(args.json.as_deref(), None)?;
    let scoring = Scoring {
        imputed: imputed.labelled()?,
        truth: truth.labelled()?,
        gapped: gapped.labelled()?,
        clustering: args.clustering.algorithm,
    };
    let score = scoring.run(
        report::error_scale(&Job { input_scale: args.reading.input_scale, ..Job::default() }, truth.matrix())?,
        &context,
    )?;
    findings.finish(&score, &score, || Ok(String::new()))
}
