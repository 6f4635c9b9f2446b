//! Imputation by regression: LSimpute, LLS, LAD and stepwise LSR.
//!
//! [`LsGene`], [`Lls`] and [`Lad`] regress a feature on similar features. [`LsArray`] and [`Lsr`]
//! regress a sample on the other samples of a starting fill.
//!
//! ```
//! use genefill_core::{Context, Imputer};
//! use genefill_simulation::Simulation;
//! use genefill_linear_regression::{LsGene, Lsr};
//!
//! let hidden = Simulation::new(400, 16, 7).with_gaps(0.1)?;
//! let lsr = Lsr::new(Box::new(LsGene::default())).impute(hidden.matrix(), &Context::default())?;
//! let row_means = hidden.matrix().row_mean_estimates();
//! assert!(hidden.mean_squared_error(&lsr.values) < hidden.mean_squared_error(&row_means) / 2.0);
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod cross_products;
mod lad;
mod lls;
mod ls_array;
mod ls_gene;
mod lsr;
mod mixing;
mod neighborhood;
mod stepwise;

use genefill_core::{Diagnostics, Estimates};

pub use genefill_core::{Context, Error, Imputation, Imputer, Matrix, Result};
pub use genefill_core::{faer, ndarray};
pub use lad::Lad;
pub use lls::Lls;
pub use ls_array::LsArray;
pub use ls_gene::LsGene;
pub use lsr::Lsr;
pub use stepwise::Criterion;

/// Records the parameters of the fill that `estimates` started from, and how many of its cells
/// took the fallback, under names that begin with `start_`.
fn built_on(mut start: Diagnostics, estimates: Estimates) -> Estimates {
    start.record("fallbacks", start.fallbacks.values().sum::<usize>());
    start
        .parameters
        .into_iter()
        .fold(estimates, |estimates, (name, value)| estimates.with(&format!("start_{name}"), value))
}

/// The value of a feature that repeats one. Every regression predicts it, but for rounding.
fn constant(row: &[f64]) -> Option<f64> {
    let mut observed = row.iter().copied().filter(|value| !value.is_nan());
    let (first, second) = (observed.next()?, observed.next()?);
    (first == second && observed.all(|value| value == first)).then_some(first)
}
