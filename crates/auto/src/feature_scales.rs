//! Features that are measured in different units.

use std::borrow::Cow;

use genefill_core::{Estimates, Matrix, Moments, Result};
use genefill_numerics::stats;
use serde::{Deserialize, Serialize};

use crate::constants::{FEWEST_VALUES_FOR_A_SPREAD, MIXED_SPREAD_RATIO};

/// This many features show how their spreads differ.
const JUDGED_ROWS: usize = 1000;

/// Divides each feature by its own spread, where spreads differ so much that the features cannot be
/// one kind of quantity. One model of them all would give the narrow ones the wide ones' errors.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct FeatureScales {
    /// The spread of a feature that shows none; `None` if features are taken as they are.
    typical: Option<f64>,
}

impl FeatureScales {
    pub(crate) fn fit(rows: &Matrix) -> Self {
        let features = rows
            .rows()
            .step_by(rows.features().div_ceil(JUDGED_ROWS).max(1))
            .map(Moments::of)
            .filter(|feature| feature.count >= FEWEST_VALUES_FOR_A_SPREAD);
        let spreads = stats::sorted(features.map(|feature| feature.sd).filter(|&sd| sd > 0.0));
        let [low, middle, high] = [0.1, 0.5, 0.9].map(|probability| stats::quantile(&spreads, probability));
        Self { typical: (high > MIXED_SPREAD_RATIO * low).then_some(middle) }
    }

    /// The rows as the models see them.
    pub(crate) fn apply<'a>(&self, rows: &'a Matrix) -> Result<Scaled<'a>> {
        let Some(typical) = self.typical else { return Ok(Scaled { matrix: Cow::Borrowed(rows), units: Vec::new() }) };
        let unit = |Moments { sd, mean, .. }| if sd > f64::EPSILON * mean.abs() { sd } else { typical };
        let units: Vec<f64> = rows.rows().map(Moments::of).map(unit).collect();
        let values =
            rows.rows().zip(&units).flat_map(|(row, unit)| row.iter().map(move |value| value / unit)).collect();
        Ok(Scaled { matrix: Cow::Owned(Matrix::new(rows.features(), rows.samples(), values)?), units })
    }
}

/// Some rows, each in its own unit.
pub(crate) struct Scaled<'a> {
    pub(crate) matrix: Cow<'a, Matrix>,
    /// Empty if all are 1.
    units: Vec<f64>,
}

impl Scaled<'_> {
    pub(crate) fn unit(&self, row: usize) -> f64 {
        self.units.get(row).copied().unwrap_or(1.0)
    }

    /// Gives the estimates of these rows' gaps their features' own units again.
    pub(crate) fn restore(&self, estimates: &mut Estimates) {
        for per_gap in estimates.per_gap_mut() {
            for (row, unit) in self.units.iter().enumerate() {
                per_gap[self.matrix.gaps().range(row)].iter_mut().for_each(|value| *value *= unit);
            }
        }
    }
}
