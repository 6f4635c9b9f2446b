//! Imputation by principal components: RPCA, SVD and Bayesian PCA.
//!
//! All three fill the gaps, take the components of the filled matrix, estimate the gaps anew and
//! repeat. [`Rpca`] regresses each sample on the components, and [`Svd`] each feature on the
//! eigengenes; both take a [`Rank`]. [`Bpca`] needs none, because its priors switch off the
//! components that the data does not support. [`PrincipalComponents`] gives the loadings and
//! scores of a matrix, such as one that they have filled.
//!
//! ```
//! use genefill_core::Context;
//! use genefill_simulation::Simulation;
//! use genefill_pca::Rpca;
//!
//! let hidden = Simulation::new(300, 12, 7).with_gaps(0.1)?;
//! let estimates = hidden.estimate(&Rpca::new(3), &Context::default())?;
//! let row_means = hidden.pick(&hidden.matrix().row_mean_estimates());
//! assert!(hidden.mean_squared_error(&estimates) < hidden.mean_squared_error(&row_means));
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod bpca;
mod components;
mod factors;
mod filled;
mod parts;
mod rank;
mod rounds;
mod rpca;
mod subspace;
mod svd;

pub use bpca::Bpca;
pub use components::PrincipalComponents;
pub use genefill_core::{Context, Error, Imputation, Imputer, Matrix, Result};
pub use genefill_core::{faer, ndarray};
#[doc(hidden)]
pub use parts::tuning_part;
pub use rank::Rank;
pub use rpca::Rpca;
pub use svd::Svd;
