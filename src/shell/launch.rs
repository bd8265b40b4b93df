//! From a description to a shell that waits for its first command.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use nix::errno::Errno;
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;

use super::language::{Dialect, Family, quoted_path};
use super::pipes::{self, Inlet, Outlet};
use super::vigil::Vigil;
use super::wires::Wires;
use super::{ANSWER_TIMEOUT, Conversation, End, Shell, ShellError, spawn};
use crate::os::interrupt::Level;
use crate::syntax::words::single_quoted;

const PRELUDE_VARIABLE: &str = "__SHIMDOC_PRELUDE";

pub struct Launch {
    pub family: Family,
    /// What the shell calls itself in messages.
    pub name: &'static str,
    /// The program, with any hooks that must run before its exec.
    pub command: Command,
    pub environment: Vec<(OsString, OsString)>,
    pub directory: PathBuf,
    /// A private directory for the shell's FIFOs.
    pub private: PathBuf,
    pub has_terminal: bool,
    /// Code to run before the first command.
    pub prelude: Vec<u8>,
    pub yields_to: Level,
}

impl Launch {
    fn whole_prelude(&self) -> OsString {
        // The shell starts beside its script, so that `$0` and messages have the bare name.
        let mut code = [
            format!("unset {PRELUDE_VARIABLE} HISTFILE\nreadonly __shimdoc_pipe=").as_bytes(),
            &quoted_path(&self.private.join("reports")),
            b"\n",
            &self.family.prelude(),
            b"cd -- ",
            &quoted_path(&self.directory),
            b" || exit\nunset OLDPWD; export OLDPWD\n",
            &self.prelude,
        ]
        .concat();
        if let Some((_, file)) = self.environment.iter().rfind(|(name, _)| name == "ENV") {
            code.extend([b"\nexport ENV=", &single_quoted(file.as_bytes())[..]].concat());
        }
        OsString::from_vec(code)
    }

    fn spawn(mut self) -> io::Result<Shell> {
        let script = self.private.join(self.name);
        let (script_end, reports) = (
            pipes::fifo(&script)?,
            pipes::fifo(&self.private.join("reports"))?,
        );
        let (output, output_writer) = io::pipe()?;
        let (lifeline, lifeline_writer) = io::pipe()?;
        let output = pipes::non_blocking(output)?;
        let stdin = if self.family == Family::Zsh {
            std::fs::File::open(&script)?.into()
        } else {
            Stdio::null()
        };
        let prelude = self.whole_prelude();
        self.command
            .arg0(self.name)
            .args(self.family.arguments(self.name))
            .current_dir(&self.private);
        // An interactive shell would run the file that ENV names, and read and cut short the user's history.
        self.command
            .env_clear()
            .envs(self.environment)
            .env_remove("ENV")
            .env("HISTFILE", "/dev/null");
        self.command
            .env(PRELUDE_VARIABLE, prelude)
            .stdin(stdin)
            .stdout(output_writer.try_clone()?)
            .stderr(output_writer);
        let (pid, terminal) = spawn::spawn(self.command, self.has_terminal)?;
        let mut shell = Shell {
            wires: Wires {
                script: Outlet::new(Some(script_end)),
                keyboard: Outlet::default(),
                reports: Inlet::new(Some(reports)),
                stdout: Inlet::new(Some(output)),
                screen: Inlet::new(None),
                taps: Vec::new(),
                lifeline,
                relayed: None,
                shows_on_raw_terminal: false,
                yields_to: self.yields_to,
                vigil: Vigil::begin(),
                output: Vec::new(),
                messages: Default::default(),
                unparsed: Vec::new(),
            },
            family: self.family,
            pid,
            private: self.private,
            terminal,
            waiter: None,
            exit_status: 0,
            statuses: Default::default(),
            dialect: Dialect::of(self.family, false),
            has_stop_trap: false,
            keeps_state: false,
            first_state: None,
            last_state: None,
            unchecked_stream: None,
            fifos_made: 0,
            is_swept: false,
            conversation: Conversation::default(),
        };
        // From here on, dropping the shell stops it.
        shell.waiter = Some(thread::Builder::new().stack_size(64 << 10).spawn(move || {
            let _ends_with_the_shell = lifeline_writer;
            exit_status(pid)
        })?);
        shell.wires.screen = Inlet::new(
            shell
                .terminal
                .as_ref()
                .map(|it| it.master.try_clone())
                .transpose()?,
        );
        Ok(shell)
    }

    pub fn start(self) -> Result<Shell, ShellError> {
        let name = self.name;
        let mut shell = self
            .spawn()
            .map_err(|cause| ShellError::Start { name, cause })?;
        shell
            .wires
            .script
            .push(format!("eval \"${PRELUDE_VARIABLE}\"\n").as_bytes());
        let answer = shell.ask(
            b"__shimdoc_answer \"${BASH_VERSINFO-}\"",
            Instant::now() + ANSWER_TIMEOUT,
        );
        // Without a terminal, an interactive shell starts with complaints.
        let said = shell.take_output();
        match answer {
            Ok(bash_version) => {
                shell.dialect = Dialect::of(shell.family, !bash_version.is_empty());
                Ok(shell)
            }
            // It may not have opened its script yet, and then it would never see the end of that.
            Err(End::Interrupted) => {
                shell.kill();
                Ok(shell)
            }
            Err(_) => {
                let last_words = String::from_utf8_lossy(&said)
                    .lines()
                    .last()
                    .unwrap_or("it did not answer")
                    .to_owned();
                Err(ShellError::Start {
                    name,
                    cause: io::Error::other(last_words),
                })
            }
        }
    }
}

fn exit_status(pid: Pid) -> u8 {
    loop {
        match waitpid(pid, None) {
            Ok(WaitStatus::Exited(_, status)) => return status as u8,
            Ok(WaitStatus::Signaled(_, signal, _)) => return 128 + signal as u8,
            Ok(_) | Err(Errno::EINTR) => {}
            Err(_) => return u8::MAX,
        }
    }
}
