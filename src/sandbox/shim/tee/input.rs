//! Finds out what a recorded command read, and takes no more from its input than the command does.

use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt};
use std::process::Command;

use super::relay::{self, Relay};
use super::shared::{self, SharedPipe};
use super::standard_input;
use crate::mock::effects::Input;

pub(crate) enum InputWatch {
    /// A terminal or a device, whose input is not recorded.
    Blind,
    /// The command shares this file's offset, unless it opens the file anew, as `/dev/stdin`.
    File {
        file: File,
        start: u64,
        limit: usize,
        openings: Openings,
    },
    Pipe(Relay),
    SharedPipe(SharedPipe),
}

impl InputWatch {
    /// Of a longer input, only a little more than `limit` bytes are kept.
    pub(crate) fn start(command: &mut Command, limit: usize) -> io::Result<Self> {
        let mut file = standard_input()?;
        let kind = file.metadata()?.file_type();
        if kind.is_file() {
            let start = file.stream_position()?;
            let openings = Openings::watch();
            return Ok(Self::File {
                file,
                start,
                limit,
                openings,
            });
        }
        if !kind.is_fifo() {
            return Ok(Self::Blind);
        }
        #[cfg(target_os = "linux")]
        if super::peek::is_possible() {
            return Relay::start(file, command, limit, super::peek::fill).map(Self::Pipe);
        }
        if shared::is_shared() {
            return SharedPipe::watch(file).map(Self::SharedPipe);
        }
        Relay::start(file, command, limit, relay::copy).map(Self::Pipe)
    }

    /// Whether the input is a file that only its owner can read. A here-document has no name.
    pub(crate) fn is_private_file(&self) -> bool {
        let Self::File { file, .. } = self else {
            return false;
        };
        file.metadata()
            .is_ok_and(|file| file.mode() & 0o044 == 0 && file.nlink() > 0)
    }

    /// What the command read, once it has ended. Nothing, if it has left its input alone.
    pub(crate) fn finish(self) -> io::Result<Option<Input<Vec<u8>>>> {
        let (text, is_whole) = match self {
            Self::Blind => return Ok(None),
            Self::File {
                mut file,
                start,
                limit,
                openings,
            } => {
                let length = file.metadata()?.len();
                let mut end = file.stream_position()?.min(length);
                if end == start && openings.has_any() {
                    end = length;
                }
                let mut bytes = vec![0; end.saturating_sub(start).min(limit as u64 + 1) as usize];
                file.read_exact_at(&mut bytes, start)?;
                // In a loop's last turn, the end of the file is not the command's doing.
                let is_whole = end == length && (end > start || length == 0);
                (bytes, is_whole)
            }
            Self::Pipe(relay) => relay.finish()?,
            Self::SharedPipe(pipe) => return pipe.check_unread().map(|()| None),
        };
        Ok((is_whole || !text.is_empty()).then_some(Input { text, is_whole }))
    }
}

/// Tells whether standard input's file has been opened again. Only Linux does that for `/dev/stdin`.
pub(crate) struct Openings(#[cfg(target_os = "linux")] nix::Result<nix::sys::inotify::Inotify>);

#[cfg(target_os = "linux")]
impl Openings {
    fn watch() -> Self {
        use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};
        let watcher = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC);
        Self(watcher.and_then(|watcher| {
            watcher.add_watch("/proc/self/fd/0", AddWatchFlags::IN_OPEN)?;
            Ok(watcher)
        }))
    }

    /// Where that cannot be told, a replay had better check the input.
    fn has_any(&self) -> bool {
        self.0
            .as_ref()
            .map_or(true, |watcher| watcher.read_events().is_ok())
    }
}

#[cfg(not(target_os = "linux"))]
impl Openings {
    fn watch() -> Self {
        Self()
    }

    fn has_any(&self) -> bool {
        false
    }
}
