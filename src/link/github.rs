//! Whether a link works when its document is read on GitHub.

use std::path::{Path, PathBuf};

use super::files::{Files, is_html};
use super::target::LocalTarget;
use super::verdict::{Cause, Miss, SkipReason};
use crate::document::Link;
use crate::os::path::normalized;

/// GitHub puts this before every anchor, and takes links with or without it.
const ANCHOR_PREFIX: &str = "user-content-";

/// The pages that GitHub has below `/OWNER/REPOSITORY/`.
const OWN_PAGES: &str = "actions activity archive attestations blame blob branches commit commits \
    community compare contribute contributors deployments discussions edit files find fork forks \
    generate graphs issues labels milestone milestones network new packages pkgs projects pull \
    pulls pulse raw releases rules search security settings stargazers subscription tags tree \
    upload watchers wiki workflows";

/// Whether `#Install` finds the anchor `install`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Capitals {
    Folded,
    Kept,
}

/// Where `path` leads from `document`. A leading slash means `root`.
pub(super) fn locate(path: &Path, document: &Path, root: &Path) -> PathBuf {
    if path.as_os_str().is_empty() {
        return document.to_owned();
    }
    match path.strip_prefix("/") {
        Ok(rooted) => normalized(&root.join(rooted)),
        Err(_) => normalized(&document.with_file_name("").join(path)),
    }
}

/// As `check_link`, but nothing counts that lies on this disk alone.
pub(super) fn check_for_reader(
    link: &Link,
    target: &LocalTarget,
    document: &Path,
    project: &Path,
    files: &mut Files,
) -> Result<(), Miss> {
    let top = files.repository_of(document);
    let root = top.as_deref().unwrap_or(project);
    let inside = document.strip_prefix(root).unwrap_or(document);
    let from_root = locate(&target.path, inside, "".as_ref());
    let beyond = from_root.strip_prefix("../..");
    if beyond.is_ok_and(is_own_page) || is_template(inside) && leads_from_issue(&target.path) {
        return Err(SkipReason::GitHubPage.into());
    }
    if top.is_some() && from_root.starts_with("..") {
        return Err(Cause::LeavesRepository.into());
    }
    let path = locate(&target.path, document, root);
    if path != document && files.has(&path, document) {
        files.check_published(&path, document)?;
        if top.is_some() {
            check_way(&path, document, files)?;
        }
    }
    let is_box = |anchor: &str| anchor == "readme" || anchor.ends_with("-ov-file");
    // These name the boxes around a README on its folder's page.
    if is_readme(&path) && target.anchor.as_deref().is_some_and(is_box) {
        return Ok(files.find(&path, document)?);
    }
    check_link(link, target, document, root, files)?;
    Ok(require_read(&path, target.anchor.as_deref(), files)?)
}

/// This disk leads through a symlink and into a submodule. GitHub does neither.
fn check_way(path: &Path, document: &Path, files: &mut Files) -> Result<(), Miss> {
    let is_written = |part: &&Path| !document.starts_with(part);
    for folder in path.ancestors().skip(1).take_while(is_written) {
        let what = if folder.is_symlink() {
            "a symlink"
        } else if files.listing(folder).contains(".git") {
            "a submodule"
        } else {
            continue;
        };
        let folder = folder.to_owned();
        return Err(Cause::Behind { folder, what }.into());
    }
    if is_written(&path) && path.is_dir() {
        // One that was not fetched is an empty folder.
        let names = files.listing(path);
        if names.contains(".git") || names.iter().next().is_none() {
            return Err(SkipReason::Submodule.into());
        }
    }
    Ok(())
}

/// Skips an anchor that `check` had no means to look for. `#page=2` is an order to a viewer.
pub(super) fn require_read(
    path: &Path,
    anchor: Option<&str>,
    files: &Files,
) -> Result<(), SkipReason> {
    let is_name = anchor.is_some_and(|anchor| !anchor.contains('=') && last_line(anchor).is_none());
    if is_name && !files.has_anchors(path) && !path.is_dir() {
        return Err(SkipReason::UnreadAnchor);
    }
    Ok(())
}

pub(super) fn is_readme(path: &Path) -> bool {
    path.file_stem()
        .is_some_and(|name| name.eq_ignore_ascii_case("README"))
}

