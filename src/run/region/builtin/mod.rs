//! The actions that we ship. Each is one function and one row of [`ACTIONS`].
//!
//! An action reads its region and the file system. What needs the shell, it returns as an
//! [`Effect`].

mod packages;
mod places;
mod repo;
mod shell;
mod workspace;

use std::path::PathBuf;

use bstr::ByteSlice;
pub(super) use places::Places;
pub(super) use shell::compare_output;

use super::ActionError;
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::Region;
use crate::syntax::script::Command;

/// What is left to do, because it needs the document's shell.
pub(super) enum Effect {
    Done,
    Log(String),
    Run(Script),
    ExpectOutput(String),
    StartServer(Script),
    AwaitServer(Vec<String>),
    StopServer,
    Enter(PathBuf),
    JavaScript,
    RunDocumentsIn(PathBuf),
}

pub(super) struct Script {
    pub(super) commands: Vec<Command>,
    pub(super) allows_error: bool,
    /// The rows of prompts and answers, if the commands take input.
    pub(super) table: Option<Vec<Vec<String>>>,
}

type Outcome = Result<Effect, ActionError>;
type Builtin = fn(&Region, &Places) -> Outcome;

pub(super) const SERVER: &str = "shell/server";

/// These are carried out in `shims/host.mjs`.
const JAVASCRIPT: [&str; 4] = [
    "javascript/runnable",
    "javascript/non-runnable",
    "action/name-full",
    "action/name-short",
];

#[rustfmt::skip]
static ACTIONS: &[(&str, Builtin)] = &[
    ("test", log_text),
    ("shell/command", shell::command),
    ("shell/command-output", shell::command_output),
    ("shell/command-with-input", shell::command_with_input),
    (SERVER, shell::server),
    ("shell/server-output", shell::server_output),
    ("shell/stop-server", shell::stop_server),
    ("workspace/new-file", workspace::new_file),
    ("workspace/empty-file", workspace::empty_file),
    ("workspace/append-file", workspace::append_file),
    ("workspace/additional-file-content", workspace::append_file),
    ("workspace/new-directory", workspace::new_directory),
    ("workspace/existing-directory", workspace::existing_directory),
    ("workspace/existing-file", workspace::existing_file),
    ("workspace/existing-file-with-content", workspace::existing_file_with_content),
    ("workspace/copy-file", workspace::copy_file),
    ("workspace/compare-files", workspace::compare_files),
    ("workspace/working-dir", workspace::working_dir),
    ("extension/runnable-region", workspace::runnable_region),
    ("extension/run-textrunner", workspace::run_documents),
    ("repo/existing-file", repo::existing_file),
    ("repo/executable", repo::executable),
    ("repo/existing-file-content", repo::existing_file_content),
    ("make/target", packages::make_target),
    ("make/command", packages::make_command),
    ("npm/install", packages::npm_install),
    ("npm/exported-executable", packages::npm_exported_executable),
    ("npm/installed-executable", packages::npm_installed_executable),
    ("npm/script-name", packages::npm_script_name),
    ("npm/script-call", packages::npm_script_call),
];

pub(crate) fn names() -> Vec<&'static str> {
    ACTIONS
        .iter()
        .map(|(name, _)| *name)
        .chain(JAVASCRIPT)
        .collect()
}

pub(super) fn is_javascript(name: &str) -> bool {
    JAVASCRIPT.contains(&name)
}

/// `name` is one of [`names`].
pub(super) fn perform(name: &str, region: &Region, places: &Places) -> Outcome {
    match ACTIONS.iter().find(|(known, _)| *known == name) {
        Some((_, action)) => action(region, places),
        None => Ok(Effect::JavaScript),
    }
}

fn log_text(region: &Region, _: &Places) -> Outcome {
    Ok(Effect::Log(region.text()))
}

fn non_empty(text: String, what: &'static str) -> Result<String, ActionError> {
    if text.trim().is_empty() {
        Err(ActionError::Empty(what))
    } else {
        Ok(text)
    }
}

/// An attribute that may be left out, but not left empty.
fn optional<'a>(region: &'a Region, name: &'static str) -> Result<Option<&'a str>, ActionError> {
    match region.attribute(name) {
        Some(value) if value.trim().is_empty() => Err(ActionError::Attribute(name)),
        value => Ok(value),
    }
}

/// The attribute `dir`, which goes before a region's path.
fn dir(region: &Region) -> &str {
    region.attribute("dir").unwrap_or_default()
}

fn one_of<S: AsRef<str>>(name: &str, known: &[S], what: &str) -> Outcome {
    if known.iter().any(|candidate| candidate.as_ref() == name) {
        return Ok(Effect::Done);
    }
    Err(ActionError::Unknown {
        name: name.to_owned(),
        what: what.to_owned(),
        hint: did_you_mean(name, known),
    })
}

/// Requires two texts to be equal, but for the blanks around the whole and around each line.
fn same(expected: &[u8], actual: &[u8]) -> Outcome {
    let expected = trimmed(expected);
    let actual = trimmed(actual);
    if expected == actual {
        Ok(Effect::Done)
    } else {
        Err(ActionError::Differs(expected, actual))
    }
}

fn trimmed(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    bstr::join("\n", text.trim_ascii().lines().map(<[u8]>::trim_ascii))
}

#[cfg(test)]
mod tests {
    use super::same;

    #[test]
    fn only_outer_blanks_make_no_difference() {
        assert!(same(b"a b\n\nc", b"\xef\xbb\xbf\n  a b \r\n\r\nc\n").is_ok());
        assert!(same(b"a b", b"a  b").is_err());
        assert!(same(b"a\nb", b"a\n\nb").is_err());
    }
}
