//! A normal model for each row, from the rows nearest to it.
//!
//! In whitened coordinates the global covariance is the identity. A row's own model is the
//! weighted mean and covariance of its neighbours plus a multiple of that identity. Its gaps move
//! along their whitened directions to the most likely point.

use genefill_core::{Context, Result};
use genefill_neighbors::dense::{self, Near, Nearness, Points};
use genefill_numerics::linalg::{self, Write, view, view_mut};
use genefill_numerics::simd::vectorized;
use genefill_numerics::{LANES, Lanes, Real, SmallCholesky, grown, stats};
use serde::{Deserialize, Serialize};

use super::part::{Correction, Part, Variants, searchable};
use crate::block::{CompletedRows, ConditionedBlock, Coordinates};
use crate::constants::{
    CANDIDATES_PER_SAMPLE, DEGREES_OF_FREEDOM, LOCAL_CANDIDATES, LOCAL_RIDGES, LOCAL_SHARE_TIMES_SAMPLES, METRIC_POWER,
    MOST_LOCAL_SHARE, MOST_LOCAL_WORK, NARROW_COVARIANCE_SHARES, NARROW_MEAN_SHARES, NARROW_NEIGHBOURS,
    ROWS_PER_SAMPLE_FOR_LOCAL,
};

/// With fewer candidates, the narrow neighbourhood would be empty.
const FEWEST_CANDIDATES: usize = 6;

/// Floors that keep the sums positive where all neighbours coincide.
const LEAST_DISTANCE: f32 = 1e-20;
const LEAST_WEIGHT: f32 = 1e-6;
const LEAST_VARIANCE: f32 = 1e-6;

/// Local covariances. The cost for each row is cubic in the number of samples.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Local {
    points: Points,
    /// The whitened rows, padded to whole lanes.
    white: Vec<Lanes>,
    /// The whitened direction of each sample.
    directions: Vec<f32>,
    /// Where distances are taken: each sample's direction, and its products with each other
    /// direction and with each row.
    metric: Vec<f32>,
    metric_products: Vec<f32>,
    projections: Vec<f32>,
    /// Rows with a smaller [`stake`] are passed over.
    least_stake: f64,
}

/// The weighted mean and second moments of a neighbourhood, around the row.
#[derive(Debug, Default)]
struct Moments {
    mean: Vec<f32>,
    products: Vec<f32>,
}

impl Moments {
    #[inline(always)]
    fn covariance(&self, a: usize, b: usize) -> f32 {
        self.products[a * self.mean.len() + b] - self.mean[a] * self.mean[b]
    }
}

/// The `wide` neighbourhood's value, moved toward the `narrow` one's by each variant's share.
#[inline(always)]
fn between(shares: Lanes, wide: f32, narrow: f32) -> Lanes {
    Lanes::all(wide) + shares.scaled(narrow - wide)
}

#[derive(Debug, Default)]
pub(crate) struct Work {
    centre: Vec<f32>,
    distances: Vec<u32>,
    gathered: Vec<f32>,
    wide: Moments,
    narrow: Moments,
    covariance: SmallCholesky<Lanes>,
    gap_system: SmallCholesky<Lanes>,
    shifts: Vec<Lanes>,
    variances: Vec<Lanes>,
}

impl Part for Local {
    const NAME: &'static str = "local";
    const VARIANTS: Variants = Variants { count: LANES, typical: 4 };
    type Scratch = (dense::Scratch, Work);

    fn fit(rows: &CompletedRows<'_>, context: &Context) -> Result<Option<Self>> {
        let normal = rows.normal;
        let samples = normal.samples();
        let has_rows = rows.matrix.features() >= ROWS_PER_SAMPLE_FOR_LOCAL * samples;
        let is_affordable = rows.features.saturating_mul(samples * samples) <= MOST_LOCAL_WORK;
        if !(normal.is_full_rank() && has_rows && is_affordable) {
            return Ok(None);
        }
        let identity: Vec<f64> =
            (0..samples * samples).map(|cell| f64::from(cell / samples == cell % samples)).collect();
        let Coordinates { white, points } = Coordinates::of(normal, &rows.centred);
        let metric = normal.powered(METRIC_POWER, &identity);
        let times_metric = |left: &[f32]| {
            let mut out = vec![0.0; left.len()];
            let directions = view(&metric, samples).transpose();
            linalg::multiply_f32(view_mut(&mut out, samples), Write::Replace, view(left, samples), directions, 1.0);
            out
        };
        let pad = |chunk: &[f32]| Lanes::from_fn(|lane| chunk.get(lane).copied().unwrap_or(0.0));
        Ok(Some(Self {
            white: white.chunks_exact(samples).flat_map(|row| row.chunks(LANES).map(pad)).collect(),
            directions: normal.powered(-0.5, &identity),
            metric_products: times_metric(&metric),
            projections: times_metric(&points),
            points: searchable(&points, samples, Nearness::Distance, context),
            least_stake: least_stake(rows),
            metric,
        }))
    }

