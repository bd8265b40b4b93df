//! The files that `--coverage` names, and which of them a file in a sandbox is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::CoverageError;
use super::other_shells::SHELLS;
use super::script::Script;
use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::document::Markup;
use crate::os::path::real;
use crate::os::project::walker;
use crate::os::text_file::read_regular;
use crate::sandbox::script::{interpreter_name, is_for_shell, without_version};
use crate::settings::values::Exclude;

/// As in a `.gitignore`, a glob after `!` takes back what earlier ones have matched.
pub(super) fn find(globs: &[Exclude]) -> Result<Vec<Script>, CoverageError> {
    let mut scripts: Vec<Script> = Vec::new();
    for Exclude { base, glob } in globs {
        let no_match = || CoverageError::NoMatch(glob.clone());
        let base = real(base);
        if let Some(unwanted) = glob.strip_prefix('!') {
            let matcher = matcher(&base, unwanted).ok_or_else(no_match)?;
            scripts.retain(|script| !is_within(&matcher, &script.path));
            continue;
        }
        let mut has_match = false;
        for (path, is_named) in files(&base, glob).ok_or_else(no_match)? {
            if let Some(script) = read(real(&path), is_named)? {
                has_match = true;
                scripts.push(script);
            }
        }
        if !has_match {
            return Err(no_match());
        }
    }
    scripts.sort_by(|left, right| left.path.cmp(&right.path));
    scripts.dedup_by(|left, right| left.path == right.path);
    Ok(scripts)
}

fn matcher(base: &Path, glob: &str) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(base);
    builder.add_line(None, glob).ok()?.build().ok()
}

fn is_within(matcher: &Gitignore, path: &Path) -> bool {
    path.starts_with(matcher.path()) && matcher.matched_path_or_any_parents(path, false).is_ignore()
}

/// Each with whether the glob matches the file itself, and not only a directory above it.
fn files(base: &Path, glob: &str) -> Option<BTreeSet<(PathBuf, bool)>> {
    // What is named outright may be ignored, or lie outside.
    let outright = [base.join(glob.trim_start_matches('/')), base.join(glob)];
    let outright = outright.into_iter().find(|path| path.exists());
    if let Some(path) = outright {
        return Some(match path.is_dir() {
            true => below(&path).map(|file| (file, false)).collect(),
            false => [(path, true)].into(),
        });
    }
    let matcher = matcher(base, glob)?;
    let with_match = |file: PathBuf| {
        let is_named = matcher.matched(&file, false).is_ignore();
        (file, is_named)
    };
    let found = below(base).filter(|file| is_within(&matcher, file));
    Some(found.map(with_match).collect())
}

fn below(directory: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walker = walker(directory);
    walker
        .hidden(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    let paths = walker.build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| path.is_file())
}

/// Nothing, if it is no shell script.
fn read(path: PathBuf, is_named: bool) -> Result<Option<Script>, CoverageError> {
    let shell = interpreter_name(&path).map(|name| without_version(&name).to_owned());
    let is_script = match &shell {
        Some(name) => name == "bash" || SHELLS.contains(&name.as_str()),
        None if is_named => Markup::of(&path).is_none() && is_for_shell(&path),
        None => path
            .extension()
            .is_some_and(|end| end == "sh" || end == "bash"),
    };
    if !is_script {
        return Ok(None);
    }
    match read_regular(&path, DOCUMENT_BYTES) {
        Ok(text) => Ok(Some(Script::new(path, text, shell))),
        Err(cause) => Err(CoverageError::Unreadable(path, cause)),
    }
}

/// A copy has the script's name and text. Of equal scripts, it is the one whose path ends most like
/// its own. One that is gone has only its path to go by.
pub(super) fn identify(scripts: &[Script], file: &Path) -> Option<usize> {
    let file = real(file);
    let text = read_regular(&file, DOCUMENT_BYTES).ok();
    let likeness = |script: &Script| {
        let pairs = script.path.iter().rev().zip(file.iter().rev());
        pairs.take_while(|(own, other)| own == other).count()
    };
    let is_same = |script: &Script| text.as_ref().is_none_or(|text| *text == script.text);
    let candidates = scripts.iter().enumerate();
    candidates
        .filter(|(_, script)| script.path == file || likeness(script) > 0 && is_same(script))
        .max_by_key(|(_, script)| likeness(script))
        .map(|(index, _)| index)
}
