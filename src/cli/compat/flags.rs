//! The settings of shimdoc that the drop-in modes take too.

use std::path::Path;
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::nearest;
use crate::report::console;
use crate::settings::table::{SANDBOX, SETTINGS, Setting, Takes};
use crate::settings::{self, Assignment, Origin, Settings};

const OTHERS: [&str; 9] = [
    "bin-dir",
    "env",
    "clean-env",
    "timeout",
    "setup",
    "teardown",
    "keep-going",
    "report",
    "color",
];
/// Neither tool has a limit, so this one only ends a hang.
const TIMEOUT: Duration = Duration::from_secs(600);

fn shared() -> impl Iterator<Item = &'static Setting> {
    SETTINGS
        .iter()
        .filter(|setting| setting.group == SANDBOX || OTHERS.contains(&setting.name))
}

pub fn help() -> String {
    let line = |setting: &Setting| {
        format!(
            "  {:<28}{}\n",
            format!(
                "--{} {}",
                setting.name,
                setting.value_name().unwrap_or_default()
            ),
            setting.help
        )
    };
    format!(
        "\nFlags that shimdoc adds:\n{}",
        shared().map(line).collect::<String>()
    )
}

pub fn similar(name: &str) -> Option<&'static str> {
    nearest(name, shared().map(|setting| setting.name))
}

/// Nothing, if `name` is not one of ours.
pub fn assignment(
    name: &str,
    value: Option<&str>,
    rest: &mut dyn Iterator<Item = String>,
) -> Option<Result<Assignment, Diagnostic>> {
    let is_switch = |setting: &Setting| matches!(setting.takes, Takes::Nothing);
    let setting = shared()
        .find(|it| it.name == name || is_switch(it) && name.strip_prefix("no-") == Some(it.name))?;
    let value = match value {
        _ if setting.name != name => Some("false".to_owned()),
        Some(value) => Some(value.to_owned()),
        None if is_switch(setting) => Some("true".to_owned()),
        None => rest.next(),
    };
    let missing = || Diagnostic::new(format_args!("--{name} needs a value"));
    Some(
        value
            .map(|value| Assignment {
                setting,
                value,
                origin: Origin::Flag,
            })
            .ok_or_else(missing),
    )
}

/// `flags` on top of the rc file and the environment, or alone.
pub fn settings(
    flags: Vec<Assignment>,
    here: &Path,
    is_alone: bool,
    errors: &mut Vec<Diagnostic>,
) -> Settings {
    let mut assignments = Vec::new();
    if !is_alone {
        assignments.extend(settings::read_rc(here, errors));
        assignments.extend(settings::read_environment(errors));
    }
    assignments.retain(|it| shared().any(|setting| setting.name == it.setting.name));
    assignments.extend(flags);
    let mut settings = Settings {
        timeout: TIMEOUT,
        allow_empty: true,
        ..Settings::defaults()
    };
    settings.assign(&assignments, here, errors);
    console::set_color(settings.color);
    settings
}
