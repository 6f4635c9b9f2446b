//! Matrices that arrive in blocks of rows.

use crate::{Matrix, Result};

/// A matrix that is read a block of rows at a time, such as a file larger than memory.
pub trait RowSource {
    /// Calls `visit` with consecutive blocks that together hold every row once.
    fn for_each_block(&mut self, visit: &mut dyn FnMut(&Matrix) -> Result<()>) -> Result<()>;
}

impl RowSource for &Matrix {
    fn for_each_block(&mut self, visit: &mut dyn FnMut(&Matrix) -> Result<()>) -> Result<()> {
        visit(self)
    }
}

impl RowSource for &[Matrix] {
    fn for_each_block(&mut self, visit: &mut dyn FnMut(&Matrix) -> Result<()>) -> Result<()> {
        self.iter().try_for_each(visit)
    }
}
