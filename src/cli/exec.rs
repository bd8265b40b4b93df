//! `shimdoc exec`: any command in a sandbox, with a report on what it called.
//!
//! It is `Sandbox::create`, the mocks, one process, and `finish`. No document and no shell take
//! part.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use super::Exit;
use crate::diagnostic::Diagnostic;
use crate::driver::{Project, read_source};
use crate::mock::{CaseRecording, MockChange, Recorded, parse};
use crate::os::supervise::Supervised;
use crate::plan::Source;
use crate::report::console;
use crate::report::exec::{self, ExecReport};
use crate::run::Failure;
use crate::sandbox::calls::{CallFinding, RecordError, save_recording};
use crate::sandbox::{self, Finding, Profile, RACE_NOTE, Sandbox, SandboxConfig, SandboxReport};
use crate::settings::Settings;

const RECORDING: &str = "recorded.mocks";
const CANNOT_START: u8 = 126;
const NOT_FOUND: u8 = 127;
/// Test runners that call a command outside the baseline on every run.
const RUNNER_NEEDS: [(&str, &str); 1] = [("bats", "rm")];

const NO_GUARD_WARNING: &str = "without the guard, only calls that search the PATH that shimdoc set \
    were seen; a call by an absolute path, or after the command replaced PATH, was not";

#[derive(Debug, thiserror::Error)]
enum ExecError {
    #[error("no command is given; write it after `--`")]
    NoCommand,
    #[error("--record needs a place for the recording; add --mocks DIR")]
    NoPlaceToRecord,
    #[error("cannot make {}: {cause}", path.display())]
    MocksDirectory { path: PathBuf, cause: io::Error },
    #[error("cannot start `{}`: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
}

pub(super) fn run(
    command: &[OsString],
    mut settings: Settings,
    directory: &Path,
) -> Result<Exit, Vec<Diagnostic>> {
    let Some((program, arguments)) = command.split_first() else {
        return Err(alone(ExecError::NoCommand));
    };
    let program = Program::new(Path::new(program), &settings, directory);
    let recording = Recording::open(&settings).map_err(|error| vec![error])?;
    let mut errors = Vec::new();
    let mocks = Project::around(directory)
        .shared(&settings, &mut errors)
        .mocks;
    if !errors.is_empty() {
        return Err(errors);
    }
    settings.sandbox.allow.extend_from_slice(&program.allows);
    settings
        .sandbox
        .allowed_by_document
        .clone_from(&program.allows);
    let mut sandbox = create_sandbox(settings, &program, directory)?;
    sandbox
        .change_mocks(&MockChange::Install(mocks))
        .map_err(alone)?;

    let mut process = sandbox.command(&program.path).map_err(alone)?;
    process.args(arguments);
    let status = Supervised::spawn(process)
        .and_then(Supervised::wait)
        .unwrap_or_else(|cause| program.failed_to_start(cause));

    let may_have_raced = status != 0 && sandbox.start_was_interrupted();
    let mut report = sandbox.finish(status == 0);
    if may_have_raced {
        report.calls.warnings.push((0, RACE_NOTE.to_owned()));
    }
    let has_failed = conclude(report, &program, recording);
    Ok(if status == 0 && has_failed {
        Exit::Failed
    } else {
        Exit::Code(status)
    })
}

fn alone(error: impl std::fmt::Display) -> Vec<Diagnostic> {
    vec![Diagnostic::new(error)]
}

/// The command's first word.
struct Program {
    /// A bare name goes through PATH, and so meets the shims.
    path: PathBuf,
    name: String,
    /// What must be allowed for it to run at all.
    allows: Vec<String>,
}

impl Program {
    fn new(written: &Path, settings: &Settings, directory: &Path) -> Self {
        let name = written
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let is_bare = written.as_os_str() == &*name;
        let mut program = Self {
            path: written.to_owned(),
            name,
            allows: Vec::new(),
        };
        if sandbox::is_denied(&settings.sandbox, &program.name) {
            program.path = program.name.clone().into();
            return program;
        }
        let file = if is_bare {
            program.allows.push(program.name.clone());
            sandbox::find_program(&program.name)
        } else {
            program.path = directory.join(written).components().collect();
            Some(program.path.clone())
        };
        program
            .allows
            .extend(file.and_then(|file| sandbox::interpreter_on_path(&file)));
        for (runner, need) in RUNNER_NEEDS {
            if program.name == runner {
                program.allows.push(need.to_owned());
            }
        }
        program
    }

