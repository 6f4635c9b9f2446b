//! The `genefill` command.

mod address_space;
#[cfg(unix)]
mod allocator;
mod args;
mod commands;
mod exit;
mod interrupt;
mod known;
mod memory;
mod output;
mod progress;
mod report;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::commands::{compare, completions, fit, impute, inspect, man, methods, score, test};

const EXAMPLES: &str = "\
Examples:
  genefill impute matrix.tsv -o filled.tsv              Fill the gaps, for clustering, plots and models
  genefill test matrix.tsv --sample-sheet samples.tsv   Find the features that changed, from the file with its gaps
  genefill inspect matrix.tsv                           See how the file is read and where its gaps are
  genefill compare matrix.tsv                           Measure the methods on this matrix

Exit status: 0 on success, 2 for a wrong call, 1 for any other failure.";

/// Fills the gaps in gene-expression and other omics matrices
#[derive(Parser)]
#[command(name = "genefill", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Impute(Box<impute::Args>),
    Test(Box<test::Args>),
    Fit(Box<fit::Args>),
    Inspect(Box<inspect::Args>),
    Compare(Box<compare::Args>),
    Score(Box<score::Args>),
    Methods(methods::Args),
    Completions(completions::Args),
    Man(man::Args),
}

fn main() -> ExitCode {
    let matches = args::with_brief_help(Cli::command()).get_matches();
    let command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    address_space::restrict_arenas();
    interrupt::watch();
    exit::status(match command {
        Command::Impute(args) => impute::run(*args),
        Command::Test(args) => test::run(*args),
        Command::Fit(args) => fit::run(*args),
        Command::Inspect(args) => inspect::run(*args),
        Command::Compare(args) => compare::run(*args),
        Command::Score(args) => score::run(*args),
        Command::Methods(args) => methods::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
        Command::Man(args) => man::run(args, Cli::command()),
    })
}
