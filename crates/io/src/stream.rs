//! A file that is larger than memory: its rows in blocks, and their estimates on disk.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use genefill_core::{Context, Matrix, RowSource};

use crate::document::Document;
use crate::write::Patch;
use crate::{Description, Error, Fill, Input, Result, Table, source};

const DEFAULT_BLOCK_CELLS: usize = 1 << 22;

/// A checked file that gives its matrix a block of rows at a time, as often as asked.
#[derive(Debug)]
pub struct Stream {
    document: Document,
    block_rows: usize,
}

impl Input {
    /// Checks every row but keeps none, for reading in blocks later.
    pub fn stream(self, context: &Context) -> Result<Stream> {
        Stream::survey(self, context)
    }
}

impl Stream {
    fn survey(input: Input, context: &Context) -> Result<Self> {
        let document = Document::survey(input, context, &mut |_| Ok(()))?;
        Ok(Self { block_rows: DEFAULT_BLOCK_CELLS.div_ceil(document.columns.len()), document })
    }

    /// Sets the number of rows in a block.
    pub fn with_block_rows(self, rows: usize) -> Self {
        Self { block_rows: rows.max(1), ..self }
    }

    /// One name for each sample, as typed.
    pub fn sample_names(&self) -> Vec<String> {
        self.document.column_names()
    }

    /// How the file was understood, with its shape and the number of gaps.
    pub fn description(&self) -> &Description {
        &self.document.description
    }

    /// Reads the whole matrix after all, now that its size is known.
    pub fn read(self, context: &Context) -> Result<Table> {
        self.document.input.read(context)
    }

    /// The file with the estimates of `spool` in its gaps.
    pub fn fill<'a>(&'a self, spool: &'a Spool) -> Result<Fill<'a>> {
        let (given, rows) = (spool.starts.len() - 1, self.document.rows);
        if given != rows {
            return Err(Error::option(format!("estimates for {given} rows do not fit {rows} rows")));
        }
        Ok(Fill::new(&self.document, Box::new(|rows| spool.patch(rows))))
    }

    fn blocks(&self, visit: &mut dyn FnMut(Matrix) -> Result<()>) -> Result<()> {
        let Document { input, columns, rows, .. } = &self.document;
        if !input.has_features_in_rows() {
            return Err(Error::option("only a table with one feature in each row can be read in blocks"));
        }
        let block_cells = self.block_rows.min(*rows) * columns.len();
        let (mut pending, mut seen) = (Vec::new(), 0);
        input.for_each_batch(columns, &mut |batch| {
            seen += batch.rows;
            for row in batch.values.chunks(columns.len()) {
                pending.reserve_exact(block_cells - pending.len());
                pending.extend_from_slice(row);
                if pending.len() == block_cells {
                    visit(Matrix::new(block_cells / columns.len(), columns.len(), std::mem::take(&mut pending))?)?;
                }
            }
            Ok(())
        })?;
        if !pending.is_empty() {
            visit(Matrix::new(pending.len() / columns.len(), columns.len(), pending)?)?;
        }
        if seen == *rows { input.source.check_unchanged() } else { Err(source::changed()) }
    }
}

impl RowSource for Stream {
    fn for_each_block(
        &mut self,
        visit: &mut dyn FnMut(&Matrix) -> genefill_core::Result<()>,
    ) -> genefill_core::Result<()> {
        // The visitor's own error goes back unchanged.
        let mut stopped = None;
        let result = self.blocks(&mut |block| {
            stopped = visit(&block).err();
            if stopped.is_some() { Err(genefill_core::Error::Cancelled.into()) } else { Ok(()) }
        });
        stopped.map_or_else(|| result.map_err(|error| self.document.input.locate(error).into()), Err)
    }
}

/// One value for each gap of a [`Stream`], kept in a temporary file that has no name.
#[derive(Debug)]
pub struct Spool {
    file: Mutex<File>,
    /// How many gaps come before each row.
    starts: Vec<usize>,
}

/// A gap's column and its value.
const ENTRY_BYTES: usize = 4 + 8;

impl Spool {
    /// An empty spool on the disk that holds `folder`.
    pub fn new_in(folder: &Path) -> Result<Self> {
        let file =
            tempfile::tempfile_in(folder).map_err(|error| Error::from(error).in_file(&folder.display().to_string()))?;
        Ok(Self { file: Mutex::new(file), starts: vec![0] })
    }

    /// Adds the next block, with one value for each of its gaps.
    pub fn push(&mut self, block: &Matrix, values: &[f64]) -> Result<()> {
        let gaps = block.gaps();
        if values.len() != gaps.len() {
            return Err(Error::option(format!("{} estimates do not fit {} gaps", values.len(), gaps.len())));
        }
        let mut bytes = Vec::with_capacity(ENTRY_BYTES * values.len());
        for ((_, column), value) in gaps.cells().zip(values) {
            bytes.extend((column as u32).to_le_bytes());
            bytes.extend(value.to_le_bytes());
        }
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(&bytes)).map_err(in_spool)?;
        let before = self.starts[self.starts.len() - 1];
        self.starts.extend((0..block.features()).map(|row| before + gaps.range(row).end));
        Ok(())
    }

    fn patch(&self, rows: Range<usize>) -> Result<Patch> {
        let starts = &self.starts[rows.start..=rows.end];
        let mut bytes = vec![0; ENTRY_BYTES * (starts[rows.len()] - starts[0])];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start((ENTRY_BYTES * starts[0]) as u64))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(in_spool)?;
        drop(file);
        let entry = |&[a, b, c, d, ref value @ ..]: &[u8; ENTRY_BYTES]| {
            (u32::from_le_bytes([a, b, c, d]), f64::from_le_bytes(*value))
        };
        Ok(Patch::new(starts, bytes.as_chunks().0.iter().map(entry).collect()))
    }
}

fn in_spool(error: std::io::Error) -> Error {
    Error::from(error).in_file("the temporary file of estimates")
}
