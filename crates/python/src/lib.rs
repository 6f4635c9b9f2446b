//! The native module of genefill's Python package. `python/genefill/_native.pyi` documents it.

mod blocks;
mod convert;
mod frames;
mod job;
mod test;
mod trained;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    use std::collections::HashMap;

    use genefill_bridge::{Contest, Settings};
    use numpy::PyReadonlyArray2;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::blocks::{Model, RowSample, add_summaries};
    use crate::convert::{cells, exception, json, run};
    #[pymodule_export]
    use crate::frames::{judged_step, numbers_of, pivot, read_frame};
    #[pymodule_export]
    use crate::job::Job;
    #[pymodule_export]
    use crate::test::test;
    #[pymodule_export]
    use crate::trained::TrainedModel;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn methods() -> PyResult<String> {
        json(&genefill_bridge::methods())
    }

    #[pyfunction]
    fn summary_text(summary: &str) -> PyResult<String> {
        Ok(genefill_bridge::summary_text(&serde_json::from_str(summary).map_err(exception)?))
    }

    #[pyfunction]
    fn compare(
        values: PyReadonlyArray2<f64>,
        methods: Vec<String>,
        rates: Vec<f64>,
        settings: HashMap<String, String>,
    ) -> PyResult<String> {
        let mut settings = Settings::from_iter(settings);
        let runner = settings.runner().map_err(exception)?;
        let contest = Contest::new(methods, rates, &mut settings).map_err(exception)?;
        let cells = cells(&values);
        json(&run(values.py(), runner, |context| contest.run(cells, context))?)
    }

    #[pyfunction]
    fn sample_sheet(
        columns: Vec<(String, Vec<String>)>,
        level_orders: Vec<(String, Vec<String>)>,
        sample_column: Option<&str>,
        names: Option<Vec<String>>,
    ) -> PyResult<String> {
        genefill_bridge::sample_sheet(columns, &level_orders, sample_column, names.as_deref()).map_err(exception)
    }
}
