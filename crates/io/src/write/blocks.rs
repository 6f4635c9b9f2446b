//! What the writers of workbooks, Parquet and Arrow take.

use genefill_core::{Context, Values};

use crate::Result;

/// What is known of a column before its cells.
pub(crate) struct Heading<'a> {
    /// Its place in the file, for messages.
    pub index: usize,
    pub name: &'a str,
    /// Whether its texts are mostly numbers.
    pub holds_numbers: bool,
}

/// A table that comes in runs of rows.
pub(crate) trait Blocks {
    fn headings(&self) -> Vec<Heading<'_>>;

    fn rows(&self) -> usize;

    /// Each column's type, without cells.
    fn empty_block(&self) -> Vec<Values>;

    /// Calls `consume` with runs of rows: their number, and their cells column by column.
    fn for_each_block(
        &self,
        context: &Context,
        consume: &mut dyn FnMut(usize, Vec<Values>) -> Result<()>,
    ) -> Result<()>;
}
