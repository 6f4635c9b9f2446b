//! Which rows and columns of a table are data, format by format.

mod cluster;
mod gct;
mod geo;
mod rows;
mod selection;
mod structure;
mod table;
mod vendor;

pub(crate) use gct::resize as resize_gct;
use rows::extent;
pub(crate) use selection::option_for;
pub(crate) use structure::{Certainty, Layout, Role};

use crate::cell::CellReader;
use crate::text::Head;
use crate::{Error, Format, ReadOptions, Result};

impl Layout {
    pub fn detect(head: &Head, cells: &CellReader, options: &ReadOptions) -> Result<Self> {
        if head.rows.iter().all(|row| extent(row) == 0) {
            return Err(Error::content("the file is empty"));
        }
        if options
            .header_line
            .is_some_and(|line| head.rows.get(line.wrapping_sub(1)).is_none_or(|row| extent(row) == 0))
        {
            return Err(Error::option("--header-line: that line is blank, or lies beyond the file's end"));
        }
        let format = options.format.filter(|format| format.is_text());
        let layout = match format {
            Some(Format::Gct) => gct::layout(head)?,
            None if gct::matches(head) => gct::layout(head)?,
            Some(Format::Geo) => geo::layout(head)?,
            None if geo::matches(head) => geo::layout(head)?,
            Some(Format::Pcl | Format::Cdt) => cluster::layout(head),
            None if cluster::matches(head) => cluster::layout(head),
            _ => vendor::known_or(head, cells, options, &|options| table::layout(head, cells, options))?,
        };
        layout.finish(head, cells, options)
    }

    /// The layout of a data frame, whose head starts with its column names. Some columns may be its `index`.
    #[cfg(feature = "polars")]
    pub fn of_frame(head: &Head, index: &[usize], cells: &CellReader, options: &ReadOptions) -> Result<Self> {
        let options = &ReadOptions { header_line: Some(1), ..options.clone() };
        let plain = |options: &ReadOptions| Ok(table::frame_layout(head, index, cells, options));
        let layout = vendor::known_or(head, cells, options, &plain)?;
        Self { only_data: true, preamble: 1, ..layout }.finish(head, cells, options)
    }

    fn finish(mut self, head: &Head, cells: &CellReader, options: &ReadOptions) -> Result<Self> {
        self.samples_in_rows |= options.samples_in_rows;
        self.parts.retain(|_| !options.samples_in_rows);
        self.zeros = options.zeros.or(self.zeros);
        if !options.columns.is_empty() && self.long.is_none() {
            self.choose(selection::select(&options.columns, &self.names)?);
        }
        self.note_first_rows(head, cells);
        self.looks_long = self.certainty == Certainty::None && vendor::looks_long(&self, head);
        Ok(self)
    }
}
