//! The numbers that the small solvers work on: one `f64`, or eight models side by side.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use crate::simd;

/// How many models a [`Lanes`] holds.
pub const LANES: usize = 8;

/// A number for [`SmallCholesky`](crate::SmallCholesky).
pub trait Real:
    Copy + Default + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self> + AddAssign
{
    /// This value in every lane.
    fn splat(value: f64) -> Self;

    /// One over the root of a pivot, which is first raised to the rounding error of `diagonal`.
    fn inverse_root(self, diagonal: Self) -> Self;

    /// The dot product, over the length of `shared`.
    #[inline(always)]
    fn dot(row: &[Self], shared: &[Self]) -> Self {
        plain_dot(row, shared)
    }
}

#[inline(always)]
fn plain_dot<T: Real>(row: &[T], shared: &[T]) -> T {
    let mut sum = T::default();
    for (&entry, &factor) in row[..shared.len()].iter().zip(shared) {
        sum += entry * factor;
    }
    sum
}

impl Real for f64 {
    #[inline(always)]
    fn splat(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn inverse_root(self, diagonal: Self) -> Self {
        self.max(1e-14 * diagonal).max(f64::MIN_POSITIVE).sqrt().recip()
    }

    #[inline(always)]
    fn dot(row: &[Self], shared: &[Self]) -> Self {
        if shared.len() < 16 { plain_dot(row, shared) } else { simd::dot(shared, row) }
    }
}

/// One value for each of eight models. Small systems leave vector units idle when solved one at
/// a time; solved side by side, eight cost as much as one.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// The lanes `value(0)` to `value(7)`.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f32) -> Self {
        let mut lanes = [0.0; LANES];
        for (lane, slot) in lanes.iter_mut().enumerate() {
            *slot = value(lane);
        }
        Self(lanes)
    }

    /// The same value in every lane.
    #[inline(always)]
    pub fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    /// Every lane times `factor`.
    #[inline(always)]
    pub fn scaled(self, factor: f32) -> Self {
        self * Self::all(factor)
    }

    /// The natural logarithm of positive values, to about 1e-6.
    #[inline(always)]
    pub fn ln(self) -> Self {
        Self::from_fn(|lane| {
            // Split off a power of two that leaves a factor between √½ and √2.
            let bits = self.0[lane].to_bits() as i32;
            let exponent = (bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32)) >> 23;
            let factor = f32::from_bits(bits.wrapping_sub(exponent << 23) as u32);
            let ratio = (factor - 1.0) / (factor + 1.0);
            let square = ratio * ratio;
            exponent as f32 * std::f32::consts::LN_2
                + ratio * (2.0 + square * (2.0 / 3.0 + square * (0.4 + square * (2.0 / 7.0))))
        })
    }

    /// One over each lane.
    #[inline(always)]
    pub fn recip(self) -> Self {
        Self::from_fn(|lane| self.0[lane].recip())
    }

    /// The larger of each lane and `floor`.
    #[inline(always)]
    pub fn at_least(self, floor: f32) -> Self {
        Self::from_fn(|lane| if self.0[lane] > floor { self.0[lane] } else { floor })
    }
}

macro_rules! lanewise {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|lane| self.0[lane].$method(other.0[lane]))
            }
        }
    )*};
}

lanewise!(Add add, Sub sub, Mul mul);

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.scaled(-1.0)
    }
}

impl Real for Lanes {
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([value as f32; LANES])
    }

    #[inline(always)]
    fn inverse_root(self, diagonal: Self) -> Self {
        let floor = diagonal.scaled(1e-6) + Self::all(1e-30);
        Self::from_fn(|lane| if self.0[lane] > floor.0[lane] { self.0[lane] } else { floor.0[lane] }.sqrt().recip())
    }
}
