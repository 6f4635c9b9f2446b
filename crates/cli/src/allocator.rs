//! Where a run outgrows `ulimit` despite its plan, it fails like any other run and does not abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{address_space, output};

const MESSAGE: &[u8] = b"error: the run needs more memory than ulimit leaves; raise the limit\n";

/// The system's allocator, with a check of each result.
struct Checked;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

// SAFETY: every call goes to `System` with its arguments unchanged, and nothing here unwinds.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() && address_space::limit().is_some() {
        give_up()
    }
    block
}

/// Says why, removes the unfinished files and exits, with no lock to wait for and no buffer to fill.
#[cold]
fn give_up() -> ! {
    static STARTED: AtomicBool = AtomicBool::new(false);
    if STARTED.swap(true, Ordering::Relaxed) {
        // Another thread is about to exit, unless this one has failed again on its way there.
        std::thread::sleep(std::time::Duration::from_secs(2));
    } else {
        let _ = rustix::io::write(std::io::stderr(), MESSAGE);
        output::try_remove_unfinished();
    }
    signal_hook::low_level::exit(1)
}
