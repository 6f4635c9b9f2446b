//! What opening a file of any kind gives.

use crate::cell::CellReader;
use crate::layout::Layout;

/// What the start of a file shows.
pub(crate) struct Found<T> {
    pub body: T,
    pub layout: Layout,
    pub cells: CellReader,
}

impl<T> Found<T> {
    pub fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Found<U> {
        Found { body: wrap(self.body), layout: self.layout, cells: self.cells }
    }
}
