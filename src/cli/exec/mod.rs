//! `shimdoc exec`: any command in a sandbox, with a report on what it called.
//!
//! It is `Sandbox::create`, the mocks, one process, and `finish`. No document and no shell take
//! part.

mod program;
mod recording;

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process;
use std::sync::Arc;
use std::time::{Duration, Instant};

use program::Program;
use recording::Recording;

use super::Exit;
use crate::coverage::{Coverage, Probe, RunCoverage};
use crate::diagnostic::Diagnostic;
use crate::driver::{Project, check_reports, save_reports};
use crate::mock::MockChange;
use crate::os::supervise::Supervised;
use crate::report::exec::{self, ExecReport};
use crate::report::exec_tests::{self, ExecRun};
use crate::report::{Summary, console};
use crate::run::Failure;
use crate::sandbox::calls::CallFinding;
use crate::sandbox::runners::{SHELLSPEC_VARIABLES, TestName, Variables};
use crate::sandbox::{self, Finding, Profile, RACE_NOTE, Sandbox, SandboxConfig, SandboxReport};
use crate::settings::Settings;
use crate::syntax::words::quote;

const NO_GUARD_WARNING: &str = "without the guard, only calls that search the PATH that shimdoc set \
    were seen; a call by an absolute path, or after the command replaced PATH, was not";

#[derive(Debug, thiserror::Error)]
enum ExecError {
    #[error("no command is given; write it after `--`")]
    NoCommand,
    #[error("cannot prepare --coverage: {0}")]
    Coverage(io::Error),
}

/// A command that has run.
struct Ran {
    program: Program,
    /// As it could be typed.
    line: String,
    status: u8,
    duration: Duration,
    coverage: Option<RunCoverage>,
}

pub(super) fn run(
    command: &[OsString],
    settings: &Settings,
    directory: &Path,
) -> Result<Exit, Vec<Diagnostic>> {
    let Some((program, arguments)) = command.split_first() else {
        return Err(alone(ExecError::NoCommand));
    };
    let program = Program::new(Path::new(program), arguments, settings, directory);
    let recording = Recording::open(settings).map_err(|error| vec![error])?;
    let mut errors = check_reports(settings);
    let coverage = Coverage::open(settings).map_err(|error| errors.push(error));
    let shared = Project::around(directory).shared(settings, &mut errors);
    let (Ok(coverage), true) = (coverage, errors.is_empty()) else {
        return Err(errors);
    };
    let mut sandbox = create_sandbox(settings, &program, directory)?;
    sandbox
        .change_mocks(&MockChange::Install(shared.mocks))
        .map_err(alone)?;

    let mut process = sandbox.command(&program.path).map_err(alone)?;
    process.args(arguments);
    let is_shellspec = program.name == "shellspec";
    if is_shellspec || directory.join(".shellspec").exists() {
        process.envs(SHELLSPEC_VARIABLES.map(|name| (name, "")));
    }
    let line = Vec::from_iter(command.iter().map(|word| quote(word.as_bytes()))).join(" ");
    let probe = (coverage.as_ref()).map(|all| Probe::new(all, sandbox.private_directory()));
    if let Some(probe) = &probe {
        attach(probe, &mut process, &line, is_shellspec).map_err(alone)?;
    }
    let started = Instant::now();
    let status = Supervised::spawn(process)
        .and_then(Supervised::wait)
        .unwrap_or_else(|cause| program.failed_to_start(cause));
    let duration = started.elapsed();
    probe.inspect(Probe::collect);

    let may_have_raced = status != 0 && sandbox.start_was_interrupted();
    let mut report = sandbox.finish(status == 0);
    if may_have_raced {
        report.calls.warnings.push((0, RACE_NOTE.to_owned()));
    }
    let ran = Ran {
        program,
        line,
        status,
        duration,
        coverage: coverage.map(|all| all.result(&report.calls.masker)),
    };
    Ok(conclude(ran, report, recording, settings))
}

fn alone(error: impl std::fmt::Display) -> Vec<Diagnostic> {
    vec![Diagnostic::new(error)]
}

fn attach(
    probe: &Probe,
    process: &mut process::Command,
    line: &str,
    is_shellspec: bool,
) -> Result<(), ExecError> {
    probe.coverage().note_command(line, true);
    if is_shellspec && !line.contains("bash") {
        probe.coverage().note_other_shell();
    }
    probe.attach(process).map_err(ExecError::Coverage)
}

fn create_sandbox(
    settings: &Settings,
    program: &Program,
    directory: &Path,
) -> Result<Sandbox, Vec<Diagnostic>> {
    let mut settings = settings.sandbox.clone();
    settings.allow.extend_from_slice(&program.allows);
    settings.allowed_by_document.clone_from(&program.allows);
    let config = SandboxConfig {
        profile: Profile::Exec,
        ..SandboxConfig::new(settings, directory, &program.path)
    };
    let errors = sandbox::preflight(&config);
    if !errors.is_empty() {
        return Err(errors.into_iter().map(Diagnostic::new).collect());
    }
    let mut sandbox = Sandbox::create(config, &Arc::default()).map_err(alone)?;
    sandbox.calls_mut().list_every_finding();
    Ok(sandbox)
}

/// Saves the recording, and makes the reports.
fn conclude(
    mut ran: Ran,
    report: SandboxReport,
    recording: Option<Recording>,
    settings: &Settings,
) -> Exit {
    let SandboxReport {
        findings,
        layers,
        mut calls,
    } = report;
    calls.masker.learn(ran.line.as_bytes());
    calls.masker.mask_text(&mut ran.line);
    let outer_test = TestName::of(Variables::own(), nix::unistd::getppid().as_raw());
    let mut failures = Vec::new();
    for mut finding in findings {
        if let Finding::Call(call) = &mut finding {
            name_caller(call, &ran.program);
            call.test_mut()
                .take_if(|test| Some(&*test) == outer_test.as_ref());
        }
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
        coverage: ran.coverage.as_ref(),
    });
    let documents = exec_tests::documents(&ExecRun {
        program: &ran.program.name,
        command: &ran.line,
        status: ran.status,
        duration: ran.duration,
        failures: &failures,
        warnings: &warnings,
        layers: &layers,
    });
    let summary = Summary {
        duration: ran.duration,
        coverage: ran.coverage,
        audited: layers.audit.then_some(calls.audited),
        ..Summary::default()
    };
    let errors = save_reports(settings, &documents, summary);
    console::errors(&errors);
    if ran.status == 0 && !(failures.is_empty() && errors.is_empty()) {
        Exit::Failed
    } else {
        Exit::Code(ran.status)
    }
}

/// The search for a caller passes over shells. Where it found none below shimdoc, it was the
/// command.
fn name_caller(finding: &mut CallFinding, program: &Program) {
    let caller = match finding {
        CallFinding::Violation(violation) => &mut violation.caller,
        CallFinding::Unmatched(unmatched) => &mut unmatched.caller,
        CallFinding::Failed(_) => return,
    };
    if caller
        .as_deref()
        .is_none_or(|name| name == env!("CARGO_PKG_NAME"))
    {
        *caller = Some(program.name.clone());
    }
}
