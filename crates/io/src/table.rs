//! A matrix with its names and the file that it came from.

use std::collections::TryReserveError;

use genefill_core::{Context, Labelled, Matrix};

use crate::arrangement::Parts;
use crate::document::Document;
use crate::write::Patch;
use crate::{Description, Error, Fill, Input, Result, annotations, extend};

/// A file's matrix, with features in rows whichever way the file has them.
#[derive(Debug)]
pub struct Table {
    pub(crate) document: Document,
    matrix: Matrix,
    feature_ids: Vec<String>,
    sample_names: Vec<String>,
}

impl Input {
    /// Reads the whole matrix.
    pub fn read(self, context: &Context) -> Result<Table> {
        Table::read(self, context)
    }
}

impl Table {
    fn read(input: Input, context: &Context) -> Result<Self> {
        let (mut values, mut ids) = (Vec::<f64>::new(), Vec::new());
        let memory = input.options.memory.unwrap_or(u64::MAX);
        let document = Document::survey(input, context, &mut |batch| {
            let bytes = size_of::<f64>() * (values.len() + batch.values.len());
            if bytes as u64 > memory || grow(&mut values, batch.values.len(), memory).is_err() {
                return Err(Error::limit(format!(
                    "the matrix needs more than the {} MiB of memory that it may take",
                    bytes >> 20
                )));
            }
            values.extend_from_slice(&batch.values);
            ids.append(&mut batch.ids);
            Ok(())
        })?;
        keep_columns(&mut values, &document.input.layout.candidates, &document.columns);
        if ids.is_empty() {
            ids = (1..=document.rows).map(|row| row.to_string()).collect();
        }
        let matrix = Matrix::new(document.rows, document.columns.len(), values)?;
        let names = document.column_names();
        Ok(if document.description.samples_in_rows {
            Self { document, matrix: matrix.transposed(), feature_ids: names, sample_names: ids }
        } else if let Some(parts) = Parts::of(&document) {
            let (matrix, feature_ids, sample_names) = parts.unfold(&matrix, &ids, &names)?;
            Self { document, matrix, feature_ids, sample_names }
        } else {
            Self { document, matrix, feature_ids: ids, sample_names: names }
        })
    }

    /// The numbers, with NaN for a gap.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// The numbers alone.
    pub fn into_matrix(self) -> Matrix {
        self.matrix
    }

    /// One id for each feature, as typed; row numbers if the file has none.
    pub fn feature_ids(&self) -> &[String] {
        &self.feature_ids
    }

    /// The name of the ids' column; `id` if it has none.
    pub fn id_name(&self) -> &str {
        let layout = &self.document.input.layout;
        let name =
            layout.id.filter(|_| !self.description().samples_in_rows).map(|column| layout.names[column].as_str());
        name.filter(|name| !name.is_empty()).unwrap_or("id")
    }

    /// Reads the names and cells of the other columns that describe the features in words.
    pub fn text_annotations(&self, context: &Context) -> Result<Vec<(String, Vec<String>)>> {
        annotations::read(&self.document, context).map_err(|error| self.document.input.locate(error))
    }

    /// One name for each sample, as typed.
    pub fn sample_names(&self) -> &[String] {
        &self.sample_names
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.document.input.name
    }

    /// How the file was understood.
    pub fn description(&self) -> &Description {
        &self.document.description
    }

    /// The file with `estimates` in its gaps: one for each gap of the matrix, NaN to leave it.
    pub fn fill<'a>(&'a self, estimates: &'a [f64]) -> Result<Fill<'a>> {
        let gaps = self.matrix.gaps();
        if estimates.len() != gaps.len() {
            return Err(Error::option(format!("{} estimates do not fit {} gaps", estimates.len(), gaps.len())));
        }
        if self.document.input.has_features_in_rows() {
            return Ok(Fill::new(&self.document, Box::new(|rows| Ok(Patch::of_gaps(gaps, rows, estimates)))));
        }
        let whole = match Parts::of(&self.document) {
            Some(parts) => parts.fold(&self.matrix, estimates),
            None => Patch::of_gaps(gaps, 0..self.matrix.features(), estimates).transposed(self.matrix.samples()),
        };
        Ok(Fill::new(&self.document, Box::new(move |rows| Ok(whole.part(rows)))))
    }

    /// The matrix with its names.
    pub fn labelled(&self) -> genefill_core::Result<Labelled<'_>> {
        Labelled::new(self.name(), &self.matrix, &self.feature_ids, &self.sample_names)
    }

    /// Whether the file names its features.
    pub fn has_ids(&self) -> bool {
        self.description().id_column.is_some() || self.description().samples_in_rows
    }

    /// The table as plain TSV, with further features that have these `ids` and only gaps.
    pub fn with_features(&self, ids: &[String], context: &Context) -> Result<Self> {
        extend::with_features(self, ids, context)
    }
}

/// Makes room for `more` values. Spare room counts against a limit on the address space, so the
/// doubling stops at a sixteenth of the memory.
fn grow(values: &mut Vec<f64>, more: usize, memory: u64) -> Result<(), TryReserveError> {
    if values.len() + more <= values.capacity() {
        return Ok(());
    }
    let spare = (values.len() as u64).min(memory / 16 / size_of::<f64>() as u64);
    values.try_reserve_exact(more + spare as usize)
}

/// Narrows rows that hold the columns `present` to those `wanted`, in place.
fn keep_columns(values: &mut Vec<f64>, present: &[usize], wanted: &[usize]) {
    if present.len() != wanted.len() {
        let kept: Vec<bool> = present.iter().map(|column| wanted.binary_search(column).is_ok()).collect();
        let mut kept = kept.into_iter().cycle();
        values.retain(|_| kept.next() == Some(true));
    }
    values.shrink_to_fit();
}
