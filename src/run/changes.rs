//! The `changes` directive: looks at the files as a block starts and ends, and compares the
//! difference with the page's list.

use std::collections::HashSet;
use std::path::Path;

use super::executor::Executor;
use super::failure::{Failure, Subject};
use super::files::FileError;
use super::outcome::StepOutcome;
use crate::expect::{Expected, Hashes, Verdict};
use crate::plan::{BlockPlace, Case, ChangesCheck, Step, Task};
use crate::sandbox::{Change, ChangeKind, Sandbox};

/// The lines for a block's changes, or why they are not known.
type Listing = Result<String, Failure>;

pub(super) struct ChangeWatch {
    /// The blocks that a `changes` follows. No other costs a look.
    watched: HashSet<BlockPlace>,
    /// The one that runs, with how the look before it went.
    running: Option<(BlockPlace, Result<(), Failure>)>,
    ended: Option<(BlockPlace, Listing)>,
}

fn unseen(cause: std::io::Error) -> Failure {
    FileError::Changes(cause).into()
}

impl ChangeWatch {
    pub(super) fn new(case: &Case) -> Self {
        let watched = case.steps().filter_map(|step| match &step.task {
            Task::Changes(check) => Some(check.block.clone()),
            _ => None,
        });
        Self {
            watched: watched.collect(),
            running: None,
            ended: None,
        }
    }

    /// Comes before each step that is not skipped.
    pub(super) fn before(&mut self, step: &Step, executor: &mut Executor) {
        let place = step.block_place();
        if let Some((block, started)) = self.running.take_if(|(block, _)| *block != place) {
            executor.shell().let_jobs_settle();
            let sandbox = executor.sandbox_mut();
            let changes = started.and_then(|()| sandbox.changes().map_err(unseen));
            self.ended = Some((block, changes.map(|changes| lines(&changes, sandbox))));
        }
        if self.running.is_none() && step.kind.runs_something() && self.watched.contains(&place) {
            let started = executor.sandbox_mut().watch_changes().map_err(unseen);
            self.running = Some((place, started));
        }
    }

    pub(super) fn check(
        &self,
        check: &ChangesCheck,
        step: &Step,
        hashes: &Hashes,
        executor: &mut Executor,
    ) -> Result<StepOutcome, Failure> {
        let Some((_, listing)) = self
            .ended
            .as_ref()
            .filter(|(block, _)| *block == check.block)
        else {
            return Ok(StepOutcome::skipped("its block was skipped"));
        };
        let lines = listing.clone()?.into_bytes();
        let rules = executor.rules(&step.options);
        let expected = &hashes.apply(&check.expected);
        let mut outcome = StepOutcome::default();
        if Expected::new(expected, &rules).check(&lines) == Verdict::Mismatch {
            let rules = executor.masking(&rules, &lines);
            outcome.mismatch(Subject::Changes, Expected::new(expected, &rules), lines);
        }
        Ok(outcome)
    }
}

fn lines(changes: &[Change], sandbox: &Sandbox) -> String {
    let home = sandbox.home();
    let line = |change: &Change| {
        let sign = match change.kind {
            ChangeKind::Made => '+',
            ChangeKind::Removed => '-',
            ChangeKind::Altered => '~',
        };
        let path = Path::new(&change.path);
        let in_home = home.as_ref().and_then(|home| path.strip_prefix(home).ok());
        let shown = match (path.strip_prefix(sandbox.directory()), in_home) {
            (Ok(rest), _) if rest.as_os_str().is_empty() => ".".into(),
            (Ok(rest), _) if rest.starts_with("~") => Path::new(".").join(rest),
            (Ok(rest), _) => rest.to_owned(),
            // The path of a copy is another each time.
            _ if path.starts_with(sandbox.top()) => {
                pathdiff::diff_paths(path, sandbox.directory()).unwrap_or_default()
            }
            (_, Some(rest)) => Path::new("~").join(rest).components().collect(),
            _ => path.to_owned(),
        };
        let slash = if change.is_directory { "/" } else { "" };
        format!("{sign} {}{slash}\n", on_one_line(&shown))
    };
    changes.iter().map(line).collect()
}

fn on_one_line(path: &Path) -> String {
    let escaped = |character: char| match character.is_control() {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    path.to_string_lossy().chars().map(escaped).collect()
}
