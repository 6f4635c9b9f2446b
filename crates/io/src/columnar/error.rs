//! polars' failures as errors of this crate.

use crate::{Error, Result};

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::content(format!("the file is cut off, damaged or of a kind that is not read ({cause})"))
}

/// polars panics on some damaged files and rare column types.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(damaged("it could not be decoded")))
}
