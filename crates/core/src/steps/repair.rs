//! Replacing missing and wild estimates with the fallback.

use std::cell::LazyCell;
use std::ops::RangeInclusive;

use genefill_numerics::stats::Moments;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Cause, Context, Error, Estimates, Fallback, Gaps, Result};

/// An estimate further outside the observed range than this share of it is not trusted.
const RANGE_MARGIN: f64 = 0.5;

/// The margin's allowance for rounding, as a share of the mean. It matters for a constant matrix.
const ROUNDING: f64 = 1e-9;

/// What decides whether an estimate is trusted.
#[derive(Debug, Clone, Copy)]
pub struct Repair {
    /// The observed values. Their standard deviation is also that of a repaired cell.
    pub observed: Moments,
    /// Whether the method means to leave their range.
    pub extrapolates: bool,
    /// The place of the first row in its matrix, which seeds the draws of repaired cells.
    pub first_row: usize,
}

impl Repair {
    /// Gives the fallback to each wild estimate, and to each missing one for which
    /// `cause(row, column)` names a cause. Both are counted.
    pub fn run(
        &self,
        estimates: &mut Estimates,
        gaps: &Gaps,
        cause: impl Fn(usize, usize) -> Option<Cause>,
        fallback: impl FnOnce() -> Fallback,
        context: &Context,
    ) -> Result<()> {
        Error::check_count("estimates", gaps.len(), estimates.values.len())?;
        if self.observed.count == 0 {
            return Ok(());
        }
        let trusted = self.trusted();
        let fallback = LazyCell::new(fallback);
        for (gap, (row, column)) in gaps.cells().enumerate() {
            let cause = match estimates.values[gap] {
                value if trusted.contains(&value) => None,
                value if value.is_nan() => cause(row, column),
                _ => Some(Cause::OutOfRange),
            };
            let Some(cause) = cause else { continue };
            estimates.diagnostics.count_fallback(cause, 1);
            estimates.values[gap] = fallback.estimate(row, column);
            if let Some(sd) = &mut estimates.sd {
                sd[gap] = self.observed.sd;
            }
            if !estimates.draws.is_empty() {
                let cell = context.fork("row", (self.first_row + row) as u64).fork("column", column as u64);
                let mut random = cell.random("fallback");
                for draw in &mut estimates.draws {
                    draw[gap] = estimates.values[gap] + self.observed.sd * random.sample::<f64, _>(StandardNormal);
                }
            }
        }
        Ok(())
    }

    fn trusted(&self) -> RangeInclusive<f64> {
        if self.extrapolates {
            return f64::MIN..=f64::MAX;
        }
        let Moments { min, max, mean, .. } = self.observed;
        let margin = RANGE_MARGIN * (max - min) + ROUNDING * mean.abs();
        min - margin..=max + margin
    }
}
