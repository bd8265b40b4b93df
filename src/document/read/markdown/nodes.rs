//! What one pass over a Markdown document collects. `events` and `html` both add to it.

use std::collections::HashSet;

use crate::document::error::DocumentError;
use crate::document::model::{Item, Link};
use crate::document::node::{Edge, Node};

/// A block or directive, and its place among the nodes.
pub(crate) struct Placed {
    /// The index of the node that it stands before.
    pub before: usize,
    pub item: Item,
}

#[derive(Default)]
pub(crate) struct NodeBuilder {
    pub nodes: Vec<Node>,
    pub items: Vec<Placed>,
    /// The indexes of the closing tags that are a whole piece of HTML by themselves.
    pub lone_closers: HashSet<usize>,
    /// The indexes of the link nodes that are really part of a formula.
    pub math_links: HashSet<usize>,
    /// The links in text nodes, each after the index of its node.
    pub prose_links: Vec<(usize, Link)>,
    pub undefined_references: Vec<(usize, String)>,
    pub errors: Vec<(usize, DocumentError)>,
}

impl NodeBuilder {
    pub(crate) fn place(&mut self, item: Item) {
        self.items.push(Placed {
            before: self.nodes.len(),
            item,
        });
    }

    pub(crate) fn tag(&mut self, edge: Edge, tag: &'static str, line: usize) {
        self.nodes.push(Node::new(edge, tag, line));
    }

    /// Adds text, joined to any just before it, because the parser cuts text at every special
    /// character.
    pub(crate) fn text(&mut self, text: &str, line: usize) {
        match self.nodes.last_mut() {
            Some(last) if last.is_text() => last.content.push_str(text),
            _ => self.nodes.push(Node {
                content: text.to_owned(),
                ..Node::new(Edge::Leaf, "", line)
            }),
        }
    }
}
