//! The shell's process and everything that connects the runner to it, with the loop that waits on
//! all of that. It moves bytes, and knows no shell code.

use std::fs::File;
use std::io::Read;
use std::os::fd::AsFd;
use std::time::Instant;

use bstr::ByteSlice;

use super::End;
use super::messages::Inbox;
use super::pipes::{Capture, ReadEnd, WriteEnd};
use super::poller::Poller;
use crate::diagnostic::limits::OUTPUT_BYTES;
use crate::os::interrupt::{self, Interrupt};
use crate::os::session::Session;
use crate::os::wait::Watch;

/// The runner's ends of what every shell has.
pub(super) struct Ends {
    pub script: WriteEnd,
    pub reports: ReadEnd,
    /// Standard error too.
    pub stdout: ReadEnd,
    /// What commands print on the shell's terminal.
    pub screen: ReadEnd,
}

pub(super) struct ShellIo {
    pub session: Session,
    pub script: WriteEnd,
    /// The input of the current command, if it has any.
    pub keyboard: WriteEnd,
    pub captures: Vec<Capture>,
    /// The user's own input, while it is passed on to `keyboard`.
    pub relayed: Option<File>,
    /// Then what comes through the pipe needs the line ends that a terminal gives the rest.
    pub shows_on_raw_terminal: bool,
    pub yields_to: Interrupt,
    pub output: Vec<u8>,
    pub inbox: Inbox,
    reports: ReadEnd,
    stdout: ReadEnd,
    screen: ReadEnd,
    poller: Poller,
}

#[derive(Clone, Copy)]
enum Source {
    Reports,
    Output,
    Capture(usize),
    Relayed,
    Backlog,
    Exit,
    Interrupt,
}

impl ShellIo {
    pub(crate) fn new(session: Session, ends: Ends, yields_to: Interrupt) -> Self {
        Self {
            session,
            script: ends.script,
            keyboard: WriteEnd::default(),
            captures: Vec::new(),
            relayed: None,
            shows_on_raw_terminal: false,
            yields_to,
            output: Vec::new(),
            inbox: Inbox::default(),
            reports: ends.reports,
            stdout: ends.stdout,
            screen: ends.screen,
            poller: Poller::new(),
        }
    }

    /// Moves bytes until `is_done` gives a value, or something ends the wait.
    pub(crate) fn pump<T>(
        &mut self,
        deadline: Instant,
        mut is_done: impl FnMut(&mut Self) -> Option<T>,
    ) -> Result<T, End> {
        let mut end = self.session.status().map(End::Exited);
        loop {
            let found = is_done(self);
            self.script.flush();
            self.keyboard.flush();
            if self.output.len() > OUTPUT_BYTES {
                return Err(End::TooMuchOutput);
            }
            if let Some(value) = found {
                return Ok(value);
            }
            match end {
                Some(End::Exited(_)) => return Err(End::Exited(self.session.reap())),
                Some(end) => return Err(end),
                None => {}
            }
            for source in self.wait(deadline) {
                end = self.serve(source).or(end);
            }
            if end.is_none() && Instant::now() >= deadline {
                end = Some(End::TimedOut);
            }
        }
    }

    /// The sources that are ready.
    fn wait(&mut self, deadline: Instant) -> Vec<Source> {
        let mut descriptors = vec![
            (Source::Reports, self.reports.descriptor()),
            (Source::Output, self.stdout.descriptor()),
            (Source::Output, self.screen.descriptor()),
            (Source::Relayed, self.relayed.as_ref().map(AsFd::as_fd)),
            (Source::Backlog, self.script.backlog()),
            (Source::Backlog, self.keyboard.backlog()),
            (Source::Exit, self.session.exit_descriptor()),
            (Source::Interrupt, interrupt::descriptor(self.yields_to)),
        ];
        for (index, capture) in self.captures.iter().enumerate() {
            descriptors.push((Source::Capture(index), capture.descriptor()));
        }
        let mut sources = Vec::new();
        let mut watches = Vec::new();
        for (source, descriptor) in descriptors {
            let Some(descriptor) = descriptor else {
                continue;
            };
            sources.push(source);
            watches.push(match source {
                Source::Backlog => Watch::write(descriptor),
                _ => Watch::read(descriptor),
            });
        }
        self.poller.wait(&mut watches, deadline);
        let results = sources.into_iter().zip(watches);
        let ready = results.filter(|(_, watch)| watch.is_ready);
        ready.map(|(source, _)| source).collect()
    }

    fn serve(&mut self, source: Source) -> Option<End> {
        match source {
            Source::Reports => self.drain_reports(),
            Source::Output => self.drain_output(),
            Source::Capture(index) => self.captures[index].drain(),
            Source::Relayed => self.relay(),
            Source::Backlog => {}
            Source::Exit => {
                self.drain_reports();
                // It is reaped, for its real status, only if nothing that it sent ends the wait.
                return Some(End::Exited(0));
            }
            Source::Interrupt => return Some(End::Interrupted),
        }
        None
    }

    fn drain_reports(&mut self) {
        let mut bytes = Vec::new();
        self.reports.drain(&mut bytes);
        self.inbox.receive(&bytes);
    }

    pub(crate) fn drain_output(&mut self) {
        let start = self.output.len();
        self.stdout.drain(&mut self.output);
        if self.shows_on_raw_terminal {
            let piped = self.output.split_off(start);
            self.output.extend(piped.replace("\n", "\r\n"));
        }
        self.screen.drain(&mut self.output);
    }

    fn relay(&mut self) {
        let mut chunk = [0; 4096];
        match self.relayed.as_mut().map(|input| input.read(&mut chunk)) {
            Some(Ok(count @ 1..)) => self.keyboard.push(&chunk[..count]),
            _ => {
                self.relayed = None;
                self.keyboard.push("\nexit\n");
            }
        }
    }
}
