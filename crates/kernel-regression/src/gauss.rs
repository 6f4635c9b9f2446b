//! Sums of Gaussian weights, in single precision and vectorised.

use pulp::Simd;

/// Where an absent point lies: so far away that it weighs nothing, with a square that is finite.
pub(crate) const ABSENT: f32 = 1e18;

/// A weight is at least two to this power, which keeps products clear of subnormal numbers.
const LEAST_EXPONENT: f32 = -80.0;

/// The mean of `y` with weights `2^-(x - query)²`. Both are padded to whole vectors.
#[inline(always)]
pub(crate) fn weighted_mean<S: Simd>(simd: S, x: &[f32], y: &[f32], query: f32) -> f32 {
    let (x, y, query) = (S::as_simd_f32s(x).0, S::as_simd_f32s(y).0, simd.splat_f32s(query));
    // Weights are taken relative to the nearest point's, so that a far query does not give 0/0.
    let mut nearest = simd.splat_f32s(f32::MAX);
    for &x in x {
        let offset = simd.sub_f32s(x, query);
        nearest = simd.min_f32s(nearest, simd.mul_f32s(offset, offset));
    }
    let nearest = simd.splat_f32s(simd.reduce_min_f32s(nearest));
    let (mut sum, mut total) = (simd.splat_f32s(0.0), simd.splat_f32s(0.0));
    for (&x, &y) in x.iter().zip(y) {
        let offset = simd.sub_f32s(x, query);
        let weight = exp2(simd, simd.sub_f32s(nearest, simd.mul_f32s(offset, offset)));
        sum = simd.mul_add_e_f32s(weight, y, sum);
        total = simd.add_f32s(total, weight);
    }
    simd.reduce_sum_f32s(sum) / simd.reduce_sum_f32s(total)
}

/// The sums of `a` and of `b` with weights `2^-(x - query)²`, over whole vectors.
#[inline(always)]
pub(crate) fn weighted_sums<S: Simd>(simd: S, x: &[f32], a: &[f32], b: &[f32], query: f32) -> (f32, f32) {
    let (query, zero) = (simd.splat_f32s(query), simd.splat_f32s(0.0));
    let (mut a_sum, mut b_sum) = (zero, zero);
    for ((&x, &a), &b) in S::as_simd_f32s(x).0.iter().zip(S::as_simd_f32s(a).0).zip(S::as_simd_f32s(b).0) {
        let offset = simd.sub_f32s(x, query);
        let weight = exp2(simd, simd.negate_mul_add_e_f32s(offset, offset, zero));
        a_sum = simd.mul_add_e_f32s(weight, a, a_sum);
        b_sum = simd.mul_add_e_f32s(weight, b, b_sum);
    }
    (simd.reduce_sum_f32s(a_sum), simd.reduce_sum_f32s(b_sum))
}

/// Two to a power of at most 0, to a relative error of 2e-7.
#[inline(always)]
fn exp2<S: Simd>(simd: S, power: S::f32s) -> S::f32s {
    // Adding this rounds to a whole number and leaves that, with the exponent's bias, in the low bits.
    let shift = simd.splat_f32s(12_582_912.0 + 127.0);
    let power = simd.max_f32s(power, simd.splat_f32s(LEAST_EXPONENT));
    let shifted = simd.add_f32s(power, shift);
    let fraction = simd.sub_f32s(power, simd.sub_f32s(shifted, shift));
    let whole = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(shifted), simd.splat_u32s(23));
    // The polynomial that meets 2^x at the Chebyshev points of [-1/2, 1/2].
    let mut series = simd.splat_f32s(0.001_339_086_3);
    for coefficient in [0.009_676_032, 0.055_503_57, 0.240_221_07, std::f32::consts::LN_2, 1.000_000_1] {
        series = simd.mul_add_e_f32s(series, fraction, simd.splat_f32s(coefficient));
    }
    simd.mul_f32s(series, simd.transmute_f32s_u32s(whole))
}
