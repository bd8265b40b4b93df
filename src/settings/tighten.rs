//! What a document may not change, because of what the run was given.

use std::path::Path;

use super::SandboxSettings;
use super::assignment::{Assignment, SettingError};
use super::values::{self, Workdir};
use crate::os::path::real;
use crate::os::project::repository_root;

/// Refuses an option that would undo a protection of the `run`. `directory` is the document's.
pub(super) fn check(
    option: &Assignment,
    run: &SandboxSettings,
    directory: &Path,
) -> Result<(), SettingError> {
    let Assignment { setting, value, .. } = option;
    let loosens = match setting.name {
        "workdir" => values::workdir(value, directory)
            .is_ok_and(|workdir| confines_writes(run) && exposes(&workdir, run, directory)),
        "keep-env" => {
            let is_kept = |name: &&str| run.keep_env.iter().any(|kept| kept == name);
            run.has_clean_env() && !setting.items(value, true).iter().all(is_kept)
        }
        _ => false,
    };
    if loosens {
        return Err(SettingError::Loosens(format!("{}={value}", setting.name)));
    }
    Ok(())
}

/// The usual confinement is optional and shares `/tmp`, so it must not replace a stricter one.
pub(super) fn keep_confinement(own: &mut SandboxSettings, run: &SandboxSettings) {
    let has_become_optional = own.isolation.auto;
    let has_become_usual = has_usual_confinement(own) && !has_usual_confinement(run);
    own.isolation.fs |=
        run.isolation.requires_confined_writes() && (has_become_optional || has_become_usual);
}

fn has_usual_confinement(settings: &SandboxSettings) -> bool {
    let is_implied = settings.has_stubs() || settings.has_copy();
    settings.isolation.auto || (is_implied && !settings.isolation.cancels_default)
}

/// A machine's writes vanish, wherever they go.
fn confines_writes(run: &SandboxSettings) -> bool {
    !run.isolation.machine
        && (has_usual_confinement(run) || run.isolation.requires_confined_writes())
}

/// Whether the working directory, which is always writable, would be one that the run protects.
fn exposes(workdir: &Workdir, run: &SandboxSettings, directory: &Path) -> bool {
    let path = match workdir {
        Workdir::Here | Workdir::Document => return run.has_throwaway_directory(),
        Workdir::Path(path) => real(path),
        Workdir::Temp | Workdir::Copy | Workdir::CopyDocument | Workdir::CopyOf(_) => return false,
    };
    let mut writable = run.isolate_write.clone();
    if !run.has_throwaway_directory() {
        writable.push(repository_root(directory).unwrap_or(directory).to_owned());
        match &run.workdir {
            Some(Workdir::Path(given)) => writable.push(given.clone()),
            _ => writable.push(".".into()),
        }
    }
    !writable.iter().any(|top| path.starts_with(real(top)))
}
