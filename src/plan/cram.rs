//! The commands of a cram test to steps. What sets cram's meaning apart becomes data here.

use std::sync::Arc;

use super::scope::Scope;
use super::{Conventions, Expectation, Kind, Notes, Options, Run, RunManner, Task};
use crate::diagnostic::wording::counted;
use crate::document::{CramBlock, Stray};
use crate::expect::{Mode, Rules};
use crate::settings::Settings;
use crate::settings::values::{ExitPolicy, ShellKind, Workdir};
use crate::syntax::script::Command;
use crate::syntax::session::Transcript;

/// Takes back the settings that are meant for pages, since one rc file serves both.
pub(crate) fn adapt(settings: &mut Settings, options: &mut Options) {
    if !settings.shell_was_chosen {
        settings.shell = ShellKind::Sh;
    }
    settings.workdir = Some(Workdir::Temp);
    settings.cases = None;
    settings.page_files.clear();
    options.rules = Rules::new(Mode::Cram);
    options.exit = ExitPolicy::Code(0);
    options.tty = false;
}

pub(crate) fn conventions() -> Conventions {
    Conventions {
        has_cram_environment: true,
        ..Conventions::default()
    }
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
