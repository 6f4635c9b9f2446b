//! What a method reports beside its estimates.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Why the shared fallback, not the method, filled a cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// No other feature could lend a value.
    NoDonor,
    /// Too few values were observed together.
    TooLittleOverlap,
    /// A linear system had no unique solution.
    Singular,
    /// The method's estimate lay far outside the observed values.
    OutOfRange,
    /// The feature or sample has no observed value, and the caller asked to fill it.
    Empty,
}

impl std::fmt::Display for Cause {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::NoDonor => "no donor",
            Self::TooLittleOverlap => "too little overlap",
            Self::Singular => "singular system",
            Self::OutOfRange => "estimate out of range",
            Self::Empty => "nothing observed",
        })
    }
}

/// The parameters that a method chose, and the cells that it could not estimate.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    /// Settings and findings by name, such as `components` or `converged`.
    pub parameters: BTreeMap<String, Value>,
    /// How many cells the fallback filled, by cause.
    pub fallbacks: BTreeMap<Cause, usize>,
    /// Features with no observed value.
    pub empty_features: usize,
    /// Samples with no observed value.
    pub empty_samples: usize,
}

impl Diagnostics {
    /// Records a setting or finding.
    pub fn record(&mut self, name: &str, value: impl Into<Value>) {
        self.parameters.insert(name.to_owned(), value.into());
    }

    /// Counts `cells` more as filled by the fallback.
    pub fn count_fallback(&mut self, cause: Cause, cells: usize) {
        if cells > 0 {
            *self.fallbacks.entry(cause).or_default() += cells;
        }
    }
}
