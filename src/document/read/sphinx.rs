//! What the directives of docutils and Sphinx hold. reStructuredText and MyST share them.

use crate::document::frame::Body;
use crate::document::include::{Instruction, spelling};
use crate::document::model::Block;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum DirectiveContent {
    Code,
    ParsedLiteral,
    LiteralInclude,
    Include,
    /// Nothing, but it sets the default language.
    Highlight,
    /// Text for another tool, in which nothing counts.
    Opaque,
    /// reStructuredText inside MyST.
    Rst,
    /// More of the document. Unknown directives, such as tabs, are taken to hold that.
    Markup,
}

impl DirectiveContent {
    pub(crate) fn of(directive: &str) -> Self {
        match directive.to_ascii_lowercase().as_str() {
            "code" | "code-block" | "sourcecode" => Self::Code,
            "parsed-literal" => Self::ParsedLiteral,
            "literalinclude" => Self::LiteralInclude,
            "include" => Self::Include,
            "highlight" => Self::Highlight,
            "raw" | "math" | "csv-table" | "toctree" | "graphviz" | "mermaid" | "doctest" => {
                Self::Opaque
            }
            "code-cell" | "raw-cell" => Self::Opaque,
            "eval-rst" => Self::Rst,
            name if name.starts_with("test") => Self::Opaque,
            _ => Self::Markup,
        }
    }
}

/// The block of a `literalinclude` at `line`. `option` gives the value of each of its options.
pub(crate) fn literal_include<'a>(
    line: usize,
    language: &str,
    path: &str,
    option: impl Fn(&str) -> Option<&'a str>,
) -> Block {
    let (before, after) = (option("prepend"), option("append"));
    let lines = before.into_iter().chain([path]).chain(after);
    let text = lines.flat_map(|text| [text, "\n"]).collect();
    let body = Body::fixed(text, line, std::iter::repeat(line));
    let mut block = Block::new(line, Some(language), body);
    let index = usize::from(before.is_some());
    let inclusion = spelling::sphinx(path, option);
    block.note_includes(inclusion.map(|one| vec![(index, Instruction::Include(one))]));
    block
}

pub(crate) fn not_followed(directive: &str, path: &str) -> String {
    format!("`{directive}` of `{path}` is not followed")
}

/// Why the text of a `parsed-literal` is not known, if it may have inline markup of either kind.
pub(crate) fn markup_in(text: &str) -> Option<String> {
    let is_markup = |(at, mark): &(usize, char)| {
        let after = &text[at + mark.len_utf8()..];
        let is_before_word = after.starts_with(char::is_alphanumeric);
        match mark {
            '\\' | '`' | '*' | '[' | '<' | '{' => true,
            '|' | '&' => !after.starts_with([' ', '\n', *mark]),
            '_' => !is_before_word || !text[..*at].ends_with(char::is_alphanumeric),
            _ => false,
        }
    };
    let (_, mark) = text.char_indices().find(is_markup)?;
    Some(format!(
        "`{mark}` may be markup in `parsed-literal`, so its text is not known"
    ))
}
