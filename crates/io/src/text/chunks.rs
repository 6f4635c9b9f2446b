//! Cuts a text into runs of whole records, which threads then work on. The cuts depend on the text
//! alone, so every pass over a file sees the same chunks.

use std::io::Read;

use super::records::{Dialect, LONGEST_MULTILINE_FIELD, Records};
use crate::{Error, Result, limits};

/// Small enough for a chunk and its numbers to stay in the processor's cache.
const CHUNK_BYTES: usize = 512 << 10;

/// Every chunk has a cost for each column, so wide tables get larger ones.
const CHUNK_BYTES_PER_COLUMN: usize = 128;

pub(crate) struct Chunk {
    pub text: Vec<u8>,
    pub dialect: Dialect,
    pub first_line: u64,
    pub record_count: usize,
}

impl Chunk {
    pub fn records(&self) -> Records<'_> {
        Records::new(self.dialect, &self.text, self.first_line)
    }
}

pub(crate) type ChunkIterator<'a> = Box<dyn Iterator<Item = Result<Chunk>> + Send + 'a>;

pub(crate) struct Chunks {
    reader: Box<dyn Read + Send>,
    dialect: Dialect,
    chunk_bytes: usize,
    pending: Vec<u8>,
    exhausted: bool,
    line: u64,
}

impl Chunks {
    pub fn new(reader: Box<dyn Read + Send>, dialect: Dialect, width: usize) -> Self {
        let chunk_bytes = (CHUNK_BYTES_PER_COLUMN * width).clamp(CHUNK_BYTES, 32 << 20);
        Self { reader, dialect, chunk_bytes, pending: Vec::new(), exhausted: false, line: 1 }
    }

    /// The next `count` records, or as many as are left.
    pub fn take_records(&mut self, count: usize) -> Result<Chunk> {
        self.cut(&|records, _| records == count)
    }

    fn cut(&mut self, is_enough: &dyn Fn(usize, usize) -> bool) -> Result<Chunk> {
        let (mut end, mut record_count, first_line) = (0, 0, self.line);
        while !(is_enough(record_count, end) || self.exhausted && end == self.pending.len()) {
            let extent = self.dialect.extent(&self.pending, end);
            // Only the text that follows shows whether a quote in this record closes.
            if self.exhausted || extent.next + LONGEST_MULTILINE_FIELD < self.pending.len() {
                (end, record_count) = (extent.next, record_count + 1);
                self.line += extent.lines;
            } else {
                self.read_more(end)?;
            }
        }
        let mut rest = Vec::with_capacity(self.chunk_bytes + 4 * LONGEST_MULTILINE_FIELD);
        rest.extend_from_slice(&self.pending[end..]);
        let mut text = std::mem::replace(&mut self.pending, rest);
        text.truncate(end);
        Ok(Chunk { text, dialect: self.dialect, first_line, record_count })
    }

    fn read_more(&mut self, settled: usize) -> Result<()> {
        if self.pending.len() > limits::LINE_BYTES {
            return Err(line_too_long().at_line(self.line));
        }
        let to_chunk_size = (self.chunk_bytes + 2 * LONGEST_MULTILINE_FIELD).saturating_sub(self.pending.len());
        let wanted = to_chunk_size.max(self.pending.len() - settled).max(LONGEST_MULTILINE_FIELD);
        self.exhausted = append(&mut self.reader, wanted, &mut self.pending)? < wanted;
        Ok(())
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk_bytes = self.chunk_bytes;
        self.cut(&|_, bytes| bytes >= chunk_bytes).map(|chunk| (chunk.record_count > 0).then_some(chunk)).transpose()
    }
}

/// Appends `wanted` bytes, or fewer at the end of the text, and returns their number.
pub(super) fn append(reader: &mut dyn Read, wanted: usize, text: &mut Vec<u8>) -> Result<usize> {
    text.reserve(wanted);
    Ok(reader.take(wanted as u64).read_to_end(text)?)
}

pub(super) fn line_too_long() -> Error {
    Error::limit(format!(
        "a line, or the text above the table, is longer than the limit of {} MiB",
        limits::LINE_BYTES >> 20
    ))
}
