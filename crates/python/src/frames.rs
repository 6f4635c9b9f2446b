//! Which columns of a data frame are samples.

use genefill_schema::{Cells, Column, Frame, Request};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::convert::{exception, json};

type Places<'py> = Bound<'py, PyArray1<usize>>;

#[pyfunction]
pub fn judged_step(rows: usize, columns: usize) -> usize {
    genefill_schema::judged_step(rows, columns)
}

#[pyfunction]
pub fn read_frame(
    names: Vec<String>,
    numbers: (Vec<usize>, PyReadonlyArray2<f64>),
    texts: Vec<(usize, Vec<String>)>,
    has_index: bool,
    columns: Option<Vec<usize>>,
    zeros: Option<&str>,
    long: Vec<String>,
) -> PyResult<String> {
    let mut frame =
        Frame { columns: names.into_iter().map(|name| Column { name, cells: Cells::Other }).collect(), has_index };
    let values = numbers.1.as_array();
    let numbers = numbers
        .0
        .into_iter()
        .zip(values.columns())
        .map(|(position, values)| (position, Cells::Numbers(values.to_vec())));
    for (position, cells) in numbers.chain(texts.into_iter().map(|(position, texts)| (position, Cells::Texts(texts)))) {
        frame.columns[position].cells = cells;
    }
    let request = Request { columns, zeros: zeros.map(str::parse).transpose().map_err(exception)?, long };
    json(&genefill_bridge::read_frame(&frame, &request, 0).map_err(exception)?)
}

#[pyfunction]
pub fn numbers_of(column: &str, texts: Vec<String>) -> PyResult<(Vec<f64>, Option<&'static str>)> {
    genefill_bridge::numbers_of(column, &texts).map_err(exception)
}

#[pyfunction]
pub fn pivot(
    py: Python<'_>,
    feature: Vec<Vec<String>>,
    sample: Vec<Vec<String>>,
) -> PyResult<(Vec<String>, Vec<String>, Places<'_>, Places<'_>)> {
    let (pivot, places) = genefill_bridge::pivot(&feature, &sample).map_err(exception)?;
    let (rows, columns): (Vec<usize>, Vec<usize>) = places.into_iter().unzip();
    Ok((pivot.features, pivot.samples, rows.into_pyarray(py), columns.into_pyarray(py)))
}
