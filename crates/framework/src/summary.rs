//! What a run did. The terminal, the JSON file and the report all render this.

use std::collections::BTreeMap;

use genefill_auto::Findings;
use genefill_core::{Alignment, Cause};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Matches, Outlier, Transform};

/// What a run did.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// genefill's version.
    pub version: String,
    /// The method's name.
    pub method: String,
    /// The seed.
    pub seed: u64,
    /// Rows of the matrix.
    pub features: usize,
    /// Columns of the matrix.
    pub samples: usize,
    /// Gaps in the matrix.
    pub gaps: usize,
    /// Gaps that got a value.
    pub filled: usize,
    /// Estimates that were moved to a bound of the scale, such as 0 or 1.
    pub clamped: usize,
    /// Features whose estimates all rest on a single observed value.
    pub single_value_features: usize,
    /// Features left alone for having too many gaps.
    pub sparse_features: usize,
    /// Samples whose values all lie in features that were left alone, so that no method saw them.
    pub sparse_samples: usize,
    /// Features with no observed value.
    pub empty_features: usize,
    /// Samples with no observed value.
    pub empty_samples: usize,
    /// How the features matched those of a reference or a model, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matches: Option<Matches>,
    /// How the sample sheet was matched, unless every name matched exactly.
    pub sheet_alignment: Option<Alignment>,
    /// The scale that the method worked on.
    pub scale: Transform,
    /// The cells that were kept from the shared model. They keep their values in the output.
    pub outliers: Vec<Outlier>,
    /// What the method chose and found.
    pub parameters: Parameters,
    /// How many cells the fallback filled, by cause.
    pub fallbacks: BTreeMap<Cause, usize>,
}

/// What a method chose and found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Parameters {
    /// The findings of a fitted model.
    Model(Box<ModelSummary>),
    /// Any other method's settings by name, such as `components`.
    Settings(BTreeMap<String, Value>),
}

/// A fitted model's findings, and the error that it expects.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelSummary {
    /// The error to expect on the filled gaps.
    #[serde(flatten)]
    pub expected: ExpectedError,
    /// What fitting found.
    #[serde(flatten)]
    pub findings: Findings,
}

/// The root mean squared error to expect on the filled gaps; 0 if there are none.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ExpectedError {
    /// In the matrix's own units.
    #[serde(rename = "expected_rmse")]
    pub rmse: f64,
    /// Of the log2 values, if the matrix was imputed on that scale.
    #[serde(rename = "expected_log2_rmse")]
    pub log2_rmse: Option<f64>,
    /// Over the standard deviation of the observed values, both on the working scale.
    #[serde(rename = "expected_nrmse")]
    pub nrmse: f64,
}

impl Summary {
    /// The fitted model's part, if the method has one and there was a gap to fill.
    pub fn model(&self) -> Option<&ModelSummary> {
        if let Parameters::Model(model) = &self.parameters { Some(model) } else { None }
    }

    /// Gives the outliers their feature ids and sample names, either of which may be empty.
    pub fn name_outliers(&mut self, feature_ids: &[String], sample_names: &[impl AsRef<str>]) {
        self.outliers.iter_mut().for_each(|outlier| outlier.assign_names(feature_ids, sample_names));
    }

    /// Adds another block of rows of the same matrix.
    pub fn absorb(&mut self, other: &Self) {
        if let (Parameters::Model(own), Some(theirs)) = (&mut self.parameters, other.model()) {
            let share = other.filled as f64 / (self.filled + other.filled).max(1) as f64;
            own.expected = own.expected.pooled(theirs.expected, share);
        }
        self.outliers.extend_from_slice(&other.outliers);
        self.features += other.features;
        self.gaps += other.gaps;
        self.filled += other.filled;
        self.clamped += other.clamped;
        self.single_value_features += other.single_value_features;
        self.sparse_features += other.sparse_features;
        self.empty_features += other.empty_features;
        for (&cause, cells) in &other.fallbacks {
            *self.fallbacks.entry(cause).or_default() += cells;
        }
    }
}

impl ExpectedError {
    /// The error over both sets of cells, where `other` has this `share` of them.
    fn pooled(self, other: Self, share: f64) -> Self {
        let pool = |own: f64, theirs: f64| (own * (1.0 - share).sqrt()).hypot(theirs * share.sqrt());
        Self {
            rmse: pool(self.rmse, other.rmse),
            log2_rmse: self.log2_rmse.zip(other.log2_rmse).map(|(own, theirs)| pool(own, theirs)),
            nrmse: pool(self.nrmse, other.nrmse),
        }
    }
}
