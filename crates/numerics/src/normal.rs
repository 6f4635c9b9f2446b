//! The standard normal distribution.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::LazyLock;

/// A 95% interval reaches this many standard deviations to each side.
pub const INTERVAL_REACH: f64 = 1.96;

/// Below this, the distribution function nears the smallest number.
const FAR_TAIL: f64 = -30.0;

/// The table of Φ and φ reaches this far to each side, with this many nodes for each unit.
const TABLE_REACH: f64 = 8.0;
const NODES_PER_UNIT: f64 = 64.0;
const NODES: usize = (2.0 * TABLE_REACH * NODES_PER_UNIT) as usize + 1;

static TABLE: LazyLock<[(f64, f64); NODES]> =
    LazyLock::new(|| std::array::from_fn(|index| (cdf(node(index)), density(node(index)))));

#[inline(always)]
fn node(index: usize) -> f64 {
    index as f64 / NODES_PER_UNIT - TABLE_REACH
}

/// Φ(z) and φ(z) to eight digits, by Taylor's series from the nearest node. The derivatives of φ
/// are φ times Hermite's polynomials.
#[inline(always)]
fn cdf_and_density(z: f64) -> (f64, f64) {
    if !(-TABLE_REACH..TABLE_REACH).contains(&z) {
        return (cdf(z), density(z));
    }
    let index = ((z + TABLE_REACH) * NODES_PER_UNIT + 0.5) as u32 as usize;
    let (cdf, density) = TABLE[index];
    let x = node(index);
    let step = z - x;
    let square = x * x;
    let terms =
        [-x, (square - 1.0) / 2.0, x * (3.0 - square) * (1.0 / 6.0), (square * (square - 6.0) + 3.0) * (1.0 / 24.0)];
    let ratio = 1.0 + step * (terms[0] + step * (terms[1] + step * (terms[2] + step * terms[3])));
    let area = step * (1.0 + step * (terms[0] / 2.0 + step * (terms[1] * (1.0 / 3.0) + step * terms[2] / 4.0)));
    (cdf + density * area, density * ratio)
}

/// The distribution function Φ.
#[inline]
pub fn cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

/// The density φ.
#[inline]
pub fn density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// The probability `floor + span · Φ(z)`, and the derivative of its logarithm by `z`.
#[derive(Debug, Clone, Copy)]
pub struct Probit {
    /// Φ(z).
    pub cdf: f64,
    /// The probability, which is never zero.
    pub probability: f64,
    /// The derivative: without a floor, the inverse of Mills' ratio.
    pub slope: f64,
}

impl Probit {
    /// Evaluates the curve at `z`.
    #[inline(always)]
    pub fn at(z: f64, floor: f64, span: f64) -> Self {
        if z < FAR_TAIL && floor == 0.0 {
            return Self { cdf: 0.0, probability: cdf(FAR_TAIL), slope: -z - z.recip() };
        }
        let (cdf, density) = cdf_and_density(z);
        let probability = floor + span * cdf;
        Self { cdf, probability, slope: span * density / probability }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_error_function() {
        for z in (-9000..9000).map(|index| f64::from(index) * 0.001_003) {
            let (tabled_cdf, tabled_density) = cdf_and_density(z);
            assert!(
                (tabled_cdf / cdf(z) - 1.0).abs() < 1e-8 && (tabled_density / density(z) - 1.0).abs() < 1e-8,
                "{z}"
            );
        }
    }
}
