//! Waits for a shell. Waking a core that sleeps takes longer than a builtin does, so a quick shell is awaited awake.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollTimeout, poll};

/// The longest that one wait keeps a core busy.
const LONGEST_AWAKE: Duration = Duration::from_micros(250);
/// So many short waits in a row make the next one likely to be short too.
const STREAK: usize = 8;

static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
static VIGILS: AtomicUsize = AtomicUsize::new(0);

/// Each live shell has one.
pub struct Vigil {
    short_waits: usize,
}

impl Vigil {
    pub fn begin() -> Self {
        VIGILS.fetch_add(1, Ordering::Relaxed);
        Self { short_waits: 0 }
    }

    /// Returns when something is ready, at the deadline, or after a signal.
    pub fn wait(&mut self, watched: &mut [PollFd], deadline: Instant) {
        let started = Instant::now();
        // Without a core to itself, the runner would only keep its shell from running.
        let stays_awake =
            self.short_waits >= STREAK && 2 * VIGILS.load(Ordering::Relaxed) <= *CORES;
        loop {
            let is_awake = stays_awake && started.elapsed() < LONGEST_AWAKE;
            let left = if is_awake {
                Duration::ZERO
            } else {
                deadline.saturating_duration_since(Instant::now())
            };
            let timeout =
                PollTimeout::try_from(left.as_micros().div_ceil(1000)).unwrap_or(PollTimeout::MAX);
            if poll(watched, timeout) != Ok(0) || !is_awake {
                break;
            }
        }
        self.short_waits = if started.elapsed() < LONGEST_AWAKE {
            self.short_waits.saturating_add(1)
        } else {
            0
        };
    }
}

impl Drop for Vigil {
    fn drop(&mut self) {
        VIGILS.fetch_sub(1, Ordering::Relaxed);
    }
}
