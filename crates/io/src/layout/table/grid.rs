//! The first rows of a plain table, with each cell read.

use crate::cell::{Cell, CellReader};
use crate::layout::rows::{cell, extent};
use crate::text::Head;

/// So many numbers in order are a scale, such as times or masses, and not measurements.
const SHORTEST_SCALE: usize = 6;

/// The head with each cell read.
pub(super) struct Grid<'a> {
    pub head: &'a Head,
    pub cells: Vec<Vec<Cell>>,
    /// The first column that is not blank throughout.
    pub left: usize,
    /// The columns right of it that hold numbers in the lower rows.
    pub numeric: Vec<usize>,
}

/// Some cells, sorted by kind.
#[derive(Default)]
pub(super) struct Mix {
    pub numbers: Vec<f64>,
    pub words: usize,
    pub gaps: usize,
}

impl FromIterator<Option<Cell>> for Mix {
    fn from_iter<I: IntoIterator<Item = Option<Cell>>>(cells: I) -> Self {
        let mut mix = Self::default();
        for cell in cells {
            match cell {
                Some(Cell::Number(number)) => mix.numbers.push(number),
                Some(Cell::Word) => mix.words += 1,
                _ => mix.gaps += 1,
            }
        }
        mix
    }
}

impl Mix {
    pub fn is_whole(&self) -> bool {
        self.numbers.iter().all(|number| number.fract() == 0.0)
    }

    pub fn is_scale(&self) -> bool {
        let in_order = self.numbers.is_sorted_by(|a, b| a < b) || self.numbers.is_sorted_by(|a, b| a > b);
        self.gaps == 0 && self.numbers.len() >= SHORTEST_SCALE && in_order
    }

    pub fn is_distinct(&self) -> bool {
        let mut sorted = self.numbers.clone();
        sorted.sort_by(f64::total_cmp);
        self.gaps == 0 && sorted.is_sorted_by(|a, b| a < b)
    }

    /// Whether the cells number the rows, as R and pandas do.
    pub fn is_counter(&self) -> bool {
        let counts_from =
            |first: u32| self.numbers.iter().zip(first..).all(|(&number, count)| number == f64::from(count));
        self.words + self.gaps == 0 && (counts_from(0) || counts_from(1))
    }
}

impl<'a> Grid<'a> {
    /// For a table that starts no earlier than the row `first`.
    pub fn new(head: &'a Head, reader: &CellReader, first: usize) -> Self {
        // The user's gap tokens are left out: under `--na 0`, a time of 0 is still a column's name.
        let plain = CellReader::new(&[], reader.notation);
        let read = |text: &String| match plain.read(text.as_bytes()) {
            Cell::Word => reader.read(text.as_bytes()),
            cell => cell,
        };
        let cells = head.rows.iter().map(|row| row.iter().map(read).collect()).collect();
        let mut grid = Self { head, cells, left: 0, numeric: Vec::new() };
        let rows = grid.rows_from(first);
        let lower = &rows[rows.len() / 2..];
        let first_filled = |&row: &usize| head.rows[row].iter().position(|text| !text.is_empty());
        grid.left = lower.iter().filter_map(first_filled).min().unwrap_or(0);
        let width = lower.iter().map(|&row| extent(&head.rows[row])).max().unwrap_or(0);
        let holds_numbers = |&column: &usize| {
            let mix = grid.down(column, lower);
            mix.numbers.len() > mix.words
        };
        grid.numeric = (grid.left + 1..width).filter(holds_numbers).collect();
        grid
    }

    pub fn is_comment(&self, row: usize) -> bool {
        cell(&self.head.rows[row], 0).starts_with(['#', '!'])
    }

    /// The rows from `start` on, without blank lines and comments.
    pub fn rows_from(&self, start: usize) -> Vec<usize> {
        (start..self.cells.len()).filter(|&row| extent(&self.head.rows[row]) > 0 && !self.is_comment(row)).collect()
    }

    pub fn down(&self, column: usize, rows: &[usize]) -> Mix {
        rows.iter().map(|&row| self.cells[row].get(column).copied()).collect()
    }

    pub fn across(&self, row: usize) -> Mix {
        self.numeric.iter().map(|&column| self.cells[row].get(column).copied()).collect()
    }
}
