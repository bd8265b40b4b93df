//! Active regions: HTML elements whose `type` names an action.
//!
//! A [`RegionRunner`] keeps what a case's regions share, and borrows the case's executor for each
//! of them. `builtin` has the actions that we ship; what they cannot do without a shell, they
//! return as an [`Effect`]. `custom` and `node` run the project's own actions.

mod builtin;
mod custom;
mod error;
mod node;
mod node_program;
mod script;
mod server;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use builtin::names as builtin_actions;
pub(crate) use error::ActionError;
pub(crate) use node::{JavaScriptFiles, uses_node};
pub(crate) use node_program::{find_node, list_javascript_actions, needs_node};

use super::event::StepResult;
use super::executor::{Executor, path_word};
use super::failure::{Failure, Subject};
use super::history::History;
use super::outcome::StepOutcome;
use crate::expect::{Expected, Mode, Rules};
use crate::plan::{Action, Case, Part, PathBase, RegionTask, Scope, Step};
use crate::sandbox::Sandbox;
use crate::syntax::script::Command;
use builtin::{Effect, Places, Script};
use node::Node;
use server::Servers;

/// The status with which a project's own action skips its region.
const SKIP_STATUS: u8 = 254;
const SKIPPED_BY_ACTION: &str = "the action skipped it";

pub(super) struct RegionRunner<'a> {
    case: &'a Case,
    context: &'a super::RunContext<'a>,
    /// Where `workspace/working-dir` has moved to.
    directory: PathBuf,
    servers: Servers,
    node: Node,
    javascript: Option<JavaScriptFiles>,
}

/// A region whose turn has come.
#[derive(Clone, Copy)]
pub(super) struct Turn<'a> {
    pub(super) task: &'a RegionTask,
    pub(super) step: &'a Step,
    pub(super) part: &'a Part,
}

impl<'a> RegionRunner<'a> {
    pub(super) fn new(
        case: &'a Case,
        context: &'a super::RunContext<'a>,
        directory: &Path,
    ) -> Self {
        Self {
            case,
            context,
            directory: directory.to_owned(),
            servers: Servers::default(),
            node: Node::default(),
            javascript: None,
        }
    }

    pub(super) fn run(
        &mut self,
        turn: Turn,
        executor: &mut Executor,
        history: &mut History,
    ) -> StepOutcome {
        let effect = match &turn.task.action {
            Action::Builtin(name) => {
                let places = self.places(turn, executor.sandbox());
                builtin::perform(name, &turn.task.region, &places)
            }
            Action::JavaScript => Ok(Effect::JavaScript),
            Action::Executable(program) => {
                return custom::run(program, turn, &self.directory, executor);
            }
        };
        match effect {
            Ok(effect) => self
                .apply(effect, turn, executor, history)
                .unwrap_or_else(StepOutcome::failed),
            Err(ActionError::Differs(expected, actual)) => {
                StepOutcome::failed(mismatch(Subject::File, &expected, &actual, executor))
            }
            Err(error) => StepOutcome::failed(error),
        }
    }

    /// Takes note of a step that was skipped, so that no later region takes an older one for it.
    pub(super) fn note_skipped(&mut self, step: &Step) {
        if step.action.as_deref() == Some(builtin::SERVER) {
            self.servers.note_skipped();
        }
    }

    /// A failed step for each server that has failed by itself.
    pub(super) fn crashed_servers(&mut self, executor: &mut Executor) -> Vec<StepResult> {
        self.servers.crashes(executor)
    }

    /// What a JavaScript action threw after it had ended, if no later region has met it.
    pub(super) fn late_exception(&mut self, executor: &mut Executor) -> Option<Failure> {
        self.node.late_exception(executor)
    }

