//! Models for new samples. R holds a model file's bytes, which it can save, and a pointer to what they open to.

use std::path::Path;

use genefill_bridge::Runner;
use genefill_framework::TrainedModel;
use savvy::{IntoExtPtrSexp, OwnedRawSexp, RawSexp, RealSexp, Result, Sexp, StringSexp, savvy};

use crate::convert::{cells, from_json, read_ids, read_settings, run};

struct Opened(TrainedModel);

impl IntoExtPtrSexp for Opened {}

/// The model behind a pointer from [`open_model`]. That of an earlier R session is null, and an error.
pub fn behind(pointer: &Sexp) -> Result<&TrainedModel> {
    pointer.assert_external_pointer()?;
    // SAFETY: the package passes no pointers but those of `open_model`, and R keeps an argument alive.
    Ok(unsafe { &(*savvy::get_external_pointer_addr(pointer.0)?.cast::<Opened>()).0 })
}

/// The bytes of a model of `values`.
#[savvy]
fn fit_model(values: RealSexp, settings: StringSexp, ids: Option<StringSexp>) -> Result<Sexp> {
    let mut settings = read_settings(&settings);
    let (runner, job) = (settings.runner()?, settings.job()?);
    let (values, ids) = (cells(&values)?, read_ids(ids)?);
    OwnedRawSexp::try_from_slice(run(runner, |context| job.train(&values.matrix()?, ids, context)?.0.to_bytes())?)?
        .into()
}

/// The bytes of the model file at `path`.
#[savvy]
fn load_model(path: &str) -> Result<Sexp> {
    OwnedRawSexp::try_from_slice(run(Runner::default(), |_| genefill_bridge::load(Path::new(path))?.to_bytes())?)?
        .into()
}

/// A pointer to the model with these bytes.
#[savvy]
fn open_model(bytes: RawSexp) -> Result<Sexp> {
    let bytes = bytes.as_slice();
    Ok(Opened(run(Runner::default(), |_| TrainedModel::read(bytes))?).into_external_pointer())
}

#[savvy]
fn save_model(model: Sexp, path: &str) -> Result<()> {
    Ok(genefill_bridge::save(behind(&model)?, Path::new(path))?)
}

#[savvy]
fn describe_model(model: Sexp) -> Result<Sexp> {
    from_json(&genefill_bridge::describe(behind(&model)?))
}

/// The ids of the model's features that the `features` with these `ids` lack.
#[savvy]
fn absent_features(model: Sexp, features: i32, ids: Option<StringSexp>) -> Result<Sexp> {
    behind(&model)?.absent(&read_ids(ids)?, features.try_into()?)?.try_into()
}
