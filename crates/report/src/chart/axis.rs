//! An axis's range and labels.

use std::ops::Range;

const LONGEST_NAME: usize = 22;

/// One axis of a [`Chart`](crate::Chart).
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Axis {
    pub(super) label: String,
    pub(super) names: Vec<String>,
    from_zero: bool,
    range: Option<Range<f64>>,
}

impl Axis {
    /// An axis of numbers that covers the data.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// An axis of numbers that starts at zero.
    pub fn from_zero(label: impl Into<String>) -> Self {
        Self { from_zero: true, ..Self::new(label) }
    }

    /// An axis of numbers over exactly this range.
    pub fn over(label: impl Into<String>, range: Range<f64>) -> Self {
        Self { range: Some(range), ..Self::new(label) }
    }

    /// A horizontal axis with these names at 0, 1, 2, ….
    pub fn named(label: impl Into<String>, names: Vec<String>) -> Self {
        let range = -0.5..names.len() as f64 - 0.5;
        Self { names: names.iter().map(|name| shortened(name)).collect(), ..Self::over(label, range) }
    }

    /// The span that shows `values`.
    pub(super) fn span(&self, values: impl Iterator<Item = f64>) -> Span {
        let start = if self.from_zero { (0.0, 0.0) } else { (f64::INFINITY, f64::NEG_INFINITY) };
        let (low, high) = match &self.range {
            Some(range) => (range.start, range.end),
            None => values.fold(start, |(low, high), value| (low.min(value), high.max(value))),
        };
        let size = low.abs().max(high.abs());
        if !size.is_normal() {
            return Span { range: 0.0..1.0, unit: 1.0 };
        }
        let unit = if (1e-3..1e7).contains(&size) { 1.0 } else { 10f64.powf(size.log10().floor()) };
        let (low, high) = (low / unit, high / unit);
        let margin = match high - low {
            width if width < 1e-6 * size / unit => 0.1 * (size / unit),
            _ if self.range.is_some() => 0.0,
            width => 0.05 * width,
        };
        Span { range: if self.from_zero && low == 0.0 { 0.0 } else { low - margin }..high + margin, unit }
    }
}

/// An axis's range in multiples of a power of ten, because plotters fails at extreme magnitudes.
pub(super) struct Span {
    pub(super) range: Range<f64>,
    unit: f64,
}

impl Span {
    /// Where a value is drawn.
    pub(super) fn place(&self, value: f64) -> f64 {
        value / self.unit
    }

    /// The label of a tick, without rounding noise.
    pub(super) fn label(&self, place: f64) -> String {
        let digits = (place * 1e9).round() / 1e9 + 0.0;
        if self.unit == 1.0 || digits == 0.0 {
            digits.to_string()
        } else {
            format!("{digits}e{:.0}", self.unit.log10())
        }
    }
}

/// The name without control characters, and without its middle if it is long: the names of
/// samples often differ only at one end.
pub(crate) fn shortened(name: &str) -> String {
    let letters: Vec<char> = name.chars().filter(|letter| !letter.is_control()).collect();
    if letters.len() <= LONGEST_NAME {
        return letters.into_iter().collect();
    }
    letters[..LONGEST_NAME / 3].iter().chain(&['…']).chain(&letters[letters.len() - 2 * LONGEST_NAME / 3..]).collect()
}
