//! What new samples are filled from: a reference or a model.

use std::fs::File;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use genefill_core::Context;
use genefill_framework::{Ids, Job, Outcome, TrainedModel};
use genefill_io::Table;

use crate::output;

pub enum Known {
    Reference(Box<Table>),
    /// The model, and how many of its features were added to the table.
    Model(Box<TrainedModel>, usize),
}

impl Known {
    /// Fills the samples of `table`.
    pub fn fill(&self, job: &Job, table: &Table, context: &Context) -> Result<Outcome> {
        let ids = ids_of(table);
        let (known_ids, name) = match self {
            Self::Reference(reference) => (&ids_of(reference), reference.name()),
            Self::Model(model, _) => (model.ids(), "the model"),
        };
        if matches!(ids, Ids::RowNumbers(_)) && matches!(known_ids, Ids::Named(_)) && ids.texts() != known_ids.texts() {
            bail!("{}: its features cannot be matched with those of {name} without ids", table.name());
        }
        match self {
            Self::Reference(reference) if !reference.has_ids() && ids.texts() != known_ids.texts() => {
                bail!("{name}: its features cannot be matched with those of {} without ids", table.name())
            }
            Self::Reference(reference) => {
                Ok(job.run_with_reference_by_id((table.matrix(), &ids), (reference.matrix(), known_ids), context)?)
            }
            Self::Model(model, added) => Ok(job.run_with_model(table.matrix(), &ids, *added, model, context)?),
        }
    }

    pub fn reference(&self) -> Option<&Table> {
        if let Self::Reference(reference) = self { Some(reference) } else { None }
    }
}

pub fn ids_of(table: &Table) -> Ids {
    let ids = table.feature_ids().to_vec();
    if table.has_ids() { Ids::Named(ids) } else { Ids::RowNumbers(ids) }
}

/// Reads the model file at `path`, and keeps outputs from replacing it.
pub fn read_model(path: &Path) -> Result<TrainedModel> {
    output::protect(path)?;
    let read = || anyhow::Ok(TrainedModel::read(File::open(path)?)?);
    read().with_context(|| path.display().to_string())
}
