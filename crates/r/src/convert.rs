//! Values, errors and interrupts between R and Rust.
//!
//! R may collect a plain [`Sexp`] at its next allocation, so each is stored or returned at once.

use genefill_bridge::{Cells, Runner, Settings};
use genefill_core::Context;
use genefill_framework::Ids;
use savvy::{
    ListSexp, NotAvailableValue, NullSexp, OwnedListSexp, OwnedRealSexp, RealSexp, Result, Sexp, StringSexp, savvy_err,
};
use serde_json::Value;

unsafe extern "C" {
    fn R_CheckUserInterrupt();
}

/// Does `work`, and stops it when R is interrupted.
pub fn run<T: Send>(runner: Runner, work: impl FnOnce(&Context) -> genefill_core::Result<T> + Send) -> Result<T> {
    let poll = |notices: Vec<String>| {
        notices.iter().for_each(|notice| savvy::io::r_eprint(notice, true));
        // SAFETY: this is R's thread, and R's jump on an interrupt passes no value that needs a drop.
        unsafe {
            savvy::unwind_protect(|| {
                R_CheckUserInterrupt();
                savvy::sexp::null::null()
            })
        }
        .map(drop)
    };
    Ok(runner.run(work, poll)??)
}

pub fn read_settings(named: &StringSexp) -> Settings {
    named.get_names().unwrap_or_default().into_iter().zip(named.iter()).collect()
}

pub fn strings(texts: &StringSexp) -> Vec<String> {
    texts.iter().map(str::to_owned).collect()
}

/// A named list of character vectors.
pub fn read_columns(columns: &ListSexp) -> Result<Vec<(String, Vec<String>)>> {
    columns.iter().map(|(name, cells)| Ok((name.to_owned(), strings(&cells.try_into()?)))).collect()
}

/// Ids that are a data frame's own row numbers have the attribute `row_numbers`.
pub fn read_ids(texts: Option<StringSexp>) -> Result<Ids> {
    let mark = texts.as_ref().map(|texts| texts.get_attrib("row_numbers")).transpose()?.flatten();
    Ok(genefill_bridge::ids(texts.as_ref().map(strings), mark.is_some()))
}

fn shape(matrix: &RealSexp) -> Result<(usize, usize)> {
    match matrix.get_dim() {
        Some(&[rows, columns]) => Ok((rows.try_into()?, columns.try_into()?)),
        _ => Err(savvy_err!("give a matrix")),
    }
}

pub fn cells(matrix: &RealSexp) -> Result<Cells> {
    let ((features, samples), values) = (shape(matrix)?, matrix.as_slice());
    Ok(Cells::gather(features, samples, |row, column| values[column * features + row]))
}

/// With NA for NaN.
pub fn numbers(values: &[f64]) -> Result<OwnedRealSexp> {
    OwnedRealSexp::try_from_iter(values.iter().map(|&value| if value.is_nan() { f64::na() } else { value }))
}

/// Indices from 1, as doubles because a matrix can have more cells than an integer counts.
pub fn convert_indices(indices: impl IntoIterator<Item = usize>) -> Result<OwnedRealSexp> {
    OwnedRealSexp::try_from_slice(Vec::from_iter(indices.into_iter().map(|index| (index + 1) as f64)))
}

pub fn list<T>(items: &[T], convert: impl Fn(&T) -> Result<Sexp>) -> Result<OwnedListSexp> {
    let mut list = OwnedListSexp::new(items.len(), false)?;
    items.iter().enumerate().try_for_each(|(index, item)| list.set_value(index, convert(item)?))?;
    Ok(list)
}

pub fn from_json(value: &Value) -> Result<Sexp> {
    match value {
        Value::Null => Ok(NullSexp.into()),
        Value::Bool(flag) => (*flag).try_into(),
        Value::Number(number) => number.as_f64().unwrap_or(f64::NAN).try_into(),
        Value::String(text) => text.as_str().try_into(),
        Value::Array(items) => list(items, from_json)?.into(),
        Value::Object(entries) => {
            let mut list = OwnedListSexp::new(entries.len(), true)?;
            for (index, (name, entry)) in entries.iter().enumerate() {
                list.set_name(index, name)?;
                list.set_value(index, from_json(entry)?)?;
            }
            list.into()
        }
    }
}
