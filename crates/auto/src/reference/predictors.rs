//! Each feature's predictors: those whose residuals go with its own. This is the part `kin`, with
//! its coefficients learnt before the sample is known.

use genefill_core::{Context, Result};
use genefill_neighbors::dense::{Near, Nearness, Points, Scratch};
use genefill_numerics::linalg::{self, Write};
use genefill_numerics::simd::{dot, vectorized};
use genefill_numerics::{Lanes, Real, SmallCholesky};
use rayon::prelude::*;

use super::basis::{Basis, LEVEL_AXES, Whitening, single_precision};
use super::regression::SampleFit;
use crate::block::BLOCK_ROWS;

/// The most predictors of a feature.
const MOST_PREDICTORS: usize = 32;

/// Each variant's power of the odds r² / (1.02 − r²) that shares out the prior variance, and that variance.
pub(super) const VARIANTS: [(f64, f64); 4] = [(0.5, 0.15), (0.5, 1.0), (2.0, 0.15), (2.0, 1.0)];
const ODDS_BASE: f64 = 1.02;

/// A larger ridge leaves a coefficient at 0 all the same, and would overflow in single precision.
const LARGEST_RIDGE: f64 = 1e12;

/// The variant that says how much of a feature's variance its predictors explain, and the most that they may.
const TYPICAL_VARIANT: usize = 1;
const MOST_EXPLAINED: f64 = 0.98;

/// The predictors of some features.
#[derive(Debug, Clone, Default)]
pub(super) struct Predictors {
    /// How many each feature has.
    pub(super) count: usize,
    pub(super) rows: Vec<u32>,
    pub(super) weights: Vec<f64>,
    /// The share of each feature's variance that they explain.
    pub(super) explained: Vec<f64>,
}

/// What a feature's predictors show in one sample.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hint {
    pub(super) shift: f64,
    /// The share of the feature's variance that those with a value explain.
    pub(super) explained: f64,
    /// Their mean squared residual over the expected one.
    pub(super) unrest: f64,
}

