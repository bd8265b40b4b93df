//! The anchors of one MkDocs page, as Python-Markdown makes them. Pure.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::settings::{extension, has_extra};
use crate::document::Document;
use crate::link::site::config::Value;
use crate::link::site::outline::{self, AltText, Anchors, letters};
use crate::link::site::pattern::pattern;
use crate::link::verdict::SkipReason;

/// The title of a tab.
static TAB: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^[ \t>]*===[!+]* +"(.*)""#));
static TIGHT_HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(#{1,6})([^# \t\r\n])"));

pub(super) fn anchors(config: &Value, document: &Document, prose: &str) -> Anchors {
    let has_lists = has_extra(config, "attr_list");
    let has_emoji = extension(config, "pymdownx.emoji").is_some();
    let typeset = if has_emoji {
        outline::without_emoji
    } else {
        outline::unchanged
    };
    let mut ids = Ids::default();
    let mut titles = Vec::new();
    let headings = outline::headings(document, AltText::Dropped, typeset);
    for heading in &headings {
        let has_list = heading
            .braces()
            .is_some_and(|(title, _)| title.ends_with(' '));
        match heading.own_id() {
            _ if !(has_lists && has_list) => titles.push(heading.text.as_str()),
            Some(id) => ids.reserve(id.to_owned()),
            None => titles.push(heading.title()),
        }
    }
    if has_lists {
        for id in outline::attribute_list_ids(document) {
            ids.reserve(id);
        }
    }
    for title in titles {
        ids.add(slug(title));
    }
    let mut anchors = Anchors::of_html(document);
    anchors.names.extend(ids.taken);
    anchors.generated = vec!["__tabbed_", "__codelineno-", "__span-", "fn:", "fnref:"];
    if extension(config, "pymdownx.tabbed").is_some_and(|tabs| tabs.get("slugify").is_set()) {
        anchors.endings = TAB
            .captures_iter(prose)
            .map(|tab| letters(&tab[1]))
            .collect();
    }
    anchors.doubt = doubt_about_anchors(config, prose);
    anchors
}

fn doubt_about_anchors(config: &Value, prose: &str) -> Option<SkipReason> {
    let has_own_slugs = extension(config, "toc").is_some_and(|toc| {
        let separator = toc.get("separator");
        toc.get("slugify").is_set() || separator.is_set() && separator.text() != Some("-")
    });
    let documents_code = prose
        .lines()
        .any(|line| line.trim_start().starts_with("::: "));
    if has_own_slugs {
        Some(SkipReason::Setting("toc.slugify"))
    } else if documents_code || prose.contains("{%") {
        Some(SkipReason::GeneratedAnchor)
    } else {
        None
    }
}

/// Python-Markdown needs no space after the `#` of a heading, nor a blank line after
/// `<div markdown>`.
pub(super) fn to_plain_markdown(config: &Value, text: &str) -> String {
    let reads_inside_html = has_extra(config, "md_in_html");
    let mut plain = String::new();
    for line in TIGHT_HEADING
        .replace_all(text, "$1 $2")
        .split_inclusive('\n')
    {
        plain.push_str(line);
        if reads_inside_html && opens_markdown(line) {
            plain.push('\n');
        }
    }
    plain
}

/// Whether the line is one tag with the attribute `markdown`.
pub(super) fn opens_markdown(line: &str) -> bool {
    let tag = line.trim().strip_prefix('<');
    let Some(tag) = tag.and_then(|tag| tag.strip_suffix('>')) else {
        return false;
    };
    let is_attribute = |word: &str| word == "markdown" || word.starts_with("markdown=");
    !tag.contains(['<', '>']) && tag.split_whitespace().skip(1).any(is_attribute)
}

/// The text with a blank line in place of each such tag, so that its lines keep their numbers.
pub(super) fn without_markdown_openers(text: &str) -> String {
    let lines = text.split_inclusive('\n');
    lines
        .map(|line| if opens_markdown(line) { "\n" } else { line })
        .collect()
}

fn slug(title: &str) -> String {
    let is_kept = |character: &char| {
        character.is_ascii_alphanumeric()
            || character.is_ascii_whitespace()
            || "_-".contains(*character)
    };
    let kept: String = title.nfkd().filter(is_kept).collect();
    let mut slug = String::new();
    for character in kept.trim().chars() {
        if character != '-' && !character.is_whitespace() {
            slug.push(character.to_ascii_lowercase());
        } else if !slug.ends_with('-') {
            slug.push('-');
        }
    }
    slug
}

/// The ids of a page. A repeat gets `_1`, or the next number if it ends in one.
#[derive(Default)]
struct Ids {
    taken: HashSet<String>,
    /// The last id that each slug got, from where the search for a free one goes on.
    latest: HashMap<String, String>,
}

impl Ids {
    fn reserve(&mut self, id: String) {
        self.taken.insert(id);
    }

    fn add(&mut self, slug: String) {
        let mut id = self.latest.get(&slug).unwrap_or(&slug).clone();
        while id.is_empty() || self.taken.contains(&id) {
            let numbered = id.rsplit_once('_').and_then(|(stem, number)| {
                let next = number.parse::<u64>().ok()?.checked_add(1)?;
                Some(format!("{stem}_{next}"))
            });
            id = numbered.unwrap_or_else(|| format!("{id}_1"));
        }
        self.taken.insert(id.clone());
        self.latest.insert(slug, id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_are_ascii_with_single_hyphens() {
        let titles = ["Déjà vu & more", " a -- b_c ", "--flag", "日本語", "ﬁn"];
        assert_eq!(
            titles.map(slug),
            ["deja-vu-more", "a-b_c", "-flag", "", "fin"]
        );
    }

    #[test]
    fn repeats_count_up() {
        let mut ids = Ids::default();
        for slug in ["a", "a", "a_1", "a", "", ""] {
            ids.add(slug.to_owned());
        }
        let expected = ["a", "a_1", "a_2", "a_3", "_1", "_2"];
        assert_eq!(ids.taken, expected.map(str::to_owned).into());
    }
}
