//! Where the lines of a body are written, which may be in other files.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::edit::Slot;
use super::frame::{Body, Frame, FrameKind};

/// Where one line is written.
#[derive(Debug, Clone)]
pub(crate) struct Origin {
    pub(super) frame: Arc<Frame>,
    pub line: usize,
    /// The document's line that includes it, or else `line`.
    pub page_line: usize,
    /// Whether the line has more than is shown, which an edit would lose.
    pub(super) has_marks: bool,
}

#[derive(Debug, Default)]
pub(super) struct Origins {
    pub(super) lines: Vec<Origin>,
    /// The includes that bring no line, each with the index that its first would have.
    pub(super) empty: Vec<(usize, Origin)>,
}

impl Origin {
    pub(super) fn on_page(frame: &Arc<Frame>, line: usize) -> Self {
        Self {
            frame: Arc::clone(frame),
            line,
            page_line: line,
            has_marks: false,
        }
    }

    /// Nothing, if it is the document.
    pub(crate) fn file(&self) -> Option<&Arc<Path>> {
        self.frame.file().map(|file| &file.path)
    }

    /// Lines from here on that cannot be edited.
    fn fixed_slot(&self, length: usize) -> Slot {
        Slot {
            lines: self.line..self.line + length,
            frame: Arc::new(Frame {
                prefix: String::new(),
                first_line: self.line,
                kind: FrameKind::Fixed,
            }),
        }
    }
}

impl Body {
    /// That of the line with this index.
    pub(crate) fn origin(&self, index: usize) -> Origin {
        match &self.origins {
            None => Origin::on_page(&self.frame, self.first_line + index),
            Some(origins) => (origins.lines.get(index).cloned())
                .unwrap_or_else(|| Origin::on_page(&self.frame, self.first_line)),
        }
    }

    /// The place of the lines with these indexes. An edit may reach `more` lines further.
    pub(crate) fn slot(&self, indexes: Range<usize>, more: usize) -> Slot {
        let first = self.start_of(&indexes);
        let is_in_a_row = (indexes.start..indexes.end + more).all(|index| {
            let origin = self.origin(index);
            Arc::ptr_eq(&origin.frame, &first.frame)
                && !origin.has_marks
                && origin.line == first.line + index - indexes.start
        });
        if !is_in_a_row {
            return first.fixed_slot(indexes.len());
        }
        Slot {
            lines: first.line..first.line + indexes.len(),
            frame: first.frame,
        }
    }

    /// New lines go to an empty file that is included there, or else under the line before.
    fn start_of(&self, indexes: &Range<usize>) -> Origin {
        let Some(origins) = self.origins.as_ref().filter(|_| indexes.is_empty()) else {
            return self.origin(indexes.start);
        };
        let empty = origins.empty.iter().find(|(at, _)| *at == indexes.start);
        match (empty, indexes.start.checked_sub(1)) {
            (Some((_, origin)), _) => origin.clone(),
            (None, None) => self.origin(0),
            (None, Some(before)) => {
                let mut origin = self.origin(before);
                origin.line += 1;
                origin
            }
        }
    }
}
