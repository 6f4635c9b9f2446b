//! Finds the header among title lines, and the rows under it that are not data.

use std::collections::HashSet;

use genefill_schema::names;

use super::grid::Grid;
use crate::cell::Cell;
use crate::layout::rows::{cell, extent, next_filled};
use crate::{Error, Result};

impl Grid<'_> {
    /// The table's first row: the first that reaches over most of the numeric columns, unlike a title.
    pub fn top_row(&self) -> usize {
        let spans_table = |&row: &usize| {
            let texts = &self.head.rows[row];
            let covered =
                |shift: usize| self.numeric.iter().filter(|&&column| !cell(texts, column - shift).is_empty()).count();
            let filled = texts.iter().filter(|text| !text.is_empty()).count();
            let is_sparse_data =
                self.across(row).numbers.len() + 1 == filled && filled > 1 && self.is_as_wide_as_next(row);
            let is_r_header = self.numeric.len() > 1 && filled == texts.len() && covered(1) == self.numeric.len();
            2 * covered(0) > self.numeric.len()
                || is_r_header
                || is_sparse_data
                || (self.numeric.is_empty() && filled > 1)
        };
        let first = self.rows_from(0).into_iter().find(spans_table);
        // Some programs write their header as a comment: `#gene  s1  s2`.
        let commented = (0..first.unwrap_or(self.cells.len())).rfind(|row| self.is_comment(*row) && spans_table(row));
        match (commented, first) {
            (Some(comment), Some(first)) if self.across(first).words == 0 && self.is_as_wide_as_next(comment) => {
                comment
            }
            _ => first.or(commented).or_else(|| next_filled(self.head, 0)).unwrap_or(0),
        }
    }

    /// The header, if the table's `top` rows only label its samples and leave the other columns blank.
    pub fn under_labels(&self, top: usize) -> usize {
        let is_blank =
            |row: usize, column: usize| !matches!(self.cells[row].get(column), Some(Cell::Word | Cell::Number(_)));
        let Some(first) = self.rows_from(top).into_iter().find(|&row| !is_blank(row, self.left)) else { return top };
        let distinct = |row: usize| {
            HashSet::<&str>::from_iter(self.numeric.iter().map(|&column| cell(&self.head.rows[row], column))).len()
        };
        let mix = self.across(first);
        let names_columns = mix.words > 0 && mix.words >= mix.numbers.len() && distinct(first) >= distinct(top);
        let names_more = (self.left..self.cells[first].len())
            .filter(|&column| is_blank(top, column) && self.cells[first][column] == Cell::Word)
            .count()
            > 1;
        if names_columns && names_more { first } else { top }
    }

    /// Whether the row after `row` has as many fields and holds numbers, so that no header comes between.
    fn is_as_wide_as_next(&self, row: usize) -> bool {
        next_filled(self.head, row + 1).is_some_and(|next| {
            let mix = self.across(next);
            self.cells[next].len() == self.cells[row].len() && mix.words == 0 && !mix.numbers.is_empty()
        })
    }

    pub fn is_short_header(&self, top: usize, body: &[usize]) -> bool {
        let width = self.head.rows[top].len() + 1;
        let longer = || body.iter().map(|&row| &self.head.rows[row]).filter(|row| row.len() == width);
        // With a name above the ids, or in a sheet with notes beside it, a name is missing at the right instead.
        let names_ids = self.head.rows[top][0].is_empty() || names::is_id(&self.head.rows[top][0]);
        let has_side_notes = self.head.rendered && self.numeric.last() != Some(&(width - 1));
        2 * longer().count() > body.len()
            && longer().any(|row| extent(row) == width)
            && !has_side_notes
            && !(names_ids && self.down(1, body).words == 0)
    }

    /// Whether the top row names the columns. Samples are often named by numbers.
    pub fn is_header(&self, top: usize, body: &[usize]) -> Result<bool> {
        let (corner, mix) = (cell(&self.head.rows[top], self.left), self.across(top));
        let corner_is_name = self.cells[top].get(self.left) == Some(&Cell::Word)
            && !body.is_empty()
            && self.down(self.left, body).words == 0;
        if self.numeric.is_empty() || self.is_comment(top) || names::is_id(corner) || corner_is_name {
            return Ok(true);
        }
        if mix.words > 0 {
            return Ok(mix.words >= mix.numbers.len() || mix.is_whole() || mix.is_distinct());
        }
        let whole_rows = body.iter().filter(|&&row| self.across(row).is_whole()).count();
        let stands_out = mix.gaps == 0 && mix.is_whole() && 2 * whole_rows < body.len();
        let counts_columns = mix.is_distinct() && mix.is_whole();
        let lacks_id = corner.is_empty() && (counts_columns || self.down(self.left, body).numbers.is_empty());
        if mix.is_scale() || stands_out || lacks_id {
            return Ok(true);
        }
        let rises = mix.gaps == 0
            && mix.numbers.len() > 2
            && mix.numbers.is_sorted()
            && mix.numbers.first() < mix.numbers.last();
        if !(counts_columns || rises) {
            return Ok(false);
        }
        let problem = "these numbers may be column names or data; say which with --header yes or --header no";
        Err(Error::content(problem).at_line(top as u64 + 1))
    }

    /// Skips rows under the header that describe the columns, such as groups or units.
    pub fn first_data_row(&self, header: usize, samples_in_rows: bool) -> usize {
        let describes = |&row: &usize| {
            let (label, mix) = (cell(&self.head.rows[row], self.left), self.across(row));
            let all_words = mix.numbers.is_empty() && mix.words > 1 && 2 * mix.words > self.numeric.len();
            all_words
                || (samples_in_rows && label.is_empty() && self.down(self.left, &self.rows_from(row)).words > 0)
                || label.starts_with("#!")
                || (!samples_in_rows && mix.is_whole() && names::describes_samples(label))
        };
        let filled = (header + 1..self.cells.len()).filter(|&row| extent(&self.head.rows[row]) > 0);
        filled.take_while(describes).last().unwrap_or(header) + 1
    }
}
