//! Programs that run beside the shell, each with an output of its own.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use nix::unistd::Pid;

use super::pipes::{self, Inlet};
use super::{End, Shell, Tap, processes};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TapId(usize);

impl Shell {
    pub fn new_fifo(&mut self) -> io::Result<(PathBuf, File)> {
        self.fifos_made += 1;
        let path = self.private.join(format!("fifo-{}", self.fifos_made));
        pipes::fifo(&path).map(|file| (path, file))
    }

    pub fn new_tap(&mut self) -> io::Result<TapId> {
        let (path, placeholder) = self.new_fifo()?;
        let inlet = Inlet::new(Some(pipes::reading_end(&path)?));
        self.wires.taps.push(Tap {
            path,
            received: Vec::new(),
            inlet,
            placeholder: Some(placeholder),
        });
        Ok(TapId(self.wires.taps.len() - 1))
    }

    pub fn tap(&mut self, tap: TapId) -> &mut Tap {
        self.wires.drain_tap(tap.0);
        &mut self.wires.taps[tap.0]
    }

    /// Waits until the tap, which its writer must have opened, has what `is_enough` wants or has ended.
    pub fn await_tap(
        &mut self,
        tap: TapId,
        timeout: Duration,
        mut is_enough: impl FnMut(&[u8]) -> bool,
    ) -> Result<bool, End> {
        self.wires.taps[tap.0].placeholder = None;
        let result = self.wires.pump(Instant::now() + timeout, |wires| {
            let tap = &wires.taps[tap.0];
            if is_enough(&tap.received) {
                Some(true)
            } else {
                tap.has_ended().then_some(false)
            }
        });
        result.map_err(|end| self.recover(end))
    }

    pub fn stop_background(&mut self, spared: Option<i32>) {
        processes::stop_descendants(self.pid, spared.map(Pid::from_raw));
    }

    /// What has been printed since the last command ended.
    pub fn background_output(&mut self) -> Vec<u8> {
        self.take_output()
    }
}
