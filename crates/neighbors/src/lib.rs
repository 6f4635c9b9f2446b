//! Nearest-neighbour search over matrices with gaps, and the KNN imputers.
//!
//! A [`Search`] finds, for each gap, the features that have its sample and are nearest by a
//! [`Metric`] over the samples that both have. It screens all pairs in single precision, then
//! measures in double precision every donor that rounding could have misplaced, so the
//! [`Neighbors`] are exact. Large matrices go through an index. [`Knn`] and [`Sknn`] average the
//! donors' values. For one row, [`nearest`] gives its nearest features in a single call.
//!
//! ```
//! use genefill_core::{Context, Imputer, Matrix};
//! use genefill_neighbors::Knn;
//!
//! let matrix = Matrix::from_rows(&[[1.0, f64::NAN], [2.0, 4.0], [4.0, 8.0], [9.0, 0.0]])?;
//! let imputation = Knn { neighbors: 2, ..Knn::default() }.impute(&matrix, &Context::default())?;
//! // The donors at distances 1 and 3 weigh 3 to 1.
//! assert!((imputation.values[0] - 5.0).abs() < 1e-12);
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod clusters;
#[doc(hidden)]
pub mod dense;
mod donors;
mod kernel;
mod knn;
mod lowest;
mod metric;
mod nearest;
mod panel;
mod screen;
mod search;
mod select;
mod shared;
mod sknn;

pub use genefill_core::{Context, Error, Imputation, Imputer, Matrix, Result};
pub use genefill_core::{faer, ndarray};
pub use knn::{Knn, Weights};
pub use metric::{FEWEST_SHARED_FOR_CORRELATION, Line, Metric};
pub use nearest::nearest;
pub use search::{Found, Search};
pub use select::{Neighbor, Neighbors};
#[doc(hidden)]
pub use shared::SharedMoments;
pub use sknn::Sknn;
