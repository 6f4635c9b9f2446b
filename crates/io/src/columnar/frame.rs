//! A columnar file as batches of numbers, or as text for a conversion.

use std::ops::Range;

use rayon::prelude::*;

use super::column::Column;
use super::error::guarded;
use super::store::{Arrays, Run, Store};
use crate::batch::Batch;
use crate::cell::{Cell, CellReader};
use crate::found::Found;
use crate::layout::Layout;
use crate::number::Notation;
use crate::source::Source;
use crate::text::{Chunk, ChunkIterator, Dialect, Head};
use crate::{Error, Format, ReadOptions, Result, Zeros};

/// Cells that are decoded at a time, and the bytes that each may take on its way to text.
const RUN_CELLS: usize = 1 << 22;
const BYTES_PER_RUN_CELL: u64 = 256;

/// Each run has a cost for each column, which fewer rows would not repay.
const FEWEST_RUN_ROWS: usize = 1024;

/// Cells and rows that one thread takes at a time.
const SLICE_CELLS: usize = 1 << 15;
const FEWEST_SLICE_ROWS: usize = 32;

#[derive(Debug)]
pub(crate) struct Frame {
    pub(super) store: Store,
    pub format: Format,
    run_rows: usize,
}

/// How many rows are decoded or encoded at a time.
pub(super) fn run_rows(columns: usize, options: &ReadOptions) -> usize {
    let affordable = options.memory.unwrap_or(u64::MAX) / BYTES_PER_RUN_CELL / columns.max(1) as u64;
    (RUN_CELLS / columns.max(1)).max(FEWEST_RUN_ROWS).min(affordable as usize).max(FEWEST_SLICE_ROWS)
}

impl Frame {
    pub fn open(source: &Source, format: Format, options: &ReadOptions) -> Result<Found<Self>> {
        let store = guarded(|| Store::open(source, format))?;
        let frame = Self { run_rows: run_rows(store.schema.len(), options), store, format };
        let mut cells = CellReader::new(&options.na, Notation::default());
        let layout = Layout::of_frame(&frame.head()?, &frame.store.index_columns(), &cells, options)?;
        cells.zero_is_gap = layout.zeros == Some(Zeros::Gap);
        Ok(Found { body: frame, layout, cells })
    }

    fn head(&self) -> Result<Head> {
        let first = self.runs().next().filter(|_| !self.store.schema.is_empty());
        let Run { group, rows } = first.ok_or_else(|| Error::content("the table has no rows of data"))?;
        let rows = 0..rows.len().min((SLICE_CELLS / self.store.schema.len()).clamp(8, 120));
        let arrays = self.store.decode(&Run { group, rows: rows.clone() })?;
        let mut head = Head::parse(Dialect::RENDERED, &guarded(|| Ok(render(&arrays, rows, 0)))?.text)?;
        head.rows.insert(0, self.store.schema.iter_names().map(ToString::to_string).collect());
        Ok(head)
    }

    pub fn rows(&self) -> usize {
        self.store.group_rows.iter().fold(0, |sum, &rows| rows.saturating_add(sum))
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = Run> + Send + '_ {
        self.store.runs(self.run_rows)
    }

    /// For each run, the results of `work` on its slices. `work` gets a slice's rows within the
    /// arrays, and the number of the arrays' first row in the file.
    fn map_slices<'a, T: Send>(
        &'a self,
        work: impl Fn(&Arrays, Range<usize>, u64) -> T + Send + Sync + 'a,
    ) -> impl Iterator<Item = Result<Vec<T>>> + Send + 'a {
        let slice_rows = (SLICE_CELLS / self.store.schema.len()).max(FEWEST_SLICE_ROWS);
        let mut next_row = 1;
        self.runs().map(move |run| {
            let (arrays, rows, first_row) = (self.store.decode(&run)?, run.rows.len(), next_row);
            next_row += rows as u64;
            let slices = (0..rows).into_par_iter().step_by(slice_rows);
            guarded(|| Ok(slices.map(|start| work(&arrays, start..rows.min(start + slice_rows), first_row)).collect()))
        })
    }

    pub fn chunks(&self) -> ChunkIterator<'_> {
        Box::new(self.map_slices(render).flat_map(|chunks| match chunks {
            Ok(chunks) => chunks.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }))
    }

    pub fn for_each_batch(
        &self,
        layout: &Layout,
        cells: &CellReader,
        columns: &[usize],
        consume: &mut dyn FnMut(Batch) -> Result<()>,
    ) -> Result<()> {
        self.map_slices(|arrays, rows, first_row| scan(arrays, rows, first_row, layout.id, cells, columns))
            .try_for_each(|batches| batches?.into_iter().try_for_each(&mut *consume))
    }
}

fn scan(
    arrays: &Arrays,
    rows: Range<usize>,
    first_row: u64,
    id: Option<usize>,
    cells: &CellReader,
    columns: &[usize],
) -> Batch {
    let slice = |column: usize| arrays[column].sliced(rows.start, rows.len());
    let mut batch = Batch { rows: rows.len(), ..Batch::new(columns.len(), vec![f64::NAN; rows.len() * columns.len()]) };
    for (position, (&index, tally)) in columns.iter().zip(&mut batch.tallies).enumerate() {
        let array = slice(index);
        let column = Column::new(array.as_ref());
        for (row, values) in batch.values.chunks_exact_mut(columns.len()).enumerate() {
            match column.cell(row, cells) {
                Cell::Number(number) => values[position] = number,
                Cell::Gap(kind) => tally.count_gap(kind),
                Cell::Word => tally.count_word(column.text(row).as_bytes(), first_row + (rows.start + row) as u64),
            }
        }
    }
    if let Some(array) = id.map(slice) {
        let column = Column::new(array.as_ref());
        batch.ids = (0..rows.len()).map(|row| column.text(row).trim().to_owned()).collect();
    }
    batch
}

fn render(arrays: &Arrays, rows: Range<usize>, first_row: u64) -> Chunk {
    let slices: Arrays = arrays.iter().map(|array| array.sliced(rows.start, rows.len())).collect();
    let columns: Vec<Column> = slices.iter().map(|array| Column::new(array.as_ref())).collect();
    let mut text = Vec::new();
    for row in 0..rows.len() {
        for (index, column) in columns.iter().enumerate() {
            column.render(row, &mut text);
            text.push(if index + 1 < columns.len() { b',' } else { b'\n' });
        }
    }
    Chunk { text, dialect: Dialect::RENDERED, first_line: first_row + rows.start as u64, record_count: rows.len() }
}
