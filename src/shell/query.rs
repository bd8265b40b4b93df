//! Questions about the shell's state, asked between commands.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use bstr::{BString, ByteSlice, ByteVec};

use super::End;
use super::connection::{Connection, reply_deadline};
use crate::os::path::is_same_file;
use crate::syntax::words::single_quoted;

fn os_string(bytes: &[u8]) -> OsString {
    OsString::from_vec(bytes.to_vec())
}

pub(super) fn current_dir(connection: &mut Connection) -> Result<Option<PathBuf>, End> {
    let builtin = connection.dialect.builtin();
    let code = format!("{builtin} printf '%s ' $$;{builtin} pwd -P");
    let reply = connection.query(connection.dialect.replying(&code))?;
    let (pid, printed) = reply.split_once_str(" ").unwrap_or_default();
    // A shell does not notice when its directory is renamed. Linux knows.
    let link = PathBuf::from(format!("/proc/{}/cwd", pid.as_bstr()));
    if let Ok(path) = link.read_link() {
        return Ok(is_same_file(&path, &link).then_some(path));
    }
    let path = PathBuf::from(os_string(printed.strip_suffix(b"\n").unwrap_or_default()));
    Ok((path.is_absolute() && path.is_dir()).then_some(path))
}

pub(super) fn variable(connection: &mut Connection, name: &str) -> Result<Option<OsString>, End> {
    if !is_name(name) {
        return Ok(None);
    }
    let reply = connection.query(format!("__shimdoc_answer {}", marked_value(name)))?;
    Ok(unmarked(&reply))
}

pub(super) fn variables(connection: &mut Connection) -> Result<Vec<(OsString, OsString)>, End> {
    let builtin = connection.dialect.builtin();
    let listing = connection.query(connection.dialect.replying(&format!("{builtin} set")))?;
    // Each shell quotes values in its own way, so only names are taken from the listing. A line
    // inside a value can add one that is not set.
    let names: Vec<_> = listing
        .lines()
        .filter_map(|line| line.split_once_str("=")?.0.to_str().ok())
        .filter(|name| is_name(name) && !name.starts_with("__shimdoc"))
        .collect();
    let words: Vec<_> = names.iter().map(|name| marked_value(name)).collect();
    let words = words.join(" ");
    connection.run_hidden(format!(
        "{builtin} printf '\\000\\002%s\\000' {words} >>\"$__shimdoc_pipe\""
    ));
    let mut variables = Vec::new();
    for name in names {
        let reply = connection.next_reply(reply_deadline());
        let reply = reply.map_err(|end| connection.recover(end))?;
        if let Some(value) = unmarked(&reply) {
            variables.push((name.into(), value));
        }
    }
    Ok(variables)
}

/// A word that expands to `=` and the value, or to nothing if the variable is not set.
fn marked_value(name: &str) -> String {
    format!("\"${{{name}+=${name}}}\"")
}

fn unmarked(reply: &[u8]) -> Option<OsString> {
    reply.strip_prefix(b"=").map(os_string)
}

pub(super) fn locate(connection: &mut Connection, name: &str) -> Result<PathBuf, End> {
    let mut code = BString::from("__shimdoc_answer \"$(command -v -- ");
    code.push_str(single_quoted(name.as_bytes()));
    code.push_str(")\"");
    Ok(os_string(&connection.query(code)?).into())
}

fn is_name(text: &str) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.bytes().all(is_in_name)
}
