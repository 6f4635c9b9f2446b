//! Fitting the mixtures by EM (Peel and McLachlan 2000).

use std::ops::Range;

use genefill_core::{Context, Result};
use genefill_gaussian::BLOCK;
use genefill_neighbors::dense::{Nearness, Partition};
use genefill_numerics::linalg::{self, Mat, MatRef, Write, view};
use genefill_numerics::simd::add_scaled;
use genefill_numerics::{LANES, Lanes, grown};
use rayon::prelude::*;

use super::components::{Component, Components, Evaluated, Work};
use crate::block::CompletedRows;
use crate::constants::{FEWEST_SAMPLED_GAPS, GLOBAL_ROWS_PER_SAMPLE, LEAST_RESPONSIBILITY, ROWS_PER_GAP_COVARIANCE};

/// The rows are cut into this many pieces, whatever the number of threads.
const PIECES: usize = 4;

/// Rows wait until this many make a matrix product that is fast.
const ROWS_PER_PRODUCT: usize = 128;

/// Steps of k-means, which only has to give EM a start.
const LLOYD_STEPS: usize = 2;

/// The weighted sums of one component.
#[derive(Clone)]
struct Sums {
    count: f64,
    weight: f64,
    sums: Vec<f64>,
    products: Mat<f64>,
    /// Weighted rows that wait for their product.
    pending: Vec<f64>,
}

/// The sufficient statistics of every component over some rows.
struct Piece {
    components: Vec<Sums>,
    /// By group, sample and sample: the gaps' conditional covariances.
    gap_covariances: Vec<Lanes>,
    /// The same comes to Σ − Σ Σ_oo⁻¹ Σ for rows that were solved on their observed side. These are
    /// their shares by group, and their Σ_oo⁻¹ by group, sample and sample.
    observed_side_shares: Vec<Lanes>,
    observed_precisions: Vec<Lanes>,
}

/// The global model's covariance and precision.
struct Global<'a> {
    covariance: MatRef<'a, f64>,
    precision: MatRef<'a, f64>,
}

impl<'a> Global<'a> {
    /// `None` if the model is of low rank.
    fn of(rows: &CompletedRows<'a>) -> Option<Self> {
        let precision = view(rows.normal.precision()?, rows.normal.samples());
        Some(Self { covariance: view(rows.normal.covariances(), precision.nrows()), precision })
    }

    /// Mixtures of these `sizes` whose components all equal it.
    fn components(self, sizes: &[usize]) -> Option<Components> {
        let mean = vec![0.0; self.precision.nrows()];
        Some(Components::new(&Component::new(mean, self.covariance.to_owned(), 0.0)?, sizes))
    }
}

/// Starts mixtures of these `sizes`, in eights, from clusters of the whitened rows. `None` if the
/// global model is of low rank.
pub(super) fn start(rows: &CompletedRows<'_>, sizes: &[usize], context: &Context) -> Result<Option<Components>> {
    let samples = rows.normal.samples();
    let Some(mut components) = Global::of(rows).and_then(|global| global.components(sizes)) else { return Ok(None) };
    let white = rows.normal.powered(-0.5, &rows.centred);
    let cluster = |(index, size): (usize, &usize)| {
        let random = &mut context.fork("mixture", index as u64).random("centres");
        Partition::of(&white, samples, Nearness::Distance, size * LANES, LLOYD_STEPS, random).labels
    };
    let labels: Vec<Vec<u32>> = sizes.par_iter().enumerate().map(cluster).collect();
    iterate(&mut components, rows, Some(&labels), context)?;
    Ok(Some(components))
}

/// One iteration. With `labels`, by mixture and row, those stand in for the responsibilities.
pub(super) fn iterate(
    components: &mut Components,
    rows: &CompletedRows<'_>,
    labels: Option<&[Vec<u32>]>,
    context: &Context,
) -> Result<()> {
    let features = rows.matrix.features();
    let step = features.div_ceil(PIECES);
    let piece = |first: usize| e_step(components, rows, first..features.min(first + step), labels, context);
    let pieces: Vec<Piece> = (0..features).into_par_iter().step_by(step).map(piece).collect::<Result<_>>()?;

    let Some(global) = Global::of(rows) else { return Ok(()) };
    let maximize = |index: usize| m_step(&pieces, components, index, &global);
    let updated: Vec<_> = (0..components.groups() * LANES).into_par_iter().map(maximize).collect();
    for (index, component) in updated.iter().enumerate() {
        component.iter().for_each(|component| components.set(index, component));
    }
    Ok(())
}

