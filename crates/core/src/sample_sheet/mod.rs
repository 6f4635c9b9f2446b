//! What is known of each sample.

mod alignment;
mod error;
mod names;

use std::collections::HashMap;

pub use alignment::Alignment;
pub use error::SheetError;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{Error, Result};

/// Cells that say nothing of their sample. The last two are SDRF's.
const BLANKS: [&str; 7] = ["", "NA", "NaN", "N/A", "#N/A", "not available", "not applicable"];

/// The columns that serve as `group`, in order of preference: FragPipe and MSstats write `condition`,
/// Illumina `Sample_Group`, and SDRF `factor value[...]`.
const GROUP_ALIASES: [&str; 3] = ["condition", "sample_group", "factor value["];

/// A table with a row for each sample.
///
/// ```
/// use genefill_core::SampleSheet;
///
/// let column = |name: &str, cells: [&str; 2]| (name.to_owned(), cells.map(String::from).to_vec());
/// let sheet = SampleSheet::new(vec![column("sample", ["KO_1", "WT_1"]), column("Group", ["KO", "WT"])])?;
/// let sheet = sheet.for_samples(&["LFQ intensity WT_1".into(), "LFQ intensity KO_1".into()])?;
/// assert_eq!(sheet.factor("group").unwrap().levels, ["WT", "KO"]);
/// # Ok::<(), genefill_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SampleSheet {
    samples: Vec<String>,
    columns: Vec<Column>,
    /// The index of the column of sample names, if the user chose it.
    sample_column: Option<usize>,
    alignment: Option<Alignment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Column {
    name: String,
    cells: Vec<String>,
    /// The declared order of its levels, as an R factor has one.
    level_order: Vec<String>,
}

/// A column of categories.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Factor {
    /// The categories, in their declared order or else in order of first appearance.
    pub levels: Vec<String>,
    /// Each sample's index among them; `None` where its cell is blank or NA.
    pub codes: Vec<Option<usize>>,
}

impl Factor {
    /// Each sample's category index. A sample without a category gets one of its own.
    pub fn into_indices(self) -> Vec<usize> {
        self.codes.into_iter().zip(self.levels.len()..).map(|(code, own)| code.unwrap_or(own)).collect()
    }
}

impl SampleSheet {
    /// The column of the conditions that are compared.
    pub const GROUP: &str = "group";

    /// The column of the sets of samples that were measured together.
    pub const BATCH: &str = "batch";

    /// From each column's name and cells.
    ///
    /// # Errors
    /// If there is no row, or if the columns differ in length.
    pub fn new(columns: Vec<(String, Vec<String>)>) -> Result<Self> {
        let trim = |text: &String| text.trim().to_owned();
        let columns: Vec<Column> = columns
            .iter()
            .map(|(name, cells)| Column {
                name: trim(name),
                cells: cells.iter().map(trim).collect(),
                level_order: Vec::new(),
            })
            .collect();
        let first = columns.first().filter(|first| !first.cells.is_empty()).ok_or(SheetError::Empty)?;
        for column in &columns {
            Error::check_count("cells in a column of the sample sheet", first.cells.len(), column.cells.len())?;
        }
        let row_numbers = || (1..=first.cells.len()).map(|number| number.to_string()).collect();
        let samples =
            columns.iter().find(|column| column.holds_names()).map_or_else(row_numbers, |names| names.cells.clone());
        Ok(Self { samples, columns, sample_column: None, alignment: None })
    }

