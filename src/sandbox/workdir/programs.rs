//! The project's programs that a page names by a path, which its copy needs even if git ignores them.
//!
//! Linking all that is ignored into the copy would leave a page no way to build there, and copying
//! it would take minutes. So the commands are searched before any runs. That is a guess, which can
//! only add files: a program that it misses is not found, and fails its command.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::os::executable::{self, is_executable};
use crate::os::path::normalized;
use crate::os::text_file;
use crate::sandbox::script::without_version;
use crate::syntax::words::single_quoted;

/// These run a file that need not be executable.
const INTERPRETERS: [&str; 14] = [
    "bash", "bun", "dash", "deno", "dotnet", "java", "lua", "node", "perl", "php", "python",
    "ruby", "sh", "zsh",
];
/// After one of these words, a directory must not exist yet.
const MAKERS: [&str; 5] = ["mkdir", "clone", "new", "venv", "virtualenv"];
const MOST_DIRECTORIES: usize = 64;
const SCRIPT_BYTES: u64 = 64 << 10;

struct Search<'a> {
    project: &'a Path,
    /// Where a relative path may start. Like all paths here, each starts at the project.
    directories: BTreeSet<PathBuf>,
    /// The directories that the page makes itself.
    made: Vec<PathBuf>,
    found: BTreeSet<PathBuf>,
}

/// Those that `commands` name when they start in `start`, and those that their scripts name.
pub(super) fn named(project: &Path, start: &Path, commands: &[String]) -> BTreeSet<PathBuf> {
    let mut search = Search {
        project,
        directories: BTreeSet::from([PathBuf::new(), start.to_owned()]),
        made: Vec::new(),
        found: BTreeSet::new(),
    };
    commands.iter().for_each(|text| search.text(text));
    for program in search.found.clone() {
        if let Ok(bytes) = text_file::read_regular(&project.join(&program), SCRIPT_BYTES)
            && bytes.starts_with(b"#!")
        {
            search
                .directories
                .extend(program.parent().map(Path::to_owned));
            search.text(&String::from_utf8_lossy(&bytes));
        }
    }
    search.found
}

impl Search<'_> {
    fn text(&mut self, text: &str) {
        let is_in_path = |sign: char| sign.is_alphanumeric() || "/._-+@${}".contains(sign);
        for command in text.split(['\n', ';', '&', '|']) {
            let words = command.split(|sign| !is_in_path(sign));
            self.command(&Vec::from_iter(words.filter(|word| !word.is_empty())));
        }
    }

    fn command(&mut self, words: &[&str]) {
        let mut is_made = false;
        let mut is_script = false;
        for (index, &word) in words.iter().enumerate() {
            if word.starts_with('-') {
                is_made &= word != "-p";
            } else if is_made {
                self.made.extend(self.places(word));
            } else if index > 0 && matches!(words[index - 1], "cd" | "pushd") {
                let room = MOST_DIRECTORIES.saturating_sub(self.directories.len());
                let mut places = self.places(word);
                places.retain(|place| self.project.join(place).is_dir());
                self.directories.extend(places.into_iter().take(room));
            } else if word.contains('/') || is_script {
                for place in self.places(word) {
                    self.take(place, is_script, words[..index].contains(&"PATH"));
                }
                is_script = false;
            }
            is_made |= MAKERS.contains(&word);
            is_script |= INTERPRETERS.contains(&without_version(word));
        }
    }

    fn take(&mut self, place: PathBuf, is_script: bool, is_on_path: bool) {
        let path = self.project.join(&place);
        if self.made.iter().any(|made| place.starts_with(made)) {
            return;
        }
        if is_executable(&path) || is_script && path.is_file() {
            self.found.insert(place);
        } else if is_on_path {
            for entry in path.read_dir().into_iter().flatten().flatten() {
                self.take(place.join(entry.file_name()), false, false);
            }
        }
    }

    /// What a word may mean. A variable or a substitution at its start may be any of the directories.
    fn places(&self, word: &str) -> Vec<PathBuf> {
        let path = match word.starts_with(['$', '/']) {
            true => word.split_once('/').map_or("", |(_, rest)| rest),
            false => word,
        };
        let places = self
            .directories
            .iter()
            .map(|start| normalized(&start.join(path)));
        let is_inside = |place: &PathBuf| {
            place.is_relative() && !place.starts_with("..") && place.file_name().is_some()
        };
        places.filter(is_inside).collect()
    }
}

/// Makes the link `program` of the copy start the real one, which alone has the files around it.
pub(super) fn launch_original(program: &Path, project: &Path, copy: &Path) -> io::Result<()> {
    let place = copy.join(program);
    // Behind a linked directory, it would be somebody else's file.
    let folder = place.parent().unwrap_or(copy);
    if !folder.canonicalize().is_ok_and(|real| real == folder) || !place.is_symlink() {
        return Ok(());
    }
    let original = single_quoted(project.join(program).as_os_str().as_bytes());
    fs::remove_file(&place)?;
    executable::create(
        &place,
        &[b"#!/bin/sh\nexec ", &original[..], b" \"$@\"\n"].concat(),
    )
}
