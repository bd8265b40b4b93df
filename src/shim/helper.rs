//! The binary's other life: what it does when a shim script calls it, inside a document's process tree.

use std::ffi::{OsStr, OsString};
use std::fs::{self, OpenOptions};
use std::io::{self, Seek, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::log::{self, Call, Fate};
use super::{Enforcement, PLACE, Permissions, caller, masks, tee};
use crate::executable::is_executable;
use crate::syntax::rules::{self, Rule};
use crate::syntax::words;

pub const FLAG: &str = "--shim";
/// Set for what a recorded command starts, because a replay makes none of those calls.
const RECORDING_MARK: &str = "__SHIMDOC_RECORDING";
const REFUSED: u8 = 126;
const NOT_FOUND: u8 = 127;

struct Shim<'a> {
    root: &'a Path,
    call: Call,
}

/// `arguments` are the role, the document's directory, the command's name, the role's file, and the call's own.
pub fn main(arguments: &[OsString]) -> u8 {
    let [role, root, name, data, arguments @ ..] = arguments else {
        return REFUSED;
    };
    let arguments = arguments
        .iter()
        .map(|argument| argument.clone().into_vec())
        .collect();
    let call = Call {
        name: name.to_string_lossy().into_owned(),
        arguments,
        caller: None,
        path: None,
    };
    let (shim, data) = (
        Shim {
            root: Path::new(root),
            call,
        },
        Path::new(data),
    );
    let result = match role.to_str().unwrap_or_default() {
        "rules" => shim.log(&Fate::Seen).and_then(|()| shim.answer(data)),
        "program" => shim
            .log(&Fate::Seen)
            .map(|()| shim.become_program(Some(data.to_owned()))),
        "spy" => shim.log(&Fate::Seen).and_then(|()| shim.stub()),
        "record" => shim.record(),
        "missing" => shim.missing(),
        _ => shim.stub(),
    };
    result.unwrap_or_else(|cause| {
        let _ = fs::create_dir(shim.root.join(log::LOSS_MARK));
        shim.complain(&format!("could not be handled ({cause})"))
    })
}

