//! AsciiDoc, as Asciidoctor reads it, with no attributes but the file's own.
//!
//! Outer blocks are cut first, so each is a `Scope` of lines that is read by itself. So is a branch
//! that is not taken: its blocks are found only to be marked as left out, and nothing else in it counts.

mod attributes;
mod code;
mod comment;
mod left_open;
mod lines;
mod metadata;
mod prose;
mod scope;
mod table;
#[cfg(test)]
mod tests;

use std::mem;

use super::lead::Lead;
use super::near_miss::DealtWith;
use crate::diagnostic::limits::NESTING;
use crate::document::asciidoc::line::{
    BlockKind, Delimiter, ListItem, Preprocessor, attribute_list,
};
use crate::document::error::DocumentError;
use crate::document::frame::AsciiDocFrame;
use crate::document::markup::Markup;
use crate::document::model::{Document, Heading, Include, Item};
use attributes::{AttributeEntry, Attributes};
use code::{Code, Form};
use lines::{AsciiDocLine, Lines};
use metadata::Metadata;
use scope::{Doubt, Position, Scope};

/// Styles under which nothing counts.
const HIDING_STYLES: [&str; 6] = ["comment", "verse", "pass", "stem", "latexmath", "asciimath"];
/// Styles under which an indented paragraph is prose.
const PROSE_STYLES: [&str; 12] = [
    "normal",
    "quote",
    "example",
    "sidebar",
    "open",
    "abstract",
    "partintro",
    "NOTE",
    "TIP",
    "IMPORTANT",
    "WARNING",
    "CAUTION",
];

struct AsciiDocReader<'a> {
    lines: &'a Lines<'a>,
    scope: Scope,
    /// The scopes to go on with, the innermost last.
    outer: Vec<Scope>,
    lead: Lead,
    attributes: &'a mut Attributes,
    dealt_with: &'a mut DealtWith,
    document: &'a mut Document,
}

pub(crate) fn read(text: &str) -> Document {
    let mut document = Document::default();
    let mut dealt_with = DealtWith::default();
    read_lines(
        &Lines::of(text),
        Scope::default(),
        &mut Attributes::default(),
        &mut dealt_with,
        &mut document,
    );
    document
        .errors
        .extend(dealt_with.near_misses(text, Markup::AsciiDoc));
    document
}

fn read_lines(
    lines: &Lines,
    scope: Scope,
    attributes: &mut Attributes,
    dealt_with: &mut DealtWith,
    document: &mut Document,
) {
    let mut reader = AsciiDocReader {
        lines,
        scope: Scope {
            end: lines.all.len(),
            ..scope
        },
        outer: Vec::new(),
        lead: Lead::default(),
        attributes,
        dealt_with,
        document,
    };
    loop {
        while reader.scope.next < reader.scope.end {
            let line = &lines.all[reader.scope.next];
            reader.scope.next += 1;
            reader.line(&line.text);
            if let Some(error) = reader.exceeded_limit() {
                if reader
                    .document
                    .errors
                    .last()
                    .is_none_or(|(_, last)| *last != error)
                {
                    reader.document.errors.push((line.number, error));
                }
                reader.dealt_with.add(line.number..=usize::MAX);
                return;
            }
        }
        match reader.outer.pop() {
            Some(scope) => reader.scope = scope,
            None => return,
        }
    }
}

impl<'a> AsciiDocReader<'a> {
    fn exceeded_limit(&self) -> Option<DocumentError> {
        if self.scope.depth + self.scope.lists.len() > NESTING {
            Some(DocumentError::TooDeep)
        } else {
            self.attributes
                .is_past_limit()
                .then_some(DocumentError::TooMuchExpansion)
        }
    }

    /// The index of the line that is being read.
    fn index(&self) -> usize {
        self.scope.next - 1
    }

    fn number(&self) -> usize {
        self.lines.all[self.index()].number
    }

