//! What can be known to go wrong before anything runs.

use std::process::Command;

use super::Context;
use super::region::builtin;
use super::region::node;
use crate::diagnostic::Diagnostic;
use crate::plan::{Action, Step, Suite, Task};
use crate::sandbox::isolation;
use crate::sandbox::venue;
use crate::sandbox::workdir::{self, WorkspaceError};

fn check_temporary_directory(runs_shims: bool) -> Result<(), Diagnostic> {
    let directory = std::env::temp_dir();
    let access = nix::unistd::AccessFlags::W_OK | nix::unistd::AccessFlags::X_OK;
    nix::unistd::access(&directory.join("."), access)
        .map_err(|errno| Diagnostic::new(WorkspaceError::Temporary(errno.into())))?;
    if runs_shims && directory.to_string_lossy().contains(':') {
        return Err(Diagnostic::new(
            "TMPDIR has a colon, which PATH cannot hold; set it to another place",
        ));
    }
    Ok(())
}

fn needs_node(step: &Step) -> bool {
    match &step.task {
        Task::Region {
            action: Action::Builtin(name),
            ..
        } => builtin::is_javascript(name),
        Task::Region { action, .. } => matches!(action, Action::JavaScript),
        _ => false,
    }
}

pub fn check(context: &Context, suites: &[Suite]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let running: Vec<_> = suites
        .iter()
        .filter(|suite| suite.documents.iter().any(|plan| plan.has_checks()))
        .collect();
    let Some(first) = running.first() else {
        return errors;
    };
    let mut shells = Vec::new();
    for suite in &running {
        let settings = &suite.settings;
        if !shells.contains(&settings.shell) {
            shells.push(settings.shell);
            errors.extend(venue::find_shell(settings.shell).err().map(Diagnostic::new));
        }
        errors.extend(venue::layers(settings, context).err().map(Diagnostic::new));
        for plan in &suite.documents {
            let directory = workdir::lasting_directory(
                settings,
                &context.project.directory,
                &plan.absolute_path,
            );
            errors.extend(
                directory
                    .and_then(|it| workdir::check_directory(&it).err())
                    .map(Diagnostic::new),
            );
            if let Some(step) = plan
                .steps
                .iter()
                .find(|step| needs_node(step))
                .filter(|_| node::find_node().is_none())
            {
                let name = step.label.split(' ').next().unwrap_or_default();
                errors.push(Diagnostic::at(
                    &step.file,
                    step.line,
                    node::needs_node(&format!("the region `{name}`")),
                ));
            }
        }
    }
    errors.extend(
        check_temporary_directory(
            running
                .iter()
                .any(|it| it.settings.has_stubs() || venue::has_mocks(it)),
        )
        .err(),
    );
    if first.settings.isolate_net {
        errors.extend(isolation::probe_network().err().map(Diagnostic::new));
    }
    if first.settings.isolate_fs {
        errors.extend(
            isolation::confine_writes(&mut Command::new(""), &first.settings.isolate_write)
                .err()
                .map(Diagnostic::new),
        );
    }
    let mut seen = Vec::new();
    errors.retain(|error| {
        !seen.contains(error) && {
            seen.push(error.clone());
            true
        }
    });
    errors
}
