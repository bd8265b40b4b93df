//! The anchors that GitHub gives to headings.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

static DROPPED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"[^\p{Alphabetic}\p{M}\p{Nd}\p{Pc} -]").ok());

#[derive(Default)]
pub struct Slugger {
    repeats: HashMap<String, usize>,
}

impl Slugger {
    pub fn add(&mut self, heading: &str, anchors: &mut Vec<String>) {
        let base = slug(heading);
        let mut unique = base.clone();
        while self.repeats.contains_key(&unique) {
            let count = self.repeats.entry(base.clone()).or_default();
            *count += 1;
            unique = format!("{base}-{count}");
        }
        self.repeats.insert(unique.clone(), 0);
        anchors.push(unique);
        // Site generators let a heading name its own anchor, as in `## Title {#name}`.
        let own = heading
            .trim_end()
            .strip_suffix('}')
            .and_then(|rest| rest.rsplit_once('{'));
        anchors.extend(
            own.and_then(|(_, name)| name.trim_matches([' ', ':']).strip_prefix('#'))
                .map(str::to_owned),
        );
    }
}

fn slug(heading: &str) -> String {
    let mut text = heading.to_lowercase();
    text.retain(|it| !it.is_ascii() || it.is_ascii_alphanumeric() || " _-".contains(it));
    if !text.is_ascii()
        && let Some(dropped) = DROPPED.as_ref()
    {
        text = dropped.replace_all(&text, "").into_owned();
    }
    text.replace(' ', "-")
}
