//! The links among a document's nodes, and which of them a `skip-links` directive covers.

use std::ops::Range;

use super::dialect::Dialect;
use super::nodes::NodeBuilder;
use crate::document::directive::Verb;
use crate::document::model::{Item, Link};
use crate::document::node::{Edge, Node, TagOrigin, element_length};

const MEDIA: [&str; 5] = ["img", "source", "video", "audio", "track"];

/// Gives the links, and drops the undefined references that a directive covers.
pub(crate) fn collect(builder: &mut NodeBuilder, dialect: Dialect) -> Vec<Link> {
    let passages = excused_passages(builder);
    let mut links = Vec::new();
    let mut in_prose = builder.prose_links.drain(..).peekable();
    // The element that is open, if a URL in it stays text.
    let mut shield: Option<&Node> = None;
    for (index, node) in builder.nodes.iter().enumerate() {
        if node.edge == Edge::Close {
            let ends_block = !node.is_html() && !node.is_inline();
            shield = shield.filter(|open| open.tag != node.tag && !ends_block);
        } else if node.edge == Edge::Open
            && (node.tag == "code" || destination(node, dialect).is_some())
        {
            shield = shield.or(Some(node).filter(|node| node.is_inline()));
        }
        while let Some((_, link)) = in_prose.next_if(|(at, _)| *at == index) {
            let is_excused = is_in_any(&passages, index);
            links.extend(shield.is_none().then_some(Link { is_excused, ..link }));
        }
        if builder.math_links.contains(&index) {
            continue;
        }
        for destination in destination(node, dialect)
            .into_iter()
            .chain(media(node, dialect))
        {
            links.push(Link {
                line: node.line,
                destination: destination.trim().to_owned(),
                is_image: MEDIA.contains(&&*node.tag),
                is_html: node.is_html(),
                is_excused: is_in_any(&passages, index),
                is_expression: node.is_html() && destination.starts_with('{'),
                has_bare_space: false,
            });
        }
    }
    let excused_lines: Vec<_> = passages
        .into_iter()
        .map(|passage| lines_of(&builder.nodes[passage]))
        .collect();
    builder
        .undefined_references
        .retain(|(line, _)| !is_in_any(&excused_lines, *line));
    links
}

fn destination(node: &Node, dialect: Dialect) -> Option<&str> {
    if node.edge == Edge::Close {
        return None;
    }
    let is_component = dialect == Dialect::Mdx && node.origin == TagOrigin::Component;
    let href = node.attribute("href");
    match &*node.tag {
        "img" if node.attribute("srcset").is_some() => node.attribute("src"),
        "img" => Some(node.attribute("src").unwrap_or_default()),
        "a" if !node.is_html() => href,
        "link" if is_component => node.attribute("to").or(href).filter(|to| !to.is_empty()),
        tag if tag == "a" || is_component => href.filter(|href| !href.is_empty()),
        _ => None,
    }
}

/// The files of a picture, a video or a sound, but for the `src` of an `<img>`.
fn media(node: &Node, dialect: Dialect) -> Vec<&str> {
    let is_media = node.origin == TagOrigin::Html && MEDIA.contains(&&*node.tag);
    if !is_media || dialect == Dialect::Literal {
        return Vec::new();
    }
    let source = node.attribute("src").filter(|_| node.tag != "img");
    let mut files = Vec::from_iter(source.into_iter().chain(node.attribute("poster")));
    let mut rest = node.attribute("srcset").unwrap_or_default();
    if rest.contains('{') {
        files.push(std::mem::take(&mut rest));
    }
    // A comma ends a candidate only after a space, or at the end of its URL.
    while let Some(start) = rest.find(|next: char| !next.is_whitespace() && next != ',') {
        let candidate = &rest[start..];
        let (url, after) = candidate
            .split_once(char::is_whitespace)
            .unwrap_or((candidate, ""));
        files.push(url.trim_end_matches(','));
        rest = if url.ends_with(',') {
            after
        } else {
            after.split_once(',').unwrap_or_default().1
        };
    }
    files
}

/// The nodes that `skip-links` directives cover, in order.
fn excused_passages(builder: &NodeBuilder) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    for placed in &builder.items {
        let is_skip =
            matches!(&placed.item, Item::Directive(directive) if directive.verb == Verb::SkipLinks);
        if is_skip && passages.last().is_none_or(|last| last.end <= placed.before) {
            match passage_from(&builder.nodes, placed.before) {
                Some(passage) => passages.push(passage),
                None => break,
            }
        }
    }
    passages
}

/// The first paragraph, list or table from `start` on.
fn passage_from(nodes: &[Node], mut start: usize) -> Option<Range<usize>> {
    loop {
        let node = nodes.get(start)?;
        let rest = &nodes[start..];
        // HTML may leave out `</p>`, so its paragraphs count as runs of text.
        let is_paragraph = node.opens("p") && !node.is_html();
        if is_paragraph || ["ul", "ol", "table"].iter().any(|tag| node.opens(tag)) {
            return Some(start..start + element_length(rest));
        }
        if !node.is_html() && node.edge == Edge::Open && (node.is_heading() || node.tag == "pre") {
            start += element_length(rest);
        } else if !node.content.trim().is_empty() || destination(node, Dialect::Mdx).is_some() {
            return Some(start..start + run_length(rest));
        } else {
            start += 1;
        }
    }
}

/// The length of the text that has no paragraph around it, as in a tight list or a block of HTML.
fn run_length(nodes: &[Node]) -> usize {
    nodes
        .iter()
        .take_while(|node| node.is_html() || node.is_inline())
        .count()
}

fn lines_of(nodes: &[Node]) -> Range<usize> {
    let lines = || nodes.iter().map(|node| node.line);
    lines().min().unwrap_or(0)..lines().max().map_or(0, |last| last + 1)
}

fn is_in_any(ranges: &[Range<usize>], position: usize) -> bool {
    let first_to_end_after = ranges.partition_point(|range| range.end <= position);
    ranges
        .get(first_to_end_after)
        .is_some_and(|range| range.contains(&position))
}
