//! The settings of shimdoc that the drop-in modes take too.

use std::path::Path;
use std::slice::Iter;
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::nearest;
use crate::report::console;
use crate::settings::table::{SANDBOX, SETTINGS, Setting, Takes};
use crate::settings::{Assignment, Origin, Settings};

/// Besides those of the sandbox.
const SHARED: [&str; 10] = [
    "bin-dir",
    "env",
    "clean-env",
    "keep-env",
    "timeout",
    "setup",
    "teardown",
    "keep-going",
    "report",
    "color",
];
/// Neither tool has a limit, so this one only ends a hang.
const TIMEOUT: Duration = Duration::from_secs(600);

/// An argument such as `-name` or `--name=value`. Both tools take one dash for two.
pub(super) struct Flag<'a> {
    pub(super) written: &'a str,
    pub(super) name: &'a str,
    pub(super) value: Option<&'a str>,
}

impl<'a> Flag<'a> {
    pub(super) fn parse(written: &'a str) -> Option<Self> {
        let text = written.strip_prefix("--").or(written.strip_prefix('-'))?;
        let mut parts = text.splitn(2, '=');
        Some(Self {
            written,
            name: parts.next()?,
            value: parts.next(),
        })
    }

    /// The value after `=`, or else the next argument.
    pub(super) fn value_or_next(&self, rest: &mut Iter<String>) -> Option<String> {
        self.value
            .map(str::to_owned)
            .or_else(|| rest.next().cloned())
    }
}

fn is_shared(setting: &Setting) -> bool {
    setting.group == SANDBOX.group || SHARED.contains(&setting.name)
}

fn shared() -> impl Iterator<Item = &'static Setting> {
    SETTINGS.iter().filter(|setting| is_shared(setting))
}

pub(super) fn help() -> String {
    let mut text = "\nFlags that shimdoc adds:\n".to_owned();
    for setting in shared() {
        let usage = format!(
            "--{} {}",
            setting.name,
            setting.value_name().unwrap_or_default()
        );
        text += &format!("  {usage:<28}{}\n", setting.help);
    }
    text
}

pub(super) fn similar(flag: &Flag) -> Option<&'static str> {
    nearest(flag.name, shared().map(|setting| setting.name))
}

pub(super) fn unknown(flag: &Flag) -> Diagnostic {
    let hint = match similar(flag) {
        Some(name) => format!("; did you mean `--{name}`?"),
        None => String::new(),
    };
    Diagnostic::new(format_args!("unknown flag `{}`{hint}", flag.written))
}

/// Nothing, if the flag is not one of ours.
pub(super) fn assignment(
    flag: &Flag,
    rest: &mut Iter<String>,
) -> Result<Option<Assignment>, Diagnostic> {
    for setting in shared() {
        let is_switch = matches!(setting.takes, Takes::Nothing);
        let value = if is_switch && flag.name.strip_prefix("no-") == Some(setting.name) {
            "false".to_owned()
        } else if flag.name != setting.name {
            continue;
        } else if is_switch {
            flag.value.unwrap_or("true").to_owned()
        } else {
            let missing = || Diagnostic::new(format_args!("--{} needs a value", flag.name));
            flag.value_or_next(rest).ok_or_else(missing)?
        };
        let origin = Origin::Flag;
        return Ok(Some(Assignment {
            setting,
            value,
            origin,
        }));
    }
    Ok(None)
}

/// The shared settings among `assignments`, on top of what both modes start with.
pub(super) fn settings(
    mut assignments: Vec<Assignment>,
    directory: &Path,
    errors: &mut Vec<Diagnostic>,
) -> Settings {
    assignments.retain(|assignment| is_shared(assignment.setting));
    let mut settings = Settings::defaults();
    settings.block.timeout = TIMEOUT;
    settings.selection.allow_empty = true;
    settings.chain = true;
    settings.assign(&assignments, directory, errors);
    console::set_color(settings.output.color);
    settings
}
