//! The clusterings of the true values, against which imputed matrices are measured.

use std::ops::RangeInclusive;
use std::str::FromStr;

use genefill_core::{Context, Error, Matrix, Result};

use crate::{k_means, mnhd, pam};

/// The numbers of clusters that a [`Reference`] covers, as far as the matrix has more features.
pub const CLUSTER_COUNTS: RangeInclusive<usize> = 2..=11;

/// A way to cluster features.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// [`pam`], which the thesis uses.
    #[default]
    Pam,
    /// [`k_means`].
    KMeans,
}

impl FromStr for Algorithm {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = Self::NAMES.iter().find(|named| named.0 == text).map(|named| named.1);
        named.ok_or_else(|| Error::setting("clustering", format!("`{text}` is not one of pam, k-means")))
    }
}

impl Algorithm {
    /// Each algorithm and its name.
    pub const NAMES: [(&str, Self); 2] = [("pam", Self::Pam), ("k-means", Self::KMeans)];

    fn labels(self, matrix: &Matrix, context: &Context) -> Result<Vec<Vec<usize>>> {
        let counts: Vec<usize> = CLUSTER_COUNTS.filter(|&count| count < matrix.features()).collect();
        match self {
            Self::Pam => Ok(pam(matrix, &counts, context)?.into_iter().map(|found| found.labels).collect()),
            Self::KMeans => counts.iter().map(|&count| k_means(matrix, count, context)).collect(),
        }
    }
}

/// The clusterings of a complete matrix into each of [`CLUSTER_COUNTS`].
#[derive(Debug, Clone)]
pub struct Reference {
    algorithm: Algorithm,
    labels: Vec<Vec<usize>>,
}

impl Reference {
    /// Clusters the true values.
    pub fn new(truth: &Matrix, algorithm: Algorithm, context: &Context) -> Result<Self> {
        if truth.features() <= *CLUSTER_COUNTS.start() {
            return Err(Error::TooFew { what: "features to cluster", needed: 3, found: truth.features() });
        }
        Ok(Self { algorithm, labels: algorithm.labels(truth, context)? })
    }

    /// The [`mnhd`] of an imputed copy of the truth, for each number of clusters. Give it the seed
    /// that the reference had, so that chance adds nothing to the distance.
    pub fn distances(&self, imputed: &Matrix, context: &Context) -> Result<Vec<f64>> {
        Error::check_count("features in the imputed matrix", self.labels[0].len(), imputed.features())?;
        let labels = self.algorithm.labels(imputed, context)?;
        Ok(self.labels.iter().zip(&labels).map(|(truth, imputed)| mnhd(truth, imputed)).collect())
    }
}
