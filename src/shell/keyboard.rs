//! A command's input and output, when they are not the usual ones.

use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use nix::sys::termios::{self, FlushArg, SetArg, Termios};

use super::language::{self, quoted_path};
use super::pipes::Outlet;
use super::wires::Message;
use super::{Conversation, Family, Shell, ShellError, Wiring};

const DEBUG_PROMPT: &str = include_str!("../../shims/debug.sh");
const UNLIMITED: Duration = Duration::from_secs(365 * 24 * 3600);

/// The user's terminal passes on every key as it is typed, while this lives.
pub struct RawMode(Termios);

impl RawMode {
    pub fn enter() -> Option<Self> {
        let before = termios::tcgetattr(io::stdin()).ok()?;
        let mut raw = before.clone();
        termios::cfmakeraw(&mut raw);
        termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &raw)
            .ok()
            .map(|()| Self(before))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &self.0);
    }
}

impl Shell {
    pub(super) fn redirections(&mut self, wiring: Wiring) -> io::Result<Vec<u8>> {
        let words = match wiring {
            Wiring::Merged => Vec::new(),
            Wiring::OnlyStdout | Wiring::OnlyStderr => {
                let tap = self.unchecked_stream.map_or_else(|| self.new_tap(), Ok)?;
                self.unchecked_stream = Some(tap);
                [
                    if wiring == Wiring::OnlyStdout {
                        &b"2>>"[..]
                    } else {
                        b">>"
                    },
                    &quoted_path(&self.tap(tap).path),
                ]
                .concat()
            }
            Wiring::Terminal => {
                let terminal = self
                    .terminal
                    .as_ref()
                    .ok_or_else(|| io::Error::other("the shell has no terminal"))?;
                self.wires.keyboard = Outlet::new(Some(terminal.master.try_clone()?));
                return Ok([b"0<>", &quoted_path(&terminal.path)[..], b" >&0 2>&0"].concat());
            }
            Wiring::Piped => {
                let (path, file) = self.new_fifo()?;
                self.wires.keyboard = Outlet::new(Some(file));
                return Ok([b"<", &quoted_path(&path)[..]].concat());
            }
        };
        // The input of zsh is its script.
        Ok(if self.family == Family::Zsh {
            [&words[..], b" </dev/null"].concat()
        } else {
            words
        })
    }

    /// Forgets the answers of a block, and returns the prompt that never came.
    pub fn end_conversation(&mut self) -> Option<String> {
        if let Some(terminal) = &self.terminal {
            let _ = termios::tcflush(&terminal.slave, FlushArg::TCIFLUSH);
        }
        std::mem::take(&mut self.conversation)
            .awaited()
            .map(str::to_owned)
    }

    /// Hands the shell to the user until they leave it.
    pub fn interact(&mut self, screen: &mut dyn Write) -> Result<(), ShellError> {
        let on_terminal = io::stdin().is_terminal() && self.terminal.is_some();
        let redirections = self.redirections(if on_terminal {
            Wiring::Terminal
        } else {
            Wiring::Piped
        })?;
        self.conversation = Conversation::default();
        self.wires.relayed = Some(io::stdin().as_fd().try_clone_to_owned()?.into());
        let prompt = language::redirected(DEBUG_PROMPT.as_bytes(), &redirections);
        let prompt = [
            &prompt[..],
            b"\n",
            self.dialect.separator(),
            self.dialect.status_line(false).as_bytes(),
        ]
        .concat();
        self.wires.script.push(&prompt);
        let raw_mode = on_terminal.then(RawMode::enter);
        self.wires.shows_on_raw_terminal = on_terminal;
        let mut has_left = false;
        let result = self.wires.pump(Instant::now() + UNLIMITED, |wires| {
            wires.drain_output();
            let _ = screen
                .write_all(&std::mem::take(&mut wires.output))
                .and_then(|()| screen.flush());
            while let Some(message) = wires.messages.pop_front() {
                match message {
                    Message::Job(_) => {}
                    Message::Answer(_) => has_left = true,
                    Message::Statuses(_) if has_left => return Some(()),
                    // Ctrl-C and some errors throw the shell out of the prompt's loop.
                    Message::Statuses(_) => wires.script.push(&prompt),
                }
            }
            None
        });
        drop(raw_mode);
        (self.wires.relayed, self.wires.shows_on_raw_terminal) = (None, false);
        self.end_conversation();
        if let Err(end) = result {
            self.recover(end);
        }
        Ok(())
    }
}
