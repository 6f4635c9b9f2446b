//! A file paired with the values for its gaps, and the walk over both that every writer takes.

use std::ops::Range;

use genefill_core::Context;

use super::patch::{Entry, Patch};
use crate::arrangement::Parts;
use crate::document::Document;
use crate::layout::Role;
use crate::text::{Chunk, Record};
use crate::{Result, pipeline, source};

type Patches<'a> = Box<dyn Fn(Range<usize>) -> Result<Patch> + Sync + 'a>;

/// What stands in the data cells of an output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Values,
    Mask,
    Deviations,
}

/// A file and the values for its gaps, ready to be written.
pub struct Fill<'a> {
    pub(crate) document: &'a Document,
    pub(crate) patches: Patches<'a>,
    pub(crate) content: Content,
    /// Rows of data and columns of the file to leave out, in ascending order.
    pub(crate) dropped_rows: Vec<usize>,
    pub(crate) dropped_columns: Vec<usize>,
}

/// A chunk of the file with the estimates for its rows.
pub(crate) struct Piece {
    pub chunk: Chunk,
    patch: Patch,
    first_row: usize,
}

/// What to do with a record.
pub(crate) enum Action<'a> {
    Fill(&'a [Entry]),
    Drop,
    Pass(Role),
}

impl<'a> Fill<'a> {
    pub(crate) fn new(document: &'a Document, patches: Patches<'a>) -> Self {
        Self { document, patches, content: Content::Values, dropped_rows: Vec::new(), dropped_columns: Vec::new() }
    }

    /// Leaves out the features and samples at these positions in the matrix.
    pub fn without(mut self, features: &[usize], samples: &[usize]) -> Self {
        let (rows, columns) = match Parts::of(self.document) {
            Some(parts) => parts.in_file(features, samples),
            None if self.document.description.samples_in_rows => (samples.to_vec(), features.to_vec()),
            None => (features.to_vec(), samples.to_vec()),
        };
        self.dropped_rows = rows.iter().copied().filter(|&row| row < self.document.rows).collect();
        self.dropped_columns =
            columns.iter().filter_map(|&column| self.document.columns.get(column).copied()).collect();
        for dropped in [&mut self.dropped_rows, &mut self.dropped_columns] {
            dropped.sort_unstable();
            dropped.dedup();
        }
        self
    }

    /// A plain table of the ids and the data columns, with 1 where a gap gets a value and 0 elsewhere.
    pub fn mask(self) -> Self {
        Self { content: Content::Mask, ..self }
    }

    /// A plain table of the ids and the data columns, with the values in the gaps and 0 where observed.
    pub fn deviations(self) -> Self {
        Self { content: Content::Deviations, ..self }
    }

    /// Does `work` on the file's chunks in parallel, and gives the results to `consume` in order.
    pub(crate) fn for_each_piece<T: Send>(
        &self,
        context: &Context,
        work: &(dyn Fn(&Piece) -> Result<T> + Sync),
        consume: &mut dyn FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let stage = context.stage("writing", self.document.chunk_rows.len());
        let (mut counts, mut next_row) = (self.document.chunk_rows.iter(), 0);
        let mut numbered = self.document.input.chunks()?.map(|chunk| {
            let rows = next_row..next_row + counts.next().ok_or_else(source::changed)?;
            next_row = rows.end;
            Ok((chunk?, rows))
        });
        pipeline::run(
            self.document.input.options.memory,
            &mut numbered,
            &|(chunk, rows)| work(&Piece { chunk, first_row: rows.start, patch: (self.patches)(rows)? }),
            &mut |result| {
                consume(result)?;
                Ok(stage.advance(1)?)
            },
        )
    }

    /// Calls `visit` with each record of a piece and what becomes of it.
    pub(crate) fn for_each_record(
        &self,
        piece: &Piece,
        visit: &mut dyn FnMut(&Record, Action) -> Result<()>,
    ) -> Result<()> {
        let (mut records, mut row) = (piece.chunk.records(), 0);
        while let Some(record) = records.next() {
            let role = self.document.input.layout.role(&record);
            let action = match role {
                Role::Data if row == piece.patch.rows() => return Err(source::changed()),
                Role::Data if self.dropped_rows.binary_search(&(piece.first_row + row)).is_ok() => Action::Drop,
                Role::Data => Action::Fill(piece.patch.row(row)),
                role => Action::Pass(role),
            };
            row += usize::from(role == Role::Data);
            visit(&record, action)?;
        }
        Ok(())
    }
}
