//! Shell code that keeps the stubs in force, for a document's shell to run first.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;

use super::{BINARY, entry};
use crate::settings::values::{PathChanges, ShellKind};
use crate::syntax::words::single_quoted;

/// What the shells say to an attempt to change a readonly PATH: bash, dash and zsh.
const COMPLAINTS: [&str; 4] = [
    ": PATH: readonly variable",
    ": PATH: cannot unset: readonly variable",
    ": PATH: is read only",
    ": read-only variable: PATH",
];

pub(crate) fn code(root: &Path, shell: ShellKind, path_changes: PathChanges) -> Vec<u8> {
    let mut code = match shell {
        ShellKind::Sh | ShellKind::Dash => Vec::new(),
        ShellKind::Bash => {
            let function = handler(
                root,
                "command_not_found_handle",
                "bash: %s: command not found",
            );
            [&function[..], b"export -f command_not_found_handle\n"].concat()
        }
        ShellKind::Zsh => handler(
            root,
            "command_not_found_handler",
            "zsh: command not found: %s",
        ),
    };
    if path_changes == PathChanges::Refuse {
        code.extend(b"readonly PATH\n");
    }
    code
}

/// Logs the call of a command that is not installed. Child shells inherit it, so it relies on no
/// variable.
fn handler(root: &Path, name: &str, message: &str) -> Vec<u8> {
    let quoted = |path: &Path| single_quoted(path.as_os_str().as_bytes());
    bstr::concat([
        format!("{name}() {{ ").into_bytes(),
        quoted(&root.join(BINARY)),
        format!(" {} missing ", entry::FLAG).into_bytes(),
        quoted(root),
        br#" "$1" '' "${@:2}" || "#.to_vec(),
        format!("builtin printf '{message}\\n' \"$1\" >&2; return 127; }}\n").into_bytes(),
    ])
}

/// Whether a shell says in `output` that it refused to change PATH.
pub(crate) fn has_complaint(output: &[u8]) -> bool {
    COMPLAINTS
        .iter()
        .any(|complaint| output.contains_str(complaint))
}
