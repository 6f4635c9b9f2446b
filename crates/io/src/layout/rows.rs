//! Looks at the first rows of a table.

use crate::text::Head;

/// The number of cells up to the last that is not blank.
pub(super) fn extent(row: &[String]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

pub(super) fn cell(row: &[String], column: usize) -> &str {
    row.get(column).map_or("", String::as_str)
}

/// The index of the first row from `start` on that is not blank.
pub(super) fn next_filled(head: &Head, start: usize) -> Option<usize> {
    (start..head.rows.len()).find(|&index| extent(&head.rows[index]) > 0)
}
