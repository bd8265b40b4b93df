//! One value for one setting, and where it came from: the rc file, the environment, a flag or a
//! directive.

pub(super) mod pasted;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pasted::Pasted;

use super::Settings;
use super::section::Section;
use super::table::{Given, KEY_PREFIX, Repeat, SETTINGS, Setting, key_of};
use super::values::ValueError;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::nearest;
use crate::os::path::normalized;
use crate::syntax::SyntaxError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum SettingError {
    #[error("invalid value `{value}` for {name}: {cause}")]
    Invalid {
        name: String,
        value: String,
        cause: ValueError,
    },
    /// It does not quote the value, which may be a secret that nothing knows of yet.
    #[error("{subject} {cause}")]
    Pasted { subject: String, cause: Pasted },
    #[error("the file has a merge conflict; resolve it")]
    Conflict,
    #[error("unknown setting `{key}`{hint}")]
    Unknown { key: String, hint: String },
    #[error("`{key}` cannot be a setting; pass `--{flag}` on the command line")]
    CommandLineOnly { key: String, flag: &'static str },
    #[error("unknown option `{name}`{hint}")]
    UnknownOption { name: String, hint: String },
    #[error("`{0}` holds for the whole run; give it as a flag, or at the top of .shimdocrc")]
    OfWholeRun(&'static str),
    #[error("the option `{0}` applies to a whole document; put it in a `set` directive")]
    OfWholeDocument(&'static str),
    #[error(
        "a document can only tighten the sandbox, so it cannot say `{0}`; put that in a section of .shimdocrc"
    )]
    Loosens(String),
    #[error(
        "`{0}` would hold only for this section, which has nothing to run; put it in a case, or above the first heading"
    )]
    OutsideCases(&'static str),
    #[error("this section matches no file, so its settings hold for no document")]
    IdleSection,
    #[error(transparent)]
    Syntax(SyntaxError),
    #[error("expected a section such as `[docs/*.md]`: {0}")]
    Section(String),
    #[error("expected `KEY=value`")]
    NotAnAssignment,
    #[error("the value's opening quote has no closing one at the end")]
    OpenQuote,
    #[error("text follows the value's closing quote; quote all of it, as in `'a,b'`")]
    AfterQuote,
}

impl SettingError {
    pub(super) fn in_value(name: &str, cause: Pasted) -> Self {
        let subject = format!("the value of {name}");
        Self::Pasted { subject, cause }
    }
}

/// Where a value came from, in rising precedence.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Origin {
    Rc {
        file: PathBuf,
        line: usize,
        section: Option<Section>,
    },
    Environment,
    Flag,
    Directive {
        line: usize,
    },
}

impl Origin {
    pub(super) fn diagnostic(&self, error: SettingError) -> Diagnostic {
        match self {
            Self::Rc { file, line, .. } => Diagnostic::at(file, *line, error),
            _ => Diagnostic::new(error),
        }
    }

    pub(super) fn section(&self) -> Option<&Section> {
        match self {
            Self::Rc { section, .. } => section.as_ref(),
            _ => None,
        }
    }

    /// Where its relative paths start, given the current directory or the document's.
    pub(super) fn base(&self, directory: &Path) -> PathBuf {
        match self {
            Self::Rc { file, .. } => normalized(&directory.join(file.parent().unwrap_or(file))),
            _ => directory.to_owned(),
        }
    }

    /// The items of a list add up within one source.
    fn is_same_source(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Rc { section, .. }, Self::Rc { section: other, .. }) => section == other,
            (Self::Directive { .. }, Self::Directive { .. }) => true,
            _ => self == other,
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Assignment {
    pub setting: &'static Setting,
    pub value: String,
    pub origin: Origin,
}

impl Assignment {
    pub(crate) fn flag(name: &str, value: &str) -> Option<Self> {
        Some(Self {
            setting: by_name(name)?,
            value: value.to_owned(),
            origin: Origin::Flag,
        })
    }

