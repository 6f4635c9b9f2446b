//! Benchmarks, the papers' experiments and other project automation: `cargo xtask --help`.

mod bench;
mod datasets;
mod dist;
mod experiment;
mod fixtures;
mod paths;
mod tsv;

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", about)]
enum Task {
    /// Time genefill beside the installed peers
    Bench(bench::Args),
    /// Rerun the experiments of the two papers
    Experiment(experiment::Args),
    /// Download and convert the thesis's four data sets
    Datasets(datasets::Args),
    /// Build a release's binary, wheel and R package into target/dist
    Dist(dist::Args),
    /// Write the simulated matrices of fixtures/ again
    Fixtures,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(args),
        Task::Experiment(args) => experiment::run(args),
        Task::Datasets(args) => datasets::run(args),
        Task::Dist(args) => dist::run(args),
        Task::Fixtures => fixtures::run(),
    }
}
