//! A plain table, whose layout has to be found from its first rows.

mod columns;
mod grid;
mod header;

use grid::Grid;

use super::rows::extent;
use super::structure::{Certainty, Layout};
use crate::cell::CellReader;
use crate::text::Head;
use crate::{Format, ReadOptions, Result};

pub(super) fn layout(head: &Head, cells: &CellReader, options: &ReadOptions) -> Result<Layout> {
    let given = options.header_line.map(|line| line - 1);
    let grid = Grid::new(head, cells, given.unwrap_or(0));
    let top = given.unwrap_or_else(|| grid.under_labels(grid.top_row()));
    let body = grid.rows_from(top + 1);
    let short_header = options.header != Some(false) && grid.is_short_header(top, &body);
    let has_header = match given.map(|_| true).or(options.header) {
        Some(given) => given,
        None => short_header || grid.is_header(top, &body)?,
    };
    let mut layout = Layout { short_header, ..unknown(head, top) };
    if short_header {
        layout.names.insert(0, String::new());
    }
    let widest = body.iter().map(|&row| extent(&head.rows[row])).fold(layout.names.len(), usize::max);
    if has_header {
        layout.preamble = grid.first_data_row(top, options.samples_in_rows);
    } else {
        (layout.header, layout.preamble, layout.names) = (None, top, Vec::new());
    }
    // In a text, a row that is longer than the header has a fault; in a sheet, its columns just lack names.
    if head.rendered || !has_header {
        layout.names.resize(widest, String::new());
    }
    grid.assign_columns(&mut layout, options.samples_in_rows);
    Ok(layout)
}

/// The `index` holds the ids, and is no data.
#[cfg(feature = "polars")]
pub(super) fn frame_layout(head: &Head, index: &[usize], cells: &CellReader, options: &ReadOptions) -> Layout {
    let mut layout = Layout { only_data: true, ..unknown(head, 0) };
    Grid { left: 0, ..Grid::new(head, cells, 0) }.assign_columns(&mut layout, options.samples_in_rows);
    // An index without a name may be no more than the row numbers that a filter left.
    let is_named = |&&column: &&usize| !layout.names[column].starts_with("__index_level_");
    if let Some(&id) = index.iter().find(is_named).or(index.first().filter(|_| layout.id.is_none())) {
        layout.candidates.splice(..0, layout.id.filter(|&id| id == 0));
        layout.id = Some(id);
    }
    layout.candidates.retain(|column| !index.contains(column));
    layout
}

fn unknown(head: &Head, header: usize) -> Layout {
    Layout { certainty: Certainty::None, zeros: None, ..Layout::under_header(Format::Table, head, header) }
}
