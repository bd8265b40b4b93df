//! Moves pages to other routes, as VitePress's `rewrites` does. Pure.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::link::site::config::Value;
use crate::link::site::pattern::pattern;

/// A parameter of a rewrite: the slash before it, its name, its own pattern, and how it repeats.
static PARAMETER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(/?):([0-9A-Za-z_]+)(?:\(([^()]*)\))?([*+?]?)"));

/// The `rewrites` setting, whose patterns are those of the library path-to-regexp.
pub(super) struct Rewrites {
    exact: HashMap<String, String>,
    patterns: Vec<Rewrite>,
    /// Whether all of the setting was understood.
    pub(super) are_complete: bool,
}

struct Rewrite {
    from: Regex,
    to: String,
}

impl Rewrites {
    pub(super) fn of(setting: &Value) -> Self {
        let mut rewrites = Self {
            exact: HashMap::new(),
            patterns: Vec::new(),
            are_complete: !setting.has_hidden_entries(),
        };
        for (from, to) in setting.entries() {
            let from = format!("/{from}");
            let Some(to) = to.text().map(|to| format!("/{to}")) else {
                rewrites.are_complete = false;
                continue;
            };
            if !from.contains([':', '(', '*', '^', '{']) {
                rewrites.exact.insert(from, to);
            } else if let Some(from) = compile(&from) {
                rewrites.patterns.push(Rewrite { from, to });
            } else {
                rewrites.are_complete = false;
            }
        }
        rewrites
    }

    /// Where a source path, with a leading slash, is moved.
    pub(super) fn apply(&self, source: &str) -> String {
        if let Some(to) = self.exact.get(source) {
            return to.clone();
        }
        for rewrite in &self.patterns {
            let Some(values) = rewrite.from.captures(source) else {
                continue;
            };
            let fill = |parameter: &Captures| match values.name(&parameter[2]) {
                Some(value) => format!("{}{}", &parameter[1], value.as_str()),
                None => String::new(),
            };
            return PARAMETER.replace_all(&rewrite.to, fill).into_owned();
        }
        source.to_owned()
    }
}

/// Nothing, for a pattern with more than text and named parameters.
fn compile(written: &str) -> Option<Regex> {
    let literal = |text: &str| (!text.contains(['(', '*', '^', '{'])).then(|| regex::escape(text));
    let mut regex = "^".to_owned();
    let mut copied = 0;
    for parameter in PARAMETER.captures_iter(written) {
        let whole = parameter.get_match();
        regex += &literal(&written[copied..whole.start()])?;
        copied = whole.end();
        let one = parameter.get(3).map_or("[^/]+?", |own| own.as_str());
        let value = match &parameter[4] {
            "*" | "+" => format!("(?:{one})(?:/(?:{one}))*"),
            _ => one.to_owned(),
        };
        let optional = if matches!(&parameter[4], "*" | "?") {
            "?"
        } else {
            ""
        };
        regex += &format!(
            "(?:{}(?<{}>{value})){optional}",
            &parameter[1], &parameter[2]
        );
    }
    regex += &literal(&written[copied..])?;
    Regex::new(&format!("{regex}$")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewrites_move_what_they_match() {
        let moved = |from: &str, to: &str, source: &str| {
            let rewrites = Rewrites::of(&Value::map(vec![(from.into(), Value::Text(to.into()))]));
            rewrites.are_complete.then(|| rewrites.apply(source))
        };
        assert_eq!(
            moved("en/:rest*", ":rest*", "/en/a/b.md").unwrap(),
            "/a/b.md"
        );
        assert_eq!(
            moved("en/:rest*", ":rest*", "/end/b.md").unwrap(),
            "/end/b.md"
        );
        assert_eq!(
            moved("p/:a/src/:b(.*)", ":a/:b", "/p/x/src/y/z.md").unwrap(),
            "/x/y/z.md"
        );
        assert_eq!(moved("a.md", "b/index.md", "/a.md").unwrap(), "/b/index.md");
        assert_eq!(moved("p/(.*)", "(.*)", "/p/a.md"), None);
    }
}
