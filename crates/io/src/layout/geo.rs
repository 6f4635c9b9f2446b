//! A GEO series matrix: metadata lines, then a table between two markers.

use super::rows::{cell, next_filled};
use super::structure::{GEO_TABLE_END, Layout};
use crate::text::Head;
use crate::{Error, Format, Result};

const TABLE_BEGIN: &str = "!series_matrix_table_begin";

fn table_begin(head: &Head) -> Option<usize> {
    head.rows.iter().position(|row| cell(row, 0) == TABLE_BEGIN)
}

pub(super) fn matches(head: &Head) -> bool {
    table_begin(head).is_some()
}

pub(super) fn layout(head: &Head) -> Result<Layout> {
    let header = table_begin(head).and_then(|begin| next_filled(head, begin + 1));
    let header = header.ok_or_else(|| Error::content(format!("no table follows a {TABLE_BEGIN} line")))?;
    let is_end = |index: usize| cell(&head.rows[index], 0) == GEO_TABLE_END;
    if is_end(header) || next_filled(head, header + 1).is_some_and(is_end) {
        return Err(Error::content(
            "the series matrix has an empty table; GEO keeps the values of sequencing series in their supplementary files",
        ));
    }
    Ok(Layout::under_header(Format::Geo, head, header))
}
