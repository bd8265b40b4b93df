//! Code blocks to steps.

use std::sync::Arc;

use super::attach::{CodeBlock, DataBlock, ShownOutput};
use super::notes::PassedOver;
use super::scope::Scope;
use super::select::{self, Content};
use super::{Expectation, Kind, Notes, Options, PlanError, Run, Selector, Step, Task, page_files};
use crate::diagnostic::wording::counted;
use crate::document::{Block, Verb};
use crate::expect::Mode;
use crate::settings::values::{ExitPolicy, Stream};
use crate::syntax::directory;
use crate::syntax::script::Command;
use crate::syntax::session::{self, Exchange, Transcript};

const NO_PROMPT: &str = "no prompt; --scripts would run it";
const PARTLY_SKIPPED: &str = "this output is not compared, because a command before it is skipped";

pub(crate) fn plan(code: CodeBlock, scope: &mut Scope, notes: &mut Notes) {
    let block = &code.block;
    let options = &code.options;
    if code.content.runs() && options.tty && options.stream != Stream::Merged {
        notes.error(block.line, PlanError::StreamOnTerminal);
    }
    let what = Selector::of(block);
    let first = scope.steps.len();
    match code.content {
        Content::Session(exchanges) => {
            let detail = counted(exchanges.len(), "command");
            notes.list_running(block.line, what.label(), detail);
            for exchange in exchanges {
                command(exchange, block, options, scope);
            }
        }
        Content::Script(commands) => {
            let detail = format!("a script of {}", counted(commands.len(), "command"));
            notes.list_running(block.line, what.label(), detail);
            script(commands, block, options, scope);
        }
        Content::Skipped(reason) => return skip(block, reason, options, scope, notes),
        Content::Unprompted => {
            skip(block, NO_PROMPT.to_owned(), options, scope, notes);
            if let Some(step) = scope.steps.last_mut() {
                step.is_unasked_skip = true;
            }
            // Such a `cd` mostly leads into the project, which is worth a stop only if it is real.
            let settings = &scope.context.settings;
            let is_harmless = settings.sandbox.has_throwaway_directory()
                || settings.sandbox.workdir.is_none() && settings.page.cases.is_some();
            if let Some(step) = scope.steps.last_mut().filter(|_| is_harmless) {
                step.moves.clear();
            }
            return;
        }
        Content::Invalid(index, cause) => {
            return invalid(block, index, cause, options, scope, notes);
        }
        Content::Unselected => return unselected(block, options, notes),
    }
    if let Some(output) = code.output {
        expect(output, first, scope, notes);
    }
    let steps = &mut scope.steps[first..];
    steps.iter_mut().for_each(|step| step.block = block.line);
    let mut runs: Vec<_> = steps.iter_mut().filter_map(run_of).collect();
    if let Some(run) = runs.first_mut() {
        run.answers = code.answers;
    }
    if let Some(run) = runs.last_mut() {
        run.ends_block = true;
    }
}

/// The step of `file` or `check-file`.
pub(crate) fn plan_file(data: DataBlock, scope: &mut Scope) {
    let label = format!("{} {}", data.verb.name(), data.path.display());
    let path = data.path;
    let text = data.block.body.text.clone();
    let (kind, task) = match data.verb {
        Verb::File => (
            Kind::File,
            Task::WriteFile {
                path,
                content: text,
            },
        ),
        _ => (
            Kind::CheckFile,
            Task::CheckFile {
                path,
                expected: Expectation::of_body(&data.block.body, text),
            },
        ),
    };
    scope.push_hidden(data.line, kind, &label, task);
}

pub(crate) fn run_of(step: &mut Step) -> Option<&mut Run> {
    match &mut step.task {
        Task::Run(run) => Some(run),
        _ => None,
    }
}

/// `index` is that of the line with the fault.
fn invalid(
    block: &Block,
    index: usize,
    cause: String,
    options: &Options,
    scope: &mut Scope,
    notes: &mut Notes,
) {
    let origin = block.body.origin(index);
    let line = if block.body.text.is_empty() {
        block.line
    } else {
        origin.page_line
    };
    let cause = match origin.file() {
        Some(file) => format!("{}:{}: {cause}", file.display(), origin.line),
        None => cause,
    };
    let reason = format!("line {line} is invalid: {cause}");
    if scope.context.settings.page.skip_invalid {
        pass_over(block, reason.clone(), options, notes);
    } else {
        let skip = scope
            .context
            .markup
            .directive("skip", "")
            .unwrap_or_default();
        notes.invalid_block(block.line, line, PlanError::InvalidBlock { cause, skip });
    }
    skip(block, reason, options, scope, notes);
}

/// Notes the `cd`s that a reader would have made.
fn skip(block: &Block, reason: String, options: &Options, scope: &mut Scope, notes: &mut Notes) {
    let detail = format!("skipped: {reason}");
    notes.list_idle(block.line, Selector::of(block).label(), detail);
    let label = select::first_line(block, &options.rules.prompts);
    scope.push_hidden(block.line, Kind::Block, label, Task::Skip(reason));
    let text = &block.body.text;
    let prompts = &options.rules.prompts;
    let commands = match session::parse(text, prompts) {
        _ if !session::has_prompt(text, prompts) => vec![text.clone()],
        Ok(exchanges) => exchanges.into_iter().map(|one| one.command.text).collect(),
        Err(_) => Vec::from_iter(
            text.lines()
                .filter_map(|line| Some(prompts.strip(line)?.to_owned())),
        ),
    };
    if let Some(step) = scope.steps.last_mut() {
        step.moves = commands
            .iter()
            .flat_map(|text| directory::moves(text))
            .collect();
        step.assigns = commands
            .iter()
            .flat_map(|text| directory::assigned_names(text))
            .collect();
        step.block_text = Some(text.as_str().into());
    }
}

