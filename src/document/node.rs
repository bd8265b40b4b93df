//! A document as a flat list of text and tags, with Markdown and HTML in the same terms.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edge {
    Open,
    Close,
    Leaf,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub edge: Edge,
    /// The HTML tag, or nothing for text.
    pub tag: Cow<'static, str>,
    pub content: String,
    pub attributes: Vec<(String, String)>,
    pub line: usize,
    pub origin: Origin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Markdown,
    Html,
    /// A tag that HTML does not define, such as an MDX component.
    Component,
}

impl Node {
    pub fn new(edge: Edge, tag: impl Into<Cow<'static, str>>, line: usize) -> Self {
        Self {
            edge,
            tag: tag.into(),
            content: String::new(),
            attributes: Vec::new(),
            line,
            origin: Origin::Markdown,
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    pub fn is_text(&self) -> bool {
        self.tag.is_empty()
    }

    pub fn opens(&self, tag: &str) -> bool {
        self.edge == Edge::Open && self.tag == tag
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.tag.as_bytes(), [b'h', b'1'..=b'6'])
    }

    pub fn is_html(&self) -> bool {
        self.origin != Origin::Markdown
    }

    /// The node's text as a region reads it: trimmed, unless it is inline code.
    pub fn piece(&self, previous: Option<&Node>) -> &str {
        let is_inline_code = previous.is_some_and(|node| node.opens("code") && !node.is_html());
        if is_inline_code {
            &self.content
        } else {
            self.content.trim()
        }
    }
}
