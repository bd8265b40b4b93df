//! An instruction to shimdoc, which stands in a comment: `shimdoc VERB WORDS`, and a body.

use strum::{EnumString, IntoStaticStr, VariantNames};

use super::frame::Body;

#[derive(Debug, Clone)]
pub(crate) struct Directive {
    pub line: usize,
    pub verb: Verb,
    /// The rest of the first line.
    pub words: String,
    pub body: Body,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Verb {
    Set,
    Each,
    Run,
    Skip,
    SkipLinks,
    Output,
    Lacks,
    File,
    CheckFile,
    Setup,
    Teardown,
    Mock,
    Override,
    Unmock,
    Absent,
    Spy,
    Calls,
    Changes,
    Input,
}

impl Verb {
    /// The verb of that name, in any letter case.
    pub(crate) fn named(written: &str) -> Option<Self> {
        written.parse().ok()
    }

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        Self::VARIANTS.iter().copied()
    }
}
