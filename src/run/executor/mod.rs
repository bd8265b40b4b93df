//! A live shell in its sandbox. It knows nothing of steps or regions.
//!
//! Every command goes through [`Executor::run`], which checks the sandbox afterwards. That is what
//! keeps a swallowed call from passing.

mod errexit;
mod functions;
mod launch;
mod script;

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bstr::{BString, ByteVec};
pub(crate) use launch::StartError;
pub(super) use launch::sandbox_config;
pub(super) use script::{Script, ScriptOutcome, retried, run_script};

use super::RunContext;
use super::event::RunFacts;
use super::failure::{Failure, Subject};
use super::hint::Hint;
use super::outcome::StepOutcome;
use crate::coverage::Probe;
use crate::expect::{Expected, Hashes, Places, Replacements, Rules, Verdict};
use crate::mock::MockChange;
use crate::os::interrupt::{self, Interrupt};
use crate::plan::{Case, MockTask, Options, Part};
use crate::sandbox::calls::CallReport;
use crate::sandbox::{Sandbox, path_changes, test_variables};
use crate::secret::{Masker, mentions_secret_name};
use crate::shell::rider::Rider;
use crate::shell::watch::{SecretWatch, Trace};
use crate::shell::{CommandRequest, End, InterruptTest, Shell};
use crate::syntax::script::Command;
use crate::syntax::words::single_quoted;
use errexit::Errexit;
use functions::FunctionDoubles;
use launch::Launcher;

/// How long the script of a mock's rule may go on after the last step.
const TIME_FOR_RULES: Duration = Duration::from_secs(5);

/// The fields are dropped in this order, so the shell is gone before its directories.
pub(super) struct Executor {
    shell: Shell,
    sandbox: Sandbox,
    launcher: Launcher,
    places: Places,
    /// Those of all steps. Of two for one text, the first.
    replacements: Replacements,
    /// Set once a command has ended the shell.
    exit_status: Option<u8>,
    /// The variables that this chapter sets, each with the value that it had before.
    shadowed: Vec<(String, Option<OsString>)>,
    /// Whether the shell may have variables that the masker has not seen.
    has_run_since_asked: bool,
    secret_watch: SecretWatch,
    functions: FunctionDoubles,
    errexit: Errexit,
}

/// What showed only as the shell ended.
pub(super) struct Farewell {
    /// Its output, status and failures.
    pub(super) outcome: StepOutcome,
    pub(super) calls: CallReport,
}

impl Executor {
    /// `first` is the part that starts the shell.
    pub(super) fn start(case: &Case, first: &Part, context: &RunContext) -> Result<Self, Failure> {
        let sandbox = Sandbox::create(
            sandbox_config(case, first, context.directory),
            context.cache,
        )?;
        let probe = (context.coverage).map(|all| Probe::new(all, sandbox.private_directory()));
        let mut launcher = Launcher::new(case, probe);
        let mut shell = launcher.start(&sandbox, Interrupt::Stop)?;
        if !case.conventions.prelude.is_empty() {
            shell.run_hidden(case.conventions.prelude.as_bytes());
        }
        if case.has_teardown() {
            shell.remember_state();
        }
        let places = places(&sandbox);
        let all = case
            .steps()
            .flat_map(|step| step.options.rules.replacements.iter());
        let all = case.row.cells.iter().chain(all);
        let replacements = Replacements::from_iter(Vec::from_iter(all.cloned()).into_iter().rev());
        let mut executor = Self {
            shell,
            replacements: replacements.at(&places),
            places,
            sandbox,
            launcher,
            exit_status: None,
            has_run_since_asked: false,
            secret_watch: SecretWatch::default(),
            functions: FunctionDoubles::new(case),
            errexit: Errexit::default(),
            shadowed: Vec::new(),
        };
        if case.settings.sandbox.has_clean_env() {
            let given = case.settings.sandbox.env.iter().map(|(name, _)| name);
            let names = Vec::from_iter(
                given
                    .chain(&case.settings.sandbox.keep_env)
                    .map(String::as_str),
            );
            executor.sandbox.calls_mut().keep_variables(&names);
        }
        if case.settings.sandbox.env != first.settings.sandbox.env {
            executor.enter(first);
        }
        Ok(executor)
    }

    /// For what is no command. Whoever lets programs run through it must call [`Self::check`].
    pub(super) fn shell(&mut self) -> &mut Shell {
        &mut self.shell
    }

