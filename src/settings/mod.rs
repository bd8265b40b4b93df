//! What a run was asked to do, from flags, the environment and the rc file.

mod rc;
mod setting;
pub mod table;
pub mod values;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use rc::{
    FILE_NAME as RC_FILE_NAME, find as find_rc, parse as parse_rc, read as read_rc, repository_root,
};
use table::{Repeat, SETTINGS, Setting};
use values::{
    BinDir, Color, Exclude, ExitPolicy, Format, GuardMode, PageFiles, PathChanges, Shard,
    ShellKind, SiteName, Syntax, ValueError, Workdir,
};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::{did_you_mean, nearest};
use crate::expect::{Mode, Replacement, Tolerance};

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub languages: Vec<String>,
    pub run_code_fences: bool,
    pub run_code_blocks: bool,
    pub scripts: bool,
    pub skip_invalid: bool,
    pub skip_commands: Vec<globset::GlobMatcher>,
    pub includes: Vec<Exclude>,
    pub excludes: Vec<Exclude>,
    /// Nothing, to read each document by its extension.
    pub syntax: Option<Syntax>,
    pub cram_indent: usize,
    /// The level of the headings that start cases.
    pub cases: Option<u8>,
    pub filter: Option<String>,
    pub failed: bool,
    pub allow_empty: bool,
    pub prompts: Vec<String>,
    pub comments: Vec<String>,
    pub output_languages: Vec<String>,
    pub matching: Mode,
    pub ellipsis: Option<String>,
    pub tolerances: Vec<Tolerance>,
    pub replacements: Vec<Replacement>,
    pub page_files: Vec<PageFiles>,
    pub strict: bool,
    pub exit: ExitPolicy,
    pub shell: ShellKind,
    /// Otherwise a cram test has its own default.
    pub shell_was_chosen: bool,
    pub chain: bool,
    pub tty: bool,
    pub env: Vec<(String, String)>,
    pub clean_env: bool,
    pub keep_env: Vec<String>,
    /// The last comes first on PATH.
    pub bin_dirs: Vec<BinDir>,
    pub timeout: Duration,
    pub keep_going: bool,
    pub fail_fast: bool,
    pub workdir: Option<Workdir>,
    pub jobs: Option<usize>,
    pub parallel: bool,
    pub shard: Option<Shard>,
    pub setup: Vec<PathBuf>,
    pub teardown: Vec<PathBuf>,
    pub sandbox: bool,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub guard: GuardMode,
    pub audit: bool,
    pub path_changes: PathChanges,
    pub isolate_net: bool,
    pub isolate_fs: bool,
    pub isolate_write: Vec<PathBuf>,
    pub mocks: Vec<PathBuf>,
    pub record: Vec<String>,
    pub links: bool,
    pub online: bool,
    pub site: SiteName,
    pub ignored_links: Vec<globset::Glob>,
    pub update: bool,
    pub update_status: bool,
    pub review: bool,
    pub baseline: Option<PathBuf>,
    pub write_baseline: bool,
    pub watch: bool,
    pub debug_shell: bool,
    pub verbose: bool,
    pub format: Format,
    pub reports: Vec<(Format, PathBuf)>,
    pub color: Color,
}

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("invalid value `{value}` for {name}: {cause}")]
    Invalid {
        name: String,
        value: String,
        cause: ValueError,
    },
    #[error("unknown setting `{key}`{hint}")]
    Unknown { key: String, hint: String },
    #[error("`{key}` cannot be a setting; pass `--{flag}` on the command line")]
    CommandLineOnly { key: String, flag: &'static str },
    #[error("expected `KEY=value`")]
    NotAnAssignment,
    #[error("the value's opening quote has no closing one at the end")]
    OpenQuote,
}

/// Where a value came from, in rising precedence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Rc { file: PathBuf, line: usize },
    Environment,
    Flag,
}

impl Origin {
    fn diagnostic(&self, error: SettingError) -> Diagnostic {
        match self {
            Self::Rc { file, line } => Diagnostic::at(file, *line, error),
            _ => Diagnostic::new(error),
        }
    }
}