fn e_step(
    components: &Components,
    rows: &CompletedRows<'_>,
    range: Range<usize>,
    labels: Option<&[Vec<u32>]>,
    context: &Context,
) -> Result<Piece> {
    let samples = components.samples;
    let products = Mat::zeros(samples, samples);
    let empty = Sums { count: 0.0, weight: 0.0, sums: vec![0.0; samples], products, pending: Vec::new() };
    let mut piece = Piece {
        components: vec![empty; components.groups() * LANES],
        gap_covariances: vec![Lanes::default(); components.groups() * samples * samples],
        observed_side_shares: vec![Lanes::default(); components.groups()],
        observed_precisions: Vec::new(),
    };
    // At the start all components are alike, so one group stands for all.
    let one_group = labels.and_then(|_| Global::of(rows)?.components(&[1]));
    let mut work = Work::default();
    for start in range.clone().step_by(BLOCK) {
        let block = start..range.end.min(start + BLOCK);
        one_group.as_ref().unwrap_or(components).evaluate(
            &rows.centred,
            &rows.matrix,
            block,
            &mut work,
            #[inline(always)]
            |row, evaluated| {
                if let Some(labels) = labels {
                    evaluated.responsibilities.clear();
                    evaluated.responsibilities.resize(components.groups(), Lanes::default());
                    for (labels, groups) in labels.iter().zip(&components.mixtures) {
                        let label = labels[row] as usize;
                        evaluated.responsibilities[groups.start + label / LANES].0[label % LANES] = 1.0;
                    }
                } else {
                    components.set_responsibilities(evaluated, 1.0);
                }
                piece.add(rows, row, evaluated);
            },
        );
        piece
            .components
            .iter_mut()
            .filter(|sums| sums.pending.len() >= ROWS_PER_PRODUCT * samples)
            .for_each(Sums::flush);
        context.check()?;
    }
    piece.components.iter_mut().for_each(Sums::flush);
    Ok(piece)
}

impl Sums {
    fn flush(&mut self) {
        if !self.pending.is_empty() {
            linalg::gram_lower(self.products.as_mut(), Write::Add, view(&self.pending, self.sums.len()));
            self.pending.clear();
        }
    }
}

impl Piece {
    /// Adds a row to the components that share it, each with its own estimates in the gaps.
    #[inline(always)]
    fn add(&mut self, rows: &CompletedRows<'_>, index: usize, row: &mut Evaluated) {
        let samples = rows.normal.samples();
        let gaps = rows.matrix.gaps().in_row(index);
        let limit_shifts = rows.limit_shifts_of(index);
        let solved = row.observed.as_deref().unwrap_or(gaps);
        let stride = if solved.len() < FEWEST_SAMPLED_GAPS { 1 } else { ROWS_PER_GAP_COVARIANCE };
        for group in 0..row.responsibilities.len() {
            let source = group.min(row.systems.len() - 1);
            let all = row.responsibilities[group].0;
            let shares = Lanes::from_fn(|lane| if all[lane] >= LEAST_RESPONSIBILITY { all[lane] } else { 0.0 });
            let mut present = (0..LANES).fold(0u32, |mask, lane| mask | u32::from(shares.0[lane] > 0.0) << lane);
            if present == 0 {
                continue;
            }
            while present != 0 {
                let lane = present.trailing_zeros() as usize;
                present &= present - 1;
                let sums = &mut self.components[group * LANES + lane];
                let weight = f64::from(shares.0[lane] / row.variance_factors[source].0[lane]);
                let first = sums.pending.len();
                sums.pending.extend_from_slice(&rows.centred[index * samples..][..samples]);
                let completed = &mut sums.pending[first..];
                for (&gap, shifts) in gaps.iter().zip(&row.shifts[source * gaps.len()..]) {
                    completed[gap as usize] += f64::from(shifts.0[lane]);
                }
                gaps.iter().zip(limit_shifts).for_each(|(&gap, shift)| completed[gap as usize] += shift);
                add_scaled(&mut sums.sums, weight, completed);
                let root = weight.sqrt();
                completed.iter_mut().for_each(|value| *value *= root);
                sums.count += f64::from(shares.0[lane]);
                sums.weight += weight;
            }
            if !index.is_multiple_of(stride) {
                continue;
            }
            let shares = shares.scaled(stride as f32);
            let totals = if row.observed.is_some() {
                self.observed_side_shares[group] += shares;
                grown(&mut self.observed_precisions, self.gap_covariances.len())
            } else {
                &mut self.gap_covariances
            };
            let inverse = row.systems[source].covariance();
            for (a, &sample) in solved.iter().enumerate() {
                let sums = &mut totals[(group * samples + sample as usize) * samples..];
                for (&other, &entry) in solved.iter().zip(&inverse[a * solved.len()..]).skip(a) {
                    sums[other as usize] += shares * entry;
                }
            }
        }
    }
}

