//! The arguments of `genefill impute`.

use std::path::PathBuf;

use bytesize::ByteSize;
use genefill_io::OutputFormat;

use crate::args::{InputArgs, JobArgs, RunArgs, SheetArgs, choice};

/// The largest value of `--draws`.
pub const MOST_DRAWS: u16 = 200;

const EXAMPLES: &str = "\
Examples:
  genefill impute matrix.tsv -o filled.tsv
  genefill impute proteinGroups.txt -o filled.txt --sample-sheet samples.tsv --min-observed 2 --report report.html
  genefill impute study.xlsx --samples-in-rows --columns M1:M149 -o filled.xlsx
  genefill impute matrix.csv --method knn --neighbors 15 --mask mask.csv > filled.csv
  genefill impute new.tsv --model model.genefill -o filled.tsv
  genefill impute betas.tsv.gz -o filled.tsv.gz --memory 2GB

Fill for clustering, plots and models. To find the features that changed, run `genefill test` on the
table with its gaps: a test of filled values gives too many false calls.";

/// Fill the gaps of a table, and write it back with nothing else changed
#[derive(Debug, clap::Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Args {
    /// The table: TSV, CSV, GCT, PCL, CDT, GEO, or an instrument's wide or long report (each plain or
    /// gzipped), xlsx, Parquet or Arrow; `-` is standard input
    pub input: PathBuf,

    /// Where the filled table goes; its extension chooses the format [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// The output's format, whatever its extension
    #[arg(long, value_name = "FORMAT", value_parser = choice(&OutputFormat::NAMES))]
    pub output_format: Option<OutputFormat>,

    /// Write what was read and done as JSON
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,

    /// Write a table with 1 where a cell was filled, else 0
    #[arg(long, value_name = "FILE")]
    pub mask: Option<PathBuf>,

    /// Write a table with each estimate's standard deviation, and 0 where observed
    #[arg(long, value_name = "FILE")]
    pub uncertainty: Option<PathBuf>,

    /// Also write N plausible completions beside the output, as NAME.draw1.EXT and so on, and remove
    /// higher-numbered ones of an earlier run
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u16).range(1..=i64::from(MOST_DRAWS)))]
    pub draws: Option<u16>,

    /// Write an HTML page about the run
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,

    /// Fill each sample on its own from this table, whose features are matched by id
    #[arg(long, value_name = "FILE")]
    pub reference: Option<PathBuf>,

    /// Fill each sample on its own from a model that `genefill fit` wrote
    #[arg(long, value_name = "FILE", conflicts_with = "reference")]
    pub model: Option<PathBuf>,

    /// Add and fill the features that the model has and the table lacks; the output is then a plain table
    #[arg(long, requires = "model")]
    pub add_features: bool,

    /// The most memory to use, such as 4GB; `auto` streams a text or Parquet file that needs more
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<ByteSize>,

    #[command(flatten)]
    pub samples: SheetArgs,

    #[command(flatten)]
    pub method: JobArgs,

    #[command(flatten)]
    pub reading: InputArgs,

    #[command(flatten)]
    pub running: RunArgs,
}
