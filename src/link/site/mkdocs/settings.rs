//! `mkdocs.yml`, with its plugins and Markdown extensions.

use std::path::Path;

use crate::link::site::config::{self, SyntaxError, Value};
use crate::link::site::model::beside;
use crate::link::verdict::Cause;

const INHERITED_CONFIGS: usize = 16;

pub(super) fn plugin<'a>(config: &'a Value, name: &str) -> Option<&'a Value> {
    named(config.get("plugins"), name)
}

pub(super) fn extension<'a>(config: &'a Value, name: &str) -> Option<&'a Value> {
    named(config.get("markdown_extensions"), name)
}

/// Whether an extension is on that `extra` includes.
pub(super) fn has_extra(config: &Value, name: &str) -> bool {
    [name, "extra", "pymdownx.extra"]
        .iter()
        .any(|name| extension(config, name).is_some())
}

pub(super) fn read_with_inherited(path: &Path, depth: usize) -> Result<Value, Cause> {
    if depth == INHERITED_CONFIGS {
        return Err(Cause::unreadable(path, SyntaxError::InheritsItself));
    }
    let own = config::read(path)?;
    let Some(parent) = own.get("INHERIT").text() else {
        return Ok(own);
    };
    let mut config = read_with_inherited(&beside(path, parent), depth + 1)?;
    config.overlay(own);
    Ok(config)
}

/// The options of a plugin or an extension. They are listed as names, or as maps by name.
fn named<'a>(all: &'a Value, wanted: &str) -> Option<&'a Value> {
    let is_wanted = |name: &str| {
        name.trim_start_matches("markdown.extensions.")
            .trim_start_matches("material/")
            == wanted
    };
    for item in all.items().iter().chain([all]) {
        if item.text().is_some_and(is_wanted) {
            return Some(item);
        }
        if let Some((_, options)) = item.entries().iter().find(|(name, _)| is_wanted(name)) {
            return Some(options);
        }
    }
    None
}
