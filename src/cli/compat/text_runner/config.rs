//! Text-Runner's command line and `text-runner.jsonc`.

use std::path::Path;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::cli::compat::flags;
use crate::diagnostic::Diagnostic;
use crate::os::text_file;
use crate::report::console;
use crate::settings::Assignment;

pub const FILE_NAME: &str = "text-runner.jsonc";
const COMMANDS: [&str; 9] = [
    "run", "static", "dynamic", "unused", "setup", "scaffold", "debug", "help", "version",
];
const FORMATS: [&str; 4] = ["detailed", "dot", "progress", "summary"];
/// Each flag with its key.
const SWITCHES: [(&str, &str); 4] = [
    ("system-tmp", "systemTmp"),
    ("empty-workspace", "emptyWorkspace"),
    ("online", "online"),
    ("show-skipped", "showSkipped"),
];
pub const DEBUG_SWITCHES: [&str; 5] = ["activities", "ast", "images", "links", "link-targets"];

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("`{key}` must be {expected}")]
    Type {
        key: &'static str,
        expected: &'static str,
    },
    #[error("`{key}` has a regular expression that cannot be used: {}", cause.to_string().lines().last().unwrap_or_default())]
    Regex {
        key: &'static str,
        cause: regex::Error,
    },
    #[error("unknown format `{0}`; the formats are {formats}", formats = FORMATS.join(", "))]
    Format(String),
    #[error("unknown flag `{word}`; did you mean `--{similar}`?")]
    Flag { word: String, similar: &'static str },
    #[error("the file is not a JSON object with `//` comments: {0}")]
    Json(serde_json::Error),
}

#[derive(Default)]
pub struct Arguments {
    pub command: String,
    pub operand: Option<String>,
    /// `--ts`, `--nested` and the switches of `debug`.
    pub switches: Vec<String>,
    pub own: Vec<Assignment>,
    config_file: Option<String>,
    overrides: Map<String, Value>,
}

impl Arguments {
    pub fn parse(arguments: Vec<String>) -> Result<Self, Diagnostic> {
        let (mut parsed, mut rest, mut words) =
            (Self::default(), arguments.into_iter(), Vec::new());
        while let Some(word) = rest.next() {
            let Some(flag) = word.strip_prefix("--").or(word.strip_prefix('-')) else {
                words.push(word);
                continue;
            };
            let (name, value) = flag
                .split_once('=')
                .map_or((flag, None), |(name, value)| (name, Some(value)));
            let switch = SWITCHES.iter().find(|(flag, key)| {
                [*flag, *key].contains(&name.strip_prefix("no-").unwrap_or(name))
            });
            match (name, value, switch) {
                (_, _, Some((_, key))) => drop(parsed.overrides.insert(
                    (*key).into(),
                    (!name.starts_with("no-") && value != Some("false")).into(),
                )),
                ("help" | "h", ..) => words.insert(0, "help".into()),
                ("version", ..) => words.insert(0, "version".into()),
                ("config", Some(file), _) => parsed.config_file = Some(file.into()),
                ("format" | "workspace", Some(value), _) => {
                    drop(parsed.overrides.insert(name.into(), value.into()))
                }
                ("exclude", Some(value), _) => parsed
                    .overrides
                    .entry(name)
                    .or_insert(json!([]))
                    .as_array_mut()
                    .into_iter()
                    .for_each(|list| list.push(value.into())),
                ("config" | "format" | "workspace" | "exclude", None, _) => {
                    console::warn(&format!("{word} is ignored; its value goes after `=`"))
                }
                _ if ["ts", "nested"].contains(&name) || DEBUG_SWITCHES.contains(&name) => {
                    parsed.switches.push(name.into())
                }
                _ => match (
                    flags::assignment(name, value, &mut rest),
                    flags::similar(name),
                ) {
                    (Some(assignment), _) => parsed.own.push(assignment?),
                    // Ignoring a misspelled --sandbox would run the real commands.
                    (None, Some(similar)) => {
                        return Err(Diagnostic::new(ConfigError::Flag {
                            word: word.clone(),
                            similar,
                        }));
                    }
                    (None, None) => console::warn(&format!("the unknown flag {word} is ignored")),
                },
            }
        }
        let mut words = words.into_iter().peekable();
        parsed.command = words
            .next_if(|first| COMMANDS.contains(&first.as_str()))
            .unwrap_or("run".into());
        parsed.operand = words.next();
        words.filter(|_| parsed.command != "help").for_each(|word| {
            console::warn(&format!("only one path is used, so {word} is ignored"))
        });
        Ok(parsed)
    }

    pub fn has(&self, switch: &str) -> bool {
        self.switches.iter().any(|it| it == switch)
    }
}

pub struct Publication {
    pub local_path: String,
    pub public_path: String,
    /// With its dot, or nothing.
    pub public_extension: String,
}

