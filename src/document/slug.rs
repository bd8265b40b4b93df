//! The anchors that GitHub gives to headings, and the `{#id}` with which a heading names its own.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

static DROPPED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc} -]").ok());

/// Keeps the slugs of one page apart.
#[derive(Default)]
pub(crate) struct Slugger {
    repeats: HashMap<String, usize>,
}

impl Slugger {
    pub(crate) fn add(&mut self, heading: &str, anchors: &mut Vec<String>) {
        anchors.push(self.unique(slug(heading)));
        if let Some(id) = split_braces(heading).and_then(|(_, list)| attribute_id(list)) {
            anchors.push(id.to_owned());
        }
    }

    /// A repeat gets `-1`, `-2` and so on.
    pub(crate) fn unique(&mut self, slug: String) -> String {
        let mut unique = slug.clone();
        while self.repeats.contains_key(&unique) {
            let count = self.repeats.entry(slug.clone()).or_default();
            *count += 1;
            unique = format!("{slug}-{count}");
        }
        self.repeats.insert(unique.clone(), 0);
        unique
    }
}

pub(crate) fn slug(heading: &str) -> String {
    let mut text = heading.to_lowercase();
    text.retain(|character| {
        !character.is_ascii() || character.is_ascii_alphanumeric() || " _-".contains(character)
    });
    if !text.is_ascii()
        && let Some(dropped) = DROPPED.as_ref()
    {
        text = dropped.replace_all(&text, "").into_owned();
    }
    text.replace(' ', "-")
}

/// The text before a final `{...}`, and what is in the braces.
pub(crate) fn split_braces(text: &str) -> Option<(&str, &str)> {
    text.trim_end().strip_suffix('}')?.rsplit_once('{')
}

/// The id in a list of attributes, such as `: #id .class` or `id="id"`.
pub(crate) fn attribute_id(list: &str) -> Option<&str> {
    list.trim_start_matches(':')
        .split_whitespace()
        .find_map(|word| {
            let id = word.strip_prefix('#').or(word.strip_prefix("id="))?;
            Some(id.trim_matches(['"', '\'']))
        })
}

#[cfg(test)]
mod tests {
    use super::Slugger;

    #[test]
    fn headings_get_slugs_and_their_own_ids() {
        let mut slugger = Slugger::default();
        let mut anchors = Vec::new();
        for heading in ["A & b", "A & b", "a--b-1", "C {: #d .e }"] {
            slugger.add(heading, &mut anchors);
        }
        assert_eq!(anchors, ["a--b", "a--b-1", "a--b-1-1", "c--d-e-", "d"]);
    }
}