    fn apply(
        &self,
        settings: &mut Settings,
        directory: &Path,
        is_first: bool,
    ) -> Vec<SettingError> {
        let base = &self.origin.base(directory);
        let setting = self.setting;
        let (name, is_word) = match self.origin {
            Origin::Flag => (format!("--{}", setting.name), true),
            Origin::Directive { .. } => (format!("the option `{}`", setting.name), true),
            Origin::Rc { .. } | Origin::Environment => (setting.key(), false),
        };
        let items = setting.items(&self.value, is_word);
        let is_from_rc = matches!(self.origin, Origin::Rc { .. });
        if let Some(cause) = pasted::in_value(setting, &self.value, &items, base, is_from_rc) {
            return vec![SettingError::in_value(&name, cause)];
        }
        let replaces = match setting.repeat {
            Repeat::ReplacesOutsideDocuments => !matches!(self.origin, Origin::Directive { .. }),
            repeat => repeat == Repeat::Replaces,
        };
        let mut errors = Vec::new();
        for (index, text) in items.into_iter().enumerate() {
            let starts_list = replaces && is_first && index == 0;
            if let Err(cause) = (setting.apply)(
                settings,
                Given {
                    text,
                    base,
                    starts_list,
                },
            ) {
                errors.push(SettingError::Invalid {
                    name: name.clone(),
                    value: text.to_owned(),
                    cause,
                });
            }
        }
        errors
    }
}

pub(super) fn apply_all(
    all: &[&Assignment],
    settings: &mut Settings,
    directory: &Path,
) -> Vec<(Origin, SettingError)> {
    let mut sources: HashMap<&str, &Origin> = HashMap::new();
    let mut errors = Vec::new();
    for one in all {
        let earlier = sources.insert(one.setting.name, &one.origin);
        let is_first = !earlier.is_some_and(|earlier| earlier.is_same_source(&one.origin));
        let own = one.apply(settings, directory, is_first).into_iter();
        errors.extend(own.map(|error| (one.origin.clone(), error)));
    }
    errors
}

pub(crate) fn by_name(name: &str) -> Option<&'static Setting> {
    SETTINGS.iter().find(|setting| setting.name == name)
}

pub(super) fn by_key(key: &str) -> Result<&'static Setting, SettingError> {
    let found = SETTINGS
        .iter()
        .find(|setting| setting.key().eq_ignore_ascii_case(key));
    match found {
        Some(setting) if setting.command_line_only => Err(SettingError::CommandLineOnly {
            key: key.to_owned(),
            flag: setting.name,
        }),
        Some(setting) => Ok(setting),
        None => Err(SettingError::Unknown {
            key: key.to_owned(),
            hint: hint_for(key).unwrap_or_default(),
        }),
    }
}

/// The prefix is left out of the comparison, since it would make all keys look alike.
fn hint_for(key: &str) -> Option<String> {
    let name = key
        .strip_prefix(KEY_PREFIX)
        .unwrap_or(key)
        .replace('_', "-");
    let meant = nearest(&name, SETTINGS.iter().map(|setting| setting.name))?;
    Some(format!("; did you mean `{}`?", key_of(meant)))
}

/// The `SHIMDOC_` variables of the environment. Each line of a value is an assignment.
pub(crate) fn read_environment(errors: &mut Vec<Diagnostic>) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    for (key, value) in std::env::vars_os() {
        let key = key.to_string_lossy();
        if !key.starts_with(KEY_PREFIX) || value.is_empty() {
            continue;
        }
        match by_key(&key) {
            Ok(setting) => {
                for line in value.to_string_lossy().lines() {
                    assignments.push(Assignment {
                        setting,
                        value: line.to_owned(),
                        origin: Origin::Environment,
                    });
                }
            }
            // Others use the prefix too, as in SHIMDOC_VERSION, so only a likely slip is an error.
            Err(SettingError::Unknown { hint, .. }) if hint.is_empty() => {}
            Err(error) => errors.push(Diagnostic::new(error)),
        }
    }
    assignments
}
