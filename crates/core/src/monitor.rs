//! How a caller watches and stops a run.

/// Watches a run. Worker threads call it often, so its methods should be cheap.
pub trait Monitor: Send + Sync {
    /// `done` of the `total` steps of `stage` have finished.
    fn progress(&self, _stage: &str, _done: u64, _total: u64) {}

    /// Something that the user should know before the run ends, such as a long wait.
    fn notice(&self, _message: &str) {}

    /// Whether the run should stop with [`Error::Cancelled`](crate::Error::Cancelled).
    fn cancelled(&self) -> bool {
        false
    }
}
