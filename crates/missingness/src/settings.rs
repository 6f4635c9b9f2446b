//! What a user may know about the gaps.

use std::str::FromStr;

use genefill_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// What to take for granted about the cause of the gaps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Assumption {
    /// Nothing: the data decide.
    #[default]
    Auto,
    /// No gap depends on its own value.
    Random,
    /// Gaps are low values, under a limit that features share.
    Low,
    /// Gaps are high values, over a limit that features share.
    High,
    /// Gaps lie under their own feature's least value.
    FeatureLimit,
}

impl Assumption {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 5] = [
        ("auto", Self::Auto),
        ("random", Self::Random),
        ("low", Self::Low),
        ("high", Self::High),
        ("feature-limit", Self::FeatureLimit),
    ];
}

impl FromStr for Assumption {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        genefill_core::choose("missingness", text, &Self::NAMES)
    }
}

/// What is known before fitting.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// What to take for granted.
    pub assumption: Assumption,
    /// Each sample's batch, numbered from 0. Without it, batches are sought in the gaps.
    pub batches: Option<Vec<usize>>,
}

impl Settings {
    /// The settings for these `kept` samples of a matrix that has `samples`.
    pub fn select(&self, kept: &[usize], samples: usize) -> Result<Self> {
        let Some(batches) = &self.batches else { return Ok(self.clone()) };
        Error::check_count("batches of samples", samples, batches.len())?;
        Ok(Self { batches: Some(kept.iter().filter_map(|&sample| batches.get(sample).copied()).collect()), ..*self })
    }
}