/// Adds one lane of the lower triangles in `totals`, which are by group, to that of `sum`.
fn add_lane(sum: &mut Mat<f64>, totals: &[Lanes], index: usize) {
    let samples = sum.nrows();
    for (column, totals) in totals.chunks_exact(samples).skip(index / LANES * samples).take(samples).enumerate() {
        for (entry, total) in sum.col_as_slice_mut(column).iter_mut().zip(totals).skip(column) {
            *entry += f64::from(total.0[index % LANES]);
        }
    }
}

/// The lower triangle of the sum of the gaps' conditional covariances under one component.
fn gap_covariances(pieces: &[Piece], components: &Components, index: usize) -> Mat<f64> {
    let mut sum = Mat::zeros(components.samples, components.samples);
    let share_of = |piece: &Piece| f64::from(piece.observed_side_shares[index / LANES].0[index % LANES]);
    let share: f64 = pieces.iter().map(share_of).sum();
    if share > 0.0 {
        pieces.iter().for_each(|piece| add_lane(&mut sum, &piece.observed_precisions, index));
        linalg::mirror_lower(sum.as_mut());
        let covariance = components.covariance(index);
        let regressions = linalg::product(sum.as_ref(), covariance.as_ref());
        sum = share * &covariance - linalg::product(covariance.as_ref(), regressions.as_ref());
    }
    pieces.iter().for_each(|piece| add_lane(&mut sum, &piece.gap_covariances, index));
    sum
}

/// One component's estimate, shrunk toward the global covariance at the component's own scale.
fn m_step(pieces: &[Piece], components: &Components, index: usize, global: &Global<'_>) -> Option<Component> {
    let Global { covariance, precision } = global;
    let samples = precision.nrows();
    let mut count = 0.0;
    // One row at the global mean keeps an empty component defined.
    let mut weight = 1.0;
    let mut mean = vec![0.0; samples];
    let mut scatter = gap_covariances(pieces, components, index);
    for piece in pieces {
        let sums = &piece.components[index];
        count += sums.count;
        weight += sums.weight;
        add_scaled(&mut mean, 1.0, &sums.sums);
        scatter += &sums.products;
    }
    mean.iter_mut().for_each(|sum| *sum /= weight);

    let lower = || (0..samples).flat_map(|b| (b..samples).map(move |a| (a, b)));
    let mut trace = 0.0;
    lower().for_each(|(a, b)| {
        scatter[(a, b)] = scatter[(a, b)] / weight - mean[a] * mean[b];
        trace += scatter[(a, b)] * precision[(b, a)] * if a == b { 1.0 } else { 2.0 };
    });
    let own_share = count / (count + GLOBAL_ROWS_PER_SAMPLE * samples as f64);
    let scale = trace / samples as f64 + weight.recip();
    lower().for_each(|(a, b)| {
        scatter[(a, b)] = own_share * scatter[(a, b)] + (1.0 - own_share) * scale * covariance[(a, b)]
    });
    Component::new(mean, scatter, (count + 1.0).ln())
}
