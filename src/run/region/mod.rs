//! Carries out what the actions of regions ask for.

pub mod builtin;
pub mod node;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::event::Failure;
use super::executor::{Executor, StepOutcome};
use super::server::Servers;
use crate::document::{Region, action_name};
use crate::plan::{Action, Plan, Step};
use crate::settings::values::ExitPolicy;
use crate::shell::{Conversation, Cue, Request, Wiring};
use crate::syntax::script::Command;
use crate::syntax::words::single_quoted;
use builtin::{ActionError, Effect, Places};
use node::Host;

pub const SKIP_STATUS: u8 = 254;

/// What `shell/command-output` looks at.
pub enum LastOutput {
    /// The document has shown no command yet, or the last one could not be run.
    Missing,
    Skipped,
    Printed(Vec<u8>),
}

pub struct RegionState {
    /// Where `workspace/working-dir` has moved to.
    pub directory: PathBuf,
    /// Whether the suite has regions, which may look at the last output.
    pub wants_output: bool,
    pub last_output: LastOutput,
    pub host: Option<Host>,
    pub servers: Servers,
}

impl RegionState {
    pub fn new(directory: PathBuf) -> Self {
        Self {
            directory,
            wants_output: false,
            last_output: LastOutput::Missing,
            host: None,
            servers: Servers::default(),
        }
    }
}

/// A path as one word of a command. Commands are text, so bytes that are not UTF-8 come from `printf`.
pub fn word(path: &Path) -> String {
    let bytes = path.as_os_str().as_bytes();
    String::from_utf8(single_quoted(bytes)).unwrap_or_else(|_| {
        format!(
            "\"$(printf '{}')\"",
            bytes
                .iter()
                .map(|byte| format!("\\{byte:03o}"))
                .collect::<String>()
        )
    })
}

pub fn chained(script: &[Command]) -> String {
    script
        .iter()
        .map(|command| format!("{{ {}\n}}", command.text))
        .collect::<Vec<_>>()
        .join(" && ")
}

pub fn attributes(pairs: &[(String, String)]) -> Map<String, Value> {
    pairs
        .iter()
        .map(|(name, value)| (name.clone(), value.as_str().into()))
        .collect()
}

