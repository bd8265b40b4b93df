//! The built-in actions of regions. Each is one function and one row of [`ACTIONS`].

pub mod packages;
pub mod repo;
pub mod shell;
pub mod workspace;

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::{PartError, Region};
use crate::expect::{Diff, Expected, Mode, Rules};
use crate::os::text_file;
use crate::syntax::SyntaxError;
use crate::syntax::script::Command;

pub struct Places<'a> {
    /// Where the paths of workspace actions start.
    pub workspace: &'a Path,
    /// What those paths must stay inside.
    pub boundary: &'a Path,
    /// Whether a leading slash means the workspace, instead of being an error.
    pub slash_is_workspace: bool,
    pub root: &'a Path,
    /// The document's directory.
    pub beside: &'a Path,
}

/// What is left for the runner to do, because it needs the document's shell.
pub enum Effect {
    Done,
    Log(String),
    Run {
        script: Vec<Command>,
        allows_error: bool,
        input: Option<Vec<Vec<String>>>,
    },
    ExpectOutput(String),
    StartServer(Vec<Command>),
    AwaitServer(Vec<String>),
    StopServer,
    Enter(PathBuf),
    JavaScript,
    RunDocumentsIn(PathBuf),
}

#[derive(Debug, thiserror::Error)]
pub enum ActionError {
    #[error(transparent)]
    Part(#[from] PartError),
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error("the region names no {0}")]
    Empty(&'static str),
    #[error("the region needs a value for the attribute `{0}`")]
    Attribute(&'static str),
    #[error("cannot read {path}: {cause}")]
    Read { path: String, cause: io::Error },
    #[error("cannot {action} {path}: {cause}")]
    Change {
        action: &'static str,
        path: String,
        cause: io::Error,
    },
    #[error("{0} is outside the working directory")]
    Outside(String),
    #[error("{path} is not {what}")]
    IsNot { path: String, what: &'static str },
    #[error("{0} does not contain the region's text")]
    Lacks(String),
    #[error("the file differs")]
    Differs(Diff),
    #[error("`{name}` is not {what}{hint}")]
    Unknown {
        name: String,
        what: String,
        hint: String,
    },
}

type Outcome = Result<Effect, ActionError>;
type Action = fn(&Region, &Places) -> Outcome;

const JAVASCRIPT: [&str; 4] = [
    "javascript/runnable",
    "javascript/non-runnable",
    "action/name-full",
    "action/name-short",
];

static ACTIONS: &[(&str, Action)] = &[
    ("test", |region, _| Ok(Effect::Log(region.text()))),
    ("shell/command", shell::command),
    ("shell/command-output", shell::command_output),
    (shell::WITH_INPUT, shell::command_with_input),
    ("shell/server", shell::server),
    ("shell/server-output", shell::server_output),
    ("shell/stop-server", |_, _| Ok(Effect::StopServer)),
    ("workspace/new-file", workspace::new_file),
    ("workspace/empty-file", workspace::empty_file),
    ("workspace/append-file", workspace::append_file),
    ("workspace/additional-file-content", workspace::append_file),
    ("workspace/new-directory", workspace::new_directory),
    (
        "workspace/existing-directory",
        workspace::existing_directory,
    ),
    ("workspace/existing-file", workspace::existing_file),
    (
        "workspace/existing-file-with-content",
        workspace::existing_file_with_content,
    ),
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
    (
        "npm/installed-executable",
        packages::npm_installed_executable,
    ),
    ("npm/script-name", packages::npm_script_name),
    ("npm/script-call", packages::npm_script_call),
];

pub fn names() -> Vec<&'static str> {
    ACTIONS
        .iter()
        .map(|(name, _)| *name)
        .chain(JAVASCRIPT)
        .collect()
}

pub fn is_javascript(name: &str) -> bool {
    JAVASCRIPT.contains(&name)
}

/// `name` is one of [`names`].
pub fn perform(name: &str, region: &Region, places: &Places) -> Outcome {
    ACTIONS
        .iter()
        .find(|(known, _)| *known == name)
        .map_or(Ok(Effect::JavaScript), |(_, action)| action(region, places))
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

/// `relative` under `directory`, even if it starts with a slash.
fn under(directory: &Path, relative: &str) -> PathBuf {
    directory.join(relative.trim_start_matches('/'))
}

fn one_of<S: AsRef<str>>(name: &str, known: &[S], what: &str) -> Outcome {
    if known.iter().any(|it| it.as_ref() == name) {
        return Ok(Effect::Done);
    }
    Err(ActionError::Unknown {
        name: name.to_owned(),
        what: what.to_owned(),
        hint: did_you_mean(name, known),
    })
}

impl Places<'_> {
    fn shown(&self, path: &Path) -> String {
        let inside = path
            .strip_prefix(self.workspace)
            .or_else(|_| path.strip_prefix(self.root));
        inside
            .ok()
            .filter(|it| *it != Path::new(""))
            .unwrap_or(path)
            .display()
            .to_string()
    }

    fn metadata(&self, path: &Path) -> Result<std::fs::Metadata, ActionError> {
        path.metadata().map_err(|cause| ActionError::Read {
            path: self.shown(path),
            cause,
        })
    }

    fn require(&self, is_so: bool, path: &Path, what: &'static str) -> Outcome {
        if is_so {
            Ok(Effect::Done)
        } else {
            Err(ActionError::IsNot {
                path: self.shown(path),
                what,
            })
        }
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, ActionError> {
        text_file::read_regular(path, DOCUMENT_BYTES).map_err(|cause| ActionError::Read {
            path: self.shown(path),
            cause,
        })
    }

    fn read_text(&self, path: &Path) -> Result<String, ActionError> {
        Ok(
            text_file::without_bom(&String::from_utf8_lossy(&self.read(path)?))
                .replace("\r\n", "\n"),
        )
    }
}

fn difference(expected: &[u8], actual: &[u8]) -> Diff {
    Expected::new(&String::from_utf8_lossy(expected), &Rules::new(Mode::Exact)).diff(actual)
}

/// Equal but for the blanks around the whole and around each line.
fn same(expected: &[u8], actual: &[u8]) -> Outcome {
    let trimmed = |text: &[u8]| {
        let text = text
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(text)
            .trim_ascii();
        text.split(|byte| *byte == b'\n')
            .map(<[u8]>::trim_ascii)
            .collect::<Vec<_>>()
            .join(&b'\n')
    };
    let (expected, actual) = (trimmed(expected), trimmed(actual));
    if expected == actual {
        Ok(Effect::Done)
    } else {
        Err(ActionError::Differs(difference(&expected, &actual)))
    }
}
