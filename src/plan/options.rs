//! The options of `set` and `run`.

use std::path::Path;
use std::time::Duration;

use super::PlanError;
use crate::diagnostic::suggestion::did_you_mean;
use crate::expect::{Mode, Rules};
use crate::settings::Settings;
use crate::settings::values::{self, Choice, ExitPolicy, ShellKind, Stream, System, ValueError};
use crate::syntax::SyntaxError;
use crate::syntax::prompt::Prompts;
use crate::syntax::words::{self, Word};

const BLOCK_OPTIONS: [&str; 12] = [
    "match",
    "exit",
    "timeout",
    "stream",
    "unordered",
    "raw",
    "tty",
    "prompt",
    "ellipsis",
    "retry",
    "requires",
    "os",
];
const DOCUMENT_OPTIONS: [&str; 7] = [
    "language", "workdir", "shell", "env", "bin-dir", "sandbox", "allow",
];

#[derive(Debug, Clone)]
pub struct Options {
    pub rules: Rules,
    pub exit: ExitPolicy,
    pub timeout: Duration,
    pub stream: Stream,
    pub tty: bool,
    pub retry: Option<Duration>,
    pub requires: Vec<String>,
    pub systems: Vec<System>,
}

fn list<T>(
    value: &str,
    parse: impl Fn(&str) -> Result<T, ValueError>,
) -> Result<Vec<T>, ValueError> {
    value.split(',').map(|item| parse(item.trim())).collect()
}

/// The words of all lines. A `#` comment ends with its line, and a quote may go on over several.
fn split_lines(text: &str) -> Result<Vec<Word>, SyntaxError> {
    let mut all = Vec::new();
    let mut open = String::new();
    for line in text.lines() {
        open.push_str(line);
        match words::split(&open, b"") {
            Ok(words) => {
                all.extend(words);
                open.clear();
            }
            Err(_) => open.push(' '),
        }
    }
    all.extend(words::split(&open, b"")?);
    Ok(all)
}

impl Options {
    pub fn new(settings: &Settings) -> Self {
        Self {
            rules: Rules {
                prompts: Prompts::new(&settings.prompts),
                ..Rules::new(settings.matching)
            },
            exit: settings.exit,
            timeout: settings.timeout,
            stream: Stream::Merged,
            tty: false,
            retry: None,
            requires: Vec::new(),
            systems: Vec::new(),
        }
    }

    /// For steps that readers do not see, and that the options for sessions are not meant for.
    pub fn for_scaffolding(&self) -> Self {
        let rules = Rules {
            ellipsis: self.rules.ellipsis.clone(),
            ..Rules::new(Mode::Exact)
        };
        Self {
            rules,
            exit: ExitPolicy::Code(0),
            stream: Stream::Merged,
            tty: false,
            retry: None,
            ..self.clone()
        }
    }

    /// Applies the words of a directive. Only `set` has `document`: the settings, and the document's directory.
    pub fn apply(
        &mut self,
        text: &str,
        mut document: Option<(&mut Settings, &Path)>,
    ) -> Vec<PlanError> {
        let words = match split_lines(text) {
            Ok(words) => words,
            Err(error) => return vec![error.into()],
        };
        let mut errors = Vec::new();
        let (mut prompts, mut languages) = (Vec::new(), Vec::new());
        for word in words.iter().map(Word::text) {
            let (name, value) = word
                .split_once('=')
                .map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
            let name = name.to_ascii_lowercase();
            let switch = || value.map_or(Ok(true), values::boolean);
            let value = value.unwrap_or_default();
            let result = match (name.as_str(), &mut document) {
                ("match", _) => Mode::parse(value).map(|it| self.rules.mode = it),
                ("exit", _) => values::exit(value).map(|it| self.exit = it),
                ("timeout", _) => values::duration(value).map(|it| self.timeout = it),
                ("stream", _) => Stream::parse(value).map(|it| self.stream = it),
                ("unordered", _) => switch().map(|it| self.rules.unordered = it),
                ("raw", _) => switch().map(|it| self.rules.raw = it),
                ("tty", _) => switch().map(|it| self.tty = it),
                ("prompt", _) => values::text(value).map(|it| prompts.push(it)),
                ("ellipsis", _) => {
                    values::text(value).map(|it| self.rules.ellipsis = Some(it.trim().to_owned()))
                }
                ("retry", _) => values::duration(value).map(|it| self.retry = Some(it)),
                ("requires", _) => list(value, values::command).map(|it| self.requires.extend(it)),
                ("os", _) => list(value, System::parse).map(|it| self.systems = it),
                ("language", Some(_)) => {
                    list(&value.to_lowercase(), values::text).map(|it| languages.extend(it))
                }
                ("workdir", Some((all, base))) => {
                    values::workdir(value, base).map(|it| all.workdir = Some(it))
                }
                ("shell", Some((all, _))) => ShellKind::parse(value).map(|it| all.shell = it),
                ("env", Some((all, _))) => values::variable(value).map(|it| all.env.push(it)),
                ("bin-dir", Some((all, base))) => {
                    values::bin_dir(value, base).map(|it| all.bin_dirs.push(it))
                }
                ("allow", Some((all, _))) => {
                    list(value, values::command_or_group).map(|it| all.allow.extend(it))
                }
                ("sandbox", Some((all, _))) if switch() != Ok(false) => {
                    switch().map(|_| all.sandbox = true)
                }
                (_, document) => {
                    errors.push(unusable(name, document.is_some()));
                    continue;
                }
            };
            errors.extend(result.err().map(|cause| PlanError::InvalidOption {
                name,
                value: value.to_owned(),
                cause,
            }));
        }
        if !prompts.is_empty() {
            self.rules.prompts = Prompts::new(&prompts);
        }
        if let Some((all, _)) = document.filter(|_| !languages.is_empty()) {
            all.languages = languages;
        }
        errors
    }
}

fn unusable(name: String, in_set: bool) -> PlanError {
    match name.as_str() {
        "sandbox" | "no-sandbox" if in_set => PlanError::SandboxOff,
        known if DOCUMENT_OPTIONS.contains(&known) => PlanError::OnlyInSet(name),
        _ => PlanError::UnknownOption {
            hint: did_you_mean(&name, BLOCK_OPTIONS.iter().chain(&DOCUMENT_OPTIONS)),
            name,
        },
    }
}
