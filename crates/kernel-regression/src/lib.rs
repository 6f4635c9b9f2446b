//! The Nadaraya–Watson estimator and the NPRA imputer.
//!
//! A [`Smoother`] regresses one feature on another with a Gaussian kernel. [`Npra`] does so for
//! each of a gap's nearest donors and averages the predictions.
//!
//! ```
//! use genefill_core::{Context, Imputer};
//! use genefill_simulation::Simulation;
//! use genefill_kernel_regression::Npra;
//!
//! let hidden = Simulation::new(300, 20, 7).with_gaps(0.1)?;
//! let imputation = Npra::default().impute(hidden.matrix(), &Context::default())?;
//! let row_means = hidden.matrix().row_mean_estimates();
//! assert!(hidden.mean_squared_error(&imputation.values) < hidden.mean_squared_error(&row_means));
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod gauss;
mod grid;
mod npra;
mod smoother;

pub use genefill_core::{Context, Error, Imputation, Imputer, Matrix, Result};
pub use genefill_core::{faer, ndarray};
pub use npra::Npra;
pub use smoother::Smoother;
