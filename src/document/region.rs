//! An HTML element that names an action, and the parts of it that actions read.

use std::ops::Range;
use std::sync::Arc;

use super::node::{Edge, Node, TagOrigin, element_length};

#[derive(Debug, Clone)]
pub(crate) struct Region {
    /// The action's name as it was written.
    pub written: String,
    pub is_closed: bool,
    /// All nodes of the document.
    pub document: Arc<Vec<Node>>,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the region must hold exactly one {part}, but has {count}")]
pub(crate) struct PartError {
    part: &'static str,
    count: usize,
}

/// One spelling for `helloWorld`, `HelloWorld`, `hello_world` and `hello world`. A plugin's part is
/// kept.
pub(crate) fn action_name(written: &str) -> String {
    let (plugin, action) = written.split_at(written.rfind('/').map_or(0, |slash| slash + 1));
    let mut spaced = String::new();
    let mut follows_capital = false;
    let mut characters = action.chars().peekable();
    while let Some(character) = characters.next() {
        // In `HTMLFile`, the last capital starts the next word.
        let is_before_lowercase = characters.peek().is_some_and(|next| next.is_lowercase());
        if character.is_uppercase() && (!follows_capital || is_before_lowercase) {
            spaced.push(' ');
        }
        if character.is_alphanumeric() {
            spaced.extend(character.to_lowercase());
        } else {
            spaced.push(' ');
        }
        follows_capital = character.is_uppercase();
    }
    let words: Vec<_> = spaced.split_whitespace().collect();
    plugin.to_owned() + &words.join("-")
}

fn text_of(nodes: &[Node]) -> String {
    let mut pieces = Vec::new();
    let mut previous = None;
    for node in nodes {
        let piece = node.piece(previous);
        if !piece.is_empty() {
            pieces.push(piece);
        }
        previous = Some(node);
    }
    pieces.join(" ")
}

/// The outermost elements with one of `tags`, each with its own tags.
fn elements<'a>(nodes: &'a [Node], tags: &[&str]) -> Vec<&'a [Node]> {
    let mut found = Vec::new();
    let mut rest = nodes;
    while let Some(start) = rest
        .iter()
        .position(|node| tags.iter().any(|tag| node.opens(tag)))
    {
        let (element, after) = rest[start..].split_at(element_length(&rest[start..]));
        found.push(element);
        rest = after;
    }
    found
}

fn only(mut found: Vec<String>, part: &'static str) -> Result<String, PartError> {
    let count = found.len();
    found
        .pop()
        .filter(|_| count == 1)
        .ok_or(PartError { part, count })
}

impl Region {
    pub(super) fn new(
        written: &str,
        document: Arc<Vec<Node>>,
        start: usize,
        closer: Option<usize>,
    ) -> Self {
        let first_closer = || {
            let closes = |node: &Node| {
                node.edge == Edge::Close && node.is_html() && node.tag == document[start].tag
            };
            document[start..]
                .iter()
                .position(closes)
                .map_or(document.len() - 1, |at| start + at)
        };
        let range = start..closer.unwrap_or_else(first_closer) + 1;
        Self {
            written: written.to_owned(),
            is_closed: closer.is_some(),
            document,
            range,
        }
    }

    pub(super) fn end(&self) -> usize {
        self.range.end - 1
    }

    pub(crate) fn nodes(&self) -> &[Node] {
        &self.document[self.range.clone()]
    }

    pub(crate) fn tag(&self) -> &Node {
        &self.document[self.range.start]
    }

    /// Components have a `type` of their own, as in `<Callout type="warning">`.
    pub(crate) fn may_be_component(&self) -> bool {
        self.tag().origin == TagOrigin::Component && !self.written.contains('/')
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.tag().attribute(name)
    }

    /// All of the region's text, prose included.
    pub(crate) fn text(&self) -> String {
        text_of(self.nodes()).trim().to_owned()
    }

    fn texts(&self, tags: &[&str]) -> Vec<String> {
        elements(self.nodes(), tags)
            .into_iter()
            .map(text_of)
            .collect()
    }

    pub(crate) fn codes(&self) -> Vec<String> {
        self.texts(&["pre", "code"])
    }

    pub(crate) fn code(&self) -> Result<String, PartError> {
        only(self.codes(), "piece of code")
    }

    pub(crate) fn code_block(&self) -> Result<String, PartError> {
        only(self.texts(&["pre"]), "code block")
    }

    /// The code that is not in a table.
    pub(crate) fn code_outside_tables(&self) -> Result<String, PartError> {
        let parts = elements(self.nodes(), &["pre", "code", "table"]).into_iter();
        only(
            parts
                .filter(|part| part[0].tag != "table")
                .map(text_of)
                .collect(),
            "piece of code",
        )
    }

    pub(crate) fn emphasized(&self) -> Result<String, PartError> {
        only(self.texts(&["em", "strong"]), "name in emphasis or bold")
    }

    pub(crate) fn link_target(&self) -> Result<Option<String>, PartError> {
        let links = self
            .nodes()
            .iter()
            .filter(|node| node.opens("a"))
            .filter_map(|node| node.attribute("href"));
        let links: Vec<_> = links.map(str::to_owned).collect();
        if links.is_empty() {
            Ok(None)
        } else {
            only(links, "link").map(Some)
        }
    }

    /// The cells of each table row that is not a header.
    pub(crate) fn rows(&self) -> Vec<Vec<String>> {
        let cells = |row| {
            elements(row, &["td"])
                .into_iter()
                .map(text_of)
                .collect::<Vec<_>>()
        };
        elements(self.nodes(), &["tr"])
            .into_iter()
            .map(cells)
            .filter(|row| !row.is_empty())
            .collect()
    }
}
