//! The `sudo` of a machine. It asks for no password, and otherwise acts as one with the usual
//! settings: above all, it drops the environment.

mod arguments;

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bstr::ByteSlice;
use nix::sched::CloneFlags;

use super::identity::{self, Identity};
use crate::sandbox::shim::{COVERAGE, entry};
use arguments::{Arguments, UsageError};

/// What a real `sudo` keeps, and what the sandbox needs. PATH has the shims in front.
const KEPT: &str = "PATH TERM COLORTERM DISPLAY LANG LANGUAGE LS_COLORS TZ PAGER GIT_PAGER TESTDIR \
    TESTFILE BASH_FUNC_command_not_found_handle%%";
const KEPT_PREFIXES: [&str; 2] = ["LC_", "__SHIMDOC_"];

#[derive(Debug, thiserror::Error)]
enum SudoError {
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error("a command is missing")]
    NoCommand,
    #[error("unknown {0} {1}")]
    Unknown(&'static str, String),
    #[error("{0}: command not found")]
    NotFound(String),
    #[error("cannot become {0} in the machine: {1}")]
    Become(String, nix::Error),
    #[error("unable to execute {0}: {1}")]
    Start(String, io::Error),
}

/// `private` is the sandbox's directory. Unless the machine `is_closed`, `chown` is dealt with
/// already.
pub(super) fn main(private: &Path, is_closed: bool, words: &[OsString]) -> u8 {
    match run(private, is_closed, words) {
        Ok(text) => u8::from(io::stdout().write_all(text.as_bytes()).is_err()),
        Err(error) => {
            let _ = writeln!(io::stderr(), "sudo: {error}");
            1
        }
    }
}

/// Returns what to print, if there is no command to become.
fn run(private: &Path, is_closed: bool, words: &[OsString]) -> Result<String, SudoError> {
    let arguments = Arguments::parse(words)?;
    let target = Account::find(arguments.user.as_deref().unwrap_or("#0".as_ref()))?;
    let has_shell = arguments.wants_shell || arguments.is_login;
    match arguments.command.first() {
        _ if arguments.wants_version => return Ok("Sudo version shimdoc\n".to_owned()),
        None if arguments.only_lists => return Ok("    (ALL : ALL) NOPASSWD: ALL\n".to_owned()),
        Some(name) if arguments.only_lists => {
            let found = which::which(name).map_err(|_| SudoError::NotFound(lossy(name)))?;
            return Ok(format!("{}\n", found.display()));
        }
        None if arguments.needs_no_command && !has_shell => return Ok(String::new()),
        None if !has_shell => return Err(SudoError::NoCommand),
        _ => {}
    }
    let mut command = command(&arguments, &target);
    set_environment(&mut command, &arguments, &target);
    let group = match &arguments.group {
        Some(name) => number(&row("group", "/etc/group", name)?, 2),
        None => target.group,
    };
    Identity::new((target.id, group), identity::current())
        .feigning_chown(is_closed && target.id == 0)
        .assume(CloneFlags::empty())
        .map_err(|cause| SudoError::Become(lossy(&target.name), cause))?;
    let cause = command.exec();
    let name = command.get_program();
    if cause.kind() != ErrorKind::NotFound {
        return Err(SudoError::Start(lossy(name), cause));
    }
    if !name.as_bytes().contains(&b'/') {
        entry::note_missing(private, name, command.get_args());
    }
    Err(SudoError::NotFound(lossy(name)))
}

fn lossy(text: &OsStr) -> String {
    text.to_string_lossy().into_owned()
}

fn command(arguments: &Arguments, target: &Account) -> Command {
    let mut command = match arguments.command.split_first() {
        Some((program, rest)) if !arguments.wants_shell && !arguments.is_login => {
            let mut command = Command::new(program);
            command.args(rest);
            command
        }
        // A profile would put the shims off PATH, so no shell is one for a login.
        first => {
            let mut command = Command::new(&target.shell);
            if first.is_some() {
                command.arg("-c").arg(for_shell(&arguments.command));
            }
            command
        }
    };
    let home = (arguments.is_login && target.home.is_dir()).then_some(&target.home);
    if let Some(directory) = arguments
        .directory
        .as_ref()
        .map(Path::new)
        .or(home.map(|home| &**home))
    {
        command.current_dir(directory);
    }
    command
}

