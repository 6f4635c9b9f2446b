//! One measurement of one program on one case.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Context as _;
use genefill_core::Context;
use genefill_numerics::linalg::{self, Mat, Write};
use genefill_numerics::stats;
use serde::{Deserialize, Serialize};

use super::args::Args;
use super::case::{Case, Files, read_doubles};
use super::process::{self, Ended};
use super::suites::{Genefill, Peer, Program, Run};
use crate::paths::script;

/// A quick run is repeated, at most this often and within this many seconds; the fastest counts.
const REPEATS: (usize, f64) = (5, 3.0);
/// The runners' exit status for a peer that is not installed.
const NOT_INSTALLED: i32 = 3;
const THREAD_VARIABLES: [&str; 4] = ["PEER_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    pub seconds: f64,
    /// Whether the time limit ended the run, which makes `seconds` a lower bound.
    pub stopped: bool,
    /// NRMSE or, for PAM, the mean distance to the medoid.
    pub error: Option<f64>,
    pub peak_bytes: Option<u64>,
    /// The size of the matrix in doubles.
    pub matrix_bytes: u64,
    pub gigaflops: Option<f64>,
}

/// A measurement, or why there is none.
pub type Outcome = Result<Measurement, String>;

pub fn measure(args: &Args, run: &Run) -> anyhow::Result<Outcome> {
    let files = run.case.files(args)?;
    let scratch = tempfile::tempdir_in(&args.work)?;
    let attempt = Attempt { args, case: run.case, files: &files, scratch: scratch.path() };
    let once = || match &run.program {
        Program::Genefill(call) => attempt.genefill(call),
        Program::Peer(peer) => attempt.peer(peer),
        Program::Pam => attempt.pam().map(Ok),
        Program::Product { single } => Ok(Ok(attempt.product(*single))),
    };
    let started = Instant::now();
    let mut outcome = once()?;
    let repeats = REPEATS.0.min((REPEATS.1 / started.elapsed().as_secs_f64()) as usize);
    if let Ok(best) = &mut outcome {
        best.matrix_bytes = (files.features * files.samples * size_of::<f64>()) as u64;
        for _ in 1..repeats {
            if let Ok(again) = once()? {
                best.seconds = best.seconds.min(again.seconds);
                best.gigaflops = best.gigaflops.zip(again.gigaflops).map(|(a, b)| a.max(b));
            }
        }
    }
    Ok(outcome)
}

struct Attempt<'a> {
    args: &'a Args,
    case: Case,
    files: &'a Files,
    scratch: &'a Path,
}

