//! The normal distribution of one feature's latent variables, and the messages that update it.

use genefill_numerics::Product;

use crate::constants::MOST_FACTORS;

/// The latent variables are the level, the factors' scores, and the detectability.
pub(crate) const LATENTS: usize = MOST_FACTORS + 2;
pub(crate) const LEVEL: usize = 0;
pub(crate) const FACTORS: std::ops::Range<usize> = 1..LATENTS - 1;
pub(crate) const DETECTABILITY: usize = LATENTS - 1;

pub(crate) type Vector = [f64; LATENTS];

#[inline(always)]
pub(crate) fn dot(a: &Vector, b: &Vector) -> f64 {
    let halves: [f64; 4] = std::array::from_fn(|index| a[index] * b[index] + a[index + 4] * b[index + 4]);
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}

/// `a + factor · b`.
#[inline(always)]
pub(crate) fn plus(a: &Vector, factor: f64, b: &Vector) -> Vector {
    // A plain loop, since `array::from_fn` is not always inlined into a vectorized kernel.
    let mut sum = *a;
    for index in 0..LATENTS {
        sum[index] += factor * b[index];
    }
    sum
}

/// The function exp(−precision · x² / 2 + shift · x), which stands in for one cell's probit in
/// expectation propagation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Site {
    pub(crate) precision: f64,
    pub(crate) shift: f64,
}

impl Site {
    /// This site times `other` to the given power.
    #[inline(always)]
    pub(crate) fn times(self, other: Self, power: f64) -> Self {
        Self { precision: self.precision + power * other.precision, shift: self.shift + power * other.shift }
    }
}

/// A normal distribution of one number.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Marginal {
    pub(crate) mean: f64,
    pub(crate) variance: f64,
}

/// Rounding may take a site for more than all the precision that there is; this much is left.
const LEAST_PRECISION_LEFT: f64 = 1e-6;

impl Marginal {
    /// The factor by which `site` multiplies the precision.
    #[inline(always)]
    pub(crate) fn gain(self, site: Site) -> f64 {
        (1.0 + site.precision * self.variance).max(LEAST_PRECISION_LEFT)
    }

    /// The distribution times `site`, normalised.
    #[inline(always)]
    pub(crate) fn times(self, site: Site) -> Self {
        let shrink = self.gain(site).recip();
        Self { mean: (self.mean + self.variance * site.shift) * shrink, variance: self.variance * shrink }
    }

    /// Multiplies `likelihood` by the mean of `site` under this distribution, to the power 1 or -1.
    #[inline(always)]
    pub(crate) fn integrate(self, site: Site, power: f64, likelihood: &mut Likelihood) {
        let Site { precision, shift } = site;
        let gain = self.gain(site);
        let exponent = (shift * shift * self.variance + (2.0 * shift - precision * self.mean) * self.mean) / gain;
        likelihood.log += 0.5 * power * exponent;
        likelihood.multiply_root(if power > 0.0 { gain.recip() } else { gain });
    }
}

/// A product of normal densities: the sum of their exponents, and the square of their factors.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Likelihood {
    pub(crate) log: f64,
    square: Product,
}

impl Likelihood {
    pub(crate) const ONE: Self = Self { log: 0.0, square: Product::ONE };

    /// Multiplies by the root of `square`.
    #[inline(always)]
    pub(crate) fn multiply_root(&mut self, square: f64) {
        self.square.multiply(square);
    }

    #[inline(always)]
    pub(crate) fn ln(&self) -> f64 {
        self.log + 0.5 * self.square.ln()
    }
}

/// A linear function of the latent variables.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Projection {
    pub(crate) marginal: Marginal,
    /// Its covariance with each of them.
    pub(crate) covariances: Vector,
}

/// The normal distribution of the latent variables.
#[derive(Debug, Clone)]
pub(crate) struct Latent {
    pub(crate) mean: Vector,
    pub(crate) covariance: [Vector; LATENTS],
}

impl Latent {
    /// Independent variables around 0.
    pub(crate) fn with_variances(variances: Vector) -> Self {
        let row = |a: usize| std::array::from_fn(|b| if a == b { variances[a] } else { 0.0 });
        Self { mean: [0.0; LATENTS], covariance: std::array::from_fn(row) }
    }

    #[inline(always)]
    pub(crate) fn project(&self, direction: &Vector) -> Projection {
        let mut covariances = [0.0; LATENTS];
        for (row, &weight) in self.covariance.iter().zip(direction) {
            covariances = plus(&covariances, weight, row);
        }
        let marginal = Marginal { mean: dot(&self.mean, direction), variance: dot(&covariances, direction).max(0.0) };
        Projection { marginal, covariances }
    }

    /// Multiplies by a site on the projection.
    #[inline(always)]
    pub(crate) fn absorb(&mut self, along: &Projection, site: Site, likelihood: &mut Likelihood) {
        along.marginal.integrate(site, 1.0, likelihood);
        let shrink = along.marginal.gain(site).recip();
        self.update(along, (site.shift - site.precision * along.marginal.mean) * shrink, site.precision * shrink);
    }

    /// Conditions on a measurement of the projection, by Kalman's update.
    #[inline(always)]
    pub(crate) fn observe(&mut self, along: &Projection, value: f64, noise: f64, likelihood: &mut Likelihood) {
        let precision = (along.marginal.variance + noise).recip();
        let innovation = value - along.marginal.mean;
        likelihood.log -= 0.5 * innovation * innovation * precision;
        likelihood.multiply_root(precision);
        self.update(along, innovation * precision, precision);
    }

    #[inline(always)]
    fn update(&mut self, along: &Projection, first: f64, second: f64) {
        self.mean = plus(&self.mean, first, &along.covariances);
        for (row, covariance) in self.covariance.iter_mut().zip(along.covariances) {
            *row = plus(row, -second * covariance, &along.covariances);
        }
    }
}
