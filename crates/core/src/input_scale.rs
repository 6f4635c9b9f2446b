//! What the numbers of a matrix are.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result, choose};

/// The scale of the input values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum InputScale {
    /// Proportional to the abundance: intensities, concentrations or ratios.
    Linear,
    /// Logarithms to base 2.
    Log2,
    /// Logarithms to base 10.
    Log10,
    /// Natural logarithms.
    Ln,
    /// qPCR threshold cycles: one cycle fewer is twice the abundance.
    Ct,
    /// Proportions or percentages, such as methylation beta values.
    Proportion,
}

impl InputScale {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 6] = [
        ("linear", Self::Linear),
        ("log2", Self::Log2),
        ("log10", Self::Log10),
        ("ln", Self::Ln),
        ("ct", Self::Ct),
        ("proportion", Self::Proportion),
    ];

    /// The factor that converts a logarithmic scale to log2 abundance; `None` for the other scales.
    pub fn log2_factor(self) -> Option<f64> {
        match self {
            Self::Log2 => Some(1.0),
            Self::Log10 => Some(std::f64::consts::LOG2_10),
            Self::Ln => Some(std::f64::consts::LOG2_E),
            Self::Ct => Some(-1.0),
            Self::Linear | Self::Proportion => None,
        }
    }
}

impl FromStr for InputScale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        choose("input-scale", text, &Self::NAMES)
    }
}
