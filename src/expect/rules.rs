//! The options that say how expected lines are read and compared.

use std::borrow::Cow;
use std::sync::Arc;

use super::screen::OutputLine;
use super::{Places, Replacements, Tolerance, Tolerances};
use crate::secret::Masker;
use crate::syntax::prompt::Prompts;
use crate::syntax::words::ELLIPSIS;

/// How much of the output the expected lines must cover.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Mode {
    /// Its first lines.
    #[default]
    Head,
    /// All of it.
    Exact,
    /// All of it, unless there are no expected lines.
    Shown,
    /// Its first characters.
    Prefix,
    /// `Prefix` with no patterns and no normalising.
    Verbatim,
}

impl Mode {
    /// Whether output may go on after the expected lines.
    pub(super) fn is_open_ended(self) -> bool {
        matches!(self, Self::Head | Self::Prefix | Self::Verbatim)
    }
}

/// How expected lines are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) enum Notation {
    #[default]
    Page,
    /// No other rule applies.
    Cram,
}

#[derive(Debug, Clone)]
pub(crate) struct Rules {
    pub mode: Mode,
    pub notation: Notation,
    pub unordered: bool,
    /// Whether output is compared only as it was printed, and not as a terminal shows it.
    pub raw: bool,
    /// Another spelling of `...`.
    pub ellipsis: Option<String>,
    pub prompts: Prompts,
    pub tolerances: Tolerances,
    pub replacements: Replacements,
    /// Hides secrets in what is shown of the output. It plays no part in a verdict.
    pub masker: Option<Arc<Masker>>,
}

impl Rules {
    /// A line of output as a report has it: with the page's placeholders, and without secrets.
    pub(super) fn for_report(&self, line: &[u8]) -> Vec<u8> {
        self.masked(self.replacements.undo(line))
    }

    pub(super) fn masked(&self, mut text: Vec<u8>) -> Vec<u8> {
        if let Some(masker) = &self.masker {
            masker.mask_bytes(&mut text);
        }
        text
    }

    pub(crate) fn new(mode: Mode) -> Self {
        Self {
            mode,
            notation: Notation::Page,
            unordered: false,
            raw: false,
            ellipsis: None,
            masker: None,
            prompts: Prompts::default(),
            tolerances: Tolerances::default(),
            replacements: Replacements::default(),
        }
    }

    pub(super) fn cram() -> Self {
        Self {
            notation: Notation::Cram,
            raw: true,
            ..Self::new(Mode::Exact)
        }
    }

    /// The rules that imitate another tool are no more lenient than it is.
    pub(super) fn has_tolerances(&self) -> bool {
        self.mode != Mode::Verbatim && self.notation == Notation::Page
    }

    /// Whether blank lines, comments and a status at the end of the expected lines are no output.
    pub(super) fn has_loose_end(&self) -> bool {
        self.notation == Notation::Page
    }

    /// The rules for one run, whose directories the replacements may name.
    pub(crate) fn at(&self, places: &Places) -> Cow<'_, Self> {
        if self.replacements.is_empty() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self {
            replacements: self.replacements.at(places),
            ..self.clone()
        })
    }

    pub(crate) fn tolerating(&self, tolerances: Tolerances) -> Cow<'_, Self> {
        if tolerances == self.tolerances || !self.has_tolerances() {
            return Cow::Borrowed(self);
        }
        Cow::Owned(Self {
            tolerances,
            ..self.clone()
        })
    }

    pub(super) fn with_mode(&self, mode: Mode) -> Self {
        Self {
            mode,
            ..self.clone()
        }
    }

    pub(super) fn tolerates(&self, kind: Tolerance) -> bool {
        self.tolerances.contains(kind) && self.has_tolerances()
    }

    pub(super) fn ellipses(&self) -> impl Iterator<Item = &str> {
        self.ellipsis.as_deref().into_iter().chain([ELLIPSIS])
    }

    /// Whether an expected line stands for any number of lines.
    pub(super) fn is_gap(&self, line: &str) -> bool {
        self.ellipses().any(|dots| line.trim() == dots)
    }

    /// The form of a line that reports show and updates write.
    pub(super) fn text_of<'a>(&self, line: OutputLine<'a>) -> Cow<'a, [u8]> {
        if self.raw {
            Cow::Borrowed(line.0)
        } else {
            line.shown()
        }
    }

    /// The mark that makes `line` a comment, if it starts with one.
    pub(super) fn comment_mark(&self, line: &[u8]) -> Option<&str> {
        self.prompts.comment_mark(line)
    }
}
