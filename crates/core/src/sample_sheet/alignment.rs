//! Chooses the column that names the samples, and orders the sheet's rows like the matrix's columns.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::names::{Match, SampleNames};
use super::{Column, SampleSheet, SheetError};
use crate::Result;

/// Headers of a column of sample names, without punctuation.
const SAMPLE_HEADERS: [&str; 7] = ["sample", "samples", "sampleid", "sampleids", "samplename", "samplenames", "name"];

/// Distinct integers are row numbers up to this multiple of the row count, which allows for filtered rows.
const MAX_ROW_NUMBER_RATIO: usize = 2;

/// How a sheet's rows were matched to a matrix's samples.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alignment {
    /// The column that names the samples; `None` if the rows were matched by position.
    pub column: Option<String>,
    /// Each sample's name in the matrix and in the sheet, where they differ. By position, the second is the row number.
    pub pairs: Vec<[String; 2]>,
}

/// One column's matches for all samples.
struct Candidate<'a> {
    column: &'a Column,
    matches: Vec<Match>,
    /// Whole matches count first, then the matched characters.
    score: (usize, usize),
}

impl Column {
    fn has_sample_header(&self) -> bool {
        SAMPLE_HEADERS
            .contains(&self.name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "").as_str())
    }

    fn is_distinct(&self) -> bool {
        self.cells.iter().collect::<HashSet<_>>().len() == self.cells.len()
    }

    /// Its cells as numbers, if they number the rows and its header does not say that they name samples.
    fn parse_row_numbers(&self) -> Option<Vec<usize>> {
        let numbers: Vec<usize> = self.cells.iter().map(|cell| cell.parse().ok()).collect::<Option<_>>()?;
        let is_small = numbers.iter().all(|&number| number <= MAX_ROW_NUMBER_RATIO * numbers.len());
        (is_small && self.is_distinct() && !self.has_sample_header()).then_some(numbers)
    }

    /// Whether it is meant to name samples: by its header, or by holding distinct texts.
    pub(super) fn holds_names(&self) -> bool {
        let is_design =
            [SampleSheet::GROUP, SampleSheet::BATCH].iter().any(|name| self.name.eq_ignore_ascii_case(name));
        let has_text = || self.cells.iter().any(|cell| cell.replace(',', ".").parse::<f64>().is_err());
        self.has_sample_header() || (!is_design && has_text() && self.is_distinct())
    }
}

impl<'a> Candidate<'a> {
    fn new(column: &'a Column, names: &SampleNames<'_>, allows_partial: bool) -> Self {
        let matches = names.match_cells(&column.cells, allows_partial);
        // A cell that repeats, such as a group's name, does not identify a sample.
        let unique = || matches.iter().filter(|found| found.rows.len() == 1);
        let score = (unique().filter(|found| found.is_whole).count(), unique().map(|found| found.length).sum());
        Self { column, matches, score }
    }

    /// A column of covariates or groups matches a few names by chance, but not most.
    fn identifies_most_samples(&self) -> bool {
        2 * self.matches.iter().filter(|found| found.rows.len() == 1).count() > self.matches.len()
    }

    /// Each sample's row.
    fn resolve_rows(&self, names: &[String]) -> Result<Vec<usize>, SheetError> {
        let cells = &self.column.cells;
        let mut owners: Vec<Option<&String>> = vec![None; cells.len()];
        let (mut rows, mut matrix_names) = (Vec::new(), Vec::new());
        for (name, found) in names.iter().zip(&self.matches) {
            match found.rows[..] {
                [] => matrix_names.push(name.clone()),
                [row] => match owners[row].replace(name) {
                    Some(other) => {
                        return Err(SheetError::SharedRow {
                            row: cells[row].clone(),
                            samples: [other.clone(), name.clone()],
                        });
                    }
                    None => rows.push(row),
                },
                _ => {
                    let sheet_names = found.rows.iter().map(|&row| cells[row].clone()).collect();
                    return Err(SheetError::AmbiguousRow { sample: name.clone(), sheet_names });
                }
            }
        }
        if matrix_names.is_empty() {
            return Ok(rows);
        }
        let sheet_names = cells.iter().zip(owners).filter(|pair| pair.1.is_none()).map(|pair| pair.0.clone()).collect();
        Err(SheetError::Unmatched { column: self.column.name.clone(), matrix_names, sheet_names })
    }
}

