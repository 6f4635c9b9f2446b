//! What a run carries beside the matrix: seed, progress and cancellation.

use std::sync::Arc;

use rand::SeedableRng;

use crate::{Error, Monitor, Result, Stage};

/// The seed used when the caller gives none.
pub const DEFAULT_SEED: u64 = 1;

/// The random generator of every seeded step. Its stream is the same on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The seed and the monitor of one run.
#[derive(Clone)]
pub struct Context {
    seed: u64,
    exact: bool,
    quiet: bool,
    monitor: Option<Arc<dyn Monitor>>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new(DEFAULT_SEED)
    }
}

impl Context {
    /// A context with this seed and no monitor.
    pub fn new(seed: u64) -> Self {
        Self { seed, exact: false, quiet: false, monitor: None }
    }

    /// Reports to `monitor` and lets it cancel.
    pub fn with_monitor(self, monitor: Arc<dyn Monitor>) -> Self {
        Self { monitor: Some(monitor), ..self }
    }

    /// With `true`, neighbour searches compare all pairs however large the matrix is.
    pub fn with_exact_search(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// The same seed and monitor for an inner step, which reports no progress but can be cancelled.
    pub fn quiet(&self) -> Self {
        Self { quiet: true, ..self.clone() }
    }

    /// A quiet context with a seed of its own, for repeat `index` of the step named `label`.
    pub fn fork(&self, label: &str, index: u64) -> Self {
        Self { seed: self.forked_seeds(label)(index), ..self.quiet() }
    }

    /// The seed that [`Context::fork`] gives to each index.
    pub(crate) fn forked_seeds(&self, label: &str) -> impl Fn(u64) -> u64 + use<> {
        let base = self.derive(label);
        move |index| mix(base ^ mix(index))
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Whether approximate neighbour searches are refused.
    pub fn exact_search(&self) -> bool {
        self.exact
    }

    /// A generator that depends on the seed and `label` alone, so steps do not disturb each other.
    pub fn random(&self, label: &str) -> Random {
        Random::seed_from_u64(self.derive(label))
    }

    /// Fails if the run was cancelled.
    pub fn check(&self) -> Result<()> {
        match &self.monitor {
            Some(monitor) if monitor.cancelled() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }

    /// Passes a message to the monitor.
    pub fn notice(&self, message: &str) {
        if let Some(monitor) = self.listener() {
            monitor.notice(message);
        }
    }

    /// Starts a stage of `total` steps.
    pub fn stage<'a>(&'a self, name: &'a str, total: usize) -> Stage<'a> {
        Stage::start(self.monitor.as_deref(), self.quiet, name, total as u64)
    }

    fn listener(&self) -> Option<&dyn Monitor> {
        self.monitor.as_deref().filter(|_| !self.quiet)
    }

    fn derive(&self, label: &str) -> u64 {
        label.bytes().fold(mix(self.seed), |state, byte| mix(state ^ u64::from(byte)))
    }
}

/// The SplitMix64 step.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