impl Attempt<'_> {
    fn genefill(&self, call: &Genefill) -> anyhow::Result<Outcome> {
        let (output, summary) = (self.scratch.join("filled.tsv"), self.scratch.join("summary.json"));
        let binary = if call.earlier { self.args.earlier.as_ref() } else { Some(&self.args.genefill) };
        let Some(binary) = binary else { return Ok(Err("no --earlier build is given".to_owned())) };
        let mut command = Command::new(binary);
        command.arg("impute").arg(self.files.table()).arg("-o").arg(&output).arg("--summary").arg(&summary);
        command.args(["--method", call.method, "--threads", &call.threads.unwrap_or(self.args.threads).to_string()]);
        if let Some(components) = call.components {
            command.args(["--components", &components.to_string()]);
        }
        // The peers of the papers' methods do no scale handling; the default method is timed as users run it.
        if call.method != genefill_framework::DEFAULT_METHOD && !call.whole_command {
            command.args(["--scale", "none"]);
        }
        let ended = process::watch(&mut command, self.scratch, self.args.time_limit, 0)
            .with_context(|| format!("cannot run {}; build it with `cargo build --release`", binary.display()))?;
        self.conclude(&ended, || {
            let summary: serde_json::Value = serde_json::from_slice(&std::fs::read(&summary)?)?;
            let imputing = summary["seconds"]["impute"].as_f64().context("the summary lacks seconds.impute")?;
            let error = self.files.error(&self.files.estimates_in(&output)?)?;
            std::fs::remove_file(&output)?;
            Ok((if call.whole_command { ended.seconds } else { imputing }, error))
        })
    }

    fn peer(&self, peer: &Peer) -> anyhow::Result<Outcome> {
        let (interpreters, runner) = match peer.in_python {
            true => (std::slice::from_ref(&self.args.python), "peers.py"),
            false => (&self.args.rscript[..], "peers.R"),
        };
        let copies_table = peer.name == "fread+fwrite";
        let (input, output) =
            (if copies_table { self.files.table() } else { self.files.doubles() }, self.scratch.join("output"));
        for interpreter in interpreters {
            let mut command = Command::new(interpreter);
            command.arg(script(runner)).arg(peer.name).args([&input, &output]);
            let numbers = [self.files.features, self.files.samples].into_iter().chain(peer.components);
            command.args(numbers.map(|number| number.to_string()));
            command.envs(THREAD_VARIABLES.map(|name| (name, self.args.threads.to_string())));
            let ended = match process::watch(&mut command, self.scratch, self.args.time_limit, 1) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                Ok(Ended { status: Some(status), .. }) if status.code() == Some(NOT_INSTALLED) => continue,
                ended => ended?,
            };
            let mut outcome = self.conclude(&ended, || {
                let seconds = ended.stdout.lines().last().unwrap_or_default().trim().parse()?;
                let error = match self.case {
                    _ if copies_table => None,
                    Case::Complete(_) => Some(stats::mean(&read_doubles(&output)?)),
                    _ => self.files.error(&read_doubles(&output)?)?,
                };
                Ok((seconds, error))
            })?;
            if let Ok(Measurement { stopped: true, error, .. }) = &mut outcome {
                *error = recorded_error(peer.name, &self.case.to_string());
            }
            return Ok(outcome);
        }
        Ok(Err("not installed".to_owned()))
    }

    /// `read` gives the seconds and the error of a run that succeeded.
    fn conclude(
        &self,
        ended: &Ended,
        read: impl FnOnce() -> anyhow::Result<(f64, Option<f64>)>,
    ) -> anyhow::Result<Outcome> {
        let (seconds, error) = match ended.status {
            None => (self.args.time_limit, None),
            Some(status) if status.success() => read()?,
            Some(status) => {
                let last_lines: Vec<_> = ended.stderr.trim().lines().rev().take(2).collect();
                return Ok(Err(format!(
                    "failed ({status}): {}",
                    last_lines.into_iter().rev().collect::<Vec<_>>().join(" ")
                )));
            }
        };
        Ok(Ok(Measurement {
            seconds,
            error,
            stopped: ended.status.is_none(),
            peak_bytes: ended.peak_bytes,
            ..Measurement::default()
        }))
    }

    fn pam(&self) -> anyhow::Result<Measurement> {
        let (matrix, counts) = (self.files.matrix()?, Vec::from_iter(2..=11));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.args.threads).build()?;
        let started = Instant::now();
        let clusterings = pool.install(|| genefill_clustering_eval::pam(&matrix, &counts, &Context::default()))?;
        let seconds = started.elapsed().as_secs_f64();
        let costs: Vec<f64> = clusterings.iter().map(|medoids| medoids.cost / matrix.features() as f64).collect();
        Ok(Measurement { seconds, error: Some(stats::mean(&costs)), ..Measurement::default() })
    }

    fn product(&self, single: bool) -> Measurement {
        let size = self.files.features;
        let (doubles, singles) = (Mat::<f64>::ones(size, size), Mat::<f32>::ones(size, size));
        let (mut double_product, mut single_product) = (doubles.clone(), singles.clone());
        let started = Instant::now();
        if single {
            linalg::multiply_f32(single_product.as_mut(), Write::Replace, singles.as_ref(), singles.as_ref(), 1.0);
        } else {
            linalg::multiply(double_product.as_mut(), Write::Replace, doubles.as_ref(), doubles.as_ref(), 1.0);
        }
        let seconds = started.elapsed().as_secs_f64();
        Measurement { seconds, gigaflops: Some(2e-9 * (size as f64).powi(3) / seconds), ..Measurement::default() }
    }
}

/// A peer's error from a full run on the same hidden cells.
fn recorded_error(peer: &str, case: &str) -> Option<f64> {
    let mut lines = include_str!("../../peers/peer-errors.tsv").lines().map(|line| line.split('\t'));
    let column = lines.next()?.position(|name| name == peer)?;
    lines.find(|cells| cells.clone().next() == Some(case))?.nth(column)?.parse().ok()
}
