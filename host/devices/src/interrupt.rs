//! Turns Ctrl-C into an error, so that a pen is lifted and a session closed on the way out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{Error, Result};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on Ctrl-C and SIGTERM no longer end the process: device calls fail with [`Error::Interrupted`].
/// Opening an arm calls this.
pub fn catch_interrupts() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, INTERRUPTED.clone()).expect("these signals can be caught");
        }
    });
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub(crate) fn check() -> Result<()> {
    if interrupted() { Err(Error::Interrupted) } else { Ok(()) }
}

pub(crate) fn pause(duration: Duration) -> Result<()> {
    thread::sleep(duration);
    check()
}
