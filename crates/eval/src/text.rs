//! Numbers and tables as people read them, shared by the terminal and the reports.

use serde::Serialize;

/// What stands for a number that is undefined.
const BLANK: &str = "-";

/// A number with `decimals` decimals, and no sign if they are all zero.
pub fn fixed(value: f64, decimals: usize) -> String {
    match value.abs() {
        size if size < 0.5 * 0.1f64.powi(decimals as i32) => format!("{size:.decimals$}"),
        ..1e6 => format!("{value:.decimals$}"),
        _ => number(value),
    }
}

/// A number of any size with at least three significant digits.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size.is_nan() => BLANK.into(),
        0.0 => "0".into(),
        size if (1e-4..1e6).contains(&size) => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}

/// A p-value.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "<0.001".into() } else { fixed(p, 3) }
}

/// A share as a percentage, which shows as 0 or 100 only if it is.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".into(),
        percent if percent > 99.95 && percent < 100.0 => ">99.9%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// A count with its thousands set apart.
pub fn count(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", self::count(count / 1000), count % 1000) }
}

/// A count and its noun, such as `2 gaps`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// The size of a matrix.
pub fn shape(features: usize, samples: usize) -> String {
    format!("{} × {}", counted(features, "feature"), counted(samples, "sample"))
}

/// Labels and their values, one pair on each line.
pub fn aligned(facts: &[(String, String)]) -> String {
    let width = facts.iter().map(|fact| fact.0.chars().count()).max().unwrap_or(0);
    facts.iter().map(|(label, value)| format!("{label:width$}  {value}\n")).collect()
}

/// A table whose first column holds names and whose others hold numbers. `Display` aligns it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct TextTable {
    /// The line above it.
    pub title: String,
    /// The names of the columns.
    pub header: Vec<String>,
    /// The cells.
    pub rows: Vec<Vec<String>>,
    /// The lines below it.
    pub notes: Vec<String>,
}

impl TextTable {
    /// A table without rows.
    pub fn new(title: impl Into<String>, header: &[impl AsRef<str>]) -> Self {
        Self {
            title: title.into(),
            header: header.iter().map(|name| name.as_ref().to_owned()).collect(),
            ..Self::default()
        }
    }

    /// The table without the columns in which no number is defined.
    pub(crate) fn without_blank_columns(mut self) -> Self {
        for column in (1..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column] == BLANK) {
                self.rows.iter_mut().chain([&mut self.header]).for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }
}

impl std::fmt::Display for TextTable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lines = || std::iter::once(&self.header).chain(&self.rows);
        let width =
            |column| lines().filter_map(|line| line.get(column)).map(|cell: &String| cell.chars().count()).max();
        let widths: Vec<usize> = (0..self.header.len()).filter_map(width).collect();
        writeln!(formatter, "{}", self.title)?;
        for line in lines().filter(|_| !self.rows.is_empty()) {
            for (column, (cell, width)) in line.iter().zip(&widths).enumerate() {
                if column == 0 { write!(formatter, "  {cell:width$}")? } else { write!(formatter, "  {cell:>width$}")? }
            }
            writeln!(formatter)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "  {note}"))
    }
}
