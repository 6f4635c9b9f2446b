//! The peers' measurements, kept between runs.

use std::fs;
use std::path::PathBuf;

use super::args::Args;
use super::measure::Measurement;
use super::suites::Run;

fn path(args: &Args, run: &Run) -> PathBuf {
    args.work.join("peers").join(format!("{run} with {} threads.json", args.threads).replace(' ', "_"))
}

pub fn load(args: &Args, run: &Run) -> Option<Measurement> {
    serde_json::from_slice(&fs::read(path(args, run)).ok()?).ok()
}

pub fn save(args: &Args, run: &Run, measurement: &Measurement) -> anyhow::Result<()> {
    fs::create_dir_all(args.work.join("peers"))?;
    Ok(fs::write(path(args, run), serde_json::to_vec_pretty(measurement)?)?)
}
