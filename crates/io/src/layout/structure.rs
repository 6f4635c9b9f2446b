//! The places of a table's header, ids and data, whatever its format.

use genefill_schema::names::is_footer;
use genefill_schema::{Long, Zeros};

use super::rows::{cell, extent};
use crate::Format;
use crate::cell::{Cell, CellReader};
use crate::number::{NumberStyle, significant_digits};
use crate::text::{Head, Record, unquote};

/// The line that closes the table of a GEO series matrix.
pub(super) const GEO_TABLE_END: &str = "!series_matrix_table_end";

const FEWEST_SPACES_IN_A_NOTE: usize = 3;

#[derive(Debug, Clone)]
pub(crate) struct Layout {
    pub format: Format,
    /// The index of the record with the column names.
    pub header: Option<usize>,
    /// Whether the header has no field above the ids, as R writes it.
    pub short_header: bool,
    /// How many records stand above the first row of data.
    pub preamble: usize,
    /// One name for each column.
    pub names: Vec<String>,
    pub id: Option<usize>,
    /// The columns that may hold data, in ascending order.
    pub candidates: Vec<usize>,
    pub certainty: Certainty,
    /// The candidates part after part, if each row holds several features.
    pub parts: Vec<Vec<usize>>,
    /// What 0 means, if the format or the user settles that.
    pub zeros: Option<Zeros>,
    pub samples_in_rows: bool,
    /// How to pivot the table, if it is a long one.
    pub long: Option<Long>,
    /// Whether its first rows look like those of a long table that is not known.
    pub looks_long: bool,
    /// The first cell of each row of data, where one file holds several tables.
    pub(super) row_tag: Option<&'static str>,
    /// The first line after the table, where other tables follow.
    pub end_line: u64,
    pub declared_rows: Option<usize>,
    /// For each column, whether its first rows hold numbers.
    pub(super) numeric: Vec<bool>,
    /// For each column, whether its first rows hold nothing.
    pub blank: Vec<bool>,
    /// The labels of the rows between the header and the data.
    pub annotation_rows: Vec<String>,
    /// The significant digits of an estimate: as many as the observed values have, or more.
    pub digits: usize,
    /// Whether every record is a row of data, as in a data frame.
    pub(super) only_data: bool,
}

/// How much is known of the candidates.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Certainty {
    /// The format or the user says that each is data.
    All,
    /// Those that hold numbers are.
    Numbers,
    /// Their names and values have to show it.
    None,
}

/// What a record below the preamble is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Data,
    /// A row that sums up or describes the columns.
    Margin,
    TableEnd,
    /// A blank line or a comment.
    Other,
}

impl Layout {
    /// A table under the header at `index`, with ids first and data in all other columns.
    pub(super) fn under_header(format: Format, head: &Head, index: usize) -> Self {
        let names = head.rows[index].clone();
        Self {
            format,
            header: Some(index),
            short_header: false,
            preamble: index + 1,
            id: Some(0),
            candidates: (1..names.len()).filter(|&column| column < extent(&names)).collect(),
            names,
            certainty: Certainty::All,
            parts: Vec::new(),
            zeros: Some(Zeros::Value),
            samples_in_rows: false,
            long: None,
            looks_long: false,
            row_tag: None,
            end_line: u64::MAX,
            declared_rows: None,
            numeric: Vec::new(),
            blank: Vec::new(),
            annotation_rows: Vec::new(),
            digits: NumberStyle::FEWEST_DIGITS,
            only_data: false,
        }
    }

    pub(super) fn note_first_rows(&mut self, head: &Head, cells: &CellReader) {
        let (above, body) = head.rows.split_at(self.preamble.min(head.rows.len()));
        let labels = above.iter().skip(self.header.map_or(usize::MAX, |header| header + 1));
        self.annotation_rows = labels.filter_map(|row| row.iter().find(|text| !text.is_empty())).cloned().collect();
        let body = body.iter().filter(|row| self.row_tag.is_none_or(|tag| cell(row, 0) == tag));
        let width = self.names.len();
        let (mut balance, mut digits) = (vec![0; width], vec![0; width]);
        self.blank = vec![true; width];
        for (column, text) in body.flat_map(|row| row.iter().take(width).enumerate()) {
            self.blank[column] &= text.is_empty();
            match cells.read(text.as_bytes()) {
                Cell::Number(_) => {
                    balance[column] += 1;
                    digits[column] = significant_digits(text).max(digits[column]);
                }
                Cell::Word => balance[column] -= 1,
                Cell::Gap(_) => {}
            }
        }
        self.numeric = balance.into_iter().map(|balance| balance > 0).collect();
        self.digits = self.candidates.iter().map(|&column| digits[column]).fold(self.digits, usize::max);
    }

    /// About how many columns hold data.
    pub fn likely_columns(&self) -> usize {
        self.candidates.iter().filter(|&&column| self.certainty == Certainty::All || self.numeric[column]).count()
    }

    /// Whether a column that is not data holds numbers all the same.
    pub fn is_numeric_annotation(&self, column: usize) -> bool {
        self.numeric[column] && Some(column) != self.id
    }

    /// A column's name, or its position if it has none.
    pub fn label(&self, column: usize) -> String {
        if self.names[column].is_empty() { format!("column {}", column + 1) } else { self.names[column].clone() }
    }

    pub(super) fn choose(&mut self, columns: Vec<usize>) {
        let is_free = |column: &usize| columns.binary_search(column).is_err();
        self.id = self.id.filter(is_free).or_else(|| self.id.and((0..self.names.len()).find(is_free)));
        self.candidates = columns;
        self.certainty = Certainty::All;
        self.parts.clear();
    }

    /// In the matrix of a long table, the first column has the ids and every row is a feature.
    pub fn settle_as_pivot(&mut self) {
        self.id = Some(0);
        self.preamble = 1;
        self.only_data = true;
        self.annotation_rows.clear();
    }

    pub fn role(&self, record: &Record) -> Role {
        if self.only_data {
            return Role::Data;
        }
        let Some(first) = (0..record.width()).find(|&column| !record.is_blank(column)) else { return Role::Other };
        let text = unquote(record.raw(first));
        if record.line >= self.end_line || self.row_tag.is_some_and(|tag| tag.as_bytes() != text.trim_ascii()) {
            return Role::Other;
        }
        let is_table = matches!(self.format, Format::Table | Format::Vendor(_));
        let needs_id = matches!(self.format, Format::Vendor(vendor) if vendor.samples_in_rows);
        let stands_alone = || (first + 1..record.width()).all(|column| record.is_blank(column));
        match text.trim_ascii() {
            text if text == GEO_TABLE_END.as_bytes() => Role::TableEnd,
            b"```" => Role::Other,
            [b'#', b' ', ..] if record.width() < self.names.len() => Role::Other,
            [b'#' | b'!', ..] if first == 0 && self.declared_rows.is_none() && stands_alone() => Role::Other,
            text if is_table && record.width() == 1 && self.names.len() > 2 && is_note(text) => Role::Other,
            _ if needs_id && self.id.is_some_and(|id| record.is_blank(id)) => Role::Margin,
            text if is_table && str::from_utf8(text).is_ok_and(|label| is_footer(label, self.samples_in_rows)) => {
                Role::Margin
            }
            _ => Role::Data,
        }
    }
}

/// Whether a line's one cell is a sentence.
fn is_note(text: &[u8]) -> bool {
    text.iter().filter(|&&byte| byte == b' ').count() >= FEWEST_SPACES_IN_A_NOTE
}
