//! A live shell in its venue, with the checks that surround every command.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Context;
use super::event::Failure;
use super::region::RegionState;
use crate::os::interrupt::{self, Level};
use crate::plan::{Options, Plan, Suite};
use crate::sandbox::calls::CallHistory;
use crate::sandbox::environment;
use crate::sandbox::shim;
use crate::sandbox::venue::{self, Venue, VenueError};
use crate::settings::values::{Choice, System};
use crate::shell::{End, Request, Shell};

/// The fields are dropped in this order, so the shell is gone before its directories.
pub struct Executor<'a> {
    pub shell: Shell,
    pub venue: Venue<'a>,
    pub context: &'a Context<'a>,
    pub suite: &'a Suite,
    pub ledger: CallHistory,
    pub regions: RegionState,
    /// Cleared once the shims are beyond repair. Nothing may run then, not even teardown.
    pub is_safe: bool,
    /// The line of the step that is running.
    pub line: usize,
    puts_mocks_in_front: bool,
    /// By the address of a block's options, so that all its commands run or none.
    skip_reasons: HashMap<*const Options, Option<String>>,
}

/// What running something came to.
#[derive(Default)]
pub struct StepOutcome {
    pub failures: Vec<Failure>,
    pub output: Vec<u8>,
    /// The stream that `stream=` left out.
    pub other_output: Vec<u8>,
    /// Set if the last command ran to its end.
    pub status: Option<u8>,
    pub left_output_unchecked: bool,
    /// The line and text to report, if they are not the step's own.
    pub place: Option<(usize, Arc<str>)>,
    pub skipped: Option<String>,
    /// Whether the output is meant for the reader even if all went well.
    pub is_log: bool,
}

impl From<Failure> for StepOutcome {
    fn from(problem: Failure) -> Self {
        Self {
            failures: vec![problem],
            ..Self::default()
        }
    }
}

pub fn failure_of(end: End, timeout: Duration) -> Failure {
    match end {
        End::Status(status) | End::Exited(status) => Failure::ShellExited(status),
        End::TimedOut => Failure::Timeout(timeout),
        End::TooMuchOutput => Failure::OutputLimit,
        End::Interrupted => Failure::Interrupted,
    }
}

impl<'a> Executor<'a> {
    pub fn open(
        context: &'a Context<'a>,
        suite: &'a Suite,
        first: &Plan,
    ) -> Result<Self, VenueError> {
        let mut venue = Venue::create(context, suite, first)?;
        let mut shell = venue.start_shell(&first.absolute_path, Level::First)?;
        if !suite.conventions.prelude.is_empty() {
            shell.aside(suite.conventions.prelude.as_bytes());
        }
        Ok(Self {
            shell,
            ledger: venue
                .shims
                .as_ref()
                .map(|_| CallHistory::new(&venue))
                .unwrap_or_default(),
            regions: RegionState::new(venue.workspace.directory.clone()),
            venue,
            context,
            suite,
            is_safe: true,
            line: 1,
            puts_mocks_in_front: !suite.settings.has_stubs() && venue::has_mocks(suite),
            skip_reasons: HashMap::new(),
        })
    }

    /// Starts a shell in place of one that has ended, with as much of its state as is known.
    pub fn replace_shell(&mut self, document: &std::path::Path) -> Result<(), Failure> {
        let fresh = self
            .venue
            .start_shell(document, Level::Second)
            .map_err(Failure::broken)?;
        let ended = std::mem::replace(&mut self.shell, fresh);
        self.shell
            .take_over(&ended)
            .map_err(|end| failure_of(end, Duration::ZERO))
    }

    /// Runs one command, and looks at what it called.
    pub fn command(&mut self, request: Request) -> StepOutcome {
        if self.puts_mocks_in_front {
            self.shell.aside(environment::FRONT_MOCKS);
        }
        let outcome = match self.shell.run(request) {
            Ok(outcome) => outcome,
            Err(error) => return Failure::broken(error).into(),
        };
        let mut attempt = StepOutcome {
            failures: self.inspect(),
            output: outcome.output,
            other_output: outcome.other_output,
            ..StepOutcome::default()
        };
        match outcome.end {
            End::Status(status) => attempt.status = Some(status),
            end => attempt.failures.push(failure_of(end, request.timeout)),
        }
        attempt.failures.extend(
            outcome
                .awaited
                .filter(|_| outcome.end == End::TimedOut)
                .map(Failure::Unanswered),
        );
        if self.venue.layers.stubs
            && environment::changes_path(&request.command.text, &attempt.output)
        {
            let warning = "PATH is readonly under the sandbox, so it did not change; use --bin-dir DIR to add a directory";
            self.ledger.warn(self.line, warning.to_owned());
        }
        attempt
    }

    /// Reads the call log, and makes sure that the next command meets whole shims.
    pub fn inspect(&mut self) -> Vec<Failure> {
        let Some(shims) = &mut self.venue.shims else {
            return Vec::new();
        };
        let mut failures = Vec::new();
        let checked = shims
            .new_calls()
            .map(|calls| failures = self.ledger.enter(calls, shims, self.line));
        match checked
            .and_then(|()| shims.verify())
            .and_then(|()| Ok(shims.refresh_stubs()?))
        {
            Ok(false) => return failures,
            Ok(true) => {}
            Err(damage) => {
                failures.push(Failure::broken(damage));
                self.is_safe &= shims.repair().is_ok();
            }
        }
        self.shell.forget_command_paths();
        failures
    }

    /// A job that is stopped just before its call would hide that call.
    pub fn let_jobs_reach_shims(&self) {
        if self.venue.shims.is_some() && !interrupt::happened() {
            self.shell.let_jobs_settle();
        }
    }

    /// Why the steps with these options do not apply here.
    pub fn skip_reason(&mut self, options: &Arc<Options>) -> Option<String> {
        if options.systems.is_empty() && options.requires.is_empty() {
            return None;
        }
        if let Some(known) = self.skip_reasons.get(&Arc::as_ptr(options)) {
            return known.clone();
        }
        let systems: Vec<_> = options.systems.iter().copied().map(System::name).collect();
        let reason = match systems.is_empty() || systems.contains(&std::env::consts::OS) {
            true => options
                .requires
                .iter()
                .find(|name| !self.has_command(name))
                .map(|name| format!("requires `{name}`, which is not installed")),
            false => Some(format!("only for {}", systems.join(" and "))),
        };
        self.skip_reasons
            .insert(Arc::as_ptr(options), reason.clone());
        reason
    }

    fn has_command(&mut self, name: &str) -> bool {
        match self.shell.locate(name) {
            Ok(path) if path.parent().is_some_and(shim::is_stub_directory) => environment::find_in(
                name,
                self.venue.bin_dirs.iter().chain(&self.venue.path).cloned(),
            )
            .is_some(),
            Ok(path) => path != PathBuf::new(),
            // The step will fail and say why, which a skip would hide.
            Err(_) => true,
        }
    }
}
