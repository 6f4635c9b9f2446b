//! Progress through the rounds of an iteration.

use genefill_core::{Context, Estimates, Result};

/// The rounds of one method.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rounds {
    pub(crate) method: &'static str,
    /// How many a large matrix tends to need.
    pub(crate) usual: usize,
    pub(crate) most: usize,
}

/// How an iteration ended.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ending {
    rounds: usize,
    converged: bool,
}

impl Ending {
    pub(crate) fn record(self, estimates: Estimates, components: usize) -> Estimates {
        estimates.with("components", components).with("rounds", self.rounds).with("converged", self.converged)
    }
}

impl Rounds {
    /// Calls `round` with 1, 2, … until it returns `true` or no round is left.
    pub(crate) fn run(self, context: &Context, mut round: impl FnMut(usize) -> Result<bool>) -> Result<Ending> {
        let stage = context.stage(self.method, self.most).paced_for(self.usual);
        for rounds in 1..=self.most {
            if round(rounds)? {
                stage.advance(self.most)?;
                return Ok(Ending { rounds, converged: true });
            }
            stage.advance(1)?;
        }
        Ok(Ending { rounds: self.most, converged: false })
    }
}
