//! A model of why the cells of an omics matrix are missing.
//!
//! One selection model covers chance, features that are hard to detect, whole batches that are lost,
//! and lower or upper limits for each sample or each feature. [`Missingness::fit`] finds which of
//! them a matrix shows, and gives a [`Verdict`] in words. [`Missingness::explain`] then says, for
//! any rows, what each gap implies about its value. Give it values on a log scale.
//!
//! ```
//! use genefill_missingness::{Cause, Context, Missingness, Settings};
//! use genefill_simulation::Simulation;
//!
//! // Every value under -1 goes undetected.
//! let matrix = Simulation::new(800, 12, 1).complete()?.map(|value| if value < -1.0 { f64::NAN } else { value });
//! let missingness = Missingness::of(&matrix, &Settings::default(), &Context::default())?;
//! assert_eq!(missingness.verdict().cause, Cause::LowerLimit);
//! assert!(missingness.verdict().limit.is_some_and(|limit| (limit + 1.0).abs() < 0.05));
//! # Ok::<(), genefill_missingness::Error>(())
//! ```

mod absence;
mod batch_search;
mod batches;
mod candidates;
mod constants;
mod em;
mod explanation;
mod hide;
mod latent;
mod mechanism;
mod model;
mod recurring_blocks;
mod row;
mod screen;
mod settings;
mod sums;
mod values;
mod verdict;

pub use batch_search::find_blocks;
pub use batches::Batches;
pub use constants::MIN_STUDY_LOSS_FRACTION;
pub use explanation::{Explanation, GapValue};
pub use genefill_core::{Context, Error, Matrix, Result, Training, faer, ndarray};
pub use genefill_gaussian::Curve;
pub use mechanism::{Limit, Mechanism};
pub use model::Missingness;
pub use settings::{Assumption, Settings};
pub use verdict::{Cause, Shares, Verdict};
