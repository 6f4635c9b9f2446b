//! A test's parameters.

use std::str::FromStr;

use genefill_core::{Error, Result, SampleSheet};
use serde::Serialize;

use crate::{Assumption, InputScale, Normalization, Scale};

/// What to compare, and how.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Test {
    /// The sample sheet's column of the groups. A sample with a blank there is left out.
    pub by: String,
    /// The group that every other is compared with; by default, the first level.
    pub baseline: Option<String>,
    /// The columns to adjust for, such as batches, pairs or age. `factor(NAME)` takes a column of
    /// numbers as categories, and `numeric(NAME)` as amounts.
    pub adjust: Vec<String>,
    /// How to normalise the samples.
    pub normalize: Normalization,
    /// The ids of reference features, such as housekeeping genes, which then alone determine the normalisation.
    pub normalize_on: Vec<String>,
    /// Which groups share a feature's variance.
    pub variance: Variance,
    /// The scale to test on.
    pub scale: Scale,
    /// What the values are; by default it is inferred.
    pub input_scale: Option<InputScale>,
    /// What to assume about the missingness mechanism.
    pub missingness: Assumption,
    /// Whether to test the rows that are flagged as decoys or contaminants.
    pub keep_flagged: bool,
}

impl Default for Test {
    fn default() -> Self {
        Self {
            by: SampleSheet::GROUP.to_owned(),
            baseline: None,
            adjust: Vec::new(),
            normalize: Normalization::default(),
            normalize_on: Vec::new(),
            variance: Variance::default(),
            scale: Scale::default(),
            input_scale: None,
            missingness: Assumption::default(),
            keep_flagged: false,
        }
    }
}

/// Which groups share a feature's variance.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variance {
    /// Those whose variances are alike over all features.
    #[default]
    Auto,
    /// All groups, exactly as in limma.
    Pooled,
    /// None.
    ByGroup,
}

impl Variance {
    /// Each choice and its name.
    pub const NAMES: [(&str, Self); 3] = [("auto", Self::Auto), ("pooled", Self::Pooled), ("by-group", Self::ByGroup)];
}

impl FromStr for Variance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        genefill_core::choose("variance", text, &Self::NAMES)
    }
}

/// What the table says beside its values.
#[derive(Debug, Clone, Copy, Default)]
pub struct Metadata<'a> {
    /// The named column of the features' ids, and then their text annotations.
    pub feature_columns: &'a [(String, Vec<String>)],
    /// The scale that its vendor or column names declare.
    pub declared_scale: Option<InputScale>,
}
