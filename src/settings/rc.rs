//! `.shimdocrc`: `KEY=value` lines, parsed and never executed.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Assignment, Origin, SettingError, by_key};
use crate::diagnostic::Diagnostic;
use crate::text_file;

pub const FILE_NAME: &str = ".shimdocrc";

pub fn repository_root(directory: &Path) -> Option<&Path> {
    directory
        .ancestors()
        .find(|ancestor| ancestor.join(".git").exists())
}

/// The nearest rc file, relative to `directory`.
pub fn find(directory: &Path) -> Option<PathBuf> {
    let root = repository_root(directory);
    let mut relative = PathBuf::new();
    for ancestor in directory.ancestors() {
        // Outside a repository the search reaches shared places such as /tmp, where anyone can leave a file.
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
pub fn read(directory: &Path, errors: &mut Vec<Diagnostic>) -> Vec<Assignment> {
    let Some(file) = find(directory) else {
        return Vec::new();
    };
    let text = text_file::read(&file)
        .map_err(|error| errors.push(error.diagnostic()))
        .unwrap_or_default();
    let mut assignments = Vec::new();
    for (index, line) in text_file::without_bom(&text).lines().enumerate() {
        let origin = Origin::Rc {
            file: file.clone(),
            line: index + 1,
        };
        match parse_line(line).and_then(|found| {
            found
                .map(|(key, value)| Ok((by_key(key)?, value)))
                .transpose()
        }) {
            Ok(Some((setting, value))) if !value.is_empty() => assignments.push(Assignment {
                setting,
                value: value.to_owned(),
                origin,
            }),
            Ok(_) => {}
            Err(error) => errors.push(origin.diagnostic(error)),
        }
    }
    assignments
}

fn parse_line(line: &str) -> Result<Option<(&str, &str)>, SettingError> {
    let line = line.trim();
    if line.is_empty() || line.starts_with('#') {
        return Ok(None);
    }
    let (key, value) = line
        .strip_prefix("export ")
        .unwrap_or(line)
        .split_once('=')
        .ok_or(SettingError::NotAnAssignment)?;
    let value = match value.trim_start().as_bytes() {
        [quote @ (b'"' | b'\''), ..] => {
            let (inner, after) = value.trim_start()[1..]
                .split_once(char::from(*quote))
                .ok_or(SettingError::OpenQuote)?;
            Some(inner)
                .filter(|_| after.is_empty() || after.trim_start().starts_with('#'))
                .ok_or(SettingError::OpenQuote)?
        }
        _ => value[..[" #", "\t#"]
            .iter()
            .filter_map(|mark| value.find(mark))
            .min()
            .unwrap_or(value.len())]
            .trim(),
    };
    Ok(Some((key.trim(), value)))
}

#[cfg(test)]
mod tests {
    use super::parse_line;

    #[test]
    fn reads_lines_as_people_type_them() {
        for (line, value) in [
            ("K=a b", "a b"),
            (" export K = a # note", "a"),
            ("K='a # b' # c", "a # b"),
            ("K=\"$X\"", "$X"),
        ] {
            assert_eq!(parse_line(line).unwrap(), Some(("K", value)));
        }
        assert!(parse_line("K='a").is_err() && parse_line("K").is_err());
    }
}
