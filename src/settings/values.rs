//! The values that settings and directive options take.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::diagnostic::suggestion::did_you_mean;
use crate::document::Markup;
use crate::expect::{Mode, Replacement, Tolerance, Tolerances};
use crate::link::SiteChoice;
use crate::mock::is_command_name;
use crate::os::path::normalized;

pub(crate) const NETWORK_GROUP: &str = "@network";
const LONGEST_DURATION: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub(crate) struct ValueError(pub String);

fn expected(what: &str) -> ValueError {
    ValueError(what.to_owned())
}

/// A value that is one of a few words.
pub(crate) trait Choice: Copy + PartialEq + 'static {
    const ALL: &[(&str, Self)];

    fn names() -> Vec<&'static str> {
        Self::ALL.iter().map(|(name, _)| *name).collect()
    }

    fn name(self) -> &'static str {
        Self::ALL
            .iter()
            .find(|(_, value)| *value == self)
            .map_or("", |(name, _)| name)
    }

    fn parse(text: &str) -> Result<Self, ValueError> {
        let found = Self::ALL
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text));
        let error = || {
            ValueError(format!(
                "one of {}{}",
                Self::names().join(", "),
                did_you_mean(text, Self::names())
            ))
        };
        found.map(|(_, value)| *value).ok_or_else(error)
    }
}