    /// The sheet whose samples are named by this column, whichever other column matches better.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn with_sample_column(self, name: &str) -> Result<Self> {
        let index = self.require_column("sample-column", name)?;
        Ok(Self { samples: self.columns[index].cells.clone(), sample_column: Some(index), ..self })
    }

    /// The sheet in which the levels of the column `name` have this order. The first is the default baseline.
    pub fn with_level_order(mut self, name: &str, levels: &[String]) -> Self {
        if let Some(index) = self.find_column(name.trim()) {
            self.columns[index].level_order = levels.iter().map(|level| level.trim().to_owned()).collect();
        }
        self
    }

    /// The samples' names.
    pub fn samples(&self) -> &[String] {
        &self.samples
    }

    /// The names of the columns.
    pub fn column_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// How [`SampleSheet::for_samples`] matched the rows; `None` if every name matched exactly.
    pub fn alignment(&self) -> Option<&Alignment> {
        self.alignment.as_ref()
    }

    /// The index of the column with this name, in any letter case. `group` falls back on its aliases.
    pub fn find_column(&self, name: &str) -> Option<usize> {
        let position = |is_match: &dyn Fn(&str) -> bool| self.column_names().position(is_match);
        let find_alias = |alias: &&str| {
            position(&|own| {
                own.eq_ignore_ascii_case(alias) || (alias.ends_with('[') && own.to_lowercase().starts_with(alias))
            })
        };
        position(&|own| own == name)
            .or_else(|| position(&|own| own.to_lowercase() == name.to_lowercase()))
            .or_else(|| GROUP_ALIASES.iter().filter(|_| name == Self::GROUP).find_map(find_alias))
    }

    /// As [`SampleSheet::find_column`], for a column that the option `option` names.
    ///
    /// # Errors
    /// If there is no such column.
    pub fn require_column(&self, option: &str, name: &str) -> Result<usize> {
        self.find_column(name).ok_or_else(|| {
            let names = Vec::from_iter(self.column_names().filter(|name| !name.is_empty())).join("`, `");
            Error::setting(option, format!("the sample sheet has no column `{name}`, only `{names}`"))
        })
    }

    /// The cells of the column with this name; `None` for a blank or NA.
    pub fn column(&self, name: &str) -> Option<Vec<Option<&str>>> {
        let cells = &self.columns[self.find_column(name)?].cells;
        Some(cells.iter().map(|cell| Some(cell.as_str()).filter(|cell| !BLANKS.contains(cell))).collect())
    }

    /// That column as categories.
    pub fn factor(&self, name: &str) -> Option<Factor> {
        let cells = self.column(name)?;
        let mut first_rows = HashMap::new();
        for (row, &cell) in cells.iter().enumerate() {
            first_rows.extend(cell.filter(|cell| !first_rows.contains_key(cell)).map(|cell| (cell, row)));
        }
        let level_order = &self.columns[self.find_column(name)?].level_order;
        let ranks: HashMap<&str, usize> = level_order.iter().map(String::as_str).zip(0..).collect();
        let mut levels: Vec<&str> = first_rows.keys().copied().collect();
        levels.sort_by_key(|level| (ranks.get(level).copied().unwrap_or(usize::MAX), first_rows[level]));
        let indices: HashMap<&str, usize> = levels.iter().copied().zip(0..).collect();
        let codes = cells.into_iter().map(|cell| Some(indices[cell?])).collect();
        Some(Factor { levels: levels.into_iter().map(str::to_owned).collect(), codes })
    }

    /// As [`SampleSheet::factor`], for a column that the option `option` names.
    ///
    /// # Errors
    /// If there is no such column, or if two levels differ only in letter case, Unicode form or number format.
    pub fn require_factor(&self, option: &str, name: &str) -> Result<Factor> {
        let column = &self.columns[self.require_column(option, name)?].name;
        let factor = self.factor(name).ok_or(SheetError::Empty)?;
        let mut spellings = HashMap::new();
        for level in &factor.levels {
            let key = match level.parse::<f64>() {
                Ok(number) => number.to_string(),
                Err(_) if is_genotype(level) => level.clone(),
                Err(_) => level.nfkc().collect::<String>().trim_end_matches('.').to_lowercase(),
            };
            if let Some(other) = spellings.insert(key, level) {
                return Err(SheetError::SimilarLevels {
                    column: column.clone(),
                    levels: [other.clone(), level.clone()],
                }
                .into());
            }
        }
        Ok(factor)
    }

    /// Each sample's batch, if the sheet has that column. A sample without one is a batch of its own.
    pub fn batches(&self) -> Option<Vec<usize>> {
        self.factor(Self::BATCH).map(Factor::into_indices)
    }

    /// The sheet with these rows.
    ///
    /// # Panics
    /// If the sheet has no such row.
    pub fn select(&self, rows: &[usize]) -> Self {
        let select_cells = |cells: &[String]| rows.iter().map(|&row| cells[row].clone()).collect();
        let select_column = |Column { name, cells, level_order }: &Column| Column {
            name: name.clone(),
            cells: select_cells(cells),
            level_order: level_order.clone(),
        };
        Self {
            samples: select_cells(&self.samples),
            columns: self.columns.iter().map(select_column).collect(),
            sample_column: self.sample_column,
            alignment: self.alignment.clone(),
        }
    }
}

/// Whether a level is one letter twice, as the genotypes `AA`, `Aa` and `aa` are, which differ in case alone.
fn is_genotype(level: &str) -> bool {
    matches!(level.as_bytes(), [first, second] if first.eq_ignore_ascii_case(second))
}
