//! Keeps the symbolic links of a copy from leading back into the project, however they are spelled.

use std::fs;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::os::path::is_same_file;

/// As many links as the kernel follows.
const MOST_HOPS: usize = 40;

pub(crate) struct Redirector<'a> {
    pub project: &'a Path,
    pub copy: &'a Path,
    /// Where the directories go that stand in for those above the project.
    pub stand_ins: &'a Path,
}

impl Redirector<'_> {
    /// `link` is in the copy, and so are all other links by now.
    pub(crate) fn redirect(&self, link: &Path) -> io::Result<()> {
        let Some(end) = destination(link, &mut 0) else {
            return Ok(());
        };
        // The temporary directory may be inside the project.
        if end.starts_with(self.copy) || end.starts_with(self.stand_ins) {
            return Ok(());
        }
        let target = if let Some(inside) = below(self.project, &end) {
            self.copy.join(inside)
        } else if let Some(way_down) = below(&end, &self.project.canonicalize()?) {
            self.stand_in(&end, &way_down)?
        } else {
            return Ok(());
        };
        fs::remove_file(link)?;
        symlink(target, link)
    }

    /// A directory that links to all that `above` holds, but whose `way_down` ends in the copy.
    fn stand_in(&self, above: &Path, way_down: &Path) -> io::Result<PathBuf> {
        let mut steps = way_down.iter();
        let Some(next) = steps.next() else {
            return Ok(self.copy.to_owned());
        };
        let stand_in = self.stand_ins.join(way_down.iter().count().to_string());
        if stand_in.exists() {
            return Ok(stand_in);
        }
        fs::create_dir_all(&stand_in)?;
        let below = self.stand_in(&above.join(next), steps.as_path())?;
        symlink(below, stand_in.join(next))?;
        for entry in above.read_dir().into_iter().flatten().flatten() {
            if entry.file_name() != next {
                let link = stand_in.join(entry.file_name());
                symlink(entry.path(), &link)?;
                if entry.path().is_symlink() {
                    self.redirect(&link)?;
                }
            }
        }
        Ok(stand_in)
    }
}

/// Where a write to `path` would land, even if nothing is there yet. Nothing, for a loop of links.
fn destination(path: &Path, hops: &mut usize) -> Option<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Some(real);
    }
    let parent = destination(path.parent()?, hops)?;
    let Some(name) = path.file_name() else {
        return parent.parent().map(Path::to_owned);
    };
    let Ok(target) = parent.join(name).read_link() else {
        return Some(parent.join(name));
    };
    *hops += 1;
    if *hops > MOST_HOPS {
        return None;
    }
    destination(&parent.join(target), hops)
}

/// The rest of `path` after `directory`, which may have another name there, as under a bind mount.
fn below(directory: &Path, path: &Path) -> Option<PathBuf> {
    let mut ancestors = path.ancestors();
    let same = ancestors.find(|ancestor| is_same_file(ancestor, directory))?;
    path.strip_prefix(same).ok().map(Path::to_owned)
}
