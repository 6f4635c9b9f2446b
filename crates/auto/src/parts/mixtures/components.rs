//! The components of all the mixtures, evaluated in groups of eight.

use std::ops::Range;

use genefill_core::Matrix;
use genefill_numerics::linalg::{self, Cholesky, Mat, Write, view, view_mut};
use genefill_numerics::simd::{dot, vectorized};
use genefill_numerics::{LANES, Lanes, Real, SmallCholesky, grown};
use serde::{Deserialize, Serialize};

use crate::constants::DEGREES_OF_FREEDOM;

/// One Student-t component.
pub(crate) struct Component {
    pub(crate) mean: Vec<f64>,
    pub(crate) covariance: Mat<f64>,
    precision: Mat<f64>,
    /// The logarithms of its size and of its covariance's determinant.
    pub(crate) log_size: f64,
    log_determinant: f64,
}

impl Component {
    /// Reads the lower triangle of the `covariance`; `None` if that is not positive definite.
    pub(crate) fn new(mean: Vec<f64>, mut covariance: Mat<f64>, log_size: f64) -> Option<Self> {
        let factor = Cholesky::new(covariance.as_ref())?;
        linalg::mirror_lower(covariance.as_mut());
        Some(Self {
            mean,
            covariance,
            precision: factor.inverse(),
            log_size,
            log_determinant: factor.log_determinant(),
        })
    }
}

/// Groups of eight components, side by side in [`Lanes`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Components {
    pub(super) samples: usize,
    /// The groups that make each mixture.
    pub(super) mixtures: Vec<Range<usize>>,
    /// The precisions by sample, group, sample and lane: one matrix to multiply rows by.
    precisions: Vec<f32>,
    /// By group, sample and sample.
    covariances: Vec<Lanes>,
    /// By group and sample: the means, and the means times the precisions.
    pub(super) means: Vec<Lanes>,
    precision_times_means: Vec<Lanes>,
    /// By group.
    pub(super) log_sizes: Vec<Lanes>,
    log_determinants: Vec<Lanes>,
}

#[derive(Debug, Default)]
pub(crate) struct Work {
    rows: Vec<f32>,
    products: Vec<f32>,
    row: Evaluated,
}

/// One row under every component, by group.
#[derive(Debug, Default)]
pub(super) struct Evaluated {
    /// The row's observed samples if they are fewer than its gaps, and otherwise `None`.
    pub(super) observed: Option<Vec<u32>>,
    /// The factors of the covariances of those samples, or else of the precisions of the gaps.
    pub(super) systems: Vec<SmallCholesky<Lanes>>,
    /// A vector over those samples.
    solution: Vec<Lanes>,
    /// By group and gap: the conditional mean minus the value that stood in the gap.
    pub(super) shifts: Vec<Lanes>,
    log_likelihoods: Vec<Lanes>,
    pub(super) variance_factors: Vec<Lanes>,
    pub(super) responsibilities: Vec<Lanes>,
}

/// A completed row, and the group of components to condition it under.
#[derive(Clone, Copy)]
struct Row<'a> {
    values: &'a [f32],
    gaps: &'a [u32],
    group: usize,
}

/// The squared Mahalanobis distance of a row's observed cells, and the logarithm of |Σ_oo|.
struct Fit {
    distance: Lanes,
    log_determinant: Lanes,
}

impl Components {
    /// Mixtures of these `sizes`, in groups, whose components all equal `start`.
    pub(super) fn new(start: &Component, sizes: &[usize]) -> Self {
        let samples = start.mean.len();
        let mut groups = 0;
        let mut next = |&size: &usize| {
            groups += size;
            groups - size..groups
        };
        let mixtures = sizes.iter().map(&mut next).collect();
        let by_group = |count: usize| vec![Lanes::default(); groups * count];
        let mut components = Self {
            samples,
            mixtures,
            precisions: vec![0.0; groups * samples * samples * LANES],
            covariances: by_group(samples * samples),
            means: by_group(samples),
            precision_times_means: by_group(samples),
            log_sizes: by_group(1),
            log_determinants: by_group(1),
        };
        (0..groups * LANES).for_each(|index| components.set(index, start));
        components
    }

    #[inline(always)]
    pub(super) fn groups(&self) -> usize {
        self.log_sizes.len()
    }

