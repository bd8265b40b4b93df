//! Hugo's `ref` and `relref` shortcodes, in which CommonMark sees no link. Pure.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::document::{Link, Markup, ReadOptions, content_start};
use crate::link::page::Page;
use crate::link::site::pattern::pattern;
use crate::link::target::decoded;

/// Stands for a shortcode while the page is parsed. The shortcode's number follows it.
const STAND_IN: &str = "shimdoc0reference0";

static SHORTCODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{\{[<%] *(?:rel)?ref +([^\n{}]*?) */?[>%]\}\}"));
static ARGUMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:([A-Za-z]+) *= *)?("[^"]*"|`[^`]*`|[^ ]+)"#));
static NUMBERED_STAND_IN: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("{STAND_IN}([0-9]+)x")));

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Reference {
    pub(super) path: String,
    pub(super) language: Option<String>,
    pub(super) anchor: Option<String>,
}

impl Reference {
    /// Reads a destination that is one shortcode, perhaps with an anchor or a query after it.
    pub(super) fn parse(destination: &str) -> Option<Self> {
        let shortcode = SHORTCODE.captures(destination)?;
        let whole = shortcode.get_match();
        let after = destination[whole.end()..].trim_start_matches('/');
        if whole.start() > 0 || !(after.is_empty() || after.starts_with(['#', '?'])) {
            return None;
        }
        let mut reference = Self::default();
        let mut target = None;
        for argument in ARGUMENT.captures_iter(&shortcode[1]) {
            let value = argument[2].trim_matches(['"', '`']).to_owned();
            match argument.get(1).map(|name| name.as_str()) {
                None | Some("path") if target.is_none() => target = Some(value),
                Some("lang") => reference.language = Some(value),
                _ => {}
            }
        }
        let target = target?;
        let (path, anchor) = target.split_once('#').unwrap_or((&target, ""));
        let anchor = after.split_once('#').map_or(anchor, |(_, outer)| outer);
        reference.path = decoded(path);
        reference.anchor = (!anchor.is_empty()).then(|| decoded(anchor));
        Some(reference)
    }
}

/// The page with a link for each shortcode, whose destination is the shortcode as it is written.
pub(super) fn with_references(page: &Page) -> Option<Page> {
    let (front_matter, body) = page.text.split_at(content_start(&page.text));
    let mut shortcodes = Vec::new();
    let mut text = front_matter.to_owned();
    for (index, line) in body.split_inclusive('\n').enumerate() {
        text += &SHORTCODE.replace_all(line, |shortcode: &Captures| {
            shortcodes.push((index, shortcode[0].to_owned()));
            format!("{STAND_IN}{}x", shortcodes.len() - 1)
        });
    }
    if shortcodes.is_empty() {
        return None;
    }
    let mut page = page.with_document(&Markup::Markdown.read(&text, &ReadOptions::default()));
    let mut is_linked = vec![false; shortcodes.len()];
    for link in &mut page.links {
        let restore = |stand_in: &Captures| {
            let number = stand_in[1].parse().unwrap_or(usize::MAX);
            let Some((_, shortcode)) = shortcodes.get(number) else {
                return stand_in[0].to_owned();
            };
            is_linked[number] = true;
            shortcode.clone()
        };
        link.destination = NUMBERED_STAND_IN
            .replace_all(&link.destination, restore)
            .into_owned();
    }
    // Hugo resolves one wherever it stands, in code and comments too, and stops if it cannot.
    let first_line = 1 + front_matter.matches('\n').count();
    for ((index, shortcode), is_linked) in shortcodes.into_iter().zip(is_linked) {
        if !is_linked {
            page.links.push(Link {
                line: first_line + index,
                destination: shortcode,
                ..Link::default()
            });
        }
    }
    page.links.sort_by_key(|link| link.line);
    Some(page)
}

#[cfg(test)]
mod tests {
    use super::Reference;

    #[test]
    fn a_reference_has_many_spellings() {
        for destination in [
            r#"{{< ref "a b.md#c" >}}"#,
            "{{%relref `a b.md#c`%}}",
            r#"{{< relref path="a b.md" outputFormat="html" >}}#c"#,
        ] {
            let reference = Reference::parse(destination).unwrap();
            assert_eq!(reference.path, "a b.md");
            assert_eq!(reference.anchor.as_deref(), Some("c"));
        }
        for destination in [
            r#"{{</* ref "a" */>}}"#,
            r#"{{< ref "a" >}}b.png"#,
            "{{< refer a >}}",
        ] {
            assert_eq!(Reference::parse(destination), None);
        }
    }
}
