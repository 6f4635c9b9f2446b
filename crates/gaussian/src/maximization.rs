//! EM's maximisation: from sufficient statistics to axes and their variances.

use genefill_core::{Context, Error, Result};
use genefill_numerics::linalg::{self, Eigen, Mat, MatRef, view};
use genefill_numerics::simd::add_scaled;
use genefill_numerics::stats;
use rand::RngExt;

use crate::Normal;
use crate::expectation::Expectation;

/// The most axes of a low-rank covariance.
const MOST_AXES: usize = 96;

/// The least variance along an axis, relative to the samples' own: exact copies stay solvable.
const LEAST_VARIANCE: f64 = 1e-7;

/// At low rank, the typical sample's share of noise counts as this many rows in each sample's own.
const NOISE_PRIOR_ROWS: f64 = 10.0;

/// Steps of subspace iteration from random axes. Later iterations of EM add one each.
const COLD_STEPS: usize = 3;

/// The model that best explains `sums`, which were taken around `centre`.
pub(crate) fn maximize(
    sums: Expectation,
    centre: &[f64],
    previous: Option<&Normal>,
    ridge: f64,
    context: &Context,
) -> Result<Normal> {
    let shift: Vec<f64> = sums.sums.iter().map(|sum| sum / sums.weight).collect();
    let mut mean = centre.to_vec();
    add_scaled(&mut mean, 1.0, &shift);
    if sums.products.nrows() > 0 {
        full_rank(sums, mean, &shift, ridge)
    } else {
        low_rank(&sums, mean, previous, context)
    }
}

fn full_rank(sums: Expectation, mean: Vec<f64>, shift: &[f64], ridge: f64) -> Result<Normal> {
    let samples = mean.len();
    let variance = |sample: usize| sums.products[(sample, sample)] / sums.weight - shift[sample] * shift[sample];
    let scales = floored_roots((0..samples).map(variance).collect(), &mean);
    let mut correlations = sums.products;
    for (b, (shift_b, scale_b)) in shift.iter().zip(&scales).enumerate() {
        for ((entry, shift_a), scale_a) in correlations.col_as_slice_mut(b).iter_mut().zip(shift).zip(&scales).skip(b) {
            *entry = (*entry / sums.weight - shift_a * shift_b) / (scale_a * scale_b);
        }
    }
    let Eigen { mut values, vectors } = eigen(correlations.as_ref())?;
    // Most axes hold only noise, so their median measures it.
    let noise = values[samples.min(sums.rows.saturating_sub(1)) / 2].max(0.0);
    let ridge = ridge * noise * (samples as f64 / sums.rows as f64).min(1.0);
    values.iter_mut().for_each(|value| *value = (value.max(0.0) + ridge).max(LEAST_VARIANCE));
    Ok(Normal::new(mean, scales, vectors.as_ref(), values))
}

