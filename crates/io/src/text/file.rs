//! A text whose dialect is known.

use super::chunks::{Chunk, Chunks};
use super::records::Dialect;
use super::sniff::{Head, has_sections, read_start, sniff_dialect};
use crate::cell::CellReader;
use crate::found::Found;
use crate::layout::Layout;
use crate::number::Notation;
use crate::source::Source;
use crate::{Error, Format, ReadOptions, Result, Zeros};

/// How many times its size a gzipped table of numbers expands to.
const USUAL_EXPANSION: u64 = 3;

/// Delimited text: the file itself, or a sheet written out as text.
#[derive(Debug)]
pub(crate) struct Text {
    source: Source,
    pub dialect: Dialect,
    /// How many rows the file's size suggests.
    pub expected_rows: usize,
}

impl Text {
    pub fn open(source: Source, dialect: Option<Dialect>, options: &ReadOptions) -> Result<Found<Self>> {
        let (start, table_start) = read_start(&mut source.text()?, options.header_line.unwrap_or(1).saturating_sub(1))?;
        let dialect = dialect.unwrap_or_else(|| {
            if has_sections(&start) { Dialect::with_separator(b'\t') } else { sniff_dialect(&start[table_start..]) }
        });
        let head = Head::parse(dialect, &start)?;
        let notation =
            options.decimal_comma.map_or_else(|| head.notation(dialect), |comma| Ok(Notation::named(comma)))?;
        let mut cells = CellReader::new(&options.na, notation);
        let mut layout = Layout::detect(&head, &cells, options)?;
        cells.zero_is_gap = layout.zeros == Some(Zeros::Gap);
        let text_bytes = source.len * if source.is_gzip()? { USUAL_EXPANSION } else { 1 };
        let expected_rows = (text_bytes as f64 / start.len().max(1) as f64 * head.rows.len() as f64) as usize;
        let body = Self { source, dialect, expected_rows };
        if let Format::Vendor(vendor) = layout.format
            && let Some(end) = vendor.end
        {
            layout.end_line = body.line_ending_with(end, &layout)?.unwrap_or(u64::MAX);
            if layout.end_line == u64::MAX && has_sections(&start) {
                return Err(Error::content(format!(
                    "the file is cut off: its table has no line with {end}; fetch it again"
                )));
            }
        }
        Ok(Found { body, layout, cells })
    }

    /// The first line under the header whose first cell has this `end`.
    fn line_ending_with(&self, end: &str, layout: &Layout) -> Result<Option<u64>> {
        for chunk in self.chunks(layout)?.1 {
            let chunk = chunk?;
            let mut records = chunk.records();
            while let Some(record) = records.next() {
                if record.string(0).ends_with(end) {
                    return Ok(Some(record.line));
                }
            }
        }
        Ok(None)
    }

    /// The records above the data, and the rest in chunks.
    pub fn chunks(&self, layout: &Layout) -> Result<(Chunk, Chunks)> {
        let mut chunks = Chunks::new(self.source.text()?, self.dialect, layout.names.len());
        Ok((chunks.take_records(layout.preamble)?, chunks))
    }
}