/// Finds predictors among the anchors.
pub(super) struct Finder<'a> {
    basis: &'a Basis,
    anchors: Points,
    /// What whitens the loadings.
    factors: Vec<f64>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(basis: &'a Basis, whitening: &Whitening) -> Self {
        let dimensions = whitening.dimensions();
        let factors = whitening.factors(1.0, dimensions);
        let coordinates: Vec<f32> =
            basis.anchors().flat_map(|row| scaled(basis, row, &factors)).map(|value| value as f32).collect();
        Self { basis, anchors: Points::new(&coordinates, dimensions, Nearness::Angle), factors }
    }

    /// The predictors of `rows`, once for each of the `blends` of the variants.
    pub(super) fn find(
        &self,
        rows: &[usize],
        blends: &[[f64; VARIANTS.len()]],
        context: &Context,
    ) -> Result<Vec<Predictors>> {
        // One more is found, whose odds are the floor.
        let count = self.anchors.count().saturating_sub(2).min(MOST_PREDICTORS);
        let empty = vec![Predictors { count, ..Predictors::default() }; blends.len()];
        if count == 0 {
            return Ok(vec![Predictors { explained: vec![0.0; rows.len()], ..Predictors::default() }; blends.len()]);
        }
        let step = self.basis.anchor_step;
        let of_block = |scratch: &mut Scratch, rows: &[usize]| {
            let mut found = empty.clone();
            let mut system = SmallCholesky::default();
            let queries: Vec<f32> =
                rows.iter().flat_map(|&row| scaled(self.basis, row, &self.factors)).map(|value| value as f32).collect();
            let own = |query: usize| rows[query].is_multiple_of(step).then_some(rows[query] / step);
            self.anchors.search(&queries, count + 1, own, scratch, |query, near| {
                self.weigh(rows[query], near, blends, &mut system, &mut found)
            });
            context.check().map(|()| found)
        };
        let blocks: Vec<Vec<Predictors>> =
            rows.par_chunks(BLOCK_ROWS).map_init(Scratch::default, of_block).collect::<Result<_>>()?;
        let mut all = empty;
        for block in blocks {
            for (all, block) in all.iter_mut().zip(block) {
                all.rows.extend(block.rows);
                all.weights.extend(block.weights);
                all.explained.extend(block.explained);
            }
        }
        Ok(all)
    }

    /// The Bayesian ridge regression of a feature's whitened loadings on those of the `near` ones.
    fn weigh(
        &self,
        row: usize,
        near: &[Near],
        blends: &[[f64; VARIANTS.len()]],
        system: &mut SmallCholesky<Lanes>,
        found: &mut [Predictors],
    ) {
        let count = near.len() - 1;
        let dimensions = self.factors.len();
        let rows: Vec<usize> = near[..count].iter().map(|near| near.index * self.basis.anchor_step).collect();
        let mut white = Vec::with_capacity((count + 1) * dimensions);
        rows.iter().chain([&row]).for_each(|&row| white.extend(scaled(self.basis, row, &self.factors)));
        let mut products = vec![0.0; (count + 1).pow(2)];
        linalg::gram_lower(
            linalg::view_mut(&mut products, count + 1),
            Write::Replace,
            linalg::view(&white, dimensions).transpose(),
        );
        let lengths: Vec<f64> =
            products.iter().step_by(count + 2).map(|square| square.sqrt().max(f64::MIN_POSITIVE.sqrt())).collect();
        for (products, own) in products.chunks_exact_mut(count + 1).zip(&lengths) {
            products.iter_mut().zip(&lengths).for_each(|(product, other)| *product /= own * other);
        }
        let correlations = &products[count * (count + 1)..][..count];

        let odds = |near: &Near| (1.0 - f64::from(near.distance)) / (ODDS_BASE - 1.0 + f64::from(near.distance));
        let excess: Vec<f64> =
            near[..count].iter().map(|own| (odds(own) - odds(&near[count])).max(0.0) + f64::EPSILON).collect();
        let ridges = VARIANTS.map(|(power, variance)| {
            let shares: Vec<f64> = excess.iter().map(|excess| excess.powf(power)).collect();
            let total = shares.iter().sum::<f64>() / (dimensions as f64 * variance);
            Vec::from_iter(shares.iter().map(|share| (total / share).min(LARGEST_RIDGE) as f32))
        });
        // The variants are solved side by side.
        let mut solutions: Vec<Lanes> = correlations.iter().map(|&correlation| Lanes::splat(correlation)).collect();
        let ridges: Vec<Lanes> =
            (0..count).map(|index| Lanes::from_fn(|lane| ridges[lane % VARIANTS.len()][index])).collect();
        vectorized(
            #[inline(always)]
            || {
                system.factor(
                    count,
                    #[inline(always)]
                    |a, b| {
                        Lanes::splat(products[a * (count + 1) + b]) + if a == b { ridges[a] } else { Lanes::default() }
                    },
                );
                system.solve(&mut solutions);
            },
        );
        let coefficients: [Vec<f64>; VARIANTS.len()] =
            std::array::from_fn(|variant| solutions.iter().map(|solution| f64::from(solution.0[variant])).collect());
        let explained = dot(&coefficients[TYPICAL_VARIANT], correlations);
        for (found, blend) in found.iter_mut().zip(blends) {
            let blended = |index: usize| {
                coefficients.iter().zip(blend).map(|(variant, share)| share * variant[index]).sum::<f64>()
            };
            let weight = |index: usize| single_precision(blended(index) * lengths[count] / lengths[index]);
            found.weights.extend((0..count).map(weight).map(|weight| if weight.is_finite() { weight } else { 0.0 }));
            found.rows.extend(rows.iter().map(|&row| row as u32));
            found.explained.push(if explained > 0.0 { explained.min(MOST_EXPLAINED) } else { 0.0 });
        }
    }
}

impl Predictors {
    /// For the feature at `index` among those that the predictors were found for.
    #[inline(always)]
    pub(super) fn hint(&self, index: usize, basis: &Basis, fit: &SampleFit) -> Hint {
        let span = index * self.count..(index + 1) * self.count;
        let [mut shift, mut total, mut seen, mut squares] = [0.0; 4];
        for (&row, &weight) in self.rows[span.clone()].iter().zip(&self.weights[span]) {
            let residual = fit.residuals[row as usize];
            let variance = basis.variances[row as usize];
            let importance = weight * weight * variance;
            total += importance;
            if !residual.is_nan() {
                shift += weight * residual;
                seen += importance;
                squares += weight * weight * residual * residual;
            }
        }
        if seen == 0.0 {
            return Hint { shift, explained: 0.0, unrest: 1.0 };
        }
        Hint { shift, explained: self.explained[index] * seen / total, unrest: squares / (seen * fit.noise) }
    }
}

/// A feature's principal loadings times the `factors`.
pub(super) fn scaled<'a>(basis: &'a Basis, row: usize, factors: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    basis.loadings(row)[LEVEL_AXES..].iter().zip(factors).map(|(loading, factor)| loading * factor)
}