    pub(super) fn set(&mut self, index: usize, component: &Component) {
        let Component { mean, covariance, precision, log_size, log_determinant } = component;
        let samples = self.samples;
        let groups = self.groups();
        let (group, lane) = (index / LANES, index % LANES);
        for sample in 0..samples {
            let entries = precision.col_as_slice(sample);
            let targets = &mut self.precisions.as_chunks_mut::<LANES>().0[(sample * groups + group) * samples..];
            targets.iter_mut().zip(entries).for_each(|(target, &entry)| target[lane] = entry as f32);
            let targets = self.covariances[(group * samples + sample) * samples..].iter_mut();
            targets.zip(covariance.col_as_slice(sample)).for_each(|(target, &entry)| target.0[lane] = entry as f32);
            self.means[group * samples + sample].0[lane] = mean[sample] as f32;
            self.precision_times_means[group * samples + sample].0[lane] = dot(entries, mean) as f32;
        }
        self.log_sizes[group].0[lane] = *log_size as f32;
        self.log_determinants[group].0[lane] = *log_determinant as f32;
    }

    /// One component's covariance.
    pub(super) fn covariance(&self, index: usize) -> Mat<f64> {
        let entry = |a: usize, b: usize| f64::from(self.covariances_of(index / LANES, b as u32)[a].0[index % LANES]);
        Mat::from_fn(self.samples, self.samples, entry)
    }

    /// A sample's covariances with all samples, in a group of components.
    #[inline(always)]
    fn covariances_of(&self, group: usize, sample: u32) -> &[Lanes] {
        &self.covariances[(group * self.samples + sample as usize) * self.samples..][..self.samples]
    }

    /// Visits a `range` of the completed, `centred` rows of `matrix` under every component.
    #[inline(always)]
    pub(super) fn evaluate(
        &self,
        centred: &[f64],
        matrix: &Matrix,
        range: Range<usize>,
        work: &mut Work,
        mut visit: impl FnMut(usize, &mut Evaluated),
    ) {
        let samples = self.samples;
        let groups = self.groups();
        let width = groups * samples * LANES;
        work.rows.clear();
        work.rows.extend(centred[range.start * samples..range.end * samples].iter().map(|&value| value as f32));
        let products = grown(&mut work.products, range.len() * width);
        let precisions = view(&self.precisions, width);
        linalg::multiply_f32(view_mut(products, width), Write::Replace, view(&work.rows, samples), precisions, 1.0);
        let evaluated = &mut work.row;
        evaluated.systems.resize(groups, SmallCholesky::default());
        for by_group in
            [&mut evaluated.log_likelihoods, &mut evaluated.variance_factors, &mut evaluated.responsibilities]
        {
            by_group.resize(groups, Lanes::default());
        }
        vectorized(
            #[inline(always)]
            || {
                for (row, index) in range.enumerate() {
                    let values = &work.rows[row * samples..][..samples];
                    let gaps = matrix.gaps().in_row(index);
                    grown(&mut evaluated.shifts, groups * gaps.len());
                    let is_observed = |&sample: &u32| !matrix.get(index, sample as usize).is_nan();
                    evaluated.observed =
                        (2 * gaps.len() > samples).then(|| (0..samples as u32).filter(is_observed).collect());
                    let by_group = products[row * width..][..width].as_chunks().0.chunks_exact(samples);
                    for (group, products) in by_group.enumerate() {
                        let Evaluated { observed, systems, solution, shifts, .. } = evaluated;
                        let system = &mut systems[group];
                        let shifts = &mut shifts[group * gaps.len()..][..gaps.len()];
                        let row = Row { values, gaps, group };
                        let fit = match observed {
                            Some(observed) => self.solve_observed(row, observed, system, solution, shifts),
                            None => self.solve_gaps(row, products, system, shifts),
                        };
                        self.set_likelihoods(group, samples - gaps.len(), fit, evaluated);
                    }
                    visit(index, evaluated);
                }
            },
        );
    }

    /// Conditions a row through its gaps' precisions, given its `products` with all precisions:
    /// the shifts are P_mm⁻¹ (P (μ − x))_m, and |Σ_oo| = |Σ| |P_mm|.
    #[inline(always)]
    fn solve_gaps(
        &self,
        Row { values, gaps, group }: Row<'_>,
        products: &[[f32; LANES]],
        system: &mut SmallCholesky<Lanes>,
        shifts: &mut [Lanes],
    ) -> Fit {
        let samples = self.samples;
        let groups = self.groups();
        let means = &self.means[group * samples..];
        let mean_products = &self.precision_times_means[group * samples..];
        let mut distance = Lanes::default();
        for (((&product, &mean_product), &mean), &value) in products.iter().zip(mean_products).zip(means).zip(values) {
            distance += (mean_product - Lanes(product)) * (mean - Lanes::all(value));
        }
        let precisions = self.precisions.as_chunks().0;
        system.factor(
            gaps.len(),
            #[inline(always)]
            |a, b| Lanes(precisions[(gaps[a] as usize * groups + group) * samples + gaps[b] as usize]),
        );
        for (shift, &gap) in shifts.iter_mut().zip(gaps) {
            *shift = mean_products[gap as usize] - Lanes(products[gap as usize]);
        }
        system.forward(shifts);
        let distance = (distance - Lanes::dot(shifts, shifts)).at_least(0.0);
        system.backward(shifts);
        Fit { distance, log_determinant: self.log_determinants[group] + system.log_determinant() }
    }

