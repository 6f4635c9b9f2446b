//! Half of each feature's smallest value.

use std::f64::consts::{LN_2, LOG10_2};

use genefill_core::{Cause, Context, Estimates, Imputer, Matrix, Result};
use genefill_numerics::stats::{self, Moments};

/// Logarithms of measurements stay under this.
const LARGEST_LOGARITHM: f64 = 64.0;

/// A typical feature's logarithms have a standard deviation under this share of their mean. Raw
/// amounts vary by more.
const LARGEST_VARIATION_OF_LOGARITHMS: f64 = 0.1;

/// A matrix is one of logarithms if this share of its values is negative.
const NEGATIVE_SHARE: f64 = 0.01;

/// Whether values are logarithms, and to which base.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogBase {
    /// They are amounts.
    None,
    /// Binary logarithms.
    Two,
    /// Natural logarithms.
    E,
    /// Common logarithms.
    Ten,
}

impl LogBase {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 4] = [("2", Self::Two), ("e", Self::E), ("10", Self::Ten), ("none", Self::None)];

    fn of(matrix: &Matrix) -> Self {
        let Moments { count, max, .. } = matrix.moments();
        let negatives = matrix.values().iter().filter(|&&value| value < 0.0).count();
        let features = matrix.rows().map(Moments::of).filter(|feature| feature.count > 1);
        let variation = stats::median(features.map(|feature| feature.sd / feature.mean.abs()));
        let is_logged = negatives as f64 > NEGATIVE_SHARE * count as f64 || variation < LARGEST_VARIATION_OF_LOGARITHMS;
        if is_logged && max < LARGEST_LOGARITHM { Self::Two } else { Self::None }
    }
}

/// Fills a gap with half of the smallest amount of its feature above zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct HalfMin {
    /// What the values are. By default they are binary logarithms if they look logged, and else amounts.
    pub base: Option<LogBase>,
}

impl Imputer for HalfMin {
    fn estimate(&self, matrix: &Matrix, _: &Context) -> Result<Estimates> {
        let base = self.base.unwrap_or_else(|| LogBase::of(matrix));
        let half = |row: &[f64]| {
            let least = |above: f64| row.iter().copied().filter(|&value| value > above).reduce(f64::min).unwrap_or(0.0);
            match base {
                LogBase::None => least(0.0) / 2.0,
                LogBase::Two => least(f64::NEG_INFINITY) - 1.0,
                LogBase::E => least(f64::NEG_INFINITY) - LN_2,
                LogBase::Ten => least(f64::NEG_INFINITY) - LOG10_2,
            }
        };
        let halves: Vec<f64> = matrix.rows().map(half).collect();
        let name = LogBase::NAMES.iter().find(|named| named.1 == base).map_or("", |named| named.0);
        Ok(Estimates::new(matrix.gaps().cells().map(|(row, _)| halves[row]).collect(), Cause::Empty)
            .with("log_base", name))
    }

    fn extrapolates(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(base: Option<LogBase>, rows: &[[f64; 3]]) -> Vec<f64> {
        HalfMin { base }.impute(&Matrix::from_rows(rows).unwrap(), &Context::default()).unwrap().values
    }

    #[test]
    fn amounts_are_halved_and_zeros_passed_over() {
        assert_eq!(filled(None, &[[4.0, f64::NAN, 8.0], [0.0, 30.0, f64::NAN]]), [2.0, 15.0]);
    }

    #[test]
    fn logarithms_lose_that_of_two() {
        let logged = [[25.0, f64::NAN, 26.0], [20.0, 21.0, 20.5]];
        assert_eq!(filled(None, &logged), [24.0]);
        assert_eq!(filled(None, &[[-2.0, f64::NAN, 3.0], [0.0, 1.0, 2.0]]), [-3.0]);
        assert_eq!(filled(Some(LogBase::Ten), &logged), [25.0 - 2f64.log10()]);
        assert_eq!(filled(Some(LogBase::None), &logged), [12.5]);
    }
}
