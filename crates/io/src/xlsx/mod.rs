//! Excel workbooks. A sheet is written out as text for the one table reader; on the way back the
//! estimates are patched into the sheet's XML, so styles, formulas and other sheets stay.

mod create;
mod error;
mod package;
mod read;
mod sheet;

pub(crate) use create::create;
pub(crate) use package::patch;
pub(crate) use read::{MAGIC, Sheets, first_sheet, open};
