//! Plans every document with the settings so far, and adds what keeps a run from being refused.

use std::path::{Path, PathBuf};

use super::rc_file::RcFile;
use crate::diagnostic::Diagnostic;
use crate::driver::{Discovery, Driver, FrontEnd, Project, Target};
use crate::settings::{self, RC_FILE_NAME, Settings};

/// A document that no setting can make runnable.
pub(crate) struct LeftOut {
    pub path: PathBuf,
    pub cause: String,
}

/// The driver of a run that has only this rc file.
pub(crate) fn driver(directory: &Path, rc: &RcFile) -> Driver {
    let mut ignored = Vec::new();
    let assignments = settings::parse_rc(&rc.text(), Path::new(RC_FILE_NAME), &mut ignored);
    let mut settings = Settings::defaults();
    settings.assign(&assignments, directory, &mut ignored);
    Driver::new(
        settings,
        Project::around(directory),
        FrontEnd::default(),
        &mut ignored,
    )
}

pub(crate) fn make_runnable(directory: &Path, rc: &mut RcFile) -> Vec<LeftOut> {
    let before = refusals(directory, rc);
    if before.is_empty() {
        return Vec::new();
    }
    let mut lenient = rc.clone();
    let reason =
        "Some selected blocks do not parse. They are skipped, and `shimdoc list` says why.";
    lenient.set("skip-invalid", "true", reason);
    let after = refusals(directory, &lenient);
    if after != before {
        *rc = lenient;
    }
    let mut left_out = Vec::new();
    for Refusal { path, errors } in after {
        let cause = match errors.first() {
            Some(Diagnostic {
                place: Some((_, line)),
                message,
            }) => format!("line {line}: {message}"),
            Some(Diagnostic { message, .. }) => message.clone(),
            None => continue,
        };
        rc.set(
            "exclude",
            &glob_for(&path),
            format!("Until this is mended: {cause}"),
        );
        left_out.push(LeftOut { path, cause });
    }
    left_out
}

#[derive(PartialEq)]
struct Refusal {
    path: PathBuf,
    errors: Vec<Diagnostic>,
}

/// Each document is tried alone, so that an error without a place has its document too.
fn refusals(directory: &Path, rc: &RcFile) -> Vec<Refusal> {
    let driver = driver(directory, rc);
    let mut refusals = Vec::new();
    for Target { path, .. } in driver.discover(&[], &mut Vec::new()).targets {
        let mut errors = Vec::new();
        let alone = Discovery {
            targets: vec![Target::whole(path.clone())],
            hidden: Vec::new(),
        };
        let batch = driver.plan(alone, &mut errors);
        if errors.is_empty() {
            errors = driver.prepare(&batch).err().unwrap_or_default();
        }
        if !errors.is_empty() {
            refusals.push(Refusal { path, errors });
        }
    }
    refusals
}

/// `?` stands for each byte that would mean something in a glob, a list or an rc file.
fn glob_for(path: &Path) -> String {
    let mut glob = "/".to_owned();
    for &byte in path.as_os_str().as_encoded_bytes() {
        let is_plain = byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
        glob.push(if is_plain { char::from(byte) } else { '?' });
    }
    glob
}
