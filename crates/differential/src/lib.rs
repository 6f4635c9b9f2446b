//! Differential expression or abundance between groups of samples, with missing values as evidence.
//!
//! A [`Test`] fits a linear model to each feature, with variances moderated along the features'
//! mean expression. On a complete matrix that is limma's moderated t-test. Missing values enter the
//! likelihood through a detection model: a lost batch is no evidence, and an absent group is.
//!
//! ```
//! use genefill_differential::{Context, Matrix, SampleSheet, Test};
//!
//! let column = |name: &str, cells: &str| (name.to_owned(), cells.split(' ').map(String::from).collect());
//! let sheet = SampleSheet::new(vec![column("sample", "a b c d e f"), column("group", "wt wt wt ko ko ko")])?;
//! let mut values = genefill_simulation::Simulation::new(300, 6, 1).complete()?.into_values();
//! values[3..6].iter_mut().for_each(|value| *value += 8.0);
//!
//! let findings = Test::default().run(&Matrix::new(300, 6, values)?, &sheet, &Context::default())?;
//! let contrast = &findings.contrasts[0];
//! assert_eq!(contrast.name, "ko vs wt");
//! assert!(contrast.changes[0].is_ok_and(|change| change.q_value < 0.01));
//! # Ok::<(), genefill_differential::Error>(())
//! ```

mod blocks;
mod columns;
mod contrast;
mod covariate;
mod design;
mod detection;
mod evidence;
mod findings;
mod least_squares;
mod likelihood;
mod prepare;
mod replicates;
mod run;
mod shrinkage;
mod student;
mod study;
mod summary;
mod test;
mod variance_classes;
mod variance_prior;

pub use columns::Source;
pub use findings::{Change, Contrast, Findings, Untested};
pub use genefill_core::{Context, Error, Matrix, Result, SampleSheet, Values, faer, ndarray};
pub use genefill_missingness::Assumption;
pub use genefill_preprocess::{Effect, InputScale, Normalization, Outlier, Scale, ScaleSource, ScaleSummary};
pub use summary::{ContrastSummary, Group, Replicates, Shift, Summary};
pub use test::{Metadata, Test, Variance};
