//! A child process under a clock, a time limit and a watch on its memory.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

/// How a child ended.
pub struct Ended {
    /// `None` if it reached the time limit.
    pub status: Option<ExitStatus>,
    pub seconds: f64,
    /// Known on Linux only.
    pub peak_bytes: Option<u64>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs `command`, which may spend `limit` seconds with exactly `timed_lines` lines printed.
pub fn watch(command: &mut Command, scratch: &Path, limit: f64, timed_lines: usize) -> io::Result<Ended> {
    let (stdout, stderr) = (scratch.join("stdout"), scratch.join("stderr"));
    let started = Instant::now();
    let mut child = command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?).spawn()?;
    let (mut timed_since, mut peak_bytes) = (started, None);
    let status = loop {
        peak_bytes = peak_memory(child.id()).max(peak_bytes);
        if let Some(status) = child.try_wait()? {
            break Some(status);
        }
        if fs::read_to_string(&stdout)?.lines().count() != timed_lines {
            timed_since = Instant::now();
        } else if timed_since.elapsed().as_secs_f64() > limit {
            child.kill()?;
            child.wait()?;
            break None;
        }
        // The wait grows with the run, so it blurs the clock by 1% and takes next to no CPU.
        std::thread::sleep((started.elapsed() / 100).clamp(Duration::from_millis(1), Duration::from_millis(20)));
    };
    let seconds = started.elapsed().as_secs_f64();
    let stderr = String::from_utf8_lossy(&fs::read(stderr)?).into_owned();
    Ok(Ended { status, seconds, peak_bytes, stdout: fs::read_to_string(stdout)?, stderr })
}

fn peak_memory(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(1024 * kibibytes.parse::<u64>().ok()?)
}
