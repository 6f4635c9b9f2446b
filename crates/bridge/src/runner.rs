//! Work that the host language can interrupt.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use genefill_core::{Context, Error, Monitor, Result};
use rayon::ThreadPoolBuilder;

const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The seed and the threads of a call.
#[derive(Debug, Clone, Copy)]
pub struct Runner {
    pub(crate) seed: u64,
    /// 0 is one for each core.
    pub(crate) threads: usize,
    pub(crate) exact: bool,
}

#[derive(Default)]
struct Link {
    cancelled: AtomicBool,
    notices: Mutex<Vec<String>>,
}

impl Monitor for Link {
    fn notice(&self, message: &str) {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner).push(message.to_owned());
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

impl Default for Runner {
    fn default() -> Self {
        Self { seed: genefill_core::DEFAULT_SEED, threads: 0, exact: false }
    }
}

impl Runner {
    /// Does `work` on other threads, while this one calls `poll` with any notices for the user.
    /// If `poll` fails, the work is cancelled and that failure is the outer error.
    ///
    /// Each call has its own pool. A forked process, as `multiprocessing` and `mclapply` make,
    /// would wait for ever on the threads of a global one.
    pub fn run<T: Send, E>(
        &self,
        work: impl FnOnce(&Context) -> Result<T> + Send,
        mut poll: impl FnMut(Vec<String>) -> Result<(), E>,
    ) -> Result<Result<T>, E> {
        let pool = match ThreadPoolBuilder::new().num_threads(self.threads).build() {
            Ok(pool) => pool,
            Err(error) => return Ok(Err(Error::setting("threads", error.to_string()))),
        };
        let link = Arc::new(Link::default());
        let context = Context::new(self.seed).with_exact_search(self.exact).with_monitor(link.clone());
        let (sender, receiver) = mpsc::channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work(&context))));
            loop {
                let received = receiver.recv_timeout(POLL_INTERVAL);
                let notices = std::mem::take(&mut *link.notices.lock().unwrap_or_else(PoisonError::into_inner));
                poll(notices).inspect_err(|_| link.cancelled.store(true, Ordering::Relaxed))?;
                match received {
                    Ok(result) => return Ok(result),
                    Err(RecvTimeoutError::Timeout) => {}
                    // The work panicked, and the scope passes that on as it ends.
                    Err(RecvTimeoutError::Disconnected) => return Ok(Err(Error::Cancelled)),
                }
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_poll_stops_endless_work() {
        let endless = |context: &Context| -> Result<()> {
            context.notice("this takes long");
            loop {
                context.check()?;
                std::thread::yield_now();
            }
        };
        let stop_at_notice = |notices: Vec<String>| notices.into_iter().next().map_or(Ok(()), Err);
        let result = Runner { seed: 1, threads: 1, exact: false }.run(endless, stop_at_notice);
        assert_eq!(result.unwrap_err(), "this takes long");
    }
}
