//! The options of `set` and `run`.

use std::path::Path;
use std::time::Duration;

use globset::GlobMatcher;

use super::PlanError;
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::Directive;
use crate::expect::{Mode, Rules, Tolerances};
use crate::settings::Settings;
use crate::settings::values::{
    self, Choice, ExitPolicy, PathChanges, ShellKind, Stream, System, Tolerated, ValueError,
};
use crate::syntax::SyntaxError;
use crate::syntax::prompt::Prompts;
use crate::syntax::words::{self, Word};

const BLOCK_OPTIONS: &[&str] = &[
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
    "comment",
    "output-language",
    "skip-command",
    "tolerate",
    "replace",
];
const DOCUMENT_OPTIONS: &[&str] = &[
    "language",
    "workdir",
    "shell",
    "env",
    "bin-dir",
    "sandbox",
    "allow",
    "strict",
    "page-files",
    "path-changes",
    "cases",
];

/// How the commands of one block run and are judged.
#[derive(Debug, Clone)]
pub(crate) struct Options {
    pub rules: Rules,
    pub exit: ExitPolicy,
    pub timeout: Duration,
    pub stream: Stream,
    pub tty: bool,
    pub retry: Option<Duration>,
    pub requires: Vec<String>,
    pub systems: Vec<System>,
    pub(super) output_languages: Vec<String>,
    comments: Vec<String>,
    prompts: Vec<String>,
    skip_commands: Vec<GlobMatcher>,
    tolerated: Vec<Tolerated>,
}

/// One word of a directive: `NAME` or `NAME=VALUE`.
struct Assignment {
    name: String,
    value: Option<String>,
}

impl Options {
    pub(crate) fn new(settings: &Settings) -> Self {
        let mut options = Self {
            rules: Rules::new(settings.matching),
            exit: settings.exit,
            timeout: settings.timeout,
            stream: Stream::Merged,
            tty: settings.tty,
            retry: None,
            requires: Vec::new(),
            systems: Vec::new(),
            output_languages: settings.output_languages.clone(),
            comments: settings.comments.clone(),
            prompts: settings.prompts.clone(),
            skip_commands: settings.skip_commands.clone(),
            tolerated: settings.tolerances.clone(),
        };
        options.rules.ellipsis = settings.ellipsis.clone();
        options.rules.replacements = settings.replacements.iter().cloned().collect();
        options.refresh_prompts();
        options
    }

    fn refresh_prompts(&mut self) {
        self.rules.prompts = Prompts::new(&self.prompts).with_comment_marks(&self.comments);
    }

    /// For steps that readers do not see, and that the options for sessions are not meant for.
    pub(crate) fn for_scaffolding(&self) -> Self {
        let mut rules = Rules::new(Mode::Exact);
        rules.ellipsis = self.rules.ellipsis.clone();
        rules.replacements = self.rules.replacements.clone();
        Self {
            rules,
            exit: ExitPolicy::Code(0),
            stream: Stream::Merged,
            tty: false,
            retry: None,
            ..self.clone()
        }
    }

    pub(crate) fn is_conditional(&self) -> bool {
        !self.systems.is_empty() || !self.requires.is_empty()
    }

    /// What is tolerated in the output of `command`. The rules themselves tolerate nothing.
    pub(crate) fn tolerances_for(&self, command: &str) -> Tolerances {
        let holds = |one: &&Tolerated| {
            one.commands
                .as_ref()
                .is_none_or(|glob| glob.is_match(command.trim()))
        };
        self.tolerated
            .iter()
            .filter(holds)
            .flat_map(|one| one.kinds.iter())
            .collect()
    }

    /// Why `--skip-command` leaves a command out, if it does.
    pub(super) fn reason_to_skip(&self, command: &str) -> Option<String> {
        let matcher = self
            .skip_commands
            .iter()
            .find(|matcher| matcher.is_match(command.trim()))?;
        let glob = words::quote(matcher.glob().glob().as_bytes());
        Some(format!("it matches --skip-command {glob}"))
    }

    pub(super) fn apply_run(&mut self, directive: &Directive) -> Vec<PlanError> {
        self.apply(directive, |option| {
            Err(PlanError::OnlyInSet(option.name.clone()))
        })
    }

    /// Relative paths start at `directory`, which is the document's.
    pub(super) fn apply_set(
        &mut self,
        directive: &Directive,
        settings: &mut Settings,
        directory: &Path,
    ) -> Vec<PlanError> {
        let earlier_languages = std::mem::take(&mut settings.languages);
        let errors = self.apply(directive, |option| {
            if option.name == "sandbox" && option.switch() == Ok(false) {
                return Err(PlanError::SandboxOff);
            }
            set_for_document(option, settings, directory).map_err(|cause| option.invalid(cause))
        });
        if settings.languages.is_empty() {
            settings.languages = earlier_languages;
        }
        errors
    }

