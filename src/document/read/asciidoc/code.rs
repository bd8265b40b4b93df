//! The lines of a block of code, as the page shows them.

use super::attributes::Attributes;
use super::lines::AsciiDocLine;
use super::metadata::{Metadata, Substitutions};
use super::scope::Scope;
use crate::document::asciidoc::line::{
    BlockKind, Delimiter, ListItem, Preprocessor, attribute_list,
};
use crate::document::asciidoc::spelling::{Callouts, cut_callouts};
use crate::document::frame::{AsciiDocFrame, Body, FrameKind, Marks};
use crate::document::include::{Instruction, spelling};
use crate::document::model::Block;

/// How the code is set apart from the text around it.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    /// With the line that opens it.
    Delimited(BlockKind, &'a str),
    StyledParagraph,
    IndentedParagraph,
}

pub(crate) struct Code<'a> {
    pub line: usize,
    pub form: Form<'a>,
    pub lines: &'a [AsciiDocLine<'a>],
    pub metadata: Metadata,
    /// What is known of it from the blocks around.
    pub frame: AsciiDocFrame,
}

impl Code<'_> {
    pub(crate) fn into_block(mut self, attributes: &mut Attributes) -> Block {
        let is_source = self.is_source(attributes);
        let info = match self.form {
            Form::IndentedParagraph => None,
            _ if is_source => Some(self.language(attributes).unwrap_or_default().to_owned()),
            _ => Some(String::new()),
        };
        let usual_indent = attributes.get("source-indent").filter(|_| is_source);
        self.frame.is_dedented =
            info.is_none() || self.metadata.indent.as_deref().or(usual_indent) == Some("0");
        self.frame.shares_lines = self.lines.iter().any(|line| line.is_shared);
        let prefix = if self.frame.is_dedented {
            common_indent(self.lines)
        } else {
            ""
        };
        let (text, unknown) = match self.shown_text(prefix.len(), attributes) {
            Ok(text) => (text, None),
            Err(reason) => (written_text(self.lines, prefix.len()), Some(reason)),
        };
        let includes = self.includes(attributes);
        let first_line = self
            .lines
            .first()
            .map_or(self.line + 1, |first| first.number);
        let prefix = prefix.to_owned();
        let kind = FrameKind::AsciiDoc(Box::new(self.frame));
        let body = Body::new(text, first_line, prefix, kind);
        let mut block = Block::new(self.line, info.as_deref(), body);
        block.note_includes(includes);
        block.unknown = block.unknown.or(unknown);
        block
    }

    fn is_source(&self, attributes: &Attributes) -> bool {
        let metadata = &self.metadata;
        match self.form {
            Form::Delimited(BlockKind::Backticks, _) => true,
            Form::Delimited(BlockKind::Listing, _) if metadata.style.is_none() => {
                metadata.second.is_some() || attributes.get("source-language").is_some()
            }
            _ => metadata.has_style(&["source"]),
        }
    }

    fn language<'b>(&'b self, attributes: &'b Attributes) -> Option<&'b str> {
        let after_backticks = match self.form {
            Form::Delimited(BlockKind::Backticks, opener) => {
                opener["```".len()..].split(',').next()
            }
            _ => None,
        };
        after_backticks
            .map(str::trim)
            .filter(|language| !language.is_empty())
            .or(self.metadata.second.as_deref())
            .or(self.metadata.language.as_deref())
            .or(attributes.get("source-language"))
    }

    fn includes(&self, attributes: &mut Attributes) -> Result<Vec<(usize, Instruction)>, String> {
        let mut found = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            if let Some(Preprocessor::Include(_)) = Preprocessor::parse(&line.text) {
                let written = attributes.expand(&line.text)?.text;
                let unread = || Err(format!("it holds `{written}`"));
                let inclusion = spelling::asciidoc(&written).unwrap_or_else(unread)?;
                found.push((index, Instruction::Include(inclusion)));
            }
        }
        Ok(found)
    }

    /// Fails with the reason why it cannot be known.
    fn shown_text(&mut self, indent: usize, attributes: &mut Attributes) -> Result<String, String> {
        let is_condition = |line: &&AsciiDocLine| {
            !matches!(
                Preprocessor::parse(&line.text),
                None | Some(Preprocessor::Include(_))
            )
        };
        if let Some(line) = self.lines.iter().find(is_condition) {
            return Err(format!("it holds `{}`", line.text));
        }
        let Substitutions {
            callouts,
            attributes: expands,
        } = self.metadata.substitutions()?;
        self.frame.has_callouts = callouts;
        self.frame.has_references = expands;
        let mut text = String::new();
        for line in self.lines {
            let unescaped = line
                .text
                .strip_prefix('\\')
                .filter(|rest| Preprocessor::parse(rest).is_some());
            let written = unescaped.unwrap_or(line.written.get(indent..).unwrap_or_default());
            let (mut shown, callouts) = if callouts {
                cut_callouts(written)
            } else {
                (written.to_owned(), Callouts::default())
            };
            let mut marks = Marks {
                callouts,
                expansions: Vec::new(),
            };
            if expands {
                let expanded = attributes.expand(&shown)?;
                shown = expanded.text;
                marks.expansions = expanded.expansions;
                // The comment mark before a callout may be an attribute too.
                if !marks.expansions.is_empty() && !marks.callouts.bare.is_empty() {
                    shown = cut_callouts(&(shown + &marks.callouts.written)).0;
                }
            }
            if marks != Marks::default() {
                self.frame.marks.insert(line.number, marks);
            }
            text.push_str(&shown);
            text.push('\n');
        }
        Ok(text)
    }
}

/// The lines at the start of `unread` that go on with a paragraph of code.
pub(crate) fn rest_of_paragraph<'a>(
    unread: &'a [AsciiDocLine<'a>],
    form: Form,
    scope: &Scope,
) -> &'a [AsciiDocLine<'a>] {
    let is_indented = matches!(form, Form::IndentedParagraph);
    let is_sibling = |item: ListItem| scope.is_in_list_of(item) && (item.is_term() || !is_indented);
    let ends = |text: &str| {
        let starts_block = Delimiter::opening(text).is_some() || attribute_list(text).is_some();
        matches!(text, "" | "+")
            || is_indented && starts_block
            || ListItem::parse(text).is_some_and(is_sibling)
    };
    let mut lines = &unread[..unread.iter().take_while(|line| !ends(&line.text)).count()];
    // A branch may end, or the next one start, right under the paragraph.
    while let [rest @ .., last] = lines
        && let Some(directive) = Preprocessor::parse(&last.text)
        && (directive.opens_branch() || matches!(directive, Preprocessor::Endif))
    {
        lines = rest;
    }
    lines
}

/// The lines as they are written, for where nothing is substituted or it cannot be.
pub(crate) fn written_text(lines: &[AsciiDocLine], indent: usize) -> String {
    let mut text = String::new();
    for line in lines {
        let is_indented = line.written.starts_with([' ', '\t']);
        text.push_str(if is_indented {
            line.written.get(indent..).unwrap_or_default()
        } else {
            &line.written
        });
        text.push('\n');
    }
    text
}

/// A tab counts as one column, as it does to Asciidoctor.
fn common_indent<'a>(lines: &'a [AsciiDocLine]) -> &'a str {
    let texts = lines.iter().map(|line| &*line.text);
    let shown = texts.filter(|text| !text.is_empty() && Preprocessor::parse(text).is_none());
    let indents =
        shown.map(|text| &text[..text.len() - text.trim_start_matches([' ', '\t']).len()]);
    indents
        .min_by_key(|indent| indent.len())
        .unwrap_or_default()
}
