//! What a run of rows holds, and the verdict on each column once all rows are seen.

use crate::cell::{GapKind, UNCALCULATED};
use crate::error::excerpt;
use crate::number::{parse_number, resembles_number};
use crate::{Error, Result};

/// A column with fewer than one number to this many words is text.
const WORDS_PER_NUMBER_IN_TEXT: u64 = 4;

/// Consecutive rows of the columns that may hold data.
pub(crate) struct Batch {
    pub rows: usize,
    /// Row by row; NaN for a gap or a word.
    pub values: Vec<f64>,
    /// Empty if the table has no id column.
    pub ids: Vec<String>,
    pub tallies: Vec<Tally>,
    pub shape: Shape,
}

impl Batch {
    pub fn new(width: usize, values: Vec<f64>) -> Self {
        let tallies = vec![Tally::default(); width];
        Self { rows: 0, values, ids: Vec::new(), tallies, shape: Shape::default() }
    }
}

/// Signs of a file that is cut off, and rows that are not data.
#[derive(Debug, Clone, Default)]
pub(crate) struct Shape {
    pub short_rows: usize,
    /// The last line, if it is short and has no line end.
    pub unfinished_line: Option<u64>,
    pub has_table_end: bool,
    /// The labels of the rows that sum up or describe the columns.
    pub margins: Vec<String>,
}

impl Shape {
    pub fn absorb(&mut self, later: &Self) {
        self.short_rows += later.short_rows;
        self.unfinished_line = later.unfinished_line;
        self.has_table_end |= later.has_table_end;
        self.margins.extend_from_slice(&later.margins);
    }
}

/// The cells of one column that are not numbers.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tally {
    pub gaps: [u32; GapKind::ALL.len()],
    words: Option<Box<Words>>,
}

#[derive(Debug, Clone)]
struct Words {
    count: u64,
    resembling_numbers: u64,
    all_equal: bool,
    first: Vec<u8>,
    first_line: u64,
}

/// What a column turned out to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Content {
    Numbers,
    Text,
    Nothing,
}

impl Tally {
    #[inline]
    pub fn count_gap(&mut self, kind: GapKind) {
        self.gaps[kind as usize] += 1;
    }

    pub fn count_word(&mut self, word: &[u8], line: u64) {
        let first = || Words { count: 0, resembling_numbers: 0, all_equal: true, first: word.into(), first_line: line };
        let words = self.words.get_or_insert_with(|| Box::new(first()));
        words.count += 1;
        words.resembling_numbers += u64::from(resembles_number(word));
        words.all_equal &= words.first == word;
    }

    pub fn has_words(&self) -> bool {
        self.words.is_some()
    }

    pub fn absorb(&mut self, later: Self) {
        self.gaps.iter_mut().zip(later.gaps).for_each(|(sum, count)| *sum = sum.saturating_add(count));
        match (&mut self.words, later.words) {
            (Some(words), Some(later)) => {
                words.count += later.count;
                words.resembling_numbers += later.resembling_numbers;
                words.all_equal &= later.all_equal && words.first == later.first;
            }
            (words @ None, later) => *words = later,
            (_, None) => {}
        }
    }

    /// Judges a column of `rows` cells. Words among numbers are an error, as is any word in a column
    /// that `must_be_data`.
    pub fn content(&self, rows: usize, must_be_data: bool) -> Result<Content> {
        let present = rows as u64 - self.gaps.iter().map(|&count| u64::from(count)).sum::<u64>();
        let Some(words) = &self.words else {
            return Ok(if present > 0 || must_be_data { Content::Numbers } else { Content::Nothing });
        };
        let other_words = words.count - words.resembling_numbers;
        let mostly_words = (present - other_words) * WORDS_PER_NUMBER_IN_TEXT < other_words;
        // One word over and over among numbers, such as `n.d.`, is a marker for gaps.
        let has_marker = words.all_equal && present > words.count;
        if mostly_words && !has_marker && !must_be_data {
            Ok(Content::Text)
        } else {
            Err(not_a_number(&words.first).at_line(words.first_line))
        }
    }
}

/// The error for a word where a number should be.
pub(crate) fn not_a_number(text: &[u8]) -> Error {
    let word = excerpt(&String::from_utf8_lossy(text));
    let problem = match [false, true].map(|comma| parse_number(text, comma)) {
        [Some(f64::INFINITY), _] => {
            format!("`{word}` is infinite; correct it, or make it a gap with --na '{word}'")
        }
        [Some(_), None] | [None, Some(_)] => format!(
            "`{word}` has another decimal mark than the rest of the table; correct it, or name the mark with --decimal"
        ),
        _ if word == UNCALCULATED => {
            "the workbook holds no result for this formula; open it in a spreadsheet program and save it".to_owned()
        }
        _ if resembles_number(text) && !word.starts_with('#') => format!(
            "`{word}` is not a plain number; remove units and signs, \
                 make it a gap with --na, or choose the data columns with --columns"
        ),
        _ => format!(
            "`{word}` is not a number; correct it, make it a gap with --na '{word}', \
                 or choose the data columns with --columns"
        ),
    };
    Error::content(problem)
}