    fn apply(
        &mut self,
        directive: &Directive,
        mut apply_to_document: impl FnMut(&Assignment) -> Result<(), PlanError>,
    ) -> Vec<PlanError> {
        let options = match assignments(directive) {
            Ok(options) => options,
            Err(error) => return vec![error.into()],
        };
        // These lists are replaced as a whole. The others add up.
        if options.iter().any(|option| option.name == "prompt") {
            self.prompts.clear();
        }
        if options
            .iter()
            .any(|option| option.name == "output-language")
        {
            self.output_languages.clear();
        }
        let mut errors = Vec::new();
        for option in &options {
            let name = option.name.as_str();
            let result = if BLOCK_OPTIONS.contains(&name) {
                self.set(option).map_err(|cause| option.invalid(cause))
            } else if DOCUMENT_OPTIONS.contains(&name) {
                apply_to_document(option)
            } else if name == "no-sandbox" {
                Err(PlanError::SandboxOff)
            } else {
                Err(PlanError::UnknownOption {
                    name: name.to_owned(),
                    hint: did_you_mean(name, BLOCK_OPTIONS.iter().chain(DOCUMENT_OPTIONS)),
                })
            };
            if let Err(error) = result {
                errors.push(error);
            }
        }
        self.refresh_prompts();
        errors
    }

    fn set(&mut self, option: &Assignment) -> Result<(), ValueError> {
        let value = option.text();
        match option.name.as_str() {
            "match" => self.rules.mode = Mode::parse(value)?,
            "exit" => self.exit = values::exit(value)?,
            "timeout" => self.timeout = values::duration(value)?,
            "stream" => self.stream = Stream::parse(value)?,
            "unordered" => self.rules.unordered = option.switch()?,
            "raw" => self.rules.raw = option.switch()?,
            "tty" => self.tty = option.switch()?,
            "prompt" => self.prompts.push(values::text(value)?),
            "ellipsis" => self.rules.ellipsis = Some(values::mark(value)?),
            "retry" => self.retry = Some(values::duration(value)?),
            "requires" => self.requires.extend(option.list(values::command)?),
            "os" => self.systems = option.list(System::parse)?,
            "tolerate" => self.tolerated.extend(values::tolerated(value)?),
            "replace" => self.rules.replacements.push(values::replacement(value)?),
            "comment" => self.comments.push(values::mark(value)?),
            "output-language" => self.output_languages.extend(option.list(values::language)?),
            "skip-command" => self.skip_commands.push(values::command_glob(value)?),
            _ => {}
        }
        Ok(())
    }
}

fn set_for_document(
    option: &Assignment,
    settings: &mut Settings,
    directory: &Path,
) -> Result<(), ValueError> {
    let value = option.text();
    match option.name.as_str() {
        "language" => settings.languages.extend(option.list(values::language)?),
        "workdir" => {
            // A document can only tighten.
            settings.isolation.had_copy |= settings.workdir == Some(values::Workdir::Copy);
            settings.workdir = Some(values::workdir(value, directory)?);
        }
        "shell" => {
            settings.shell = ShellKind::parse(value)?;
            settings.shell_was_chosen = true;
        }
        "env" => settings.env.push(values::variable(value)?),
        "bin-dir" => settings.bin_dirs.push(values::bin_dir(value, directory)?),
        "sandbox" => settings.sandbox = option.switch()?,
        "allow" => settings
            .allow
            .extend(option.list(values::command_or_group)?),
        "strict" => settings.strict = option.switch()?,
        "page-files" => settings.page_files.extend(option.list(values::page_files)?),
        "path-changes" => settings.path_changes = PathChanges::parse(value)?,
        "cases" => settings.cases = Some(values::heading_level(value)?),
        _ => {}
    }
    Ok(())
}

impl Assignment {
    fn of(word: &Word) -> Self {
        let text = word.text();
        let (name, value) = match text.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None => (text.as_str(), None),
        };
        Self {
            name: name.to_ascii_lowercase(),
            value,
        }
    }

    fn text(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    /// A bare name turns a switch on.
    fn switch(&self) -> Result<bool, ValueError> {
        self.value.as_deref().map_or(Ok(true), values::boolean)
    }

    fn list<T>(&self, parse: fn(&str) -> Result<T, ValueError>) -> Result<Vec<T>, ValueError> {
        let items = self.text().split(',');
        items.map(|item| parse(item.trim())).collect()
    }

    fn invalid(&self, cause: ValueError) -> PlanError {
        PlanError::InvalidOption {
            name: self.name.clone(),
            value: self.text().to_owned(),
            cause,
        }
    }
}

/// The words of all lines. A `#` comment ends with its line, and a quote may go on over several.
fn assignments(directive: &Directive) -> Result<Vec<Assignment>, SyntaxError> {
    let mut all = Vec::new();
    let mut unfinished = String::new();
    for line in directive.words.lines().chain(directive.body.text.lines()) {
        unfinished.push_str(line);
        match words::split(&unfinished, b"") {
            Ok(words) => {
                all.extend(words.iter().map(Assignment::of));
                unfinished.clear();
            }
            Err(_) => unfinished.push(' '),
        }
    }
    words::split(&unfinished, b"")?;
    Ok(all)
}
