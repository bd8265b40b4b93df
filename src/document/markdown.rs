//! The one pass over the Markdown.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::node::{Edge, Node};
use super::{Block, Body, Directive, DocumentError, Frame, FrameKind, dialects, html};
use crate::limits::NESTING;

pub enum Mark {
    Block(Block),
    Directive(Directive),
}

#[derive(Default)]
pub struct Reading {
    pub nodes: Vec<Node>,
    /// Each with the index of the node that it stands before.
    pub marks: Vec<(usize, Mark)>,
    pub undefined_references: Vec<(usize, String)>,
    pub errors: Vec<(usize, DocumentError)>,
}

impl Reading {
    pub fn mark(&mut self, mark: Mark) {
        self.marks.push((self.nodes.len(), mark));
    }

    /// Adds text, joined to any just before it, because the parser cuts text at every special character.
    pub fn text(&mut self, text: &str, line: usize) {
        match self.nodes.last_mut() {
            Some(last) if last.is_text() => last.content.push_str(text),
            _ => self.nodes.push(Node {
                content: text.to_owned(),
                ..Node::new(Edge::Leaf, "", line)
            }),
        }
    }

    fn enclosed(&mut self, tag: &'static str, text: &str, line: usize) {
        self.nodes.push(Node::new(Edge::Open, tag, line));
        self.text(text, line);
        self.nodes.push(Node::new(Edge::Close, tag, line));
    }
}

/// The source, and where its lines start.
struct Source<'a> {
    text: &'a str,
    first_line: usize,
    newlines: Vec<usize>,
}

impl Source<'_> {
    fn line(&self, offset: usize) -> usize {
        self.first_line + self.newlines.partition_point(|newline| *newline < offset)
    }

    /// What stands before `offset` on its line, with list markers turned into the spaces that continue them.
    fn prefix(&self, offset: usize) -> String {
        let before = self.text.get(..offset).unwrap_or_default();
        let before = before.rsplit('\n').next().unwrap_or_default();
        let prefix: String = before
            .chars()
            .map(|it| if it == '>' || it == '\t' { it } else { ' ' })
            .collect();
        // A quote mark takes one following space for its own.
        if prefix.ends_with('>') {
            prefix + " "
        } else {
            prefix
        }
    }

    /// An event's text as the author wrote it, before any dialect was rewritten.
    fn original<'b>(&'b self, text: &'b str, range: &Range<usize>) -> &'b str {
        self.text
            .get(range.clone())
            .filter(|written| written.len() == text.len())
            .unwrap_or(text)
    }
}

pub fn read(whole: &str, mdx: bool) -> Reading {
    let (skipped, text) = whole.split_at(dialects::content_start(whole));
    let newlines = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let source = Source {
        text,
        first_line: 1 + skipped.matches('\n').count(),
        newlines,
    };
    let mut undefined_references = Vec::new();
    let note_undefined = |link: BrokenLink| {
        let follows_word =
            text[..link.span.start].ends_with(|last: char| last.is_alphanumeric() || last == ']');
        if link.link_type == LinkType::Reference && !follows_word {
            undefined_references.push((source.line(link.span.start), link.reference.to_string()));
        }
        None
    };
    let commonmark = dialects::to_commonmark(text, mdx);
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_with_broken_link_callback(&commonmark, options, Some(note_undefined))
        .into_offset_iter();
    let reading = walk(events, &source);
    undefined_references.dedup();
    Reading {
        undefined_references,
        ..reading
    }
}

fn walk<'a>(
    mut events: impl Iterator<Item = (Event<'a>, Range<usize>)>,
    source: &Source,
) -> Reading {
    let mut reading = Reading::default();
    let mut open: Vec<Node> = Vec::new();
    while let Some((event, range)) = events.next() {
        let line = source.line(range.start);
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let (text, start) = raw_text(&mut events, source);
                reading.nodes.push(Node::new(Edge::Open, "pre", line));
                reading.text(&text, line);
                reading.mark(Mark::Block(block(kind, text, start, &range, source)));
                reading.nodes.push(Node::new(
                    Edge::Close,
                    "pre",
                    source.line(range.end.saturating_sub(1)),
                ));
            }
            Event::Start(Tag::HtmlBlock) => {
                let (text, start) = raw_text(&mut events, source);
                let mut prefix = source.prefix(start.unwrap_or(range.start));
                // The block's own indentation is part of its text, and comes back with each comment.
                let indent = text.len() - text.trim_start_matches(' ').len();
                prefix.truncate(
                    prefix
                        .len()
                        .saturating_sub(indent)
                        .max(prefix.trim_end_matches(' ').len()),
                );
                html::read(&text, line, &prefix, &mut reading);
            }
            Event::Start(_) if open.len() >= NESTING => {
                reading.errors.push((line, DocumentError::TooDeep));
                break;
            }
            Event::Start(tag) => {
                let in_table_head = open.last().is_some_and(|parent| parent.tag == "thead");
                let node = opening(tag, in_table_head, line);
                open.push(Node::new(Edge::Close, node.tag.clone(), line));
                reading.nodes.push(node);
            }
            Event::End(_) => reading.nodes.extend(open.pop()),
            Event::Text(text) => reading.text(&text, line),
            Event::Code(text) => reading.enclosed("code", &text, line),
            Event::InlineHtml(text) => html::read(
                &source.original(&text, &range).replace("\r\n", "\n"),
                line,
                "",
                &mut reading,
            ),
            Event::SoftBreak => reading.nodes.push(Node::new(Edge::Leaf, "softbreak", line)),
            Event::HardBreak => reading.nodes.push(Node::new(Edge::Leaf, "br", line)),
            Event::Rule => reading.nodes.push(Node::new(Edge::Leaf, "hr", line)),
            _ => {}
        }
    }
    reading
}

/// The text of a code or HTML block, and where it starts in the source.
fn raw_text<'a>(
    events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>,
    source: &Source,
) -> (String, Option<usize>) {
    let (mut text, mut start) = (String::new(), None);
    for (event, range) in events {
        match event {
            Event::Text(piece) | Event::Html(piece) => {
                start.get_or_insert(range.start);
                text.push_str(source.original(&piece, &range));
            }
            Event::End(TagEnd::CodeBlock | TagEnd::HtmlBlock) => break,
            _ => {}
        }
    }
    if text.contains('\r') {
        text = text.replace("\r\n", "\n");
    }
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    (text, start)
}

fn block(
    kind: CodeBlockKind,
    text: String,
    start: Option<usize>,
    range: &Range<usize>,
    source: &Source,
) -> Block {
    let line = source.line(range.start);
    let (info, first_line, frame) = match kind {
        CodeBlockKind::Indented => (
            None,
            line,
            Frame {
                prefix: source.prefix(start.unwrap_or(range.start)),
                kind: FrameKind::Indented,
            },
        ),
        CodeBlockKind::Fenced(info) => {
            let after_body = line + 1 + memchr::memchr_iter(b'\n', text.as_bytes()).count();
            let closing_line =
                Some(after_body).filter(|it| *it == source.line(range.end.saturating_sub(1)));
            let kind = FrameKind::Fence {
                opening_line: line,
                closing_line,
            };
            (
                Some(info.trim().to_owned()),
                line + 1,
                Frame {
                    prefix: source.prefix(range.start),
                    kind,
                },
            )
        }
    };
    Block {
        line,
        info,
        body: Body {
            text,
            first_line,
            frame: Arc::new(frame),
        },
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
