//! The steps that come before any model is fitted: input scale, outlier screening and normalisation.
//!
//! [`Transform::choose`] picks the scale on which to impute. [`Log2Matrix`] converts any
//! [`InputScale`] to log2 abundances and removes their outliers, and a [`Normalization`] estimates
//! each sample's shift.
//!
//! ```
//! use genefill_preprocess::{Log2Matrix, Matrix, Normalization, ScaleRequest};
//!
//! // The second sample was loaded twice as heavily.
//! let rows: Vec<[f64; 2]> = (1..=50).map(|row| 1e3 * f64::from(row * row)).map(|value| [value, 2.0 *
//! value]).collect(); let log2 = Log2Matrix::new(&Matrix::from_rows(&rows)?, ScaleRequest::default())?; let
//! shifts = Normalization::Mode.compute_shifts(log2.values(), &[0, 1])?; assert!((shifts[1] - shifts[0] -
//! 1.0).abs() < 1e-9);
//! # Ok::<(), genefill_preprocess::Error>(())
//! ```

mod inference;
mod log2;
mod normalization;
mod outliers;
mod transform;
mod value_sample;

pub use genefill_core::{Error, InputScale, Matrix, Result};
pub use inference::{ScaleRequest, ScaleSource};
pub use log2::{Effect, Log2Matrix, ScaleSummary};
pub use normalization::{Normalization, compute_reference_shifts, is_constant};
pub use outliers::{Outlier, OutlierFilter, find_outliers};
pub use transform::{Scale, Transform};
pub use value_sample::ValueSample;
