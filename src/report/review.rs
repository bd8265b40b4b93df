//! Asks about each change of `--review`.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use super::style::{STRONG, paint};
use super::{console, failure};
use crate::os::interrupt;
use crate::run::event::StepResult;
use crate::shell::RawMode;

const CONTROL_C: u8 = 3;
const CONTROL_D: u8 = 4;

#[derive(Default)]
pub struct Reviewer {
    has_quit: bool,
}

/// Unbuffered, so that waiting for the descriptor is waiting for the next byte.
fn next_byte() -> Option<u8> {
    let mut byte = [0];
    let is_read = interrupt::wait_for(io::stdin().as_fd())
        && nix::unistd::read(io::stdin(), &mut byte) == Ok(1);
    is_read.then_some(byte[0])
}

/// A key on a terminal, and elsewhere the first letter of a line.
fn next_answer() -> Option<u8> {
    let first = next_byte()?;
    if !io::stdin().is_terminal() && first != b'\n' {
        while next_byte().is_some_and(|byte| byte != b'\n') {}
    }
    Some(first.to_ascii_lowercase())
}

impl Reviewer {
    /// Says why a failure whose exit status differs is not offered.
    pub fn passes_over(&self, step: &StepResult) {
        if !self.has_quit {
            console::err(&format!(
                "\n{}: not offered, because the exit status differs; add --update-status to review that too\n",
                failure::place(step)
            ));
        }
    }

    pub fn accepts(&mut self, step: &StepResult) -> bool {
        if self.has_quit || interrupt::happened() {
            return false;
        }
        console::err(&format!("\n{}\n", failure::render(step)));
        let raw_mode = RawMode::enter();
        console::err(&paint(
            STRONG,
            "Write this change? [a]ccept, [r]eject, [s]kip, [q]uit: ",
        ));
        let word = loop {
            match next_answer() {
                Some(b'a' | b'y') => break "accepted",
                Some(b'r' | b'n') => break "rejected",
                Some(b's') => break "skipped",
                Some(CONTROL_C) => drop(nix::sys::signal::raise(nix::sys::signal::Signal::SIGINT)),
                Some(b'q' | CONTROL_D) | None => break "quit",
                Some(_) => {}
            }
        };
        drop(raw_mode);
        console::err(&format!("{word}\n"));
        self.has_quit = word == "quit";
        word == "accepted"
    }
}
