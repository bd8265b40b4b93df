//! Takes the secrets out of a document's results. What was cut short has been masked before that.

use super::event::{DocumentResult, Status, StepResult};
use super::failure::Failure;
use crate::expect::DiffLine;
use crate::secret::Masker;

impl DocumentResult {
    pub(super) fn mask(&mut self, masker: &Masker) {
        for step in &mut self.steps {
            step.mask(masker);
        }
        for warning in &mut self.warnings {
            masker.mask_text(&mut warning.message);
        }
    }
}

impl StepResult {
    pub(super) fn mask(&mut self, masker: &Masker) {
        for output in [&mut self.output, &mut self.other_output] {
            if !output.is_empty() {
                masker.mask_bytes(output);
            }
        }
        masker.mask_text(&mut self.printed_by);
        if let Status::Failed(failures) = &mut self.status {
            failures.iter_mut().for_each(|failure| failure.mask(masker));
        }
    }
}

impl Failure {
    pub(crate) fn mask(&mut self, masker: &Masker) {
        match self {
            Self::Mismatch { diff, .. } => {
                for line in &mut diff.lines {
                    if let DiffLine::Text(_, text) = line {
                        masker.mask_bytes(text);
                    }
                }
                diff.proposals
                    .iter_mut()
                    .for_each(|text| masker.mask_text(text));
            }
            Self::Forbidden(found) => found
                .iter_mut()
                .for_each(|one| masker.mask_bytes(&mut one.line)),
            Self::Call(finding) => finding.mask(masker),
            Self::LateOutput(text) | Self::Unanswered(text) => masker.mask_text(text),
            _ => {
                let message = self.to_string();
                let mut masked = message.clone();
                masker.mask_text(&mut masked);
                if masked != message {
                    *self = Self::Masked(masked);
                }
            }
        }
    }
}
