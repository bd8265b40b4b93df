//! Markdown to blocks, directives, regions and links. Pure.

mod dialects;
mod directive;
mod html;
mod markdown;
mod node;
mod outline;
mod region;
mod slug;

use std::sync::Arc;

pub use directive::{Directive, Verb};
pub use node::{Edge, Node};
pub use region::{PartError, Region, action_name};

use crate::limits::NESTING;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DocumentError {
    #[error("the document is nested more than {NESTING} levels deep, which is the limit")]
    TooDeep,
    #[error("the directive is never closed; inside an HTML element, put a blank line before it")]
    UnclosedDirective,
    #[error(
        "the directive ends at a `-->` that has text after it; in expected output, write `--\\x3e` and ` (esc)`"
    )]
    EndsEarly,
    #[error(
        "the directive holds another `<!--`, and ends with that comment; close it with `-->` before"
    )]
    HoldsComment,
    #[error("unknown directive `{verb}`{hint}")]
    UnknownVerb { verb: String, hint: String },
    #[error("this comment looks like a directive, but starts with `{0}`; did you mean `shimdoc`?")]
    MisspelledDirective(String),
}

#[derive(Debug, Default)]
pub struct Document {
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    /// Everything that a `#fragment` can name.
    pub anchors: Vec<String>,
    pub nodes: Arc<Vec<Node>>,
    /// The line and label of each `[text][label]` that has no definition.
    pub undefined_references: Vec<(usize, String)>,
    /// The line and name of each closing tag that nothing opened.
    pub stray_closers: Vec<(usize, String)>,
    pub errors: Vec<(usize, DocumentError)>,
}

#[derive(Debug)]
pub enum Item {
    Heading(String),
    Block(Block),
    Directive(Directive),
    Region(Region),
}

#[derive(Debug)]
pub struct Block {
    pub line: usize,
    /// The info string of a fence. An indented block has none.
    pub info: Option<String>,
    pub body: Body,
}

impl Block {
    /// The first word of the info string, in lower case.
    pub fn language(&self) -> Option<String> {
        let word = self
            .info
            .as_ref()?
            .split([' ', '\t', ',', '{', '}'])
            .find(|word| !word.is_empty())?;
        Some(word.trim_start_matches('.').to_lowercase())
    }
}

/// The lines of a block or directive. Each stands on a line of its own in the source.
#[derive(Debug, Clone)]
pub struct Body {
    pub text: String,
    pub first_line: usize,
    pub frame: Arc<Frame>,
}

/// What surrounds a body's lines in the source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frame {
    /// What a new line must start with to stay in the same list, quote or block.
    pub prefix: String,
    pub kind: FrameKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FrameKind {
    Fence {
        opening_line: usize,
        closing_line: Option<usize>,
    },
    Indented,
    Comment,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub line: usize,
    pub destination: String,
    pub is_image: bool,
    pub is_html: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Flavour<'a> {
    pub mdx: bool,
    /// The attribute that marks an active region.
    pub region_marker: &'a str,
}

impl Flavour<'_> {
    pub fn of(path: &std::path::Path) -> Self {
        Self {
            mdx: path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("mdx")),
            region_marker: "type",
        }
    }
}

impl Document {
    pub fn parse(source: &str, flavour: Flavour) -> Self {
        outline::build(markdown::read(source, flavour.mdx), flavour.region_marker)
    }
}

#[cfg(test)]
mod tests;
