//! Gaps that depend on their own value.

use genefill_numerics::normal::Probit;
use genefill_numerics::simd::add_scaled;

/// Above this many gaps in a row, each is shifted alone: the joint update is cubic in them.
pub(crate) const MOST_JOINT_GAPS: usize = 96;

/// However sharp a curve is, it leaves this share of a variance, which keeps a covariance definite.
const LEAST_VARIANCE_LEFT: f64 = 1e-4;

/// Errors have heavy tails, which decide how far beyond a limit a gap lies. These two normals, each
/// with its share and variance, have the variance 1 and about the kurtosis of a t with 6 degrees of freedom.
const TAILS: [(f64, f64); 2] = [(0.9, 0.7), (0.1, 3.7)];

/// The curve of each cell, by row and column.
pub type Curves<'a> = &'a (dyn Fn(usize, usize) -> Curve + Sync);

/// The chance that a cell is a gap, given its value y:
/// `floor + (ceiling − floor) Φ(−(offset + slope · y) / noise)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Curve {
    /// The margin by which a value of 0 is detected.
    pub offset: f64,
    /// Above 0 where low values go missing, and below 0 where high ones do.
    pub slope: f64,
    /// The standard deviation of the margin; 0 for a hard limit.
    pub noise: f64,
    /// How far, from 0 to 1, cells whose values go together also share that noise. Their gaps are then
    /// one piece of evidence, not several.
    pub shared_noise: f64,
    /// The chance of a gap far on the safe side.
    pub floor: f64,
    /// The chance of a gap far beyond the limit.
    pub ceiling: f64,
    /// The probability that the curve applies at all, and the gap has no other cause.
    pub weight: f64,
}

/// What it says of a normal value that its cell met a [`Curve`].
#[derive(Debug, Clone, Copy)]
pub struct Update {
    /// The mean moves by the variance times this,
    pub first: f64,
    /// and the variance by its square times this.
    pub second: f64,
}

impl Curve {
    /// The curve for being observed.
    pub fn complement(self) -> Self {
        Self { offset: -self.offset, slope: -self.slope, floor: 1.0 - self.ceiling, ceiling: 1.0 - self.floor, ..self }
    }

    /// The same curve for x, where y = `origin` + `unit` · x.
    pub fn in_units(self, origin: f64, unit: f64) -> Self {
        Self { offset: self.offset + self.slope * origin, slope: self.slope * unit, ..self }
    }

    /// The value at which the chance is halfway between floor and ceiling.
    pub fn limit(&self) -> f64 {
        -self.offset / self.slope
    }

    /// For a value with this mean and variance and with heavy tails, mixed with no change by the
    /// curve's weight. Each normal follows Rasmussen and Williams (2006, section 3.9).
    #[inline]
    pub fn update(&self, mean: f64, variance: f64) -> Update {
        let mut total = 0.0;
        let mut shift = 0.0;
        let mut square = 0.0;
        for (share, factor) in TAILS {
            let variance = factor * variance;
            let spread = (self.noise.powi(2) + self.slope.powi(2) * variance).sqrt().max(f64::MIN_POSITIVE);
            let z = -(self.offset + self.slope * mean) / spread;
            let probit = Probit::at(z, self.floor, self.ceiling - self.floor);
            let value_per_z = -self.slope * variance / spread;
            let weight = share * probit.probability.max(f64::MIN_POSITIVE / share);
            total += weight;
            shift += weight * probit.slope * value_per_z;
            square += weight * (variance - probit.slope * z * value_per_z.powi(2));
        }
        let shift = self.weight * shift / total;
        let square = variance + self.weight * (square / total - variance);
        let variance_left = (square - shift * shift).max(LEAST_VARIANCE_LEFT * variance);
        Update { first: shift / variance, second: (variance_left - variance) / (variance * variance) }
    }
}

