//! Notices when a `cd` that was skipped or failed has left the shell in another directory than the
//! page's reader, or a skipped assignment would send a command to `/` or the home.

use super::executor::Executor;
use super::failure::Failure;
use crate::plan::{Kind, Step, Task};
use crate::syntax::directory::{self, Move, Trail};

#[derive(Default)]
pub(super) struct Whereabouts {
    /// The moves that only the reader has made.
    missed: Trail,
    /// The place of the first of them.
    since: String,
    /// The variables that only the reader has set, each with the place of that.
    unassigned: Vec<(String, String)>,
}

impl Whereabouts {
    /// For a step that was skipped or not run, or that failed before it had moved.
    pub(super) fn note_missed(&mut self, step: &Step) {
        let place = || format!("{}:{}", step.file.display(), step.line);
        if self.missed.is_at_start() && !step.moves.is_empty() {
            self.since = place();
        }
        for &missed in &step.moves {
            self.missed.follow(missed);
        }
        let assigned = step.assigns.iter().map(|name| (name.clone(), place()));
        self.unassigned.extend(assigned);
    }

    /// Fails if `step` would act in the wrong directory.
    pub(super) fn admit(&mut self, step: &Step, executor: &mut Executor) -> Result<(), Failure> {
        let commands = step.run().map_or(&[][..], |run| &run.commands);
        let texts = || commands.iter().map(|one| one.command.text.as_str());
        for (name, place) in &self.unassigned {
            if texts().any(|text| directory::starts_path(text, name))
                && !texts().any(|text| directory::assigned_names(text).contains(name))
                && executor
                    .shell()
                    .variable(name)
                    .is_ok_and(|value| value.is_none())
            {
                return Err(Failure::Unassigned {
                    name: name.clone(),
                    place: place.clone(),
                });
            }
        }
        let is_placeless = matches!(
            step.task,
            Task::Skip(_) | Task::Mock(_) | Task::Lacks(_) | Task::Changes(_)
        );
        if self.missed.is_at_start() || is_placeless {
            return Ok(());
        }
        let starts_anew = commands
            .first()
            .is_some_and(|first| first.command.starts_with_move())
            && step.moves.first() == Some(&Move::Anywhere);
        // A hidden `cd` is the author's word on where the commands are to run.
        if starts_anew || step.kind == Kind::Setup && !step.moves.is_empty() {
            self.missed = Trail::default();
        } else if step.kind == Kind::Teardown {
            executor.go_nowhere()?;
        } else {
            return Err(Failure::Misplaced(self.since.clone()));
        }
        Ok(())
    }
}
