//! Raw HTML to nodes, directives and blocks.

use std::ops::Range;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::comment::Comment;
use super::dialect::Dialect;
use super::nodes::NodeBuilder;
use super::pre::Pre;
use crate::document::model::Item;
use crate::document::node::{Edge, Node, TagOrigin, is_void_tag};
use crate::document::read::head::KEYWORD;
use crate::document::read::line_counter::LineCounter;
use crate::document::read::near_miss;

/// Elements whose text is shown as it is, or not at all.
const LITERAL_TAGS: [&str; 5] = ["pre", "code", "script", "style", "textarea"];

/// A block of HTML, or one tag or comment in a paragraph.
pub(crate) struct Html<'a> {
    pub text: &'a str,
    pub line: usize,
    /// What stands before each of its lines in the source.
    pub prefix: &'a str,
    pub dialect: Dialect,
}

impl Html<'_> {
    pub(crate) fn read(&self, builder: &mut NodeBuilder) {
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let mut lines = LineCounter::new(self.text, self.line);
        let mut is_literal = false;
        let mut pre: Option<Pre> = None;
        for token in Tokenizer::new_with_emitter(self.text, emitter).flatten() {
            match token {
                Token::StartTag(tag) => {
                    let node = self.opening(&tag, lines.at(tag.span.start));
                    is_literal |= LITERAL_TAGS.contains(&&*node.tag);
                    if !is_literal && node.tag.starts_with(KEYWORD) {
                        self.search(tag.span.start..tag.span.end, node.line, builder);
                    }
                    if node.opens("pre") && pre.is_none() && self.dialect != Dialect::Literal {
                        let span = tag.span.start..tag.span.end;
                        pre = Some(Pre::open(self, &builder.nodes, node.line, span));
                    }
                    builder.nodes.push(node);
                }
                Token::EndTag(tag) => {
                    let name = string(&tag.name);
                    is_literal &= !LITERAL_TAGS.contains(&name.as_str());
                    if let Some(pre) = pre.take_if(|_| name == "pre") {
                        let block = pre.close(self, &builder.nodes, tag.span.start);
                        builder.place(Item::Block(block));
                    }
                    let written = self.text.get(tag.span.start..tag.span.end);
                    self.closing(
                        name,
                        written.unwrap_or_default(),
                        lines.at(tag.span.start),
                        builder,
                    );
                }
                Token::String(found) => {
                    let text = string(&found.value);
                    let line = lines.at(found.span.start);
                    if !is_literal {
                        self.search(found.span.start..found.span.end, line, builder);
                    }
                    builder.text(&text, line);
                }
                Token::Comment(found) => {
                    self.comment(
                        found.span.start,
                        found.span.end,
                        lines.at(found.span.start),
                        builder,
                    );
                }
                Token::ProcessingInstruction(found) => {
                    let line = lines.at(found.span.start);
                    self.search(found.span.start..found.span.end, line, builder);
                }
                _ => {}
            }
        }
        if let Some(block) = pre.and_then(|pre| pre.cut_short(self, &builder.nodes)) {
            builder.place(Item::Block(block));
        }
    }

    /// Looks for directives in what is no comment. It takes the source, where `&lt;` opens nothing.
    fn search(&self, span: Range<usize>, line: usize, builder: &mut NodeBuilder) {
        let written = self.text.get(span).unwrap_or_default();
        let mut lines = LineCounter::new(written, line);
        for (offset, error) in near_miss::in_text(written, self.dialect.markup(), |_| false) {
            builder.errors.push((lines.at(offset), error));
        }
    }

    /// The tokenizer folds letter case, which is what tells `<Callout>` from an HTML tag.
    fn is_component(&self, name: &str, written: &str) -> bool {
        let written = written.get(..name.len()).unwrap_or_default();
        let may_be_html =
            written == name || self.dialect != Dialect::Mdx && written == name.to_uppercase();
        name.contains(['-', ':', '.']) || !may_be_html
    }

    fn opening(&self, tag: &StartTag<usize>, line: usize) -> Node {
        let name = string(&tag.name);
        let written = self.text.get(tag.span.start + 1..).unwrap_or_default();
        let is_component = self.is_component(&name, written);
        let is_leaf = tag.self_closing || is_void_tag(&name);
        let attributes = tag.attributes.iter();
        Node {
            attributes: attributes
                .map(|(key, value)| (string(key), string(value)))
                .collect(),
            origin: if is_component {
                TagOrigin::Component
            } else {
                TagOrigin::Html
            },
            ..Node::new(if is_leaf { Edge::Leaf } else { Edge::Open }, name, line)
        }
    }

    fn closing(&self, name: String, written: &str, line: usize, builder: &mut NodeBuilder) {
        if is_void_tag(&name) {
            return;
        }
        // Text-Runner checks only these. It leaves the others to an HTML parser, which forgives
        // them.
        let is_plain_name = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if is_plain_name && written == self.text.trim() {
            builder.lone_closers.insert(builder.nodes.len());
        }
        builder.nodes.push(Node {
            origin: TagOrigin::Html,
            ..Node::new(Edge::Close, name, line)
        });
    }

    fn comment(&self, start: usize, end: usize, line: usize, builder: &mut NodeBuilder) {
        let written = self.text.get(start..end).unwrap_or_default();
        let Some(text) = written.strip_prefix("<!--") else {
            // To HTML, all that starts with `<!` is a comment.
            return self.search(start..end, line, builder);
        };
        let inner = text.strip_suffix("-->");
        let before = &self.text[..start];
        let comment = Comment {
            text: inner.unwrap_or(text),
            closer: inner.map_or("", |_| "-->"),
            after: &self.text[end..],
            line,
            margin: &before[before.trim_end_matches(' ').len()..],
            outer_prefix: self.prefix,
            markup: self.dialect.markup(),
        };
        comment.read(builder);
    }
}

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
