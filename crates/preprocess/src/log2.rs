//! Converts a matrix to log2 abundances for a test.

use genefill_core::steps::Magnitude;
use genefill_core::{Error, InputScale, Matrix, Result};
use serde::Serialize;

use crate::outliers::find_sentinels;
use crate::value_sample::MAX_LOGARITHM;
use crate::{Outlier, Scale, ScaleRequest, ScaleSource, Transform, ValueSample, find_outliers};

/// Zeros are the floor of the scale from this fraction of the values. Rarer ones are left-censored,
/// so that one cell does not put an offset on all others.
const MIN_FLOOR_FRACTION: f64 = 0.01;

/// What a difference between two converted values is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// A log2 fold change.
    Log2FoldChange,
    /// A difference in the input's own units, as for proportions.
    Difference,
}

/// How a matrix was converted.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct ScaleSummary {
    /// The transform of the values.
    pub scale: Transform,
    /// What the input values are.
    pub input_scale: InputScale,
    /// Where that is known from.
    pub input_scale_source: ScaleSource,
    /// What a difference on the converted scale is.
    pub effect: Effect,
    /// The number of non-positive linear values that count as left-censored.
    pub censored_values: usize,
}

/// A matrix on the log2 scale, without its outliers.
#[derive(Debug, Clone)]
pub struct Log2Matrix {
    values: Matrix,
    /// The indices of the cells at the floor of the scale, which are NaN in `values`.
    floor_cells: Vec<usize>,
    /// How it was converted.
    pub summary: ScaleSummary,
    /// The cells that were set to missing, with their input values.
    pub outliers: Vec<Outlier>,
    /// The power of two by which huge or tiny values were divided; 1 for logarithms.
    pub unit: f64,
}

impl Log2Matrix {
    /// Converts `matrix`. Proportions, and linear values under [`Scale::None`], keep their units.
    ///
    /// # Errors
    /// As [`ScaleRequest::infer`], and if the values lie outside the stated scale.
    pub fn new(matrix: &Matrix, request: ScaleRequest) -> Result<Self> {
        let sentinels = find_sentinels(matrix);
        let without_sentinels =
            (!sentinels.is_empty()).then(|| matrix.hiding(sentinels.iter().map(|cell| (cell.row, cell.column))));
        let matrix = without_sentinels.as_ref().unwrap_or(matrix);
        let (input_scale, input_scale_source) = request.infer(matrix)?;
        let sample = ValueSample::new(matrix);
        let has_floor = sample.zero_count > sample.negative_count
            && sample.zero_count as f64 >= MIN_FLOOR_FRACTION * sample.value_count() as f64;
        let mut summary = ScaleSummary {
            scale: Transform::None,
            input_scale,
            input_scale_source,
            effect: Effect::Difference,
            censored_values: 0,
        };
        let mut values = if let Some(factor) = input_scale.log2_factor() {
            if sample.positive_quantile(0.5) <= MAX_LOGARITHM {
                summary.effect = Effect::Log2FoldChange;
            } else if input_scale_source == ScaleSource::Stated {
                let median = sample.positive_quantile(0.5);
                let problem =
                    format!("the values, with a median of {median:.3e}, are too large for logarithms; give `linear`");
                return Err(Error::setting("input-scale", problem));
            }
            matrix.map(|value| factor * value)
        } else if input_scale == InputScale::Proportion {
            let is_percent = request.working != Scale::Proportion && matrix.moments().max > 1.0;
            summary.scale = if is_percent { Transform::Percent } else { Transform::choose(Scale::Proportion, matrix)? };
            matrix.clone()
        } else if request.working == Scale::None {
            matrix.clone()
        } else {
            sample.check_linear(matrix.moments().min, matrix.moments().max)?;
            let offset = if has_floor { sample.compute_zero_offset() } else { 0.0 };
            summary.scale = Transform::Log { offset, proportion: matrix.moments().max <= 1.0 };
            summary.effect = Effect::Log2FoldChange;
            summary.censored_values =
                matrix.values().iter().filter(|&&value| value < 0.0 || (value == 0.0 && !has_floor)).count();
            matrix.map(f64::log2)
        };

        let mut outliers = find_outliers(&values);
        outliers.iter_mut().for_each(|outlier| outlier.value = matrix.get(outlier.row, outlier.column));
        outliers.extend(sentinels);
        let is_floor = |&cell: &usize| has_floor && matrix.values()[cell] == 0.0;
        let floor_cells: Vec<usize> = (0..matrix.values().len()).filter(is_floor).collect();
        let removed_cells: Vec<(usize, usize)> = (outliers.iter().map(|outlier| (outlier.row, outlier.column)))
            .chain(floor_cells.iter().map(|cell| (cell / matrix.samples(), cell % matrix.samples())))
            .collect();
        if !removed_cells.is_empty() {
            values = values.hiding(removed_cells);
        }
        let Magnitude(unit) = Magnitude::of(values.moments());
        if unit != 1.0 {
            values = values.map(|value| value / unit);
        }
        Ok(Self { values, floor_cells, summary, outliers, unit })
    }

    /// The values from which to estimate the samples' shifts. Cells at the floor of the scale are
    /// missing, as they do not follow a sample's depth.
    pub fn values(&self) -> &Matrix {
        &self.values
    }

    /// The values less each sample's shift.
    ///
    /// The offset of linear values is added after the shift, and zeros keep the floor. A zero then
    /// has the same value in every sample, so that a difference in depth is no change.
    pub fn subtract_shifts(&self, shifts: &[f64]) -> Result<Matrix> {
        Error::check_count("shifts", self.values.samples(), shifts.len())?;
        let offset = self.summary.scale.log_offset().filter(|&offset| offset > 0.0);
        let add_offset = |value: f64| offset.map_or(value, |offset| (value.exp2() + offset).log2());
        let shifted = self.values.rows().flat_map(|row| row.iter().zip(shifts).map(|(value, shift)| value - shift));
        let mut values: Vec<f64> = shifted.map(add_offset).collect();
        self.floor_cells.iter().for_each(|&cell| values[cell] = offset.map_or(0.0, f64::log2));
        Matrix::new(self.values.features(), self.values.samples(), values)
    }
}
