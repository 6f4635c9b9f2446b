//! The scale on which values are measured and shown.

use std::borrow::Cow;

use genefill_core::Matrix;
use serde::Serialize;

/// The scale on which to measure errors and describe values.
///
/// On raw intensities a few huge values decide every squared error, so they need the log scale.
/// Use the scale on which the matrix is imputed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ErrorScale {
    /// The values as they are.
    #[default]
    Own,
    /// `log2(value + offset)`.
    Log2 {
        /// Above 0 only where the matrix has zeros.
        offset: f64,
    },
}

impl ErrorScale {
    /// The scale for values that were imputed as logarithms with this offset, or else as they are.
    pub fn with_log_offset(offset: Option<f64>) -> Self {
        offset.map_or(Self::Own, |offset| Self::Log2 { offset })
    }

    /// The function that puts `matrix`'s values, and estimates of them, on this scale. An estimate
    /// under half of the smallest value counts as that half, which keeps a logarithm finite.
    pub fn converter(self, matrix: &Matrix) -> impl Fn(f64) -> f64 + Sync + Copy + use<> {
        let smallest = matrix.moments().min;
        move |value| match self {
            Self::Log2 { offset } if !value.is_nan() => {
                (value + offset).max((smallest + offset) / 2.0).max(f64::MIN_POSITIVE).log2()
            }
            _ => value,
        }
    }

    /// The matrix on this scale.
    pub fn convert(self, matrix: &Matrix) -> Cow<'_, Matrix> {
        if self == Self::Own { Cow::Borrowed(matrix) } else { Cow::Owned(matrix.map(self.converter(matrix))) }
    }
}

/// What a value on this scale is, as an axis would say.
impl std::fmt::Display for ErrorScale {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Own => write!(formatter, "value"),
            Self::Log2 { offset: 0.0 } => write!(formatter, "log2 value"),
            Self::Log2 { offset } => write!(formatter, "log2(value + {})", crate::text::number(offset)),
        }
    }
}
