//! What changes whenever a file does.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

/// The file system's clock moves in ticks. One that takes longer than this is not waited for.
const LONGEST_TICK: Duration = Duration::from_millis(20);

/// The kernel sets the change time at every write, and no program can set it back.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    inode: u64,
    mode: u32,
    size: u64,
    /// Since the epoch.
    pub changed: Duration,
}

impl Stamp {
    pub(crate) fn of(file: &Metadata) -> Self {
        Self {
            inode: file.ino(),
            mode: file.mode(),
            size: file.size(),
            changed: Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32),
        }
    }

    /// For how long another change could leave the stamp as it is, because file times are coarse.
    pub(crate) fn time_in_doubt(self) -> Duration {
        let is_in_seconds = self.changed.subsec_nanos() == 0;
        let tick = Duration::from_millis(if is_in_seconds { 2000 } else { 20 });
        let age = (SystemTime::UNIX_EPOCH + self.changed).elapsed();
        tick.saturating_sub(age.unwrap_or_else(|ahead| ahead.duration()))
    }
}

/// Waits until a write would get a later change time than `newest`. Returns whether it would.
pub(crate) fn await_tick(probe: &Path, newest: Duration) -> io::Result<bool> {
    let started = Instant::now();
    let probe = File::open(probe)?;
    loop {
        let is_last_try = started.elapsed() > LONGEST_TICK;
        probe.set_modified(SystemTime::now())?;
        let is_later = Stamp::of(&probe.metadata()?).changed > newest;
        if is_later || is_last_try {
            return Ok(is_later);
        }
        thread::sleep(Duration::from_micros(200));
    }
}
