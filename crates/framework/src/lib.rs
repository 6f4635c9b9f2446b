//! Every genefill method behind one call, with blends and scale handling.
//!
//! [`METHODS`] is the one list of methods and their options, which every front end reads. A
//! [`Job`] names a method and its settings; [`Job::run`] returns an [`Outcome`], which holds one
//! value for each gap and a [`Summary`]. For a matrix that does not fit in memory, [`Job::fit`]
//! learns a [`Model`] that then fills any block of rows. [`Job::train`] learns a [`TrainedModel`]
//! that fills new samples, and can be saved. All call one pipeline: select, transform, fit, apply, repair, restore.
//!
//! ```
//! use genefill_core::Context;
//! use genefill_simulation::Simulation;
//! use genefill_framework::Job;
//!
//! let hidden = Simulation::new(300, 12, 7).with_gaps(0.1)?;
//! let error = |job: Job| {
//!     let outcome = job.run(hidden.matrix(), &Context::default())?;
//!     Ok::<_, genefill_core::Error>(hidden.mean_squared_error(&outcome.values))
//! };
//! assert!(error(Job::default())? < error(Job::new("row-mean"))?);
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod blend;
mod blocks;
mod build;
mod cmb;
mod guarded;
mod job;
mod ls_blends;
mod memory;
mod methods;
mod new_samples;
mod options;
mod outcome;
mod pipeline;
mod row_sample;
mod summary;
mod whole;

pub use blocks::Model;
pub use cmb::Cmb;
pub use genefill_auto::{Auto, Findings, Orientation};
pub use genefill_core::SampleSheet;
pub use genefill_core::{Cause, Context, Error, Imputation, Imputer, Matrix, Result, RowSource};
pub use genefill_core::{faer, ndarray};
pub use genefill_missingness::{Assumption, Verdict};
pub use genefill_preprocess::{InputScale, Outlier, Scale, Transform};
pub use job::{Empty, Job, assumption_given};
pub use ls_blends::{LsAdaptive, LsCombined};
pub use memory::Workload;
pub use methods::{Capabilities, DEFAULT_METHOD, METHODS, Method, method};
pub use new_samples::{Ids, Matches, TrainedModel};
pub use options::{MethodOption, OPTIONS, Options};
pub use outcome::Outcome;
pub use row_sample::RowSample;
pub use summary::{ExpectedError, ModelSummary, Parameters, Summary};
