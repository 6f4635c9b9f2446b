//! Which columns of an omics table are samples, and what marks a gap. Every front end asks here.
//!
//! Columns are filled together only if they are known, or seen, to be one kind of quantity.
//! [`Vendor::recognise`] knows the tables of common programs by their names, and [`Long`] their long
//! reports. For any other table, [`samples_among`] looks for one block of columns that are alike in
//! their names and values, and otherwise returns the choices. [`Frame::read`] applies all of it to a data frame.
//!
//! ```
//! use genefill_schema::{Header, Vendor};
//!
//! let names = ["Protein.IDs", "Score", "Intensity", "LFQ.intensity.WT_1", "LFQ.intensity.KO_1"].map(String::from);
//! let known = Vendor::recognise(&Header::new(&names), None).unwrap();
//! assert_eq!((known.vendor.name, known.samples), ("MaxQuant", vec![3, 4]));
//! ```

mod blocks;
mod flags;
mod frame;
mod gaps;
mod long;
pub mod names;
mod pivot;
mod profile;
mod recognition;
mod scale;
mod vendors;

pub use blocks::{Choices, Numbers, judged_step, samples_among};
pub use flags::find_flagged_rows;
pub use frame::{Cells, Column, Frame, Problem, Reading, Request, numbers_of};
pub use gaps::{Side, Zeros, beyond_limit, is_in_words, is_marker, zeros_stand_apart};
pub use long::{Long, looks_long};
pub use pivot::{Pivot, PivotError};
pub use recognition::{Header, Recognised};
pub use scale::find_declared_scale;
pub use vendors::{VENDORS, Vendor};
