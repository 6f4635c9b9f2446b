//! Counted work, with an early word on how long it will take.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Monitor, Result};

/// After this long, the pace so far is a fair guide to the rest.
const TRIAL_SECONDS: f64 = 1.5;
/// A shorter wait needs no notice.
const LONG_SECONDS: f64 = 10.0;

/// A counted piece of work, which threads may advance together. [`Context::stage`](crate::Context::stage)
/// starts one.
pub struct Stage<'a> {
    monitor: Option<&'a dyn Monitor>,
    /// The monitor, unless the stage is an inner step that reports nothing.
    listener: Option<&'a dyn Monitor>,
    name: &'a str,
    total: u64,
    done: AtomicU64,
    /// When the stage began and how many steps it is likely to take, if it forecasts.
    pace: Option<(Instant, u64)>,
    announced: AtomicBool,
}

impl<'a> Stage<'a> {
    pub(crate) fn start(monitor: Option<&'a dyn Monitor>, quiet: bool, name: &'a str, total: u64) -> Self {
        let listener = monitor.filter(|_| !quiet);
        if let Some(monitor) = listener {
            monitor.progress(name, 0, total);
        }
        Self { monitor, listener, name, total, done: AtomicU64::new(0), pace: None, announced: AtomicBool::new(false) }
    }

    /// Times the first steps and [announces](Self::announce) the rest. For steps of about equal cost.
    pub fn paced(self) -> Self {
        let total = self.total as usize;
        self.paced_for(total)
    }

    /// Like [`paced`](Self::paced), for a stage that tends to end early, after `usual` steps.
    pub fn paced_for(self, usual: usize) -> Self {
        Self { pace: Some((Instant::now(), usual as u64)), ..self }
    }

    /// Gives notice of the time `left` if that is long, at most once in a stage.
    pub fn announce(&self, left: Duration) {
        if let Some(monitor) = self.listener
            && left.as_secs_f64() > LONG_SECONDS
            && !self.announced.swap(true, Ordering::Relaxed)
        {
            monitor.notice(&format!("{} will take about {}", self.name, in_words(left)));
        }
    }

    /// Counts `steps` more as finished, and fails if the run was cancelled.
    pub fn advance(&self, steps: usize) -> Result<()> {
        if let Some(monitor) = self.listener {
            let done = self.done.fetch_add(steps as u64, Ordering::Relaxed) + steps as u64;
            monitor.progress(self.name, done.min(self.total), self.total);
            if let Some(left) = self.pace.and_then(|(start, likely)| forecast(start.elapsed(), done, likely)) {
                self.announce(left);
            }
        }
        if self.monitor.is_some_and(Monitor::cancelled) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// The time left, once enough has passed to tell.
fn forecast(elapsed: Duration, done: u64, likely: u64) -> Option<Duration> {
    let elapsed = Some(elapsed.as_secs_f64()).filter(|&elapsed| elapsed > TRIAL_SECONDS)?;
    Duration::try_from_secs_f64(elapsed * likely.saturating_sub(done) as f64 / done as f64).ok()
}

fn in_words(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ ..100.0 => format!("{:.0} seconds", (seconds / 5.0).round() * 5.0),
        seconds @ ..6000.0 => format!("{:.0} minutes", seconds / 60.0),
        seconds => format!("{:.1} hours", seconds / 3600.0),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[derive(Default)]
    struct Notices(Mutex<Vec<String>>);

    impl Monitor for Notices {
        fn notice(&self, message: &str) {
            self.0.lock().unwrap().push(message.to_owned());
        }
    }

    #[test]
    fn a_forecast_needs_time_and_a_finished_step() {
        let seconds = Duration::from_secs;
        assert_eq!(forecast(seconds(2), 10, 1510), Some(seconds(300)));
        assert_eq!(forecast(seconds(2), 20, 15), Some(Duration::ZERO));
        assert_eq!(forecast(seconds(1), 1, 100_000), None);
        assert_eq!(forecast(seconds(2), 0, 100_000), None);
    }

    #[test]
    fn only_a_long_wait_is_announced_and_only_once() {
        let notices = Notices::default();
        Stage::start(Some(&notices), true, "inner", 1).announce(Duration::from_secs(300));
        let stage = Stage::start(Some(&notices), false, "fitting", 1);
        for seconds in [5, 300, 200] {
            stage.announce(Duration::from_secs(seconds));
        }
        assert_eq!(*notices.0.lock().unwrap(), ["fitting will take about 5 minutes"]);
    }
}
