//! The markups that can be read, and the way into each one's reader.

use std::path::Path;

use super::model::Document;
use super::read::markdown::{self, Dialect};
use super::read::{asciidoc, cram, rst};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Markup {
    Markdown,
    Mdx,
    Myst,
    Cram,
    Rst,
    AsciiDoc,
}

/// What a comment stands between.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct CommentMarks {
    pub opener: &'static str,
    /// Empty, if the comment ends with its line or its indentation.
    pub closer: &'static str,
}

impl CommentMarks {
    pub(super) const HTML: Self = Self::new("<!--", "-->");
    pub(super) const JSX: Self = Self::new("{/*", "*/}");
    const RST: Self = Self::new("..", "");
    const ASCIIDOC: Self = Self::new("//", "");

    const fn new(opener: &'static str, closer: &'static str) -> Self {
        Self { opener, closer }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct ReadOptions<'a> {
    /// The attribute that marks an active region.
    pub region_marker: &'a str,
    /// The spaces before a command in a cram test.
    pub cram_indent: usize,
    /// Whether Markdown has only the blocks that CommonMark finds, as it does to other tools.
    pub is_literal: bool,
}

impl Default for ReadOptions<'_> {
    fn default() -> Self {
        Self {
            region_marker: "type",
            cram_indent: 2,
            is_literal: false,
        }
    }
}

impl Markup {
    /// The markup that a file's extension stands for.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "mdx" => Some(Self::Mdx),
            "t" => Some(Self::Cram),
            "rst" => Some(Self::Rst),
            "adoc" | "asciidoc" | "asc" => Some(Self::AsciiDoc),
            _ => None,
        }
    }

    pub(crate) fn read(self, text: &str, options: &ReadOptions) -> Document {
        let text = text.trim_start_matches('\u{feff}');
        match self {
            Self::Markdown if options.is_literal => {
                markdown::read(text, Dialect::Literal, options.region_marker)
            }
            Self::Markdown => markdown::read(text, Dialect::CommonMark, options.region_marker),
            Self::Mdx => markdown::read(text, Dialect::Mdx, options.region_marker),
            Self::Myst => markdown::read(text, Dialect::Myst, options.region_marker),
            Self::Cram => cram::read(text, options.cram_indent),
            Self::Rst => rst::read(text),
            Self::AsciiDoc => asciidoc::read(text),
        }
    }

    /// The comments that can hold a directive of one line.
    pub(super) fn comments(self) -> &'static [CommentMarks] {
        match self {
            Self::Markdown | Self::Myst => &[CommentMarks::HTML],
            Self::Mdx => &[CommentMarks::HTML, CommentMarks::JSX],
            Self::Rst => &[CommentMarks::RST],
            Self::AsciiDoc => &[CommentMarks::ASCIIDOC],
            Self::Cram => &[],
        }
    }

    /// A directive as this markup spells it, without a final newline. cram has none.
    pub(crate) fn directive(self, words: &str, body: &str) -> Option<String> {
        let lines: String = body.lines().map(|line| format!("\n{line}")).collect();
        let before_closer = if lines.is_empty() { " " } else { "\n" };
        match self {
            Self::Markdown | Self::Myst => {
                Some(format!("<!-- shimdoc {words}{lines}{before_closer}-->"))
            }
            Self::Mdx => Some(format!("{{/* shimdoc {words}{lines}{before_closer}*/}}")),
            Self::Rst => Some(format!(
                ".. shimdoc {words}{}",
                lines.replace('\n', "\n   ")
            )),
            Self::AsciiDoc if lines.is_empty() => Some(format!("// shimdoc {words}")),
            Self::AsciiDoc => Some(format!("////\nshimdoc {words}{lines}\n////")),
            Self::Cram => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Item;

    #[test]
    fn a_directive_reads_back_in_its_own_markup() {
        for markup in [
            Markup::Markdown,
            Markup::Mdx,
            Markup::Myst,
            Markup::Rst,
            Markup::AsciiDoc,
        ] {
            for body in ["", "$ a\n\n  b\n"] {
                let text = markup.directive("mock c", body).unwrap();
                let document = markup.read(&text, &ReadOptions::default());
                let [Item::Directive(directive)] = &document.items[..] else {
                    panic!("{text}");
                };
                assert_eq!((&*directive.words, &*directive.body.text), ("c", body));
            }
        }
    }

    #[test]
    fn an_extension_counts_in_any_letter_case() {
        assert_eq!(
            Markup::of(Path::new("a.b/C.AsciiDoc")),
            Some(Markup::AsciiDoc)
        );
        assert_eq!(Markup::of(Path::new("notes.txt")), None);
    }
}