/// As the real one does it: all is escaped, but for `$`.
fn for_shell(words: &[OsString]) -> OsString {
    let escaped = |word: &OsString| {
        let bytes = word.as_bytes().iter().flat_map(|&byte| {
            let is_plain = byte.is_ascii_alphanumeric() || b"_-$".contains(&byte);
            (!is_plain).then_some(b'\\').into_iter().chain([byte])
        });
        Vec::from_iter(bytes)
    };
    OsString::from_vec(bstr::join(" ", words.iter().map(escaped)))
}

fn set_environment(command: &mut Command, arguments: &Arguments, target: &Account) {
    let is_kept = |name: &OsString| {
        arguments.keeps_all
            || arguments.kept.contains(name)
            || KEPT.split(' ').any(|kept| name == kept)
            || (KEPT_PREFIXES.iter()).any(|prefix| name.as_bytes().starts_with(prefix.as_bytes()))
    };
    let (user, group) = identity::current();
    let caller = Account::find(format!("#{user}").as_ref()).map(|caller| caller.name);
    command.env_clear();
    command
        .env("HOME", &target.home)
        .env("SHELL", &target.shell);
    command.envs(std::env::vars_os().filter(|(name, _)| is_kept(name)));
    // --coverage follows a script through `sudo`.
    let probe = std::env::var_os("BASH_ENV");
    let probe = probe.filter(|file| Path::new(file).ends_with(COVERAGE));
    command.envs(probe.map(|file| ("BASH_ENV", file)));
    if arguments.sets_home || arguments.is_login {
        command.env("HOME", &target.home);
    }
    command
        .env("USER", &target.name)
        .env("LOGNAME", &target.name)
        .env("SUDO_USER", caller.unwrap_or_default())
        .env("SUDO_UID", user.to_string())
        .env("SUDO_GID", group.to_string())
        .env("SUDO_COMMAND", arguments.command.join(" ".as_ref()))
        .envs(arguments.variables.iter().cloned());
}

struct Account {
    name: OsString,
    id: u32,
    group: u32,
    home: PathBuf,
    shell: PathBuf,
}

impl Account {
    /// By its name, or by `#` and its number. A case may have faked a table without root.
    fn find(name: &OsStr) -> Result<Self, SudoError> {
        let row = match row("user", "/etc/passwd", name) {
            Err(_) if name == "#0" => fields(b"root:x:0:0::/root:/bin/sh"),
            row => row?,
        };
        let field = |index: usize| row.get(index).cloned().unwrap_or_default();
        Ok(Self {
            name: field(0),
            id: number(&row, 2),
            group: number(&row, 3),
            home: field(5).into(),
            shell: Some(field(6))
                .filter(|shell| !shell.is_empty())
                .unwrap_or("/bin/sh".into())
                .into(),
        })
    }
}

fn fields(line: &[u8]) -> Vec<OsString> {
    let fields = line.split_str(":");
    fields
        .map(|field| OsStr::from_bytes(field).to_owned())
        .collect()
}

/// The file is read itself, because a static binary has no name service.
fn row(what: &'static str, table: &str, name: &OsStr) -> Result<Vec<OsString>, SudoError> {
    let (index, wanted) = match name.as_bytes().strip_prefix(b"#") {
        Some(number) => (2, OsStr::from_bytes(number)),
        None => (0, name),
    };
    let text = std::fs::read(table).unwrap_or_default();
    let mut rows = text.lines().map(fields);
    let found = rows.find(|row| row.get(index).is_some_and(|field| field == wanted));
    found.ok_or_else(|| SudoError::Unknown(what, lossy(name)))
}

/// A broken row gives nobody's.
fn number(row: &[OsString], index: usize) -> u32 {
    let parsed = row
        .get(index)
        .and_then(|field| field.to_str()?.parse().ok());
    parsed.unwrap_or(65534)
}
