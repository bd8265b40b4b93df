//! `text-runner.jsonc`, with the defaults below it and the flags on top.
//!
//! The values stay JSON until they are checked, because JavaScript actions get all of them, unknown
//! keys included.

use std::path::Path;

use regex::Regex;
use serde_json::{Map, Value};

use super::arguments::Arguments;
use crate::diagnostic::Diagnostic;
use crate::link::{Publication, TextRunnerRules};
use crate::os::text_file;
use crate::report::console;

pub(super) const FILE_NAME: &str = "text-runner.jsonc";
const OLD_FILE_NAME: &str = "text-run.yml";

/// What `setup` writes, and what applies where a file says nothing.
pub(super) const DEFAULTS: &str = r#"{
  // The documents: one glob, file or directory.
  "files": "**/*.md",
  // Regular expressions for paths to leave out.
  "exclude": [],
  // detailed, dot, progress or summary.
  "format": "detailed",
  // The attribute that marks a region.
  "regionMarker": "type",
  // Where regions run, and whether it is emptied first. With systemTmp it is a throwaway directory.
  "workspace": "tmp",
  "emptyWorkspace": true,
  "systemTmp": false,
  // Whether to fetch external links, and to list the checks that were skipped.
  "online": false,
  "showSkipped": false,
  // Regular expressions for links to leave unchecked.
  "ignoreLinkTargets": [],
  // The file that a link to a directory means, such as "index.md".
  "defaultFile": "",
  // Site addresses of the sources, such as {"localPath": "/content", "publicPath": "/",
  // "publicExtension": ""}.
  "publications": []
}
"#;

type Values = Map<String, Value>;

#[derive(Debug, thiserror::Error)]
enum ConfigError {
    #[error("`{key}` must be {expected}")]
    Type {
        key: &'static str,
        expected: &'static str,
    },
    #[error(
        "`{key}` has a regular expression that cannot be used: {}",
        last_line(cause)
    )]
    Regex {
        key: &'static str,
        cause: regex::Error,
    },
    #[error("unknown format `{0}`; the formats are detailed, dot, progress, summary")]
    Format(String),
    #[error("the file is not a JSON object with `//` comments: {0}")]
    Json(serde_json::Error),
}

/// The lines before it draw the expression.
fn last_line(error: &regex::Error) -> String {
    error
        .to_string()
        .lines()
        .last()
        .unwrap_or_default()
        .to_owned()
}

/// How steps that pass are shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Detailed,
    Dot,
    Silent,
}

pub(super) struct Config {
    pub(super) files: String,
    pub(super) exclude: Vec<Regex>,
    pub(super) format: Format,
    pub(super) region_marker: String,
    pub(super) workspace: String,
    pub(super) system_tmp: bool,
    pub(super) empty_workspace: bool,
    pub(super) online: bool,
    pub(super) show_skipped: bool,
    pub(super) links: TextRunnerRules,
    /// All of it, for JavaScript actions.
    pub(super) values: Values,
}

impl Config {
    pub(super) fn load(arguments: &Arguments) -> Result<Self, Diagnostic> {
        let mut values = parse(DEFAULTS).map_err(Diagnostic::new)?;
        if arguments.is_nested {
            values.insert("workspace".to_owned(), ".".into());
            values.insert("emptyWorkspace".to_owned(), false.into());
        } else if let Some(file) = &arguments.config_file {
            values.extend(read(Path::new(file))?);
        } else if Path::new(FILE_NAME).exists() {
            values.extend(read(Path::new(FILE_NAME))?);
        } else if Path::new(OLD_FILE_NAME).exists() {
            console::warn(&format!(
                "{OLD_FILE_NAME} is not read; move its settings to {FILE_NAME}"
            ));
        }
        values.extend(arguments.overrides.clone());
        if let Some(path) = &arguments.operand {
            values.insert("files".to_owned(), path.as_str().into());
        }
        Self::checked(values).map_err(Diagnostic::new)
    }

