//! How a file was understood.

use std::collections::BTreeMap;

use genefill_core::InputScale;
use serde::Serialize;

use crate::error::excerpt;
use crate::{Format, GapKind, Side};

/// What was read as features, samples, annotations and gaps. `Display` gives a few lines for people.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Description {
    /// The file's name.
    pub file: String,
    /// Its format.
    pub format: Format,
    /// The sheet of a workbook.
    pub sheet: Option<String>,
    /// The workbook's sheets that were not read.
    pub other_sheets: Vec<String>,
    /// Whether the file's rows are the samples.
    pub samples_in_rows: bool,
    /// The columns for the feature, the sample and the value, if the file is a long table.
    pub pivoted: Option<[String; 3]>,
    /// Whether a row of column names was found.
    pub header: bool,
    /// Whether the numbers have a decimal comma.
    pub decimal_comma: bool,
    /// How many features there are.
    pub features: usize,
    /// How many samples there are.
    pub samples: usize,
    /// The name of the column with the ids.
    pub id_column: Option<String>,
    /// The names of the first and the last column of data.
    pub data_columns: [String; 2],
    /// The other columns, which pass through.
    pub annotation_columns: Vec<String>,
    /// Those of them that hold numbers, and that no format or option set aside.
    pub numeric_annotations: Vec<String>,
    /// The rows under the header that describe columns or hold totals, which pass through.
    pub annotation_rows: Vec<String>,
    /// The gaps, by how they were written.
    pub gaps: BTreeMap<GapKind, usize>,
}

impl Description {
    /// The scale that the vendor, the censoring marks or the names of the values declare, given the `sample_names`.
    pub fn find_declared_scale(&self, sample_names: &[String]) -> Option<InputScale> {
        let vendor = if let Format::Vendor(vendor) = self.format { Some(vendor) } else { None };
        let value_names = self.pivoted.as_ref().map_or(sample_names, |columns| &columns[2..]);
        let censoring = self.gaps.contains_key(&GapKind::OverLimit).then_some(Side::High);
        genefill_schema::find_declared_scale(vendor, value_names, censoring)
    }

    /// The side of the limit, if the file says in words that most of its gaps lie beyond one.
    pub fn limit(&self) -> Option<Side> {
        let is_most = |kind| 2 * self.gaps.get(&kind).unwrap_or(&0) > self.gaps.values().sum();
        [(GapKind::OverLimit, Side::High), (GapKind::UnderLimit, Side::LowForFeature)]
            .into_iter()
            .find(|pair| is_most(pair.0))
            .map(|pair| pair.1)
    }
}

/// The first few names, and the number of the rest.
fn list(names: &[String], most: usize) -> String {
    let shown: Vec<String> = names.iter().take(most).map(|name| excerpt(name)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

impl std::fmt::Display for Description {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {} features × {} samples ({}", self.file, self.features, self.samples, self.format)?;
        if let Some(sheet) = &self.sheet {
            write!(formatter, ", sheet {}", excerpt(sheet))?;
        }
        let traits = [
            (self.samples_in_rows, "samples in rows"),
            (!self.header, "no header"),
            (self.decimal_comma, "decimal commas"),
        ];
        traits.iter().filter(|(holds, _)| *holds).try_for_each(|(_, name)| write!(formatter, ", {name}"))?;
        write!(formatter, ")")?;

        let [first, last] = self.data_columns.each_ref().map(|name| excerpt(name));
        let gaps: Vec<String> = self.gaps.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        let share = 100.0 * self.gaps.values().sum::<usize>() as f64 / (self.features * self.samples) as f64;
        let lines = [
            (
                "pivoted",
                self.pivoted
                    .as_ref()
                    .map_or(String::new(), |[feature, sample, value]| format!("{value}, by {feature} and {sample}")),
            ),
            (if self.samples_in_rows { "features" } else { "samples" }, format!("{first} … {last}")),
            ("ids", self.id_column.as_deref().map_or("row numbers".to_owned(), excerpt)),
            ("annotations", list(&self.annotation_columns, 4)),
            ("not data", list(&self.numeric_annotations, 20)),
            ("other rows", list(&self.annotation_rows, 4)),
            ("other sheets", list(&self.other_sheets, 4)),
            (
                "gaps",
                if gaps.is_empty() {
                    "none".to_owned()
                } else {
                    format!("{} ({share:.1}% of the cells)", gaps.join("; "))
                },
            ),
        ];
        formatter.write_str(&genefill_core::fact_lines(lines.into_iter().filter(|line| !line.1.is_empty())))
    }
}