/// Declares an enum and its words. The first is the default.
macro_rules! choice {
    ($type:ident { $first:ident = $first_name:literal $(, $variant:ident = $name:literal)* $(,)? }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
        pub(crate) enum $type { #[default] $first, $($variant),* }

        impl Choice for $type {
            const ALL: &[(&str, Self)] = &[($first_name, Self::$first), $(($name, Self::$variant)),*];
        }
    };
}

choice!(ShellKind { Bash = "bash", Sh = "sh", Dash = "dash", Zsh = "zsh" });
choice!(GuardMode { Auto = "auto", On = "on", Off = "off" });
choice!(Layer { Auto = "auto", Net = "net", Fs = "fs", Machine = "machine", None = "none" });
choice!(User { Me = "me", Root = "root" });
choice!(Color { Auto = "auto", Always = "always", Never = "never" });
choice!(Format { Pretty = "pretty", Dot = "dot", Json = "json", Tap = "tap", Junit = "junit", Github = "github", Lcov = "lcov" });
choice!(Stream { Merged = "merged", Stdout = "stdout", Stderr = "stderr" });
choice!(System { Linux = "linux", Macos = "macos" });
choice!(PathChanges { Refuse = "refuse", Follow = "follow" });

impl Choice for SiteChoice {
    const ALL: &[(&str, Self)] = Self::NAMED;
}

impl Choice for Markup {
    const ALL: &[(&str, Self)] = &[
        ("markdown", Self::Markdown),
        ("myst", Self::Myst),
        ("cram", Self::Cram),
        ("rst", Self::Rst),
        ("asciidoc", Self::AsciiDoc),
    ];
}

impl Choice for Mode {
    const ALL: &[(&str, Self)] = &[
        ("head", Self::Head),
        ("exact", Self::Exact),
        ("shown", Self::Shown),
        ("prefix", Self::Prefix),
    ];
}

impl Choice for Tolerance {
    const ALL: &[(&str, Self)] = &[
        ("space", Self::Space),
        ("columns", Self::Columns),
        ("hash", Self::Hash),
        ("time", Self::Time),
        ("duration", Self::Duration),
        ("version", Self::Version),
        ("status", Self::Status),
    ];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExitPolicy {
    Code(u8),
    Any,
}

impl Default for ExitPolicy {
    fn default() -> Self {
        Self::Code(0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Workdir {
    Here,
    Document,
    Temp,
    Copy,
    /// The document's directory, in a copy.
    CopyDocument,
    /// This directory of the project, in a copy.
    CopyOf(PathBuf),
    Path(PathBuf),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Shard {
    pub index: usize,
    pub count: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct BinDir {
    /// A relative directory is also looked for in a throwaway working directory.
    pub written: PathBuf,
    pub resolved: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Exclude {
    pub base: PathBuf,
    pub glob: String,
}

/// Where a page shows a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum PageFiles {
    /// In a fence with `title=` or `filename=`.
    Title,
    /// In every fence of a language.
    Language { language: String, path: PathBuf },
    /// In every block that is included from another file, and not selected.
    Included(PathBuf),
    /// As the output of `cat FILE`.
    Cat,
    /// After `nano FILE`, or another editor.
    Editor,
}

pub(crate) fn page_files(text: &str) -> Result<PageFiles, ValueError> {
    if let Some((name, path)) = text.split_once('=') {
        let (language, path) = (language(name.trim())?, self::text(path.trim())?.into());
        return Ok(match &*language {
            "include" => PageFiles::Included(path),
            _ => PageFiles::Language { language, path },
        });
    }
    match text.to_ascii_lowercase().as_str() {
        "title" => Ok(PageFiles::Title),
        "cat" => Ok(PageFiles::Cat),
        "editor" => Ok(PageFiles::Editor),
        _ => Err(expected(
            "title, cat, editor, include=PATH, or LANG=PATH such as just=justfile",
        )),
    }
}

/// One `--tag`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct TagFilter {
    pub name: String,
    pub is_wanted: bool,
}

pub(crate) fn tag(text: &str) -> Result<String, ValueError> {
    let is_part = |character: char| character.is_alphanumeric() || "-_.:/+".contains(character);
    if !text.is_empty() && text.chars().all(is_part) {
        Ok(text.to_owned())
    } else {
        Err(expected("a tag, which has letters, digits and -_.:/+"))
    }
}

pub(crate) fn tag_filter(text: &str) -> Result<TagFilter, ValueError> {
    let unwanted = text.strip_prefix('!');
    Ok(TagFilter {
        name: tag(unwanted.unwrap_or(text))?,
        is_wanted: unwanted.is_none(),
    })
}

/// An empty one, as from a cell of a table, skips nothing.
pub(crate) fn reason(text: &str) -> Result<Option<String>, ValueError> {
    match boolean(text) {
        Ok(false) => Err(expected("a reason; to skip nothing, leave the option out")),
        _ => Ok(Some(text.trim().to_owned()).filter(|reason| !reason.is_empty())),
    }
}

pub(crate) fn replacement(text: &str) -> Result<Replacement, ValueError> {
    text.parse()
        .map_err(|_| expected("TEXT=VALUE on one line, such as '<name>=Sam'"))
}

pub(crate) fn language(name: &str) -> Result<String, ValueError> {
    text(&name.to_lowercase())
}

/// A few characters that start or stand for text.
pub(crate) fn mark(mark: &str) -> Result<String, ValueError> {
    text(mark.trim())
}

pub(crate) fn heading_level(text: &str) -> Result<u8, ValueError> {
    match text.parse() {
        Ok(level @ 1..=6) => Ok(level),
        _ => Err(expected("a heading's level, from 1 to 6")),
    }
}

pub(crate) fn indent(text: &str) -> Result<usize, ValueError> {
    match text.parse() {
        Ok(spaces @ 1..=64) => Ok(spaces),
        _ => Err(expected("a number of spaces from 1 to 64")),
    }
}

pub(crate) fn glob(text: &str) -> Result<globset::Glob, ValueError> {
    globset::Glob::new(text).map_err(|error| ValueError(format!("a glob ({})", error.kind())))
}

/// A glob for a command's whole text, in which `*` stands for slashes and line breaks too.
pub(crate) fn command_glob(pattern: &str) -> Result<globset::GlobMatcher, ValueError> {
    Ok(glob(&mark(pattern)?)?.compile_matcher())
}

/// `KINDS`, or `KINDS@GLOB` for the commands that match.
#[derive(Debug, Clone)]
pub(crate) struct Tolerated {
    pub kinds: Tolerances,
    pub commands: Option<globset::GlobMatcher>,
}

pub(crate) fn tolerated(text: &str) -> Result<Vec<Tolerated>, ValueError> {
    let kinds_of = |list: &str| -> Result<Tolerances, ValueError> {
        let names = list
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty() || list.is_empty());
        names.map(Tolerance::parse).collect()
    };
    let (kinds, rest) = text
        .split_once('@')
        .map_or((text, None), |(kinds, rest)| (kinds, Some(rest)));
    // A variable holds its list on one line.
    let starts_next = |rest: &str| {
        rest.split_once('@')
            .is_some_and(|(kinds, _)| kinds_of(kinds).is_ok())
    };
    let commas = rest.into_iter().flat_map(|rest| {
        rest.match_indices(',')
            .map(|(at, _)| (&rest[..at], &rest[at + 1..]))
    });
    let (glob, mut all) = match commas.into_iter().find(|(_, next)| starts_next(next)) {
        Some((glob, next)) => (Some(glob), tolerated(next)?),
        None => (rest, Vec::new()),
    };
    let commands = glob.map(command_glob).transpose()?;
    all.push(Tolerated {
        kinds: kinds_of(kinds)?,
        commands,
    });
    Ok(all)
}

pub(crate) fn secret(pattern: &str) -> Result<regex::bytes::Regex, ValueError> {
    match regex::bytes::Regex::new(pattern) {
        Ok(regex) if !regex.is_match(b"") => Ok(regex),
        Ok(_) => Err(expected(
            "a regular expression that needs at least one character",
        )),
        Err(error) => {
            let message = error.to_string();
            let cause = message.lines().next_back().unwrap_or_default();
            let cause = cause.trim_start_matches("error: ");
            Err(ValueError(format!("a regular expression ({cause})")))
        }
    }
}

pub(crate) fn boolean(text: &str) -> Result<bool, ValueError> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Ok(true),
        "false" | "0" | "no" | "off" => Ok(false),
        _ => Err(expected("true or false")),
    }
}

pub(crate) fn duration(text: &str) -> Result<Duration, ValueError> {
    let seconds = || {
        text.parse()
            .ok()
            .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    };
    let duration = seconds().or_else(|| humantime::parse_duration(&text.to_ascii_lowercase()).ok());
    let is_sane = |duration: &Duration| !duration.is_zero() && *duration <= LONGEST_DURATION;
    duration
        .filter(is_sane)
        .ok_or_else(|| expected("a duration above zero and up to a year, such as 500ms, 30s or 2m"))
}

pub(crate) fn count(text: &str) -> Result<usize, ValueError> {
    text.parse()
        .ok()
        .filter(|count| *count > 0)
        .ok_or_else(|| expected("a whole number above zero"))
}

pub(crate) fn exit(text: &str) -> Result<ExitPolicy, ValueError> {
    if text.eq_ignore_ascii_case("any") {
        return Ok(ExitPolicy::Any);
    }
    text.parse()
        .map(ExitPolicy::Code)
        .map_err(|_| expected("a status from 0 to 255, or any"))
}

pub(crate) fn text(text: &str) -> Result<String, ValueError> {
    if text.trim().is_empty() {
        Err(expected("some text"))
    } else {
        Ok(text.to_owned())
    }
}

/// No shell reads an rc file, a directive or `--flag=~/x`, so `~` is expanded here.
fn with_home(text: &str) -> Result<PathBuf, ValueError> {
    let path = PathBuf::from(self::text(text)?);
    let Ok(inside) = path.strip_prefix("~") else {
        return Ok(path);
    };
    match std::env::home_dir() {
        Some(home) if home.is_absolute() => Ok(home.join(inside)),
        _ => Err(expected("a path without `~`, because HOME is not known")),
    }
}

pub(crate) fn path(text: &str, base: &Path) -> Result<PathBuf, ValueError> {
    Ok(normalized(&base.join(with_home(text)?)))
}

pub(crate) fn bin_dir(text: &str, base: &Path) -> Result<BinDir, ValueError> {
    let resolved = path(text, base)?;
    if resolved.to_string_lossy().contains(':') {
        return Err(expected(
            "a directory without a colon, which PATH cannot hold",
        ));
    }
    Ok(BinDir {
        written: with_home(text)?,
        resolved,
    })
}

pub(crate) fn workdir(text: &str, base: &Path) -> Result<Workdir, ValueError> {
    Ok(match text.to_ascii_lowercase().as_str() {
        "here" => Workdir::Here,
        "doc" => Workdir::Document,
        "temp" => Workdir::Temp,
        "copy" => Workdir::Copy,
        "copy-doc" => Workdir::CopyDocument,
        _ => match text.strip_prefix("copy:") {
            Some(directory) => Workdir::CopyOf(path(directory, base)?),
            None => Workdir::Path(path(text, base)?),
        },
    })
}

pub(crate) fn shard(text: &str) -> Result<Shard, ValueError> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, total)| count(index).ok().zip(count(total).ok()));
    let shard = numbers
        .filter(|(index, count)| index <= count)
        .map(|(index, count)| Shard { index, count });
    shard.ok_or_else(|| expected("I/N with I from 1 to N, such as 2/3"))
}

