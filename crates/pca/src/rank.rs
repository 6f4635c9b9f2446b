//! How many components to use.

use genefill_core::{Context, Holdout, Imputer, Matrix, Result};

use crate::parts::tuning_part;

/// The ranks that hidden values choose among.
const CANDIDATES: [usize; 16] = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 17, 21, 26, 32, 40];
/// The search ends after this many candidates in a row without a gain.
const PATIENCE: usize = 3;

/// The number of principal components.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Rank {
    /// The number that best estimates known values which are hidden for the purpose.
    #[default]
    Holdout,
    /// This many, or one less than the matrix's smaller side if that is fewer.
    Fixed(usize),
}

/// Tries ranks on the same hidden cells.
pub(crate) struct RankSearch<'a> {
    holdout: Holdout,
    candidates: &'static [usize],
    context: &'a Context,
}

impl<'a> RankSearch<'a> {
    pub(crate) fn new(matrix: &Matrix, context: &'a Context) -> Self {
        let holdout = Holdout::for_tuning(&tuning_part(matrix, context), &context.fork("rank", 0));
        let possible = CANDIDATES.partition_point(|&rank| rank <= highest(matrix));
        Self { holdout, candidates: &CANDIDATES[..possible], context }
    }

    /// The best rank for the method that `at_rank` makes.
    pub(crate) fn among_all<I: Imputer>(&self, at_rank: impl Fn(usize) -> I) -> Result<usize> {
        self.among(self.candidates, at_rank)
    }

    /// The best of the candidate `guess` and the two beside it.
    pub(crate) fn around<I: Imputer>(&self, guess: usize, at_rank: impl Fn(usize) -> I) -> Result<usize> {
        let index = self.candidates.partition_point(|&rank| rank < guess);
        self.among(&self.candidates[index.saturating_sub(1)..self.candidates.len().min(index + 2)], at_rank)
    }

    fn among<I: Imputer>(&self, candidates: &[usize], at_rank: impl Fn(usize) -> I) -> Result<usize> {
        let stage = self.context.stage("choosing the rank", candidates.len());
        let chosen = self.holdout.choose(candidates.iter().copied(), PATIENCE, |&rank| {
            let estimates = self.holdout.estimate(&at_rank(rank), self.context)?;
            stage.advance(1).map(|()| estimates)
        })?;
        stage.advance(candidates.len())?;
        Ok(chosen.unwrap_or(0))
    }
}

/// With more components than this, any fill would reproduce itself.
pub(crate) fn highest(matrix: &Matrix) -> usize {
    matrix.features().min(matrix.samples()).saturating_sub(1)
}
