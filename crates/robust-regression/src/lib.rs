//! Exact least-absolute-deviation (LAD) regression by a restartable simplex.
//!
//! A [`Design`] holds the predictors. A [`Solver`] fits any number of responses to it, skipping
//! rows whose response is NaN. Each [`Fit`] passes exactly through the rows of its basis, from
//! which [`Solver::refit`] solves a similar problem in few steps.
//!
//! The simplex is of the Barrodale–Roberts kind: a step goes to the lowest point of its edge, past
//! any number of rows. Steps see only the rows with small residuals, and a pass over all rows then
//! proves the optimum or widens the set.
//!
//! ```
//! use genefill_robust_regression::{Design, Solver};
//!
//! // The line 1 + 2x, with one wild value and one gap.
//! let design = Design::from_fn(6, 2, |row, predictor| if predictor == 0 { 1.0 } else { row as f64 })?;
//! let fit = Solver::default().fit(&design, &[1.0, 3.0, 500.0, 7.0, f64::NAN, 11.0])?;
//! assert!((fit.predict([1.0, 4.0]) - 9.0).abs() < 1e-12);
//! # Ok::<(), genefill_robust_regression::Error>(())
//! ```

mod design;
mod panels;
mod simplex;
mod solver;
mod vertex;

pub use design::Design;
pub use solver::Solver;

/// An optimum. Where there are several, it is one of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fit {
    /// One coefficient for each predictor.
    pub coefficients: Vec<f64>,
    /// The rows that the fit passes through. If there are fewer than [`Design::rank`], the rows
    /// with a response do not determine the fit at the others.
    pub basis: Vec<usize>,
    /// How many simplex steps it took.
    pub steps: usize,
}

impl Fit {
    /// The fitted value for these values of the predictors.
    #[inline]
    pub fn predict(&self, predictors: impl IntoIterator<Item = f64>) -> f64 {
        predictors.into_iter().zip(&self.coefficients).map(|(value, coefficient)| value * coefficient).sum()
    }
}

/// Why a regression could not be fitted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The response does not have one value for each row.
    #[error("{responses} responses do not fit a design of {rows} rows")]
    Length {
        /// Rows of the design.
        rows: usize,
        /// Values of the response.
        responses: usize,
    },
    /// A predictor is NaN or infinite, or a response is infinite.
    #[error("predictors must be finite, and responses finite or NaN")]
    NotFinite,
    /// Rounding kept the simplex from ending.
    #[error("the simplex did not reach an optimum")]
    Stalled,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
