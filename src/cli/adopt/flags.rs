//! The flags that `adopt` is given. They go into the rc file, and no trial overrules them.

use std::path::Path;

use crate::cli::init::{BASELINE, RcFile};
use crate::diagnostic::Diagnostic;
use crate::report::console;
use crate::settings::table::Setting;
use crate::settings::{Assignment, Settings};

/// These would cut a trial short, wait for a person, or write other files.
const REFUSED: [&str; 8] = [
    "allow-empty",
    "debug-shell",
    "fail-fast",
    "format",
    "isolate-write",
    "report",
    "shard",
    "watch",
];
/// These concern this run alone.
const NOT_WRITTEN: [&str; 4] = ["baseline", "color", "jobs", "verbose"];

#[derive(Debug, thiserror::Error)]
enum FlagError {
    #[error(
        "`adopt` runs pages only in the sandbox and in a throwaway directory, so it cannot take `{0}={1}`"
    )]
    Loosens(&'static str, String),
    #[error(
        "the value of --{0} has a secret, which would stand in .shimdocrc; --keep-env passes a variable on without that"
    )]
    Secret(&'static str),
    #[error(
        "the value of --{0} has a line break or both kinds of quote, which .shimdocrc cannot hold"
    )]
    Unwritable(&'static str),
}

pub(super) struct Given {
    pub assignments: Vec<Assignment>,
    /// Those of the flags alone.
    pub settings: Settings,
    pub baseline: String,
}

pub(crate) fn takes(setting: &Setting) -> bool {
    !setting.command_line_only && !REFUSED.contains(&setting.name)
}

pub(super) fn read(flags: &[Assignment], directory: &Path) -> Result<Given, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    let mut settings = Settings::defaults();
    settings.assign(flags, directory, &mut errors);
    console::set_color(settings.output.color);
    let masker = settings.sandbox.masker(Vec::new());
    let stays = settings.sandbox.workdir.is_some() && !settings.sandbox.has_throwaway_directory();
    for Assignment { setting, value, .. } in flags {
        let error = if (setting.loosens)(value) || setting.name == "workdir" && stays {
            FlagError::Loosens(setting.name, value.clone())
        } else if !RcFile::can_hold(value) {
            FlagError::Unwritable(setting.name)
        } else if !masker.find(value.as_bytes()).is_empty() {
            FlagError::Secret(setting.name)
        } else {
            continue;
        };
        errors.push(Diagnostic::new(error));
    }
    if !errors.is_empty() {
        return Err(console::masked(errors, &settings));
    }
    let baseline = flags.iter().rfind(|flag| flag.setting.name == "baseline");
    let mut assignments = flags.to_vec();
    assignments.retain(|flag| !NOT_WRITTEN.contains(&flag.setting.name));
    Ok(Given {
        baseline: baseline.map_or(BASELINE, |flag| &flag.value).to_owned(),
        assignments,
        settings,
    })
}

impl Given {
    pub(super) fn has(&self, name: &str) -> bool {
        self.assignments
            .iter()
            .any(|flag| flag.setting.name == name)
    }

    pub(super) fn write_to(&self, rc: &mut RcFile) {
        for flag in &self.assignments {
            rc.give_way(flag.setting.name);
        }
        let mut reason = "`adopt` was given this.";
        for flag in &self.assignments {
            rc.set(flag.setting.name, &flag.value, std::mem::take(&mut reason));
        }
    }
}
