//! The screening kernels: one target against a panel of donors, in single precision.
//!
//! A kernel visits only the samples that the target has, and masks the donors' gaps. Sums that
//! involve the donors alone are their totals less a short loop over the target's gaps. Distances
//! are summed as squared differences, which costs no more than two matrix products and loses no
//! digits to cancellation.

use pulp::Simd;

use crate::metric::FEWEST_SHARED_FOR_CORRELATION;
use crate::panel::{Column, Lanes, WIDTH};

/// A target's part of a run of samples. Positions count from the start of the run.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) observed: &'a [(u32, f32)],
    pub(crate) gaps: &'a [(u32, f32)],
}

/// Sums over the runs so far, for each donor of a panel.
pub(crate) type Sums = [Lanes; 6];

/// What a target contributes to its last step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Rounding {
    /// Bounds the relative error of any sum.
    pub(crate) relative: f32,
    /// How many gaps the target has.
    pub(crate) gaps: f32,
}

pub(crate) trait Kernel {
    /// Adds one run to `sums`, or starts them if it is the `first`.
    fn accumulate<S: Simd>(simd: S, columns: &[Column], run: Run<'_>, first: bool, sums: &mut Sums);

    /// Writes each donor's score; it is infinite or NaN if the two cannot be compared.
    fn finish(sums: &Sums, counts: &Lanes, rounding: Rounding, scores: &mut Lanes);
}

/// Scores are mean squared differences.
pub(crate) struct Distance;

impl Kernel for Distance {
    #[inline(always)]
    fn accumulate<S: Simd>(simd: S, columns: &[Column], run: Run<'_>, first: bool, sums: &mut Sums) {
        let step = (WIDTH / S::F32_LANES).min(8);
        for start in (0..WIDTH / S::F32_LANES).step_by(step) {
            let mut squares = [simd.splat_f32s(0.0); 8];
            for &(sample, value) in run.observed {
                let (values, present) = vectors::<S>(&columns[sample as usize], start, step);
                let value = simd.splat_f32s(value);
                for at in 0..step {
                    let difference = simd.negate_mul_add_e_f32s(value, present[at], values[at]);
                    squares[at] = simd.mul_add_e_f32s(difference, difference, squares[at]);
                }
            }
            store(simd, &mut sums[0], start, &squares[..step], first);
            let mut unshared = [simd.splat_f32s(0.0); 8];
            for &(sample, _) in run.gaps {
                let (_, present) = vectors::<S>(&columns[sample as usize], start, step);
                for at in 0..step {
                    unshared[at] = simd.add_f32s(unshared[at], present[at]);
                }
            }
            store(simd, &mut sums[1], start, &unshared[..step], first);
        }
    }

    #[inline(always)]
    fn finish([squares, unshared, ..]: &Sums, counts: &Lanes, _: Rounding, scores: &mut Lanes) {
        for lane in 0..WIDTH {
            scores.0[lane] = squares.0[lane] / (counts.0[lane] - unshared.0[lane]);
        }
    }
}

/// Scores are lower bounds of `1 - r²`. Features must have mean 0 and length 1.
pub(crate) struct Correlation;

impl Kernel for Correlation {
    #[inline(always)]
    fn accumulate<S: Simd>(simd: S, columns: &[Column], run: Run<'_>, first: bool, sums: &mut Sums) {
        const STEP: usize = 4;
        for start in (0..WIDTH / S::F32_LANES).step_by(STEP) {
            let [mut xy, mut y, mut yy] = [[simd.splat_f32s(0.0); STEP]; 3];
            for &(sample, value) in run.observed {
                let (values, present) = vectors::<S>(&columns[sample as usize], start, STEP);
                let value = simd.splat_f32s(value);
                let square = simd.mul_f32s(value, value);
                for at in 0..STEP {
                    xy[at] = simd.mul_add_e_f32s(value, values[at], xy[at]);
                    y[at] = simd.mul_add_e_f32s(value, present[at], y[at]);
                    yy[at] = simd.mul_add_e_f32s(square, present[at], yy[at]);
                }
            }
            store(simd, &mut sums[0], start, &xy, first);
            store(simd, &mut sums[1], start, &y, first);
            store(simd, &mut sums[2], start, &yy, first);
            let [mut unshared, mut x, mut xx] = [[simd.splat_f32s(0.0); STEP]; 3];
            for &(sample, _) in run.gaps {
                let (values, present) = vectors::<S>(&columns[sample as usize], start, STEP);
                for at in 0..STEP {
                    unshared[at] = simd.add_f32s(unshared[at], present[at]);
                    x[at] = simd.add_f32s(x[at], values[at]);
                    xx[at] = simd.mul_add_e_f32s(values[at], values[at], xx[at]);
                }
            }
            store(simd, &mut sums[3], start, &unshared, first);
            store(simd, &mut sums[4], start, &x, first);
            store(simd, &mut sums[5], start, &xx, first);
        }
    }

    #[inline(always)]
    fn finish(
        [xy, y, yy, unshared, x_unshared, xx_unshared]: &Sums,
        counts: &Lanes,
        rounding: Rounding,
        scores: &mut Lanes,
    ) {
        let positive = |value: f32| if value > 0.0 { value } else { 0.0 };
        for lane in 0..WIDTH {
            let count = counts.0[lane] - unshared.0[lane];
            let (share, x, y) = (1.0 / count, -x_unshared.0[lane], y.0[lane]);
            // With unit lengths, a sum of products errs by at most `relative`, and a term such as
            // x²/n by at most 2·relative·√(gaps/n).
            let error = rounding.relative * (5.0 + rounding.gaps * share);
            let covariance = (xy.0[lane] - x * y * share).abs() + error;
            let x_spread = positive(1.0 - xx_unshared.0[lane] - x * x * share - error);
            let y_spread = positive(yy.0[lane] - y * y * share - error);
            let score = positive(1.0 - covariance * covariance / (x_spread * y_spread));
            scores.0[lane] = if count >= FEWEST_SHARED_FOR_CORRELATION as f32 { score } else { f32::INFINITY };
        }
    }
}

#[inline(always)]
fn vectors<S: Simd>(column: &Column, start: usize, count: usize) -> (&[S::f32s], &[S::f32s]) {
    (&S::as_simd_f32s(&column.values.0).0[start..][..count], &S::as_simd_f32s(&column.present.0).0[start..][..count])
}

#[inline(always)]
fn store<S: Simd>(simd: S, total: &mut Lanes, start: usize, part: &[S::f32s], first: bool) {
    let total = &mut S::as_mut_simd_f32s(&mut total.0).0[start..][..part.len()];
    for at in 0..part.len() {
        total[at] = if first { part[at] } else { simd.add_f32s(total[at], part[at]) };
    }
}
