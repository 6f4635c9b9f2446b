//! A second run with known cells hidden, to see how far a fill can be trusted.

use genefill_core::{Context, Holdout, Imputation, Matrix, Result};
use genefill_missingness::{Settings, Verdict};
use genefill_numerics::normal::INTERVAL_REACH;

use crate::causes::Causes;
use crate::{Accuracy, FittedBand};

/// The share of the observed cells that is hidden: little enough to leave the task as it was.
const HIDDEN_SHARE: f64 = 0.05;

/// Why a matrix's values are missing, and known cells that are hidden in the same way.
#[derive(Debug, Clone)]
pub struct Audit {
    /// The cause of the gaps.
    pub verdict: Verdict,
    /// The fitted chance of a gap beside the observed rates.
    pub bands: Vec<FittedBand>,
    /// The matrix with further cells hidden.
    pub holdout: Holdout,
}

/// Hidden cells beside their estimates.
#[derive(Debug, Clone, PartialEq)]
pub struct Restored {
    /// Each true value and its estimate.
    pub pairs: Vec<(f64, f64)>,
    /// Their errors.
    pub accuracy: Accuracy,
    /// The share of the true values within their 95% intervals, if the method gives any.
    pub coverage: Option<f64>,
}

impl Audit {
    /// `None` if the features and samples that have values have no gap.
    pub fn of(matrix: &Matrix, known: &Settings, context: &Context) -> Result<Option<Self>> {
        let Some(causes) = Causes::of(matrix, known, context)? else { return Ok(None) };
        let holdout = causes.hide(HIDDEN_SHARE, &mut context.random("audit"))?;
        Ok(Some(Self { verdict: causes.verdict().clone(), bands: causes.bands()?, holdout }))
    }

    /// Scores an `imputation` of the holdout's gaps. Cells that it left are not counted; `None` if that is all.
    pub fn score(&self, imputation: &Imputation) -> Option<Restored> {
        let (truth, estimates) = (self.holdout.truth(), self.holdout.pick(&imputation.values));
        let filled: Vec<usize> = (0..truth.len()).filter(|&cell| estimates[cell].is_finite()).collect();
        if filled.is_empty() {
            return None;
        }
        let coverage = imputation.sd.as_ref().map(|sd| {
            let sd = self.holdout.pick(sd);
            let is_covered = |&&cell: &&usize| (estimates[cell] - truth[cell]).abs() <= INTERVAL_REACH * sd[cell];
            filled.iter().filter(is_covered).count() as f64 / filled.len() as f64
        });
        let pairs: Vec<(f64, f64)> = filled.iter().map(|&cell| (truth[cell], estimates[cell])).collect();
        let (truth, estimates): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
        Some(Restored { accuracy: Accuracy::of(&estimates, &truth), pairs, coverage })
    }
}
