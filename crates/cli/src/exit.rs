//! The last message and the exit status.

use std::io::ErrorKind::BrokenPipe;
use std::process::ExitCode;

use genefill_io::ErrorKind;

use crate::progress;

/// A wrong call, which exits with 2.
#[derive(Debug)]
pub struct WrongCall(pub String);

impl std::fmt::Display for WrongCall {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for WrongCall {}

/// Whether the reader of the output has left, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == BrokenPipe)
        || error.downcast_ref::<genefill_io::Error>().is_some_and(|error| error.kind() == ErrorKind::Io(BrokenPipe))
}

/// Passes over a closed pipe, since the other outputs are still wanted.
pub fn despite_closed_pipe(written: genefill_io::Result<()>) -> anyhow::Result<()> {
    match written.map_err(anyhow::Error::from) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        result => result,
    }
}

/// Prints the error, if any, and chooses the status.
pub fn status(result: anyhow::Result<()>) -> ExitCode {
    progress::clear();
    let error = match result {
        Err(error) if !is_closed_pipe(&error) => error,
        _ => return ExitCode::SUCCESS,
    };
    if let Some(genefill_core::Error::Setting { name, problem }) = error.downcast_ref() {
        progress::say(format_args!("error: --{name}: {problem}"));
        return ExitCode::from(2);
    }
    progress::say(format_args!("error: {error:#}"));
    let misfit = error.downcast_ref::<genefill_io::Error>().is_some_and(|error| error.kind() == ErrorKind::Option);
    if misfit || error.is::<WrongCall>() { ExitCode::from(2) } else { ExitCode::FAILURE }
}
