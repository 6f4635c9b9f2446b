//! A checked job and the ways to run it.

use std::collections::HashMap;

use genefill_bridge::{Known, Report, Runner, Settings};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::blocks::{Model, RowSample};
use crate::convert::{HostIds, cells, exception, ids, outcome, run};
use crate::trained::TrainedModel;

#[pyclass(frozen, module = "genefill._native")]
pub struct Job {
    job: genefill_framework::Job,
    runner: Runner,
    report: Report,
}

impl Job {
    fn impute<'py>(
        &self,
        values: PyReadonlyArray2<'py, f64>,
        own: HostIds,
        known: Known<'_>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, values) = (values.py(), cells(&values));
        outcome(
            py,
            run(py, self.runner, |context| {
                genefill_bridge::impute(&self.job, values, &ids(own), known, &self.report, context)
            })?,
        )
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new(settings: HashMap<String, String>) -> PyResult<Self> {
        let mut settings = Settings::from_iter(settings);
        let report = Report::new(&mut settings);
        Ok(Self { report, runner: settings.runner().map_err(exception)?, job: settings.job().map_err(exception)? })
    }

    fn run<'py>(&self, values: PyReadonlyArray2<'py, f64>) -> PyResult<Bound<'py, PyDict>> {
        self.impute(values, (None, false), Known::Itself)
    }

    fn run_with_reference<'py>(
        &self,
        values: PyReadonlyArray2<'py, f64>,
        own: HostIds,
        reference: PyReadonlyArray2<f64>,
        known: HostIds,
    ) -> PyResult<Bound<'py, PyDict>> {
        self.impute(values, own, Known::Reference(cells(&reference), ids(known)))
    }

    fn run_with_model<'py>(
        &self,
        values: PyReadonlyArray2<'py, f64>,
        own: HostIds,
        model: &TrainedModel,
        added: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        self.impute(values, own, Known::Model(&model.0, added))
    }

    fn trains(&self) -> bool {
        self.job.check_trains().is_ok()
    }

    fn train<'py>(
        &self,
        values: PyReadonlyArray2<'py, f64>,
        own: HostIds,
    ) -> PyResult<(TrainedModel, Bound<'py, PyDict>)> {
        let (py, values) = (values.py(), cells(&values));
        let (model, filled) = run(py, self.runner, |context| {
            let matrix = values.matrix()?;
            self.job.train(&matrix, ids(own), context).map(|(model, outcome)| (model, (matrix, outcome)))
        })?;
        Ok((TrainedModel(model), outcome(py, filled)?))
    }

    fn check_blockwise(&self) -> PyResult<()> {
        self.job.check_blockwise().map_err(exception)
    }

    fn sample(&self, block: PyReadonlyArray2<f64>, first_row: usize) -> PyResult<RowSample> {
        let (py, block) = (block.py(), cells(&block));
        run(py, self.runner, |context| self.job.sample(&block.matrix()?, first_row, context)).map(RowSample)
    }

    fn fit(&self, py: Python, sample: &RowSample) -> PyResult<Model> {
        run(py, self.runner, |context| self.job.fit_sample(sample.0.clone(), context)).map(Model)
    }

    fn fill<'py>(
        &self,
        model: &Model,
        block: PyReadonlyArray2<'py, f64>,
        first_row: usize,
    ) -> PyResult<Bound<'py, PyDict>> {
        let (py, block) = (block.py(), cells(&block));
        let filled = run(py, self.runner, |context| {
            let block = block.matrix()?;
            model.0.fill(&block, first_row, context).map(|outcome| (block, outcome))
        });
        outcome(py, filled?)
    }
}
