//! The places of a long table's rows in its matrix.

use std::collections::HashMap;

/// A matrix may have this many cells for each row of the table, beyond these.
const MOST_CELLS_PER_ROW: usize = 200;
const FREE_CELLS: usize = 1 << 20;

/// Numbers features and samples in the order in which they first appear.
#[derive(Debug, Default)]
pub struct Pivot {
    /// The features' ids.
    pub features: Vec<String>,
    /// The samples' names.
    pub samples: Vec<String>,
    feature_places: HashMap<String, usize>,
    sample_places: HashMap<String, usize>,
    /// By feature and sample, whether the cell has had its row; and how many have.
    is_taken: Vec<Vec<bool>>,
    taken: usize,
}

/// Why a long table makes no matrix.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PivotError {
    /// Two rows are for one cell.
    #[error(
        "the feature `{0}` has more than one row for the sample `{1}`; remove or merge the repeats, or name columns that tell them apart, joined by `+`"
    )]
    Repeated(String, String),
    /// Next to all cells would be gaps.
    #[error(
        "the long table has {0} features and {1} samples, and hardly any of their pairs; check which columns name them"
    )]
    TooSparse(usize, usize),
}

impl Pivot {
    /// The row and column for this pair.
    pub fn place(&mut self, feature: &str, sample: &str) -> Result<(usize, usize), PivotError> {
        let row = place(feature, &mut self.features, &mut self.feature_places);
        let column = place(sample, &mut self.samples, &mut self.sample_places);
        self.is_taken.resize_with(self.features.len(), Vec::new);
        let is_taken = &mut self.is_taken[row];
        is_taken.resize(self.samples.len(), false);
        self.taken += 1;
        if std::mem::replace(&mut is_taken[column], true) {
            return Err(PivotError::Repeated(feature.escape_debug().to_string(), sample.escape_debug().to_string()));
        }
        if self.features.len().saturating_mul(self.samples.len()) > FREE_CELLS + MOST_CELLS_PER_ROW * self.taken {
            return Err(PivotError::TooSparse(self.features.len(), self.samples.len()));
        }
        Ok((row, column))
    }
}

fn place(name: &str, names: &mut Vec<String>, places: &mut HashMap<String, usize>) -> usize {
    places.get(name).copied().unwrap_or_else(|| {
        places.insert(name.to_owned(), names.len());
        names.push(name.to_owned());
        names.len() - 1
    })
}
