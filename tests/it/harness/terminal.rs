//! The binary on a real pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::wait::WaitStatus;
use rexpect::process::PtyProcess;

use super::{PATIENCE, forking};

pub struct Terminal {
    process: PtyProcess,
    master: File,
    screen: Vec<u8>,
    /// Where the next expected text can start.
    cursor: usize,
}

/// Tests that were started in the background would pass on an ignored SIGINT.
#[allow(unsafe_code)]
fn heed_ctrl_c(command: &mut Command) {
    // SAFETY: the closure makes one system call, which installs no handler.
    unsafe { command.pre_exec(|| Ok(signal(Signal::SIGINT, SigHandler::SigDfl).map(drop)?)) };
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        command.stdin(Stdio::inherit()).env("TERM", "xterm");
        heed_ctrl_c(&mut command);
        // The fork returns before its exec, so it must be alone until then.
        forking(|| {
            let mut process = PtyProcess::new(command).unwrap();
            process.set_kill_timeout(Some(1000));
            let mut terminal = Self {
                master: process.get_file_handle().unwrap(),
                process,
                screen: vec![],
                cursor: 0,
            };
            terminal.read();
            terminal
        })
    }

    /// Whether the program still has the terminal.
    fn read(&mut self) -> bool {
        let mut chunk = [0; 4096];
        let limit = u16::try_from(PATIENCE.as_millis()).unwrap_or(u16::MAX);
        let ready = poll(
            &mut [PollFd::new(self.master.as_fd(), PollFlags::POLLIN)],
            limit,
        );
        assert_ne!(ready, Ok(0), "nothing more came after:\n{}", self.screen());
        let count = self.master.read(&mut chunk).unwrap_or(0);
        self.screen.extend(&chunk[..count]);
        count > 0
    }

    pub fn screen(&self) -> String {
        String::from_utf8_lossy(&self.screen).into_owned()
    }

    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        let started = Instant::now();
        loop {
            if let Some(at) = memchr::memmem::find(&self.screen[self.cursor..], text.as_bytes()) {
                self.cursor += at + text.len();
                return self;
            }
            assert!(
                self.read() && started.elapsed() < PATIENCE,
                "expected {text:?} in:\n{}",
                self.screen()
            );
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        self.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn exits(&mut self, expected: i32) -> &mut Self {
        while self.read() {}
        let status = self.process.wait().unwrap();
        assert!(
            matches!(status, WaitStatus::Exited(_, it) if it == expected),
            "{status:?} after:\n{}",
            self.screen()
        );
        self
    }
}
