//! The findings as the table that every front end gives.

use genefill_core::Values;

use crate::{Change, Effect, Findings, Untested};

/// Where a column's cells come from.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// The input's column at this index among those named, once for each contrast.
    Input(usize),
    /// The test.
    Test(Values),
}

impl Findings {
    /// The named columns of a table with a row for each contrast and feature, in that order.
    ///
    /// `input` names the ids' column, which leads, and then the annotations, which come last. One
    /// whose name the test uses gets `input_` before it.
    pub fn columns(&self, input: &[String]) -> Vec<(String, Source)> {
        let own = self.build_result_columns();
        let mut columns: Vec<(String, Source)> = Vec::new();
        for (index, name) in input.iter().enumerate() {
            let mut name = name.clone();
            while own.iter().any(|column| column.0 == name) || columns.iter().any(|column| column.0 == name) {
                name.insert_str(0, "input_");
            }
            columns.push((name, Source::Input(index)));
        }
        let after_ids = input.len().min(1);
        columns.splice(after_ids..after_ids, own.into_iter().map(|(name, values)| (name, Source::Test(values))));
        columns
    }

    fn build_result_columns(&self) -> Vec<(String, Values)> {
        let changes = || self.contrasts.iter().flat_map(|contrast| &contrast.changes);
        let numbers = |field: fn(&Change) -> f64| {
            Values::Numbers(changes().map(|change| change.as_ref().map_or(f64::NAN, field)).collect())
        };
        let contrasts = self.contrasts.iter().flat_map(|contrast| vec![contrast.name.clone(); contrast.changes.len()]);
        let mut columns = vec![
            ("contrast".to_owned(), Values::Texts(contrasts.collect())),
            ("log2_fold_change".to_owned(), numbers(|change| change.log2_fold_change)),
            ("ci_low".to_owned(), numbers(|change| change.ci_low)),
            ("ci_high".to_owned(), numbers(|change| change.ci_high)),
            ("p_value".to_owned(), numbers(|change| change.p_value)),
            ("q_value".to_owned(), numbers(|change| change.q_value)),
        ];
        for (group, observed) in self.summary.groups.iter().zip(&self.observed) {
            columns.push((format!("observed_{}", group.name), Values::Counts(observed.repeat(self.contrasts.len()))));
        }
        let notes = self.contrasts.iter().zip(1..).flat_map(|(contrast, group)| {
            contrast.changes.iter().enumerate().map(move |(row, change)| self.build_note(change, row, group))
        });
        columns.push(("note".to_owned(), Values::Texts(notes.collect())));
        columns
    }

    fn build_note(&self, change: &Result<Change, Untested>, row: usize, group: usize) -> String {
        if let Err(untested) = change {
            return untested.reason().to_owned();
        }
        let is_difference = self.summary.conversion.effect == Effect::Difference;
        let has_empty_group = [0, group].iter().any(|&group| self.observed[group][row] == 0);
        let notes = [
            is_difference.then_some("a difference in the input's units, not a log2 fold change"),
            has_empty_group.then_some("no value in one group, so the change may be far larger"),
        ];
        Vec::from_iter(notes.into_iter().flatten()).join("; ")
    }
}
