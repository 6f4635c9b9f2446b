//! Sums over the samples that two features share, in double precision.

use pulp::{Simd, WithSimd};

/// The mean squared difference; `None` if no sample is shared.
#[inline]
pub(crate) fn mean_squared_difference(a: &[f64], b: &[f64]) -> Option<f64> {
    let [count, squares] = pulp::Arch::new().dispatch(Pass { a, b, terms: Differences });
    (count > 0.0).then(|| squares / count)
}

/// The means and spreads of two features over the samples that both have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SharedMoments {
    /// How many samples they share.
    pub count: usize,
    /// Each one's mean.
    pub means: [f64; 2],
    /// Each one's sum of squared deviations; exactly 0 for a constant.
    pub squares: [f64; 2],
    /// The sum of the products of their deviations.
    pub products: f64,
}

impl SharedMoments {
    /// The moments; `None` if no sample is shared.
    #[inline]
    pub fn of(a: &[f64], b: &[f64]) -> Option<Self> {
        // Measuring from a shared point avoids cancellation.
        let (&a0, &b0) = a.iter().zip(b).find(|(a, b)| !a.is_nan() && !b.is_nan())?;
        let [count, a, b, aa, bb, ab] = pulp::Arch::new().dispatch(Pass { a, b, terms: Products(a0, b0) });
        let (a_mean, b_mean) = (a / count, b / count);
        Some(Self {
            count: count as usize,
            means: [a0 + a_mean, b0 + b_mean],
            squares: [aa - a * a_mean, bb - b * b_mean],
            products: ab - a * b_mean,
        })
    }
}

/// What is summed, for one vector of samples.
trait Terms<const N: usize> {
    fn of<S: Simd>(&self, simd: S, a: S::f64s, b: S::f64s, shared: S::m64s) -> [S::f64s; N];
}

struct Differences;

impl Terms<2> for Differences {
    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, a: S::f64s, b: S::f64s, shared: S::m64s) -> [S::f64s; 2] {
        let difference = keep(simd, shared, simd.sub_f64s(a, b));
        [keep(simd, shared, simd.splat_f64s(1.0)), simd.mul_f64s(difference, difference)]
    }
}

/// Holds the origin of each feature.
struct Products(f64, f64);

impl Terms<6> for Products {
    #[inline(always)]
    fn of<S: Simd>(&self, simd: S, a: S::f64s, b: S::f64s, shared: S::m64s) -> [S::f64s; 6] {
        let a = keep(simd, shared, simd.sub_f64s(a, simd.splat_f64s(self.0)));
        let b = keep(simd, shared, simd.sub_f64s(b, simd.splat_f64s(self.1)));
        [keep(simd, shared, simd.splat_f64s(1.0)), a, b, simd.mul_f64s(a, a), simd.mul_f64s(b, b), simd.mul_f64s(a, b)]
    }
}

#[inline(always)]
fn keep<S: Simd>(simd: S, shared: S::m64s, values: S::f64s) -> S::f64s {
    simd.select_f64s(shared, values, simd.splat_f64s(0.0))
}

struct Pass<'a, T: Terms<N>, const N: usize> {
    a: &'a [f64],
    b: &'a [f64],
    terms: T,
}

impl<T: Terms<N>, const N: usize> WithSimd for Pass<'_, T, N> {
    type Output = [f64; N];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f64; N] {
        let length = self.a.len().min(self.b.len());
        let ((a, a_rest), (b, b_rest)) = (S::as_simd_f64s(&self.a[..length]), S::as_simd_f64s(&self.b[..length]));
        // Lanes past the end load as 0, and 0/0 makes them gaps.
        let a_rest = simd.div_f64s(simd.partial_load_f64s(a_rest), simd.partial_load_f64s(&[1.0; 8][..a_rest.len()]));
        let b_rest = simd.partial_load_f64s(b_rest);
        let mut sums = self.terms.of(simd, a_rest, b_rest, shared(simd, a_rest, b_rest));
        for (&a, &b) in a.iter().zip(b) {
            let terms = self.terms.of(simd, a, b, shared(simd, a, b));
            for at in 0..N {
                sums[at] = simd.add_f64s(sums[at], terms[at]);
            }
        }
        let mut totals = [0.0; N];
        for at in 0..N {
            totals[at] = simd.reduce_sum_f64s(sums[at]);
        }
        totals
    }
}

#[inline(always)]
fn shared<S: Simd>(simd: S, a: S::f64s, b: S::f64s) -> S::m64s {
    let difference = simd.sub_f64s(a, b);
    simd.equal_f64s(difference, difference)
}
