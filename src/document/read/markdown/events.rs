//! The one pass of the CommonMark parser, whose events become nodes, blocks and directives.

use std::ops::Range;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::comment::Comment;
use super::dialect::Dialect;
use super::fence::Fence;
use super::flatten::{Island, IslandKind};
use super::html::Html;
use super::math::Formulas;
use super::nodes::NodeBuilder;
use super::source::Source;
use super::{mkdocs, myst, prose_links, unread};
use crate::diagnostic::limits::NESTING;
use crate::document::directive::Verb;
use crate::document::error::DocumentError;
use crate::document::frame::{Body, FrameKind};
use crate::document::include::{Form, Instruction, spelling};
use crate::document::model::{Block, Include, Item, Link};
use crate::document::node::{Edge, Node, last_paragraph};
use crate::document::read::near_miss;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH);

/// A `[text][label]` without a definition.
struct Undefined {
    span: Range<usize>,
    label: String,
}

/// The text of a code or HTML block.
struct RawText {
    text: String,
    /// The offset of its first byte.
    start: usize,
}

struct Walker<'a> {
    source: &'a Source<'a>,
    builder: NodeBuilder,
    /// The closing node of each element that is open.
    open: Vec<Node>,
    formulas: Formulas,
    /// The index of each Markdown link's node, and the link's place in the text.
    links: Vec<(usize, Range<usize>)>,
    /// The same for each link in prose, with the link.
    prose_links: Vec<(usize, Range<usize>, Link)>,
    /// The places of code and HTML, in their order.
    dealt_with: Vec<Range<usize>>,
}

pub(crate) fn read(source: &Source) -> NodeBuilder {
    let mut undefined = Vec::new();
    let note_undefined = |link: BrokenLink| {
        // `matrix[i][j]` is prose.
        let before = &source.text()[..link.span.start];
        let follows_word = before.ends_with(|last: char| last.is_alphanumeric() || last == ']');
        if link.link_type == LinkType::Reference && !follows_word {
            undefined.push(Undefined {
                span: link.span,
                label: link.reference.to_string(),
            });
        }
        None
    };
    let commonmark = match source.dialect {
        Dialect::Literal => source.text().into(),
        _ => mkdocs::to_commonmark(source.text()),
    };
    let parser =
        Parser::new_with_broken_link_callback(&commonmark, EXTENSIONS, Some(note_undefined));
    let mut walker = Walker {
        source,
        builder: NodeBuilder::default(),
        open: Vec::new(),
        formulas: Formulas::default(),
        links: Vec::new(),
        prose_links: Vec::new(),
        dealt_with: Vec::new(),
    };
    walker.walk(parser.into_offset_iter());
    walker.finish(undefined)
}

