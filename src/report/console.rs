//! Standard output and standard error.

use std::io::{self, Write};
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};

use super::style::{self, FAILURE, WARNING, paint, visible};
use crate::diagnostic::Diagnostic;
use crate::settings::values::Color;

static FAILED_WRITE: OnceLock<io::Error> = OnceLock::new();

pub fn set_color(color: Color) {
    match color {
        Color::Auto => ColorChoice::Auto,
        Color::Always => ColorChoice::Always,
        Color::Never => ColorChoice::Never,
    }
    .write_global();
}

fn adapted(text: &str, choice: ColorChoice) -> String {
    if choice == ColorChoice::Never && text.contains('\x1b') {
        style::plain(text)
    } else {
        text.to_owned()
    }
}

/// A reader that has left, as `head` does, changes nothing: the run goes on, and cleans up.
fn out_bytes(bytes: &[u8]) {
    match io::stdout()
        .write_all(bytes)
        .and_then(|()| io::stdout().flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(FAILED_WRITE.set(error)),
        _ => {}
    }
}

pub fn out(text: &str) {
    if !text.is_empty() {
        out_bytes(adapted(text, AutoStream::choice(&io::stdout())).as_bytes());
    }
}

pub fn err_bytes(bytes: &[u8]) {
    let _ = io::stderr().write_all(bytes);
}

pub fn err(text: &str) {
    err_bytes(adapted(text, AutoStream::choice(&io::stderr())).as_bytes());
}

pub fn warn(text: &str) {
    err(&format!(
        "{} {}\n",
        paint(WARNING, "warning:"),
        visible(text)
    ));
}

pub fn errors(errors: &[Diagnostic]) {
    for Diagnostic { place, message } in errors {
        let place = place
            .as_ref()
            .map(|(path, line)| format!("{}:{line}: ", style::path(path)))
            .unwrap_or_default();
        err(&format!(
            "{} {place}{}\n",
            paint(FAILURE, "error:"),
            visible(message.chars().take(2000).collect::<String>())
        ));
    }
}

/// Set once something could not be written to standard output.
pub fn failed_write() -> Option<Diagnostic> {
    FAILED_WRITE
        .get()
        .map(|cause| Diagnostic::new(format_args!("cannot write to standard output: {cause}")))
}
