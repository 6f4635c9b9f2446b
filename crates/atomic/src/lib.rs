//! Files that appear whole or not at all. Every error names its file.
//!
//! ```
//! use std::io::Write;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("filled.tsv");
//! let mut file = genefill_atomic::AtomicFile::create(&path)?;
//! file.write_all(b"id\ts1\n")?;
//! assert!(!path.exists());
//! file.commit()?;
//! assert_eq!(std::fs::read(&path)?, b"id\ts1\n");
//! # std::io::Result::Ok(())
//! ```

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that is written beside its destination and renamed by [`AtomicFile::commit`]. If it is
/// dropped first, the destination stays as it was. A device or pipe is written directly.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    name: String,
    /// The temporary file and its destination.
    pending: Option<(TempPath, PathBuf)>,
    replaces: bool,
}

impl AtomicFile {
    /// Starts a file that will take the place of `path`, and its permissions if it exists.
    pub fn create(path: &Path) -> io::Result<Self> {
        let name = path.display().to_string();
        Self::open(path, name.clone()).map_err(|error| named(&name, &error))
    }

    fn open(path: &Path, name: String) -> io::Result<Self> {
        // This also refuses a folder and a read-only file, which a rename would not respect.
        let existing = match OpenOptions::new().append(true).open(path) {
            Ok(file) => Some((file.metadata()?, file)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream));
        let permissions = match existing {
            Some((metadata, file)) if is_stream || !metadata.is_file() => {
                return Ok(Self { file, name, pending: None, replaces: false });
            }
            existing => existing.map(|(metadata, _)| metadata.permissions()),
        };
        // A symbolic link stays one.
        let destination = if permissions.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
        let folder = destination.parent().ok_or(io::ErrorKind::InvalidInput)?;
        let create = |path: &Path| File::create_new(path);
        let (file, temporary) = tempfile::Builder::new().prefix(".genefill-").make_in(folder, create)?.into_parts();
        let replaces = permissions.is_some();
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        Ok(Self { file, name, pending: Some((temporary, destination)), replaces })
    }

    /// Where the bytes are until the commit, for a signal handler to remove.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.pending.as_ref().map(|(temporary, _)| temporary.as_ref())
    }

    /// The full path that the commit will write.
    pub fn destination(&self) -> Option<&Path> {
        self.pending.as_ref().map(|(_, destination)| destination.as_path())
    }

    /// Brings the bytes to the disk if they are to replace a file, so that a power cut loses neither.
    pub fn settle(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.replaces) {
            self.file.sync_data().map_err(|error| named(&self.name, &error))?;
        }
        Ok(())
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> io::Result<()> {
        self.settle()?;
        let Self { file, name, pending, .. } = self;
        drop(file);
        let Some((temporary, destination)) = pending else { return Ok(()) };
        temporary.persist(destination).map_err(|failure| named(&name, &failure.error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| named(&self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn named(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{name}: {error}"))
}
