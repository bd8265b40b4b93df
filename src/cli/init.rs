//! `shimdoc init`: an rc file that makes a first run safe.

use std::collections::BTreeSet;
use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};

use crate::diagnostic::Diagnostic;
use crate::plan::{Plan, Selector};
use crate::report::console;
use crate::settings::RC_FILE_NAME;

const SAFE_SETTINGS: &str = "
# Only mocked and allowed commands run. Allow more by name, as in git,make.
SHIMDOC_SANDBOX=true
SHIMDOC_SANDBOX_ALLOW=

# Each document runs in a throwaway copy of this directory, without ignored files and .git.
SHIMDOC_WORKDIR=copy

# Commands see none of your variables but PATH, and get a fresh HOME.
SHIMDOC_CLEAN_ENV=true

# Where your own programs are, as in target/debug.
SHIMDOC_BIN_DIR=
";

pub fn write(plans: &[&Plan]) -> Result<(), Diagnostic> {
    let selectors: BTreeSet<_> = plans
        .iter()
        .flat_map(|plan| plan.notes.unselected.keys())
        .collect();
    let is_plain = |name: &&str| {
        name.chars()
            .all(|it| it.is_alphanumeric() || "-_+.".contains(it))
    };
    let languages = selectors.iter().filter_map(|it| {
        if let Selector::Language(name) = it {
            Some(name.as_str())
        } else {
            None
        }
    });
    let languages =
        Some(languages.filter(is_plain).collect::<Vec<_>>().join(",")).filter(|it| !it.is_empty());
    let mut text =
        "# Settings for shimdoc. `shimdoc --help` lists them all.\n\n# The blocks that run.\n"
            .to_owned();
    text += &format!(
        "SHIMDOC_LANGUAGE={}\n",
        languages.as_deref().unwrap_or("console")
    );
    for (selector, key) in [
        (Selector::BareFences, "RUN_CODE_FENCES"),
        (Selector::IndentedBlocks, "RUN_CODE_BLOCKS"),
    ] {
        text.extend(
            selectors
                .contains(&selector)
                .then(|| format!("SHIMDOC_{key}=true\n")),
        );
    }
    text += SAFE_SETTINGS;
    let mut file = OpenOptions::new()
        .write(true)
        .create_new(true)
        .open(RC_FILE_NAME)
        .map_err(|cause| match cause.kind() {
            ErrorKind::AlreadyExists => Diagnostic::new(format_args!(
                "{RC_FILE_NAME} exists already; edit it, or remove it first"
            )),
            _ => Diagnostic::new(format_args!("cannot create {RC_FILE_NAME}: {cause}")),
        })?;
    file.write_all(text.as_bytes()).map_err(|cause| {
        // Half a file could select blocks without turning the sandbox on.
        let _ = std::fs::remove_file(RC_FILE_NAME);
        Diagnostic::new(format_args!("cannot write {RC_FILE_NAME}: {cause}"))
    })?;
    let sessions: usize = plans
        .iter()
        .flat_map(|plan| plan.notes.unselected.values())
        .sum();
    let settings: String = text
        .lines()
        .filter(|line| line.starts_with("SHIMDOC") && !line.ends_with('='))
        .map(|line| format!("  {line}\n"))
        .collect();
    let found = match sessions {
        0 => {
            "No block has a `$ ` prompt yet. Add a session in a console fence, or set SHIMDOC_SCRIPTS=true.".to_owned()
        }
        _ => format!("Found {}.", crate::diagnostic::wording::counted(sessions, "session")),
    };
    console::out(&format!(
        "Wrote {RC_FILE_NAME}:\n{settings}{found}\n`shimdoc list` shows what would run, and `shimdoc` runs it.\n"
    ));
    Ok(())
}
