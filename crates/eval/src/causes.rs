//! Why a matrix's values are missing, found as `auto` finds it.

use std::borrow::Cow;

use genefill_core::steps::{Magnitude, Selection};
use genefill_core::{Context, Holdout, Matrix, Random, Result, Training};
use genefill_missingness::{Cause, Missingness, Settings, Verdict};

use crate::{FittedBand, curve};

/// The model of the gaps of a matrix's features and samples that have a value.
pub(crate) struct Causes<'a> {
    whole: &'a Matrix,
    selection: Selection,
    part: Cow<'a, Matrix>,
    missingness: Missingness,
    /// In the units of `whole`, which `part` may have left.
    verdict: Verdict,
    /// What takes `part` back to those units.
    factor: f64,
}

impl<'a> Causes<'a> {
    /// `None` if that part has no gap.
    pub(crate) fn of(whole: &'a Matrix, settings: &Settings, context: &Context) -> Result<Option<Self>> {
        let selection = Selection::with_values(whole);
        let settings = settings.select(&selection.columns, whole.samples())?;
        let part = selection.of(whole);
        if part.gaps().is_empty() {
            return Ok(None);
        }
        let magnitude = Magnitude::of(part.moments());
        let part = if magnitude.0 == 1.0 { part } else { Cow::Owned(magnitude.shrink(&part).into_owned()) };
        let training = Training { rows: &part, positions: &selection.rows, features: part.features() };
        let missingness = Missingness::fit(training, &settings, context)?;
        Ok(Some(Self {
            whole,
            selection,
            part,
            factor: magnitude.0,
            verdict: missingness.verdict().scaled(magnitude.0),
            missingness,
        }))
    }

    pub(crate) fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// The fitted chance of a gap beside the observed rates.
    pub(crate) fn bands(&self) -> Result<Vec<FittedBand>> {
        let bands = curve::bands(&self.part, &self.missingness)?;
        Ok(bands.into_iter().map(|band| FittedBand { level: band.level * self.factor, ..band }).collect())
    }

    /// Whether random cells would imitate the gaps.
    pub(crate) fn are_random(&self) -> bool {
        self.verdict().dependence.is_none() && self.verdict().shares.batches == 0.0
    }

    /// Whether some gaps lie under a limit.
    pub(crate) fn are_low(&self) -> bool {
        self.verdict().dependence.is_some_and(Cause::is_low)
    }

    /// Hides about `share` of the observed cells as these causes would.
    pub(crate) fn hide(&self, share: f64, random: &mut Random) -> Result<Holdout> {
        let holdout = self.missingness.hide(&self.part, share, random)?;
        let cells =
            holdout.cells().iter().map(|&(row, column)| (self.selection.rows[row], self.selection.columns[column]));
        Ok(Holdout::of_cells(self.whole, cells))
    }
}
