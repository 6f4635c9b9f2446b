//! A test between groups of samples.

use std::collections::HashMap;

use genefill_bridge::{Report, Settings};
use genefill_differential::{Metadata, Source, Values};
use numpy::{IntoPyArray, PyReadonlyArray2};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::convert::{cells, exception, json, run};

type Columns<'py> = Vec<(String, Bound<'py, PyAny>)>;

#[pyfunction]
pub fn test<'py>(
    values: PyReadonlyArray2<'py, f64>,
    features: Vec<(String, Vec<String>)>,
    adjust: Vec<String>,
    settings: HashMap<String, String>,
) -> PyResult<(Columns<'py>, String)> {
    let py = values.py();
    let mut settings = Settings::from_iter(settings);
    let runner = settings.runner().map_err(exception)?;
    let report = Report::new(&mut settings);
    let (test, sheet, declared_scale) = settings.test(adjust).map_err(exception)?;
    let cells = cells(&values);
    let metadata = Metadata { feature_columns: &features, declared_scale };
    let findings = run(py, runner, |context| {
        report.test(test.run_with_metadata(&cells.matrix()?, &sheet, &metadata, context)?, &features)
    })?;
    let input: Vec<String> = features.into_iter().map(|column| column.0).collect();
    let column = |(name, source)| {
        let cells = match source {
            Source::Input(index) => index.into_bound_py_any(py)?,
            Source::Test(Values::Numbers(numbers)) => numbers.into_pyarray(py).into_any(),
            Source::Test(Values::Counts(counts)) => {
                Vec::from_iter(counts.into_iter().map(i64::from)).into_pyarray(py).into_any()
            }
            Source::Test(Values::Texts(texts)) => texts.into_bound_py_any(py)?,
        };
        Ok((name, cells))
    };
    Ok((findings.columns(&input).into_iter().map(column).collect::<PyResult<_>>()?, json(&findings.summary)?))
}
