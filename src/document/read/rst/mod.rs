//! reStructuredText, as docutils and Sphinx read it.
//!
//! Every element ends at the first line that is not indented past it. So lists, quotes and the
//! bodies of directives need no tree: their lines are read as further elements, each at its own
//! column.

mod code;
mod lines;
mod marks;
mod tables;
#[cfg(test)]
mod tests;

use unicode_width::UnicodeWidthStr;

use super::head::{Head, KEYWORD};
use super::lead::Lead;
use super::near_miss::{self, DealtWith};
use super::sphinx::{self, DirectiveContent};
use crate::diagnostic::limits::NESTING;
use crate::document::error::DocumentError;
use crate::document::frame::FrameKind;
use crate::document::markup::Markup;
use crate::document::model::{Block, Document, Heading, Include, Item};
use code::Call;
use lines::RstLine;
use marks::Explicit;

/// A line of marks that is at least this long is an adornment, however long its title.
const LONG_ADORNMENT: usize = 4;

/// These take no argument, so their content may start on their own line.
const ADMONITIONS: [&str; 10] = [
    "attention",
    "caution",
    "danger",
    "error",
    "hint",
    "important",
    "note",
    "seealso",
    "tip",
    "warning",
];

#[derive(PartialEq, Eq)]
struct TitleStyle {
    mark: char,
    has_overline: bool,
}

struct RstReader<'a> {
    /// The lines that are still to be read.
    rest: &'a [RstLine<'a>],
    /// The columns of the elements that are open, to know the depth.
    columns: Vec<usize>,
    /// What the last `highlight` directive named.
    language: Option<&'a str>,
    /// In the order in which they first came, which gives the levels.
    title_styles: Vec<TitleStyle>,
    lead: Lead,
    dealt_with: DealtWith,
    document: Document,
}

pub(crate) fn read(text: &str) -> Document {
    let lines = lines::split(text);
    let mut reader = RstReader {
        rest: &lines,
        columns: Vec::new(),
        language: None,
        title_styles: Vec::new(),
        lead: Lead::default(),
        dealt_with: DealtWith::default(),
        document: Document::default(),
    };
    while let Some(first) = reader.rest.split_off_first() {
        while reader
            .columns
            .pop_if(|column| *column >= first.indent)
            .is_some()
        {}
        let mut element = Some(*first);
        while let Some(line) = element {
            if reader.columns.len() > NESTING {
                reader
                    .document
                    .errors
                    .push((line.number, DocumentError::TooDeep));
                return reader.document;
            }
            reader.columns.push(line.indent);
            element = reader.element(line);
        }
    }
    let near_misses = reader.dealt_with.near_misses(text, Markup::Rst);
    reader.document.errors.extend(near_misses);
    reader.document
}

