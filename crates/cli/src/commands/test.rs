//! `genefill test`.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use genefill_differential::{
    Assumption, Findings, Metadata, Normalization, SampleSheet, Scale, Source, Summary, Test, Values, Variance,
};
use genefill_io::{Description, Results, Target};
use genefill_report::Tested;
use serde::Serialize;

use crate::args::{InputArgs, RunArgs, choice, read_sheet};
use crate::exit::despite_closed_pipe;
use crate::output::{self, Output};
use crate::report;

const EXAMPLES: &str = "\
Examples:
  genefill test proteinGroups.txt --sample-sheet samples.tsv --baseline control -o changes.tsv
  genefill test matrix.tsv --sample-sheet samples.tsv --by tissue --adjust batch,age -o changes.xlsx --report changes.html

Give it the table with its gaps, not a filled one.";

/// Find the features that changed between groups of samples, with the gaps taken into account
#[derive(Debug, clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Args {
    /// The table, in any format that `impute` reads; `-` is standard input
    input: PathBuf,

    /// A table with the samples' names and their `group`; a sample with a blank group is left out
    #[arg(long, value_name = "FILE")]
    sample_sheet: PathBuf,

    /// The sample sheet's column of the samples' names [default: the one that matches best]
    #[arg(long, value_name = "COLUMN")]
    sample_column: Option<String>,

    /// The sample sheet's column of the groups; `condition` serves where there is no `group`
    #[arg(long, value_name = "COLUMN", default_value = SampleSheet::GROUP)]
    by: String,

    /// The group that every other is compared with [default: that of the table's first sample]
    #[arg(long, value_name = "LEVEL", allow_hyphen_values = true)]
    baseline: Option<String>,

    /// Columns to adjust for, such as batches, pairs or age; `factor(NAME)` or `numeric(NAME)` says what numbers mean
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    adjust: Vec<String>,

    /// How to normalise the samples; `mode` withstands many changes in one direction
    #[arg(long, value_name = "METHOD", default_value = "mode", value_parser = choice(&Normalization::NAMES))]
    normalize: Normalization,

    /// Normalise on these reference features, such as housekeeping genes or spike-ins
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    normalize_on: Vec<String>,

    /// Which groups share a variance; `auto` separates those whose variances clearly differ
    #[arg(long, value_name = "RULE", default_value = "auto", value_parser = choice(&Variance::NAMES))]
    variance: Variance,

    /// Also test the rows that are flagged as decoys or contaminants
    #[arg(long)]
    keep_flagged: bool,

    /// The scale to test on; `auto` converts the input scale to log2, and `none` takes no logarithms
    #[arg(long, value_name = "SCALE", default_value = "auto", value_parser = choice(&Scale::NAMES))]
    scale: Scale,

    /// Why values are missing, if you know: by chance, under or over a limit, or under each feature's own
    #[arg(long, value_name = "CAUSE", default_value = "auto", value_parser = choice(&Assumption::NAMES))]
    missingness: Assumption,

    /// Where the results go: .tsv, .csv, .xlsx, .parquet or .arrow [default: TSV on standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write what was read and done as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,

    /// Write an HTML page with volcano plots and the top features
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    #[command(flatten)]
    reading: InputArgs,

    #[command(flatten)]
    running: RunArgs,
}

pub fn run(args: Args) -> Result<()> {
    let started = Instant::now();
    let Args { by, baseline, adjust, normalize, normalize_on, variance, scale, missingness, keep_flagged, .. } = args;
    let context = args.running.context()?;
    let input = args.reading.open(&args.input)?;
    let sheet = read_sheet(&args.sample_sheet, args.sample_column.as_deref())?;
    let path = args.output.as_deref().unwrap_or(Path::new("-"));
    let target = Target::for_results(path)?;
    let mut results = Output::create(path)?;
    let mut summary = Output::optional(args.summary.as_deref())?;
    let mut page = Output::optional(args.report.as_deref())?;

    let table = input.read(&context)?;
    let missingness = genefill_framework::assumption_given(missingness, table.description().limit());
    let input_scale = args.reading.input_scale;
    let test =
        Test { by, baseline, adjust, normalize, normalize_on, variance, scale, input_scale, missingness, keep_flagged };
    let mut features = table.text_annotations(&context)?;
    features.insert(0, (table.id_name().to_owned(), table.feature_ids().to_vec()));
    let declared_scale = table.description().find_declared_scale(table.sample_names());
    let metadata = Metadata { feature_columns: &features, declared_scale };
    let findings =
        test.run_with_metadata(table.matrix(), &sheet.for_samples(table.sample_names())?, &metadata, &context)?;

    if let Some(page) = &mut page {
        let tested = Tested { name: report::short_name(&table), features: &features, findings: &findings };
        page.write_text(&genefill_report::test_page(&tested).html()?)?;
    }
    despite_closed_pipe(build_results(&findings, &features)?.write(target, &mut results, &context))?;
    let record =
        Record { summary: &findings.summary, input: table.description(), seconds: started.elapsed().as_secs_f64() };
    if let Some(summary) = &mut summary {
        summary.write_json(&record)?;
    }
    output::commit([results].into_iter().chain(summary).chain(page), Vec::new())?;
    args.running.say(record);
    Ok(())
}

/// The findings beside the `features`' ids and annotations.
fn build_results(findings: &Findings, features: &[(String, Vec<String>)]) -> Result<Results> {
    let names: Vec<String> = features.iter().map(|column| column.0.clone()).collect();
    let values = |source| match source {
        Source::Input(index) => {
            Values::Texts(findings.contrasts.iter().flat_map(|_| features[index].1.iter().cloned()).collect())
        }
        Source::Test(values) => values,
    };
    Ok(Results::new(findings.columns(&names).into_iter().map(|(name, source)| (name, values(source))).collect())?)
}

/// What a run did: JSON for `--summary`, a few lines for standard error.
#[derive(Serialize)]
struct Record<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    input: &'a Description,
    seconds: f64,
}

impl Display for Record<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Read {}\nTested in {:.2} s", self.input, self.seconds)?;
        formatter.write_str(&genefill_core::fact_lines(genefill_report::test_facts(self.summary)))
    }
}
