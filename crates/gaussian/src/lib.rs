//! The multivariate normal and Student-t for a matrix with gaps: EM and conditioning.
//!
//! A [`Normal`] describes how the samples vary together. [`EmParams`] fit it to a matrix with gaps,
//! and [`Em`] is the method that fills gaps with its conditional means. A [`Curve`]
//! describes a gap that depends on its value.
//!
//! ```
//! use genefill_core::{Context, Imputer};
//! use genefill_simulation::Simulation;
//!
//! let hidden = Simulation::new(500, 12, 1).with_gaps(0.1)?;
//! let filled = genefill_gaussian::Em.impute(hidden.matrix(), &Context::default())?;
//! let row_means = hidden.matrix().row_mean_estimates();
//! assert!(hidden.mean_squared_error(&filled.values) < hidden.mean_squared_error(&row_means) / 2.0);
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod censoring;
mod condition;
mod em;
mod expectation;
mod fit;
mod gap_solver;
mod maximization;
mod normal;

pub use censoring::{Curve, Curves, Update};
#[doc(hidden)]
pub use censoring::{GapCovariance, moment_match_probit};
#[doc(hidden)]
pub use condition::{BLOCK, Conditioned};
pub use em::{Em, conditional_means};
pub use fit::{EmParams, Fitted};
#[doc(hidden)]
pub use gap_solver::GapSolver;
pub use genefill_core::{Context, Error, Imputation, Imputer, Matrix, Result};
pub use genefill_core::{faer, ndarray};
pub use normal::{MOST_FULL_RANK_SAMPLES, Normal};