pub(crate) fn variable_name(text: &str) -> Result<String, ValueError> {
    let is_word = text
        .chars()
        .all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_word && text.starts_with(|first: char| !first.is_ascii_digit()) {
        Ok(text.to_owned())
    } else {
        Err(expected("a variable's name"))
    }
}

pub(crate) fn variable(text: &str) -> Result<(String, String), ValueError> {
    match text.split_once('=') {
        Some((name, value)) if variable_name(name).is_ok() && !value.contains('\0') => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err(expected("NAME=value")),
    }
}

pub(crate) fn command(text: &str) -> Result<String, ValueError> {
    let is_name = is_command_name(text) && !text.starts_with('@');
    if is_name {
        Ok(text.to_owned())
    } else {
        Err(expected("a command's name, without a directory or spaces"))
    }
}

pub(crate) fn command_or_group(text: &str) -> Result<String, ValueError> {
    match text {
        NETWORK_GROUP => Ok(text.to_owned()),
        _ if text.starts_with('@') => Err(expected("a command's name, or @network")),
        _ => command(text),
    }
}

pub(crate) fn exclude(text: &str, base: &Path) -> Result<Exclude, ValueError> {
    glob(text)?;
    Ok(Exclude {
        base: normalized(base),
        glob: text
            .strip_prefix("./")
            .map_or_else(|| text.to_owned(), |rest| format!("/{rest}")),
    })
}

pub(crate) fn report(text: &str, base: &Path) -> Result<(Format, PathBuf), ValueError> {
    let (format, file) = text
        .split_once('=')
        .ok_or_else(|| expected("FORMAT=FILE, such as junit=report.xml"))?;
    Ok((Format::parse(format)?, path(file, base)?))
}
