//! A document as a flat list of text and tags, with Markdown and HTML in the same terms.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Edge {
    Open,
    Close,
    Leaf,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Node {
    pub edge: Edge,
    /// The HTML tag, or nothing for text.
    pub tag: Cow<'static, str>,
    pub content: String,
    pub attributes: Vec<(String, String)>,
    pub line: usize,
    pub origin: TagOrigin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum TagOrigin {
    Markdown,
    Html,
    /// A tag that HTML does not define, such as an MDX component.
    Component,
}

impl Node {
    pub(crate) fn new(edge: Edge, tag: impl Into<Cow<'static, str>>, line: usize) -> Self {
        Self {
            edge,
            tag: tag.into(),
            content: String::new(),
            attributes: Vec::new(),
            line,
            origin: TagOrigin::Markdown,
        }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    pub(crate) fn is_text(&self) -> bool {
        self.tag.is_empty()
    }

    pub(crate) fn opens(&self, tag: &str) -> bool {
        self.edge == Edge::Open && self.tag == tag
    }

    pub(crate) fn is_heading(&self) -> bool {
        matches!(self.tag.as_bytes(), [b'h', b'1'..=b'6'])
    }

    /// Whether it is text, or a tag that Markdown has inside a paragraph.
    pub(crate) fn is_inline(&self) -> bool {
        matches!(
            &*self.tag,
            "" | "a" | "img" | "em" | "strong" | "s" | "code" | "softbreak" | "br"
        )
    }

    pub(crate) fn is_html(&self) -> bool {
        self.origin != TagOrigin::Markdown
    }

    /// The node's text as a region reads it: trimmed, unless it is inline code.
    pub(crate) fn piece(&self, previous: Option<&Node>) -> &str {
        let is_inline_code = previous.is_some_and(|node| node.opens("code") && !node.is_html());
        if is_inline_code {
            &self.content
        } else {
            self.content.trim()
        }
    }
}

/// The text of a heading, from the nodes after its opening one. An image's description is no part
/// of it.
pub(crate) fn heading_text(nodes: &[Node]) -> String {
    let mut in_image = false;
    let mut text = String::new();
    for node in nodes.iter().take_while(|node| !node.is_heading()) {
        match &*node.tag {
            "img" => in_image = node.edge == Edge::Open,
            "softbreak" => text.push('\n'),
            _ if !in_image => text.push_str(&node.content),
            _ => {}
        }
    }
    text
}

/// Whether HTML gives the element no content and no closing tag.
pub(super) fn is_void_tag(name: &str) -> bool {
    const VOID_TAGS: [&str; 13] = [
        "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source",
        "track", "wbr",
    ];
    VOID_TAGS.contains(&name)
}

/// How many nodes the element at the start of `nodes` has, with its tags. All, if it is never
/// closed.
pub(super) fn element_length(nodes: &[Node]) -> usize {
    let mut depth = 0;
    for (index, node) in nodes.iter().enumerate() {
        match node.edge {
            Edge::Open if node.tag == nodes[0].tag => depth += 1,
            Edge::Close if node.tag == nodes[0].tag => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return index + 1;
        }
    }
    nodes.len()
}

/// The text of the paragraph that `nodes` end in. Tags that only wrap what follows do not count.
pub(super) fn last_paragraph(nodes: &[Node]) -> String {
    let is_between = |node: &&Node| match node.edge {
        Edge::Open => matches!(&*node.tag, "p" | "div" | "blockquote") || node.is_html(),
        Edge::Close | Edge::Leaf => node.is_text() && node.content.trim().is_empty(),
    };
    let end = nodes.len() - nodes.iter().rev().take_while(is_between).count();
    let text = match &nodes[..end] {
        [text @ .., last] if last.tag == "p" => text,
        // An item of a tight list has its text without a paragraph.
        text => text,
    };
    let is_inline = |node: &&Node| {
        node.is_inline() || matches!(&*node.tag, "b" | "i" | "kbd" | "samp" | "span" | "tt")
    };
    let start = text.len() - text.iter().rev().take_while(is_inline).count();
    let pieces = text[start..].iter().map(|node| match &*node.tag {
        "softbreak" | "br" => " ",
        _ => &node.content,
    });
    String::from_iter(pieces).trim().to_owned()
}
