//! Nodes to headings, regions, links and anchors.

use std::collections::HashMap;
use std::sync::Arc;

use super::markdown::{Mark, Reading};
use super::node::{Edge, Node};
use super::slug::Slugger;
use super::{Document, DocumentError, Item, Link, Region};
use crate::limits::NESTING;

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

pub fn build(reading: Reading, marker: &str) -> Document {
    let Reading {
        nodes,
        marks,
        undefined_references,
        errors,
    } = reading;
    let mut document = Document {
        nodes: Arc::new(nodes),
        undefined_references,
        errors,
        ..Document::default()
    };
    let nodes = Arc::clone(&document.nodes);
    let closers = pair_tags(&nodes, &mut document);
    let mut marks = marks.into_iter().peekable();
    let mut slugger = Slugger::default();
    let mut region_ends: Vec<usize> = Vec::new();
    for index in 0..=nodes.len() {
        region_ends.retain(|end| *end >= index);
        while let Some((_, mark)) = marks.next_if(|(at, _)| *at <= index) {
            match mark {
                Mark::Directive(directive) => document.items.push(Item::Directive(directive)),
                // A region's blocks belong to its action.
                Mark::Block(block) if region_ends.is_empty() => {
                    document.items.push(Item::Block(block))
                }
                Mark::Block(_) => {}
            }
        }
        let Some(node) = nodes
            .get(index)
            .filter(|node| node.edge != Edge::Close && !node.is_text())
        else {
            continue;
        };
        document.links.extend(link(node));
        document.anchors.extend(
            node.attribute("id")
                .into_iter()
                .chain(node.attribute("name"))
                .map(str::to_owned),
        );
        if node.is_heading() {
            let text = heading_text(
                &nodes[index + 1..closers.get(&index).map_or(index + 1, |closer| *closer)],
            );
            slugger.add(&text, &mut document.anchors);
            document.items.push(Item::Heading(text));
        }
        if let Some(written) = region_type(node, marker) {
            if region_ends.len() >= NESTING {
                document.errors.push((node.line, DocumentError::TooDeep));
                break;
            }
            let closer = if node.edge == Edge::Leaf {
                Some(index)
            } else {
                closers.get(&index).copied()
            };
            let region = Region::new(written, Arc::clone(&nodes), index, closer);
            if !region.may_be_component() {
                region_ends.push(region.end());
            }
            document.items.push(Item::Region(region));
        }
    }
    document
}

/// The index of each opening node's closing one. HTML may overlap Markdown, so each tag is paired on its own.
fn pair_tags(nodes: &[Node], document: &mut Document) -> HashMap<usize, usize> {
    let mut open: HashMap<(&str, bool), Vec<usize>> = HashMap::new();
    let mut closers = HashMap::new();
    for (index, node) in nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| node.is_html() || node.is_heading())
    {
        let stack = open.entry((&node.tag, node.is_html())).or_default();
        match node.edge {
            Edge::Open => stack.push(index),
            Edge::Close => match stack.pop() {
                Some(opener) => drop(closers.insert(opener, index)),
                None => document
                    .stray_closers
                    .push((node.line, node.tag.to_string())),
            },
            Edge::Leaf => {}
        }
    }
    closers
}

fn heading_text(nodes: &[Node]) -> String {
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

fn link(node: &Node) -> Option<Link> {
    let is_image = node.tag == "img";
    let destination = match &*node.tag {
        "a" => node
            .attribute("href")
            .filter(|href| !href.is_empty() || !node.is_html())?,
        "img" if node.attribute("src").is_none() && node.attribute("srcset").is_some() => {
            return None;
        }
        "img" => node.attribute("src").unwrap_or_default(),
        _ => return None,
    };
    // In MDX, braces hold an expression.
    (!(node.is_html() && destination.starts_with('{'))).then(|| Link {
        line: node.line,
        destination: destination.trim().to_owned(),
        is_image,
        is_html: node.is_html(),
    })
}

fn region_type<'a>(node: &'a Node, marker: &str) -> Option<&'a str> {
    let written = node
        .attribute(marker)
        .map(str::trim)
        .filter(|it| node.is_html() && !it.is_empty())?;
    let is_media = node.attribute("href").is_some()
        && written
            .split_once('/')
            .is_some_and(|it| MEDIA_TYPES.contains(&it.0));
    (marker != "type" || !(OWN_TYPE.contains(&&*node.tag) || is_media)).then_some(written)
}