    /// Conditions a row through the covariances of its `observed` cells: the gaps' means are
    /// μ_m + Σ_mo Σ_oo⁻¹ (x − μ)_o.
    #[inline(always)]
    fn solve_observed(
        &self,
        Row { values, gaps, group }: Row<'_>,
        observed: &[u32],
        system: &mut SmallCholesky<Lanes>,
        solution: &mut Vec<Lanes>,
        shifts: &mut [Lanes],
    ) -> Fit {
        let means = &self.means[group * self.samples..];
        system.factor(
            observed.len(),
            #[inline(always)]
            |a, b| self.covariances_of(group, observed[a])[observed[b] as usize],
        );
        let solution = grown(solution, observed.len());
        for (residual, &sample) in solution.iter_mut().zip(observed) {
            *residual = Lanes::all(values[sample as usize]) - means[sample as usize];
        }
        system.forward(solution);
        let distance = Lanes::dot(solution, solution);
        system.backward(solution);
        for (shift, &gap) in shifts.iter_mut().zip(gaps) {
            let covariances = self.covariances_of(group, gap);
            let mut sum = means[gap as usize] - Lanes::all(values[gap as usize]);
            for (&coefficient, &sample) in solution.iter().zip(observed) {
                sum += coefficient * covariances[sample as usize];
            }
            *shift = sum;
        }
        Fit { distance, log_determinant: system.log_determinant() }
    }

    /// The Student-t's density of this many `observed` cells, up to a constant of the row.
    #[inline(always)]
    fn set_likelihoods(&self, group: usize, observed: usize, fit: Fit, out: &mut Evaluated) {
        let freedom = DEGREES_OF_FREEDOM as f32;
        let exponent = freedom + observed as f32;
        let variance_factor = (fit.distance + Lanes::all(freedom)).scaled(exponent.recip());
        let deviance = fit.log_determinant + variance_factor.ln().scaled(exponent);
        out.variance_factors[group] = variance_factor;
        out.log_likelihoods[group] = self.log_sizes[group] - deviance.scaled(0.5);
    }

    /// Writes the conditional variances of a row's `gaps` under a group of components.
    #[inline(always)]
    pub(super) fn variances(&self, group: usize, gaps: &[u32], row: &mut Evaluated, out: &mut [Lanes]) {
        let system = &mut row.systems[group];
        let Some(observed) = &row.observed else { return system.variances(out) };
        let explained = grown(&mut row.solution, observed.len());
        for (variance, &gap) in out.iter_mut().zip(gaps) {
            let covariances = self.covariances_of(group, gap);
            for (entry, &sample) in explained.iter_mut().zip(observed) {
                *entry = covariances[sample as usize];
            }
            system.forward(explained);
            *variance = (covariances[gap as usize] - Lanes::dot(explained, explained)).at_least(0.0);
        }
    }

    /// Shares the row out among each mixture's components, by their likelihoods to this `power`.
    #[inline(always)]
    pub(super) fn set_responsibilities(&self, row: &mut Evaluated, power: f32) {
        for groups in &self.mixtures {
            let fits = &row.log_likelihoods[groups.clone()];
            let shares = &mut row.responsibilities[groups.clone()];
            let best =
                fits.iter().flat_map(|fit| fit.0).fold(f32::MIN, |best, fit| if fit > best { fit } else { best });
            let mut total = Lanes::default();
            for (share, &fit) in shares.iter_mut().zip(fits) {
                *share = rough_exp((fit - Lanes::all(best)).scaled(power));
                total += *share;
            }
            let scale = total.0.iter().sum::<f32>().max(f32::MIN_POSITIVE).recip();
            shares.iter_mut().for_each(|share| *share = share.scaled(scale));
        }
    }
}

/// (1 + x/32)³², which is near enough to eˣ for a weight. It reaches zero before its squares underflow.
#[inline(always)]
fn rough_exp(exponent: Lanes) -> Lanes {
    let base = (Lanes::all(1.0) + exponent.scaled(1.0 / 32.0)).at_least(0.5);
    ((0..5).fold(base, |power, _| power * power) - Lanes::all(1e-9)).at_least(0.0)
}
