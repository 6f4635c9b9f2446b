//! The errors of every method.

/// Why a matrix could not be built or imputed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The number of values does not fit the stated shape.
    #[error("{values} values do not make a matrix of {features} features by {samples} samples")]
    Shape {
        /// Stated rows.
        features: usize,
        /// Stated columns.
        samples: usize,
        /// Values given.
        values: usize,
    },
    /// A cell is infinite.
    #[error("feature {}, sample {} is infinite; make it a gap or a number", .feature + 1, .sample + 1)]
    Infinite {
        /// Its row, from 0.
        feature: usize,
        /// Its column, from 0.
        sample: usize,
    },
    /// A setting is not valid. Front ends report this as a wrong call.
    #[error("{name}: {problem}")]
    Setting {
        /// The option's name.
        name: String,
        /// What is wrong with it, and the remedy.
        problem: String,
    },
    /// Two counts that must agree do not.
    #[error("{what}: {found}, where {expected} are needed")]
    Mismatch {
        /// What was counted, such as "samples in the block".
        what: &'static str,
        /// The right count.
        expected: usize,
        /// The count found.
        found: usize,
    },
    /// There is too little to work on.
    #[error("{what}: {found}, where at least {needed} are needed")]
    TooFew {
        /// What was counted, such as "features to cluster".
        what: &'static str,
        /// The least count that serves.
        needed: usize,
        /// The count found.
        found: usize,
    },
    /// A row was asked for that the matrix lacks.
    #[error("there is no row {row} among {features} features")]
    NoSuchFeature {
        /// The row, from 0.
        row: usize,
        /// The matrix's rows.
        features: usize,
    },
    /// Values lie outside what a scale can take.
    #[error("the requested scale requires {needs}; the values range from {min} to {max}")]
    OutsideScale {
        /// The values that it takes, in words.
        needs: &'static str,
        /// The smallest value.
        min: f64,
        /// The largest value.
        max: f64,
    },
    /// Two lists of ids differ, and an id that they share names more than one row or column.
    #[error(
        "the {kind} `{}` repeats in {} or in {}; make the names unique, or list the same {kind}s in the same order",
        .id.escape_debug(), .tables[0], .tables[1]
    )]
    RepeatedId {
        /// "feature" or "sample".
        kind: &'static str,
        /// The id.
        id: String,
        /// The names of the two tables.
        tables: [String; 2],
    },
    /// Two lists of ids have none in common.
    #[error(
        "{} and {} share no {kind} name (the first are `{}` and `{}`); give them the same names and orientation",
        .tables[0], .tables[1], .first[0].escape_debug(), .first[1].escape_debug()
    )]
    NoSharedId {
        /// "feature" or "sample".
        kind: &'static str,
        /// The first id of each list.
        first: [String; 2],
        /// The names of the two tables.
        tables: [String; 2],
    },
    /// The sample sheet cannot be used.
    #[error(transparent)]
    Sheet(#[from] crate::SheetError),
    /// The values are counts, for which a test on the log scale is not valid.
    #[error(
        "the values are raw counts, whose variance depends on the sequencing depth; test them with edgeR, DESeq2 or \
         limma's voom. If they are intensities, give --input-scale linear"
    )]
    RawCounts,
    /// A numerical routine failed.
    #[error("{step} could not be computed")]
    Numerical {
        /// What was being computed.
        step: &'static str,
    },
    /// The matrix does not suit the request, for a reason that only a sentence can give.
    #[error("{0}")]
    Unsuitable(String),
    /// The caller's [`Monitor`](crate::Monitor) asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A [`RowSource`](crate::RowSource) failed.
    #[error(transparent)]
    Source(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An [`Error::Setting`].
    pub fn setting(name: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Setting { name: name.into(), problem: problem.into() }
    }

    /// Fails with [`Error::Mismatch`] unless the counts agree.
    pub fn check_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Mismatch { what, expected, found }) }
    }
}

/// A result with genefill's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;