/// Updates the `means` of a row's gaps for the knowledge that each met its `curve`. The `covariance`
/// times `factor` is the gaps', and is updated too.
///
/// With independent noise, each gap tells of all that correlate with it. With shared noise it tells
/// only of itself. The two results are mixed by [`Curve::shared_noise`].
pub fn moment_match_probit(
    means: &mut [f64],
    covariance: &mut GapCovariance<'_>,
    factor: f64,
    curve: impl Fn(usize) -> Curve,
) {
    if means.is_empty() {
        return;
    }
    let shared = curve(0).shared_noise;
    let count = means.len();
    let (GapCovariance::Full { entries, .. }, ..1.0, 2..=MOST_JOINT_GAPS) = (&mut *covariance, shared, count) else {
        return match_apart(means, covariance, factor, &curve);
    };
    if shared == 0.0 {
        return match_jointly(means, entries, factor, &curve);
    }
    let mut apart_means = means.to_vec();
    let mut apart_entries = entries.to_vec();
    match_apart(&mut apart_means, &mut GapCovariance::Full { entries: &mut apart_entries, count }, factor, &curve);
    match_jointly(means, entries, factor, &curve);
    entries.iter_mut().zip(apart_entries).for_each(|(joint, apart)| *joint += shared * (apart - *joint));
    for (gap, (joint, apart)) in means.iter_mut().zip(apart_means).enumerate() {
        entries[gap * (count + 1)] += shared * (1.0 - shared) * (apart - *joint).powi(2) / factor;
        *joint += shared * (apart - *joint);
    }
}

/// Each gap alone, which keeps their correlations.
fn match_apart(means: &mut [f64], covariance: &mut GapCovariance<'_>, factor: f64, curve: &impl Fn(usize) -> Curve) {
    let mut sd_ratios = Vec::with_capacity(means.len());
    for (gap, mean) in means.iter_mut().enumerate() {
        let variance = factor * covariance.variance(gap);
        let Update { first, second } = curve(gap).update(*mean, variance);
        *mean += first * variance;
        sd_ratios.push((1.0 + second * variance).sqrt());
    }
    covariance.scale(&sd_ratios);
}

/// One gap after another: assumed-density filtering (Minka 2001).
fn match_jointly(means: &mut [f64], covariance: &mut [f64], factor: f64, curve: &impl Fn(usize) -> Curve) {
    let count = means.len();
    let mut column = vec![0.0; count];
    for gap in 0..count {
        column.copy_from_slice(&covariance[gap * count..][..count]);
        let Update { first, second } = curve(gap).update(means[gap], factor * column[gap]);
        add_scaled(means, first * factor, &column);
        for (row, &entry) in covariance.chunks_exact_mut(count).zip(&column) {
            add_scaled(row, second.min(0.0) * factor * entry, &column);
        }
        // A gap may widen its own variance. Passed on, that would grow without bound.
        covariance[gap * (count + 1)] += second.max(0.0) * factor * column[gap].powi(2);
    }
}

/// The conditional covariance of one row's gaps.
#[derive(Debug)]
pub enum GapCovariance<'a> {
    /// All of it.
    Full {
        /// Row by row.
        entries: &'a mut [f64],
        /// The number of gaps.
        count: usize,
    },
    /// Only the variances, where the gaps may be thousands.
    Diagonal(&'a mut [f64]),
}

impl GapCovariance<'_> {
    /// One gap's variance.
    #[inline(always)]
    pub fn variance(&self, gap: usize) -> f64 {
        match self {
            Self::Full { entries, count } => entries[gap * (count + 1)],
            Self::Diagonal(variances) => variances[gap],
        }
    }

    /// Multiplies each gap's error by its factor, which keeps their correlations.
    #[inline]
    pub fn scale(&mut self, factors: &[f64]) {
        match self {
            Self::Full { entries, count } => {
                for (row, own) in entries.chunks_exact_mut((*count).max(1)).zip(factors) {
                    row.iter_mut().zip(factors).for_each(|(entry, other)| *entry *= own * other);
                }
            }
            Self::Diagonal(variances) => {
                variances.iter_mut().zip(factors).for_each(|(variance, factor)| *variance *= factor * factor)
            }
        }
    }
}