    fn checked(mut values: Values) -> Result<Self, ConfigError> {
        let format = match text(&values, "format")?.as_str() {
            "detailed" => Format::Detailed,
            "dot" => Format::Dot,
            "progress" | "summary" => Format::Silent,
            other => return Err(ConfigError::Format(other.to_owned())),
        };
        values.remove("format");
        Ok(Self {
            files: text(&values, "files")?,
            exclude: patterns(&values, "exclude")?,
            format,
            region_marker: text(&values, "regionMarker")?,
            workspace: text(&values, "workspace")?,
            system_tmp: switch(&values, "systemTmp")?,
            empty_workspace: switch(&values, "emptyWorkspace")?,
            online: switch(&values, "online")?,
            show_skipped: switch(&values, "showSkipped")?,
            links: TextRunnerRules {
                ignored: patterns(&values, "ignoreLinkTargets")?,
                default_file: text(&values, "defaultFile")?,
                publications: publications(&values)?,
            },
            values,
        })
    }
}

/// Line breaks stay, so that the parser's line numbers hold.
fn without_comments(text: &str) -> String {
    match Regex::new(r#"("(?:[^"\\\n]|\\.)*")|//.*"#) {
        Ok(string_or_comment) => string_or_comment.replace_all(text, "$1").into_owned(),
        Err(_) => text.to_owned(),
    }
}

/// A key whose value is `null` counts as missing.
fn parse(text: &str) -> serde_json::Result<Values> {
    let mut values: Values = serde_json::from_str(&without_comments(text))?;
    values.retain(|_, value| !value.is_null());
    Ok(values)
}

fn read(path: &Path) -> Result<Values, Diagnostic> {
    let text = text_file::read(path).map_err(|error| error.diagnostic())?;
    parse(text_file::without_bom(&text))
        .map_err(|error| Diagnostic::at(path, error.line().max(1), ConfigError::Json(error)))
}

fn text(values: &Values, key: &'static str) -> Result<String, ConfigError> {
    let expected = "a string";
    let text = values.get(key).and_then(Value::as_str);
    text.map(str::to_owned)
        .ok_or(ConfigError::Type { key, expected })
}

fn switch(values: &Values, key: &'static str) -> Result<bool, ConfigError> {
    let expected = "true or false";
    values
        .get(key)
        .and_then(Value::as_bool)
        .ok_or(ConfigError::Type { key, expected })
}

/// One value stands for a list of it.
fn list<'a>(values: &'a Values, key: &str) -> &'a [Value] {
    match values.get(key) {
        Some(Value::Array(items)) => items,
        Some(item) => std::slice::from_ref(item),
        None => &[],
    }
}

fn patterns(values: &Values, key: &'static str) -> Result<Vec<Regex>, ConfigError> {
    let expected = "a string or a list of them";
    let mut patterns = Vec::new();
    for item in list(values, key) {
        let text = item.as_str().ok_or(ConfigError::Type { key, expected })?;
        if !text.is_empty() {
            patterns.push(Regex::new(text).map_err(|cause| ConfigError::Regex { key, cause })?);
        }
    }
    Ok(patterns)
}

fn publications(values: &Values) -> Result<Vec<Publication>, ConfigError> {
    let key = "publications";
    let expected = "a list of objects with localPath and publicPath";
    let publications: Option<_> = list(values, key).iter().map(publication).collect();
    publications.ok_or(ConfigError::Type { key, expected })
}

fn publication(entry: &Value) -> Option<Publication> {
    let rooted = |path: &str| format!("/{}", path.trim_start_matches("./").trim_start_matches('/'));
    let extension = entry["publicExtension"].as_str().unwrap_or_default();
    let public_extension = match extension.trim_start_matches('.') {
        "" => String::new(),
        bare => format!(".{bare}"),
    };
    Some(Publication {
        local_path: rooted(entry["localPath"].as_str()?),
        public_path: rooted(entry["publicPath"].as_str()?),
        public_extension,
    })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn a_comment_cannot_start_inside_a_string() {
        let values = parse("{\"a\": \"http://x\", // note\n\"b\": null}").unwrap();
        assert_eq!(values["a"], "http://x");
        assert_eq!(values.len(), 1);
    }
}
