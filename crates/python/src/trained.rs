//! A model for new samples.

use std::path::PathBuf;

use genefill_bridge::Runner;
use genefill_framework::Ids;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{HostIds, exception, ids, json, run};

#[pyclass(frozen, module = "genefill._native")]
pub struct TrainedModel(pub genefill_framework::TrainedModel);

#[pymethods]
impl TrainedModel {
    #[new]
    fn new(py: Python, bytes: &[u8]) -> PyResult<Self> {
        run(py, Runner::default(), |_| genefill_framework::TrainedModel::read(bytes)).map(Self)
    }

    /// A pickle holds the model file, so it opens in every later version.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>(), (self.0.to_bytes().map_err(exception)?,)))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        run(py, Runner::default(), |_| genefill_bridge::load(&path)).map(Self)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        genefill_bridge::save(&self.0, &path).map_err(exception)
    }

    fn describe(&self) -> PyResult<String> {
        json(&genefill_bridge::describe(&self.0))
    }

    fn names(&self) -> Option<&[String]> {
        if let Ids::Named(names) = self.0.ids() { Some(names) } else { None }
    }

    fn places(&self, own: HostIds, features: usize) -> PyResult<Vec<Option<usize>>> {
        self.0.places(&ids(own), features).map_err(exception)
    }

    fn absent(&self, own: HostIds, features: usize) -> PyResult<Vec<String>> {
        self.0.absent(&ids(own), features).map_err(exception)
    }
}