    fn correct(&self, block: &mut ConditionedBlock<'_>, (search, work): &mut Self::Scratch) -> Vec<Correction> {
        block.locate();
        let samples = block.normal.samples();
        let Coordinates { white, points } = &block.coordinates;
        let gaps = block.matrix.gaps();
        let mut corrections = vec![Correction::default(); gaps.len()];
        let is_served = |&row: &usize| {
            stake(block.variance_factors[row], gaps.in_row(row).len()).is_some_and(|stake| stake >= self.least_stake)
        };
        let served: Vec<usize> = (0..block.matrix.features()).filter(is_served).collect();
        let queries: Vec<f32> = served.iter().flat_map(|row| &points[row * samples..][..samples]).copied().collect();
        let correct_row = |query: usize, found: &mut [Near]| {
            let row = served[query];
            if found.len() < FEWEST_CANDIDATES {
                return;
            }
            vectorized(
                #[inline(always)]
                || {
                    self.remove_gap_directions(&points[row * samples..][..samples], gaps.in_row(row), found, work);
                    work.centre.clear();
                    work.centre.extend_from_slice(&white[row * samples..][..samples]);
                    work.centre.resize(samples.next_multiple_of(LANES), 0.0);
                    let wide = found.len() * 2 / 3;
                    let narrow = NARROW_NEIGHBOURS.min(wide / 3);
                    let (found, edge) = nearest(found, wide, &mut work.distances);
                    self.moments(found, edge, &work.centre, &mut work.gathered, &mut work.wide);
                    let (found, edge) = nearest(found, narrow, &mut work.distances);
                    self.moments(found, edge, &work.centre, &mut work.gathered, &mut work.narrow);
                    self.condition(samples, gaps.in_row(row), work, &mut corrections[gaps.range(row)]);
                },
            );
        };
        let candidates = (CANDIDATES_PER_SAMPLE * samples).clamp(LOCAL_CANDIDATES.0, LOCAL_CANDIDATES.1);
        self.points.search(&queries, candidates, |query| block.own_rows[served[query]], search, correct_row);
        corrections
    }
}

/// In proportion to the squared error that a row's gaps are expected to have in all; `None` without gaps.
fn stake(variance_factor: f64, gaps: usize) -> Option<f64> {
    (gaps > 0).then_some(variance_factor * gaps as f64)
}

/// The stake that the affordable share of the rows reach.
fn least_stake(rows: &CompletedRows<'_>) -> f64 {
    let stake_of = |(row, &factor): (usize, &f64)| stake(factor, rows.matrix.gaps().in_row(row).len());
    let stakes = stats::sorted(rows.variance_factors.iter().enumerate().filter_map(stake_of));
    let share = MOST_LOCAL_SHARE.min(LOCAL_SHARE_TIMES_SAMPLES / rows.normal.samples() as f64);
    if stakes.is_empty() { 0.0 } else { stats::quantile(&stakes, 1.0 - share) }
}

/// Keeps the nearest `count` rows and the next, whose distance is the edge of that neighbourhood.
#[inline(always)]
fn nearest<'a>(found: &'a mut [Near], count: usize, distances: &mut Vec<u32>) -> (&'a mut [Near], f32) {
    distances.clear();
    distances.extend(found.iter().map(|near| near.distance.to_bits()));
    let edge = dense::of_rank(distances, count + 1);
    let mut kept = 0;
    for (index, &distance) in distances.iter().enumerate() {
        found[kept] = found[index];
        kept += usize::from(distance <= edge);
    }
    (&mut found[..kept], f32::from_bits(edge))
}

impl Local {
    /// From now on no row is passed over.
    pub(crate) fn serve_all(&mut self) {
        self.least_stake = 0.0;
    }

    /// Takes the gaps' directions out of the distances. They hold only the global estimate, and
    /// rows chosen for agreeing with it could not correct it.
    #[inline(always)]
    fn remove_gap_directions(&self, point: &[f32], gaps: &[u32], found: &mut [Near], work: &mut Work) {
        let samples = point.len();
        work.gap_system.factor(
            gaps.len(),
            #[inline(always)]
            |a, b| Lanes::all(self.metric_products[gaps[a] as usize * samples + gaps[b] as usize]),
        );
        let along = |gap: u32| self.metric[gap as usize * samples..].iter().zip(point).map(|(a, b)| a * b).sum();
        work.centre.clear();
        work.centre.extend(gaps.iter().map(|&gap| -> f32 { along(gap) }));
        let offsets = grown(&mut work.shifts, gaps.len());
        for eight in found.chunks_mut(LANES) {
            let starts: [usize; LANES] =
                std::array::from_fn(|lane| eight.get(lane).map_or(0, |near| near.index * samples));
            for ((offset, &gap), own) in offsets.iter_mut().zip(gaps).zip(&work.centre) {
                *offset = Lanes::from_fn(|lane| self.projections[starts[lane] + gap as usize] - own);
            }
            work.gap_system.forward(offsets);
            for (near, within) in eight.iter_mut().zip(Lanes::dot(offsets, offsets).0) {
                near.distance = if near.distance > within { near.distance - within } else { 0.0 };
            }
        }
    }

