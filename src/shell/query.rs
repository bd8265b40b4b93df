//! Questions about the shell's state, asked between commands.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use bstr::{BString, ByteSlice, ByteVec};
use nix::unistd::Pid;

use super::connection::reply_deadline;
use super::{End, Shell};
use crate::os::path::is_same_file;
use crate::os::processes;
use crate::syntax::words::single_quoted;

fn os_string(bytes: &[u8]) -> OsString {
    OsString::from_vec(bytes.to_vec())
}

impl Shell {
    /// The directory that the shell is in, whatever PWD says. Nothing, if that has been removed.
    pub(crate) fn current_dir(&mut self) -> Result<Option<PathBuf>, End> {
        let builtin = self.connection.dialect.builtin();
        let code = format!("{builtin} printf '%s ' $$;{builtin} pwd -P");
        let reply = self.printed_by(&code)?;
        let (pid, printed) = reply.split_once_str(" ").unwrap_or_default();
        // A shell does not notice when its directory is renamed. Linux knows.
        let pid = pid.to_str_lossy().parse().map(Pid::from_raw).ok();
        let pid = pid.and_then(|pid| processes::translate(self.connection.io.session.pid(), pid));
        let process = PathBuf::from(format!("/proc/{}", pid.map_or(0, Pid::as_raw)));
        if let Ok(path) = process.join("cwd").read_link() {
            let by_name = process
                .join("root")
                .join(path.strip_prefix("/").unwrap_or(&path));
            return Ok(is_same_file(&by_name, &process.join("cwd")).then_some(path));
        }
        let path = PathBuf::from(os_string(printed.strip_suffix(b"\n").unwrap_or_default()));
        Ok((path.is_absolute() && path.is_dir()).then_some(path))
    }

    /// Nothing, if the variable is not set.
    pub(crate) fn variable(&mut self, name: &str) -> Result<Option<OsString>, End> {
        if !is_name(name) {
            return Ok(None);
        }
        let reply = self
            .connection
            .query(format!("__shimdoc_answer {}", marked_value(name)))?;
        Ok(unmarked(&reply))
    }

    /// The name and value of each variable, exported or not.
    pub(crate) fn variables(&mut self) -> Result<Vec<(OsString, OsString)>, End> {
        let builtin = self.connection.dialect.builtin();
        let listing = self.printed_by(&format!("{builtin} set"))?;
        // Each shell quotes values in its own way, so only names are taken from the listing. A line
        // inside a value can add one that is not set.
        let names: Vec<_> = listing
            .lines()
            .filter_map(|line| line.split_once_str("=")?.0.to_str().ok())
            .filter(|name| is_name(name) && !name.starts_with("__shimdoc"))
            .collect();
        let words: Vec<_> = names.iter().map(|name| marked_value(name)).collect();
        let words = words.join(" ");
        self.connection.run_hidden(format!(
            "{builtin} printf '\\000\\002%s\\000' {words} >>\"$__shimdoc_pipe\""
        ));
        let mut variables = Vec::new();
        for name in names {
            let reply = self.connection.next_reply(reply_deadline());
            let reply = reply.map_err(|end| self.connection.recover(end))?;
            if let Some(value) = unmarked(&reply) {
                variables.push((name.into(), value));
            }
        }
        Ok(variables)
    }

    /// What the shell would run for `name`: a path, a name, or nothing.
    pub(crate) fn locate(&mut self, name: &str) -> Result<PathBuf, End> {
        let mut code = BString::from("__shimdoc_answer \"$(command -v -- ");
        code.push_str(single_quoted(name.as_bytes()));
        code.push_str(")\"");
        Ok(os_string(&self.connection.query(code)?).into())
    }

    /// Whether a command that fails would end the shell.
    pub(crate) fn has_errexit(&mut self) -> bool {
        let options = self.connection.query("__shimdoc_answer \"$-\"");
        options.is_ok_and(|options| options.contains(&b'e'))
    }

    pub(super) fn printed_by(&mut self, code: &str) -> Result<BString, End> {
        let code = self.connection.dialect.replying(code);
        self.connection.query(code)
    }
}

/// A word that expands to `=` and the value, or to nothing if the variable is not set.
fn marked_value(name: &str) -> String {
    format!("\"${{{name}+=${name}}}\"")
}

fn unmarked(reply: &[u8]) -> Option<OsString> {
    reply.strip_prefix(b"=").map(os_string)
}

fn is_name(text: &str) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.bytes().all(is_in_name)
}