    /// Says why, and returns the status that a shell would.
    fn failed_to_start(&self, cause: io::Error) -> u8 {
        let is_missing = cause.kind() == io::ErrorKind::NotFound;
        let program = self.path.clone();
        console::errors(&alone(ExecError::Start { program, cause }));
        if is_missing { NOT_FOUND } else { CANNOT_START }
    }
}

fn create_sandbox(
    settings: Settings,
    program: &Program,
    directory: &Path,
) -> Result<Sandbox, Vec<Diagnostic>> {
    let config = SandboxConfig {
        profile: Profile::Exec,
        ..SandboxConfig::new(settings.sandbox, directory, &program.path)
    };
    let errors = sandbox::preflight(&config);
    if !errors.is_empty() {
        return Err(errors.into_iter().map(Diagnostic::new).collect());
    }
    let mut sandbox = Sandbox::create(config, &Arc::default()).map_err(alone)?;
    sandbox.calls_mut().list_every_finding();
    Ok(sandbox)
}

/// The file that `--record` writes, as it was before the run.
struct Recording {
    path: PathBuf,
    old: Option<Source>,
}

impl Recording {
    fn open(settings: &Settings) -> Result<Option<Self>, Diagnostic> {
        if settings.sandbox.record.is_empty() {
            return Ok(None);
        }
        let directory = settings
            .sandbox
            .mocks
            .first()
            .ok_or_else(|| Diagnostic::new(ExecError::NoPlaceToRecord))?;
        if let Err(cause) = fs::create_dir_all(directory) {
            let path = directory.clone();
            return Err(Diagnostic::new(ExecError::MocksDirectory { path, cause }));
        }
        let path = directory.join(RECORDING);
        let old = path.exists().then(|| read_source(&path)).transpose()?;
        Ok(Some(Self { path, old }))
    }

    /// Returns the number of calls. After a failure only new ones are added, because the old
    /// answers may be the only good ones.
    fn save(&self, mut recorded: Recorded, has_failed: bool) -> Result<usize, RecordError> {
        let old = self.old.as_ref().map(|source| source.text.as_str());
        if has_failed {
            let entries = self
                .old
                .iter()
                .flat_map(|old| parse::rules(old.content()).unwrap_or_default());
            let known: HashSet<_> = entries.map(|entry| entry.rule.pattern()).collect();
            recorded
                .rules
                .retain(|rule| !known.contains(&rule.pattern()));
            recorded.ran_to_end = false;
        }
        let cases = [CaseRecording {
            case: None,
            recorded,
        }];
        save_recording(&self.path, old, &cases, &[])
    }
}

/// Saves the recording and prints the report. Returns whether anything failed.
fn conclude(report: SandboxReport, program: &Program, recording: Option<Recording>) -> bool {
    let SandboxReport {
        findings,
        layers,
        calls,
    } = report;
    let mut failures = Vec::new();
    for mut finding in findings {
        name_caller(&mut finding, program);
        let mut failure = Failure::from(finding);
        failure.mask(&calls.masker);
        failures.push(failure);
    }
    let mut warnings: Vec<_> = calls.warnings.into_iter().map(|(_, text)| text).collect();
    warnings
        .iter_mut()
        .for_each(|text| calls.masker.mask_text(text));
    if !layers.guard {
        warnings.push(NO_GUARD_WARNING.to_owned());
    }
    let mut recorded = None;
    if let Some(recording) = recording {
        let has_failed = !calls.recorded.ran_to_end || !failures.is_empty();
        match recording.save(calls.recorded, has_failed) {
            Ok(0) if has_failed => warnings
                .push("nothing new was recorded; a run that fails replaces no rule".to_owned()),
            Ok(0) => warnings.push("nothing was recorded, because no call was made".to_owned()),
            Ok(count) => recorded = Some((recording.path, count)),
            Err(error) => failures.push(error.into()),
        }
    }
    exec::print(&ExecReport {
        failures: &failures,
        warnings: &warnings,
        layers: &layers,
        recorded,
        audited: layers.audit.then_some(&calls.audited),
    });
    !failures.is_empty()
}

/// The search for a caller passes over shells. Where it found none below shimdoc, it was the
/// command.
fn name_caller(finding: &mut Finding, program: &Program) {
    let caller = match finding {
        Finding::Call(CallFinding::Violation(violation)) => &mut violation.caller,
        Finding::Call(CallFinding::Unmatched(unmatched)) => &mut unmatched.caller,
        _ => return,
    };
    if caller
        .as_deref()
        .is_none_or(|name| name == env!("CARGO_PKG_NAME"))
    {
        *caller = Some(program.name.clone());
    }
}
