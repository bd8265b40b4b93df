//! What a reader can find wrong with a document.

use crate::diagnostic::limits::{DOCUMENT_BYTES, NESTING};

use super::markup::CommentMarks;

const UNREAD: &str = "this directive is not read, because";

/// A fault that stops the run before it starts.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum DocumentError {
    #[error("the document is nested more than {NESTING} levels deep, which is the limit")]
    TooDeep,
    #[error("the document has too many tags or comments that never end to be read as MDX")]
    TooManyUnclosed,
    #[error(
        "the directive is never closed; end it with `{0}`, and after text or an HTML tag put a \
         blank line before it"
    )]
    UnclosedDirective(&'static str),
    #[error("the directive is never closed; end it with `{0}`")]
    MissingCloser(String),
    #[error(
        "the directive ends at a `-->` that has text after it; in expected output, write `--\\x3e` and ` (esc)`"
    )]
    EndsEarly,
    #[error(
        "the directive holds another `{}`, and ends with that comment; close it with `{}` before",
        .0.opener,
        .0.closer
    )]
    HoldsComment(CommentMarks),
    #[error("Sphinx would refuse `.. shimdoc::`; leave out the colons, which makes it a comment")]
    RstDirective,
    #[error("the document's attributes add more than {} MiB to it, which is the limit", DOCUMENT_BYTES >> 20)]
    TooMuchExpansion,
    #[error("unknown directive `{verb}`{hint}")]
    UnknownVerb { verb: String, hint: String },
    #[error("this comment looks like a directive, but starts with `{0}`; did you mean `shimdoc`?")]
    MisspelledDirective(String),
    #[error("{UNREAD} it starts with `{marks}`; write `{spelling}`")]
    WrongMarks { marks: String, spelling: String },
    #[error("{UNREAD} its comment has `{marks}` before `shimdoc`; write `{spelling}`")]
    StrayMarks { marks: String, spelling: String },
    #[error("{UNREAD} it has the invisible character U+{code:04X}; type `{spelling}` anew")]
    Invisible { code: u32, spelling: String },
    #[error(
        "{UNREAD} it is part of other text, or indented as code; write `{spelling}` after a blank \
         line, flush with its block"
    )]
    Misplaced { spelling: String },
    #[error("{UNREAD} it is inside another comment; write `{spelling}` as a comment of its own")]
    InOtherComment { spelling: String },
    #[error("{UNREAD} it stands between `::` and its block; move it above the paragraph")]
    DirectiveAfterColons,
    #[error("{UNREAD} it is inside `eval-rst`; write `<!-- shimdoc {0} -->` outside the fence")]
    InEvalRst(&'static str),
    #[error("{UNREAD} it is a fence; write `<!-- shimdoc {0} -->`")]
    MystDirective(String),
    #[error("{UNREAD} {0}; move it out of there")]
    InUnknownPart(String),
}
