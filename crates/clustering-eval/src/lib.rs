//! PAM, k-means and the distance between two clusterings.
//!
//! A [`Reference`] clusters the features of the true matrix with an [`Algorithm`], and measures by
//! [`mnhd`] how far the clusters of an imputed copy lie from them. [`pam`] and [`k_means`] also
//! work alone.
//!
//! ```
//! use genefill_clustering_eval::{Algorithm, Reference};
//! use genefill_core::Context;
//! use genefill_simulation::Simulation;
//!
//! let (simulation, context) = (Simulation::new(200, 12, 7), Context::default());
//! let reference = Reference::new(&simulation.complete()?, Algorithm::Pam, &context)?;
//!
//! let hidden = simulation.with_gaps(0.2)?;
//! let imputed = hidden.matrix().filled(&hidden.matrix().row_mean_estimates());
//! let distances = reference.distances(&imputed, &context)?;
//! assert_eq!(distances.len(), 10);
//! assert!(distances.iter().any(|&distance| distance > 0.0));
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod k_means;
mod mnhd;
mod pam;
mod points;
mod reference;
mod search;

pub use genefill_core::{Context, Error, Matrix, Result};
pub use genefill_core::{faer, ndarray};
pub use k_means::k_means;
pub use mnhd::mnhd;
pub use pam::{MOST_EXACT_FEATURES, Medoids, pam};
pub use reference::{Algorithm, CLUSTER_COUNTS, Reference};
