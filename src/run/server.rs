//! The servers that regions start, wait for and stop.

use std::path::PathBuf;
use std::time::Duration;

use memchr::memmem;

use super::event::{Failure, Status, StepResult};
use super::executor::{Executor, StepOutcome, failure_of};
use super::region::{chained, word};
use crate::document::Region;
use crate::expect::screen::Line;
use crate::plan::Step;
use crate::settings::values::ExitPolicy;
use crate::shell::TapId;
use crate::syntax::script::Command;

const SKIPPED: &str = "its server was skipped";
/// The statuses after HUP, INT, KILL and TERM, with which a document may stop its server itself.
const STOPPED: [u8; 4] = [129, 130, 137, 143];

#[derive(Default)]
pub struct Servers {
    /// Whether the last `shell/server` region was skipped.
    pub was_skipped: bool,
    started: Vec<Server>,
}

struct Server {
    output: TapId,
    /// The file that gets the server's status if it fails. It is taken once the failure is reported.
    status_file: Option<PathBuf>,
    step: StepResult,
}

impl Servers {
    fn latest(&self) -> Result<&Server, Failure> {
        self.started
            .last()
            .ok_or_else(|| Failure::Wrong("no `shell/server` region has started a server".into()))
    }
}

impl Server {
    fn take_crash(&mut self) -> Option<Failure> {
        let text = std::fs::read_to_string(self.status_file.as_ref()?).ok()?;
        let status: u8 = text.trim().parse().ok()?;
        self.status_file = None;
        if STOPPED.contains(&status) {
            return None;
        }
        let line = self.step.line;
        Some(Failure::Broken(format!(
            "the server of line {line} failed with status {status}"
        )))
    }
}

impl Executor<'_> {
    pub fn start_server(
        &mut self,
        script: Vec<Command>,
        region: &Region,
        step: &Step,
    ) -> Result<StepOutcome, Failure> {
        let timeout = step.options.timeout;
        let script = chained(&self.as_conventional(script, timeout)?);
        let output = self.shell.new_tap().map_err(Failure::broken)?;
        let log = self.shell.tap(output).path.clone();
        let status_file = log.with_extension("status");
        let command = format!(
            "( {{ ( {script} ) || echo $? >{}; }} & ) >{} 2>&1",
            word(&status_file),
            word(&log)
        );
        let may_fail =
            region.attribute("allow-error").is_some() || step.options.exit != ExitPolicy::Code(0);
        self.regions.servers.started.push(Server {
            output,
            status_file: (!may_fail).then_some(status_file),
            step: StepResult::of(step, Status::Passed),
        });
        Ok(self.own_command(command, timeout).requiring_success())
    }

    pub fn await_server(
        &mut self,
        lines: &[String],
        timeout: Duration,
    ) -> Result<StepOutcome, Failure> {
        if self.regions.servers.was_skipped {
            return Ok(StepOutcome::skipped(SKIPPED));
        }
        let tap = self.regions.servers.latest()?.output;
        let (mut missing, mut searched): (Vec<_>, usize) = (lines.iter().collect(), 0);
        let result = self.shell.await_tap(tap, timeout, |output| {
            let unread = output.get(searched..).unwrap_or(output);
            let plain = unread
                .split(|byte| *byte == b'\n')
                .map(|line| Line(line).uncoloured())
                .collect::<Vec<_>>()
                .join(&b'\n');
            missing.retain(|line| memmem::find(&plain, line.as_bytes()).is_none());
            searched = memchr::memrchr(b'\n', output).unwrap_or(0);
            missing.is_empty()
        });
        let mut attempt = StepOutcome {
            failures: self.inspect(),
            output: self.shell.tap(tap).received.clone(),
            ..StepOutcome::default()
        };
        attempt
            .failures
            .extend(result.err().map(|end| failure_of(end, timeout)));
        let how = if result.is_ok() {
            "ended without printing"
        } else {
            "did not print"
        };
        attempt.failures.extend(
            missing
                .first()
                .map(|line| Failure::Broken(format!("the server {how} `{line}`"))),
        );
        Ok(attempt)
    }

    pub fn stop_servers(&mut self) -> Result<StepOutcome, Failure> {
        if self.regions.servers.was_skipped && self.regions.servers.started.is_empty() {
            return Ok(StepOutcome::skipped(SKIPPED));
        }
        self.regions.servers.latest()?;
        let crashes = self.crashed_servers();
        self.regions.servers = Servers::default();
        self.let_jobs_reach_shims();
        self.shell
            .stop_background(self.regions.host.as_ref().map(|host| host.pid));
        let mut attempt = StepOutcome {
            failures: self.inspect(),
            ..StepOutcome::default()
        };
        // A server that the sandbox refused has failed for that reason alone.
        if attempt.failures.is_empty() {
            for crash in crashes {
                attempt.failures.extend_from_slice(crash.failures());
                attempt.output.extend(crash.output);
            }
        }
        Ok(attempt)
    }

    /// A failed step for each server that has failed by itself.
    pub fn crashed_servers(&mut self) -> Vec<StepResult> {
        if !self.regions.servers.started.is_empty() {
            // One that was just started may not have come to its command yet.
            self.shell.let_jobs_settle();
        }
        let mut crashes = Vec::new();
        for server in &mut self.regions.servers.started {
            if let Some(problem) = server.take_crash() {
                let mut step = server.step.clone();
                step.fail(problem);
                step.output = crate::expect::ends(&self.shell.tap(server.output).received);
                crashes.push(step);
            }
        }
        crashes
    }
}
