//! Everything that connects the runner to one shell, and the loop that waits on all of it.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::time::Instant;

use nix::poll::{PollFd, PollFlags};

use nix::unistd::Pid;

use super::End;
use super::language::Statuses;
use super::pipes::{Inlet, Outlet};
use super::vigil::Vigil;
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::os::interrupt::{self, Level};

pub(super) enum Message {
    Statuses(Statuses),
    /// The command has started this job.
    Job(Pid),
    Answer(Vec<u8>),
}

impl Message {
    fn parse(part: &[u8]) -> Option<Self> {
        let (kind, text) = part.split_first()?;
        let mut numbers = text
            .split(|byte| !byte.is_ascii_digit())
            .filter_map(|digits| str::from_utf8(digits).ok()?.parse::<i32>().ok());
        let status = |number| u8::try_from(number).unwrap_or(u8::MAX);
        match kind {
            1 => Some(Self::Statuses(Statuses {
                status: status(numbers.next()?),
                stages: numbers.map(status).collect(),
            })),
            2 => Some(Self::Answer(text.to_vec())),
            3 => Some(Self::Job(Pid::from_raw(numbers.next()?))),
            _ => None,
        }
    }
}

/// A FIFO that a command can write to, apart from the shell's output.
pub struct Tap {
    pub path: PathBuf,
    pub received: Vec<u8>,
    pub(super) inlet: Inlet,
    /// Keeps the FIFO from ending before its writer has opened it.
    pub(super) placeholder: Option<File>,
}

impl Tap {
    pub fn has_ended(&self) -> bool {
        self.inlet.file.is_none()
    }
}

pub(super) struct Wires {
    pub script: Outlet,
    pub keyboard: Outlet,
    pub reports: Inlet,
    pub stdout: Inlet,
    pub screen: Inlet,
    pub taps: Vec<Tap>,
    /// Ends when the shell does.
    pub lifeline: PipeReader,
    /// The user's own input, while it is passed on to `keyboard`.
    pub relayed: Option<File>,
    /// Then what comes through the pipe needs the line ends that the shell's terminal gives the rest.
    pub shows_on_raw_terminal: bool,
    pub yields_to: Level,
    pub vigil: Vigil,
    pub output: Vec<u8>,
    pub messages: VecDeque<Message>,
    pub unparsed: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Source {
    Reports,
    Output,
    Tap(usize),
    Relayed,
    Backlog,
    Lifeline,
    Interrupt,
}

impl Wires {
    /// Moves bytes until `is_done` gives a value. `End::Exited` comes without the shell's status.
    pub fn pump<T>(
        &mut self,
        deadline: Instant,
        mut is_done: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, End> {
        let mut end = None;
        loop {
            let found = is_done(self);
            self.script.flush();
            self.keyboard.flush();
            if self.output.len() > OUTPUT_BYTES {
                return Err(End::TooMuchOutput);
            }
            if let Some(result) = found.map(Ok).or(end.map(Err)) {
                return result;
            }
            for source in self.ready(deadline) {
                end = self.serve(source).or(end);
            }
            end = end.or((Instant::now() >= deadline).then_some(End::TimedOut));
        }
    }

    fn ready(&mut self, deadline: Instant) -> Vec<Source> {
        fn descriptor(file: Option<&File>) -> Option<BorrowedFd<'_>> {
            file.map(AsFd::as_fd)
        }
        let fixed = [
            (Source::Reports, descriptor(self.reports.file.as_ref())),
            (Source::Output, descriptor(self.stdout.file.as_ref())),
            (Source::Output, descriptor(self.screen.file.as_ref())),
            (Source::Relayed, descriptor(self.relayed.as_ref())),
            (Source::Backlog, descriptor(self.script.backlog())),
            (Source::Backlog, descriptor(self.keyboard.backlog())),
            (Source::Lifeline, Some(self.lifeline.as_fd())),
            (Source::Interrupt, interrupt::descriptor(self.yields_to)),
        ];
        let taps = self
            .taps
            .iter()
            .enumerate()
            .map(|(index, tap)| (Source::Tap(index), descriptor(tap.inlet.file.as_ref())));
        let watch = |(source, descriptor): (Source, Option<_>)| {
            let flags = if matches!(source, Source::Backlog) {
                PollFlags::POLLOUT
            } else {
                PollFlags::POLLIN
            };
            Some((source, PollFd::new(descriptor?, flags)))
        };
        let (mut sources, mut watched): (Vec<_>, Vec<_>) =
            fixed.into_iter().chain(taps).filter_map(watch).unzip();
        // After EINTR nothing is ready, and the caller comes back.
        self.vigil.wait(&mut watched, deadline);
        let mut results = watched.iter();
        sources.retain(|_| results.next().is_some_and(|it| it.any() != Some(false)));
        sources
    }

    fn serve(&mut self, source: Source) -> Option<End> {
        match source {
            Source::Reports => self.read_reports(),
            Source::Output => self.drain_output(),
            Source::Tap(index) => self.drain_tap(index),
            Source::Relayed => self.relay(),
            Source::Backlog => {}
            Source::Lifeline => {
                self.read_reports();
                return Some(End::Exited(0));
            }
            Source::Interrupt => return Some(End::Interrupted),
        }
        None
    }

    pub fn drain_output(&mut self) {
        let start = self.output.len();
        self.stdout.drain(&mut self.output);
        if self.shows_on_raw_terminal {
            let piped = self.output.split_off(start);
            self.output.extend(
                piped
                    .split(|byte| *byte == b'\n')
                    .collect::<Vec<_>>()
                    .join(&b"\r\n"[..]),
            );
        }
        self.screen.drain(&mut self.output);
    }

    /// A server may log without end, so a tap keeps only the newest part of too much.
    pub fn drain_tap(&mut self, index: usize) {
        let Tap {
            inlet, received, ..
        } = &mut self.taps[index];
        inlet.drain(received);
        if received.len() > OUTPUT_BYTES {
            received.drain(..OUTPUT_BYTES / 2);
        }
    }

    /// Each message stands between NULs, because bash may first flush text that it failed to write elsewhere.
    fn read_reports(&mut self) {
        let known = self.unparsed.len();
        self.reports.drain(&mut self.unparsed);
        let Some(last_nul) = memchr::memrchr(0, &self.unparsed[known..]) else {
            return;
        };
        let complete = known + last_nul;
        let parts = self.unparsed[..complete].split(|byte| *byte == 0);
        self.messages.extend(parts.filter_map(Message::parse));
        self.unparsed.drain(..complete);
    }

    fn relay(&mut self) {
        let mut chunk = [0; 4096];
        match self.relayed.as_mut().map(|input| input.read(&mut chunk)) {
            Some(Ok(count @ 1..)) => self.keyboard.push(&chunk[..count]),
            _ => {
                self.relayed = None;
                self.keyboard.push(b"\nexit\n");
            }
        }
    }
}