impl<'a> RstReader<'a> {
    /// Reads the element that `line` starts. Gives the one that starts inside it on the same line.
    fn element(&mut self, line: RstLine<'a>) -> Option<RstLine<'a>> {
        if let Some(text) = marks::bullet(line.text).or_else(|| self.enumerated(&line)) {
            let marker = &line.text[..line.text.len() - text.len()];
            return inner(line, text, lines::column_after(line.indent, marker));
        }
        if let Some(field) = marks::field(line.text) {
            return self.hanging(line, field.value);
        }
        if let Some(explicit) = marks::explicit(line.text) {
            return self.explicit(line, explicit);
        }
        self.lead.forget();
        if marks::starts_doctest(line.text) {
            let doctest = self.take(lines::adjacent(self.rest, line.number, |next| {
                next.indent >= line.indent
            }));
            self.deal_with(doctest);
        } else if marks::starts_verse(line.text) {
            self.take_continuation(&line);
        } else if let Some(rows) = tables::rows(&line, self.rest) {
            let blocks = tables::blocks(self.take(rows), self.language);
            self.document
                .items
                .extend(blocks.into_iter().map(Item::Block));
        } else if !self.title(&line) {
            self.paragraph(&line);
        }
        None
    }

    /// Moves past `lines`, which the rest starts with.
    fn take(&mut self, lines: &'a [RstLine<'a>]) -> &'a [RstLine<'a>] {
        self.rest = &self.rest[lines.len()..];
        lines
    }

    /// A directive among these lines is only shown, or has been seen to.
    fn deal_with(&mut self, lines: &[RstLine]) {
        if let (Some(first), Some(last)) = (lines.first(), lines.last()) {
            self.dealt_with.add(first.number..=last.number);
        }
    }

    fn take_continuation(&mut self, line: &RstLine) {
        self.take(lines::adjacent(self.rest, line.number, |next| {
            next.indent > line.indent
        }));
    }

    /// `A. Einstein` starts a list only if no plain text is flush under it.
    fn enumerated(&self, line: &RstLine<'a>) -> Option<&'a str> {
        let text = marks::enumerator(line.text)?;
        let is_flush_text = |next: &RstLine| {
            next.number == line.number + 1
                && next.indent == line.indent
                && marks::enumerator(next.text).is_none()
        };
        (!self.rest.first().is_some_and(is_flush_text)).then_some(text)
    }

    /// The text after a field's name or a directive's, which counts as flush with the lines under
    /// it.
    fn hanging(&self, line: RstLine<'a>, text: &'a str) -> Option<RstLine<'a>> {
        let margin = lines::least_indent(lines::indented(self.rest, line.indent));
        inner(line, text, margin.unwrap_or(line.indent + 1))
    }

    fn explicit(&mut self, line: RstLine<'a>, explicit: Explicit<'a>) -> Option<RstLine<'a>> {
        match explicit {
            Explicit::Directive { name, argument } => return self.directive(line, name, argument),
            Explicit::Note(text) => return self.hanging(line, text),
            Explicit::Comment(text) => self.comment(&line, text),
            Explicit::Target => self.take_continuation(&line),
            Explicit::Substitution => {
                self.take(lines::indented(self.rest, line.indent));
            }
        }
        None
    }

    fn directive(
        &mut self,
        line: RstLine<'a>,
        name: &'a str,
        argument: &'a str,
    ) -> Option<RstLine<'a>> {
        if name.eq_ignore_ascii_case(KEYWORD) {
            self.deal_with(&[line]);
            self.document
                .errors
                .push((line.number, DocumentError::RstDirective));
        }
        let call = Call {
            line: line.number,
            name,
            argument,
            lines: lines::indented(self.rest, line.indent),
        };
        match DirectiveContent::of(name) {
            DirectiveContent::Markup if ADMONITIONS.contains(&name.to_lowercase().as_str()) => {
                return self.hanging(line, argument);
            }
            // The argument is a name or a title, but some directives go on with their text after
            // it.
            DirectiveContent::Markup => {
                if let Some(text) = self.hanging(line, argument) {
                    self.paragraph(&text);
                }
                return None;
            }
            DirectiveContent::Code => self.block(call.code(self.language)),
            DirectiveContent::ParsedLiteral => self.block(call.parsed_literal()),
            DirectiveContent::LiteralInclude => self.block(call.literal_include(self.language)),
            DirectiveContent::Include => self.document.items.push(Item::Include(Include {
                line: line.number,
                reason: sphinx::not_followed(name, argument),
            })),
            DirectiveContent::Highlight => self.language = code::named_language(argument),
            DirectiveContent::Opaque | DirectiveContent::Rst => {}
        }
        self.take(call.lines);
        // A comment in raw HTML is as hidden as one of the page's own.
        if !name.eq_ignore_ascii_case("raw") {
            self.deal_with(call.lines);
        }
        None
    }

    fn comment(&mut self, line: &RstLine, mut text: &'a str) {
        let mut number = line.number;
        let mut body = lines::indented(self.rest, line.indent);
        // A bare `..` hides nothing if a blank line follows it.
        if text.is_empty() && body.first().is_none_or(|first| first.number > number + 1) {
            return;
        }
        self.take(body);
        self.deal_with(&[*line]);
        self.deal_with(body);
        if text.is_empty()
            && let Some(first) = body.split_off_first()
        {
            number = first.number;
            text = first.text;
        }
        match Head::parse(text) {
            Ok(Some(head)) => {
                let margin = lines::least_indent(body).unwrap_or(0);
                let body = lines::body(body, number + 1, margin, FrameKind::RstComment);
                self.document
                    .items
                    .push(Item::Directive(head.with_body(number, body)));
            }
            Ok(None) => {
                let lines = std::iter::once(text).chain(body.iter().map(|line| line.text));
                if let Some((index, error)) = near_miss::in_comment(lines, Markup::Rst) {
                    let number = index.checked_sub(1).map_or(number, |at| body[at].number);
                    self.document.errors.push((number, error));
                }
            }
            Err(error) => self.document.errors.push((number, error)),
        }
    }

    /// Reads a title, and says whether `line` starts one.
    fn title(&mut self, line: &RstLine<'a>) -> bool {
        let adorns = |marks: &RstLine, title: &RstLine| {
            let is_long_enough = marks.text.len() >= title.text.width().min(LONG_ADORNMENT);
            marks::adornment(marks.text).filter(|_| marks.indent == line.indent && is_long_enough)
        };
        let next = lines::adjacent(&self.rest[..self.rest.len().min(2)], line.number, |_| true);
        let (title, style) = if let [title, under] = next
            && under.text == line.text
            && let Some(mark) = adorns(under, title)
        {
            self.take(next);
            (
                title,
                TitleStyle {
                    mark,
                    has_overline: true,
                },
            )
        } else if let Some(mark) = next.first().and_then(|under| adorns(under, line)) {
            self.take(&next[..1]);
            (
                line,
                TitleStyle {
                    mark,
                    has_overline: false,
                },
            )
        } else {
            return false;
        };
        let known = self.title_styles.iter().position(|known| *known == style);
        let index = known.unwrap_or(self.title_styles.len());
        if known.is_none() {
            self.title_styles.push(style);
        }
        self.document.items.push(Item::Heading(Heading {
            line: title.number,
            // There are only 64 styles.
            level: index as u8 + 1,
            text: title.text.replace("``", ""),
        }));
        true
    }

    fn paragraph(&mut self, first: &RstLine<'a>) {
        let column = first.indent;
        // docutils wants a blank line before a directive, but the author means a block all the same.
        let more = self.take(lines::adjacent(self.rest, first.number, |next| {
            next.indent == column && code::language_of(next.text).is_none()
        }));
        self.lead.start(first.text);
        more.iter().for_each(|line| self.lead.go_on(line.text));
        let last = more.last().unwrap_or(first);
        let Some(next) = self.rest.first() else {
            return;
        };
        let is_term = more.is_empty() && next.number == first.number + 1;
        let is_transition =
            last.text.len() >= LONG_ADORNMENT && marks::adornment(last.text).is_some();
        if !marks::announces_literal(last.text) || is_term || is_transition {
            return;
        }
        if next.indent > column {
            let body = self.take(lines::indented(self.rest, column));
            self.literal(body, FrameKind::Rst, None);
        } else if next.indent == column {
            self.quoted_literal(next);
        }
    }

    /// A literal block that is not indented, whose lines all start with one punctuation mark.
    fn quoted_literal(&mut self, first: &RstLine) {
        let Some(mark) = first.text.chars().next().filter(char::is_ascii_punctuation) else {
            return;
        };
        if let Some(Explicit::Comment(text)) = marks::explicit(first.text)
            && matches!(Head::parse(text), Ok(Some(_)))
        {
            self.document
                .errors
                .push((first.number, DocumentError::DirectiveAfterColons));
        }
        let is_quoted = |line: &RstLine| line.indent == first.indent && line.text.starts_with(mark);
        let body = self.take(lines::adjacent(self.rest, first.number - 1, is_quoted));
        let goes_on = |next: &RstLine| {
            next.number == first.number + body.len() && next.indent >= first.indent
        };
        let reason = format!(
            "the block after `::` is not indented, so all its lines must start with `{mark}`"
        );
        let unknown = self.rest.first().is_some_and(goes_on).then_some(reason);
        self.literal(body, FrameKind::RstQuoted(mark), unknown);
    }

    fn literal(&mut self, lines: &[RstLine], kind: FrameKind, unknown: Option<String>) {
        self.deal_with(lines);
        let body = lines::body(lines, 0, lines::least_indent(lines).unwrap_or(0), kind);
        let mut block = Block::new(body.first_line, self.language, body);
        block.unknown = unknown;
        self.block(block);
    }

    fn block(&mut self, mut block: Block) {
        self.lead.give(&mut block);
        self.document.items.push(Item::Block(block));
    }
}

/// The rest of a line, as if it stood on one of its own.
fn inner<'a>(mut line: RstLine<'a>, text: &'a str, column: usize) -> Option<RstLine<'a>> {
    line.text = text;
    line.indent = column;
    (!text.is_empty()).then_some(line)
}
