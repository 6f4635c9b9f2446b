//! What a test did.

use genefill_core::Alignment;
use genefill_missingness::Verdict;
use serde::Serialize;

use crate::{Normalization, Outlier, ScaleSummary, Variance};

/// What a test did.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Summary {
    /// genefill's version.
    pub version: String,
    /// The seed, on which no result depends.
    pub seed: u64,
    /// Rows of the matrix.
    pub features: usize,
    /// The samples that were tested.
    pub samples: usize,
    /// Their missing values.
    pub gaps: usize,
    /// How the sample sheet was matched, unless every name matched exactly.
    pub sheet_alignment: Option<Alignment>,
    /// The samples that were left out, for having no group or no value.
    pub left_out: Vec<String>,
    /// The groups, with the baseline first.
    pub groups: Vec<Group>,
    /// The covariates, and how each was taken.
    pub adjusted_for: Vec<String>,
    /// The columns that mark samples of one group as replicates of each other.
    pub replicates: Vec<Replicates>,
    /// The input scale, and the scale that was tested on.
    #[serde(flatten)]
    pub conversion: ScaleSummary,
    /// The cells that were treated as missing, for lying far from all others.
    pub outliers: Vec<Outlier>,
    /// The number of decoys and contaminants, which were not tested.
    pub flagged_features: usize,
    /// How the samples were normalised.
    pub normalize: Normalization,
    /// The number of reference features that determined the normalisation; 0 if none were named.
    pub reference_features: usize,
    /// What the normalisation subtracted from each sample.
    pub shifts: Vec<Shift>,
    /// The rule for which groups share a variance.
    pub variance: Variance,
    /// The sets of groups that share one, from the lowest variance to the highest.
    pub variance_classes: Vec<Vec<String>>,
    /// Why values are missing, if any are.
    pub missingness: Option<Verdict>,
    /// Whether missing values outside lost batches counted as evidence of low, or high, values.
    pub gaps_are_evidence: bool,
    /// The samples of each batch that the sheet does not list, but that loses features as a whole.
    pub inferred_batches: Vec<Vec<String>>,
    /// The contrasts whose groups share no batch, so that a batch effect cannot be told from a change.
    pub confounded_contrasts: Vec<String>,
    /// How many degrees of freedom the other features lend to each one's variance; the least over the contrasts.
    pub prior_degrees_of_freedom: f64,
    /// The counts of each contrast.
    pub contrasts: Vec<ContrastSummary>,
}

/// A group and its size.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Group {
    /// Its name in the sample sheet.
    pub name: String,
    /// How many of its samples were tested.
    pub samples: usize,
}

/// A column of the sheet whose levels have several samples in one group.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Replicates {
    /// Its name.
    pub column: String,
    /// The number of independent units to which the samples were averaged. `None` if that would have
    /// left no replicates, so that the test speaks of these subjects alone.
    pub units: Option<usize>,
}

/// What was subtracted from one sample's values.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Shift {
    /// Its name in the sample sheet.
    pub sample: String,
    /// On the tested scale.
    pub shift: f64,
}

/// The counts of one contrast.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ContrastSummary {
    /// Its name.
    pub contrast: String,
    /// The features with a p-value.
    pub tested: usize,
    /// Those that rose, with a q-value up to [`Contrast::CALLED_Q`](crate::Contrast::CALLED_Q).
    pub up: usize,
    /// Those that fell.
    pub down: usize,
}
