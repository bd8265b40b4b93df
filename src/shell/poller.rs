//! Waits for a shell. Waking a core that sleeps takes longer than a builtin does, so a quick shell
//! is awaited awake.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use crate::os::wait::{Watch, wait};

/// The longest that one wait keeps a core busy.
const LONGEST_AWAKE: Duration = Duration::from_micros(250);
/// So many short waits in a row make the next one likely to be short too.
const STREAK: usize = 8;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static POLLERS: AtomicUsize = AtomicUsize::new(0);

/// Each live shell has one.
pub(super) struct Poller {
    short_waits: usize,
}

impl Poller {
    pub(crate) fn new() -> Self {
        POLLERS.fetch_add(1, Ordering::Relaxed);
        Self { short_waits: 0 }
    }

    /// Returns when something is ready, at the deadline, or after a signal.
    pub(crate) fn wait(&mut self, watches: &mut [Watch], deadline: Instant) {
        let started = Instant::now();
        // Without a core to itself, the runner would only keep its shell from running.
        let stays_awake =
            self.short_waits >= STREAK && 2 * POLLERS.load(Ordering::Relaxed) <= *CORES;
        let mut is_ready = false;
        while stays_awake && !is_ready && started.elapsed() < LONGEST_AWAKE {
            is_ready = wait(watches, Some(Duration::ZERO));
        }
        if !is_ready {
            wait(
                watches,
                Some(deadline.saturating_duration_since(Instant::now())),
            );
        }
        if started.elapsed() < LONGEST_AWAKE {
            self.short_waits += 1;
        } else {
            self.short_waits = 0;
        }
    }
}

impl Drop for Poller {
    fn drop(&mut self) {
        POLLERS.fetch_sub(1, Ordering::Relaxed);
    }
}
