//! What marks a gap.

use std::str::FromStr;

use crate::profile::quantile;

const MARKERS: [&str; 9] = ["NA", "NaN", "N/A", "#N/A", "<NA>", "null", "None", "Filtered", "?"];

/// Words for a value beyond a limit: those of qPCR instruments, and then of Biocrates' MetIDQ.
const LIMIT_WORDS: [(&str, Side); 6] = [
    ("Undetermined", Side::High),
    ("No Ct", Side::High),
    ("No Cq", Side::High),
    ("< LOD", Side::LowForFeature),
    ("<LOD", Side::LowForFeature),
    ("< LLOQ", Side::LowForFeature),
];

/// Fewer values than this cannot show that zeros stand apart.
const FEWEST_VALUES: usize = 20;

/// Counts run down to 1, and ratios and their logarithms to nearly 0. Intensities start above the
/// first of these. Their logarithms start above the second, and further from 0 than from their median.
const LEAST_INTENSITY: f64 = 30.0;
const LEAST_LOG_INTENSITY: f64 = 3.0;

/// Where the values lie that a word stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Over a limit, such as the last cycle.
    High,
    /// Under their feature's own limit.
    LowForFeature,
}

/// What 0 means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zeros {
    /// That nothing was measured.
    Gap,
    /// A measured value.
    Value,
}

impl Zeros {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 2] = [("gap", Self::Gap), ("value", Self::Value)];
}

impl FromStr for Zeros {
    type Err = crate::Problem;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::NAMES.iter().find(|choice| choice.0 == text);
        found
            .map(|choice| choice.1)
            .ok_or_else(|| crate::Problem::Setting(format!("zeros: `{text}` is not `gap` or `value`")))
    }
}

/// Whether a cell's text is a usual mark of a gap.
#[inline]
pub fn is_marker(text: &[u8]) -> bool {
    MARKERS.iter().any(|marker| marker.as_bytes().eq_ignore_ascii_case(text))
}

/// The side of the limit, if a cell's text stands for a value beyond one.
pub fn beyond_limit(text: &[u8]) -> Option<Side> {
    LIMIT_WORDS.iter().find(|word| word.0.as_bytes().eq_ignore_ascii_case(text)).map(|word| word.1)
}

/// If zeros would stand far apart from these `values`, the least of the others.
pub fn zeros_stand_apart(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (zeros, mut others): (Vec<f64>, Vec<f64>) =
        values.filter(|value| value.is_finite()).partition(|&value| value == 0.0);
    others.sort_by(f64::total_cmp);
    let least = *others.first().filter(|_| others.len() >= FEWEST_VALUES)?;
    // Among logarithms, a 0 too rare to be among these values is that of an intensity of 1.
    let are_logarithms = !zeros.is_empty() && least >= LEAST_LOG_INTENSITY.max(0.5 * quantile(&others, 0.5));
    (least >= LEAST_INTENSITY || are_logarithms).then_some(least)
}

/// Whether a cell says something in words, or with MaxQuant's flag `+`. Numbers, lists of them and
/// marks of a gap do not.
pub fn is_in_words(cell: &str) -> bool {
    let is_number = || cell == "NA" || cell.split(';').all(|part| part.is_empty() || part.parse::<f64>().is_ok());
    cell.chars().any(|letter| letter.is_alphabetic() || letter == '+') && !is_number()
}
