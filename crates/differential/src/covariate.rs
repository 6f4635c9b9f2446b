//! A column of the sample sheet to adjust for.

use std::collections::{HashMap, HashSet};

use genefill_core::{Error, Factor, Result, SampleSheet};
use genefill_numerics::stats::Moments;

/// Integers under a name with one of these words are labels, and under one of the second, amounts.
const LABEL_WORDS: &str =
    "batch plex plate block pair patient subject donor individual animal mouse site lab centre center replicate rep id";
const AMOUNT_WORDS: &str = "age bmi weight dose order rin ph score";

/// A term of the design.
#[derive(Debug, Clone)]
pub(crate) struct Covariate {
    pub(crate) name: String,
    pub(crate) values: CovariateValues,
}

/// A covariate's value for each sample.
#[derive(Debug, Clone)]
pub(crate) enum CovariateValues {
    /// The index of its category.
    Categories(Vec<usize>),
    /// Its amount, standardised.
    Amounts(Vec<f64>),
}

impl Covariate {
    /// The covariate that `term` names, for samples in these `groups`.
    pub(crate) fn parse(term: &str, sheet: &SampleSheet, groups: &[usize]) -> Result<Self> {
        let get_argument = |function: &str| term.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')');
        let name = get_argument("factor").or(get_argument("numeric")).unwrap_or(term);
        sheet.require_column("adjust", name)?;
        let cells = sheet.column(name).unwrap_or_default();
        if let Some(blank) = cells.iter().position(Option::is_none) {
            let sample = &sheet.samples()[blank];
            return Err(Error::Unsuitable(format!(
                "the sample `{sample}` has no `{name}`; give it one, or blank its group to leave it out"
            )));
        }
        let cells: Vec<&str> = cells.into_iter().flatten().collect();
        let numbers: Vec<f64> = cells.iter().filter_map(|cell| parse_number(cell)).collect();
        let is_numeric = match (get_argument("factor"), get_argument("numeric")) {
            (Some(_), _) => false,
            (_, Some(_)) => true,
            _ => 2 * numbers.len() > cells.len() && are_amounts(name, &numbers, groups),
        };
        if !is_numeric {
            let Factor { codes, .. } = sheet.require_factor("adjust", name)?;
            return Ok(Self {
                name: name.to_owned(),
                values: CovariateValues::Categories(codes.into_iter().flatten().collect()),
            });
        }
        if let Some(text) = cells.iter().find(|cell| parse_number(cell).is_none()) {
            return Err(Error::Unsuitable(format!(
                "`{name}` holds numbers, but also `{text}`; correct that cell, or adjust for `factor({name})`"
            )));
        }
        if let Some(cell) = find_ambiguous_comma(&cells) {
            return Err(Error::Unsuitable(format!(
                "`{cell}` in the sample sheet's column `{name}` may have a decimal comma or a thousands separator; \
                 write it as `{}` or `{}`",
                cell.replace(',', "."),
                cell.replace(',', "")
            )));
        }
        let Moments { mean, sd, .. } = Moments::of(&numbers);
        let amounts = numbers.iter().map(|number| if sd > 0.0 { (number - mean) / sd } else { 0.0 }).collect();
        Ok(Self { name: name.to_owned(), values: CovariateValues::Amounts(amounts) })
    }

    /// Each sample's category; `None` for amounts.
    pub(crate) fn categories(&self) -> Option<&[usize]> {
        if let CovariateValues::Categories(codes) = &self.values { Some(codes) } else { None }
    }

    /// The number of its columns in the design.
    pub(crate) fn column_count(&self) -> usize {
        self.categories().map_or(1, |codes| codes.iter().copied().max().unwrap_or(0))
    }

    /// A sample's design column among this covariate's, and its entry there; `None` in the first category.
    pub(crate) fn get_entry(&self, sample: usize) -> Option<(usize, f64)> {
        match &self.values {
            CovariateValues::Categories(codes) => Some((codes[sample].checked_sub(1)?, 1.0)),
            CovariateValues::Amounts(amounts) => Some((0, amounts[sample])),
        }
    }
}

impl std::fmt::Display for Covariate {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.categories() {
            Some(_) => write!(formatter, "{} ({} categories)", self.name, self.column_count() + 1),
            None => write!(formatter, "{} (numeric)", self.name),
        }
    }
}

fn parse_number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A cell such as `1,200`, unless another cell shows that commas are decimal marks. If every cell has
/// that form, the two readings differ by a factor that standardisation removes.
fn find_ambiguous_comma<'a>(cells: &[&'a str]) -> Option<&'a str> {
    let may_be_grouped = |cell: &str| {
        let parts = cell.trim_start_matches('-').split_once(',');
        parts.is_some_and(|(head, tail)| (1..=3).contains(&head.len()) && !head.starts_with('0') && tail.len() == 3)
    };
    let has_decimal_comma = cells.iter().any(|cell| cell.contains(',') && !may_be_grouped(cell));
    let is_mixed = cells.iter().any(|cell| !may_be_grouped(cell));
    cells.iter().copied().find(|cell| may_be_grouped(cell)).filter(|_| is_mixed && !has_decimal_comma)
}

/// Whether these numbers measure something. Otherwise they label batches, which all repeat, or
/// pairs, which mostly repeat but never within a group.
fn are_amounts(name: &str, numbers: &[f64], groups: &[usize]) -> bool {
    let lower_case = name.to_lowercase();
    let has_word = |words: &str| {
        lower_case.split(|letter: char| !letter.is_alphabetic()).any(|word| words.split(' ').any(|known| known == word))
    };
    if numbers.iter().any(|number| number.fract() != 0.0) || has_word(AMOUNT_WORDS) {
        return true;
    }
    let mut counts: HashMap<u64, usize> = HashMap::new();
    numbers.iter().for_each(|number| *counts.entry(number.to_bits()).or_default() += 1);
    let singleton_count = counts.values().filter(|&&count| count == 1).count();
    let cells: HashSet<(u64, usize)> =
        numbers.iter().map(|number| number.to_bits()).zip(groups.iter().copied()).collect();
    let are_pairs = cells.len() == numbers.len() && 2 * singleton_count < numbers.len();
    !(has_word(LABEL_WORDS) || singleton_count == 0 || are_pairs)
}
