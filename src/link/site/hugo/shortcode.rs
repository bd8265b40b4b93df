//! What can be told about Hugo's shortcodes without running their templates. Pure.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::link::site::pattern::pattern;

const OWN: [&str; 15] = [
    "comment",
    "details",
    "figure",
    "gist",
    "highlight",
    "instagram",
    "param",
    "qr",
    "ref",
    "relref",
    "tweet",
    "twitter",
    "vimeo",
    "x",
    "youtube",
];

/// A name and the arguments on its line. An escaped shortcode, `{{</* name */>}}`, does not match.
static OPENER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{\{[<%][ \t\r\n]*([0-9A-Za-z_][0-9A-Za-z_./-]*)([^{}\n]*)"));
/// Either tag of Hugo's `highlight`, or of the `code` that many themes have.
static CODE_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\{\{< *(/?) *(?:highlight|code)[ >]"));

/// The arguments of each shortcode that is not Hugo's own.
pub(super) fn foreign_arguments(text: &str) -> impl Iterator<Item = &str> {
    OPENER.captures_iter(text).filter_map(|opener| {
        let (_, [name, arguments]) = opener.extract();
        (!OWN.contains(&name)).then_some(arguments)
    })
}

/// The lines that stand between the tags of a shortcode for code.
pub(super) fn code_lines(text: &str) -> HashSet<usize> {
    let mut lines = HashSet::new();
    let mut opened_on = None;
    for (number, line) in (1..).zip(text.lines()) {
        for tag in CODE_TAG.captures_iter(line) {
            if tag[1].is_empty() {
                opened_on = Some(number);
            } else if let Some(opener) = opened_on.take() {
                lines.extend(opener + 1..number);
            }
        }
    }
    lines
}
