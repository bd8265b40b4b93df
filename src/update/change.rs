//! The edit that makes one step's expected output match what it really printed.

use std::sync::Arc;

use super::UpdateError;
use super::remarks::{self, LostLine};
use crate::document::{Edit, EditLine, Slot};
use crate::expect::{Actual, Claim, Destination, NewLine, Origin};
use crate::run::{RunFacts, Warning};

pub(crate) struct Change {
    pub edit: Edit,
    lost: Vec<LostLine>,
}

impl Change {
    /// `slot` holds the claim's text and status line, and its commentary follows.
    pub(crate) fn new(
        claim: &Claim,
        slot: &Slot,
        actual: &Actual,
        facts: &RunFacts,
    ) -> Result<Self, UpdateError> {
        let frame = &slot.frame;
        let destination = Destination {
            temporary_paths: &facts.temporary_paths,
            secrets: &facts.secrets,
            can_hold: Some(&|line, is_first| slot.can_hold(line, is_first)),
            needs_a_line: !frame.can_be_empty(),
        };
        let new = claim.rewrite(actual, &destination)?;
        let old: Vec<_> = claim.text.lines().chain(claim.commentary.lines()).collect();
        let lost = remarks::lost_lines(&old, &new, &claim.rules.prompts);
        let first = slot.lines.start;
        let edit = Edit {
            slot: Slot {
                lines: first..slot.lines.end + claim.commentary.lines().count(),
                frame: Arc::clone(frame),
            },
            lines: new.into_iter().map(|line| in_source(line, first)).collect(),
        };
        edit.check()?;
        Ok(Self { edit, lost })
    }

    pub(crate) fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.lost.iter().map(|lost| Warning {
            line: self.edit.slot.lines.start + lost.number,
            message: lost.to_string(),
        })
    }
}

fn in_source(line: NewLine, first: usize) -> EditLine {
    let replaces = match line.origin {
        Origin::Kept(number) => return EditLine::Kept(first + number),
        Origin::Replaces(number) => Some(first + number),
        Origin::Added => None,
    };
    EditLine::New {
        text: line.text,
        replaces,
    }
}
