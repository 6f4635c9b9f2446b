//! The scale on which a matrix is imputed.

use std::str::FromStr;

use genefill_core::{Error, Matrix, Result, choose};
use serde::{Deserialize, Serialize};

use crate::ValueSample;

/// The user's choice of scale.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    /// Decide from the values.
    #[default]
    Auto,
    /// Impute the values as they are, with no bounds.
    None,
    /// Impute logarithms and convert back.
    Log,
    /// Keep estimates within 0 and 1.
    Proportion,
}

impl Scale {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 4] =
        [("auto", Self::Auto), ("none", Self::None), ("log", Self::Log), ("proportion", Self::Proportion)];
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("scale", text, &Self::NAMES)
    }
}

/// What was done to the values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Transform {
    /// Nothing.
    None,
    /// Imputed as they are; estimates kept at 0 or above.
    NonNegative,
    /// Imputed as they are; estimates kept within 0 and 1.
    Proportion,
    /// Imputed as they are; estimates kept within 0 and 100.
    Percent,
    /// Imputed as `log2(value + offset)` and converted back.
    Log {
        /// Above 0 only where the matrix has zeros or blank-subtracted negative values.
        offset: f64,
        /// Whether estimates were also kept at 1 or below.
        proportion: bool,
    },
}

impl std::fmt::Display for Transform {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::None => write!(formatter, "values imputed as they are"),
            Self::NonNegative => write!(formatter, "values imputed as they are, kept at 0 or above"),
            Self::Proportion => write!(formatter, "proportions, kept within 0 and 1"),
            Self::Percent => write!(formatter, "percentages, kept within 0 and 100"),
            Self::Log { offset: 0.0, .. } => write!(formatter, "imputed on a log scale and converted back"),
            Self::Log { offset, .. } => write!(formatter, "imputed as log(value + {offset}) and converted back"),
        }
    }
}

impl Transform {
    /// The transform that `scale` means for these values.
    pub fn choose(scale: Scale, matrix: &Matrix) -> Result<Self> {
        Self::choose_within(scale, matrix, (matrix.moments().min, matrix.moments().max))
    }

    /// As [`Transform::choose`], where `matrix` is a sample of values that run from `min` to `max`.
    pub fn choose_within(scale: Scale, matrix: &Matrix, (min, max): (f64, f64)) -> Result<Self> {
        if matrix.moments().count == 0 || scale == Scale::None {
            return Ok(Self::None);
        }
        let sample = ValueSample::new(matrix);
        let is_signed = min < 0.0 && !sample.are_negatives_sentinels();
        let create_log = || {
            let has_floor = min == 0.0 || sample.zero_count > 0 || is_signed;
            Self::Log { offset: if has_floor { sample.compute_zero_offset() } else { 0.0 }, proportion: max <= 1.0 }
        };
        Ok(match scale {
            Scale::Log => sample.check_linear(min, max).map(|()| create_log())?,
            Scale::Proportion if is_signed || max > 1.0 => {
                return Err(Error::OutsideScale { needs: "values within 0 and 1", min, max });
            }
            Scale::Proportion => Self::Proportion,
            _ if is_signed && sample.is_blank_subtracted() => create_log(),
            _ if is_signed => Self::None,
            _ if sample.is_percentage(max) => Self::Percent,
            _ if sample.is_right_skewed(max) => create_log(),
            _ if max <= 1.0 => Self::Proportion,
            // Logged values may truly dip below zero.
            _ if min < 0.0 => Self::None,
            _ => Self::NonNegative,
        })
    }

    /// What is added before taking logarithms, if they are taken.
    pub fn log_offset(self) -> Option<f64> {
        if let Self::Log { offset, .. } = self { Some(offset) } else { None }
    }
}
