//! Whether gaps depend on intensity.

use genefill_core::Matrix;
use genefill_numerics::stats;
use serde::Serialize;

use crate::spearman;

/// A dependence is stated if the rank correlation is both this strong and this significant.
const WEAKEST_CORRELATION: f64 = 0.1;
const SIGNIFICANCE: f64 = 0.001;

const MOST_BANDS: usize = 20;
const FEWEST_PER_BAND: usize = 10;

/// Where the gaps lie among the features' levels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dependence {
    /// No clear dependence.
    None,
    /// Features with low values have more gaps, as under a detection limit.
    Low,
    /// Features with high values have more gaps.
    High,
}

/// Features of about the same level.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Band {
    /// The median of their means.
    pub level: f64,
    /// The share of their cells that are gaps.
    pub gap_rate: f64,
}

/// How a feature's number of gaps goes with the mean of its observed values.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Intensity {
    /// The verdict.
    pub dependence: Dependence,
    /// Spearman's correlation of the two.
    pub correlation: f64,
    /// Its p-value.
    pub p_value: f64,
    /// Equally large groups of features, from low to high.
    pub bands: Vec<Band>,
}

impl Intensity {
    /// `None` if all features that have values have the same number of gaps or the same mean.
    pub fn of(matrix: &Matrix) -> Option<Self> {
        let counts = (0..matrix.features()).map(|row| matrix.gaps().in_row(row).len() as f64);
        let mut features: Vec<(f64, f64)> =
            matrix.row_means().into_iter().zip(counts).filter(|row| row.0.is_finite()).collect();
        features.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (levels, counts): (Vec<f64>, Vec<f64>) = features.into_iter().unzip();
        let test = spearman(&levels, &counts);
        let dependence = match test.statistic {
            correlation if correlation.is_nan() => return None,
            correlation if correlation.abs() < WEAKEST_CORRELATION || test.p_value > SIGNIFICANCE => Dependence::None,
            ..0.0 => Dependence::Low,
            _ => Dependence::High,
        };
        let bands = (levels.len() / FEWEST_PER_BAND).clamp(2, MOST_BANDS);
        let band = |index: usize| {
            let rows = index * levels.len() / bands..(index + 1) * levels.len() / bands;
            Band {
                level: stats::quantile(&levels[rows.clone()], 0.5),
                gap_rate: stats::mean(&counts[rows]) / matrix.samples() as f64,
            }
        };
        Some(Self {
            dependence,
            correlation: test.statistic,
            p_value: test.p_value,
            bands: (0..bands).map(band).collect(),
        })
    }
}
