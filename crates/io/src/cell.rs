//! What the text of a data cell means.

use genefill_schema::{Side, beyond_limit, is_marker};
use serde::Serialize;

use crate::number::{Notation, parse_number};

/// Stands for a formula whose result the workbook does not hold.
pub(crate) const UNCALCULATED: &str = "#UNCALCULATED!";

/// Why a cell is a gap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// The cell is empty.
    Blank,
    /// The cell holds `NA`, `NaN` or another usual marker.
    Marker,
    /// The cell holds `-Inf`, the logarithm of 0.
    NegativeInfinity,
    /// The line ends before the cell.
    Trimmed,
    /// The cell holds 0, which the format or the user takes for a gap.
    ZeroByFormat,
    /// The cell holds one of [`ReadOptions::na`](crate::ReadOptions::na).
    NaOption,
    /// The cell holds a word for a value over a limit, such as `Undetermined`.
    OverLimit,
    /// The cell holds a word for a value under its feature's limit, such as `< LOD`.
    UnderLimit,
}

impl GapKind {
    pub(crate) const ALL: [Self; 8] = [
        Self::Blank,
        Self::Marker,
        Self::NegativeInfinity,
        Self::Trimmed,
        Self::ZeroByFormat,
        Self::NaOption,
        Self::OverLimit,
        Self::UnderLimit,
    ];
}

impl std::fmt::Display for GapKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Blank => "blank",
            Self::Marker => "NA or the like",
            Self::NegativeInfinity => "-Inf",
            Self::Trimmed => "trimmed from line ends",
            Self::ZeroByFormat => "zero, a gap in this table",
            Self::NaOption => "named by --na",
            Self::OverLimit => "over the limit",
            Self::UnderLimit => "under the limit",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cell {
    Number(f64),
    Gap(GapKind),
    /// Anything else, `+Inf` included.
    Word,
}

/// Tells numbers, gaps and words apart.
#[derive(Debug, Clone, Default)]
pub(crate) struct CellReader {
    pub notation: Notation,
    pub zero_is_gap: bool,
    tokens: Vec<String>,
    numbers: Vec<f64>,
}

impl CellReader {
    pub fn new(na: &[String], notation: Notation) -> Self {
        let tokens: Vec<String> = na.iter().map(|token| token.trim().to_owned()).collect();
        let number = |token: &String| token.parse().ok().or_else(|| notation.parse_leniently(token.as_bytes()));
        Self { notation, zero_is_gap: false, numbers: tokens.iter().filter_map(number).collect(), tokens }
    }

    /// Reads a cell's text, which has no quotes around it.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Cell {
        match parse_number(text, self.notation.decimal_comma) {
            Some(value) => self.judge(value),
            None => self.read_other(text.trim_ascii()),
        }
    }

    fn read_other(&self, text: &[u8]) -> Cell {
        let is = |token: &str| token.as_bytes().eq_ignore_ascii_case(text);
        if text.is_empty() {
            Cell::Gap(GapKind::Blank)
        } else if is_marker(text) {
            Cell::Gap(GapKind::Marker)
        } else if let Some(side) = beyond_limit(text) {
            Cell::Gap(if side == Side::High { GapKind::OverLimit } else { GapKind::UnderLimit })
        } else if self.tokens.iter().any(|token| is(token)) {
            Cell::Gap(GapKind::NaOption)
        } else {
            self.notation.parse_leniently(text).map_or(Cell::Word, |value| self.judge(value))
        }
    }

    /// Whether the user has named 0 as a gap.
    pub fn names_zero(&self) -> bool {
        self.numbers.contains(&0.0)
    }

    /// Whether a parsed value is an observation.
    #[inline]
    fn is_observed(&self, value: f64) -> bool {
        value.is_finite() && !(self.zero_is_gap && value == 0.0) && !self.numbers.contains(&value)
    }

    #[inline]
    pub fn judge(&self, value: f64) -> Cell {
        match value {
            _ if self.is_observed(value) => Cell::Number(value),
            _ if value.is_nan() => Cell::Gap(GapKind::Marker),
            _ if self.numbers.contains(&value) => Cell::Gap(GapKind::NaOption),
            f64::NEG_INFINITY => Cell::Gap(GapKind::NegativeInfinity),
            f64::INFINITY => Cell::Word,
            _ => Cell::Gap(GapKind::ZeroByFormat),
        }
    }
}
