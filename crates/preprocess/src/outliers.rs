//! Screens outlying cells and features, for methods that square their errors.

use std::borrow::Cow;

use genefill_core::{Matrix, Result};
use genefill_numerics::stats;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// With fewer values than this, none can be called unusual.
const MIN_VALUE_COUNT: usize = 12;

/// About this many rows are enough to fit the fences.
const MAX_SAMPLED_ROWS: usize = 4000;

/// The fences of all cells together are fitted to about this many.
const SCREENED_CELLS: usize = 5000;

/// Tukey's fences, drawn wide so that real biology stays inside: the fraction of a sample's values
/// that lies beyond each end of its bulk, and the fences' distance in widths of the bulk.
const CELL_FENCES: (f64, f64) = (0.01, 1.5);

/// The same for all cells together, wider still: log ratios have spikes of several widths.
const SCREENING_FENCES: (f64, f64) = (0.001, 2.0);

/// The same for the features' levels. A few percent of the features may lie far out together.
const LEVEL_FENCES: (f64, f64) = (0.05, 3.0);

/// Where nearly all of some values lie, and how far beyond that a value is of another kind.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Fences {
    low: f64,
    median: f64,
    high: f64,
    reach: f64,
}

impl Fences {
    fn fit(values: impl Iterator<Item = f64>, (tail, widths): (f64, f64)) -> Self {
        let values = stats::sorted(values);
        let median = if values.is_empty() { 0.0 } else { stats::quantile(&values, 0.5) };
        if values.len() < MIN_VALUE_COUNT {
            return Self { low: median, median, high: median, reach: f64::MAX };
        }
        let skipped = ((values.len() as f64 * tail) as usize).max(1);
        let low = values[skipped];
        let high = values[values.len() - 1 - skipped];
        let reach = if high > low { (widths * (high - low)).min(f64::MAX) } else { f64::MAX };
        Self { low, median, high, reach }
    }

    fn excludes(&self, value: f64) -> bool {
        self.low - value > self.reach || value - self.high > self.reach
    }
}

/// Moves a feature that lies far from all others to the edge of them, and replaces a feature's one
/// outlying cell with the feature's level.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct OutlierFilter {
    samples: Vec<Fences>,
    levels: Fences,
}

impl OutlierFilter {
    /// Fits the fences.
    pub fn fit(matrix: &Matrix) -> Self {
        let rows = Self::sample_rows(matrix);
        let fences = |column: usize| Fences::fit(rows.iter().map(|&row| matrix.get(row, column)), CELL_FENCES);
        let samples: Vec<Fences> = (0..matrix.samples()).into_par_iter().map(fences).collect();
        let levels: Vec<f64> = rows.par_iter().map(|&row| compute_level(&samples, matrix.row(row))).collect();
        Self { levels: Fences::fit(levels.into_iter(), LEVEL_FENCES), samples }
    }

    /// The evenly spaced rows to which the fences are fitted.
    pub fn sample_rows(matrix: &Matrix) -> Vec<usize> {
        (0..matrix.features()).step_by(matrix.features().div_ceil(MAX_SAMPLED_ROWS).max(1)).collect()
    }

    /// These rows as a model should see them, and what to add to the estimates of each.
    pub fn apply(&self, matrix: &Matrix, rows: &[usize]) -> Result<(Matrix, Vec<f64>)> {
        let mut values = matrix.select_rows(rows).into_values();
        let offsets = values.chunks_mut(matrix.samples().max(1)).map(|row| self.filter(row)).collect();
        Ok((Matrix::new(rows.len(), matrix.samples(), values)?, offsets))
    }

    /// `matrix` with each of its [outliers](find_outliers) replaced by its feature's level, and their number.
    pub fn replace_outliers(matrix: &Matrix) -> Result<(Cow<'_, Matrix>, usize)> {
        let replacements = find_replacements(matrix);
        if replacements.is_empty() {
            return Ok((Cow::Borrowed(matrix), 0));
        }
        let mut values = matrix.values().to_vec();
        for (outlier, replacement) in &replacements {
            values[outlier.row * matrix.samples() + outlier.column] = *replacement;
        }
        Ok((Cow::Owned(Matrix::new(matrix.features(), matrix.samples(), values)?), replacements.len()))
    }

