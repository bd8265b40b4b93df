//! Which program made a call. Only Linux can say cheaply.

use std::path::Path;

use crate::os::processes::Stat;
use crate::sandbox::script;

/// No command can have such a name, so no script mock takes the place of a rule's script.
pub(super) const RULE_SCRIPT_PREFIX: &str = "rule=";

/// The name of `pid` or of its nearest ancestor that is no shell or runs a script file, below the
/// document's own shell.
pub(crate) fn name(mut pid: i32) -> Option<String> {
    loop {
        let stat = Stat::read(pid)?;
        if stat.session == pid || stat.parent <= 1 {
            return None;
        }
        if stat.name.starts_with(RULE_SCRIPT_PREFIX) {
            return Some("the script of a rule".to_owned());
        }
        if !script::is_shell(Path::new(&stat.name)) {
            return Some(stat.name);
        }
        // A subshell has its parent's arguments.
        let arguments = command_line(pid)?;
        if let Some(script) = script_name(&arguments)
            && command_line(stat.parent).as_ref() != Some(&arguments)
        {
            return Some(script);
        }
        pid = stat.parent;
    }
}

fn command_line(pid: i32) -> Option<String> {
    let bytes = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn script_name(command_line: &str) -> Option<String> {
    let arguments = command_line.split_terminator('\0').skip(1);
    let file = script::among(arguments.map(str::as_bytes))?;
    Some(file.file_name()?.to_string_lossy().into_owned())
}
