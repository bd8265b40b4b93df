//! An instruction to shimdoc, which stands in a comment: `shimdoc VERB WORDS`, and a body.

use super::frame::Body;

#[derive(Debug)]
pub(crate) struct Directive {
    pub line: usize,
    pub verb: Verb,
    /// The rest of the first line.
    pub words: String,
    pub body: Body,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verb {
    Set,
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
    Input,
}

const VERBS: [(&str, Verb); 17] = [
    ("set", Verb::Set),
    ("run", Verb::Run),
    ("skip", Verb::Skip),
    ("skip-links", Verb::SkipLinks),
    ("output", Verb::Output),
    ("lacks", Verb::Lacks),
    ("file", Verb::File),
    ("check-file", Verb::CheckFile),
    ("setup", Verb::Setup),
    ("teardown", Verb::Teardown),
    ("mock", Verb::Mock),
    ("override", Verb::Override),
    ("unmock", Verb::Unmock),
    ("absent", Verb::Absent),
    ("spy", Verb::Spy),
    ("calls", Verb::Calls),
    ("input", Verb::Input),
];

impl Verb {
    /// The verb of that name, in any letter case.
    pub(crate) fn named(written: &str) -> Option<Self> {
        let entry = VERBS
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(written));
        entry.map(|(_, verb)| *verb)
    }

    pub(crate) fn name(self) -> &'static str {
        let entry = VERBS.iter().find(|(_, verb)| *verb == self);
        entry.map_or("", |(name, _)| name)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        VERBS.iter().map(|(name, _)| *name)
    }
}
