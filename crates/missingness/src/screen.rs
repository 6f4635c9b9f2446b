//! Quick tests for any sign that gaps are not random. Each gives a standard normal z under randomness.

use genefill_core::{Context, Matrix, Result};
use genefill_numerics::{simd::dot, stats};

use crate::constants::{ABRUPT_EDGE, EDGE_RANKS, SCREENING_Z};
use crate::values::Residuals;

/// The test by prediction looks at no more than this many samples, and about this many cells.
const PREDICTED_SAMPLES: usize = 100;
const PREDICTED_CELLS: usize = 20_000;

/// How the gaps are spread over the features.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Counts {
    /// Above 0 if features differ more in their gaps than chance allows, and below if less.
    pub(crate) dispersion: f64,
    /// Above 0 if low features have more gaps.
    pub(crate) low_trend: f64,
}

impl Counts {
    /// Tests the gaps of `matrix`, apart from the cells for which `is_lost` holds.
    pub(crate) fn of(matrix: &Matrix, is_lost: &[bool]) -> Self {
        let samples = matrix.samples();
        let mut lost = vec![0; samples];
        for row in is_lost.chunks(samples) {
            lost.iter_mut().zip(row).for_each(|(count, &is_lost)| *count += usize::from(is_lost));
        }
        let rate = |(observed, lost): (usize, usize)| 1.0 - observed as f64 / (matrix.features() - lost).max(1) as f64;
        let rates: Vec<f64> = matrix.observed_by_sample().into_iter().zip(lost).map(rate).collect();

        // Pearson's residual of each feature's count, with the variance of its square.
        let mut residuals = Vec::new();
        let mut square_variance = 0.0;
        for (row, level) in matrix.row_means().into_iter().enumerate() {
            let mut surplus = matrix.gaps().in_row(row).len() as f64;
            let mut variance = 0.0;
            let mut fourth_cumulant = 0.0;
            for (rate, &is_lost) in rates.iter().zip(&is_lost[row * samples..]) {
                let cell_variance = if is_lost { 0.0 } else { rate * (1.0 - rate) };
                surplus -= if is_lost { 1.0 } else { *rate };
                variance += cell_variance;
                fourth_cumulant += cell_variance * (1.0 - 6.0 * cell_variance);
            }
            if variance > 0.0 {
                residuals.push((level, surplus / variance.sqrt()));
                square_variance += 2.0 + fourth_cumulant / (variance * variance);
            }
        }
        if residuals.is_empty() {
            return Self { dispersion: 0.0, low_trend: 0.0 };
        }
        let count = residuals.len() as f64;
        let mean_square = residuals.iter().map(|(_, residual)| residual * residual).sum::<f64>() / count;
        // Wilson and Hilferty's cube root makes a chi-square nearly normal.
        let root_variance = (square_variance / (9.0 * count * count)).max(f64::EPSILON);
        let dispersion = (mean_square.cbrt() - 1.0 + root_variance) / root_variance.sqrt();

        residuals.sort_by(|a, b| a.0.total_cmp(&b.0));
        let centred_rank = |rank: usize| 0.5 - (rank as f64 + 0.5) / count;
        let trend: f64 = residuals.iter().enumerate().map(|(rank, (_, residual))| centred_rank(rank) * residual).sum();
        Self { dispersion, low_trend: trend / (count * mean_square / 12.0).sqrt().max(f64::MIN_POSITIVE) }
    }
}

/// Whether a z is a sign.
pub(crate) fn is_significant(z: f64) -> bool {
    z.abs() > SCREENING_Z
}

/// Above 0 if the other samples predict the gaps to lie below their features' levels.
pub(crate) fn low_predictions(matrix: &Matrix, is_lost: &[bool], context: &Context) -> Result<f64> {
    let columns: Vec<usize> = (0..matrix.samples()).step_by(matrix.samples().div_ceil(PREDICTED_SAMPLES)).collect();
    let step = (matrix.features() * columns.len()).div_ceil(PREDICTED_CELLS);
    let has_value = |&row: &usize| columns.iter().any(|&column| !matrix.get(row, column).is_nan());
    let rows: Vec<usize> = (0..matrix.features()).step_by(step).filter(has_value).collect();
    if rows.is_empty() {
        return Ok(0.0);
    }
    let part = matrix.select(&rows, &columns);
    let components = Residuals::of(&part)?.components(context)?;
    let deficit = |row: usize| {
        let gaps = part.gaps().in_row(row).iter().map(|&gap| gap as usize);
        let gaps = gaps.filter(|&gap| !is_lost[rows[row] * matrix.samples() + columns[gap]]);
        -gaps.map(|gap| components.scores.row(row) * components.loadings.row(gap).transpose()).sum::<f64>()
    };
    let deficits: Vec<f64> = (0..rows.len()).map(deficit).collect();
    Ok(deficits.iter().sum::<f64>() / dot(&deficits, &deficits).sqrt().max(f64::MIN_POSITIVE))
}

/// Whether the values are cut off, and do not tail off: below for the `direction` 1, above for -1.
pub(crate) fn ends_abruptly(matrix: &Matrix, direction: f64) -> bool {
    let values = stats::sorted(matrix.values().iter().map(|value| direction * value));
    let (few, many) = EDGE_RANKS;
    values.len() > 2 * many && values[few] - values[0] < ABRUPT_EDGE * (values[many] - values[0])
}