    /// The moments of the rows `found`. Epanechnikov's weights fall to zero at the `edge`, so a tie
    /// there changes nothing.
    #[inline(always)]
    fn moments(&self, found: &[Near], edge: f32, centre: &[f32], gathered: &mut Vec<f32>, out: &mut Moments) {
        let width = centre.len();
        let centre = centre.as_chunks::<LANES>().0;
        let per_distance = edge.max(LEAST_DISTANCE).recip();
        let gathered = grown(gathered, found.len() * width);
        let mean = &mut out.mean;
        mean.clear();
        mean.resize(width, 0.0);
        let mut total = 0.0;
        for (near, row) in found.iter().zip(gathered.chunks_exact_mut(width)) {
            let weight = (1.0 - near.distance * per_distance).max(0.0) + LEAST_WEIGHT;
            let root = weight.sqrt();
            total += weight;
            let targets = row.as_chunks_mut().0.iter_mut().zip(mean.as_chunks_mut().0);
            for (((scaled, sum), &white), &centre) in targets.zip(&self.white[near.index * centre.len()..]).zip(centre)
            {
                let offset = (white - Lanes(centre)).scaled(root);
                *scaled = offset.0;
                *sum = (Lanes(*sum) + offset.scaled(root)).0;
            }
        }
        mean.iter_mut().for_each(|sum| *sum /= total);
        let products = view_mut(grown(&mut out.products, width * width), width).transpose_mut();
        let gathered = view(gathered, width);
        linalg::multiply_f32(products, Write::Replace, gathered.transpose(), gathered, total.recip());
    }

    /// With C the local covariance, m the local mean less the row and D the gaps' directions, the
    /// shifts are (Dᵀ C⁻¹ D)⁻¹ Dᵀ C⁻¹ m. All eight variants are solved side by side.
    #[inline(always)]
    fn condition(&self, samples: usize, gaps: &[u32], work: &mut Work, out: &mut [Correction]) {
        let Work { wide, narrow, covariance, gap_system, shifts, variances, .. } = work;
        let count = gaps.len();
        let trace = |moments: &Moments| (0..samples).map(|a| moments.covariance(a, a)).sum();
        let trace = between(NARROW_COVARIANCE_SHARES, trace(wide), trace(narrow));
        let ridge = LOCAL_RIDGES * trace.scaled((samples as f32).recip()).at_least(LEAST_VARIANCE);
        covariance.factor_bordered(
            samples,
            count + 1,
            #[inline(always)]
            |a, b| match a.checked_sub(samples) {
                None => {
                    let entry = between(NARROW_COVARIANCE_SHARES, wide.covariance(a, b), narrow.covariance(a, b));
                    if a == b { entry + ridge } else { entry }
                }
                Some(gap) if gap < count => Lanes::all(self.directions[gaps[gap] as usize * samples + b]),
                Some(_) => between(NARROW_MEAN_SHARES, wide.mean[b], narrow.mean[b]),
            },
        );
        gap_system.factor_bordered(
            count,
            1,
            #[inline(always)]
            |a, b| Lanes::dot(covariance.border(a), covariance.border(b)),
        );
        let shifts = grown(shifts, count);
        shifts.copy_from_slice(gap_system.border(0));

        // The Student-t's variance factor, from the observed cells' Mahalanobis distance.
        let typical = Self::VARIANTS.typical;
        let mean = covariance.border(count);
        let distance = (Lanes::dot(mean, mean) - Lanes::dot(shifts, shifts)).at_least(0.0).0[typical];
        let freedom = DEGREES_OF_FREEDOM as f32;
        let variance_factor = (freedom + distance) / (freedom + (samples - count) as f32);

        // Without its ridge the variance is comparable with the global one, which the other rows have.
        let inflation = 1.0 + LOCAL_RIDGES.0[typical];

        gap_system.backward(shifts);
        let variances = grown(variances, count);
        gap_system.variances(variances);
        for ((out, shifts), variances) in out.iter_mut().zip(&*shifts).zip(&*variances) {
            out.shifts = shifts.0;
            out.variance = variances.0[typical] * variance_factor / inflation;
        }
    }
}
