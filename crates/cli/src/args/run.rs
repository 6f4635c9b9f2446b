//! The seed, the threads and the chatter of a run.

use std::fmt::Display;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use genefill_core::{Context, DEFAULT_SEED, SampleSheet};
use genefill_framework::Job;

use crate::address_space;
use crate::progress::{self, Progress};

/// The options of any command that computes.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Running", about = None, long_about = None)]
pub struct RunArgs {
    /// The seed of every random step; the same seed gives the same output
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,

    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Compare all pairs in the search for neighbours, however large the matrix is
    #[arg(long)]
    exact: bool,

    /// Print no summary and no progress
    #[arg(long, short)]
    quiet: bool,
}

impl RunArgs {
    /// Starts the threads, and returns the context with its progress bar. Call it once, before reading.
    pub fn context(&self) -> Result<Context> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.thread_count());
        pool.build_global().context("the threads could not be started")?;
        // Once all threads have run, their stacks and arenas are among the memory that is found mapped.
        rayon::broadcast(|_| ());
        Ok(Context::new(self.seed).with_exact_search(self.exact).with_monitor(Arc::new(Progress::new(self.quiet))))
    }

    /// 0 leaves the choice to rayon.
    fn thread_count(&self) -> usize {
        let asked = self.threads.map(usize::from);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        match address_space::most_threads() {
            Some(most) if most < asked.unwrap_or(cores) => most,
            _ => asked.unwrap_or(0),
        }
    }

    /// Prints how the sample sheet of `job` was matched, unless every name matched exactly.
    pub fn print_alignment(&self, job: &Job) {
        if let Some(alignment) = job.sample_sheet.as_ref().and_then(SampleSheet::alignment) {
            self.say(format_args!("The sample sheet was {}\n", genefill_report::describe_alignment(alignment)));
        }
    }

    /// Prints a line to standard error, unless the user asked for quiet.
    pub fn say(&self, message: impl Display) {
        if !self.quiet {
            progress::say(message);
        }
    }
}