    fn unread(&self) -> &'a [AsciiDocLine<'a>] {
        &self.lines.all[self.scope.next..self.scope.end]
    }

    /// A directive among these lines is only shown, or has been seen to.
    fn deal_with(&mut self, lines: &[AsciiDocLine]) {
        if let (Some(first), Some(last)) = (lines.first(), lines.last()) {
            self.dealt_with.add(first.number..=last.number);
        }
    }

    /// Passes over lines under one of the `HIDING_STYLES`.
    fn hide(&mut self, lines: &[AsciiDocLine], metadata: &Metadata) {
        if metadata.has_style(&["comment"]) {
            comment::search(lines, self.document);
        }
        // A comment in raw HTML is as hidden as one of the page's own.
        if !metadata.has_style(&["pass"]) {
            self.deal_with(lines);
        }
    }

    fn enter(&mut self, scope: Scope) {
        self.outer.push(mem::replace(&mut self.scope, scope));
    }

    /// Reads the lines that count even in the middle of a paragraph, and passes on the others.
    fn line(&mut self, text: &'a str) {
        if let Some(directive) = Preprocessor::parse(text) {
            self.preprocess(directive, text);
        } else if text.is_empty() {
            if self.scope.position != Position::AfterTerm {
                self.scope.position = Position::AfterBlank;
            }
        } else if text == "+" && !self.scope.lists.is_empty() {
            self.scope.position = Position::Start;
        } else if let Some(comment) = comment::text_of(text) {
            self.dealt_with.add(self.number()..=self.number());
            comment::read(self.number(), comment, &[], &self.scope, self.document);
        } else if let Some(list) = attribute_list(text) {
            self.scope.end_lists_after_blank();
            let expanded = self.attributes.expand(list).map(|expanded| expanded.text);
            self.scope.metadata.add(expanded.as_deref().unwrap_or(list));
            self.scope.position = Position::Start;
        } else if let Some(delimiter) = Delimiter::opening(text) {
            // Only a `+` keeps a delimited block in its list.
            if self.scope.position != Position::Start {
                self.scope.lists.clear();
            }
            self.delimited(delimiter, text);
        } else if self.scope.position != Position::InText {
            self.block_start(text);
        } else if let Some(item) = ListItem::parse(text).filter(|_| !self.scope.lists.is_empty()) {
            self.lead.start(text);
            self.scope.start_item(item);
        } else {
            self.lead.go_on(text);
        }
    }

    fn block_start(&mut self, text: &'a str) {
        let item = ListItem::parse(text);
        let is_indented = text.starts_with([' ', '\t']);
        if item.is_none() && !is_indented {
            self.scope.end_lists_after_blank();
        }
        let position = mem::replace(&mut self.scope.position, Position::Start);
        if let Some(entry) = AttributeEntry::parse(text) {
            self.entry(&entry);
            if position == Position::InHeader {
                self.scope.position = position;
            }
            return;
        }
        if prose::is_block_title(text) {
            return;
        }
        let metadata = mem::take(&mut self.scope.metadata);
        if self.heading(text, &metadata) {
            return self.lead.forget();
        }
        if metadata.has_code_style() {
            self.paragraph_of_code(Form::StyledParagraph, metadata);
        } else if metadata.has_style(&HIDING_STYLES) {
            let is_more = |line: &&AsciiDocLine| !matches!(&*line.text, "" | "+");
            let start = self.index();
            self.scope.next += self.unread().iter().take_while(is_more).count();
            self.hide(&self.lines.all[start..self.scope.next], &metadata);
        } else if prose::is_break_or_macro(text) {
            self.scope.position = Position::Start;
        } else if let Some(item) = item {
            self.lead.start(text);
            self.scope.start_item(item);
        } else if is_indented
            && position != Position::AfterTerm
            && !metadata.has_style(&PROSE_STYLES)
        {
            self.paragraph_of_code(Form::IndentedParagraph, metadata);
        } else if position == Position::InHeader {
            self.scope.position = position;
        } else {
            self.lead.start(text);
            self.scope.position = Position::InText;
        }
    }

    /// Reads a heading, and says whether the line starts one.
    fn heading(&mut self, text: &str, metadata: &Metadata) -> bool {
        let next = self.unread().first().map_or("", |line| &line.text);
        let can_be_one = self.scope.is_outermost() || metadata.has_style(&["discrete", "float"]);
        let Some(title) = prose::heading(text, next).filter(|_| can_be_one) else {
            return false;
        };
        let is_first = matches!(self.document.items.last(), None | Some(Item::Directive(_)));
        if title.level == 1 && is_first {
            self.scope.position = Position::InHeader;
        }
        if self.scope.doubt.is_none() {
            let expanded = self
                .attributes
                .expand(title.text)
                .map(|expanded| expanded.text);
            self.document.items.push(Item::Heading(Heading {
                line: self.number(),
                level: title.level,
                text: expanded.as_deref().unwrap_or(title.text).replace('`', ""),
            }));
        }
        self.scope.next += usize::from(title.is_underlined);
        true
    }

    fn entry(&mut self, entry: &AttributeEntry) {
        let mut value = entry.value.to_owned();
        while value.ends_with(" \\") {
            value.truncate(value[..value.len() - 1].trim_end().len());
            let Some(next) = self.unread().first().filter(|next| !next.text.is_empty()) else {
                break;
            };
            value.push(if value.ends_with(" +") { '\n' } else { ' ' });
            value.push_str(next.text.trim_start());
            self.scope.next += 1;
        }
        match &self.scope.doubt {
            None => self.attributes.set(entry, &value),
            Some(doubt) if doubt.may_be_shown => self.attributes.set_unknown(entry),
            Some(_) => {}
        }
    }

    fn preprocess(&mut self, directive: Preprocessor<'a>, written: &str) {
        match directive {
            Preprocessor::Endif => {}
            Preprocessor::Include(_) if self.scope.metadata.has_code_style() => {
                let metadata = mem::take(&mut self.scope.metadata);
                self.paragraph_of_code(Form::StyledParagraph, metadata);
            }
            Preprocessor::Include(path) => self.include(path),
            Preprocessor::Conditional { text: "", .. } => {
                if let Some(doubt) = Doubt::of(written, self.attributes) {
                    self.enter_branch(self.index(), doubt);
                }
            }
            Preprocessor::Conditional { condition, text } => match Preprocessor::parse(text) {
                Some(Preprocessor::Include(path)) => self.include(path),
                None if self.attributes.judge(condition) == Some(true) => self.line(text),
                _ => {}
            },
        }
    }

    fn include(&mut self, path: &str) {
        self.scope.metadata = Metadata::default();
        self.document.items.push(Item::Include(Include {
            line: self.number(),
            reason: format!("`include` of `{path}` is not followed"),
        }));
    }

    /// Reads what is left of the branch that opens at `start`. The text around goes on as if it
    /// were not there.
    fn enter_branch(&mut self, start: usize, doubt: Doubt) {
        let end = self.lines.end_of(start, self.scope.end);
        if end > self.scope.next {
            let mut branch = Scope {
                end,
                depth: self.scope.depth + 1,
                ..self.scope.clone()
            };
            branch.add_doubt(doubt);
            self.scope.next = end;
            self.enter(branch);
        }
    }

    /// Reads a delimited block, and then what it swallowed if it was left open.
    fn delimited(&mut self, delimiter: Delimiter, opener: &'a str) {
        let (number, found_before) = (self.number(), self.document.items.len());
        let swallowed = left_open::swallowed(self.lines, self.index(), delimiter, &self.scope);
        self.delimited_content(delimiter, opener);
        let Some(lines) = swallowed else {
            return;
        };
        let doubt = Doubt::unknown(left_open::reason(number));
        if let Some(Item::Block(block)) = self.document.items.get_mut(found_before) {
            doubt.mark(block);
        }
        let mut scope = self.scope.inner(lines.start, lines.end);
        scope.add_doubt(doubt);
        self.scope.next = self.scope.next.max(lines.end);
        self.enter(scope);
    }

    fn delimited_content(&mut self, delimiter: Delimiter, opener: &'a str) {
        let (index, number) = (self.index(), self.number());
        let end = self.lines.end_of(index, self.scope.end);
        let content = &self.lines.all[index + 1..end];
        let is_closed = end < self.scope.end;
        let mut inner = self.scope.inner(index + 1, end);
        inner.delimiters.push(delimiter);

        self.scope.next = end + usize::from(is_closed);
        self.scope.position = Position::Start;
        // What was said above a comment is meant for the block after it.
        if delimiter.kind == BlockKind::Comment {
            let missing_closer = (!is_closed).then_some(opener);
            self.deal_with(content);
            return comment::read_block(content, missing_closer, &inner, self.document);
        }
        let metadata = mem::take(&mut self.scope.metadata);
        match delimiter.kind {
            BlockKind::Passthrough => {}
            BlockKind::Table(separator) => self.table(separator, &metadata, &inner),
            _ if metadata.has_style(&HIDING_STYLES) => self.hide(content, &metadata),
            BlockKind::Example | BlockKind::Sidebar | BlockKind::Quote => self.enter(inner),
            BlockKind::Open if !metadata.has_code_style() => self.enter(inner),
            kind => {
                let form = Form::Delimited(kind, opener);
                self.code(
                    Code {
                        line: number,
                        form,
                        lines: content,
                        metadata,
                        frame: inner.frame(),
                    },
                    index + 1,
                );
            }
        }
    }

    fn paragraph_of_code(&mut self, form: Form<'a>, metadata: Metadata) {
        let index = self.index();
        let more = code::rest_of_paragraph(self.unread(), form, &self.scope);
        let code = Code {
            line: self.number(),
            form,
            lines: &self.lines.all[index..=index + more.len()],
            metadata,
            frame: AsciiDocFrame {
                is_paragraph: true,
                is_in_list: !self.scope.lists.is_empty(),
                ..self.scope.frame()
            },
        };
        self.scope.next += more.len();
        self.scope.position = Position::Start;
        self.code(code, index);
    }

    /// `start` is the index of the code's first line.
    fn code(&mut self, code: Code, start: usize) {
        let lines = code.lines;
        // One indented line right above a block shows nothing: it was meant to go with that block.
        let is_above_more = self
            .unread()
            .first()
            .is_some_and(|next| !next.text.is_empty());
        if !(matches!(code.form, Form::IndentedParagraph) && lines.len() == 1 && is_above_more) {
            self.deal_with(lines);
        }
        let mut block = code.into_block(self.attributes);
        self.lead.give(&mut block);
        if let Some(doubt) = &self.scope.doubt {
            doubt.mark(&mut block);
        }
        self.document.items.push(Item::Block(block));
        // A branch that opens among the lines may reach past them.
        for (index, line) in (start..).zip(lines) {
            if let Some(doubt) = Doubt::of(&line.text, self.attributes) {
                self.enter_branch(index, doubt);
            }
        }
    }

    fn table(&mut self, separator: char, metadata: &Metadata, scope: &Scope) {
        self.lead.forget();
        let has_column = metadata.has_asciidoc_column();
        for cell in table::cells(self.lines, separator, has_column, scope, self.attributes) {
            let found_before = self.document.items.len();
            if cell.is_read {
                read_lines(
                    &cell.lines,
                    cell.scope.clone(),
                    self.attributes,
                    self.dealt_with,
                    self.document,
                );
            }
            if !cell.is_asciidoc && self.document.items.len() == found_before {
                self.document
                    .items
                    .extend(table::session_in(&cell).map(Item::Block));
            }
        }
    }
}
