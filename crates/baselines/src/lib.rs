//! Simple imputers: zero, the row mean and draws below a detection limit.
//!
//! [`Zero`] and [`RowMean`] are what other methods are measured against. [`BelowLimit`] assumes
//! that a value is missing because it was too low to detect, and expects a log scale. [`HalfMin`]
//! assumes a limit for each feature.
//!
//! ```
//! use genefill_baselines::RowMean;
//! use genefill_core::{Context, Imputer, Matrix};
//!
//! let matrix = Matrix::from_rows(&[[1.0, f64::NAN, 3.0], [4.0, 5.0, 6.0]])?;
//! assert_eq!(RowMean.impute(&matrix, &Context::default())?.values, [2.0]);
//! # Ok::<(), genefill_core::Error>(())
//! ```

mod below_limit;
mod half_min;

pub use below_limit::BelowLimit;
use genefill_core::{Cause, Estimates};
pub use genefill_core::{Context, Error, Imputation, Imputer, Matrix, Result};
pub use genefill_core::{faer, ndarray};
pub use half_min::{HalfMin, LogBase};

/// Fills every gap with 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Zero;

impl Imputer for Zero {
    fn estimate(&self, matrix: &Matrix, _: &Context) -> Result<Estimates> {
        Ok(Estimates::new(vec![0.0; matrix.gaps().len()], Cause::Empty))
    }

    fn extrapolates(&self) -> bool {
        true
    }
}

/// Fills a gap with the mean of its feature's observed values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RowMean;

impl Imputer for RowMean {
    fn estimate(&self, matrix: &Matrix, _: &Context) -> Result<Estimates> {
        Ok(Estimates::new(matrix.row_mean_estimates(), Cause::Empty))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zero_is_zero_however_far_the_values_are() {
        let matrix = Matrix::from_rows(&[[100.0, f64::NAN], [101.0, 102.0]]).unwrap();
        let imputation = Zero.impute(&matrix, &Context::default()).unwrap();
        assert_eq!(imputation.values, [0.0]);
        assert!(imputation.diagnostics.fallbacks.is_empty());
    }
}