impl Executor<'_> {
    pub fn region(
        &mut self,
        action: &Action,
        region: &Region,
        step: &Step,
        plan: &Plan,
    ) -> StepOutcome {
        let (conventions, top) = (&self.suite.conventions, &self.venue.workspace.directory);
        let places = Places {
            workspace: if conventions.fresh_shells {
                top
            } else {
                &self.regions.directory
            },
            boundary: conventions.workspace_boundary.as_ref().unwrap_or(top),
            slash_is_workspace: conventions.fresh_shells,
            root: &self.context.project.root,
            beside: plan.absolute_path.parent().unwrap_or(top),
        };
        let effect = match action {
            Action::Builtin(name) => builtin::perform(name, region, &places),
            Action::JavaScript => Ok(Effect::JavaScript),
            Action::Executable(program) => return self.custom_action(program, region, step),
        };
        match effect {
            Ok(effect) => self
                .apply(effect, region, step, plan)
                .unwrap_or_else(StepOutcome::from),
            Err(ActionError::Differs(diff)) => Failure::Mismatch {
                subject: "the file",
                diff,
            }
            .into(),
            Err(
                error @ (ActionError::Read { .. }
                | ActionError::IsNot { .. }
                | ActionError::Lacks(_)
                | ActionError::Unknown { .. }),
            ) => Failure::Wrong(error.to_string()).into(),
            Err(error) => Failure::broken(error).into(),
        }
    }

    fn apply(
        &mut self,
        effect: Effect,
        region: &Region,
        step: &Step,
        plan: &Plan,
    ) -> Result<StepOutcome, Failure> {
        let timeout = step.options.timeout;
        Ok(match effect {
            Effect::Done => StepOutcome::default(),
            Effect::Log(text) => StepOutcome {
                output: text.into(),
                is_log: true,
                ..StepOutcome::default()
            },
            Effect::Run {
                script,
                allows_error,
                input,
            } => self.run_region(script, allows_error, input, step)?,
            Effect::ExpectOutput(text) => {
                let output = match &self.regions.last_output {
                    LastOutput::Printed(output) => output,
                    LastOutput::Skipped => {
                        return Ok(StepOutcome::skipped("its command was skipped"));
                    }
                    LastOutput::Missing => {
                        return Err(Failure::Wrong(
                            "no command has run before this region".into(),
                        ));
                    }
                };
                builtin::shell::compare_output(&text, output).map_err(|diff| {
                    Failure::Mismatch {
                        subject: "the output",
                        diff,
                    }
                })?;
                StepOutcome::default()
            }
            Effect::StartServer(script) => self.start_server(script, region, step)?,
            Effect::AwaitServer(lines) => self.await_server(&lines, timeout)?,
            Effect::StopServer => self.stop_servers()?,
            Effect::Enter(directory) => {
                let command = format!("cd -- {}", word(&directory));
                self.regions.directory = directory;
                if self.suite.conventions.fresh_shells {
                    StepOutcome::default()
                } else {
                    self.own_command(command, timeout).requiring_success()
                }
            }
            Effect::JavaScript => self.javascript_region(region, step, plan)?,
            Effect::RunDocumentsIn(directory) => {
                let node = self
                    .node()
                    .map(|node| format!("{}={} ", node::NODE_VARIABLE, word(&node)))
                    .unwrap_or_default();
                let program = word(&std::env::current_exe().map_err(Failure::broken)?);
                let command = format!(
                    "( cd -- {} && {node}{program} --compat text-runner --nested )",
                    word(&directory)
                );
                StepOutcome {
                    is_log: true,
                    ..self.own_command(command, timeout).requiring_success()
                }
            }
        })
    }

    /// Runs a command of the runner's own making. Its failure must not trip the document's `set -e`.
    pub fn own_command(&mut self, text: String, timeout: Duration) -> StepOutcome {
        let command = Command::new(text + " && :");
        self.command(Request {
            command: &command,
            wiring: Wiring::Merged,
            stops_at_failure: false,
            timeout,
        })
    }

    pub fn as_conventional(
        &mut self,
        mut script: Vec<Command>,
        timeout: Duration,
    ) -> Result<Vec<Command>, Failure> {
        if !self.suite.conventions.fresh_shells {
            return Ok(script);
        }
        let paths = self.command_paths(timeout)?;
        for command in &mut script {
            let end = command
                .text
                .find(char::is_whitespace)
                .unwrap_or(command.text.len());
            if let Some(path) = paths.get(&command.text[..end]).and_then(Value::as_str) {
                command.text.replace_range(
                    ..end,
                    &if Path::new(path).exists() {
                        word(path.as_ref())
                    } else {
                        path.to_owned()
                    },
                );
            }
        }
        let (top, text) = (
            word(&self.venue.workspace.directory),
            word(chained(&script).as_ref()),
        );
        Ok(vec![Command::new(format!(
            "( cd -- {top} && exec /bin/sh -c {text} sh )"
        ))])
    }

    fn run_region(
        &mut self,
        script: Vec<Command>,
        allows_error: bool,
        input: Option<Vec<Vec<String>>>,
        step: &Step,
    ) -> Result<StepOutcome, Failure> {
        let (is_fresh, options) = (self.suite.conventions.fresh_shells, &step.options);
        let script = self.as_conventional(script, options.timeout)?;
        let wiring = match &input {
            Some(_) if is_fresh => Wiring::Piped,
            Some(_) => Wiring::Terminal,
            None if options.tty => Wiring::Terminal,
            None => Wiring::Merged,
        };
        self.shell.conversation =
            Conversation::new(cues(input.as_deref().unwrap_or_default(), is_fresh));
        let (mut attempt, _) = self.script(&script, wiring, options.timeout, true);
        let awaited = self.shell.end_conversation();
        if let Some(actual) = attempt.status.filter(|_| attempt.failures.is_empty()) {
            match options.exit {
                _ if allows_error || is_fresh && input.is_some() => {}
                ExitPolicy::Code(expected) if expected != actual => {
                    attempt.failures.push(Failure::Status { expected, actual })
                }
                _ => {}
            }
            attempt.failures.extend(awaited.map(Failure::Unanswered));
        }
        self.regions.last_output = LastOutput::Printed(attempt.output.clone());
        Ok(StepOutcome {
            is_log: is_fresh,
            ..attempt
        })
    }

    fn custom_action(&mut self, program: &Path, region: &Region, step: &Step) -> StepOutcome {
        let description = json!({
            "type": action_name(&region.written),
            "text": region.text(),
            "attributes": attributes(&region.tag().attributes),
            "code": region.codes(),
            "file": step.file.to_string_lossy(),
            "line": step.line,
        });
        let file = self.venue.workspace.private.0.join("region.json");
        if let Err(cause) = std::fs::write(&file, format!("{description}\n")) {
            return Failure::Broken(format!("cannot hand the region to its action: {cause}"))
                .into();
        }
        let command = format!(
            "( cd -- {} && exec {} ) <{}",
            word(&self.regions.directory),
            word(program),
            word(&file)
        );
        let mut attempt = self.own_command(command, step.options.timeout);
        let said = || String::from_utf8_lossy(attempt.output.trim_ascii()).into_owned();
        match attempt.status.filter(|_| attempt.failures.is_empty()) {
            None | Some(0) => {}
            Some(SKIP_STATUS) => {
                attempt.skipped = Some(
                    Some(said())
                        .filter(|it| !it.is_empty())
                        .unwrap_or("the action skipped it".into()),
                )
            }
            Some(status) if said().is_empty() => attempt.failures.push(Failure::Wrong(format!(
                "the action failed with status {status}"
            ))),
            Some(_) => return Failure::Wrong(said()).into(),
        }
        attempt
    }
}

impl StepOutcome {
    pub fn skipped(reason: &str) -> Self {
        Self {
            skipped: Some(reason.to_owned()),
            ..Self::default()
        }
    }

    pub fn requiring_success(mut self) -> Self {
        if let Some(actual @ 1..) = self.status.filter(|_| self.failures.is_empty()) {
            self.failures.push(Failure::Status {
                expected: 0,
                actual,
            });
        }
        self
    }
}

/// Each row ends in an answer, after any prompt. Text-Runner types a row's answer first, and then waits for its prompt.
fn cues(rows: &[Vec<String>], types_first: bool) -> Vec<Cue> {
    let cue = |row: &Vec<String>| {
        let prompt = row
            .first()
            .filter(|_| row.len() > 1)
            .cloned()
            .unwrap_or_default();
        match types_first {
            true => vec![
                Cue {
                    prompt: String::new(),
                    answer: row.last().cloned(),
                },
                Cue {
                    prompt,
                    answer: None,
                },
            ],
            false => vec![Cue {
                prompt,
                answer: row.last().cloned(),
            }],
        }
    };
    rows.iter().flat_map(cue).collect()
}
