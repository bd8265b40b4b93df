//! The binary's other life: what it does when a shim script calls it, among a test's processes.
//!
//! The script names a role, such as `stub` or `rules`. Each role logs the call, then refuses it,
//! answers it or hands it to a program.

mod answer;
pub(crate) mod by_path;
mod descriptors;
mod drain;
mod files;
mod offline;
mod record;
mod replay;
mod scripts;
mod table;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::signal::{SigSet, Signal};
use serde::{Deserialize, Serialize};

pub(crate) use scripts::{Site, rule_script_name, stub_script};

use super::log::{self, Call, CallOutcome, Fault};
use super::{NOTED_VARIABLE, PLACE, caller, is_on_path};
use crate::os::executable::is_executable;
use crate::os::path::{is_spelled_so, real};
use crate::os::view::View;
use crate::sandbox::machine;
use crate::sandbox::runners::{TestName, Variables};
use crate::sandbox::{Enforcement, Policy};
use crate::secret::is_secret_name;

pub(crate) const FLAG: &str = "--shim";
const REFUSED: u8 = 126;
const NOT_FOUND: u8 = 127;
const NOT_ALLOWED: &str = "is not allowed by the sandbox";

/// What a shim does with a call. The scripts know these by their names.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, strum::AsRefStr, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Role {
    Stub,
    Missing,
    Rules,
    Program,
    Spy,
    Record,
    Path,
    /// Logs the call of a shell function, which goes on by itself.
    Note,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Handler {
    role: Role,
    /// The rules, or the program.
    data: OsString,
}

/// One call, and the sandbox that it was made in.
struct Shim<'a> {
    root: &'a Path,
    call: Call,
}

/// `arguments` are the role, the sandbox's directory, the command's name, the role's file, and the
/// call's own.
pub(crate) fn main(arguments: &[OsString]) -> u8 {
    if let [role, mark, may_read] = arguments
        && role == drain::ROLE
    {
        return u8::from(drain::hold(Path::new(mark), may_read == "true").is_err());
    }
    let [role, root, name, data, arguments @ ..] = arguments else {
        return REFUSED;
    };
    // Under `ulimit -f`, a write to the log must fail, and not end this process unseen.
    let _ = SigSet::from(Signal::SIGXFSZ).thread_block();
    let shim = Shim {
        root: Path::new(root),
        call: Call {
            name: name.to_string_lossy().into_owned(),
            arguments: arguments.iter().cloned().map(OsString::into_vec).collect(),
            caller: None,
            test: None,
            path: None,
        },
    };
    let handler = Handler {
        role: role.to_string_lossy().parse().unwrap_or(Role::Stub),
        data: data.into(),
    };
    shim.play(&handler).unwrap_or_else(|cause| {
        log::mark_lost(shim.root, &shim.call.name);
        shim.complain(&format!("could not be handled ({cause})"))
    })
}

/// Logs that a program of ours has not found `name` on PATH, as a shell's handler does.
#[cfg(target_os = "linux")]
pub(crate) fn note_missing<'a>(root: &Path, name: &OsStr, words: impl Iterator<Item = &'a OsStr>) {
    if Policy::load(root).is_ok_and(|policy| policy.enforcement != Enforcement::Off) {
        let fixed = [
            Role::Missing.as_ref().as_ref(),
            root.as_os_str(),
            name,
            "".as_ref(),
        ];
        let fixed = fixed.into_iter().map(OsStr::to_owned);
        main(&Vec::from_iter(fixed.chain(words.map(OsStr::to_owned))));
    }
}

fn secret_variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, value)| {
        is_secret_name(&name.to_string_lossy()) || value.as_bytes().contains(&b'@')
    })
}

