//! Reads omics tables, and writes them back with only their gaps changed.
//!
//! [`read`] gives a [`Table`]: a matrix with its feature ids and sample names, and a
//! [`Description`] of how the file was understood. [`Table::fill`] pairs the file with estimates;
//! that [`Fill`] is written in the file's own format or converted to a [`Target`]. For a file larger
//! than memory, [`Input::stream`] gives the rows in blocks and a [`Spool`] keeps their estimates.
//!
//! ```
//! use genefill_core::Context;
//! use genefill_io::{Input, ReadOptions, Target};
//!
//! let text = "gene;note;a;b\n007;kinase;1,50;NA\nTP53;;;4\n";
//! let context = Context::default();
//! let table = Input::from_bytes("example", text.into(), &ReadOptions::default())?.read(&context)?;
//! assert_eq!(table.feature_ids(), ["007", "TP53"]);
//! assert_eq!(table.matrix().get(0, 0), 1.5);
//!
//! let mut output = Vec::new();
//! table.fill(&[2.5, 3.0])?.write(Target::SAME, &mut output, &context)?;
//! assert_eq!(output, b"gene;note;a;b\n007;kinase;1,50;2,5\nTP53;;3;4\n");
//! # Ok::<(), genefill_io::Error>(())
//! ```
//!
//! The default feature `polars` brings Parquet and Arrow IPC.

mod annotations;
mod arrangement;
mod batch;
mod cell;
mod choice;
#[cfg(feature = "polars")]
mod columnar;
mod description;
mod document;
mod error;
mod extend;
mod found;
mod input;
mod layout;
pub mod limits;
mod number;
mod options;
mod pipeline;
mod pivot;
mod sample_sheet;
mod source;
mod stream;
mod table;
mod text;
mod write;
mod xlsx;

use std::path::Path;

pub use cell::GapKind;
pub use description::Description;
pub use error::{Error, ErrorKind, Result};
pub use genefill_atomic::AtomicFile;
pub use genefill_core::{Context, Matrix};
pub use genefill_schema::{Side, Vendor, Zeros};
pub use input::Input;
pub use options::{Format, ReadOptions};
pub use sample_sheet::read_sample_sheet;
pub use stream::{Spool, Stream};
pub use table::Table;
pub use write::{Fill, OutputFormat, Results, Target};

/// Reads the table in the file at `path`; `-` is standard input.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Table> {
    Input::open(path.as_ref(), options)?.read(&genefill_core::Context::default())
}
