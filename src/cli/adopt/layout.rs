//! Words the changes of each page as lines and sections of an rc file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::change::{Change, Changes};
use crate::cli::init::RcFile;
use crate::diagnostic::wording::counted;
use crate::os::path::normalized;
use crate::settings::by_name;
use crate::settings::table::Repeat;

#[derive(Default, Clone, Copy)]
pub(super) struct Gain {
    pub commands: usize,
    /// Whether some of them took another change too.
    pub is_shared: bool,
}

/// `pages` has the path of each from the rc file's directory.
pub(super) fn write(rc: &mut RcFile, pages: &[(&Path, &Changes)], gains: &BTreeMap<Change, Gain>) {
    let all = Vec::from_iter(pages.iter().map(|(path, _)| *path));
    let mut holders: BTreeMap<&Change, BTreeSet<&Path>> = BTreeMap::new();
    for (path, changes) in pages {
        for change in *changes {
            holders.entry(change).or_default().insert(path);
        }
    }
    let reason = |change: &Change| match gains.get(change) {
        Some(gain) => worded(change, *gain),
        None => change.reason().to_owned(),
    };
    for (change, _) in holders.extract_if(.., |_, paths| paths.len() == all.len()) {
        if repeat_of(change) == Repeat::No {
            rc.remove(change.name());
        }
        rc.set(change.name(), &change.value(), reason(change));
    }
    let mut sections: BTreeMap<BTreeSet<&Path>, Vec<&Change>> = BTreeMap::new();
    for (change, paths) in split_lists(holders) {
        sections.entry(paths).or_default().push(change);
    }
    let inherited = rc.clone();
    for (paths, changes) in sections {
        rc.start_section(&glob_for(&paths, &all));
        let mut named = BTreeSet::new();
        for change in changes {
            let mut values = vec![change.value()];
            if is_replacing_list(change) && named.insert(change.name()) {
                values.splice(0..0, inherited.values(change.name()));
            }
            rc.set_values(change.name(), values, reason(change));
        }
    }
}

fn repeat_of(change: &Change) -> Repeat {
    by_name(change.name()).map_or(Repeat::No, |setting| setting.repeat)
}

fn is_replacing_list(change: &Change) -> bool {
    matches!(
        repeat_of(change),
        Repeat::Replaces | Repeat::ReplacesOutsideDocuments
    )
}

/// A section replaces such a list, so all of a page's items must stand in one section.
fn split_lists<'a>(
    holders: BTreeMap<&'a Change, BTreeSet<&'a Path>>,
) -> Vec<(&'a Change, BTreeSet<&'a Path>)> {
    let mut parts = Vec::new();
    for (&change, paths) in &holders {
        let mut groups: BTreeMap<Vec<&Change>, BTreeSet<&Path>> = BTreeMap::new();
        for &path in paths {
            let mut items = Vec::new();
            if is_replacing_list(change) {
                let own = holders
                    .iter()
                    .filter(|(other, paths)| other.name() == change.name() && paths.contains(path));
                items.extend(own.map(|(other, _)| *other));
            }
            groups.entry(items).or_default().insert(path);
        }
        parts.extend(groups.into_values().map(|paths| (change, paths)));
    }
    parts
}

fn worded(change: &Change, gain: Gain) -> String {
    let company = if gain.is_shared {
        ", with other lines"
    } else {
        ""
    };
    format!(
        "{} It gained {}{company}.",
        change.reason(),
        counted(gain.commands, "command")
    )
}

/// `path` as it is written from `directory`.
pub(super) fn inside(path: &Path, directory: &Path) -> PathBuf {
    let path = normalized(&directory.join(path));
    pathdiff::diff_paths(&path, directory).unwrap_or(path)
}

/// A line of `.gitignore` that matches `paths`, and no other of `all`.
pub(super) fn glob_for(paths: &BTreeSet<&Path>, all: &[&Path]) -> String {
    let others = all.iter().filter(|path| !paths.contains(*path));
    let mixed = BTreeSet::from_iter(others.flat_map(|path| path.ancestors()));
    let mut items = BTreeSet::new();
    for &path in paths {
        let directories = path
            .ancestors()
            .skip(1)
            .filter(|directory| *directory != Path::new(""));
        let whole = directories
            .filter(|directory| !mixed.contains(directory))
            .last();
        items.insert(whole.map_or((path, ""), |directory| (directory, "/**")));
    }
    let parent = common_directory(items.iter().map(|(path, _)| *path));
    let item =
        |(path, end): &(&Path, &str)| escaped(path.strip_prefix(&parent).unwrap_or(path)) + end;
    let list = Vec::from_iter(items.iter().map(item)).join(",");
    let list = if items.len() > 1 {
        format!("{{{list}}}")
    } else {
        list
    };
    format!("/{}{list}", escaped(&parent.join("")))
}

pub(super) fn glob_for_one(path: &Path) -> String {
    format!("/{}", escaped(path))
}

pub(super) fn common_directory<'a>(paths: impl Iterator<Item = &'a Path> + Clone) -> PathBuf {
    let first = paths.clone().next().unwrap_or(Path::new(""));
    let mut parents = first.ancestors().skip(1);
    let common = parents.find(|parent| paths.clone().all(|path| path.starts_with(parent)));
    common.unwrap_or(Path::new("")).to_owned()
}

fn escaped(path: &Path) -> String {
    let mut text = String::new();
    for sign in path.to_string_lossy().chars() {
        match sign {
            '*' | '?' | '[' | ']' | '{' | '}' | ',' | '#' | ' ' => text += &format!("[{sign}]"),
            // An rc file cannot spell these.
            '\\' | '\'' | '"' | char::REPLACEMENT_CHARACTER => text.push('*'),
            _ if sign.is_control() || sign.is_whitespace() => text.push('*'),
            _ => text.push(sign),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_names_a_directory_only_if_it_takes_all_its_pages() {
        let all = ["README.md", "docs/a.md", "docs/b, c.md", "docs/deep/d.md"].map(Path::new);
        for (chosen, glob) in [
            (&all[..1], "/README.md"),
            (&all[1..], "/docs/**"),
            (&all[2..], "/docs/{b[,][ ]c.md,deep/**}"),
            (&all[..2], "/{README.md,docs/a.md}"),
        ] {
            assert_eq!(glob_for(&chosen.iter().copied().collect(), &all), glob);
        }
    }
}
