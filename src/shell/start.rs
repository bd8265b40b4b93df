//! From a `process::Command` to a shell that waits for its first command.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use bstr::{BString, ByteSlice, ByteVec};

use super::connection::{Connection, reply_deadline};
use super::dialect::{Dialect, quoted_path};
use super::io::{Ends, ShellIo};
use super::pipes::{self, ReadEnd, WriteEnd};
use super::{End, Family, Input, ShellConfig};
use crate::os::session::Session;
use crate::syntax::words::single_quoted;

const BASH_PRELUDE: &str = include_str!("../../shims/prelude.bash");
const POSIX_PRELUDE: &str = include_str!("../../shims/prelude.sh");
/// The prelude goes through the environment, because bash reads a FIFO a byte at a time.
const PRELUDE_VARIABLE: &str = "__SHIMDOC_PRELUDE";
const REPORTS: &str = "reports";
/// The first bash that stays interactive with a script as its argument.
pub(super) const MODERN_BASH: u32 = 4;

/// If shimdoc gets a signal meanwhile, the shell is dead when this returns.
pub(super) fn start(
    command: Command,
    config: ShellConfig,
    modern_bash: u32,
) -> io::Result<Connection> {
    let io = spawn(command, &config, modern_bash)?;
    let mut connection = Connection::new(io, config.family, config.input, config.private);
    let greeting = greet(&mut connection);
    // Without a terminal, an interactive shell starts with complaints.
    let complaints = connection.take_output();
    match greeting {
        Ok(()) => {}
        // It may not have opened its script yet, and then it would never see the end of that.
        Err(End::Interrupted) => connection.io.session.kill(),
        Err(_) => {
            let last_line = complaints.lines().next_back();
            let cause = last_line.unwrap_or(b"it did not answer");
            return Err(io::Error::other(cause.to_str_lossy()));
        }
    }
    Ok(connection)
}

/// Has the shell read its prelude, and learns its dialect.
fn greet(connection: &mut Connection) -> Result<(), End> {
    let mut read_prelude = || {
        let line = format!("eval \"${PRELUDE_VARIABLE}\"\n");
        connection.io.script.push(line);
        connection.next_reply(reply_deadline())
    };
    match read_prelude()?.as_slice() {
        b"" => {}
        b"again" => {
            read_prelude()?;
            connection.dialect = Dialect::OldBash;
            // Its job control would complain of the missing terminal, and SIGINT does not end it.
            connection.run_hidden("set +m; trap - INT");
        }
        _ => connection.dialect = Dialect::Bash,
    }
    Ok(())
}

fn spawn(mut command: Command, config: &ShellConfig, modern_bash: u32) -> io::Result<ShellIo> {
    let script_path = config.private.join(config.name);
    let script = WriteEnd::new(pipes::fifo(&script_path)?);
    let reports = ReadEnd::new(pipes::fifo(&config.private.join(REPORTS))?);
    let (stdout, output_writer) = ReadEnd::pipe()?;
    let stdin = match (config.family, config.input) {
        (Family::Zsh, _) => File::open(&script_path)?.into(),
        (_, Input::Null) => Stdio::null(),
        (_, Input::EmptyPipe) => io::pipe()?.0.into(),
    };
    let prelude = prelude(&command, config, modern_bash)?;
    // The shell starts beside its script, so that `$0` and messages have the bare name.
    command
        .arg0(config.name)
        .args(options(config.family).split(' '))
        .current_dir(&config.private);
    if config.family != Family::Zsh {
        command.arg(config.name);
    }
    // An interactive shell would run the file that ENV names, and cut short the user's history.
    command
        .env_remove("ENV")
        .env("HISTFILE", "/dev/null")
        .env(PRELUDE_VARIABLE, OsString::from_vec(prelude.into()))
        .stdin(stdin)
        .stdout(output_writer.try_clone()?)
        .stderr(output_writer);
    let session = Session::start(command, config.has_terminal)?;
    let screen = match session.terminal() {
        Some(terminal) => ReadEnd::new(terminal.master.try_clone()?),
        None => ReadEnd::default(),
    };
    let ends = Ends {
        script,
        reports,
        stdout,
        screen,
    };
    Ok(ShellIo::new(session, ends, config.yields_to))
}

/// An interactive shell survives errors and words them as at a prompt. Only zsh cannot be one with
/// a script.
fn options(family: Family) -> &'static str {
    match family {
        Family::Bash => "--norc --noprofile --noediting +m +H +o history -i",
        Family::Posix => "+m -i",
        Family::Zsh => "-f +m +Z -i -s",
    }
}

/// It ends with a reply that says which bash this is, if any.
fn prelude(command: &Command, config: &ShellConfig, modern_bash: u32) -> io::Result<BString> {
    let directory = match command.get_current_dir() {
        Some(directory) => std::path::absolute(directory)?,
        None => std::env::current_dir()?,
    };
    let mut code = restart_if_old(command, config, modern_bash);
    code.push_str(format!("unset {PRELUDE_VARIABLE} HISTFILE\n"));
    code.push_str("readonly __shimdoc_pipe=");
    code.push_str(quoted_path(&config.private.join(REPORTS)));
    code.push_str("\n");
    code.push_str(functions(config.family));
    code.push_str("cd -- ");
    code.push_str(quoted_path(&directory));
    code.push_str(" || exit\nunset OLDPWD; export OLDPWD\n");
    code.push_str(&config.prelude);
    if let Some((_, Some(file))) = command.get_envs().find(|(name, _)| *name == "ENV") {
        code.push_str("\nexport ENV=");
        code.push_str(single_quoted(file.as_bytes()));
    }
    code.push_str("\n__shimdoc_answer \"${BASH_VERSINFO-}\"");
    Ok(code)
}

/// Code by which an old bash replaces itself with one that has the script as its standard input.
/// Asking it for its version beforehand would cost every run a process.
fn restart_if_old(command: &Command, config: &ShellConfig, modern_bash: u32) -> BString {
    let name = config.name;
    let mut code = BString::from(format!(
        "case ${{BASH_VERSINFO-}}:$- in :* | *s*) ;; *) if [ $BASH_VERSINFO -lt {modern_bash} ]; then\n\
         printf '\\0\\2again\\0' >>{REPORTS}; exec -a {name} "
    ));
    code.push_str(single_quoted(command.get_program().as_bytes()));
    let options = options(config.family);
    code.push_str(format!(" {options} -s <{name} 2>/dev/null; fi ;; esac\n"));
    code
}

fn functions(family: Family) -> BString {
    match family {
        Family::Bash => BASH_PRELUDE.into(),
        // Its `wait` ignores SIGINT, and passes on to the next job at each signal that has a trap.
        Family::Zsh => format!("{POSIX_PRELUDE}trap : VTALRM\n").into(),
        // On many systems `sh` is bash, which needs its own way back from a timeout.
        Family::Posix => {
            let mut code = BString::from("if [ -n \"${BASH_VERSINFO-}\" ]; then\n");
            code.push_str("set +H +o history; eval ");
            code.push_str(single_quoted(BASH_PRELUDE.as_bytes()));
            code.push_str(format!("\nelse\n{POSIX_PRELUDE}fi\n"));
            code
        }
    }
}
