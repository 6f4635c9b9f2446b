//! What a feature's missing values say about the difference between two groups.
//!
//! Unit j detects a feature with the probability (1 − f_j) Φ(θ + a_j), where θ is the feature's linear
//! predictor in that unit's group. The better-detected group is the *anchor*. Its θ has an empirical
//! prior that depends on its mean and on how well the remaining groups detect the feature.
//! The other group's is θ + β δ for a difference δ. θ is summed
//! out on a lattice, so nothing is maximised for a feature.

mod fit;
mod lattice;
mod model;
mod pattern;
mod trend;

pub(crate) use model::{DetectionCurve, DetectionModel};
pub(crate) use pattern::{Pattern, PatternReader};
