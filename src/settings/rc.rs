//! `.shimdocrc`: `KEY=value` lines and `[GLOB]` sections, parsed and never executed.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::assignment::pasted::{self, Pasted};
use super::assignment::{Assignment, Origin, SettingError, by_key};
use super::section::Section;
use super::table::{Scope, Setting};
use crate::diagnostic::Diagnostic;
use crate::os::project::repository_root;
use crate::os::text_file;
use crate::syntax::invisible::words_as_seen;
use crate::syntax::marks::is_conflict_mark;

pub(crate) const FILE_NAME: &str = ".shimdocrc";

/// The nearest rc file, relative to `directory`.
pub(crate) fn find(directory: &Path) -> Option<PathBuf> {
    let root = repository_root(directory);
    let mut relative = PathBuf::new();
    for ancestor in directory.ancestors() {
        // Outside a repository the search reaches shared places such as /tmp, where anyone
        // can leave a file.
        let is_trusted = |owner| {
            root.is_some() || ancestor == directory || owner == nix::unistd::geteuid().as_raw()
        };
        if ancestor
            .join(FILE_NAME)
            .symlink_metadata()
            .is_ok_and(|file| is_trusted(file.uid()))
        {
            return Some(relative.join(FILE_NAME));
        }
        if Some(ancestor) == root {
            break;
        }
        relative.push("..");
    }
    None
}

/// The assignments of the rc file that applies in `directory`, which is the current one.
pub(crate) fn read(directory: &Path, errors: &mut Vec<Diagnostic>) -> Vec<Assignment> {
    let Some(file) = find(directory) else {
        return Vec::new();
    };
    match text_file::read(&file) {
        Ok(text) => parse(&text, &file, errors),
        Err(error) => {
            errors.push(error.diagnostic());
            Vec::new()
        }
    }
}

/// The assignments in the text of `file`. A key without a value assigns nothing.
pub(crate) fn parse(text: &str, file: &Path, errors: &mut Vec<Diagnostic>) -> Vec<Assignment> {
    let mut assignments = Vec::new();
    let mut is_in_conflict = false;
    let mut section = None;
    for (index, line) in text.lines().enumerate() {
        let line = words_as_seen(line);
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let origin = Origin::Rc {
            file: file.to_owned(),
            line: index + 1,
            section: section.clone(),
        };
        if line.starts_with('[') {
            let read = Section::parse(line, index + 1);
            section = read
                .map_err(|error| errors.push(origin.diagnostic(error)))
                .ok();
            continue;
        }
        match parse_line(line) {
            Ok((setting, _)) if section.is_some() && setting.scope == Scope::Run => {
                errors.push(origin.diagnostic(SettingError::OfWholeRun(setting.name)));
            }
            Ok((_, "")) => {}
            Ok((setting, value)) => assignments.push(Assignment {
                setting,
                value: value.to_owned(),
                origin,
            }),
            Err(_) if is_in_conflict => is_in_conflict = !line.starts_with('>'),
            Err(error) => {
                is_in_conflict = matches!(error, SettingError::Conflict) && line.starts_with('<');
                errors.push(origin.diagnostic(error));
            }
        }
    }
    assignments
}

fn parse_line(line: &str) -> Result<(&'static Setting, &str), SettingError> {
    let in_line = |cause| SettingError::Pasted {
        subject: "the line".to_owned(),
        cause,
    };
    if is_conflict_mark(line) || line == "=======" {
        return Err(SettingError::Conflict);
    } else if line.starts_with(';') {
        return Err(in_line(Pasted::Semicolon));
    }
    let line = line.strip_prefix("export ").unwrap_or(line);
    if let Some(cause) = line.split('=').next().and_then(pasted::lookalike) {
        return Err(in_line(cause));
    }
    let (key, text) = line.split_once('=').ok_or(SettingError::NotAnAssignment)?;
    let setting = by_key(key.trim())?;
    Ok((setting, parse_value(setting, text)?))
}

/// What follows the `=`, without its quotes and any comment.
fn parse_value<'a>(setting: &Setting, text: &'a str) -> Result<&'a str, SettingError> {
    let in_value = |cause| SettingError::in_value(&setting.key(), cause);
    for quote in ['"', '\''] {
        if let Some(quoted) = text.trim_start().strip_prefix(quote) {
            return match quoted
                .split_once(quote)
                .map(|(value, after)| (value, after.trim_start()))
            {
                Some((value, after)) if after.is_empty() || after.starts_with('#') => Ok(value),
                Some((_, after)) if after.starts_with(';') => Err(in_value(Pasted::Semicolon)),
                Some(_) => Err(SettingError::AfterQuote),
                None => Err(pasted::lookalike(quoted).map_or(SettingError::OpenQuote, in_value)),
            };
        }
    }
    let comments = [" #", "\t#"].iter().filter_map(|mark| text.find(mark));
    let value = text[..comments.min().unwrap_or(text.len())].trim();
    pasted::in_unquoted(setting, value).map_or(Ok(value), |cause| Err(in_value(cause)))
}

#[cfg(test)]
mod tests {
    use super::parse_line;

    #[test]
    fn reads_lines_as_people_type_them() {
        for (line, value) in [
            ("SHIMDOC_PROMPT=a b", "a b"),
            ("export shimdoc_prompt = a # note", "a"),
            ("SHIMDOC_PROMPT='a # b' # c", "a # b"),
            ("SHIMDOC_PROMPT=\"$X\"", "$X"),
        ] {
            let (setting, found) = parse_line(line).unwrap();
            assert_eq!((setting.name, found), ("prompt", value));
        }
        assert!(parse_line("SHIMDOC_PROMPT='a").is_err());
        assert!(parse_line("SHIMDOC_PROMPT").is_err());
    }
}
