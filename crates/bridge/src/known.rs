//! What new samples are filled from, and model files on disk.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use genefill_atomic::AtomicFile;
use genefill_core::{Context, Error, Matrix, Result};
use genefill_framework::{Ids, Job, Outcome, TrainedModel};
use serde_json::{Value, json};

use crate::{Cells, Report};

/// What fills a matrix.
#[derive(Debug)]
pub enum Known<'a> {
    /// Its own samples.
    Itself,
    /// Other samples, with their features' ids.
    Reference(Cells, Ids),
    /// A model, of whose features this many were added to the end of the matrix.
    Model(&'a TrainedModel, usize),
}

/// Runs `job` on `cells`, whose features have these `ids`. The matrix comes back with its gaps.
pub fn impute(
    job: &Job,
    cells: Cells,
    ids: &Ids,
    known: Known<'_>,
    report: &Report,
    context: &Context,
) -> Result<(Matrix, Outcome)> {
    let matrix = cells.matrix()?;
    let outcome = match known {
        Known::Itself => job.run(&matrix, context)?,
        Known::Reference(cells, known) => {
            job.run_with_reference_by_id((&matrix, ids), (&cells.matrix()?, &known), context)?
        }
        Known::Model(model, added) => job.run_with_model(&matrix, ids, added, model, context)?,
    };
    report.impute(job, &matrix, &outcome, context)?;
    Ok((matrix, outcome))
}

/// The ids that a host gives as `texts`, which may be a frame's own row numbers.
pub fn ids(texts: Option<Vec<String>>, are_row_numbers: bool) -> Ids {
    texts.map_or(Ids::None, if are_row_numbers { Ids::RowNumbers } else { Ids::Named })
}

/// A model's `method`, and its numbers of `features` and `samples`.
pub fn describe(model: &TrainedModel) -> Value {
    let (features, samples) = model.shape();
    json!({"method": model.method(), "features": features, "samples": samples})
}

/// Reads a model file. Like all work, it belongs inside [`Runner::run`](crate::Runner::run).
pub fn load(path: &Path) -> Result<TrainedModel> {
    TrainedModel::read(File::open(path).map_err(|error| in_file(path, error))?).map_err(|error| in_file(path, error))
}

/// Writes a model file, whole or not at all.
pub fn save(model: &TrainedModel, path: &Path) -> Result<()> {
    write_whole(&model.to_bytes()?, path)
}

pub(crate) fn write_whole(bytes: &[u8], path: &Path) -> Result<()> {
    let write = || {
        let mut file = AtomicFile::create(path)?;
        file.write_all(bytes)?;
        file.commit()
    };
    write().map_err(|error| Error::Unsuitable(error.to_string()))
}

fn in_file(path: &Path, error: impl std::fmt::Display) -> Error {
    Error::Unsuitable(format!("{}: {error}", path.display()))
}
