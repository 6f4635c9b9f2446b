//! Keeps the cause of a failed write from the encoders, which would report it as one of their own.

use std::io::{self, Write};

/// A writer that remembers its first failure.
pub(super) struct Outlet<'a> {
    out: &'a mut dyn Write,
    failure: Option<io::Error>,
}

impl<'a> Outlet<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, failure: None }
    }

    /// The first failure, if there was one.
    pub fn finish(self) -> io::Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn attempt(&mut self, step: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        // An abandoned zip archive writes its end, and prints to the terminal if that fails too.
        if self.failure.is_some() {
            return Ok(());
        }
        step(self.out).map_err(|error| self.failure.insert(error).kind().into())
    }
}

impl Write for Outlet<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|out| out.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(|out| out.flush())
    }
}