pub struct Config {
    pub files: String,
    pub exclude: Vec<Regex>,
    pub format: String,
    pub region_marker: String,
    pub workspace: String,
    pub system_tmp: bool,
    pub empty_workspace: bool,
    pub online: bool,
    pub show_skipped: bool,
    pub ignore_link_targets: Vec<Regex>,
    pub default_file: String,
    pub publications: Vec<Publication>,
    /// All of it, for JavaScript actions.
    pub values: Map<String, Value>,
}

/// Line breaks stay, so that the parser's line numbers hold.
fn without_comments(text: &str) -> String {
    let pattern = Regex::new(r#"("(?:[^"\\\n]|\\.)*")|//.*"#).ok();
    pattern.map_or_else(
        || text.to_owned(),
        |pattern| pattern.replace_all(text, "$1").into_owned(),
    )
}

fn read(path: &Path) -> Result<Map<String, Value>, Diagnostic> {
    let text = text_file::read(path).map_err(|error| error.diagnostic())?;
    serde_json::from_str(&without_comments(text_file::without_bom(&text)))
        .map_err(|error| Diagnostic::at(path, error.line().max(1), ConfigError::Json(error)))
}

impl Config {
    pub fn load(arguments: &Arguments) -> Result<Self, Diagnostic> {
        let defaults = json!({
            "files": "**/*.md", "exclude": [], "format": "detailed", "regionMarker": "type", "workspace": "tmp",
            "systemTmp": false, "emptyWorkspace": true, "online": false, "showSkipped": false,
            "ignoreLinkTargets": [], "defaultFile": "", "publications": [],
        });
        let mut values = defaults.as_object().cloned().unwrap_or_default();
        match &arguments.config_file {
            _ if arguments.has("nested") => values.extend([
                ("workspace".into(), ".".into()),
                ("emptyWorkspace".into(), false.into()),
            ]),
            Some(file) => values.extend(
                read(file.as_ref())?
                    .into_iter()
                    .filter(|(_, value)| !value.is_null()),
            ),
            None if Path::new(FILE_NAME).exists() => values.extend(
                read(FILE_NAME.as_ref())?
                    .into_iter()
                    .filter(|(_, value)| !value.is_null()),
            ),
            None if Path::new("text-run.yml").exists() => console::warn(&format!(
                "text-run.yml is not read; move its settings to {FILE_NAME}"
            )),
            None => {}
        }
        values.extend(arguments.overrides.clone());
        values.extend(
            arguments
                .operand
                .as_ref()
                .map(|path| ("files".to_owned(), path.as_str().into())),
        );
        Self::checked(values).map_err(Diagnostic::new)
    }

    fn checked(mut values: Map<String, Value>) -> Result<Self, ConfigError> {
        let wrong = |key, expected| ConfigError::Type { key, expected };
        let text = |key| {
            values[key]
                .as_str()
                .map(str::to_owned)
                .ok_or(wrong(key, "a string"))
        };
        let switch = |key| values[key].as_bool().ok_or(wrong(key, "true or false"));
        let list = |key: &str| {
            values[key]
                .as_array()
                .cloned()
                .unwrap_or_else(|| vec![values[key].clone()])
        };
        let patterns = |key| {
            let compile = |it: &Value| {
                Regex::new(
                    it.as_str()
                        .ok_or(wrong(key, "a string or a list of them"))?,
                )
                .map_err(|cause| ConfigError::Regex { key, cause })
            };
            list(key)
                .iter()
                .filter(|it| *it != "")
                .map(compile)
                .collect::<Result<Vec<_>, _>>()
        };
        let publication = |entry: &Value| {
            let path = |key: &str| {
                Some(format!(
                    "/{}",
                    entry[key]
                        .as_str()?
                        .trim_start_matches("./")
                        .trim_start_matches('/')
                ))
            };
            let extension = entry["publicExtension"]
                .as_str()
                .unwrap_or_default()
                .trim_start_matches('.');
            let public_extension = if extension.is_empty() {
                String::new()
            } else {
                format!(".{extension}")
            };
            Some(Publication {
                local_path: path("localPath")?,
                public_path: path("publicPath")?,
                public_extension,
            })
        };
        let publications = list("publications")
            .iter()
            .map(publication)
            .collect::<Option<_>>();
        let format = text("format")?;
        let config = Self {
            files: text("files")?,
            exclude: patterns("exclude")?,
            format: FORMATS
                .contains(&format.as_str())
                .then(|| format.clone())
                .ok_or(ConfigError::Format(format))?,
            region_marker: text("regionMarker")?,
            workspace: text("workspace")?,
            system_tmp: switch("systemTmp")?,
            empty_workspace: switch("emptyWorkspace")?,
            online: switch("online")?,
            show_skipped: switch("showSkipped")?,
            ignore_link_targets: patterns("ignoreLinkTargets")?,
            default_file: text("defaultFile")?,
            publications: publications.ok_or(wrong(
                "publications",
                "a list of objects with localPath and publicPath",
            ))?,
            values: Map::new(),
        };
        values.remove("format");
        Ok(Self { values, ..config })
    }
}