impl Walker<'_> {
    fn walk<'e>(&mut self, mut events: impl Iterator<Item = (Event<'e>, Range<usize>)>) {
        while let Some((event, range)) = events.next() {
            let line = self.source.line(range.start);
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    let raw = self.raw_text(&mut events, range.start);
                    self.code_block(kind, raw, &range);
                }
                Event::Start(Tag::HtmlBlock) => {
                    let raw = self.raw_text(&mut events, range.start);
                    self.html(&raw.text, &self.html_prefix(&raw), &range);
                    self.open_comment(&raw.text, line);
                }
                Event::Start(_) if self.open.len() >= NESTING => {
                    self.builder.errors.push((line, DocumentError::TooDeep));
                    self.dealt_with.push(range.start..usize::MAX);
                    break;
                }
                Event::Start(tag) => self.start(tag, range),
                Event::End(_) => self.end(),
                Event::Text(text) => self.prose(&text, range),
                Event::Code(text) => self.inline_code(&text, range),
                Event::InlineHtml(text) => {
                    self.html(&self.source.original(&text, &range), "", &range)
                }
                Event::SoftBreak => self.builder.tag(Edge::Leaf, "softbreak", line),
                Event::HardBreak => self.builder.tag(Edge::Leaf, "br", line),
                Event::Rule => self.builder.tag(Edge::Leaf, "hr", line),
                _ => {}
            }
        }
    }

    fn finish(mut self, undefined: Vec<Undefined>) -> NodeBuilder {
        for (index, span) in &self.links {
            if self.formulas.hold(span) {
                self.builder.math_links.insert(*index);
            }
        }
        for (index, span, mut link) in self.prose_links {
            if !self.formulas.hold(&span) {
                link.line = self.source.line(span.end - 1);
                self.builder.prose_links.push((index, link));
            }
        }
        for Undefined { span, label } in undefined {
            if !self.formulas.hold(&span) {
                self.builder
                    .undefined_references
                    .push((self.source.line(span.start), label));
            }
        }
        self.builder.undefined_references.dedup();
        let mut ranges = self.dealt_with.iter().peekable();
        let is_dealt_with = |offset| {
            while ranges.next_if(|range| range.end <= offset).is_some() {}
            ranges.peek().is_some_and(|range| range.contains(&offset))
        };
        let markup = self.source.dialect.markup();
        for (offset, error) in near_miss::in_text(self.source.text(), markup, is_dealt_with) {
            self.builder.errors.push((self.source.line(offset), error));
        }
        self.builder.errors.extend(self.source.refusal());
        self.builder
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let line = self.source.line(range.start);
        if matches!(tag, Tag::Link { .. } | Tag::Image { .. }) {
            self.links.push((self.builder.nodes.len(), range));
        }
        let in_table_head = self.open.last().is_some_and(|parent| parent.tag == "thead");
        let node = opening(tag, in_table_head, line);
        self.open
            .push(Node::new(Edge::Close, node.tag.clone(), line));
        self.builder.nodes.push(node);
    }

    fn end(&mut self) {
        if let Some(closer) = self.open.pop() {
            if !closer.is_inline() {
                self.formulas.end_block(self.source.text());
            }
            self.builder.nodes.push(closer);
        }
    }

    /// Reads an include that has the line from `start` on to itself.
    fn include(&mut self, start: usize) {
        let rest = self.source.text().get(start..).unwrap_or_default();
        let starts_line =
            |last: &Node| last.opens("p") || last.opens("li") || last.tag == "softbreak";
        if !rest.starts_with(['{', '<']) || !self.builder.nodes.last().is_some_and(starts_line) {
            return;
        }
        let written = rest.lines().next().unwrap_or_default().trim_end();
        let Some((language, inclusion)) = spelling::in_paragraph(written) else {
            return;
        };
        let line = self.source.line(start);
        if let Ok(inclusion) = &inclusion
            && inclusion.form == Form::Bang
            && matches!(&*language, "md" | "markdown")
        {
            let reason = format!("`{written}` takes in Markdown, and is not followed");
            return self.builder.place(Item::Include(Include { line, reason }));
        }
        let body = Body::fixed(format!("{written}\n"), line, std::iter::once(line));
        let mut block = Block::new(line, Some(&language), body);
        block.is_aside = true;
        if (self.builder.nodes.last()).is_some_and(|last| last.tag != "softbreak") {
            block.lead = last_paragraph(&self.builder.nodes);
        }
        block.note_includes(inclusion.map(|one| vec![(0, Instruction::Include(one))]));
        self.builder.place(Item::Block(block));
    }

    fn prose(&mut self, text: &str, range: Range<usize>) {
        if self.source.dialect != Dialect::Literal {
            self.include(range.start);
        }
        self.builder.text(text, self.source.line(range.start));
        // A link may reach over several pieces of prose.
        let taken = self.prose_links.last().map_or(0, |(_, span, _)| span.end);
        if self.source.dialect != Dialect::Literal {
            let index = self.builder.nodes.len() - 1;
            let found = prose_links::find(self.source.text(), range.start.max(taken)..range.end);
            self.prose_links
                .extend(found.into_iter().map(|(span, link)| (index, span, link)));
        }
        self.formulas.read(self.source.text(), range);
    }

    fn inline_code(&mut self, text: &str, range: Range<usize>) {
        let line = self.source.line(range.start);
        self.dealt_with.push(range);
        self.builder.tag(Edge::Open, "code", line);
        self.builder.text(text, line);
        self.builder.tag(Edge::Close, "code", line);
    }

    fn raw_text<'e>(
        &self,
        events: &mut impl Iterator<Item = (Event<'e>, Range<usize>)>,
        block_start: usize,
    ) -> RawText {
        let mut text = String::new();
        let mut start = None;
        for (event, range) in events {
            match event {
                Event::Text(piece) | Event::Html(piece) => {
                    start.get_or_insert(range.start);
                    text.push_str(&self.source.original(&piece, &range));
                }
                Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock) => break,
                _ => {}
            }
        }
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        RawText {
            text,
            start: start.unwrap_or(block_start),
        }
    }

    /// The block's own indentation is part of its text, and so no part of its prefix.
    fn html_prefix(&self, raw: &RawText) -> String {
        let mut prefix = self.source.prefix(raw.start);
        let indent = raw.text.len() - raw.text.trim_start_matches(' ').len();
        let shortest = prefix.trim_end_matches(' ').len();
        prefix.truncate(prefix.len().saturating_sub(indent).max(shortest));
        prefix
    }

    fn html(&mut self, text: &str, prefix: &str, range: &Range<usize>) {
        self.dealt_with.push(range.clone());
        let islands = self.source.islands(range);
        for island in islands {
            self.island(island);
        }
        if islands.is_empty() {
            let html = Html {
                text,
                line: self.source.line(range.start),
                prefix,
                dialect: self.source.dialect,
            };
            html.read(&mut self.builder);
        }
    }

    /// A comment that is never closed takes all the rest of the page.
    fn open_comment(&mut self, text: &str, line: usize) {
        let is_open = text.trim_start().starts_with("<!--") && !text.contains("-->");
        if is_open && self.source.dialect != Dialect::Literal {
            for block in unread::fences(text, line, &unread::left_open("comment", line)) {
                self.place(block);
            }
        }
    }

    fn island(&mut self, island: &Island) {
        let line = self.source.line(island.offset);
        match &island.kind {
            IslandKind::Tag(text) => {
                let html = Html {
                    text,
                    line,
                    prefix: "",
                    dialect: self.source.dialect,
                };
                html.read(&mut self.builder);
            }
            IslandKind::Comment {
                text,
                closer,
                after,
                margin,
            } => {
                let comment = Comment {
                    text,
                    closer,
                    after,
                    line,
                    margin,
                    outer_prefix: "",
                    markup: self.source.dialect.markup(),
                };
                comment.read(&mut self.builder);
            }
            IslandKind::Code => {}
        }
    }

    fn code_block(&mut self, kind: CodeBlockKind, raw: RawText, range: &Range<usize>) {
        let line = self.source.line(range.start);
        let last_line = self.source.line(range.end.saturating_sub(1));
        let mut is_shown =
            !(kind.is_indented() && line == last_line && self.is_fence_at(range.end));
        let is_named = self.follows_naming_directive();
        let lead = last_paragraph(&self.builder.nodes);
        self.builder.tag(Edge::Open, "pre", line);
        self.builder.text(&raw.text, line);
        let mut block = match &kind {
            CodeBlockKind::Indented => {
                let prefix = self.source.prefix(raw.start);
                let body = Body::new(raw.text, line, prefix, FrameKind::Indented);
                Block::new(line, None, body)
            }
            CodeBlockKind::Fenced(info) => self.fenced(info, raw.text, range.start, last_line),
        };
        block.lead = lead;
        let mut hidden = Vec::new();
        if self.source.dialect != Dialect::Literal {
            block.note_includes(spelling::in_markdown(&block.body.text));
            if kind.is_indented() && !is_named {
                hidden = unread::too_deep(&block.body.text, line);
            } else if kind.is_fenced()
                && let Some(swallowed) = self.swallowed(&block, range.start, last_line)
            {
                hidden = swallowed;
                is_shown = false;
                if !hidden.is_empty() {
                    block.unknown = Some(unread::left_open("fence", line));
                }
            }
        }
        if is_shown {
            self.dealt_with.push(raw.start..range.end);
        }
        for block in std::iter::once(block).chain(hidden) {
            self.place(block);
        }
        self.builder.tag(Edge::Close, "pre", last_line);
    }

    fn place(&mut self, block: Block) {
        if self.source.dialect == Dialect::Myst {
            for item in myst::interpret(block, &mut self.builder.errors) {
                self.builder.place(item);
            }
        } else {
            self.builder.place(Item::Block(block));
        }
    }

    /// After such a directive, an indented block that shows a fence is meant as it stands.
    fn follows_naming_directive(&self) -> bool {
        self.builder.items.last().is_some_and(|last| {
            let Item::Directive(directive) = &last.item else {
                return false;
            };
            let names_block = match directive.verb {
                Verb::Run | Verb::Skip | Verb::Input | Verb::File | Verb::CheckFile => true,
                Verb::Output => directive.body.text.trim().is_empty(),
                _ => false,
            };
            names_block && self.builder.nodes[last.before..].iter().all(Node::is_text)
        })
    }

    fn swallowed(&self, block: &Block, start: usize, last_line: usize) -> Option<Vec<Block>> {
        let opener = Fence::parse(self.source.split_line(start).1)?;
        let is_closed = block.body.first_line + block.body.text.lines().count() == last_line;
        let after = is_closed.then(|| self.source.written_line(last_line + 1));
        unread::swallowed(block, opener, after)
    }

    /// One indented line right above a fence shows nothing: it was meant to go with the fence.
    fn is_fence_at(&self, offset: usize) -> bool {
        let rest = self.source.text().get(offset..).unwrap_or_default();
        let line = rest.lines().next().unwrap_or_default();
        Fence::parse(line.trim_start_matches([' ', '>'])).is_some()
    }

    fn fenced(&self, info: &str, text: String, start: usize, last_line: usize) -> Block {
        let line = self.source.line(start);
        let after_body = line + 1 + memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let kind = if self.source.is_inner_fence(start) {
            FrameKind::InnerFence
        } else {
            FrameKind::Fence {
                opening_line: line,
                closing_line: (after_body == last_line).then_some(last_line),
            }
        };
        let body = Body::new(text, line + 1, self.source.prefix(start), kind);
        Block::new(line, Some(info.trim()), body)
    }
}

fn opening(tag: Tag, in_table_head: bool, line: usize) -> Node {
    let mut attributes = Vec::new();
    let name = match tag {
        Tag::Link {
            link_type,
            dest_url,
            ..
        } => {
            let scheme = if link_type == LinkType::Email {
                "mailto:"
            } else {
                ""
            };
            attributes.push(("href".to_owned(), format!("{scheme}{dest_url}")));
            "a"
        }
        Tag::Image { dest_url, .. } => {
            attributes.push(("src".to_owned(), dest_url.into_string()));
            "img"
        }
        Tag::Heading { level, .. } => ["h1", "h2", "h3", "h4", "h5", "h6"][level as usize - 1],
        Tag::Paragraph => "p",
        Tag::BlockQuote(_) => "blockquote",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead => "thead",
        Tag::TableRow => "tr",
        Tag::TableCell if in_table_head => "th",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "s",
        _ => "div",
    };
    Node {
        attributes,
        ..Node::new(Edge::Open, name, line)
    }
}
