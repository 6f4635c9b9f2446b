//! What fitting found, for the summary.

use std::collections::BTreeMap;

use genefill_missingness::Verdict;
use serde::{Deserialize, Serialize};

/// What [`Auto`](crate::Auto) found while fitting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// The weight of each part's correction for an average cell, with `global` at 1.
    pub weights: BTreeMap<String, f64>,
    /// Why values are missing.
    pub missingness: Verdict,
    /// On hidden cells, each left out of the weights in turn: the root mean squared error over the
    /// root mean square of the standard deviations. Heavy tails put it above 1.
    pub rmse_per_sd: f64,
    /// How many cells were hidden.
    pub hidden_cells: usize,
    /// How many points the models learnt from.
    pub fitted_rows: usize,
    /// What the points were.
    pub modelled: Orientation,
}

impl Findings {
    /// The findings for values multiplied by `factor`.
    pub fn scaled(&self, factor: f64) -> Self {
        Self { missingness: self.missingness.scaled(factor), ..self.clone() }
    }
}

/// Which side of the matrix is modelled as points, in the space of the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Orientation {
    /// The features.
    #[serde(rename = "features")]
    Features,
    /// The samples.
    #[serde(rename = "samples")]
    Samples,
    /// Each in turn, with the two estimates averaged.
    #[serde(rename = "features and samples")]
    Both,
}

impl std::fmt::Display for Orientation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Features => "features",
            Self::Samples => "samples",
            Self::Both => "features and samples",
        })
    }
}