/// A file's address is `/OWNER/REPOSITORY/blob/BRANCH/PATH`, so `path` starts two folders up.
fn is_own_page(path: &Path) -> bool {
    let first = path.iter().next();
    first.is_none_or(|first| OWN_PAGES.split(' ').any(|page| first == page))
}

/// Whether the file, from the repository's root, becomes the text of an issue or a pull request.
fn is_template(file: &Path) -> bool {
    let path = file.to_string_lossy().to_lowercase();
    path.contains("issue_template") || path.contains("pull_request_template")
}

/// That text is read at `/OWNER/REPOSITORY/pull/1`.
fn leads_from_issue(path: &Path) -> bool {
    path.strip_prefix("..").is_ok_and(is_own_page)
}

pub(super) fn check_link(
    link: &Link,
    target: &LocalTarget,
    document: &Path,
    root: &Path,
    files: &mut Files,
) -> Result<(), Cause> {
    if link.destination.is_empty() {
        return Err(Cause::NoTarget);
    }
    let path = locate(&target.path, document, root);
    check(
        &path,
        target.anchor.as_deref(),
        document,
        Capitals::Folded,
        files,
    )
}

/// Checks that `path`, to which `document` links, exists and has the anchor.
pub(super) fn check(
    path: &Path,
    anchor: Option<&str>,
    document: &Path,
    capitals: Capitals,
    files: &mut Files,
) -> Result<(), Cause> {
    if path != document {
        files.find(path, document)?;
    }
    let Some(anchor) = anchor else {
        return Ok(());
    };
    if path.is_dir() {
        let readme = readme(path, files).ok_or_else(|| Cause::NoReadme(path.to_owned()))?;
        if anchor == "readme" {
            return Ok(());
        }
        return check_anchor(&readme, anchor, capitals, files);
    }
    let line = last_line(anchor);
    if files.has_anchors(path) {
        let result = check_anchor(path, anchor, capitals, files);
        if result.is_ok() || line.is_none() {
            return result;
        }
    }
    match line {
        Some(line) if line > files.line_count(path) => Err(Cause::NoLine {
            path: path.to_owned(),
            line,
        }),
        _ => Ok(()),
    }
}

fn readme(folder: &Path, files: &mut Files) -> Option<PathBuf> {
    let listing = files.listing(folder);
    let index = listing.contains("index.md").then_some("index.md");
    let path = folder.join(listing.in_any_case("README.md").or(index)?);
    path.is_file().then_some(path)
}

fn check_anchor(
    path: &Path,
    anchor: &str,
    capitals: Capitals,
    files: &mut Files,
) -> Result<(), Cause> {
    let anchors = files.anchors(path)?;
    let bare = anchor.strip_prefix(ANCHOR_PREFIX).unwrap_or(anchor);
    // GitHub's own script folds the capitals, and an HTML page does not have it.
    let folds = capitals == Capitals::Folded && !is_html(path);
    if anchors.contains(anchor)
        || anchors.contains(bare)
        || folds && anchors.contains(&bare.to_lowercase())
    {
        return Ok(());
    }
    Err(Cause::no_anchor(path, anchor, &anchors))
}

/// The last line that an anchor such as `L10`, `L10-L20` or `L10C5` names.
fn last_line(anchor: &str) -> Option<usize> {
    let mut last = 0;
    for part in anchor.split('-') {
        let number = part.strip_prefix('L')?.split('C').next()?;
        last = last.max(number.parse().ok()?);
    }
    Some(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_start_at_the_document_or_the_root() {
        let found = |path: &str| locate(path.as_ref(), "/r/docs/a.md".as_ref(), "/r".as_ref());
        assert_eq!(found(""), Path::new("/r/docs/a.md"));
        assert_eq!(found("./b.md"), Path::new("/r/docs/b.md"));
        assert_eq!(found("../b.md"), Path::new("/r/b.md"));
        assert_eq!(found("/src/b.rs"), Path::new("/r/src/b.rs"));
    }

    #[test]
    fn line_anchors_name_their_last_line() {
        assert_eq!(last_line("L7"), Some(7));
        assert_eq!(last_line("L7C2-L12C9"), Some(12));
        assert_eq!(last_line("Linux"), None);
        assert_eq!(last_line("L7-notes"), None);
    }
}