    /// Filters one row, and returns how far it was moved down.
    fn filter(&self, row: &mut [f64]) -> f64 {
        let outside = row.iter().zip(&self.samples).filter(|(value, fences)| fences.excludes(**value)).count();
        if outside == 0 {
            return 0.0;
        }
        let observed = row.iter().filter(|value| !value.is_nan()).count();
        let own_level = compute_level(&self.samples, row);
        let usual_level = own_level.clamp(self.levels.low, self.levels.high);
        if self.levels.excludes(own_level) && 2 * outside > observed {
            let offset = own_level - usual_level;
            row.iter_mut().for_each(|value| *value -= offset);
            return offset;
        }
        // Two or more such cells confirm each other, as a gene induced in replicates does.
        if outside == 1 {
            // The median of two values is itself biased by the outlier.
            let level = if observed > 2 { own_level } else { usual_level };
            for (value, fences) in row.iter_mut().zip(&self.samples).filter(|(value, fences)| fences.excludes(**value))
            {
                *value = (fences.median + level).clamp(fences.low, fences.high);
            }
        }
        0.0
    }
}

/// A cell that lies far from all others, such as a sentinel of -999 or a misplaced decimal point.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outlier {
    /// Its feature's index, from 0.
    pub row: usize,
    /// Its sample's index, from 0.
    pub column: usize,
    /// Its value.
    pub value: f64,
    /// Its feature's id, if that is known.
    pub feature: Option<String>,
    /// Its sample's name, if that is known.
    pub sample: Option<String>,
}

impl Outlier {
    /// Takes its names from these feature ids and sample names, either of which may be empty.
    pub fn assign_names(&mut self, feature_ids: &[String], sample_names: &[impl AsRef<str>]) {
        self.feature = feature_ids.get(self.row).cloned();
        self.sample = sample_names.get(self.column).map(|name| name.as_ref().to_owned());
    }
}

/// The cells that lie outside the fences of their sample and of all cells, in row order. Ordinary data have none.
pub fn find_outliers(matrix: &Matrix) -> Vec<Outlier> {
    find_replacements(matrix).into_iter().map(|(outlier, _)| outlier).collect()
}

/// The cells that hold a code such as -999 or 9999 far from all other values, however many there are.
pub(crate) fn find_sentinels(matrix: &Matrix) -> Vec<Outlier> {
    let is_code =
        |value: f64| value.fract() == 0.0 && (value < 0.0 || (value + 1.0).log10().fract() == 0.0) && value != 0.0;
    let fences = Fences::fit(sample_cells(matrix).filter(|&value| !is_code(value)), SCREENING_FENCES);
    let cells = matrix.values().iter().enumerate().filter(|&(_, &value)| fences.excludes(value) && is_code(value));
    let create_outlier = |(cell, &value): (usize, &f64)| Outlier {
        row: cell / matrix.samples(),
        column: cell % matrix.samples(),
        value,
        feature: None,
        sample: None,
    };
    cells.map(create_outlier).collect()
}

/// About [`SCREENED_CELLS`] cells. A step that shares no factor with the width visits every sample.
fn sample_cells(matrix: &Matrix) -> impl Iterator<Item = f64> {
    let step = matrix.values().len() / SCREENED_CELLS / matrix.samples().max(1) * matrix.samples() + 1;
    matrix.values().iter().copied().step_by(step)
}

fn find_replacements(matrix: &Matrix) -> Vec<(Outlier, f64)> {
    let overall = Fences::fit(sample_cells(matrix), SCREENING_FENCES);
    if !overall.excludes(matrix.moments().min) && !overall.excludes(matrix.moments().max) {
        return Vec::new();
    }
    let filter = OutlierFilter::fit(matrix);
    let mut replacements = Vec::new();
    for (row, values) in matrix.rows().enumerate().filter(|(_, row)| row.iter().any(|&value| overall.excludes(value))) {
        let mut filtered = values.to_vec();
        if filter.filter(&mut filtered) == 0.0 {
            let changed_columns = (0..values.len()).filter(|&column| (values[column] - filtered[column]).abs() > 0.0);
            replacements.extend(changed_columns.map(|column| {
                (Outlier { row, column, value: values[column], feature: None, sample: None }, filtered[column])
            }));
        }
    }
    replacements
}

/// A row's median distance from its samples' medians.
fn compute_level(samples: &[Fences], row: &[f64]) -> f64 {
    stats::median(row.iter().zip(samples).map(|(value, fences)| value - fences.median))
}