    pub(super) fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub(super) fn sandbox_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }

    pub(super) fn can_go_on(&self) -> bool {
        self.shell.is_alive() && self.sandbox.is_safe()
    }

    pub(super) fn exit_status(&self) -> Option<u8> {
        self.exit_status
    }

    /// What may have ended the shell that the page does not show.
    pub(super) fn exit_hint(&self, failures: &[Failure]) -> Option<Hint> {
        let has_ended = |failure: &Failure| matches!(failure, Failure::ShellExited(1..));
        let hint = self.errexit.hint();
        hint.filter(|_| failures.iter().any(has_ended))
    }

    /// Says which step runs next, for refusals and warnings to name.
    pub(super) fn set_place(&mut self, file: &Path, line: usize) {
        self.sandbox.set_place(file, line);
    }

    /// Runs one command, and looks at what it called.
    pub(super) fn run(
        &mut self,
        request: CommandRequest,
        interrupt: Option<InterruptTest>,
    ) -> StepOutcome {
        let command = request.command;
        let sources = command.runs(".") || command.runs("source");
        self.functions.install(&mut self.shell, &self.sandbox);
        self.errexit.before(command, &mut self.shell);
        let mut rider = Rider {
            code: self.functions.rider(command, &mut self.shell),
            ..Rider::default()
        };
        if let Some(probe) = &self.launcher.probe {
            probe
                .coverage()
                .note_command(&command.text, self.shell.is_bash());
            rider.code.insert_str(0, Probe::HOOK);
            rider.when_blind += Probe::WHEN_BLIND;
        }
        self.shell.board(rider);
        let wants_watch = self.sandbox.is_path_readonly()
            && (path_changes::hides_errors(command) || path_changes::may_go_on_wrongly(command));
        let wants_trace = wants_watch && self.shell.hides_commands();
        let is_watched = wants_watch
            && !wants_trace
            && self
                .shell
                .watch_path(sources || command.runs("eval") || path_changes::changes_path(command));
        let value_of = |name: &str| self.shell.variable(name).ok().flatten().unwrap_or_default();
        let shimmed = match self.sandbox.with_paths_shimmed(command, value_of) {
            Ok(shimmed) => shimmed,
            Err(error) => return StepOutcome::failed(error),
        };
        let request = CommandRequest {
            command: shimmed.as_ref().unwrap_or(command),
            ..request
        };
        let is_traced = self
            .secret_watch
            .start(command, wants_trace, &mut self.shell);
        self.shell.start_rider();
        let ran = match interrupt {
            Some(is_due) => self.shell.run_interrupted(request, is_due),
            None => self.shell.run(request),
        };
        let mut trace = Trace::default();
        if is_traced {
            trace = self.shell.take_trace();
            let masker = self.sandbox.calls_mut().masker_mut();
            masker.add_variables(trace.assignments());
        }
        let ran = match ran {
            Ok(ran) => ran,
            Err(error) => return StepOutcome::failed(error),
        };
        let end = match self.follow_path(command) {
            Err(end) if matches!(ran.end, End::Status(_)) => end,
            _ => ran.end,
        };
        let failed_stage = self.shell.failed_stage();
        let was_seen_assigning = is_watched
            && path_changes::assigns_path(&self.shell.path_commands())
            || wants_trace
                && trace
                    .commands
                    .iter()
                    .any(|one| path_changes::assigns_path(one));
        self.shell.stop_rider();
        self.functions.note_calls(command, &mut self.shell);
        self.errexit.after(command, &mut self.shell);
        // Later on such a variable may be gone, or the shell itself.
        let may_set_secret = !trace.is_whole && (mentions_secret_name(&command.text) || sources);
        self.has_run_since_asked = !may_set_secret
            && self.sandbox.settings().record.is_empty()
            && !self.sandbox.calls_mut().wants_variables();
        if !self.has_run_since_asked {
            self.learn_variables();
        }
        let mut failures = self.check();
        let outputs = [&ran.output[..], &ran.other_output];
        let is_program = |name: &str| self.shell.locate(name).is_ok_and(|path| path.is_absolute());
        if was_seen_assigning
            || self
                .sandbox
                .refused_path_change(command, outputs, is_program)
        {
            failures.insert(0, Failure::PathRefused);
        }
        let mut outcome = StepOutcome {
            failures,
            failed_stage,
            output: ran.output,
            other_output: ran.other_output,
            interrupted_at: ran.interrupted_at,
            ..StepOutcome::default()
        };
        match end {
            End::Status(status) => outcome.status = Some(status),
            // The watch has ended the shell.
            End::Exited(_) if was_seen_assigning => {}
            end => outcome.failures.push(Failure::of_end(end, request.timeout)),
        }
        match (end, ran.awaited) {
            (End::TimedOut, Some(prompt)) => outcome.failures.push(Failure::Unanswered(prompt)),
            (End::Exited(status), _) => self.exit_status = Some(status),
            _ => {}
        }
        outcome
    }

    /// Runs a command of our own making. Its failure does not trip the document's `set -e`.
    pub(super) fn run_own(&mut self, text: &str, timeout: Duration) -> StepOutcome {
        let command = Command::new(format!("{text} && :"));
        self.run(CommandRequest::new(&command, timeout), None)
    }

    /// Puts the shims back in front, if the command has changed PATH.
    fn follow_path(&mut self, command: &Command) -> Result<(), End> {
        if !self.sandbox.watches_path() || !self.shell.is_alive() {
            return Ok(());
        }
        let value = self.shell.variable("PATH")?.unwrap_or_default();
        let current_dir = || self.shell.current_dir().ok().flatten().unwrap_or_default();
        if let Some(path) = self.sandbox.follow_path(command, &value, current_dir) {
            self.export("PATH", &path);
        }
        Ok(())
    }

    fn export(&mut self, name: &str, value: &OsStr) {
        let mut code = BString::from(format!("export {name}="));
        code.push_str(single_quoted(value.as_bytes()));
        self.shell.run_hidden(&code);
    }

    /// Reads the call log, and makes sure that the next command meets whole shims.
    pub(super) fn check(&mut self) -> Vec<Failure> {
        let check = self.sandbox.check();
        if check.shims_changed {
            self.shell.forget_command_paths();
        }
        check.findings.into_iter().map(Failure::from).collect()
    }

    /// A job that is stopped just before its call would hide that call.
    pub(super) fn let_jobs_reach_shims(&self) {
        if self.sandbox.has_shims() && !interrupt::happened() {
            self.shell.let_jobs_settle();
        }
    }

    pub(super) fn mock(
        &mut self,
        task: &MockTask,
        options: &Options,
        hashes: &Hashes,
    ) -> StepOutcome {
        let check = match task {
            MockTask::Change(change) => {
                let change = self.with_real_text(change, hashes);
                return StepOutcome::of(self.change_mocks(&change));
            }
            MockTask::Calls(check) => check,
        };
        self.shell.let_jobs_settle();
        let mut outcome = StepOutcome::of(self.check());
        let doubts = self.functions.doubts(&check.names, &mut self.shell);
        outcome.failures.extend(doubts);
        let calls = self.sandbox.calls_mut().calls_of(&check.names);
        let rules = self.rules(options);
        let lines = check.lines(&calls).into_bytes();
        let expected = &hashes.apply(&check.expected);
        if Expected::new(expected, &rules).check(&lines) == Verdict::Mismatch {
            let rules = self.masking(&rules, &lines);
            outcome.mismatch(Subject::Calls, Expected::new(expected, &rules), lines);
        }
        outcome
    }

    pub(super) fn unmock_all(&mut self) -> Vec<Failure> {
        let names = self.sandbox.mocked_names();
        if names.is_empty() || !self.can_go_on() {
            return Vec::new();
        }
        self.change_mocks(&MockChange::Remove(names))
    }

    fn change_mocks(&mut self, change: &MockChange) -> Vec<Failure> {
        let mut failures = self.check();
        if let Err(error) = self.sandbox.change_mocks(change) {
            failures.push(error.into());
        }
        if self.shell.is_alive() {
            failures.extend(self.functions.change(change, &mut self.shell));
        }
        self.shell.forget_command_paths();
        failures
    }

    /// A mock's rules have the placeholders and hashes of the commands that call it.
    fn with_real_text(&self, change: &MockChange, hashes: &Hashes) -> MockChange {
        let MockChange::Install(mocks) = change else {
            return change.clone();
        };
        if self.replacements.is_empty() && hashes.is_empty() {
            return change.clone();
        }
        let real = |text: &str| self.replacements.apply(&hashes.apply(text)).into_owned();
        MockChange::Install(
            mocks
                .iter()
                .map(|mock| Arc::new(mock.with_real_text(&real)))
                .collect(),
        )
    }

    pub(super) fn places(&self) -> &Places {
        &self.places
    }

    /// The rules of `options`, with `{workdir}` and `{home}` filled in.
    pub(super) fn rules<'o>(&self, options: &'o Options) -> Cow<'o, Rules> {
        options.rules.at(&self.places)
    }

    /// Asks the shell for its variables, exported or not, and takes note of the secrets there.
    fn learn_variables(&mut self) {
        if self.shell.is_alive()
            && let Ok(variables) = self.shell.variables()
        {
            let masker = self.sandbox.calls_mut().masker_mut();
            masker.add_variables(variables.iter().cloned());
            let values = variables.iter().map(|(_, value)| value.as_bytes());
            masker.learn(&bstr::join("\n", values));
        }
    }

    /// Knows the secrets so far, and those that `texts` show by their shapes.
    pub(super) fn masker(&mut self, texts: &[&[u8]]) -> &Masker {
        if std::mem::take(&mut self.has_run_since_asked) {
            self.learn_variables();
        }
        let masker = self.sandbox.calls_mut().masker_mut();
        texts.iter().for_each(|text| masker.learn(text));
        masker
    }

    /// `rules`, for showing how `text` differs from them.
    pub(super) fn masking(&mut self, rules: &Rules, text: &[u8]) -> Rules {
        Rules {
            masker: Some(Arc::new(self.masker(&[text]).clone())),
            ..rules.clone()
        }
    }

    pub(super) fn facts(&mut self, output: &[u8]) -> RunFacts {
        let paths = self.sandbox.temporary_paths();
        RunFacts {
            places: self.places.clone(),
            temporary_paths: paths
                .iter()
                .map(|path| path.to_string_lossy().into_owned())
                .collect(),
            masker: self.masker(&[output]).clone(),
        }
    }

    /// The shell's HOME, if that is an absolute path.
    pub(super) fn home(&mut self) -> Result<Option<PathBuf>, Failure> {
        let home = self.shell.variable("HOME").map_err(Failure::of_query)?;
        Ok(home.map(PathBuf::from).filter(|home| home.is_absolute()))
    }

    pub(super) fn current_dir(&mut self) -> Result<Option<PathBuf>, Failure> {
        self.shell.current_dir().map_err(Failure::of_query)
    }

    pub(super) fn has_command(&mut self, name: &str) -> bool {
        match self.shell.locate(name) {
            Ok(located) => self.sandbox.is_installed(name, &located),
            // The step will fail and say why, which a skip would hide.
            Err(_) => true,
        }
    }

    /// A path to `program` that the guard lets through, without allowing `name` to the document.
    pub(super) fn own_tool(&self, name: &str, program: PathBuf) -> io::Result<PathBuf> {
        let Some(link) = self.sandbox.tool_path(name).transpose()? else {
            return Ok(program);
        };
        std::os::unix::fs::symlink(program, &link)?;
        Ok(link)
    }

    /// Goes on to a chapter, whose own settings hold for it alone.
    pub(super) fn enter(&mut self, part: &Part) {
        for (name, value) in test_variables(&part.absolute_path) {
            self.export(name, value);
        }
        self.sandbox.allow_as(&part.settings.sandbox);
        self.shell.forget_command_paths();
        for (name, value) in std::mem::take(&mut self.shadowed).into_iter().rev() {
            match value {
                Some(value) => self.export(&name, &value),
                None => self.shell.run_hidden(format!("unset {name}").as_bytes()),
            }
        }
        let shared = self.sandbox.settings().env.clone();
        for (name, value) in part
            .settings
            .sandbox
            .env
            .iter()
            .filter(|own| !shared.contains(own))
        {
            self.shadowed
                .push((name.clone(), self.shell.variable(name).unwrap_or_default()));
            self.export(name, value.as_ref());
        }
    }

    /// Makes sure of a shell for a teardown script, which only a second signal stops.
    pub(super) fn prepare_teardown(&mut self, was_cut_short: bool) -> Result<(), Failure> {
        if !self.sandbox.is_safe() {
            return Err(Failure::Unsafe);
        }
        if !self.shell.is_alive() {
            let fresh = self.launcher.start(&self.sandbox, Interrupt::Abort)?;
            let ended = std::mem::replace(&mut self.shell, fresh);
            self.errexit = Errexit::default();
            return self.shell.take_over(&ended).map_err(Failure::of_query);
        }
        self.shell.yield_to(Interrupt::Abort);
        if was_cut_short {
            // A step that did not run may have been the one to set `dir`, and `rm -r "$dir"/*`
            // would then mean `/*`.
            self.shell.run_hidden(b"set -u");
        }
        Ok(())
    }

    /// Moves to an empty directory, where a relative path leads to nothing of the user's.
    pub(super) fn go_nowhere(&mut self) -> Result<(), Failure> {
        if !self.sandbox.settings().has_throwaway_directory() {
            let mut code = BString::from("\\cd ");
            code.push_str(single_quoted(
                self.sandbox.empty_directory()?.as_os_str().as_bytes(),
            ));
            self.shell.run_hidden(&code);
        }
        Ok(())
    }

    /// A step that is skipped might have called the mocks that are in force.
    pub(super) fn excuse_mocks(&mut self) {
        self.sandbox.calls_mut().excuse_mocks();
    }

    /// Ends a document that another follows, and catches what its background jobs have called.
    pub(super) fn leave(&mut self) -> Vec<Failure> {
        self.let_jobs_reach_shims();
        self.shell.yield_to(Interrupt::Stop);
        if self.sandbox.is_safe() {
            self.check()
        } else {
            Vec::new()
        }
    }

    /// What is to be said of the calls so far. `ends_mocks` is false where the next document uses
    /// them.
    pub(super) fn take_calls(&mut self, ran_to_end: bool, ends_mocks: bool) -> CallReport {
        if ends_mocks {
            self.sandbox.calls_mut().take_report(ran_to_end)
        } else {
            self.sandbox.calls_mut().take_news(ran_to_end)
        }
    }

    /// Lets the shell exit, stops all that it left, and catches what EXIT traps and jobs have
    /// called.
    pub(super) fn finish(mut self, timeout: Duration, progress: Progress) -> Farewell {
        self.let_jobs_reach_shims();
        self.shell.yield_to(Interrupt::Abort);
        let mut outcome = StepOutcome::default();
        if progress.ran_to_end && self.sandbox.is_safe() {
            outcome.failures = self.check();
            let unfinished = self.sandbox.await_rule_scripts(timeout.min(TIME_FOR_RULES));
            outcome
                .failures
                .extend(unfinished.map(Failure::UnfinishedRule));
        }
        if self.sandbox.is_safe() {
            let exit = self.shell.exit(timeout);
            outcome.output = exit.output;
            match exit.end {
                End::Exited(status) => outcome.status = Some(status),
                end => outcome.failures.push(Failure::of_end(end, timeout)),
            }
        }
        self.shell.stop();
        self.sandbox.stop_orphans();
        if progress.has_failed && self.sandbox.is_safe() {
            outcome.failures.extend(self.check());
        }
        drop(self.shell);
        if let Some(probe) = &self.launcher.probe {
            probe.collect();
            for name in &self.functions.redefined {
                let text = format!("the function `{name}` was spied on, or unmocked");
                probe.coverage().note_loss(text);
            }
        }
        let report = self.sandbox.finish(progress.ran_to_end);
        // After a failure, a call that was cut off is only its echo.
        if !progress.has_failed {
            outcome
                .failures
                .extend(report.findings.into_iter().map(Failure::from));
        }
        Farewell {
            outcome,
            calls: report.calls,
        }
    }
}

/// How the last document went.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub(super) ran_to_end: bool,
    pub(super) has_failed: bool,
}

fn places(sandbox: &Sandbox) -> Places {
    let given = sandbox
        .settings()
        .env
        .iter()
        .rfind(|(name, _)| name == "HOME");
    let given = given.map(|(_, value)| PathBuf::from(value));
    let home = given.or_else(|| sandbox.home()).or_else(std::env::home_dir);
    Places {
        workdir: sandbox.directory().to_string_lossy().into_owned(),
        // Without one, `{home}/x` must not become `/x`.
        home: home.map_or("/nonexistent".into(), |home| {
            home.to_string_lossy().into_owned()
        }),
    }
}

/// A path as one word of a command. Commands are text, so bytes that are not UTF-8 come from
/// `printf`.
pub(super) fn path_word(path: &Path) -> String {
    let bytes = path.as_os_str().as_bytes();
    String::from_utf8(single_quoted(bytes)).unwrap_or_else(|_| {
        let escapes: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
        format!("\"$(printf '{escapes}')\"")
    })
}