fn unselected(block: &Block, options: &Options, notes: &mut Notes) {
    let selector = Selector::of(block);
    if !select::is_session(block, &options.rules.prompts) {
        return notes.list_idle(block.line, selector.label(), "not selected");
    }
    let reason = format!("not selected; {} would run this session", selector.flag());
    notes.list_idle(block.line, selector.label(), &reason);
    // The rows of a table share the block.
    if !notes.passed_over.iter().any(|one| one.line == block.line) {
        *notes.unselected.entry(selector).or_default() += 1;
    }
    pass_over(block, reason, options, notes);
}

fn pass_over(block: &Block, reason: String, options: &Options, notes: &mut Notes) {
    notes.passed_over.push(PassedOver {
        line: block.line,
        first_line: select::first_line(block, &options.rules.prompts).to_owned(),
        reason,
    });
}

fn command(exchange: Exchange, block: &Block, options: &Arc<Options>, scope: &mut Scope) {
    let origin = block.body.origin(exchange.line);
    let label = exchange
        .written
        .unwrap_or_else(|| exchange.command.text.clone());
    if let Some(reason) = options.reason_to_skip(&label) {
        return scope.push_at(&origin, Kind::Command, &label, options, Task::Skip(reason));
    }
    let shows_status =
        exchange.command.effects.reads_previous_status && !exchange.transcript.output.is_empty();
    if shows_status && let Some(previous) = scope.steps.last_mut() {
        excuse_status(previous, options);
    }
    let mut run =
        Run::command(exchange.line, exchange.command, options.exit).placed_in(&block.body);
    run.expectation = Some(Expectation::new(exchange.transcript, &block.body));
    run.ends_block = false;
    scope.push_at(&origin, Kind::Command, &label, options, Task::Run(run));
}

/// The next command shows this one's status, so that is where it is checked, unless that command
/// may be skipped while this one runs.
fn excuse_status(step: &mut Step, reader: &Options) {
    let is_excused = step.kind == Kind::Command
        && step.options.rules.mode != Mode::Verbatim
        && step.options.requires == reader.requires
        && step.options.systems == reader.systems;
    if is_excused
        && let Some(run) = run_of(step)
        && run.exit == ExitPolicy::Code(0)
    {
        run.exit = ExitPolicy::Any;
    }
}

fn script(all: Vec<(usize, Command)>, block: &Block, options: &Arc<Options>, scope: &mut Scope) {
    let body = &block.body;
    let mut commands = Vec::new();
    for (index, command) in all {
        let reason = options
            .reason_to_skip(&command.text)
            .or_else(|| page_files::reason_to_skip(&command.text, &scope.context.settings));
        match reason {
            Some(reason) => {
                let task = Task::Skip(reason);
                scope.push_at(
                    &body.origin(index),
                    Kind::Command,
                    &command.text,
                    options,
                    task,
                );
            }
            None => commands.push((index, command)),
        }
    }
    let Some(&(index, _)) = commands.first() else {
        return;
    };
    let texts: Vec<_> = commands.iter().map(|(_, command)| &*command.text).collect();
    let label = texts.join("\n");
    let origin = body.origin(index);
    let is_in_one_file = (commands.iter()).all(|(at, _)| body.origin(*at).file() == origin.file());
    let task = Task::Run(Run::script(commands, 0, options.exit).placed_in(body));
    if is_in_one_file {
        scope.push_at(&origin, Kind::Script, &label, options, task);
    } else {
        scope.push(origin.page_line, Kind::Script, &label, options, task);
    }
}

/// Makes `output` the expected output of the block whose steps start at the index `first`.
fn expect(output: ShownOutput, first: usize, scope: &mut Scope, notes: &mut Notes) {
    let is_script = scope
        .steps
        .last()
        .is_some_and(|step| step.kind == Kind::Script);
    let first = if output.is_for_all_commands || is_script {
        first
    } else {
        first.max(scope.steps.len().saturating_sub(1))
    };
    let step_count = scope.steps.len() - first;
    let mut runs: Vec<_> = scope.steps[first..].iter_mut().filter_map(run_of).collect();
    let is_partly_skipped = runs.len() < step_count;
    let Some(last) = runs.pop() else {
        return;
    };
    if output.is_unknown || is_partly_skipped {
        // What the page shows inside the block is nothing, which is not the whole truth.
        for run in runs.into_iter().chain([last]) {
            forget_empty_output(run);
        }
        if output.is_unknown {
            return;
        }
        let reason = PARTLY_SKIPPED.to_owned();
        let label = output.body.text.lines().next().unwrap_or_default();
        return scope.push_hidden(output.line, Kind::Block, label, Task::Skip(reason));
    }
    if output.is_for_all_commands {
        forget_empty_output(last);
    } else if last.expectation.as_ref().is_some_and(|own| !own.is_empty()) {
        return notes.error(output.line, PlanError::OutputTwice);
    }
    let lines: Vec<_> = output.body.text.lines().collect();
    last.expectation = Some(Expectation::new(Transcript::new(&lines, 0), &output.body));
    for run in runs {
        forget_empty_output(run);
        run.joins_next = true;
    }
}

/// Drops an expectation that shows no output, and keeps any status that it shows.
fn forget_empty_output(run: &mut Run) {
    if let Some(expectation) = run.expectation.take_if(|own| own.output.is_empty())
        && let Some(status) = expectation.status
    {
        run.exit = ExitPolicy::Code(status);
    }
}
