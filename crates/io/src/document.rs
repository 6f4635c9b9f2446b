//! A file after one pass over all its rows, which settles what each column is.

use std::collections::BTreeMap;

use genefill_core::Context;

use crate::batch::{Batch, Shape, Tally};
use crate::choice::Judged;
use crate::input::Body;
use crate::layout::Certainty;
use crate::{Description, Error, Format, GapKind, Input, Result, limits};

#[derive(Debug)]
pub(crate) struct Document {
    pub input: Input,
    /// The columns that hold data.
    pub columns: Vec<usize>,
    /// For each of them, whether it has a gap.
    #[cfg(feature = "polars")]
    pub has_gaps: Vec<bool>,
    /// How many rows of data each chunk has.
    pub chunk_rows: Vec<usize>,
    pub rows: usize,
    pub description: Description,
}

/// The running totals of the pass.
struct Survey {
    rows: usize,
    chunk_rows: Vec<usize>,
    tallies: Vec<Tally>,
    shape: Shape,
    judged: Judged,
}

impl Document {
    /// Checks every row, and hands the values of all candidate columns to `keep`.
    pub fn survey(input: Input, context: &Context, keep: &mut dyn FnMut(&mut Batch) -> Result<()>) -> Result<Self> {
        let settle = |survey: Survey| Ok((survey.judged.samples(&input, &survey.tallies)?, survey));
        let (columns, survey) =
            Survey::run(&input, context, keep).and_then(settle).map_err(|error| input.locate(error))?;
        let description = survey.describe(&input, &columns);
        Ok(Self {
            #[cfg(feature = "polars")]
            has_gaps: survey
                .tallies_of(&input, &columns)
                .map(|tally| tally.gaps.iter().any(|&count| count > 0))
                .collect(),
            input,
            columns,
            chunk_rows: survey.chunk_rows,
            rows: survey.rows,
            description,
        })
    }

    pub fn column_names(&self) -> Vec<String> {
        self.columns.iter().map(|&column| self.input.layout.label(column)).collect()
    }
}

impl Survey {
    fn run(input: &Input, context: &Context, keep: &mut dyn FnMut(&mut Batch) -> Result<()>) -> Result<Self> {
        let candidates = &input.layout.candidates;
        let tallies = vec![Tally::default(); candidates.len()];
        let mut survey = Self {
            rows: 0,
            chunk_rows: Vec::new(),
            tallies,
            shape: Shape::default(),
            judged: Judged::new(candidates.len()),
        };
        let (features, samples) = input.expected_shape();
        let stage = context.stage("reading", if input.options.samples_in_rows { samples } else { features });
        input.for_each_batch(candidates, &mut |mut batch| {
            survey.rows += batch.rows;
            if survey.rows > limits::ROWS {
                return Err(Error::limit(format!("the table has more than the limit of {} rows", limits::ROWS)));
            }
            survey.judged.add(&batch);
            keep(&mut batch)?;
            survey.chunk_rows.push(batch.rows);
            survey.shape.absorb(&batch.shape);
            survey.tallies.iter_mut().zip(batch.tallies).for_each(|(sum, tally)| sum.absorb(tally));
            Ok(stage.advance(batch.rows)?)
        })?;
        survey.check_complete(input)?;
        Ok(survey)
    }

    fn check_complete(&self, input: &Input) -> Result<()> {
        if let (Some(line), 1) = (self.shape.unfinished_line, self.shape.short_rows) {
            let problem = "the file is cut off: its last line is short and has no line end; copy or fetch it again";
            return Err(Error::content(problem).at_line(line));
        }
        if input.layout.format == Format::Geo && !self.shape.has_table_end {
            return Err(Error::content("the file is cut off: it has no !series_matrix_table_end; fetch it again"));
        }
        if let Some(declared) = input.layout.declared_rows.filter(|&declared| declared != self.rows) {
            let problem = format!(
                "the file declares {declared} rows, but has {}; it is cut off, or the size is wrong",
                self.rows
            );
            return Err(Error::content(problem).at_line(2));
        }
        if self.rows == 0 { Err(Error::content("the table has no rows of data")) } else { Ok(()) }
    }

    fn tallies_of(&self, input: &Input, columns: &[usize]) -> impl Iterator<Item = &Tally> {
        let candidates = input.layout.candidates.iter().zip(&self.tallies);
        candidates.filter(|(column, _)| columns.binary_search(column).is_ok()).map(|(_, tally)| tally)
    }

    fn describe(&self, input: &Input, columns: &[usize]) -> Description {
        let layout = &input.layout;
        let is_data = |column: &usize| columns.binary_search(column).is_ok();
        let mut gaps = BTreeMap::new();
        for tally in self.tallies_of(input, columns) {
            for (kind, count) in GapKind::ALL.into_iter().zip(tally.gaps).filter(|&(_, count)| count > 0) {
                *gaps.entry(kind).or_default() += count as usize;
            }
        }
        let is_annotation = |&column: &usize| !is_data(&column) && Some(column) != layout.id;
        let annotations = || (0..layout.names.len()).filter(is_annotation);
        let samples_in_rows = input.options.samples_in_rows;
        let parts = layout.parts.len().max(1);
        let (features, samples) =
            if samples_in_rows { (columns.len(), self.rows) } else { (self.rows * parts, columns.len() / parts) };
        let sheets = if let Body::Sheet(_, sheets) = &input.body { Some(sheets) } else { None };
        Description {
            file: input.name.clone(),
            format: input.format(),
            sheet: sheets.map(|sheets| sheets.chosen.clone()),
            other_sheets: sheets.map(|sheets| sheets.others.clone()).unwrap_or_default(),
            samples_in_rows,
            pivoted: input.pivoted.clone(),
            header: layout.header.is_some(),
            decimal_comma: input.cells.notation.decimal_comma,
            features,
            samples,
            id_column: layout.id.map(|column| layout.label(column)),
            data_columns: [columns[0], columns[columns.len() - 1]].map(|column| layout.label(column)),
            annotation_columns: annotations()
                .filter_map(|column| Some(layout.names[column].clone()).filter(|name| !name.is_empty()))
                .collect(),
            numeric_annotations: annotations()
                .filter(|&column| layout.certainty == Certainty::None && layout.is_numeric_annotation(column))
                .map(|column| layout.label(column))
                .collect(),
            annotation_rows: [&layout.annotation_rows[..], &self.shape.margins].concat(),
            gaps,
        }
    }
}