impl Shim<'_> {
    fn log(&self, fate: &Fate) -> io::Result<()> {
        log::append(self.root, fate, &self.call)
    }

    fn refuse(&self, fate: &Fate, why: &str) -> io::Result<u8> {
        let caller = caller::name(nix::unistd::getppid().as_raw());
        log::append(
            self.root,
            fate,
            &Call {
                caller,
                ..self.call.clone()
            },
        )?;
        Ok(self.complain(why))
    }

    fn complain(&self, what: &str) -> u8 {
        let place = fs::read_to_string(self.root.join(PLACE)).unwrap_or_default();
        let _ = writeln!(
            io::stderr(),
            "shimdoc: `{}` {what} at {}",
            self.call.name,
            place.lines().next().unwrap_or("?")
        );
        REFUSED
    }

    fn find(&self, directories: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
        directories
            .into_iter()
            .map(|directory| directory.join(&self.call.name))
            .find(|path| is_executable(path))
    }

    /// The command that the call would have reached without this document's shims.
    fn real(&self) -> Option<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        self.find(
            std::env::split_paths(&path)
                .filter(|it| !it.starts_with(self.root))
                .map(|it| Path::new(".").join(it)),
        )
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(
            program
                .strip_prefix(".")
                .ok()
                .filter(|it| it.components().count() > 1)
                .unwrap_or(program),
        );
        command.args(
            self.call
                .arguments
                .iter()
                .map(|argument| OsStr::from_bytes(argument)),
        );
        command
    }

    /// Returns only if the program cannot be started.
    fn become_program(&self, program: Option<PathBuf>) -> u8 {
        let Some(program) = program else {
            let _ = writeln!(io::stderr(), "{}: command not found", self.call.name);
            return NOT_FOUND;
        };
        self.complain(&format!(
            "could not be started ({})",
            self.command(&program).exec()
        ))
    }

    fn stub(&self) -> io::Result<u8> {
        let (permissions, name) = (Permissions::load(self.root)?, &self.call.name);
        if permissions.enforcement == Enforcement::Off || permissions.allowed.contains(name) {
            return Ok(self.become_program(self.real()));
        }
        // The command that builds the program under test may go on to call it.
        if let Some(program) = self
            .find(permissions.bin_dirs.clone())
            .filter(|_| !permissions.protected.contains(name))
        {
            return Ok(self.become_program(Some(program)));
        }
        if permissions.lets_audit_run(name) {
            return self
                .log(&Fate::Audited)
                .map(|()| self.become_program(self.real()));
        }
        self.refuse(&Fate::Refused, "is not allowed by the sandbox")
    }

    /// The shell's handler prints the usual message itself.
    fn missing(&self) -> io::Result<u8> {
        let (permissions, name) = (Permissions::load(self.root)?, &self.call.name);
        if permissions.lets_audit_run(name) && !permissions.allowed.contains(name) {
            self.log(&Fate::Audited)?;
        } else if !permissions.allowed.contains(name) {
            self.refuse(&Fate::NotInstalled, "is not allowed by the sandbox")?;
        }
        Ok(NOT_FOUND)
    }

    fn answer(&self, file: &Path) -> io::Result<u8> {
        let rules = rules::parse(&fs::read_to_string(file)?)
            .map_err(|(_, error)| io::Error::other(error))?;
        let Some((line, first)) = rules
            .iter()
            .find(|(_, rule)| words::matches(&rule.arguments, &self.call.arguments))
        else {
            return self.refuse(&Fate::Unmatched, "is mocked, but no rule matches this call");
        };
        let sequence: Vec<_> = rules
            .iter()
            .map(|(_, rule)| rule)
            .filter(|it| it.arguments == first.arguments)
            .collect();
        let turn = if sequence.len() > 1 {
            take_turn(&file.with_added_extension(line.to_string()))?
        } else {
            0
        };
        self.play(sequence[turn.min(sequence.len() - 1)])
    }

    fn play(&self, rule: &Rule) -> io::Result<u8> {
        let has_workdir = rule.output.iter().any(|line| line.pieces.len() > 1);
        let workdir = if has_workdir {
            Permissions::load(self.root)?.workdir
        } else {
            PathBuf::new()
        };
        for run in rule
            .output
            .chunk_by(|left, right| left.to_stderr == right.to_stderr)
        {
            let mut bytes = Vec::new();
            for line in run {
                bytes.extend(line.pieces.join(workdir.as_os_str().as_bytes()));
                bytes.extend(line.newline.then_some(b'\n'));
            }
            // As in `mock | head -1`, a reader may leave early.
            let _ = tee::pass_on(run[0].to_stderr, &bytes);
        }
        Ok(rule.status)
    }

    fn record(&self) -> io::Result<u8> {
        if Permissions::load(self.root)?
            .denied
            .contains(&self.call.name)
        {
            return self.stub();
        }
        if std::env::var_os(RECORDING_MARK).is_some_and(|root| root == self.root) {
            return Ok(self.become_program(self.real()));
        }
        self.log(&Fate::Seen)?;
        let Some(program) = self.real() else {
            return Ok(self.become_program(None));
        };
        let mut command = self.command(&program);
        command.env(RECORDING_MARK, self.root);
        let mut transcript = tee::run(command)?;
        transcript.secrets = masks::secrets(std::env::vars_os());
        let status = transcript.status;
        self.log(&Fate::Recorded(transcript)).map(|()| status)
    }
}

/// Counts from 0. An append is atomic, and leaves this descriptor just after its own byte.
fn take_turn(counter: &Path) -> io::Result<usize> {
    let mut file = OpenOptions::new().append(true).create(true).open(counter)?;
    file.write_all(b".")?;
    Ok(file.stream_position()? as usize - 1)
}
