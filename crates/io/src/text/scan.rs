//! Turns a chunk of text into numbers, and checks the shape of its rows.

use super::{Chunk, Record, unquote};
use crate::batch::Batch;
use crate::cell::{Cell, CellReader, GapKind};
use crate::layout::{Layout, Role};
use crate::{Error, Result};

/// Real rows fill a chunk long before this; only a vast header over stubs of rows gets here.
const MOST_CELLS_IN_CHUNK: usize = 1 << 27;

pub(crate) struct Scanner<'a> {
    layout: &'a Layout,
    cells: &'a CellReader,
    columns: &'a [usize],
}

impl<'a> Scanner<'a> {
    pub fn new(layout: &'a Layout, cells: &'a CellReader, columns: &'a [usize]) -> Self {
        Self { layout, cells, columns }
    }

    pub fn scan(&self, chunk: &Chunk) -> Result<Batch> {
        let width = self.columns.len();
        if chunk.record_count.saturating_mul(width) > MOST_CELLS_IN_CHUNK {
            return Err(Error::limit("the rows are far shorter than the header").at_line(chunk.first_line));
        }
        let mut batch = Batch::new(width, vec![f64::NAN; chunk.record_count * width]);
        let mut records = chunk.records();
        for _ in 0..chunk.record_count {
            let Some(record) = records.next() else { break };
            match self.layout.role(&record) {
                Role::Data => {
                    self.check_width(&record, chunk, &mut batch)?;
                    self.read_row(&record, chunk.dialect.rendered, &mut batch);
                }
                Role::Margin => batch
                    .shape
                    .margins
                    .extend((0..record.width()).map(|column| record.string(column)).find(|label| !label.is_empty())),
                Role::TableEnd => batch.shape.has_table_end = true,
                Role::Other => {}
            }
        }
        batch.values.truncate(batch.rows * width);
        Ok(batch)
    }

    fn check_width(&self, record: &Record, chunk: &Chunk, batch: &mut Batch) -> Result<()> {
        let (found, expected) = (record.width(), self.layout.names.len());
        let mismatch = |remedy: &str| {
            Error::content(format!("the row has {found} fields, but the table has {expected} columns; {remedy}"))
                .at_line(record.line)
        };
        if chunk.dialect.rendered {
            // Whatever stands beside a sheet's table cannot shift its cells.
            return Ok(());
        }
        if let Some(extra) = (expected..found).find(|&column| !record.is_blank(column)) {
            return Err(mismatch("look for a stray separator or a missing column name").in_column(extra, ""));
        }
        if found < expected {
            if chunk.dialect.aligned {
                return Err(mismatch("with spaces between the fields, write NA in each gap"));
            }
            batch.shape.short_rows += 1;
            batch.shape.unfinished_line = record.ending.is_empty().then_some(record.line);
        }
        Ok(())
    }

    fn read_row(&self, record: &Record, rendered: bool, batch: &mut Batch) {
        let values = &mut batch.values[batch.rows * self.columns.len()..];
        for ((value, &column), tally) in values.iter_mut().zip(self.columns).zip(&mut batch.tallies) {
            let text = unquote(record.raw(column));
            match self.cells.read(&text) {
                Cell::Number(number) => *value = number,
                Cell::Gap(_) if column >= record.width() && !rendered => tally.count_gap(GapKind::Trimmed),
                Cell::Gap(kind) => tally.count_gap(kind),
                Cell::Word => tally.count_word(text.trim_ascii(), record.line),
            }
        }
        batch.ids.extend(self.layout.id.map(|column| record.string(column)));
        batch.rows += 1;
    }
}