/// Steps of subspace iteration from the previous axes, with the noise that they leave.
fn low_rank(sums: &Expectation, mean: Vec<f64>, previous: Option<&Normal>, context: &Context) -> Result<Normal> {
    let (samples, rows) = (mean.len(), sums.rows);
    let rank = MOST_AXES.min(rows.div_ceil(3));
    let data = view(&sums.weighted, samples);
    let mut totals = vec![0.0; samples];
    for row in sums.weighted.chunks_exact(samples) {
        totals.iter_mut().zip(row).for_each(|(total, value)| *total += value * value);
    }
    totals.iter_mut().for_each(|total| *total /= sums.weight);

    let mut random = context.random("axes");
    let known = previous.map_or(0, |normal| normal.variances().len());
    let mut basis = Mat::from_fn(samples, rank, |sample, axis| match previous {
        Some(normal) if axis < known => normal.axes()[(sample, axis)],
        _ => random.random_range(-1.0..1.0) / (samples as f64).sqrt(),
    });
    let scales = previous.map_or_else(|| floored_roots(totals.clone(), &mean), |normal| normal.scales().to_vec());
    let unscale = |matrix: &Mat<f64>| {
        Mat::from_fn(samples, matrix.ncols(), |sample, axis| matrix[(sample, axis)] / scales[sample])
    };
    let mut loadings = Mat::zeros(samples, 0);
    for _ in 0..if previous.is_some() { 1 } else { COLD_STEPS } {
        let (scores, _) = orthonormal(linalg::product(data, unscale(&basis).as_ref()).as_ref())?;
        loadings = linalg::product(data.transpose(), scores.as_ref());
        basis = orthonormal(unscale(&loadings).as_ref())?.0;
        context.check()?;
    }

    // An axis counts only as far as it stands above the largest that noise alone would give:
    // the upper edge of the Marchenko–Pastur law.
    let (axes, squares) = orthonormal(unscale(&loadings).as_ref())?;
    let variances: Vec<f64> = squares.iter().map(|square| square / sums.weight).collect();
    let aspect = samples as f64 / rows as f64;
    let total: f64 = totals.iter().zip(&scales).map(|(total, scale)| total / (scale * scale)).sum();
    let free_share = |kept: usize| (1.0 - kept as f64 / samples as f64) * (1.0 - kept as f64 / rows as f64);
    let noise_beyond = |kept: usize| {
        ((total - variances[..kept].iter().sum::<f64>()) / (samples as f64 * free_share(kept))).max(LEAST_VARIANCE)
    };
    // Estimates add no noise but follow every axis, so with gaps a chance axis stands out more.
    let missingness_inflation = (1.0 - sums.estimates.len() as f64 / (rows * samples) as f64).powi(-2);
    let edge = (1.0 + aspect.sqrt()).powi(2) * missingness_inflation;
    let kept = (0..variances.len().min(rows - 1))
        .rev()
        .find(|&axis| variances[axis] > edge * noise_beyond(axis + 1))
        .map_or(0, |axis| axis + 1);

    let explained = |sample: usize| {
        (0..kept).map(|axis| (axes[(sample, axis)] * scales[sample]).powi(2) * variances[axis]).sum::<f64>()
    };
    let noise_of = |sample: usize| {
        (totals[sample] - explained(sample)).max(0.0) / free_share(kept) + sums.gap_variances[sample] / sums.weight
    };
    let noise: Vec<f64> = (0..samples).map(noise_of).collect();
    // Few rows say little about one sample's noise, so each borrows from the typical sample.
    let typical = stats::median(noise.iter().zip(&totals).map(|(noise, total)| noise / total)).max(LEAST_VARIANCE);
    let borrowed = NOISE_PRIOR_ROWS / (NOISE_PRIOR_ROWS + rows as f64);
    let noise = noise.iter().zip(&totals).map(|(noise, total)| (1.0 - borrowed) * noise + borrowed * typical * total);
    let new_scales = floored_roots(noise.collect(), &mean);

    let signal =
        |axis: usize| (variances[axis] - (1.0 + aspect) * missingness_inflation * noise_beyond(kept)).max(0.0).sqrt();
    let factors = Mat::from_fn(samples, kept, |sample, axis| {
        axes[(sample, axis)] * signal(axis) * scales[sample] / new_scales[sample]
    });
    let (axes, squares) = orthonormal(factors.as_ref())?;
    Ok(Normal::new(mean, new_scales, axes.as_ref(), squares.iter().map(|square| 1.0 + square.max(1e-9)).collect()))
}

/// The left singular vectors of a tall matrix and its squared singular values, without the null ones.
fn orthonormal(tall: MatRef<'_, f64>) -> Result<(Mat<f64>, Vec<f64>)> {
    if tall.ncols() == 0 {
        return Ok((tall.to_owned(), Vec::new()));
    }
    let Eigen { mut values, vectors } = eigen(linalg::gram(tall).as_ref())?;
    let least = 1e-12 * values[0];
    values.retain(|&value| value > least.max(0.0));
    let rotation = Mat::from_fn(tall.ncols(), values.len(), |row, axis| vectors[(row, axis)] / values[axis].sqrt());
    Ok((linalg::product(tall, rotation.as_ref()), values))
}

/// Standard deviations, none of which is zero, even for a constant sample.
fn floored_roots(variances: Vec<f64>, mean: &[f64]) -> Vec<f64> {
    let size = mean.iter().fold(0.0, |size: f64, mean| size.max(mean * mean));
    let floor = (1e-12 * stats::mean(&variances)).max(1e-20 * size).max(1e-60);
    variances.into_iter().map(|variance| variance.max(floor).sqrt()).collect()
}

fn eigen(symmetric: MatRef<'_, f64>) -> Result<Eigen> {
    linalg::symmetric_eigen(symmetric).ok_or(Error::Numerical { step: "the axes of the samples' covariance" })
}
