//! The arguments of `cargo xtask bench`.

use std::path::PathBuf;

use crate::paths::root;

#[derive(clap::Args)]
pub struct Args {
    /// The suites to run [default: all]
    pub suites: Vec<String>,
    /// List the suites and stop
    #[arg(long)]
    pub list: bool,
    /// Only the cases whose name contains one of these
    #[arg(long, value_delimiter = ',')]
    pub cases: Vec<String>,
    /// Only these genefill methods
    #[arg(long, value_delimiter = ',')]
    pub methods: Vec<String>,
    /// The folder with the real matrices, as NAME.tsv.gz
    #[arg(long, default_value_os_t = root().join("target/datasets"))]
    pub data: PathBuf,
    /// The binary to time
    #[arg(long, default_value_os_t = root().join("target/release/genefill"))]
    pub genefill: PathBuf,
    /// An earlier build of it, which some suites time beside it
    #[arg(long, value_name = "GENEFILL")]
    pub earlier: Option<PathBuf>,
    /// An Rscript; repeat it where the R peers are in several installations
    #[arg(long, default_value = "Rscript")]
    pub rscript: Vec<PathBuf>,
    /// The Python that has pandas and the Python peers
    #[arg(long, default_value = "python3")]
    pub python: PathBuf,
    /// Threads for genefill and for each peer
    #[arg(long, default_value_t = 2)]
    pub threads: usize,
    /// Stop a run after this many seconds; a stopped peer gives a lower bound on the ratio
    #[arg(long, value_name = "SECONDS", default_value_t = 600.0)]
    pub time_limit: f64,
    /// Take a peer's measurement from an earlier run where there is one
    #[arg(long)]
    pub reuse_peers: bool,
    /// Do only this part of the work
    #[arg(long, value_enum)]
    pub only: Option<Part>,
    /// The folder for inputs and the peers' measurements
    #[arg(long, default_value_os_t = root().join("target/bench"))]
    pub work: PathBuf,
    /// Where to write the results [default: results.json in the work folder]
    #[arg(long)]
    pub json: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// Write the input files
    Inputs,
    /// Measure the peers and store the result
    Peers,
}
