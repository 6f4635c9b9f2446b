//! Outputs that appear whole and together, or not at all.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result, bail};
use genefill_io::AtomicFile;
use same_file::Handle;
use serde::Serialize;

use crate::exit::WrongCall;
use crate::progress;

/// The files that this run uses.
struct Claims {
    inputs: Vec<Handle>,
    outputs: Vec<PathBuf>,
    temporary: Vec<PathBuf>,
}

static CLAIMS: Mutex<Claims> = Mutex::new(Claims { inputs: Vec::new(), outputs: Vec::new(), temporary: Vec::new() });

fn claims() -> MutexGuard<'static, Claims> {
    CLAIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// The regular file at `path`, which is the same under each of its names.
fn identity(path: &Path) -> Option<Handle> {
    // Opening a named pipe would wait for its other end.
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// The regular file that a standard stream is redirected to or from.
fn redirected(stream: io::Result<Handle>) -> Option<Handle> {
    stream.ok().filter(|stream| stream.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
}

fn input_identity(path: &Path) -> Option<Handle> {
    if is_standard(path) { redirected(Handle::stdin()) } else { identity(path) }
}

fn output_identity(path: &Path) -> Option<Handle> {
    if is_standard(path) { redirected(Handle::stdout()) } else { identity(path) }
}

impl Claims {
    fn writes(&self, file: &Handle) -> bool {
        self.outputs.iter().any(|output| output_identity(output).as_ref() == Some(file))
    }

    fn remove_unfinished(&self) {
        self.temporary.iter().for_each(|path| drop(std::fs::remove_file(path)));
    }
}

/// Removes the unfinished files and exits.
pub fn abandon() -> ! {
    let claims = claims();
    claims.remove_unfinished();
    progress::say("error: interrupted");
    std::process::exit(130)
}

/// Removes the unfinished files, unless that means waiting for a lock that this thread may hold.
#[cfg(unix)]
pub fn try_remove_unfinished() {
    if let Ok(claims) = CLAIMS.try_lock() {
        claims.remove_unfinished();
    }
}

/// Keeps outputs from overwriting the input at `path`; `-` is standard input.
pub fn protect(path: &Path) -> Result<()> {
    let Some(file) = input_identity(path) else { return Ok(()) };
    let mut claims = claims();
    if claims.writes(&file) {
        bail!(overwrites_input(path.display()));
    }
    claims.inputs.push(file);
    Ok(())
}

fn overwrites_input(name: impl Display) -> WrongCall {
    WrongCall(format!("{name} is an input, and would be overwritten by something else; choose another name"))
}

/// A file that takes its place at [`commit`], or standard output.
pub struct Output(Option<AtomicFile>);

impl Output {
    /// Starts the output at `path`; `-` is standard output. Create outputs before long work, so that
    /// a wrong path fails early.
    pub fn create(path: &Path) -> Result<Self> {
        Self::create_in_place_of(path, None)
    }

    /// As [`Output::create`], where `path` may also be `input`, which has been opened already.
    pub fn create_in_place_of(path: &Path, input: Option<&Path>) -> Result<Self> {
        let mut claims = claims();
        let file = if is_standard(path) { None } else { Some(AtomicFile::create(path)?) };
        let name = if is_standard(path) { "standard output".into() } else { path.to_string_lossy() };
        if let Some(existing) = output_identity(path) {
            // A stream is written while the input is still being read, so only a rename may replace it.
            let is_renamed = file.as_ref().and_then(AtomicFile::destination).is_some();
            let replaceable = is_renamed && input.and_then(input_identity).as_ref() == Some(&existing);
            if claims.inputs.iter().filter(|input| **input == existing).count() > usize::from(replaceable) {
                bail!(overwrites_input(name));
            }
        }
        let destination = file.as_ref().map_or(Some(path), AtomicFile::destination).map(Path::to_owned);
        if let Some(destination) = destination {
            if claims.outputs.contains(&destination) {
                bail!(WrongCall(format!("two outputs would go to {name}; give each its own file")));
            }
            claims.outputs.push(destination);
        }
        claims.temporary.extend(file.as_ref().and_then(AtomicFile::temporary_path).map(Path::to_owned));
        Ok(Self(file))
    }

    /// Starts the output at `path`, if there is one.
    pub fn optional(path: Option<&Path>) -> Result<Option<Self>> {
        path.map(Self::create).transpose()
    }

    /// The folder of the file, if the output is one.
    pub fn folder(&self) -> Option<&Path> {
        self.0.as_ref()?.destination()?.parent()
    }

    /// Writes `value` as indented JSON.
    pub fn write_json(&mut self, value: &impl Serialize) -> Result<()> {
        self.write_text(&(serde_json::to_string_pretty(value)? + "\n"))
    }

    /// Writes `text`. A closed pipe is no failure, since the other outputs are still wanted.
    pub fn write_text(&mut self, text: &str) -> Result<()> {
        match self.write_all(text.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => Ok(result?),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Some(file) => file.write(bytes),
            None => {
                progress::clear();
                io::stdout()
                    .write(bytes)
                    .map_err(|error| io::Error::new(error.kind(), format!("standard output: {error}")))
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.as_mut().map_or_else(|| io::stdout().flush(), Write::flush)
    }
}

/// Puts the files in their places, once all of them are safely written.
/// Then removes those of `outdated` that exist and that this run does not use, and returns them.
pub fn commit(outputs: impl IntoIterator<Item = Output>, mut outdated: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut files: Vec<AtomicFile> = outputs.into_iter().filter_map(|output| output.0).collect();
    files.iter_mut().try_for_each(AtomicFile::settle)?;
    // An interrupt waits for the last rename and removal.
    let claims = claims();
    files.into_iter().try_for_each(AtomicFile::commit)?;
    let streams = [redirected(Handle::stdout()), redirected(Handle::stderr())];
    let is_used = |file: Handle| {
        claims.inputs.iter().chain(streams.iter().flatten()).any(|used| *used == file) || claims.writes(&file)
    };
    outdated.retain(|path| path.is_file() && !identity(path).is_some_and(is_used));
    for path in &outdated {
        std::fs::remove_file(path).with_context(|| {
            format!("the outputs are written, but {} of an earlier run could not be removed", path.display())
        })?;
    }
    Ok(outdated)
}

/// Writes a command's result to standard output.
pub fn print(text: &str) -> Result<()> {
    let mut out = Output(None);
    out.write_all(text.as_bytes())?;
    Ok(out.flush()?)
}
