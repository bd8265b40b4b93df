//! Notices when a skipped `cd` has left the shell in another directory than the page's reader.

use super::failure::Failure;
use crate::plan::{Kind, Step, Task};
use crate::syntax::directory::{Move, Trail};

#[derive(Default)]
pub(super) struct Whereabouts {
    /// The moves that only the reader has made.
    skipped: Trail,
    /// The place of the first of them.
    since: String,
}

impl Whereabouts {
    pub(super) fn note_skipped(&mut self, step: &Step) {
        if self.skipped.is_at_start() && !step.moves.is_empty() {
            self.since = format!("{}:{}", step.file.display(), step.line);
        }
        for &skipped in &step.moves {
            self.skipped.follow(skipped);
        }
    }

    /// Fails if `step` would act in the wrong directory.
    pub(super) fn admit(&mut self, step: &Step) -> Result<(), Failure> {
        let is_placeless = matches!(step.task, Task::Skip(_) | Task::Mock(_) | Task::Lacks(_));
        if self.skipped.is_at_start() || is_placeless || step.kind == Kind::Teardown {
            return Ok(());
        }
        let first = step.run().and_then(|run| run.commands.first());
        let starts_anew = first.is_some_and(|first| first.command.starts_with_move())
            && step.moves.first() == Some(&Move::Anywhere);
        // A hidden `cd` is the author's word on where the commands are to run.
        if starts_anew || step.kind == Kind::Setup && !step.moves.is_empty() {
            self.skipped = Trail::default();
        } else if step.kind != Kind::Setup {
            return Err(Failure::Misplaced(self.since.clone()));
        }
        Ok(())
    }
}
