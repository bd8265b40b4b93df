//! A generator's config or a page's front matter, in whichever language, as one kind of tree.
//!
//! Only literal values are read. Nothing is executed, and what would need that is `Computed`.

mod script;
mod yaml;

use std::path::{Path, PathBuf};

pub(super) use script::Script;

use crate::document::content_start;
use crate::link::files::read_text;
use crate::link::verdict::{Cause, shown};

/// How deep lists and maps may lie inside one another.
const NESTING: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum ConfigError {
    #[error("{0}")]
    Unreadable(Box<Cause>),
    #[error("cannot read {}: {cause}", shown(path))]
    Invalid { path: PathBuf, cause: SyntaxError },
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SyntaxError {
    /// In the words of the YAML, TOML or JSON library.
    #[error("{0}")]
    Parser(String),
    #[error("it does not hold settings by name")]
    NotAMap,
    #[error("a bracket, string or comment is never closed")]
    Unclosed,
    #[error("it is nested more than {NESTING} levels deep, which is the limit")]
    TooDeep,
    #[error("its aliases repeat more than {0} values, which is the limit")]
    TooManyAliases(usize),
    #[error("its `INHERIT` leads in a circle")]
    InheritsItself,
}

impl From<Cause> for ConfigError {
    fn from(cause: Cause) -> Self {
        Self::Unreadable(Box::new(cause))
    }
}

impl SyntaxError {
    pub(super) fn at(self, path: &Path) -> ConfigError {
        ConfigError::Invalid {
            path: path.to_owned(),
            cause: self,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Value {
    #[default]
    Unset,
    Flag(bool),
    /// A string, or a number as it is written.
    Text(String),
    List(Vec<Value>),
    Map {
        entries: Vec<(String, Value)>,
        /// Whether it has more entries than can be seen, as with `...shared`.
        is_partial: bool,
    },
    /// An expression or a tagged value, with the literals that stand in it.
    Computed(Vec<Value>),
}

static UNSET: Value = Value::Unset;
static COMPUTED: Value = Value::Computed(Vec::new());

impl Value {
    pub(super) fn map(entries: Vec<(String, Value)>) -> Self {
        Self::Map {
            entries,
            is_partial: false,
        }
    }

    /// Keys match in any letter case, as they do in Hugo.
    pub(super) fn get(&self, key: &str) -> &Value {
        let mut entries = self.entries().iter().rev();
        match entries.find(|(name, _)| name.eq_ignore_ascii_case(key)) {
            Some((_, value)) => value,
            None if self.has_hidden_entries() => &COMPUTED,
            None => &UNSET,
        }
    }

    /// The value under keys that are joined by dots.
    pub(super) fn at(&self, keys: &str) -> &Value {
        keys.split('.').fold(self, Self::get)
    }

    /// Whether the key is written out.
    pub(super) fn has(&self, key: &str) -> bool {
        let mut entries = self.entries().iter();
        entries.any(|(name, _)| name.eq_ignore_ascii_case(key))
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The literal strings of a list, or the one string.
    pub(super) fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            _ => self.items().iter().filter_map(Self::text).collect(),
        }
    }

    pub(super) fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub(super) fn entries(&self) -> &[(String, Value)] {
        match self {
            Self::Map { entries, .. } => entries,
            _ => &[],
        }
    }

    pub(super) fn is_true(&self) -> bool {
        *self == Self::Flag(true)
    }

    pub(super) fn is_false(&self) -> bool {
        *self == Self::Flag(false)
    }

    pub(super) fn is_set(&self) -> bool {
        *self != Self::Unset
    }

    pub(super) fn is_computed(&self) -> bool {
        matches!(self, Self::Computed(_))
    }

    pub(super) fn has_hidden_entries(&self) -> bool {
        matches!(
            self,
            Self::Computed(_)
                | Self::Map {
                    is_partial: true,
                    ..
                }
        )
    }

    /// This value and all inside it, in the order in which they start.
    pub(super) fn descendants(&self) -> Vec<&Value> {
        let mut found = Vec::new();
        let mut waiting = vec![self];
        while let Some(value) = waiting.pop() {
            found.push(value);
            match value {
                Self::List(inner) | Self::Computed(inner) => waiting.extend(inner.iter().rev()),
                _ => waiting.extend(value.entries().iter().rev().map(|(_, inner)| inner)),
            }
        }
        found
    }

    /// Lays `top` over this value. Maps are merged, and anything else is replaced.
    pub(super) fn overlay(&mut self, top: Value) {
        match (self, top) {
            (Self::Map { entries, .. }, Self::Map { entries: upper, .. }) => {
                for (key, value) in upper {
                    match entries
                        .iter_mut()
                        .find(|(name, _)| name.eq_ignore_ascii_case(&key))
                    {
                        Some((_, lower)) => lower.overlay(value),
                        None => entries.push((key, value)),
                    }
                }
            }
            (lower, top) => *lower = top,
        }
    }
}

impl From<serde_json::Value> for Value {
    fn from(value: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match value {
            Json::Null => Self::Unset,
            Json::Bool(flag) => Self::Flag(flag),
            Json::Number(number) => Self::Text(number.to_string()),
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(map) => Self::map(
                map.into_iter()
                    .map(|(key, value)| (key, value.into()))
                    .collect(),
            ),
        }
    }
}

/// Reads a TOML, JSON or YAML file of settings, by its extension.
pub(super) fn read(path: &Path) -> Result<Value, ConfigError> {
    let text = read_text(path)?;
    let value = match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") => parse_toml(&text),
        Some("json") => parse_json(&text),
        _ => yaml::parse(&text),
    };
    match value.map_err(|error| error.at(path))? {
        Value::Unset => Ok(Value::map(Vec::new())),
        map @ Value::Map { .. } => Ok(map),
        _ => Err(SyntaxError::NotAMap.at(path)),
    }
}

/// A page's front matter. What cannot be read is unset, which leaves the page its plain route.
pub(super) fn front_matter(page: &Path) -> Value {
    parse_front_matter(&read_text(page).unwrap_or_default()).unwrap_or_default()
}

fn parse_front_matter(page: &str) -> Option<Value> {
    if page.starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(page).into_iter::<serde_json::Value>();
        return values.next()?.ok().map(Value::from);
    }
    let (opener, rest) = page[..content_start(page)].trim_end().split_once('\n')?;
    let (body, _closer) = rest.rsplit_once('\n')?;
    match opener.trim() {
        "+++" => parse_toml(body.trim_end()).ok(),
        _ => yaml::parse(body).ok(),
    }
}

fn parse_toml(text: &str) -> Result<Value, SyntaxError> {
    match toml::from_str::<serde_json::Value>(text) {
        Ok(value) => Ok(value.into()),
        Err(error) => {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + text
                .bytes()
                .take(start)
                .filter(|byte| *byte == b'\n')
                .count();
            Err(SyntaxError::Parser(format!(
                "{} at line {line}",
                error.message()
            )))
        }
    }
}

fn parse_json(text: &str) -> Result<Value, SyntaxError> {
    match serde_json::from_str::<serde_json::Value>(text) {
        Ok(value) => Ok(value.into()),
        Err(error) => Err(SyntaxError::Parser(error.to_string())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_has_three_languages() {
        for page in [
            "---\nslug: tea\n---\n# A\n",
            "---\r\nSlug: 'tea'\r\n---\r\n",
            "+++\r\ndate = 2024-01-02\r\nslug = \"tea\"\r\n+++\r\n",
            "{\n  \"slug\": \"tea\"\n}\n\n# A {b}\n",
        ] {
            let found = parse_front_matter(page).unwrap();
            assert_eq!(found.get("slug").text(), Some("tea"), "{page}");
        }
        assert_eq!(parse_front_matter("# A\n\nslug: tea\n"), None);
    }

    #[test]
    fn an_overlay_merges_maps_and_replaces_lists() {
        let mut config = yaml::parse("a: {b: 1, c: 2}\nd: [1]").unwrap();
        config.overlay(yaml::parse("a: {c: 3}\nd: [2]").unwrap());
        assert_eq!(config, yaml::parse("a: {b: 1, c: 3}\nd: [2]").unwrap());
    }
}
