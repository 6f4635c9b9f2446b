//! The vectors that blocks of rows write their results to, side by side.

use genefill_core::{Cause, Estimates};

/// Zeroed estimates for this many gaps, with standard deviations and this many draws.
pub(crate) fn blank_estimates(gaps: usize, draws: usize) -> Estimates {
    let zeros = vec![0.0; gaps];
    Estimates { sd: Some(zeros.clone()), draws: vec![zeros.clone(); draws], ..Estimates::new(zeros, Cause::Singular) }
}

/// The part of some [`Estimates`] that belongs to consecutive gaps.
pub(crate) struct Outputs<'a> {
    pub(crate) values: &'a mut [f64],
    pub(crate) sd: &'a mut [f64],
    pub(crate) draws: Vec<&'a mut [f64]>,
}

impl<'a> Outputs<'a> {
    pub(crate) fn of(estimates: &'a mut Estimates) -> Self {
        Self {
            values: &mut estimates.values,
            sd: estimates.sd.as_deref_mut().unwrap_or_default(),
            draws: estimates.draws.iter_mut().map(Vec::as_mut_slice).collect(),
        }
    }

    /// Splits off the first `gaps` gaps.
    pub(crate) fn take(&mut self, gaps: usize) -> Self {
        let take = |rest: &mut &'a mut [f64]| rest.split_off_mut(..gaps).unwrap_or_default();
        Self {
            values: take(&mut self.values),
            sd: take(&mut self.sd),
            draws: self.draws.iter_mut().map(take).collect(),
        }
    }
}