impl SampleSheet {
    /// The rows for a matrix with these column `names`, in their order. Further rows are left out.
    ///
    /// The column that matches best names the samples: whole names before parts such as `WT_1` for
    /// `LFQ intensity WT_1`. Row numbers match only names that equal them, and only in a sheet without
    /// other names. If nothing names the samples, the rows are taken in order.
    ///
    /// # Errors
    /// With a [`SheetError`], unless each sample has exactly one row of its own.
    pub fn for_samples(&self, names: &[String]) -> Result<Self> {
        let sample_names = SampleNames::new(names);
        let array_addresses = self.build_array_addresses();
        let mut candidates = match self.sample_column {
            Some(index) => vec![Candidate::new(&self.columns[index], &sample_names, true)],
            None => find_candidates(self.columns.iter().chain(&array_addresses), &sample_names),
        };
        let get_rank = |candidate: &Candidate<'_>| (candidate.score, candidate.column.has_sample_header());
        candidates.sort_by_key(|candidate| std::cmp::Reverse(get_rank(candidate)));
        let Some((best, others)) = candidates.split_first() else { return self.align_by_position(names) };
        let rows = if best.column.cells == names { (0..names.len()).collect() } else { best.resolve_rows(names)? };
        for other in others.iter().filter(|other| get_rank(other) == get_rank(best)) {
            let other_rows = other.resolve_rows(names).unwrap_or_default();
            if let Some(sample) = other_rows.iter().zip(&rows).position(|(other, own)| other != own) {
                let columns = [best.column.name.clone(), other.column.name.clone()];
                return Err(SheetError::AmbiguousColumn { columns, sample: names[sample].clone() }.into());
            }
        }
        let samples: Vec<String> = rows.iter().map(|&row| best.column.cells[row].clone()).collect();
        let pairs = list_differing_pairs(names, &samples);
        let alignment = (!pairs.is_empty()).then(|| Alignment { column: Some(best.column.name.clone()), pairs });
        Ok(Self { samples, alignment, ..self.select(&rows) })
    }

    /// Takes the rows in order, unless their count or their own row numbers contradict that.
    fn align_by_position(&self, names: &[String]) -> Result<Self> {
        let row_count = self.samples.len();
        let first_numbers =
            self.columns.first().filter(|first| first.name.is_empty()).and_then(Column::parse_row_numbers);
        if row_count != names.len() || first_numbers.is_some_and(|numbers| !numbers.is_sorted()) {
            return Err(SheetError::NoNames { row_count, samples: names.to_vec() }.into());
        }
        let alignment = Alignment { column: None, pairs: list_differing_pairs(names, &self.samples) };
        Ok(Self { samples: names.to_vec(), alignment: Some(alignment), ..self.clone() })
    }

    /// Illumina names an array's files by its chip and position, which its sheet has in two columns.
    fn build_array_addresses(&self) -> Option<Column> {
        let [chips, positions] = ["Sentrix_ID", "Sentrix_Position"].map(|name| self.find_column(name));
        let addresses = self.columns[chips?].cells.iter().zip(&self.columns[positions?].cells);
        Some(Column {
            name: "Sentrix_ID and Sentrix_Position".to_owned(),
            cells: addresses.map(|(chip, position)| format!("{chip}_{position}")).collect(),
            level_order: Vec::new(),
        })
    }
}

/// The columns that match most samples, or that are meant to. Row numbers come last, and only as whole names.
fn find_candidates<'a>(columns: impl Iterator<Item = &'a Column>, names: &SampleNames<'_>) -> Vec<Candidate<'a>> {
    let (row_numbers, others): (Vec<&Column>, Vec<&Column>) =
        columns.partition(|column| column.parse_row_numbers().is_some());
    let mut candidates: Vec<Candidate<'a>> =
        others.into_iter().map(|column| Candidate::new(column, names, true)).collect();
    if !candidates.iter().any(|candidate| candidate.score.0 > 0 || candidate.column.has_sample_header()) {
        candidates.extend(row_numbers.into_iter().map(|column| Candidate::new(column, names, false)));
    }
    candidates.retain(|candidate| candidate.identifies_most_samples() || candidate.column.holds_names());
    candidates
}

fn list_differing_pairs(matrix_names: &[String], sheet_names: &[String]) -> Vec<[String; 2]> {
    let pairs = matrix_names.iter().zip(sheet_names).filter(|(matrix_name, sheet_name)| matrix_name != sheet_name);
    pairs.map(|(matrix_name, sheet_name)| [matrix_name.clone(), sheet_name.clone()]).collect()
}
