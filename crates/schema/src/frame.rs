//! All the rules at once, for a data frame.

use crate::{
    Choices, Header, Long, Numbers, Side, Vendor, Zeros, beyond_limit, is_marker, looks_long, names, samples_among,
    zeros_stand_apart,
};

/// A message lists this many choices, each by this many names at most.
const MOST_CHOICES: usize = 6;
const MOST_NAMES: usize = 12;

/// A column's cells in the [judged rows](crate::judged_step).
#[derive(Debug, Clone, PartialEq)]
pub enum Cells {
    /// Numbers, with NaN for a gap.
    Numbers(Vec<f64>),
    /// Texts, which are empty for a gap.
    Texts(Vec<String>),
    /// Anything else, such as dates.
    Other,
}

/// One column of a [`Frame`].
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// Its cells.
    pub cells: Cells,
}

/// A data frame with features in rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    /// Its columns.
    pub columns: Vec<Column>,
    /// Whether the rows have labels outside them.
    pub has_index: bool,
}

/// What the user said of a frame.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Request {
    /// The samples.
    pub columns: Option<Vec<usize>>,
    /// What 0 means.
    pub zeros: Option<Zeros>,
    /// The names of a long table's columns for the feature, the sample and the value; else empty.
    pub long: Vec<String>,
}

/// How to read a frame.
#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    /// It is a matrix beside annotations.
    Wide {
        /// The columns of the samples; with several parts, part after part.
        samples: Vec<usize>,
        /// How many features each row holds.
        parts: usize,
        /// The column of the ids, if a vendor has one.
        id: Option<usize>,
        /// Whether 0 is a gap.
        zero_is_gap: bool,
        /// The error to raise if some sample has a 0.
        if_zeros: Option<Problem>,
    },
    /// It has a row for each measurement.
    Long(Long),
}

/// Why a table cannot be read as it is. The words are those for a data frame.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Problem {
    /// An option is wrong.
    #[error("{0}")]
    Setting(String),
    /// No column holds measurements.
    #[error("the frame has no column of numbers that are measurements; name the samples in `columns`")]
    NoSamples,
    /// Several sets of columns may be the samples.
    #[error(
        "the columns of numbers are not all one kind of quantity; name the samples in `columns`, such as one of these:{0}"
    )]
    Choices(String),
    /// It seems to be an unknown long table.
    #[error("the frame seems to have a row for each measurement; name its feature, sample and value columns in `long`")]
    Long,
    /// Zeros stand apart from all other values, of which this is the least.
    #[error(
        "0 stands far apart from the other values, which start near {0}; say what it means with `zeros`: \"gap\" or \"value\""
    )]
    Zeros(f64),
    /// A sample holds a word.
    #[error(
        "the column `{column}` holds numbers as text, with entries such as `{example}`; convert it to numbers, or name the samples in `columns`"
    )]
    Word {
        /// The column's name.
        column: String,
        /// The word.
        example: String,
    },
    /// The vendor writes samples in rows.
    #[error("this {0} table has samples in rows; pass its measurements transposed")]
    SamplesInRows(&'static str),
}

/// A sample's `texts` as numbers, and the side of the limit that words among them stand for.
pub fn numbers_of(column: &str, texts: &[String]) -> Result<(Vec<f64>, Option<Side>), Problem> {
    let word = |text: &String| Problem::Word { column: column.to_owned(), example: text.clone() };
    let numbers = texts.iter().map(|text| number(text).ok_or_else(|| word(text))).collect::<Result<_, _>>()?;
    Ok((numbers, texts.iter().find_map(|text| beyond_limit(text.trim().as_bytes()))))
}

/// NaN for a gap; `None` for a word.
fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_gap = text.is_empty() || is_marker(text.as_bytes()) || beyond_limit(text.as_bytes()).is_some();
    if is_gap { Some(f64::NAN) } else { text.parse().ok() }
}

impl Column {
    /// Its values, unless it holds words or ids. Text holds measurements if it has mostly fractions,
    /// or numbers among marks of gaps.
    fn values(&self) -> Option<Vec<f64>> {
        let texts = match &self.cells {
            Cells::Numbers(numbers) => return Some(numbers.clone()),
            Cells::Texts(texts) => texts,
            Cells::Other => return None,
        };
        let cells: Vec<Option<f64>> = texts.iter().map(|text| number(&text.replace(',', "."))).collect();
        let count = |holds: fn(&Option<f64>) -> bool| cells.iter().filter(|cell| holds(cell)).count();
        let words = count(Option::is_none);
        let numbers = count(|cell| cell.is_some_and(f64::is_finite));
        let marks = texts.iter().filter(|text| !text.is_empty()).count() - words - numbers;
        let is_measured = 2 * count(|cell| cell.is_some_and(|value| value.fract().abs() > 0.0)) > words + numbers
            || (words == 0 && marks > 0 && numbers > 0);
        is_measured.then(|| cells.iter().map(|cell| cell.unwrap_or(f64::NAN)).collect())
    }
}

