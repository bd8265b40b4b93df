//! What generators make anchors of: headings, terms, attribute lists and HTML ids. Pure.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::pattern::pattern;
use crate::document::slug::{attribute_id, split_braces};
use crate::document::{Document, Edge, Node};
use crate::link::verdict::SkipReason;

static EMOJI: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:\B):[a-z0-9_+-]+:(?-u:\B)"));

/// The anchors of a built page.
#[derive(Default)]
pub(super) struct Anchors {
    pub(super) names: Vec<String>,
    /// Set if the page may have more.
    pub(super) doubt: Option<SkipReason>,
    /// How those start that the generator makes itself, for footnotes, tabs and lines of code.
    pub(super) generated: Vec<&'static str>,
    /// The `letters` with which those end that a function of the config makes.
    pub(super) endings: Vec<String>,
    /// What some versions of the generator make of a link's anchor.
    pub(super) respell: Option<fn(&str) -> String>,
}

impl Anchors {
    /// The `id=` and `name=` of raw HTML, which count everywhere.
    pub(super) fn of_html(document: &Document) -> Self {
        let mut names = Vec::new();
        for node in document.nodes.iter().filter(|node| node.is_html()) {
            names.extend(node.attribute("id").map(str::to_owned));
            names.extend(node.attribute("name").map(str::to_owned));
        }
        Self {
            names,
            ..Self::default()
        }
    }
}

/// A Markdown heading. No generator gives an anchor to one in raw HTML.
pub(super) struct SiteHeading {
    pub(super) text: String,
    pub(super) is_top_level: bool,
    /// Whether `text` ends in prose. Braces in code are no attribute list.
    ends_in_prose: bool,
}

/// What becomes of the text of an image in a heading.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AltText {
    Dropped,
    Kept,
}

impl SiteHeading {
    /// The text before a final `{...}`, and what is in the braces.
    pub(super) fn braces(&self) -> Option<(&str, &str)> {
        split_braces(&self.text).filter(|_| self.ends_in_prose)
    }

    /// The text without a final `{...}`.
    pub(super) fn title(&self) -> &str {
        self.braces()
            .map_or(self.text.as_str(), |(title, _)| title)
            .trim()
    }

    pub(super) fn own_id(&self) -> Option<&str> {
        attribute_id(self.braces()?.1)
    }
}

/// What any way to make a slug keeps of a title.
pub(super) fn letters(title: &str) -> String {
    let plain = title.nfkd().filter(char::is_ascii_alphabetic);
    plain.map(|letter| letter.to_ascii_lowercase()).collect()
}

pub(super) fn unchanged(text: &str) -> Cow<'_, str> {
    text.into()
}

/// Of smart punctuation, only the dashes change a slug.
pub(super) fn with_dashes(text: &str) -> Cow<'_, str> {
    text.replace("---", "—").replace("--", "–").into()
}

/// Drops names such as `:rocket:`, which become pictures.
pub(super) fn without_emoji(text: &str) -> Cow<'_, str> {
    EMOJI.replace_all(text, "")
}

/// `typeset` gives what the generator makes of a heading's text outside code.
pub(super) fn headings(
    document: &Document,
    alt_text: AltText,
    typeset: impl Fn(&str) -> Cow<str>,
) -> Vec<SiteHeading> {
    let mut found = Vec::new();
    for (index, node) in document.nodes.iter().enumerate() {
        if node.is_heading() && node.edge == Edge::Open && !node.is_html() {
            found.push(heading(&document.nodes[index..], alt_text, &typeset));
        }
    }
    found
}

/// `nodes` start with the one that opens the heading.
fn heading(nodes: &[Node], alt_text: AltText, typeset: impl Fn(&str) -> Cow<str>) -> SiteHeading {
    let mut text = String::new();
    let mut ends_in_prose = false;
    let mut in_code = false;
    let mut in_image = false;
    for node in nodes[1..].iter().take_while(|node| !node.is_heading()) {
        match &*node.tag {
            "code" => in_code = node.edge == Edge::Open,
            "img" => in_image = node.edge == Edge::Open,
            "softbreak" => text.push(' '),
            _ if in_image && alt_text == AltText::Dropped => {}
            _ if in_code => text.push_str(&node.content),
            _ => match split_braces(&node.content) {
                // An id is not typeset.
                Some((title, _)) => {
                    text.push_str(&typeset(title));
                    text.push_str(&node.content[title.len()..]);
                }
                None => text.push_str(&typeset(&node.content)),
            },
        }
        ends_in_prose = node.is_text() && !in_code;
    }
    SiteHeading {
        text,
        is_top_level: nodes[0].tag == "h1",
        ends_in_prose,
    }
}

