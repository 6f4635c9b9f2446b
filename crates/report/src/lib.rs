//! SVG plots and self-contained HTML reports on imputation.
//!
//! [`inspect_page`], [`impute_page`], [`test_page`] and [`compare_page`] each return a [`Page`]:
//! a list of [`Block`]s, some of which hold a [`Chart`]. [`Page::html`] makes one file without scripts,
//! whose size does not grow with the matrix.
//!
//! ```
//! use genefill_core::{Context, Matrix};
//! use genefill_eval::{Description, ErrorScale};
//!
//! let matrix = Matrix::from_rows(&[[1.0, f64::NAN], [3.0, 4.0]])?;
//! let description = Description::of(&matrix, &["a", "b"], ErrorScale::Own, &Context::default())?;
//! let html = genefill_report::inspect_page("tiny.tsv", &matrix, &description).html()?;
//! assert!(html.contains("Map of gaps") && html.contains("<svg"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chart;
mod methods_text;
mod page;
mod pages;
mod provenance;
mod summary;
mod test_summary;

pub use chart::{Axis, Chart, Mark, Series, numbered};
pub use page::{Block, Page};
pub use pages::{Imputed, Tested, compare_page, impute_page, inspect_page, test_page};
pub use provenance::Provenance;
pub use summary::{describe_alignment, filled_text, mostly_gaps, summary_facts};
pub use test_summary::test_facts;

/// Why a plot or page could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Drawing failed.
    #[error("could not draw a plot: {0}")]
    Plot(String),
    /// Checking a fill failed.
    #[error(transparent)]
    Check(#[from] genefill_core::Error),
    /// The template failed.
    #[error("could not lay out the page: {0}")]
    Page(#[from] minijinja::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
