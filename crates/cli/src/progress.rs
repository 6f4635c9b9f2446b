//! Standard error: one progress bar, and messages that do not collide with it.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use genefill_core::Monitor;
use indicatif::{ProgressBar, ProgressStyle};

/// A run that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Shows a run's stages if standard error is a terminal, and its notices in any case.
pub struct Progress {
    visible_from: Option<Instant>,
}

impl Progress {
    /// A `quiet` one shows only notices.
    pub fn new(quiet: bool) -> Self {
        Self { visible_from: (!quiet && std::io::stderr().is_terminal()).then(|| Instant::now() + PATIENCE) }
    }
}

impl Monitor for Progress {
    fn progress(&self, stage: &str, done: u64, total: u64) {
        if self.visible_from.is_none_or(|start| Instant::now() < start) {
            return;
        }
        // A worker does not wait for another one's drawing.
        let Ok(mut bar) = BAR.try_lock() else { return };
        let bar = bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent:>3}% {elapsed}");
            ProgressBar::new(total)
                .with_message(stage.to_owned())
                .with_style(style.expect("a valid template").progress_chars("=> "))
        });
        if done == 0 || bar.length() != Some(total) || bar.message() != stage {
            bar.set_length(total);
            bar.set_message(stage.to_owned());
        }
        bar.set_position(done);
    }

    fn notice(&self, message: &str) {
        say(format_args!("note: {message}"));
    }
}

/// Removes the bar until the next step.
pub fn clear() {
    if let Some(bar) = BAR.lock().unwrap_or_else(PoisonError::into_inner).take() {
        bar.finish_and_clear();
    }
}

/// Prints a line to standard error. A closed standard error is no reason to fail.
pub fn say(message: impl Display) {
    clear();
    let _ = writeln!(std::io::stderr(), "{message}");
}
