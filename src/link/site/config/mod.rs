//! A generator's config or a page's front matter, in whichever language, as one kind of tree.
//!
//! Only literal values are read. Nothing is executed, and what would need that is `Computed`.

mod script;
mod value;
mod yaml;

use std::path::{Path, PathBuf};

pub(super) use script::Script;
pub(super) use value::{SyntaxError, Value};

use crate::document::content_start;
use crate::link::files::{Files, read_text};
use crate::link::verdict::Cause;
use crate::os::path::normalized;

/// Reads a TOML, JSON or YAML file of settings, by its extension.
pub(super) fn read(path: &Path) -> Result<Value, Cause> {
    let text = read_text(path)?;
    let value = match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") => parse_toml(&text),
        Some("json") => parse_json(&text),
        _ => yaml::parse(&text),
    };
    match value.map_err(|error| Cause::unreadable(path, error))? {
        Value::Unset => Ok(Value::map(Vec::new())),
        map @ Value::Map { .. } => Ok(map),
        _ => Err(Cause::unreadable(path, SyntaxError::NotAMap)),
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

/// The folder that a setting names, from the folder of the config.
pub(super) fn folder_setting(folder: &Path, setting: &Value, default: &str) -> PathBuf {
    normalized(&folder.join(setting.text().unwrap_or(default)))
}

/// The first of `names` that is in `folder`.
pub(super) fn first_present(folder: &Path, names: &[&str], files: &mut Files) -> Option<PathBuf> {
    let listing = files.listing(folder);
    let name = names.iter().find(|name| listing.contains(name))?;
    Some(folder.join(name))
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
