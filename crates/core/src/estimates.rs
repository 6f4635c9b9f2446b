//! What a method returns: vectors with one entry for each gap.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cause, Diagnostics};

/// A method's own answer, before the shared rules apply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Estimates {
    /// One value for each gap, NaN where the method has none.
    pub values: Vec<f64>,
    /// Why the method has no value for the NaN cells.
    pub cause: Cause,
    /// The standard deviation of each value's error, if the method knows it.
    pub sd: Option<Vec<f64>>,
    /// Plausible sets of values, if the method was asked to draw them.
    pub draws: Vec<Vec<f64>>,
    /// The parameters chosen.
    pub diagnostics: Diagnostics,
}

impl Estimates {
    /// Estimates whose NaN cells go to the fallback and are counted under `cause`.
    pub fn new(values: Vec<f64>, cause: Cause) -> Self {
        Self { values, cause, sd: None, draws: Vec::new(), diagnostics: Diagnostics::default() }
    }

    /// The estimates for a matrix without gaps.
    pub fn none() -> Self {
        Self::new(Vec::new(), Cause::Empty)
    }

    /// Records a setting or finding for the summary.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.diagnostics.record(name, value);
        self
    }

    /// The values, the standard deviations and each draw, to rearrange or rescale alike.
    pub fn per_gap_mut(&mut self) -> impl Iterator<Item = &mut Vec<f64>> {
        std::iter::once(&mut self.values).chain(&mut self.sd).chain(&mut self.draws)
    }
}

/// The result of a run. [`Matrix::filled`](crate::Matrix::filled) writes its values into the matrix.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Imputation {
    /// One value for each gap; NaN only in a feature or sample with no observed value.
    pub values: Vec<f64>,
    /// The standard deviation of each value's error, if the method knows it.
    pub sd: Option<Vec<f64>>,
    /// Plausible sets of values, if the method was asked to draw them.
    pub draws: Vec<Vec<f64>>,
    /// The parameters chosen and the fallbacks used.
    pub diagnostics: Diagnostics,
}
