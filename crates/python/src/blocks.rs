//! What Dask's workers pass to each other. It pickles as MessagePack, which keeps NaN.

use genefill_framework::Summary;
use pyo3::prelude::*;

use crate::convert::{exception, json};

#[pyclass(frozen, module = "genefill._native")]
pub struct RowSample(pub genefill_framework::RowSample);

#[pymethods]
impl RowSample {
    #[new]
    fn unpickle(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| rmp_serde::from_slice(bytes)).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        pickle(py, &self.0)
    }

    fn merged(&self, py: Python, others: Vec<Py<Self>>) -> PyResult<Self> {
        py.detach(|| {
            let mut all = self.0.clone();
            others.iter().try_for_each(|other| all.merge(other.get().0.clone())).map_err(exception)?;
            Ok(Self(all))
        })
    }
}

#[pyclass(frozen, module = "genefill._native")]
pub struct Model(pub genefill_framework::Model);

#[pymethods]
impl Model {
    #[new]
    fn unpickle(py: Python, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| rmp_serde::from_slice(bytes)).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self, py: Python) -> PyResult<(Vec<u8>,)> {
        pickle(py, &self.0)
    }
}

fn pickle(py: Python, value: &(impl serde::Serialize + Sync)) -> PyResult<(Vec<u8>,)> {
    Ok((py.detach(|| rmp_serde::to_vec_named(value)).map_err(exception)?,))
}

#[pyfunction]
pub fn add_summaries(first: &str, others: Vec<String>) -> PyResult<String> {
    let mut total: Summary = serde_json::from_str(first).map_err(exception)?;
    for other in others {
        total.absorb(&serde_json::from_str(&other).map_err(exception)?);
    }
    json(&total)
}
