//! Cases that are built by hand, run on bare bash.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::*;
use crate::plan::{Case, Conventions, Kind, Options, Part, Run, Source, Step, Task};
use crate::settings::values::{ExitPolicy, Workdir};
use crate::syntax::script::Command;

fn settings() -> Arc<Settings> {
    let mut settings = Settings::defaults();
    settings.sandbox.workdir = Some(Workdir::Temp);
    Arc::new(settings)
}

/// A step for each command, on the lines from 1.
fn part(name: &str, commands: &[&str]) -> Part {
    let path: Arc<Path> = Path::new(name).into();
    let source = Source {
        path: Arc::clone(&path),
        text: Arc::default(),
    };
    let mut part = Part::new(source, Path::new("/").join(name), settings());
    let options = Arc::new(Options::new(part.settings.block.clone(), 0));
    for (line, text) in (1..).zip(commands) {
        let run = Run::command(line, Command::new((*text).to_owned()), ExitPolicy::Code(0));
        part.steps.push(Step::new(
            &path,
            line,
            Kind::Command,
            text,
            &options,
            Task::Run(run),
        ));
    }
    part
}

/// The steps of all parts, in the order of their events.
fn run(case: &Case, is_stopped: bool) -> Vec<StepResult> {
    let steps = Mutex::new(Vec::new());
    let emit = |event| {
        if let Event::Finished { result, .. } = event {
            steps.lock().unwrap().extend(result.steps);
        }
    };
    let context = RunContext {
        settings: &case.settings,
        directory: Path::new("/"),
        root: Path::new("/"),
        javascript: &JavaScriptFiles::default,
        cache: &Arc::default(),
        coverage: None,
        emit: &emit,
        wants_progress: false,
        stop: &AtomicBool::new(is_stopped),
    };
    schedule(&[case], &context);
    steps.into_inner().unwrap()
}

fn statuses(steps: &[StepResult]) -> Vec<&str> {
    steps.iter().map(|step| step.status.name()).collect()
}

#[test]
fn parts_share_a_shell_and_a_step_that_did_not_run_knows_why() {
    let mut case = Case::new(part("a.md", &["v=1"]));
    case.parts.push(part(
        "b.md",
        &["test $v$TESTFILE = 1b.md", "(exit 3)", "true"],
    ));
    case.parts.push(part("c.md", &["true"]));
    let steps = run(&case, false);
    assert_eq!(
        statuses(&steps),
        ["passed", "passed", "failed", "not_run", "not_run"]
    );
    assert_eq!(steps[2].failures(), [Failure::status(0, 3)]);
    assert_eq!(steps[4].stopped_by, Some(steps[2].place()));
}

#[test]
fn a_stopped_run_still_reports_every_step() {
    let steps = run(&Case::new(part("a.md", &["false"])), true);
    assert_eq!(statuses(&steps), ["not_run"]);
    assert_eq!(steps[0].stopped_by, None);
}

#[test]
fn only_the_conventions_make_a_mere_finding_stop_the_case() {
    let mut case = Case::new(part("a.md", &["", "true"]));
    case.parts[0].steps[0].task = Task::Fail("a mistake".to_owned());
    assert_eq!(statuses(&run(&case, false)), ["failed", "passed"]);
    case.conventions = Arc::new(Conventions {
        stops_at_first_failure: true,
        ..Conventions::default()
    });
    assert_eq!(statuses(&run(&case, false)), ["failed", "not_run"]);
}

#[test]
fn only_the_ends_of_a_large_output_are_kept() {
    let steps = run(&Case::new(part("a.md", &["seq 400000; false"])), false);
    assert!(steps[0].output.len() < 20_000 && steps[0].output.ends_with(b"400000\n"));
}

#[test]
fn the_reference_has_every_action() {
    let page = include_str!("../../docs/reference/actions.md");
    for name in builtin_actions() {
        assert!(page.contains(&format!("`{name}`")), "{name}");
    }
}
