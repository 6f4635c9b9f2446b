//! Which columns of a data frame are samples.

use genefill_schema::{Cells, Column, Frame, Request};
use savvy::{IntegerSexp, ListSexp, OwnedListSexp, Result, Sexp, StringSexp, TypedSexp, savvy};

use crate::convert::{convert_indices, from_json, numbers, strings};

/// Every so many rows tell what a frame's columns are.
#[savvy]
fn judged_step(rows: i32, columns: i32) -> Result<Sexp> {
    (genefill_schema::judged_step(rows.try_into()?, columns.try_into()?) as f64).try_into()
}

/// How to read a frame whose judged rows hold these `cells`: doubles, texts or NULL for each column.
#[savvy]
fn read_frame(
    names: StringSexp,
    cells: ListSexp,
    has_index: bool,
    long: StringSexp,
    columns: Option<IntegerSexp>,
    zeros: Option<&str>,
) -> Result<Sexp> {
    let column = |(name, cells): (String, Sexp)| {
        let cells = match cells.into_typed() {
            TypedSexp::Real(numbers) => Cells::Numbers(numbers.to_vec()),
            TypedSexp::String(texts) => Cells::Texts(strings(&texts)),
            _ => Cells::Other,
        };
        Column { name, cells }
    };
    let frame =
        Frame { columns: strings(&names).into_iter().zip(cells.values_iter()).map(column).collect(), has_index };
    let columns = columns.map(|columns| columns.iter().map(|&place| (place - 1) as usize).collect());
    let request = Request { columns, zeros: zeros.map(str::parse).transpose()?, long: strings(&long) };
    from_json(&genefill_bridge::read_frame(&frame, &request, 1)?)
}

/// A sample that is held as text, with the attribute `limit` if words in it stand for one.
#[savvy]
fn numbers_of(column: &str, texts: StringSexp) -> Result<Sexp> {
    let (values, limit) = genefill_bridge::numbers_of(column, &strings(&texts))?;
    let mut values = numbers(&values)?;
    if let Some(limit) = limit {
        values.set_attrib("limit", limit.try_into()?)?;
    }
    values.into()
}

/// From a long table's key columns: the matrix's `ids` and `names`, and each row's place in `rows` and `columns`.
#[savvy]
fn pivot(feature: ListSexp, sample: ListSexp) -> Result<Sexp> {
    let texts = |columns: &ListSexp| {
        columns.values_iter().map(|cells| Ok(strings(&cells.try_into()?))).collect::<Result<Vec<_>>>()
    };
    let (pivot, cells) = genefill_bridge::pivot(&texts(&feature)?, &texts(&sample)?)?;
    let mut result = OwnedListSexp::new(4, true)?;
    result.set_name_and_value(0, "ids", savvy::OwnedStringSexp::try_from_slice(&pivot.features)?)?;
    result.set_name_and_value(1, "names", savvy::OwnedStringSexp::try_from_slice(&pivot.samples)?)?;
    result.set_name_and_value(2, "rows", convert_indices(cells.iter().map(|cell| cell.0))?)?;
    result.set_name_and_value(3, "columns", convert_indices(cells.iter().map(|cell| cell.1))?)?;
    result.into()
}
