//! What changes whenever a file does.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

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
