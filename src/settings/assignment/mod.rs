//! One value for one setting, and where it came from: a flag, the environment or the rc file.

pub(super) mod pasted;

use std::mem::discriminant;
use std::path::{Path, PathBuf};

use pasted::Pasted;

use super::Settings;
use super::table::{KEY_PREFIX, Repeat, SETTINGS, Setting, key_of};
use super::values::ValueError;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::suggestion::nearest;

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
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    Rc { file: PathBuf, line: usize },
    Environment,
    Flag,
}

impl Origin {
    pub(super) fn diagnostic(&self, error: SettingError) -> Diagnostic {
        match self {
            Self::Rc { file, line } => Diagnostic::at(file, *line, error),
            _ => Diagnostic::new(error),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Assignment {
    pub setting: &'static Setting,
    pub value: String,
    pub origin: Origin,
}

impl Assignment {
    /// Relative paths start at `directory`, or at the rc file.
    pub(super) fn apply(
        &self,
        settings: &mut Settings,
        directory: &Path,
        errors: &mut Vec<Diagnostic>,
    ) {
        let base = match &self.origin {
            Origin::Rc { file, .. } => directory.join(file.parent().unwrap_or(file)),
            Origin::Environment | Origin::Flag => directory.to_owned(),
        };
        let is_flag = self.origin == Origin::Flag;
        let name = || {
            if is_flag {
                format!("--{}", self.setting.name)
            } else {
                self.setting.key()
            }
        };
        let items = self.setting.items(&self.value, is_flag);
        let is_from_rc = matches!(self.origin, Origin::Rc { .. });
        if let Some(cause) = pasted::in_value(self.setting, &self.value, &items, &base, is_from_rc)
        {
            return errors.push(
                self.origin
                    .diagnostic(SettingError::in_value(&name(), cause)),
            );
        }
        for item in items {
            if let Err(cause) = (self.setting.apply)(settings, item, &base) {
                let name = name();
                let value = item.to_owned();
                errors.push(
                    self.origin
                        .diagnostic(SettingError::Invalid { name, value, cause }),
                );
            }
        }
    }

    /// Whether it belongs to a list that a stronger source among `all` gives anew.
    pub(super) fn is_replaced(&self, all: &[Self]) -> bool {
        let strongest = all
            .iter()
            .rfind(|other| other.setting.name == self.setting.name);
        self.setting.repeat == Repeat::Replaces
            && strongest
                .is_some_and(|other| discriminant(&other.origin) != discriminant(&self.origin))
    }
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
