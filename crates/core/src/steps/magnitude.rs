//! Bringing huge and tiny values to a size whose squares are safe.

use std::borrow::Cow;

use genefill_numerics::stats::Moments;
use serde::{Deserialize, Serialize};

use crate::{Estimates, Matrix};

/// Beyond this magnitude or its inverse, squares and products near the limits of `f32`.
const LARGEST_PLAIN_MAGNITUDE: f64 = 1e6;

/// The power of two by which values are divided, which changes no digit; 1 for ordinary values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Magnitude(pub f64);

impl Magnitude {
    /// The divisor for values with this range.
    pub fn of(Moments { min, max, .. }: Moments) -> Self {
        let size = min.abs().max(max.abs());
        let is_plain = (LARGEST_PLAIN_MAGNITUDE.recip()..=LARGEST_PLAIN_MAGNITUDE).contains(&size);
        Self(if is_plain || !size.is_normal() { 1.0 } else { size.log2().floor().min(1023.0).exp2() })
    }

    /// The matrix at a plain magnitude.
    pub fn shrink(self, matrix: &Matrix) -> Cow<'_, Matrix> {
        if self.0 == 1.0 { Cow::Borrowed(matrix) } else { Cow::Owned(matrix.map(|value| value / self.0)) }
    }

    /// Gives estimates their matrix's own magnitude.
    pub fn restore(self, estimates: &mut Estimates) {
        if self.0 != 1.0 {
            estimates.per_gap_mut().flatten().for_each(|value| *value = (*value * self.0).clamp(f64::MIN, f64::MAX));
        }
    }
}
