//! Why a sample sheet cannot be used.

/// A message lists this many names from each side.
const MAX_LISTED_NAMES: usize = 8;

/// Why a sample sheet cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SheetError {
    /// It has no row.
    #[error("the sample sheet is empty; it needs a header and a row for each sample")]
    Empty,
    /// Some samples have no row.
    #[error(
        "the sample sheet does not match the matrix; its column `{column}` matches best, and must name every sample \
         (see --sample-column)\n  only in the matrix: {}\n  only in the sheet: {}",
        list_names(.matrix_names), list_names(.sheet_names)
    )]
    Unmatched {
        /// The column that matches best.
        column: String,
        /// The samples without a row.
        matrix_names: Vec<String>,
        /// The rows without a sample.
        sheet_names: Vec<String>,
    },
    /// A sample matches several rows equally well, or nearly equals another row than it contains.
    #[error(
        "the sample sheet has more than one row for `{sample}`: {}; give its row that whole name",
        list_names(.sheet_names)
    )]
    AmbiguousRow {
        /// The sample's name in the matrix.
        sample: String,
        /// The rows that it may be.
        sheet_names: Vec<String>,
    },
    /// Two samples match the same row.
    #[error("the sample sheet has one row, `{row}`, for both `{}` and `{}`; give each sample a row", .samples[0], .samples[1])]
    SharedRow {
        /// The row's name.
        row: String,
        /// The samples' names in the matrix.
        samples: [String; 2],
    },
    /// Two columns name every sample equally well, in different orders.
    #[error(
        "the sample sheet's columns `{}` and `{}` both name every sample, but put `{sample}` in different rows; \
         choose one with --sample-column",
        .columns[0], .columns[1]
    )]
    AmbiguousColumn {
        /// The columns' names.
        columns: [String; 2],
        /// A sample on which they disagree.
        sample: String,
    },
    /// It names no samples, and its rows cannot be taken in order.
    #[error(
        "the sample sheet has no column of sample names, and its {row_count} rows cannot be matched by position to \
         the {} samples {}; add a column `sample`",
        .samples.len(), list_names(.samples)
    )]
    NoNames {
        /// The sheet's rows.
        row_count: usize,
        /// The samples' names in the matrix.
        samples: Vec<String>,
    },
    /// Two levels of a column differ only in letter case or number format.
    #[error(
        "the sample sheet's column `{column}` has both `{}` and `{}`; spell them alike if they are one level, or else \
         rename one",
        .levels[0], .levels[1]
    )]
    SimilarLevels {
        /// The column's name.
        column: String,
        /// The two spellings.
        levels: [String; 2],
    },
}

fn list_names(names: &[String]) -> String {
    let quote = |name: &String| format!("`{}`", name.replace(char::is_control, " "));
    let listed = Vec::from_iter(names.iter().take(MAX_LISTED_NAMES).map(quote)).join(", ");
    match names.len() {
        0 => "none".to_owned(),
        1..=MAX_LISTED_NAMES => listed,
        count => format!("{listed} and {} more", count - MAX_LISTED_NAMES),
    }
}
