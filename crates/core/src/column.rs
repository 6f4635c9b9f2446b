//! A column of a table of results.

/// Consecutive cells of one column.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Numbers, with NaN where there is none.
    Numbers(Vec<f64>),
    /// Counts.
    Counts(Vec<u32>),
    /// Texts, which may be empty.
    Texts(Vec<String>),
}

impl Values {
    /// The number of cells.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Counts(counts) => counts.len(),
            Self::Texts(texts) => texts.len(),
        }
    }
}
