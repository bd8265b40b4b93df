//! Links to files, each of which is listed or parsed at most once.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::document::{Document, Flavour};
use crate::limits::DOCUMENT_BYTES;
use crate::load::is_markdown;
use crate::plan::Plan;
use crate::suggestion::{did_you_mean, nearest};
use crate::text_file;
use crate::wording::from_here;

/// GitHub puts this before every anchor, and takes links with or without it.
const GITHUB_PREFIX: &str = "user-content-";

pub struct Files {
    listings: HashMap<PathBuf, BTreeSet<OsString>>,
    anchors: HashMap<PathBuf, Result<BTreeSet<String>, String>>,
}

fn read_anchors(path: &Path) -> Result<BTreeSet<String>, String> {
    let bytes = text_file::read_regular(path, DOCUMENT_BYTES)
        .map_err(|cause| format!("cannot read {}: {cause}", from_here(path).display()))?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text_file::without_bom(&text);
    // Without blank lines, a page is one block of HTML to the Markdown parser.
    let as_block = || {
        text.lines()
            .filter(|line| !line.trim().is_empty())
            .fold("<div>".to_owned(), |all, line| all + "\n" + line)
    };
    let text = if is_markdown(path) {
        text.to_owned()
    } else {
        as_block()
    };
    Ok(Document::parse(&text, Flavour::of(path))
        .anchors
        .into_iter()
        .collect())
}

/// The last line that an anchor such as `L10` or `L10-L20` names.
fn last_line(anchor: &str) -> Option<usize> {
    let number = |part: &str| part.strip_prefix('L')?.split('C').next()?.parse().ok();
    anchor
        .split('-')
        .map(number)
        .collect::<Option<Vec<usize>>>()?
        .into_iter()
        .max()
}

impl Files {
    pub fn new<'a>(plans: impl Iterator<Item = &'a Plan>) -> Self {
        let anchors = plans.map(|plan| {
            (
                plan.absolute_path.clone(),
                Ok(plan.anchors.iter().cloned().collect()),
            )
        });
        Self {
            listings: HashMap::new(),
            anchors: anchors.collect(),
        }
    }

    fn listing(&mut self, directory: &Path) -> &BTreeSet<OsString> {
        let list = || {
            directory
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.file_name())
                .collect()
        };
        self.listings
            .entry(directory.to_owned())
            .or_insert_with(list)
    }

    /// Goes by listings, because on macOS a name in the wrong letter case would open too.
    fn find(&mut self, path: &Path, document: &Path) -> Result<(), String> {
        let mut written: Vec<_> = path
            .ancestors()
            .take_while(|part| !document.starts_with(part))
            .collect();
        while let Some((part, (directory, name))) = written
            .pop()
            .and_then(|it| Some((it, it.parent().zip(it.file_name())?)))
        {
            let listing = self.listing(directory);
            if listing.contains(name) {
                continue;
            }
            let (name, names) = (name.to_string_lossy(), || {
                listing.iter().map(|it| it.to_string_lossy())
            });
            let twin = names().find(|other| other.to_lowercase() == name.to_lowercase());
            if twin.is_none() && part.exists() {
                continue;
            }
            let cause = if twin.is_some() {
                " in this letter case"
            } else {
                ""
            };
            let with_extension = || {
                names()
                    .find(|other| Path::new(&**other).file_stem() == Path::new(&*name).file_stem())
            };
            let found = twin
                .or_else(|| nearest(&name, names()))
                .or_else(with_extension);
            let hint = found.map(|found| {
                format!(
                    "; did you mean `{}`?",
                    from_here(&directory.join(&*found)).display()
                )
            });
            return Err(format!(
                "{} does not exist{cause}{}",
                from_here(part).display(),
                hint.unwrap_or_default()
            ));
        }
        path.metadata()
            .map(drop)
            .map_err(|cause| format!("cannot read {}: {cause}", from_here(path).display()))
    }

    pub fn check(
        &mut self,
        path: &Path,
        anchor: Option<&str>,
        document: &Path,
    ) -> Result<(), String> {
        if path != document {
            self.find(path, document)?;
        }
        let Some(anchor) = anchor else { return Ok(()) };
        if path.is_dir() {
            let readme = self
                .listing(path)
                .iter()
                .find(|name| name.eq_ignore_ascii_case("README.md") || *name == "index.md");
            return match readme
                .map(|name| path.join(name))
                .filter(|readme| readme.is_file())
            {
                Some(_) if anchor == "readme" => Ok(()),
                Some(readme) => self.check_anchor(&readme, anchor),
                None => Err(format!(
                    "{} has no README.md that could hold the anchor",
                    from_here(path).display()
                )),
            };
        }
        let has_anchors = is_markdown(path)
            || self.anchors.contains_key(path)
            || path
                .extension()
                .is_some_and(|it| it == "html" || it == "htm");
        let named = if has_anchors {
            self.check_anchor(path, anchor)
        } else {
            Ok(())
        };
        match last_line(anchor).filter(|_| !has_anchors || named.is_err()) {
            Some(line) => {
                let bytes = text_file::read_regular(path, DOCUMENT_BYTES).unwrap_or_default();
                let is_there = bytes.split_inclusive(|byte| *byte == b'\n').count() >= line;
                is_there
                    .then_some(())
                    .ok_or_else(|| format!("{} has no line {line}", from_here(path).display()))
            }
            None => named,
        }
    }

    fn check_anchor(&mut self, path: &Path, anchor: &str) -> Result<(), String> {
        let anchors = self
            .anchors
            .entry(path.to_owned())
            .or_insert_with(|| read_anchors(path))
            .as_ref()
            .map_err(Clone::clone)?;
        if anchors.contains(anchor)
            || anchor
                .strip_prefix(GITHUB_PREFIX)
                .is_some_and(|it| anchors.contains(it))
        {
            return Ok(());
        }
        let hint = did_you_mean(
            &format!("#{anchor}"),
            anchors.iter().map(|known| format!("#{known}")),
        );
        Err(format!(
            "{} has no anchor `#{anchor}`{hint}",
            from_here(path).display()
        ))
    }
}
