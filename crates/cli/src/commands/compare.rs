//! `genefill compare`.

use std::num::ParseFloatError;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::builder::PossibleValuesParser;
use genefill_eval::{Algorithm, Comparison, DEFAULT_RATES, Pattern};
use genefill_framework::{Job, METHODS, Scale};

use crate::args::{InputArgs, RunArgs, SheetArgs, choice};
use crate::report::{self, FindingsArgs};

const EXAMPLES: &str = "\
Examples:
  genefill compare matrix.tsv
  genefill compare matrix.tsv --methods auto,knn,bpca --rates 5,10,20 --clustering --report methods.html
  genefill compare matrix.tsv --pattern copied";

/// Hide known values of this matrix, and rank methods by how well they restore them
#[derive(Debug, clap::Args)]
#[command(before_long_help = EXAMPLES)]
pub struct Args {
    /// The table; `-` is standard input
    input: PathBuf,

    #[arg(long, value_name = "A,B", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(METHODS.iter().map(|method| method.name)))]
    #[arg(help = format!("The methods, from `genefill methods` [default: {}, and the rules for low values under a limit]", Comparison::default().default_methods().join(", ")))]
    methods: Vec<String>,

    #[arg(long, value_name = "5,10", value_delimiter = ',', value_parser = percentage)]
    #[arg(help = format!("The percentages of the known values to hide [default: {}]", DEFAULT_RATES.map(|rate| rate.to_string()).join(",")))]
    rates: Vec<f64>,

    /// Which values to hide: `auto` hides them as the causes of the real gaps would
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = choice(&Pattern::NAMES))]
    pattern: Pattern,

    /// How many times to hide values at each rate [default: 3 to 30, enough for a stable ranking]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,

    /// The scale on which to impute and to measure errors
    #[arg(long, value_name = "SCALE", default_value = "auto", value_parser = choice(&Scale::NAMES))]
    scale: Scale,

    #[command(flatten)]
    samples: SheetArgs,

    #[command(flatten)]
    clustering: ClusteringArgs,

    #[command(flatten)]
    findings: FindingsArgs,

    #[command(flatten)]
    reading: InputArgs,

    #[command(flatten)]
    running: RunArgs,
}

/// The option that `compare` and `score` share.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ClusteringArgs {
    /// Also measure how far the clusters of features move, clustered around medoids (pam) unless k-means is named
    #[arg(long = "clustering", value_name = "pam|k-means", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "pam", hide_possible_values = true, value_parser = choice(&Algorithm::NAMES))]
    pub algorithm: Option<Algorithm>,
}

fn percentage(text: &str) -> Result<f64, ParseFloatError> {
    text.trim().trim_end_matches('%').parse()
}

pub fn run(args: Args) -> Result<()> {
    let Args { rates, pattern, repeats, scale, .. } = args;
    let mut comparison =
        Comparison { rates, pattern, repeats, clustering: args.clustering.algorithm, ..Comparison::default() };
    comparison.check()?;

    let context = args.running.context()?;
    let input = args.reading.open(&args.input)?;
    let input_facts = args.samples.read(&args.reading)?;
    let findings = args.findings.create()?;
    let table = input.read(&context)?;
    args.running.say(format_args!("{}\n", table.description()));
    let job = input_facts.configure_job(Job::default().on_scale(scale), table.sample_names(), table.description())?;
    args.running.print_alignment(&job);
    comparison.missingness = job.missingness_settings();
    let compare = || {
        let scale = report::error_scale(&job, table.matrix())?;
        anyhow::Ok(comparison.run_named(table.matrix(), &args.methods, |names| job.imputers(names), scale, &context)?)
    };
    let ranking = compare().with_context(|| table.name().to_owned())?;
    let samples = report::names(table.sample_names());
    findings.finish(&ranking, &ranking, || {
        Ok(genefill_report::compare_page(report::short_name(&table), &samples, &ranking).html()?)
    })
}
