//! What all contrasts share of the missingness: its mechanism, and the batches that can be lost.

use genefill_core::{Context, Matrix, Result};
use genefill_missingness::{Assumption, Limit, Missingness, Settings, Verdict, find_blocks};
use genefill_numerics::stats;

use crate::blocks::select_batches;
use crate::study::Study;

/// The mechanism and the batches are inferred from at most this many features: a few dozen losses for each of
/// fifty batches.
const MAX_FITTED_FEATURES: usize = 4000;

/// Quantiles of the values are taken on about this many.
const MAX_SORTED_VALUES: usize = 50_000;

/// Where nearly all values are equal, their standard deviation counts as this fraction of a typical deviation.
const MIN_RELATIVE_SD: f64 = 1e-3;

/// The central 95% of a normal distribution spans this many standard deviations.
const CENTRAL_WIDTH: f64 = 3.92;

/// The missingness of a study that has missing values.
#[derive(Debug, Clone)]
pub(crate) struct Evidence {
    pub(crate) verdict: Verdict,
    /// 1 if low values are missing, and -1 if high ones are.
    pub(crate) direction: f64,
    pub(crate) limit: Limit,
    /// The probit slope of detection on a value, as far as replicates show it.
    pub(crate) replicate_slope: f64,
    /// The samples of each batch of the sheet.
    stated_batches: Vec<Vec<usize>>,
    /// Those of each further batch that the missing values show.
    pub(crate) inferred_batches: Vec<Vec<usize>>,
    /// A robust standard deviation of all values.
    pub(crate) value_sd: f64,
}

impl Evidence {
    /// Fits the missingness model; `None` if no tested feature has a missing value.
    ///
    /// `input_sign` is -1 if the matrix was reversed, as for Ct values: `assumption` and the verdict refer to
    /// the input.
    pub(crate) fn fit(
        matrix: &Matrix,
        study: &Study,
        batch_indices: Option<Vec<usize>>,
        assumption: Assumption,
        input_sign: f64,
        context: &Context,
    ) -> Result<Option<Self>> {
        if !(0..matrix.features()).any(|row| (1..matrix.samples()).contains(&matrix.observed_in_row(row))) {
            return Ok(None);
        }
        // A canonical order and a fixed seed make the fit a function of the values alone.
        let rows = sample_by_rank(&matrix.row_means(), MAX_FITTED_FEATURES);
        let column_means = matrix.column_means();
        let mut columns: Vec<usize> = (0..matrix.samples()).collect();
        columns.sort_by(|&a, &b| column_means[a].total_cmp(&column_means[b]));
        let sample = matrix.select(&rows, &columns).map(|value| input_sign * value);
        let reorder = |indices: &[usize]| Vec::from_iter(columns.iter().map(|&column| indices[column]));
        let settings = Settings { assumption, batches: batch_indices.as_deref().map(reorder) };
        context.check()?;
        let (missingness, blocks) =
            rayon::join(|| Missingness::of(&sample, &settings, &Context::default()), || find_blocks(&sample));
        let missingness = missingness?;

        let restore_order = |block: &Vec<usize>| {
            let mut samples: Vec<usize> = block.iter().map(|&column| columns[column]).collect();
            samples.sort_unstable();
            samples
        };
        let stated = if batch_indices.is_some() { missingness.batches().members() } else { &[] };
        let stated_batches: Vec<Vec<usize>> = stated.iter().map(restore_order).collect();
        let is_stated = |block: &Vec<usize>| {
            stated_batches
                .iter()
                .filter(|batch| batch.iter().all(|sample| block.contains(sample)))
                .map(Vec::len)
                .sum::<usize>()
                == block.len()
        };
        let inferred = select_batches(blocks, &sample, &reorder(&study.groups), assumption == Assumption::Auto);
        let mut inferred_batches: Vec<Vec<usize>> =
            inferred.iter().map(restore_order).filter(|block| !is_stated(block)).collect();
        inferred_batches.sort_unstable();

        let mechanism = missingness.mechanism();
        let values =
            stats::sorted(sample.rows().step_by(sample.values().len().div_ceil(MAX_SORTED_VALUES)).flatten().copied());
        Ok(Some(Self {
            verdict: missingness.verdict().clone(),
            direction: mechanism.as_ref().map_or(1.0, |mechanism| input_sign * mechanism.within.signum()),
            limit: mechanism.as_ref().map_or(Limit::Gradual, |mechanism| mechanism.limit),
            replicate_slope: mechanism.map_or(0.0, |mechanism| mechanism.within.abs()),
            stated_batches,
            inferred_batches,
            value_sd: ((stats::quantile(&values, 0.975) - stats::quantile(&values, 0.025)) / CENTRAL_WIDTH)
                .max(MIN_RELATIVE_SD * sample.unit()),
        }))
    }

    /// Whether missing values may be evidence at all.
    pub(crate) fn is_informative(&self) -> bool {
        self.verdict.assumption != Assumption::Random
    }

    /// The samples of each batch, stated or inferred.
    pub(crate) fn batches(&self) -> impl Iterator<Item = &Vec<usize>> {
        self.stated_batches.iter().chain(&self.inferred_batches)
    }
}

/// The indices of at most `max_count` of the `keys` that are not NaN, evenly spaced in ascending order of the key.
/// Keys beyond the central 95% by more than its width are outliers, and are left out.
pub(crate) fn sample_by_rank(keys: &[f64], max_count: usize) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..keys.len()).filter(|&index| !keys[index].is_nan()).collect();
    indices.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    let sorted_keys: Vec<f64> = indices.iter().map(|&index| keys[index]).collect();
    let [low, high] = [0.025, 0.975].map(|probability| stats::quantile(&sorted_keys, probability));
    indices.retain(|&index| (2.0 * low - high..=2.0 * high - low).contains(&keys[index]));
    let count = indices.len().min(max_count);
    (0..count).map(|rank| indices[(2 * rank + 1) * indices.len() / (2 * count)]).collect()
}
