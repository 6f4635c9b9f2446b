//! Ctrl-C, termination and a hang-up remove unfinished files and exit at once.
//!
//! Where no handler can be set, the outputs are still safe; only a hidden temporary file stays behind.

use crate::output;

/// Starts to watch for the signals.
#[cfg(unix)]
pub fn watch() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    // What the caller has set to be ignored, as `nohup` does with a hang-up, must stay so.
    let wanted = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) {
        std::thread::spawn(move || {
            if signals.forever().next().is_some() {
                output::abandon()
            }
        });
    }
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only reads the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

/// Starts to watch for Ctrl-C.
#[cfg(not(unix))]
pub fn watch() {
    let _ = ctrlc::try_set_handler(|| output::abandon());
}
