//! The numerical routines under genefill, which know nothing of imputation.
//!
//! [`linalg`] wraps faer so that no result depends on the number of threads. [`simd`] runs loops
//! on the processor's widest vectors, and [`SmallCholesky`] solves the many small systems for
//! which faer's set-up would dominate: one at a time, or eight side by side in [`Lanes`].
//! [`stats`] summarises values with gaps.
//!
//! ```
//! use genefill_numerics::{SmallCholesky, stats};
//!
//! let mut factor = SmallCholesky::default();
//! factor.factor(2, |row, column| if row == column { 2.0 } else { 1.0 });
//! let mut solution = [3.0, 3.0];
//! factor.solve(&mut solution);
//! assert!((stats::mean(&solution) - 1.0).abs() < 1e-12);
//! ```

mod lanes;
pub mod linalg;
pub mod normal;
mod product;
pub mod regression;
mod scratch;
pub mod simd;
mod small_cholesky;
pub mod stats;
mod strip;

pub use faer;
pub use lanes::{LANES, Lanes, Real};
pub use product::Product;
pub use scratch::grown;
pub use small_cholesky::SmallCholesky;
