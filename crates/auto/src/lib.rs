//! genefill's default method: a Student-t model with stacked corrections and calibrated errors.
//!
//! [`Auto`] fits one multivariate Student-t to the matrix, and four finer models that each propose
//! corrections to its estimates. On hidden cells it learns how far to trust each correction
//! (stacking), and how large the remaining error is (calibration). It has no setting but what to
//! return. It is an [`Imputer`], and it can [`Fit`] an [`AutoModel`] once to [`Apply`] to any rows.
//! A [`ReferenceModel`] fills new samples.
//!
//! ```
//! use genefill_auto::{Auto, Context, Imputer};
//! use genefill_simulation::Simulation;
//!
//! let hidden = Simulation::new(400, 12, 7).with_gaps(0.1)?;
//! let filled = Auto { uncertainty: true, draws: 0 }.impute(hidden.matrix(), &Context::default())?;
//! let row_means = hidden.matrix().row_mean_estimates();
//! assert!(hidden.mean_squared_error(&filled.values) < hidden.mean_squared_error(&row_means) / 2.0);
//! assert!(filled.sd.is_some_and(|sd| sd.iter().all(|&sd| sd > 0.0)));
//! # Ok::<(), genefill_auto::Error>(())
//! ```

mod block;
mod calibration;
mod causes;
mod constants;
mod ensemble;
mod feature_scales;
mod findings;
mod global;
mod holdout;
mod method;
mod outputs;
mod parts;
mod pilot;
mod point_model;
mod predictions;
mod reference;
mod stacking;
#[cfg(test)]
mod tests;
mod twins;

pub use findings::{Findings, Orientation};
pub use genefill_core::{Apply, Context, Error, Fit, Imputation, Imputer, Matrix, Result, Training};
pub use genefill_core::{faer, ndarray};
pub use genefill_missingness::{Missingness, Verdict};
pub use method::{Auto, AutoModel};
pub use reference::{Detection, Learnt, NewSample, ReferenceModel};