    fn places<'p>(&'p self, turn: Turn<'p>, sandbox: &'p Sandbox) -> Places<'p> {
        let top = sandbox.directory();
        let starts_at_top = turn.task.manner.path_base == PathBase::Top;
        let boundary = self.case.conventions.workspace_boundary.as_deref();
        Places {
            files: sandbox.files(),
            workspace: if starts_at_top { top } else { &self.directory },
            boundary: boundary.unwrap_or(top),
            slash_is_workspace: starts_at_top,
            root: self.context.root,
            beside: turn.part.absolute_path.parent().unwrap_or(top),
        }
    }

    fn apply(
        &mut self,
        effect: Effect,
        turn: Turn,
        executor: &mut Executor,
        history: &mut History,
    ) -> Result<StepOutcome, Failure> {
        let options = &turn.step.options;
        match effect {
            Effect::Done => Ok(StepOutcome::default()),
            Effect::Log(text) => Ok(StepOutcome {
                output: text.into(),
                is_log: true,
                ..StepOutcome::default()
            }),
            Effect::Run(mut script) => {
                script.commands = self.commands(&script, turn, executor, history)?;
                let outcome = script::run(&script, turn, executor);
                history.note_output(&outcome.output);
                Ok(outcome)
            }
            Effect::ExpectOutput(text) => {
                let text = history.real_text(&text, &executor.rules(options));
                Ok(history.check_output("region", |output| {
                    let (expected, actual) = builtin::compare_output(&text, output).err()?;
                    Some(mismatch(Subject::Output, &expected, &actual, executor))
                }))
            }
            Effect::StartServer(script) => {
                let commands = self.commands(&script, turn, executor, history)?;
                self.servers
                    .start(&commands, script.allows_error, turn.step, executor)
            }
            Effect::AwaitServer(lines) => {
                self.servers.await_lines(&lines, options.timeout, executor)
            }
            Effect::StopServer => self.servers.stop(self.node.pid(), executor),
            Effect::Enter(directory) => Ok(self.enter(directory, turn, executor)),
            Effect::JavaScript => {
                let scene = node::Scene {
                    case: self.case,
                    files: self.javascript.get_or_insert_with(self.context.javascript),
                    directory: &self.directory,
                };
                Ok(self.node.perform(turn, &scene, executor))
            }
            Effect::RunDocumentsIn(directory) => run_documents(&directory, turn, executor),
        }
    }

    /// The script's commands as the shell is to get them.
    fn commands(
        &mut self,
        script: &Script,
        turn: Turn,
        executor: &mut Executor,
        history: &mut History,
    ) -> Result<Vec<Command>, Failure> {
        let options = &turn.step.options;
        let mut commands = Vec::new();
        for command in &script.commands {
            commands.push(
                history
                    .real_command(command, &options.rules, executor.places())
                    .into_owned(),
            );
        }
        if turn.task.manner.scope == Scope::Shell {
            return Ok(commands);
        }
        let paths = match &self.case.conventions.command_paths {
            Some(file) => self.node.command_paths(file, options.timeout, executor)?,
            None => BTreeMap::new(),
        };
        let top = executor.sandbox().directory();
        Ok(vec![script::in_subshell(&commands, &paths, top)])
    }

    fn enter(&mut self, directory: PathBuf, turn: Turn, executor: &mut Executor) -> StepOutcome {
        self.directory = directory;
        if turn.task.manner.scope == Scope::Subshell {
            return StepOutcome::default();
        }
        let command = format!("cd -- {}", path_word(&self.directory));
        executor
            .run_own(&command, turn.step.options.timeout)
            .requiring_status(0)
    }
}

fn mismatch(subject: Subject, expected: &[u8], actual: &[u8], executor: &mut Executor) -> Failure {
    let rules = executor.masking(&Rules::new(Mode::Exact), actual);
    let expected = executor.masker(&[]).mask(expected);
    let diff = Expected::new(&String::from_utf8_lossy(&expected), &rules).diff(actual);
    Failure::Mismatch { subject, diff }
}

/// Runs the documents in `directory` with another shimdoc, inside this one's sandbox.
fn run_documents(
    directory: &Path,
    turn: Turn,
    executor: &mut Executor,
) -> Result<StepOutcome, Failure> {
    let program = std::env::current_exe().map_err(ActionError::OwnProgram)?;
    let command = format!(
        "( cd -- {} && {} {} --compat text-runner --nested )",
        path_word(directory),
        node::assignment(executor),
        path_word(&program),
    );
    let mut outcome = executor
        .run_own(&command, turn.step.options.timeout)
        .requiring_status(0);
    outcome.is_log = true;
    Ok(outcome)
}
