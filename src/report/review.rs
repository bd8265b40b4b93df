//! Asks about each change of `--review`, on standard error and standard input.

use std::io::{self, IsTerminal};
use std::os::fd::AsFd;

use nix::sys::signal::{Signal, raise};

use super::style::{STRONG, paint};
use super::{console, failure};
use crate::document::Markup;
use crate::os::interrupt;
use crate::os::terminal::RawMode;
use crate::run::StepResult;

const QUESTION: &str = "Write this change? [a]ccept, [r]eject, [s]kip, [q]uit: ";
const CONTROL_C: u8 = 3;
const CONTROL_D: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Decision {
    Accept,
    Reject,
    Skip,
    Quit,
}

impl Decision {
    fn echo(self) -> &'static str {
        match self {
            Self::Accept => "accepted\n",
            Self::Reject => "rejected\n",
            Self::Skip => "skipped\n",
            Self::Quit => "quit\n",
        }
    }
}

#[derive(Default)]
pub(crate) struct Reviewer {
    has_quit: bool,
}

impl Reviewer {
    pub(crate) fn accepts(&mut self, step: &StepResult, markup: Markup) -> bool {
        if self.has_quit || interrupt::happened() {
            return false;
        }
        console::err(&format!("\n{}\n", failure::render(step, markup)));
        let decision = ask();
        console::err(decision.echo());
        self.has_quit = decision == Decision::Quit;
        decision == Decision::Accept
    }

    /// Says why a failure whose exit status differs is not offered.
    pub(crate) fn passes_over(&self, step: &StepResult) {
        if !self.has_quit {
            console::err(&format!(
                "\n{}: not offered, because the exit status differs; add --update-status to review that too\n",
                failure::place(step)
            ));
        }
    }
}

fn ask() -> Decision {
    let _raw_mode = RawMode::enter();
    console::err(&paint(STRONG, QUESTION));
    loop {
        match next_answer() {
            Some(b'a' | b'y') => return Decision::Accept,
            Some(b'r' | b'n') => return Decision::Reject,
            Some(b's') => return Decision::Skip,
            Some(b'q' | CONTROL_D) | None => return Decision::Quit,
            Some(CONTROL_C) => {
                // A raw terminal sends the key instead of the signal.
                let _ = raise(Signal::SIGINT);
            }
            Some(_) => {}
        }
    }
}

/// A key on a terminal, and elsewhere the first letter of a line.
fn next_answer() -> Option<u8> {
    let first = next_byte()?;
    if !io::stdin().is_terminal() && first != b'\n' {
        while next_byte().is_some_and(|byte| byte != b'\n') {}
    }
    Some(first.to_ascii_lowercase())
}

/// Unbuffered, so that waiting for the descriptor is waiting for the next byte.
fn next_byte() -> Option<u8> {
    if !interrupt::wait_for(io::stdin().as_fd()) {
        return None;
    }
    let mut byte = [0];
    match nix::unistd::read(io::stdin(), &mut byte) {
        Ok(1) => Some(byte[0]),
        _ => None,
    }
}
