//! Hands a document's shell to the user, for `--debug-shell`.

use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use super::Redirect;
use super::connection::Connection;
use super::messages::Message;
use crate::os::terminal::RawMode;

const PROMPT: &str = include_str!("../../shims/debug.sh");
const UNLIMITED: Duration = Duration::from_secs(365 * 24 * 3600);

pub(super) fn interact(connection: &mut Connection, screen: &mut dyn Write) -> io::Result<()> {
    let on_terminal = io::stdin().is_terminal() && connection.io.session.terminal().is_some();
    let redirect = if on_terminal {
        Redirect::Terminal
    } else {
        Redirect::Piped
    };
    let redirections = connection.connect(redirect)?;
    let prompt = connection
        .dialect
        .reported(PROMPT.as_bytes(), &redirections, false);
    let io = &mut connection.io;
    io.relayed = Some(io::stdin().as_fd().try_clone_to_owned()?.into());
    io.shows_on_raw_terminal = on_terminal;
    io.script.push(&prompt);
    let raw_mode = on_terminal.then(RawMode::enter);
    let mut has_left = false;
    let result = io.pump(Instant::now() + UNLIMITED, |io| {
        io.drain_output();
        let _ = screen.write_all(&std::mem::take(&mut io.output));
        let _ = screen.flush();
        while let Some(message) = io.inbox.pop() {
            match message {
                Message::Reply(_) => has_left = true,
                Message::Statuses(_) if has_left => return Some(()),
                // Ctrl-C and some errors throw the shell out of the prompt's loop.
                Message::Statuses(_) => io.script.push(&prompt),
                Message::Job(_) => {}
            }
        }
        None
    });
    drop(raw_mode);
    io.relayed = None;
    io.shows_on_raw_terminal = false;
    if let Err(end) = result {
        connection.recover(end);
    }
    connection.end_command();
    Ok(())
}