impl Frame {
    /// Finds the samples as the command line would in a file.
    pub fn read(&self, request: &Request) -> Result<Reading, Problem> {
        let names: Vec<String> = self.columns.iter().map(|column| column.name.clone()).collect();
        if !request.long.is_empty() {
            return Long::named(&request.long, &names).map(Reading::Long);
        }
        if let Some(long) = request.columns.is_none().then(|| Long::recognise(&names)).flatten() {
            return Ok(Reading::Long(long));
        }
        let values: Vec<Option<Vec<f64>>> = self.columns.iter().map(Column::values).collect();
        let known = Vendor::recognise(&Header::new(&names), None);
        let (samples, parts) = match (&request.columns, &known) {
            (Some(columns), _) => {
                if let Some(&other) = columns.iter().find(|&&column| values.get(column).is_none_or(Option::is_none)) {
                    return Err(Problem::Setting(format!(
                        "columns: `{}` does not hold numbers",
                        names.get(other).map_or("", String::as_str)
                    )));
                }
                (columns.clone(), 1)
            }
            (None, Some(known)) if known.vendor.samples_in_rows => {
                return Err(Problem::SamplesInRows(known.vendor.name));
            }
            (None, Some(known)) => (
                known.samples.iter().copied().filter(|&column| known.certain || values[column].is_some()).collect(),
                known.parts,
            ),
            (None, None) => (self.unknown_samples(&values)?, 1),
        };
        if samples.is_empty() {
            return Err(Problem::NoSamples);
        }
        let judged = || samples.iter().flat_map(|&column| &values[column]).flatten().copied();
        let zeros = request.zeros.or_else(|| known.as_ref()?.zeros_among(judged()));
        let if_zeros = zeros.is_none().then(|| zeros_stand_apart(judged())).flatten().map(Problem::Zeros);
        Ok(Reading::Wide {
            id: known.and_then(|known| known.id),
            zero_is_gap: zeros == Some(Zeros::Gap),
            if_zeros,
            samples,
            parts,
        })
    }

    fn unknown_samples(&self, values: &[Option<Vec<f64>>]) -> Result<Vec<usize>, Problem> {
        let texts: Vec<(&str, Vec<&str>)> = self
            .columns
            .iter()
            .zip(values)
            .filter_map(|(column, values)| match (&column.cells, values) {
                (Cells::Texts(texts), None) => Some((column.name.as_str(), texts.iter().map(String::as_str).collect())),
                _ => None,
            })
            .collect();
        let skipped = usize::from(!self.has_index && texts.is_empty() && self.starts_with_ids(values));
        let (places, numbers): (Vec<usize>, Vec<Numbers<'_>>) = (skipped..values.len())
            .filter_map(|column| {
                Some((column, Numbers { name: &self.columns[column].name, values: values[column].clone()? }))
            })
            .unzip();
        let found = samples_among(&numbers);
        let ids = texts.first().filter(|_| !self.has_index).map_or(&[][..], |column| &column.1);
        if !found.as_ref().is_ok_and(|samples| samples.len() > 1) && looks_long(ids, &texts) {
            return Err(Problem::Long);
        }
        found
            .map(|samples| samples.into_iter().map(|index| places[index]).collect())
            .map_err(|choices| Problem::Choices(listed(&choices, &numbers)))
    }

    /// Whether the first column is named otherwise than the second, and holds distinct whole numbers or ascending ones.
    fn starts_with_ids(&self, values: &[Option<Vec<f64>>]) -> bool {
        let ([first, second, ..], Some(Some(ids))) = (&self.columns[..], values.first()) else { return false };
        let stem = |column: &Column| names::stem(&names::plain(&column.name));
        let mut sorted = ids.clone();
        sorted.sort_by(f64::total_cmp);
        let are_distinct = ids.len() >= crate::profile::FEWEST_VALUES && sorted.is_sorted_by(|a, b| a < b);
        let are_like_ids = sorted == *ids
            || (ids.iter().all(|id| id.fract() == 0.0)
                && values[1].iter().flatten().any(|value| value.fract().abs() > 0.0));
        stem(first) != stem(second) && are_distinct && are_like_ids
    }
}

fn listed(choices: &Choices, columns: &[Numbers<'_>]) -> String {
    let line = |choice: &Vec<usize>| {
        let names: Vec<String> =
            choice.iter().take(MOST_NAMES).map(|&column| format!("{:?}", columns[column].name)).collect();
        let more =
            if choice.len() > MOST_NAMES { format!(" and {} more", choice.len() - MOST_NAMES) } else { String::new() };
        format!("\n  {}{more}", names.join(", "))
    };
    choices.0.iter().take(MOST_CHOICES).map(line).collect()
}
