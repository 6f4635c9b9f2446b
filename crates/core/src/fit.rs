//! Methods that learn once and then fill any rows.

use crate::{Context, Estimates, Imputer, Matrix, Result};

/// The rows that a model learns from: all of a matrix, or a sample of it.
#[derive(Debug, Clone, Copy)]
pub struct Training<'a> {
    /// The rows. Each of them, and each column, has a value.
    pub rows: &'a Matrix,
    /// Each row's place in the matrix, ascending.
    pub positions: &'a [usize],
    /// How many rows the model is to serve, these included.
    pub features: usize,
}

/// A method that can learn from some rows, so that a matrix can be filled block by block.
pub trait Fit: Imputer {
    /// What it learns.
    type Model: Apply;

    /// Learns from these rows.
    fn fit(&self, training: Training<'_>, context: &Context) -> Result<Self::Model>;
}

/// A fitted model.
pub trait Apply: Send + Sync {
    /// Estimates the gaps of `rows`, each of which has a value. `positions` are their places in the
    /// matrix: they seed the draws, and keep a training row from being its own neighbour.
    fn apply(&self, rows: &Matrix, positions: &[usize], context: &Context) -> Result<Estimates>;
}
