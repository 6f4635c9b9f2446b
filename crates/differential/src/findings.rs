//! What a test returns.

use serde::Serialize;

use crate::{ContrastSummary, Summary};

/// One feature's difference from the baseline, on the tested scale.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Change {
    /// The estimate: least squares if complete, and otherwise the posterior mean, which is nearer to 0.
    pub log2_fold_change: f64,
    /// The lower end of its 95% confidence interval.
    pub ci_low: f64,
    /// The upper end.
    pub ci_high: f64,
    /// The two-sided p-value for no difference.
    pub p_value: f64,
    /// That adjusted over the contrast's tested features (Benjamini and Hochberg 1995).
    pub q_value: f64,
}

impl Change {
    /// The change in values that are `factor` times as large.
    pub(crate) fn scale(self, factor: f64) -> Self {
        let [log2_fold_change, ci_low, ci_high] =
            [self.log2_fold_change, self.ci_low, self.ci_high].map(|value| value * factor);
        Self { log2_fold_change, ci_low, ci_high, ..self }
    }
}

/// Why a feature has no test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Untested {
    /// Neither group has a value.
    NoValues,
    /// One group has no value, and its missing values are no evidence.
    EmptyGroup,
    /// The values that there are cannot tell the groups from the covariates.
    Confounded,
    /// It is flagged as a decoy or contaminant.
    Flagged,
    /// All its values are equal, in the input or by normalisation on it alone.
    Constant,
}

impl Untested {
    /// The reason in words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoValues => "no value in either group",
            Self::EmptyGroup => "no value in one group, whose missing values are no evidence",
            Self::Confounded => "too few values to tell the groups from the covariates",
            Self::Flagged => "flagged as a decoy or contaminant",
            Self::Constant => "all values are equal",
        }
    }
}

/// One group against the baseline.
#[derive(Debug, Clone, PartialEq)]
pub struct Contrast {
    /// Such as `treated vs control`.
    pub name: String,
    /// One result for each feature.
    pub changes: Vec<Result<Change, Untested>>,
}

/// The result of a [`Test`](crate::Test).
#[derive(Debug, Clone, PartialEq)]
pub struct Findings {
    /// Each group after the baseline.
    pub contrasts: Vec<Contrast>,
    /// For each of the summary's groups, how many values each feature has there.
    pub observed: Vec<Vec<u32>>,
    /// Each feature's mean, on the tested scale.
    pub levels: Vec<f64>,
    /// What was done.
    pub summary: Summary,
}

impl Contrast {
    /// The summary counts the changes up to this q-value.
    pub const CALLED_Q: f64 = 0.05;

    /// Gives these changes their q-values.
    pub(crate) fn new(name: String, mut changes: Vec<Result<Change, Untested>>) -> Self {
        let mut tested: Vec<&mut Change> = changes.iter_mut().flatten().collect();
        tested.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let count = tested.len() as f64;
        let mut min_q_value = 1.0f64;
        for (index, change) in tested.into_iter().enumerate().rev() {
            min_q_value = min_q_value.min(change.p_value * count / (index + 1) as f64);
            change.q_value = min_q_value;
        }
        Self { name, changes }
    }

    pub(crate) fn summarize(&self) -> ContrastSummary {
        let tested = || self.changes.iter().flatten();
        let discoveries = || tested().filter(|change| change.q_value <= Self::CALLED_Q);
        let up = discoveries().filter(|change| change.log2_fold_change > 0.0).count();
        ContrastSummary { contrast: self.name.clone(), tested: tested().count(), up, down: discoveries().count() - up }
    }
}
