//! Parquet and Arrow IPC files.
//!
//! They are read as polars' Arrow arrays and not as data frames, so a column of any type passes
//! through without that type being compiled in.

mod column;
mod error;
mod frame;
mod metadata;
mod sink;
mod store;
mod write;

pub(crate) use frame::Frame;
pub(crate) use write::{create, patch};
