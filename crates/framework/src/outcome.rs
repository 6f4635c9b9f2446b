//! What a job returns.

use crate::Summary;

/// The result of a [`Job`](crate::Job). Its vectors of values have one entry for each gap of the matrix, in
/// the order of [`Matrix::gaps`](crate::Matrix::gaps); NaN marks a gap that stays.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    /// The estimates.
    pub values: Vec<f64>,
    /// Their standard deviations on the matrix's own scale, if the job asked for them.
    pub sd: Option<Vec<f64>>,
    /// The plausible completions that the job asked for.
    pub draws: Vec<Vec<f64>>,
    /// The rows to leave out of the output, under [`Empty::Drop`](crate::Empty::Drop).
    pub dropped_features: Vec<usize>,
    /// The columns to leave out of the output, under [`Empty::Drop`](crate::Empty::Drop).
    pub dropped_samples: Vec<usize>,
    /// What was done.
    pub summary: Summary,
}
