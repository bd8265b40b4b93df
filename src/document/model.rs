//! A document as every reader gives it, whatever its markup. Lines are the source's, from 1.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::directive::Directive;
use super::error::DocumentError;
use super::frame::Body;
use super::include::{Included, IncludedFile, Instruction};
use super::node::Node;
use super::region::Region;
use super::table::Table;
use crate::syntax::invisible;

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub items: Vec<Item>,
    /// The table after each `each` directive that has one, by the line of that.
    pub tables: BTreeMap<usize, Table>,
    pub links: Vec<Link>,
    /// Everything that a `#fragment` can name.
    pub anchors: Vec<String>,
    /// The text and tags of a Markdown document.
    pub nodes: Arc<Vec<Node>>,
    /// The line and label of each `[text][label]` that has no definition.
    pub undefined_references: Vec<(usize, String)>,
    /// The line and name of each closing tag that stands alone, and that nothing opened.
    pub stray_closers: Vec<(usize, String)>,
    pub errors: Vec<(usize, DocumentError)>,
    /// What its blocks include, once that has been followed.
    pub included: Included,
}

#[derive(Debug, Clone)]
pub(crate) enum Item {
    Heading(Heading),
    Block(Block),
    Directive(Directive),
    Region(Region),
    Include(Include),
    Cram(CramBlock),
    Stray(Stray),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Heading {
    pub line: usize,
    /// 1 for the outermost.
    pub level: u8,
    pub text: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Block {
    pub line: usize,
    /// The info string of a fence, which starts with the language. An indented block has none.
    pub info: Option<String>,
    pub body: Body,
    /// The paragraph just before it, as plain text without code marks. Empty, if there is none.
    pub lead: String,
    /// Why the text that readers of the page see cannot be known. Such a block must not be used.
    pub unknown: Option<String>,
    /// Why the page itself does not show the block. Then it is not `unknown`, and not to be used.
    pub left_out: Option<String>,
    /// The lines of the body that are no text, by their index, until they have been followed.
    pub(super) instructions: Vec<(usize, Instruction)>,
    /// Whether any of its text is, or should be, from another file.
    pub is_included: bool,
    /// Whether CommonMark takes it for HTML or prose: a `<pre>`, or an include as a paragraph.
    pub is_aside: bool,
    /// The file of which it shows a part, if the page offers the rest too.
    pub whole_file: Option<Arc<IncludedFile>>,
}

impl Block {
    pub(super) fn new(line: usize, info: Option<&str>, body: Body) -> Self {
        Self {
            line,
            info: info.map(str::to_owned),
            body,
            lead: String::new(),
            unknown: None,
            left_out: None,
            instructions: Vec::new(),
            is_included: false,
            is_aside: false,
            whole_file: None,
        }
    }

    /// One that only marks the place of code.
    pub(crate) fn empty(line: usize) -> Self {
        Self::new(
            line,
            None,
            Body::fixed(String::new(), line, std::iter::empty()),
        )
    }

    /// Notes the body's includes, or why they cannot be followed.
    pub(super) fn note_includes(&mut self, found: Result<Vec<(usize, Instruction)>, String>) {
        match found {
            Ok(instructions) => self.instructions = instructions,
            Err(reason) => self.unknown = Some(reason),
        }
        self.is_included = self.unknown.is_some() || !self.instructions.is_empty();
    }

    /// The block, as one whose text cannot be known.
    pub(super) fn doubted(mut self, reason: impl Into<String>) -> Self {
        self.unknown = Some(reason.into());
        self
    }

    /// The first word of the info string, in lower case.
    pub(crate) fn language(&self) -> Option<String> {
        let info = invisible::text_as_seen(self.info.as_ref()?);
        let mut words = info.split([' ', '\t', ',', '{', '}']);
        let word = words.find(|word| !word.is_empty())?;
        Some(word.trim_start_matches('.').to_lowercase())
    }

    /// The value of `title=` or `filename=` in the info string, without its quotes.
    pub(crate) fn title(&self) -> Option<String> {
        let mut rest = self.info.as_deref()?;
        while let Some((before, after)) = rest.split_once('=') {
            let key = before.rsplit([' ', '\t', ',', '{']).next()?;
            let (value, after_value) = match after.chars().next() {
                Some(quote @ ('"' | '\'')) => after[1..].split_once(quote)?,
                _ => after
                    .split_once([' ', '\t', ',', '}'])
                    .unwrap_or((after, "")),
            };
            if key.eq_ignore_ascii_case("title") || key.eq_ignore_ascii_case("filename") {
                return Some(value.to_owned());
            }
            rest = after_value;
        }
        None
    }
}

/// A place where the page takes in another file. It is not followed, so its blocks go untested.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Include {
    pub line: usize,
    pub reason: String,
}

/// The commands between two pieces of prose in a cram test.
#[derive(Debug, Clone)]
pub(crate) struct CramBlock {
    pub line: usize,
    pub commands: Vec<CramCommand>,
}

#[derive(Debug, Clone)]
pub(crate) struct CramCommand {
    pub line: usize,
    /// The command and its continuation lines, joined by newlines.
    pub text: String,
    /// The lines under the command, with any `[N]`. If there are none, it starts where they would.
    pub expected: Body,
}

/// Indented lines of a cram test that belong to no command, and so can never be met.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Stray {
    pub line: usize,
    /// The first of the lines.
    pub text: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Link {
    pub line: usize,
    pub destination: String,
    pub is_image: bool,
    pub is_html: bool,
    /// Whether a `skip-links` directive covers it.
    pub is_excused: bool,
    /// Whether the destination is code in braces, as JSX and templates have it.
    pub is_expression: bool,
    /// Whether a space in the destination keeps it from being a link in CommonMark.
    pub has_bare_space: bool,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::frame::FrameKind;

    #[test]
    fn a_title_is_found_among_other_attributes() {
        for (info, title) in [
            ("js title=a.js", Some("a.js")),
            (
                "js {1,2} Title=\"my file.js\" showLineNumbers",
                Some("my file.js"),
            ),
            ("{.js filename='a/b.js'}", Some("a/b.js")),
            ("toml,filename=x.toml,linenos", Some("x.toml")),
            ("js alt=\"a title=no\" subtitle=no", None),
            ("js title=\"open", None),
        ] {
            let body = Body::new(String::new(), 2, String::new(), FrameKind::InnerFence);
            let block = Block::new(1, Some(info), body);
            assert_eq!(block.title().as_deref(), title, "{info}");
        }
    }
}
