//! Error measures, significance tests and method comparison for imputation.
//!
//! A [`Pattern`] hides known cells, and [`Accuracy`] measures estimates of them. A [`Comparison`]
//! does both for several methods and returns a [`Ranking`]. A [`Scoring`] measures the output of
//! any tool, and a [`Description`] tells what a matrix and its gaps look like.
//!
//! ```
//! use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
//! use genefill_simulation::Simulation;
//! use genefill_eval::{Comparison, ErrorScale};
//!
//! /// Fills a gap with a multiple of its feature's mean.
//! struct Times(f64);
//!
//! impl Imputer for Times {
//!     fn estimate(&self, matrix: &Matrix, _: &Context) -> Result<Estimates> {
//!         let values = matrix.row_mean_estimates().iter().map(|mean| self.0 * mean).collect();
//!         Ok(Estimates::new(values, Cause::NoDonor))
//!     }
//! }
//!
//! let methods: [(String, Box<dyn Imputer>); 2] =
//!     [("opposite".into(), Box::new(Times(-1.0))), ("mean".into(), Box::new(Times(1.0)))];
//! let matrix = Simulation::new(300, 12, 7).complete()?;
//! let ranking = Comparison::default().run(&matrix, &methods, ErrorScale::Own, &Context::default())?;
//! assert_eq!(ranking.rows[0].method, "mean");
//! assert!(ranking.rows[1].p_value < 0.001);
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod audit;
mod causes;
mod clusters;
mod compare;
mod curve;
mod describe;
mod hide;
mod intensity;
mod measures;
mod scale;
mod score;
mod significance;
pub mod text;

pub use audit::{Audit, Restored};
pub use compare::{Comparison, DEFAULT_RATES, Detail, Ranking, Row};
pub use curve::FittedBand;
pub use describe::{Description, SampleGaps, Values};
pub use genefill_clustering_eval::Algorithm;
pub use genefill_core::{Context, Error, Holdout, Imputer, Labelled, Matrix, Result};
pub use genefill_missingness::{Settings as MissingnessSettings, Verdict};
pub use hide::{Pattern, add_noise, copy_gaps};
pub use intensity::{Band, Dependence, Intensity};
pub use measures::{Accuracy, correlation, r_squared_by_sample, residuals, sample_sd};
pub use scale::ErrorScale;
pub use score::{SampleFit, Score, Scoring};
pub use significance::{Test, absolute_error_test, paired_t_test, spearman, wilcoxon_signed_rank};
