//! The edit that makes one step's expected output match what it really printed.

use std::sync::Arc;

use super::UpdateError;
use super::remarks::{self, LostLine};
use crate::document::{Edit, EditLine, Slot};
use crate::expect::{Actual, Claim, Destination, LineOrigin, NewLine};
use crate::plan::{Expectation, Kind};
use crate::run::RunFacts;

pub(crate) struct Change {
    pub edit: Edit,
    lost: Vec<LostLine>,
}

impl Change {
    /// `shown` holds the claim's text and status line, and its commentary follows.
    pub(crate) fn new(
        claim: &Claim,
        shown: &Expectation,
        kind: Kind,
        actual: &Actual,
        facts: &RunFacts,
    ) -> Result<Self, UpdateError> {
        let slot = &shown.slot;
        let frame = &slot.frame;
        let destination = Destination {
            temporary_paths: &facts.temporary_paths,
            masker: Some(&facts.masker),
            can_hold: Some(&|line, is_first| slot.can_hold(line, is_first)),
            needs_a_line: !matches!(kind, Kind::Calls | Kind::Changes) && !frame.can_be_empty(),
        };
        let new = claim.rewrite(actual, &destination)?;
        let old: Vec<_> = claim.text.lines().chain(claim.commentary.lines()).collect();
        // Only a session has room for remarks.
        let lost = if kind.runs_something() {
            remarks::lost_lines(&old, &new, &claim.rules.prompts)
        } else {
            Vec::new()
        };
        let first = slot.lines.start;
        let edit = Edit {
            slot: Slot {
                lines: first..slot.lines.end + claim.commentary.lines().count(),
                frame: Arc::clone(frame),
            },
            lines: new
                .into_iter()
                .map(|line| in_source(line, first, &shown.indent))
                .collect(),
        };
        edit.check()?;
        Ok(Self { edit, lost })
    }

    /// The first line that it would remove, and that was probably never output.
    pub(crate) fn doubt(&self) -> Option<UpdateError> {
        let lost = self.lost.first()?;
        Some(UpdateError::WouldLose(
            self.edit.slot.lines.start + lost.number,
            lost.clone(),
        ))
    }
}

fn in_source(line: NewLine, first: usize, indent: &str) -> EditLine {
    let replaces = match line.origin {
        LineOrigin::Kept(number) => return EditLine::Kept(first + number),
        LineOrigin::Replaces(number) => Some(first + number),
        LineOrigin::Added => None,
    };
    EditLine::New {
        text: format!("{indent}{}", line.text),
        replaces,
    }
}
