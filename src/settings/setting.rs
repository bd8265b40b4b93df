//! What is declared about one setting. `table` has the declarations.

use std::path::Path;

use super::Settings;
use super::values::ValueError;

pub(crate) const KEY_PREFIX: &str = "SHIMDOC_";

type Apply = fn(&mut Settings, Given) -> Result<(), ValueError>;

/// One value, or one item of a list.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    pub text: &'a str,
    /// Where a relative path starts.
    pub base: &'a Path,
    /// Whether it takes the place of the items that weaker sources gave.
    pub starts_list: bool,
}

/// The least that a setting can be given to. Each can also be given to all that is larger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    /// By `run`.
    Block,
    /// By `set`, or in a section of the rc file.
    Document,
    Run,
}

/// The commands that take settings, besides `run`, which takes all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subcommand {
    List,
    Links,
    Exec,
}

/// What the value looks like, for the help and the completions.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Takes {
    Nothing,
    Text(&'static str),
    Path(&'static str),
    Commands,
    OneOf(&'static str, fn() -> Vec<&'static str>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    No,
    /// A list. The source with the highest precedence gives all of it.
    Replaces,
    /// The same, but a directive adds to it.
    ReplacesOutsideDocuments,
    /// A list to which every source adds.
    AddsUp,
}

/// Where a comma separates the items of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Commas {
    Never,
    Always,
    /// A flag can be repeated, so that its value may hold a comma.
    OutsideFlags,
}

#[derive(Debug)]
pub(crate) struct Setting {
    pub group: &'static str,
    pub name: &'static str,
    pub scope: Scope,
    pub used_by: &'static [Subcommand],
    /// It changes files or runs commands, so a subcommand must not ignore it.
    pub acts: bool,
    /// Whether a value would weaken the sandbox, which a document must not.
    pub loosens: fn(&str) -> bool,
    pub short: Option<char>,
    pub alias: Option<&'static str>,
    pub takes: Takes,
    pub repeat: Repeat,
    pub commas: Commas,
    pub default: Option<&'static str>,
    /// It writes files or picks what to run this once, so it has no key.
    pub command_line_only: bool,
    /// A new user needs it, so `-h` shows it too.
    pub is_essential: bool,
    pub help: &'static str,
    pub apply: Apply,
}

/// The name of a setting in the environment and the rc file.
pub(crate) fn key_of(name: &str) -> String {
    format!("{KEY_PREFIX}{}", name.replace('-', "_").to_uppercase())
}

impl Setting {
    /// What a row of the table has unless it says otherwise: a switch, off by default.
    pub(super) const fn of(
        group: &'static str,
        scope: Scope,
        used_by: &'static [Subcommand],
    ) -> Self {
        Self {
            group,
            name: "",
            scope,
            used_by,
            acts: false,
            loosens: |_| false,
            short: None,
            alias: None,
            takes: Takes::Nothing,
            repeat: Repeat::No,
            commas: Commas::Never,
            default: None,
            command_line_only: false,
            is_essential: false,
            help: "",
            apply: |_, _| Ok(()),
        }
    }

    pub(crate) fn key(&self) -> String {
        key_of(self.name)
    }

    pub(crate) fn value_name(&self) -> Option<&'static str> {
        match self.takes {
            Takes::Nothing => None,
            Takes::Commands => Some("CMD"),
            Takes::Text(name) | Takes::Path(name) | Takes::OneOf(name, _) => Some(name),
        }
    }

    /// The help, with the choices and the default.
    pub(crate) fn description(&self) -> String {
        let mut text = self.help.to_owned();
        if let Takes::OneOf(_, names) = self.takes {
            text += &format!(": {}", names().join(", "));
        }
        if let Some(default) = self.default {
            text += &format!(" (default: {default})");
        }
        text
    }

    /// The items that one value holds. A comma in braces belongs to a glob, such as `*.{md,mdx}`.
    pub(crate) fn items<'a>(&self, value: &'a str, is_flag: bool) -> Vec<&'a str> {
        if self.commas == Commas::Never || (self.commas == Commas::OutsideFlags && is_flag) {
            return vec![value];
        }
        let mut open_braces = 0;
        let separates = |character| {
            match character {
                '{' => open_braces += 1,
                '}' => open_braces -= 1,
                _ => {}
            }
            character == ',' && open_braces == 0
        };
        let items: Vec<_> = value
            .split(separates)
            .map(str::trim)
            .filter(|item| !item.is_empty())
            .collect();
        if items.is_empty() { vec![value] } else { items }
    }
}