impl Shim<'_> {
    /// Returns the call's exit status.
    fn play(&self, handler: &Handler) -> io::Result<u8> {
        match handler.role {
            Role::Rules => answer::answer(self, Path::new(&handler.data)),
            Role::Program => {
                self.log(&CallOutcome::Seen)?;
                drain::start(self.root);
                Ok(self.become_program(Some(handler.data.clone().into())))
            }
            Role::Note => self.log(&CallOutcome::Seen).map(|()| 0),
            Role::Spy => {
                if std::env::var(NOTED_VARIABLE).as_ref() != Ok(&self.call.name) {
                    self.log(&CallOutcome::Seen)?;
                }
                self.stub()
            }
            Role::Record => record::record(self),
            Role::Path => by_path::call(self, &handler.data),
            Role::Missing => self.missing(),
            Role::Stub => self.stub(),
        }
    }

    fn stub(&self) -> io::Result<u8> {
        let policy = Policy::load(self.root)?;
        let name = &self.call.name;
        let place = || {
            let directory = std::env::current_dir().ok()?;
            Some((self.call.arguments.clone(), directory, Variables::own()))
        };
        if policy.enforcement == Enforcement::Off || policy.allowed.contains(name) {
            return Ok(self.become_program(self.real()));
        }
        // A runner may have noted where the stub is, and then replaced PATH.
        let installed = || self.find(policy.installed.clone());
        if policy.lets_clean_up(name, place) {
            return Ok(self.become_program(installed()));
        }
        // The command that builds the program under test may go on to call it.
        if let Some(program) = policy.built_program(name) {
            return Ok(self.become_program(Some(program)));
        }
        let (view, ask) = (View::default(), machine::provenance_from_inside);
        if policy.is_in_machine
            && let Some(program) = self.real()
            && policy.gives_way_to(&program, &view, ask)
        {
            return Ok(self.become_program(Some(program)));
        }
        if policy.lets_audit_run(name) {
            self.log(&CallOutcome::Audited)?;
            return Ok(self.become_program(self.real().or_else(installed)));
        }
        self.refuse(&CallOutcome::Refused, NOT_ALLOWED)
    }

    /// The shell found no such command. Its handler prints the usual message itself.
    fn missing(&self) -> io::Result<u8> {
        let policy = Policy::load(self.root)?;
        let name = &self.call.name;
        if policy.allowed.contains(name) || policy.absent.contains(name) {
            return Ok(NOT_FOUND);
        }
        if policy.lets_audit_run(name) {
            self.log(&CallOutcome::Audited)?;
        } else {
            self.refuse(&CallOutcome::NotInstalled, NOT_ALLOWED)?;
        }
        Ok(NOT_FOUND)
    }

    fn log(&self, outcome: &CallOutcome) -> io::Result<()> {
        log::append(self.root, outcome, &self.call)
    }

    /// Tells the runner of the variables that only this call has, if they may hold secrets.
    fn log_secrets(&self) -> io::Result<()> {
        let variables = secret_variables().flat_map(|(name, value)| [name, value]);
        let variables = Vec::from_iter(variables.map(OsString::into_vec));
        if variables.is_empty() {
            return Ok(());
        }
        let call = Call {
            arguments: variables,
            ..self.call.clone()
        };
        log::append(self.root, &CallOutcome::Variables, &call)
    }

    /// Logs a call that fails the test, with its caller, and says why.
    fn refuse(&self, outcome: &CallOutcome, why: &str) -> io::Result<u8> {
        let call = Call {
            caller: caller::name(nix::unistd::getppid().as_raw()),
            test: TestName::of(Variables::own(), nix::unistd::getppid().as_raw()),
            ..self.call.clone()
        };
        log::append(self.root, outcome, &call)?;
        self.log_secrets()?;
        Ok(self.complain(why))
    }

    fn fail(&self, fault: Fault) -> io::Result<u8> {
        let why = format!("fails the test ({fault})");
        self.refuse(&CallOutcome::Failed(fault), &why)
    }

    fn complain(&self, what: &str) -> u8 {
        let mut message = format!("shimdoc: `{}` {what}", self.call.name);
        let place = fs::read_to_string(self.root.join(PLACE)).unwrap_or_default();
        if let Some(place) = place.lines().next() {
            message += &format!(" at {place}");
        }
        let _ = io::stderr().write_all(format!("{message}\n").as_bytes());
        REFUSED
    }

    fn find(&self, directories: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        directories
            .into_iter()
            .map(|directory| directory.join(&self.call.name))
            .find(|path| is_executable(path) && is_spelled_so(path))
    }

    /// The command that the call would have reached without this sandbox's shims.
    fn real(&self) -> Option<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let mut directories = Vec::new();
        for directory in std::env::split_paths(&path) {
            if directory.as_os_str().is_empty() {
                directories.push(".".into());
            } else if !is_on_path(self.root, &directory) {
                directories.push(directory);
            }
        }
        let found = self.find(directories)?;
        let aside = machine::aside(&found.parent().map(real)?.join(&self.call.name));
        aside.filter(|aside| is_executable(aside)).or(Some(found))
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        for argument in &self.call.arguments {
            command.arg(OsStr::from_bytes(argument));
        }
        command
    }

    /// Returns only if the program cannot be started.
    fn become_program(&self, program: Option<PathBuf>) -> u8 {
        let Some(program) = program else {
            let _ = writeln!(io::stderr(), "{}: command not found", self.call.name);
            return NOT_FOUND;
        };
        let _ = SigSet::from(Signal::SIGXFSZ).thread_unblock();
        let cause = self.command(&program).exec();
        self.complain(&format!("could not be started ({cause})"))
    }
}
