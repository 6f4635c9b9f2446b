//! The matrix with gaps and the imputer interface that all of genefill shares.
//!
//! A [`Matrix`] has features in rows and samples in columns, with NaN for a gap. Its [`Gaps`]
//! list the gaps row by row, and every vector of estimates follows that order. A method
//! implements [`Imputer::estimate`]; callers use [`Imputer::impute`], which adds the rules that
//! every method obeys. A method that can [`Fit`] a model once can [`Apply`] it to any rows. A
//! [`Context`] carries the seed, progress and cancellation. A [`Holdout`] hides known cells so
//! that a method can measure its own error. [`Labels`] match rows and columns by id.
//!
//! ```
//! use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
//!
//! /// Fills a gap with the largest value of its feature.
//! struct RowMax;
//!
//! impl Imputer for RowMax {
//!     fn estimate(&self, matrix: &Matrix, _: &Context) -> Result<Estimates> {
//!         let largest = |row| matrix.row(row).iter().copied().fold(f64::NAN, f64::max);
//!         let values = matrix.gaps().cells().map(|(row, _)| largest(row)).collect();
//!         Ok(Estimates::new(values, Cause::NoDonor))
//!     }
//! }
//!
//! let matrix = Matrix::from_rows(&[[1.0, f64::NAN, 3.0], [4.0, 5.0, 6.0]])?;
//! let imputation = RowMax.impute(&matrix, &Context::default())?;
//! assert_eq!(matrix.filled(&imputation.values).row(0), [1.0, 3.0, 3.0]);
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod choice;
mod column;
mod context;
mod diagnostics;
mod error;
mod estimates;
mod facts;
mod fallback;
mod fit;
mod gaps;
mod holdout;
mod imputer;
mod input_scale;
mod labels;
mod matrix;
mod monitor;
mod patterns;
mod sample_sheet;
mod sampling;
mod source;
mod stage;
#[doc(hidden)]
pub mod steps;

#[doc(hidden)]
pub use choice::choose;
pub use column::Values;
pub use context::{Context, DEFAULT_SEED, Random};
pub use diagnostics::{Cause, Diagnostics};
pub use error::{Error, Result};
pub use estimates::{Estimates, Imputation};
pub use facts::fact_lines;
pub use fallback::Fallback;
pub use fit::{Apply, Fit, Training};
pub use gaps::Gaps;
pub use genefill_numerics::faer;
pub use genefill_numerics::stats::Moments;
pub use holdout::Holdout;
pub use imputer::Imputer;
pub use input_scale::InputScale;
pub use labels::{Labelled, Labels};
pub use matrix::Matrix;
pub use monitor::Monitor;
pub use ndarray;
pub use patterns::{Donors, GapCopying};
pub use sample_sheet::{Alignment, Factor, SampleSheet, SheetError};
#[doc(hidden)]
pub use sampling::sample_rows;
pub use source::RowSource;
pub use stage::Stage;
