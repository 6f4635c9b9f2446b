//! Settling which candidates are samples, once all rows have been seen.

use genefill_schema::{Choices, Numbers, judged_step, samples_among, zeros_stand_apart};

use crate::batch::{Batch, Content, Tally};
use crate::error::excerpt;
use crate::layout::{Certainty, Layout, option_for};
use crate::{Error, Input, Result};

/// A message lists this many choices.
const MOST_CHOICES: usize = 8;

/// Evenly spaced rows of the candidates, and which of them hold a 0 in any row.
pub(crate) struct Judged {
    width: usize,
    step: usize,
    rows: usize,
    values: Vec<f64>,
    has_zero: Vec<bool>,
}

impl Judged {
    pub fn new(width: usize) -> Self {
        Self { width, step: 1, rows: 0, values: Vec::new(), has_zero: vec![false; width] }
    }

    pub fn add(&mut self, batch: &Batch) {
        let rows = || batch.values.chunks_exact(self.width.max(1));
        while self.step < judged_step(self.rows + batch.rows, self.width) {
            self.values = self.values.chunks_exact(self.width.max(1)).step_by(2).flatten().copied().collect();
            self.step *= 2;
        }
        self.values.extend(rows().skip(self.rows.next_multiple_of(self.step) - self.rows).step_by(self.step).flatten());
        self.rows += batch.rows;
        for row in rows().filter(|row| row.contains(&0.0)) {
            self.has_zero.iter_mut().zip(row).for_each(|(has_zero, &value)| *has_zero |= value == 0.0);
        }
    }

    fn column(&self, position: usize) -> impl Iterator<Item = f64> {
        self.values.iter().skip(position).step_by(self.width).copied()
    }

    /// The columns of the samples, given each candidate's tally.
    pub fn samples(&self, input: &Input, tallies: &[Tally]) -> Result<Vec<usize>> {
        let layout = &input.layout;
        let contents: Vec<Result<Content>> =
            tallies.iter().map(|tally| tally.content(self.rows, layout.certainty == Certainty::All)).collect();
        let is_padding =
            |position: usize| layout.names[layout.candidates[position]].is_empty() && layout.header.is_some();
        let may_be_sample = |&position: &usize| match contents[position] {
            Ok(Content::Text) => false,
            Ok(Content::Nothing) => !is_padding(position),
            _ => true,
        };
        let mut positions: Vec<usize> = (0..self.width).filter(may_be_sample).collect();
        if layout.certainty == Certainty::None && !layout.samples_in_rows {
            positions = self.one_block(layout, &positions, tallies)?;
        }

        let fault = |&position: &usize| {
            let column = layout.candidates[position];
            let error = tallies[position].content(self.rows, layout.certainty == Certainty::All).err()?;
            Some(error.in_column(column, &layout.names[column]))
        };
        if let Some(error) = positions.iter().filter_map(fault).min_by_key(Error::line) {
            return Err(error);
        }
        if !positions.iter().any(|&position| matches!(contents[position], Ok(Content::Numbers))) {
            return Err(Error::content(
                "no column of measurements was found; check the separator and the decimal mark, or name the header's line with --header-line or the columns with --columns",
            ));
        }
        let is_open = layout.zeros.is_none()
            && !input.options.trusts_zeros
            && !input.cells.names_zero()
            && positions.iter().any(|&position| self.has_zero[position]);
        if let Some(least) =
            is_open.then(|| zeros_stand_apart(positions.iter().flat_map(|&position| self.column(position)))).flatten()
        {
            return Err(Error::content(format!(
                "0 stands far apart from the other values, which start near {least}; say what it means with --zeros gap or --zeros value"
            )));
        }
        Ok(positions.into_iter().map(|position| layout.candidates[position]).collect())
    }

    /// The one block among these `positions`. A column whose numbers cannot be read stays, to be reported.
    fn one_block(&self, layout: &Layout, positions: &[usize], tallies: &[Tally]) -> Result<Vec<usize>> {
        let name = |position: usize| layout.names[layout.candidates[position]].as_str();
        let numbers: Vec<Numbers<'_>> = positions
            .iter()
            .map(|&position| Numbers { name: name(position), values: self.column(position).collect() })
            .collect();
        let found = samples_among(&numbers);
        if layout.looks_long && !found.as_ref().is_ok_and(|samples| samples.len() > 1) {
            return Err(Error::content(
                "the table seems to have a row for each measurement; name three of its columns with --long FEATURE,SAMPLE,VALUE, or its samples with --columns",
            ));
        }
        let samples = found.map_err(|choices| ambiguous(layout, positions, &choices))?;
        let is_unread = |index: usize| {
            tallies[positions[index]].has_words()
                && numbers[index].values.iter().all(|value| value.is_nan())
                && !genefill_schema::names::is_annotation(numbers[index].name, false)
        };
        Ok((0..positions.len())
            .filter(|&index| samples.binary_search(&index).is_ok() || is_unread(index))
            .map(|index| positions[index])
            .collect())
    }
}

fn ambiguous(layout: &Layout, positions: &[usize], choices: &Choices) -> Error {
    let line = |choice: &Vec<usize>| {
        let columns: Vec<usize> = choice.iter().map(|&index| layout.candidates[positions[index]]).collect();
        let [first, last] = [columns[0], columns[columns.len() - 1]].map(|column| excerpt(&layout.label(column)));
        let names = if columns.len() == 1 { first } else { format!("{} columns, {first} … {last}", columns.len()) };
        format!("\n  --columns {}    ({names})", option_for(&columns, &layout.names))
    };
    let lines: String = choices.0.iter().take(MOST_CHOICES).map(line).collect();
    Error::content(format!(
        "the columns of numbers are not all one kind of quantity; if they are features, pass --samples-in-rows, and otherwise choose the samples:{lines}"
    ))
}
