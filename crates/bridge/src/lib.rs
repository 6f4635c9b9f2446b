//! What genefill's Python and R packages share.
//!
//! [`Settings`] hold a call's arguments as text, and become a `Job`, a `Test` or a
//! [`Contest`], and a [`Runner`]. The runner works on threads of its own while the host language watches for an
//! interrupt. [`Cells`] are a host's matrix on its way in.
//!
//! ```
//! use genefill_bridge::{Cells, Settings};
//! use genefill_core::Error;
//!
//! let mut settings = Settings::from_iter([("method", "row-mean"), ("seed", "7")]);
//! let (runner, job) = (settings.runner()?, settings.job()?);
//! let cells = Cells::gather(2, 3, |row, column| [[1.0, f64::NEG_INFINITY, 3.0], [4.0; 3]][row][column]);
//! let outcome = runner.run(|context| job.run(&cells.matrix()?, context), |_| Ok::<_, Error>(()))??;
//! assert_eq!(outcome.values, [2.0]);
//! # Ok::<(), Error>(())
//! ```

mod cells;
mod contest;
mod frames;
mod known;
mod report;
mod runner;
mod settings;

pub use cells::Cells;
pub use contest::Contest;
pub use frames::{numbers_of, pivot, read_frame};
pub use known::{Known, describe, ids, impute, load, save};
pub use report::{Report, summary_text};
pub use runner::Runner;
pub use settings::{Settings, methods, sample_sheet};
