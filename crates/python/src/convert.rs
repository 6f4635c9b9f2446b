//! Values, errors and interrupts between Python and Rust.

use std::fmt::Display;

use genefill_bridge::{Cells, Runner};
use genefill_core::{Context, Matrix};
use genefill_framework::{Ids, Outcome};
use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

pub fn exception(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(exception)
}

pub fn cells(values: &PyReadonlyArray2<f64>) -> Cells {
    let values = values.as_array();
    Cells::gather(values.nrows(), values.ncols(), |row, column| values[[row, column]])
}

/// The `Ids` of the stubs: the texts, if there are any, and whether they are a frame's row numbers.
pub type HostIds = (Option<Vec<String>>, bool);

pub fn ids((texts, are_row_numbers): HostIds) -> Ids {
    genefill_bridge::ids(texts, are_row_numbers)
}

/// Does `work` without the GIL, and stops it when a signal handler raises.
pub fn run<T: Send>(
    py: Python,
    runner: Runner,
    work: impl FnOnce(&Context) -> genefill_core::Result<T> + Send,
) -> PyResult<T> {
    let poll = |notices: Vec<String>| {
        Python::attach(|py| {
            for notice in notices {
                py.import("warnings")?.call_method1("warn", (notice,))?;
            }
            py.check_signals()
        })
    };
    py.detach(|| runner.run(work, poll))?.map_err(exception)
}

/// The `Outcome` of the stubs. The arrays take over the vectors, without a copy.
pub fn outcome(py: Python<'_>, (matrix, outcome): (Matrix, Outcome)) -> PyResult<Bound<'_, PyDict>> {
    let gaps: Vec<usize> = matrix.gaps().cells().map(|(row, column)| row * matrix.samples() + column).collect();
    let result = PyDict::new(py);
    result.set_item("shape", (matrix.features(), matrix.samples()))?;
    result.set_item("cells", matrix.into_values().into_pyarray(py))?;
    result.set_item("gaps", gaps.into_pyarray(py))?;
    result.set_item("values", outcome.values.into_pyarray(py))?;
    result.set_item("sd", outcome.sd.map(|sd| sd.into_pyarray(py)))?;
    result.set_item("draws", Vec::from_iter(outcome.draws.into_iter().map(|draw| draw.into_pyarray(py))))?;
    result.set_item("dropped", (outcome.dropped_features, outcome.dropped_samples))?;
    result.set_item("summary", json(&outcome.summary)?)?;
    Ok(result)
}