/// The ids of attribute lists that stand on the line after a paragraph.
pub(super) fn block_ids(document: &Document) -> Vec<String> {
    let mut ids = Vec::new();
    for pair in document.nodes.windows(2) {
        if pair[0].tag == "softbreak"
            && let Some(("", list)) = split_braces(&pair[1].content)
        {
            ids.extend(attribute_id(list).map(str::to_owned));
        }
    }
    ids
}

/// As `block_ids`, with those that follow an inline element or end a table's cell.
pub(super) fn attribute_list_ids(document: &Document) -> Vec<String> {
    const INLINE: [&str; 6] = ["a", "code", "em", "img", "s", "strong"];
    let mut ids = block_ids(document);
    for pair in document.nodes.windows(2) {
        let first = &pair[0];
        let second = &pair[1];
        let ends_inline =
            first.edge == Edge::Close && !first.is_html() && INLINE.contains(&&*first.tag);
        let list = if ends_inline {
            let opened = second.content.strip_prefix('{');
            opened
                .and_then(|rest| rest.split_once('}'))
                .map(|(list, _)| list)
        } else if second.tag == "td" || second.tag == "th" {
            split_braces(&first.content).map(|(_, list)| list)
        } else {
            None
        };
        ids.extend(list.and_then(attribute_id).map(str::to_owned));
    }
    ids
}

/// Turns each term of a definition list into a heading, because it gets its anchor as one does.
pub(super) fn terms_as_headings(text: &str) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let is_definition = |line: &str| line.trim_start().starts_with(": ");
    let mut result = String::new();
    for (index, line) in lines.iter().enumerate() {
        let next = lines[index + 1..]
            .iter()
            .take(2)
            .find(|next| !next.trim().is_empty());
        let may_be_term = !line.starts_with([' ', '\t', '\r', '\n', ':', '#'])
            && !line.starts_with("```")
            && !line.starts_with("~~~");
        if may_be_term && next.is_some_and(|next| is_definition(next)) {
            result.push_str("###### ");
        }
        result.push_str(line);
    }
    result
}

/// `text` with spaces in place of its code, so that every offset holds.
pub(super) fn prose(text: &str, document: &Document) -> String {
    let mut is_code = vec![false; text.lines().count() + 2];
    let mut first_line = 0;
    for node in document
        .nodes
        .iter()
        .filter(|node| node.tag == "pre" && !node.is_html())
    {
        if node.edge == Edge::Open {
            first_line = node.line;
        } else if let Some(lines) = is_code.get_mut(first_line..=node.line) {
            lines.fill(true);
        }
    }
    let mut prose = String::with_capacity(text.len());
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let content = line.trim_end_matches('\n');
        for (number, piece) in content.split_inclusive('`').enumerate() {
            let is_code_span = number % 2 == 1 && piece.ends_with('`');
            if is_code[index + 1] || is_code_span {
                prose.extend(std::iter::repeat_n(' ', piece.len()));
            } else {
                prose.push_str(piece);
            }
        }
        prose.push_str(&line[content.len()..]);
    }
    prose
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Markup, ReadOptions};

    fn read(text: &str) -> Document {
        Markup::Markdown.read(text, &ReadOptions::default())
    }

    #[test]
    fn only_braces_in_prose_name_a_heading() {
        let document = read("# A *b* {#c--d .e}\n# F `{#g}`\n<h2>H</h2>\n");
        let found = headings(&document, AltText::Dropped, |text| {
            text.replace("--", "").into()
        });
        let ids: Vec<_> = found.iter().map(SiteHeading::own_id).collect();
        assert_eq!(ids, [Some("c--d"), None]);
        assert_eq!(found[0].title(), "A b");
    }

    #[test]
    fn attribute_lists_count_only_in_their_places() {
        let text = "[](){ #a } and *b*{: #b .c } but {#no}, `{#no}`\n{#d}\n\n    {#no}\n";
        assert_eq!(attribute_list_ids(&read(text)), ["d", "a", "b"]);
    }

    #[test]
    fn prose_keeps_its_offsets() {
        let text = "é `é` b\n```\né\n```\nc `\n";
        assert_eq!(prose(text, &read(text)), "é `    b\n   \n  \n   \nc `\n");
    }
}
