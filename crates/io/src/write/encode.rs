//! The last step of a chunk of text: its encoding and compression.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::Result;
use crate::source::Encoding;

/// Digits compress little better at higher levels, and several times slower.
const GZIP_LEVEL: u32 = 2;

#[derive(Debug, Clone, Copy)]
pub(super) struct Encoder {
    pub encoding: Encoding,
    pub gzip: bool,
}

impl Encoder {
    /// Encodes the start of a file.
    pub fn first(self, text: &[u8]) -> Result<Vec<u8>> {
        let mark = if self.encoding == Encoding::Unmarked { "" } else { "\u{feff}" };
        self.next([mark.as_bytes(), text].concat())
    }

    /// Each chunk is a gzip member of its own, so that threads can compress side by side.
    pub fn next(self, text: Vec<u8>) -> Result<Vec<u8>> {
        let bytes = match self.encoding {
            Encoding::Utf16Le => String::from_utf8_lossy(&text).encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => String::from_utf8_lossy(&text).encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Unmarked | Encoding::Utf8 => text,
        };
        if !self.gzip {
            return Ok(bytes);
        }
        let mut encoder = GzEncoder::new(Vec::with_capacity(bytes.len() / 2), Compression::new(GZIP_LEVEL));
        encoder.write_all(&bytes)?;
        Ok(encoder.finish()?)
    }
}
