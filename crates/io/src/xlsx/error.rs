//! The error for a workbook that cannot be decoded.

use crate::Error;

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::content(format!("the file is cut off, damaged or not an xlsx workbook ({cause})"))
}
