//! The commands of a cram test to steps. What sets cram's meaning apart becomes data here.

use std::sync::Arc;

use super::scope::Scope;
use super::{Conventions, Expectation, Kind, Notes, Run, RunManner, Task};
use crate::diagnostic::wording::counted;
use crate::document::{CramBlock, Stray};
use crate::expect::{Mode, Notation};
use crate::os::temp::CRAM_PREFIX;
use crate::sandbox::Layout;
use crate::settings::values::{ShellKind, Workdir};
use crate::settings::{BlockSettings, Settings};
use crate::syntax::script::Command;
use crate::syntax::session::Transcript;

const VARIABLES: [(&str, &str); 12] = [
    ("LANG", "C"),
    ("LC_ALL", "C"),
    ("LANGUAGE", "C"),
    ("TZ", "GMT"),
    ("COLUMNS", "80"),
    ("CDPATH", ""),
    ("GREP_OPTIONS", ""),
    ("CRAMTMP", "{top}"),
    ("TMPDIR", "{top}/tmp"),
    ("TEMP", "{top}/tmp"),
    ("TMP", "{top}/tmp"),
    ("TESTSHELL", "{shell}"),
];

/// Takes back the settings that are meant for pages, since one rc file serves both.
pub(crate) fn adapt(settings: &mut Settings) -> Arc<Conventions> {
    let shell = settings.sandbox.shell.is_none().then_some("/bin/sh");
    settings.sandbox.shell.get_or_insert(ShellKind::Sh);
    settings.sandbox.workdir = Some(Workdir::Temp);
    settings.page.cases = None;
    settings.page.page_files.clear();
    let old = std::mem::take(&mut settings.block);
    settings.block = BlockSettings {
        matching: Mode::Exact,
        notation: Notation::Cram,
        raw: true,
        timeout: old.timeout,
        skip_commands: old.skip_commands,
        requires: old.requires,
        systems: old.systems,
        ..BlockSettings::default()
    };
    Arc::new(Conventions {
        layout: Some(Layout {
            prefix: CRAM_PREFIX,
            variables: &VARIABLES,
            shell,
        }),
        has_piped_input: true,
        stays_apart: true,
        ..Conventions::default()
    })
}

pub(crate) fn plan(block: CramBlock, scope: &mut Scope, notes: &mut Notes) {
    notes.list_running(block.line, "cram", counted(block.commands.len(), "command"));
    let options = Arc::clone(&scope.context.options);
    for command in block.commands {
        let task = match options.reason_to_skip(&command.text) {
            Some(reason) => Task::Skip(reason),
            None => {
                // A last `[N]` stays among the lines, because a pattern may stand for it.
                let transcript = Transcript {
                    output: command.expected.text.clone(),
                    lines: 0..command.expected.text.matches('\n').count(),
                    ..Transcript::default()
                };
                let text = command.text.clone();
                let mut run = Run::command(command.line, Command::new(text), options.exit);
                run.expectation = Some(Expectation::new(transcript, &command.expected));
                run.manner = RunManner::CRAM;
                Task::Run(run)
            }
        };
        scope.push(command.line, Kind::Command, &command.text, &options, task);
    }
}

pub(crate) fn plan_stray(stray: Stray, scope: &mut Scope) {
    scope.push_hidden(
        stray.line,
        Kind::Block,
        &stray.text,
        Task::Fail(stray.reason),
    );
}
