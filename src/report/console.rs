//! Standard output and standard error, with colours only where they are wanted.

use std::io::{self, Write};
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

use super::github;
use super::style::{self, FAILURE, WARNING, paint, visible};
use crate::diagnostic::Diagnostic;
use crate::settings::Settings;
use crate::settings::values::Color;

const LONGEST_MESSAGE: usize = 2000;

static FAILED_WRITE: OnceLock<io::Error> = OnceLock::new();

pub(crate) fn set_color(color: Color) {
    let choice = match color {
        Color::Auto => ColorChoice::Auto,
        Color::Always => ColorChoice::Always,
        Color::Never => ColorChoice::Never,
    };
    choice.write_global();
}

fn adapted(text: &str, choice: ColorChoice) -> String {
    if choice == ColorChoice::Never && text.contains('\x1b') {
        style::plain(text)
    } else {
        text.to_owned()
    }
}

pub(crate) fn out(text: &str) {
    if text.is_empty() {
        return;
    }
    let mut stdout = io::stdout();
    let text = adapted(text, AutoStream::choice(&stdout));
    let written = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
    // A reader that has left, as `head` does, changes nothing: the run goes on, and cleans up.
    if let Err(error) = written
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        FAILED_WRITE.get_or_init(|| error);
    }
}

pub(crate) fn err_bytes(bytes: &[u8]) {
    // There is nowhere left to report this failure.
    let _ = io::stderr().write_all(bytes);
}

pub(crate) fn err(text: &str) {
    err_bytes(adapted(text, AutoStream::choice(&io::stderr())).as_bytes());
}

pub(crate) fn warn(text: &str) {
    err(&format!(
        "{} {}\n",
        paint(WARNING, "warning:"),
        visible(text)
    ));
}

/// One line, such as `doc.md:3: what is wrong`.
pub(super) fn placed(diagnostic: &Diagnostic) -> String {
    let place = match &diagnostic.place {
        Some((path, line)) => format!("{}:{line}: ", style::path(path)),
        None => String::new(),
    };
    let message: String = diagnostic.message.chars().take(LONGEST_MESSAGE).collect();
    place + &visible(message)
}

pub(super) fn worded(colour: Style, label: &str, diagnostic: &Diagnostic) -> String {
    format!("{} {}", paint(colour, label), placed(diagnostic))
}

/// An error may quote a setting, and comes before any run has a masker.
pub(crate) fn masked(mut errors: Vec<Diagnostic>, settings: &Settings) -> Vec<Diagnostic> {
    let masker = settings.sandbox.masker(Vec::new());
    for error in &mut errors {
        masker.mask_text(&mut error.message);
    }
    errors
}

pub(crate) fn errors(errors: &[Diagnostic]) {
    for error in masked(errors.to_vec(), &Settings::default()) {
        // GitHub's runner reads commands on standard error too.
        err(&github::inert(&(worded(FAILURE, "error:", &error) + "\n")));
    }
}

/// Set once something could not be written to standard output.
pub(crate) fn failed_write() -> Option<Diagnostic> {
    let cause = FAILED_WRITE.get()?;
    Some(Diagnostic::new(format_args!(
        "cannot write to standard output: {cause}"
    )))
}
