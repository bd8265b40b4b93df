//! Raw HTML to nodes and directives.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::directive::{self, Comment};
use super::markdown::{Mark, Reading};
use super::node::{Edge, Node, Origin};

const VOID_TAGS: [&str; 13] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];

fn string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Reads `html`, which starts on `line` after `prefix`.
pub fn read(html: &str, mut line: usize, prefix: &str, reading: &mut Reading) {
    let comment = |reading: &mut Reading,
                   start: usize,
                   line: usize,
                   text: &str,
                   closer: &str,
                   after: &str| {
        let inner = text.strip_suffix(closer);
        let indent = html[..start]
            .bytes()
            .rev()
            .take_while(|byte| *byte == b' ')
            .count();
        let prefix = format!("{prefix}{}", " ".repeat(indent));
        match directive::parse(Comment {
            text: inner.unwrap_or(text),
            is_closed: inner.is_some(),
            after,
            line,
            indent,
            prefix,
        }) {
            Ok(found) => found
                .into_iter()
                .for_each(|it| reading.mark(Mark::Directive(it))),
            Err(error) => reading.errors.push((line, error)),
        }
    };
    if let Some(text) = html.trim_start().strip_prefix("{/*") {
        let end = text.find("*/}").map_or(text.len(), |at| at + 3);
        return comment(
            reading,
            html.len() - text.len() - 3,
            line,
            &text[..end],
            "*/}",
            &text[end..],
        );
    }
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let mut counted = 0;
    let mut line_at = |offset: usize| {
        line += memchr::memchr_iter(
            b'\n',
            html.as_bytes().get(counted..offset).unwrap_or_default(),
        )
        .count();
        counted = counted.max(offset);
        line
    };
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::StartTag(tag) => {
                reading
                    .nodes
                    .push(start_tag(&tag, html, line_at(tag.span.start)))
            }
            Token::EndTag(tag) if !VOID_TAGS.contains(&string(&tag.name).as_str()) => {
                let node = Node::new(Edge::Close, string(&tag.name), line_at(tag.span.start));
                reading.nodes.push(Node {
                    origin: Origin::Html,
                    ..node
                });
            }
            Token::String(text) => reading.text(&string(&text.value), line_at(text.span.start)),
            Token::Comment(found) => {
                let written = html
                    .get(found.span.start..found.span.end)
                    .and_then(|it| it.strip_prefix("<!--"));
                if let Some(text) = written {
                    comment(
                        reading,
                        found.span.start,
                        line_at(found.span.start),
                        text,
                        "-->",
                        &html[found.span.end..],
                    );
                }
            }
            _ => {}
        }
    }
}

fn start_tag(tag: &StartTag<usize>, html: &str, line: usize) -> Node {
    let name = string(&tag.name);
    // The tokenizer folds letter case, which is what tells `<Callout>` from an HTML tag.
    let written = html
        .get(tag.span.start + 1..tag.span.start + 1 + name.len())
        .unwrap_or_default();
    let is_component =
        name.contains(['-', ':', '.']) || written != name && written != name.to_uppercase();
    let edge = if tag.self_closing || VOID_TAGS.contains(&name.as_str()) {
        Edge::Leaf
    } else {
        Edge::Open
    };
    Node {
        attributes: tag
            .attributes
            .iter()
            .map(|(key, value)| (string(key), string(value)))
            .collect(),
        origin: if is_component {
            Origin::Component
        } else {
            Origin::Html
        },
        ..Node::new(edge, name, line)
    }
}
