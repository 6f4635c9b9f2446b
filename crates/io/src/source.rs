//! The bytes of an input, which can be read again when the table is written.
//!
//! Holding a large file's text would double the memory, so the file stays open instead.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};
use tempfile::{SpooledData, SpooledTempFile};

use crate::{Error, Result, limits};

/// A [`Spill`] moves to a temporary file above this size, or above this part of the memory.
const LARGEST_SPILL_IN_MEMORY: u64 = 64 << 20;
const MEMORY_PER_SPILLED_BYTE: u64 = 32;

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

#[derive(Debug, Clone)]
pub(crate) enum Storage {
    Memory(Arc<Vec<u8>>),
    File(Arc<Mutex<File>>, Option<SystemTime>),
}

#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub storage: Storage,
    pub len: u64,
}

/// The byte-order mark of a text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// No mark: the bytes pass through, whichever ASCII-based encoding they are in.
    #[default]
    Unmarked,
    Utf8,
    Utf16Le,
    Utf16Be,
}

impl Source {
    /// Opens a file or pipe; `-` is standard input.
    pub fn open(path: &Path, memory: Option<u64>) -> Result<Self> {
        if path == Path::new("-") {
            return Self::from_pipe(&mut io::stdin().lock(), memory);
        }
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() { Self::from_file(file) } else { Self::from_pipe(&mut file, memory) }
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { len: bytes.len() as u64, storage: Storage::Memory(Arc::new(bytes)) }
    }

    fn from_file(file: File) -> Result<Self> {
        let metadata = file.metadata()?;
        if metadata.len() > limits::FILE_BYTES {
            return Err(too_large());
        }
        Ok(Self { len: metadata.len(), storage: Storage::File(Arc::new(Mutex::new(file)), metadata.modified().ok()) })
    }

    fn from_pipe(pipe: &mut dyn Read, memory: Option<u64>) -> Result<Self> {
        let mut spill = Spill::new(memory);
        io::copy(&mut pipe.take(limits::FILE_BYTES + 1), &mut spill)?;
        spill.finish()
    }

    /// The bytes as they are stored.
    pub fn raw(&self) -> Cursor {
        Cursor { source: self.clone(), position: 0 }
    }

    /// Their SHA-256 checksum, in hexadecimal.
    pub fn sha256(&self) -> Result<String> {
        let (mut sum, mut reader, mut buffer) = (Sha256::new(), self.raw(), vec![0; 1 << 16]);
        while let count @ 1.. = reader.read(&mut buffer)? {
            sum.update(&buffer[..count]);
        }
        Ok(hex::encode(sum.finalize()))
    }

    pub fn is_gzip(&self) -> Result<bool> {
        Ok(first_bytes(&mut self.raw())?.starts_with(GZIP_MAGIC))
    }

    pub fn decompressed(&self) -> Result<Box<dyn Read + Send>> {
        Ok(if self.is_gzip()? {
            Box::new(Gunzip { decoder: MultiGzDecoder::new(self.raw()), produced: 0 })
        } else {
            Box::new(self.raw())
        })
    }

    /// Enough of the decompressed start to tell the kind of file.
    pub fn magic(&self) -> Result<Vec<u8>> {
        first_bytes(&mut self.decompressed()?)
    }

    pub fn encoding(&self) -> Result<Encoding> {
        Ok(match self.magic()?[..] {
            [0xef, 0xbb, 0xbf, ..] => Encoding::Utf8,
            [0xff, 0xfe, ..] => Encoding::Utf16Le,
            [0xfe, 0xff, ..] => Encoding::Utf16Be,
            _ => Encoding::Unmarked,
        })
    }

    /// The text without its byte-order mark, and UTF-16 turned into UTF-8.
    pub fn text(&self) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.decompressed()?)))
    }

    /// Fails if another program has written to the file since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        if let Storage::File(file, modified) = &self.storage {
            let now = file.lock().unwrap_or_else(PoisonError::into_inner).metadata()?;
            if (now.len(), now.modified().ok()) != (self.len, *modified) {
                return Err(changed());
            }
        }
        Ok(())
    }
}

/// Collects bytes that have no file of their own, as from a pipe: in memory while they are few.
pub(crate) struct Spill(BufWriter<SpooledTempFile>);

impl Spill {
    pub fn new(memory: Option<u64>) -> Self {
        let largest = LARGEST_SPILL_IN_MEMORY.min(memory.unwrap_or(u64::MAX) / MEMORY_PER_SPILLED_BYTE);
        Self(BufWriter::with_capacity(1 << 16, SpooledTempFile::new(largest as usize)))
    }

    pub fn finish(self) -> Result<Source> {
        match self.0.into_inner().map_err(|error| in_spill(error.into_error()))?.into_inner() {
            SpooledData::InMemory(bytes) => Ok(Source::from_bytes(bytes.into_inner())),
            SpooledData::OnDisk(file) => Source::from_file(file),
        }
    }
}

impl Write for Spill {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(in_spill)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(in_spill)
    }
}

fn in_spill(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), Error::from(error).in_file("the temporary copy of the input"))
}

pub(crate) fn changed() -> Error {
    Error::content("the file changed while it was in use; run again")
}

fn too_large() -> Error {
    Error::limit(format!("the file holds more than the limit of {} GiB", limits::FILE_BYTES >> 30))
}

fn first_bytes(reader: &mut dyn Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(16).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A reader with a position of its own.
#[derive(Debug, Clone)]
pub(crate) struct Cursor {
    source: Source,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.source.storage {
            Storage::Memory(bytes) => bytes.get(self.position as usize..).unwrap_or_default().read(buffer)?,
            Storage::File(file, _) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(self.position))?;
                file.read(buffer)?
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.source.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// Decompresses within the limits.
struct Gunzip {
    decoder: MultiGzDecoder<Cursor>,
    produced: u64,
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer).map_err(|error| {
            io::Error::other(Error::content(format!("the gzip data is cut off or damaged ({error}); fetch it again")))
        })?;
        self.produced += count as u64;
        if self.produced > limits::FREE_EXPANSION_BYTES + limits::EXPANSION * self.decoder.get_ref().position {
            let problem = format!(
                "the gzip data expands more than the limit of {} times; if it is a real table, decompress it first",
                limits::EXPANSION
            );
            return Err(io::Error::other(Error::limit(problem)));
        }
        if self.produced > limits::FILE_BYTES { Err(io::Error::other(too_large())) } else { Ok(count) }
    }
}
