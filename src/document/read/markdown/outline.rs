//! Nodes to the model: headings, anchors and regions, with the blocks and directives between them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::dialect::Dialect;
use super::links;
use super::nodes::NodeBuilder;
use crate::diagnostic::limits::NESTING;
use crate::document::error::DocumentError;
use crate::document::model::{Document, Heading, Item};
use crate::document::node::{Edge, Node, heading_text};
use crate::document::region::Region;
use crate::document::slug::Slugger;
use crate::document::{Table, Verb};

/// Tags on which HTML gives `type` a meaning of its own.
const OWN_TYPE: [&str; 14] = [
    "area", "button", "embed", "input", "li", "link", "menu", "object", "ol", "param", "script",
    "source", "style", "ul",
];
const MEDIA_TYPES: [&str; 8] = [
    "application",
    "audio",
    "font",
    "image",
    "message",
    "model",
    "text",
    "video",
];

struct Outline {
    document: Document,
    dialect: Dialect,
    /// The index of the closing node of each heading and HTML element, by that of its opening one.
    closers: HashMap<usize, usize>,
    slugger: Slugger,
    /// The index of the last node of each region that is open.
    region_ends: Vec<usize>,
}

pub(crate) fn build(mut builder: NodeBuilder, dialect: Dialect, region_marker: &str) -> Document {
    let mut document = Document {
        links: links::collect(&mut builder, dialect),
        nodes: Arc::new(builder.nodes),
        undefined_references: builder.undefined_references,
        errors: builder.errors,
        ..Document::default()
    };
    let nodes = Arc::clone(&document.nodes);
    let mut outline = Outline {
        closers: pair_tags(&nodes, &builder.lone_closers, &mut document),
        document,
        dialect,
        slugger: Slugger::default(),
        region_ends: Vec::new(),
    };
    let mut items = builder.items.into_iter().peekable();
    for (index, node) in nodes.iter().enumerate() {
        outline.region_ends.retain(|end| *end >= index);
        while let Some(placed) = items.next_if(|placed| placed.before <= index) {
            if let Item::Directive(each) = &placed.item
                && each.verb == Verb::Each
                && let Some(table) = Table::at(&nodes[index..])
            {
                outline.document.tables.insert(each.line, table);
            }
            outline.item(placed.item);
        }
        if node.edge == Edge::Close || node.is_text() {
            continue;
        }
        outline.anchors_and_heading(&nodes, index);
        if let Some(written) = region_type(node, region_marker) {
            if outline.region_ends.len() >= NESTING {
                outline
                    .document
                    .errors
                    .push((node.line, DocumentError::TooDeep));
                return outline.document;
            }
            outline.region(written, index);
        }
    }
    outline
        .document
        .items
        .extend(items.map(|placed| placed.item));
    outline.document
}

impl Outline {
    fn item(&mut self, item: Item) {
        // A region's blocks belong to its action.
        if self.region_ends.is_empty() || !matches!(item, Item::Block(_)) {
            self.document.items.push(item);
        }
    }

    fn anchors_and_heading(&mut self, nodes: &[Node], index: usize) {
        let node = &nodes[index];
        let anchors = &mut self.document.anchors;
        for attribute in ["id", "name"] {
            anchors.extend(node.attribute(attribute).map(str::to_owned));
        }
        if node.is_heading() {
            let end = self.closers.get(&index).copied().unwrap_or(index + 1);
            let text = heading_text(&nodes[index + 1..end]);
            self.slugger.add(&text, anchors);
            anchors.extend(id_above(&nodes[..index], node.line, self.dialect).map(str::to_owned));
            self.document.items.push(Item::Heading(Heading {
                line: node.line,
                level: node.tag.as_bytes()[1] - b'0',
                text,
            }));
        }
    }

    fn region(&mut self, written: &str, index: usize) {
        let nodes = Arc::clone(&self.document.nodes);
        let closer = match nodes[index].edge {
            Edge::Leaf => Some(index),
            Edge::Open | Edge::Close => self.closers.get(&index).copied(),
        };
        let region = Region::new(written, nodes, index, closer);
        if !region.may_be_component() {
            self.region_ends.push(region.end());
        }
        self.document.items.push(Item::Region(region));
    }
}

/// HTML may overlap Markdown, so each tag is paired on its own.
fn pair_tags(
    nodes: &[Node],
    lone_closers: &HashSet<usize>,
    document: &mut Document,
) -> HashMap<usize, usize> {
    let mut open: HashMap<(&str, bool), Vec<usize>> = HashMap::new();
    let mut closers = HashMap::new();
    for (index, node) in nodes.iter().enumerate() {
        if node.edge == Edge::Leaf || !(node.is_html() || node.is_heading()) {
            continue;
        }
        let stack = open.entry((&node.tag, node.is_html())).or_default();
        if node.edge == Edge::Open {
            stack.push(index);
        } else if let Some(opener) = stack.pop() {
            closers.insert(opener, index);
        } else if lone_closers.contains(&index) {
            document
                .stray_closers
                .push((node.line, node.tag.to_string()));
        }
    }
    closers
}

/// The name that the line above a heading gives it: `{#name}`, or in MyST `(name)=` too.
fn id_above(before: &[Node], heading_line: usize, dialect: Dialect) -> Option<&str> {
    let [.., line_start, text, paragraph_end] = before else {
        return None;
    };
    let is_alone = line_start.opens("p") || line_start.tag == "softbreak";
    if !is_alone || paragraph_end.tag != "p" {
        return None;
    }
    if dialect == Dialect::Myst
        && let Some(target) = text.content.strip_prefix('(')
    {
        return target.strip_suffix(")=");
    }
    let attributes = text.content.strip_prefix("{#")?.strip_suffix('}')?;
    attributes
        .split(' ')
        .next()
        .filter(|_| text.line + 1 == heading_line)
}

/// The action that an element names, if it is a region.
fn region_type<'a>(node: &'a Node, marker: &str) -> Option<&'a str> {
    let written = node.attribute(marker)?.trim();
    let is_media_type = written
        .split_once('/')
        .is_some_and(|(kind, _)| MEDIA_TYPES.contains(&kind));
    let means_html =
        OWN_TYPE.contains(&&*node.tag) || is_media_type && node.attribute("href").is_some();
    if !node.is_html() || written.is_empty() || marker == "type" && means_html {
        return None;
    }
    Some(written)
}