#[derive(Clone)]
pub struct Assignment {
    pub setting: &'static Setting,
    pub value: String,
    pub origin: Origin,
}

fn by_key(key: &str) -> Result<&'static Setting, SettingError> {
    match SETTINGS
        .iter()
        .find(|setting| setting.key().eq_ignore_ascii_case(key))
    {
        Some(setting) if setting.command_line_only => Err(SettingError::CommandLineOnly {
            key: key.to_owned(),
            flag: setting.name,
        }),
        Some(setting) => Ok(setting),
        None => {
            let name = key.strip_prefix(table::KEY_PREFIX).unwrap_or(key);
            let found = nearest(
                &name.replace('_', "-"),
                SETTINGS.iter().map(|setting| setting.name),
            );
            let hint = found.map(|name| did_you_mean(&table::key_of(name), [table::key_of(name)]));
            Err(SettingError::Unknown {
                key: key.to_owned(),
                hint: hint.unwrap_or_default(),
            })
        }
    }
}

/// The `SHIMDOC_` variables of the environment.
pub fn read_environment(errors: &mut Vec<Diagnostic>) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    for (key, value) in std::env::vars_os() {
        let Some(key) = key
            .to_str()
            .filter(|key| key.starts_with(table::KEY_PREFIX) && !value.is_empty())
        else {
            continue;
        };
        match by_key(key) {
            Ok(setting) => {
                assignments.extend(value.to_string_lossy().lines().map(|line| Assignment {
                    setting,
                    value: line.to_owned(),
                    origin: Origin::Environment,
                }))
            }
            // Others use the prefix too, as in SHIMDOC_VERSION, so only a likely slip is an error.
            Err(SettingError::Unknown { hint, .. }) if hint.is_empty() => {}
            Err(error) => errors.push(Diagnostic::new(error)),
        }
    }
    assignments
}

impl Settings {
    pub fn defaults() -> Self {
        let mut settings = Self::default();
        for setting in SETTINGS {
            if let Some(default) = setting.default {
                let _ = (setting.apply)(&mut settings, default, Path::new(""));
            }
        }
        settings.shell_was_chosen = false;
        settings
    }

    /// Applies `assignments`, which come in rising precedence. Relative paths start at `directory` or at the rc file.
    pub fn assign(
        &mut self,
        assignments: &[Assignment],
        directory: &Path,
        errors: &mut Vec<Diagnostic>,
    ) {
        for Assignment {
            setting,
            value,
            origin,
        } in assignments
        {
            let last = assignments
                .iter()
                .rfind(|other| other.setting.name == setting.name);
            let is_outranked = last.is_some_and(|last| {
                std::mem::discriminant(&last.origin) != std::mem::discriminant(origin)
            });
            // A list that is replaced is still checked.
            let mut discarded = Self::default();
            let target = if is_outranked && setting.repeat == Repeat::Replaces {
                &mut discarded
            } else {
                &mut *self
            };
            let base = match origin {
                Origin::Rc { file, .. } => directory.join(file.parent().unwrap_or(file)),
                _ => directory.to_owned(),
            };
            for item in setting.items(value, *origin == Origin::Flag) {
                if let Err(cause) = (setting.apply)(target, item, &base) {
                    let name = if *origin == Origin::Flag {
                        format!("--{}", setting.name)
                    } else {
                        setting.key()
                    };
                    errors.push(origin.diagnostic(SettingError::Invalid {
                        name,
                        value: item.to_owned(),
                        cause,
                    }));
                }
            }
        }
        let flagged = |name: &str| {
            assignments
                .iter()
                .any(|it| it.origin == Origin::Flag && it.setting.name == name)
        };
        if (flagged("sandbox-allow") || flagged("sandbox-deny")) && !flagged("sandbox") {
            self.sandbox = true;
        }
        self.update |= self.update_status || self.review;
    }

    /// Whether a flag or setting selects any block.
    pub fn has_selection(&self) -> bool {
        !self.languages.is_empty() || self.run_code_fences || self.run_code_blocks
    }

    pub fn has_stubs(&self) -> bool {
        self.sandbox || self.audit
    }
}
