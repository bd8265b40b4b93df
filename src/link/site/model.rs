//! What the model of each generator answers, and the words of its answers.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::exclusion::Omission;
use super::include::SiteInclude;
use super::outline::Anchors;
use super::routes::Resource;
use crate::document::{Document, Link, Markup, ReadOptions};
use crate::link::files::Files;
use crate::link::page::Page;
use crate::link::verdict::{Cause, SkipReason};
use crate::os::path::normalized;

/// One config of one generator.
pub(super) trait Site {
    /// The folders whose documents the site builds.
    fn roots(&self) -> Vec<&Path>;

    fn resolve(&self, request: &SiteLink, files: &mut Files) -> Lookup;

    /// The anchors of a page whose includes are in place.
    fn anchors(&self, document: &Document, text: &str) -> Anchors;

    /// Why a file is not built, though it is below a content root.
    fn omission(&self, file: &Path) -> Option<Omission>;

    /// All that reads as an include in the text of `file`, in order.
    fn includes(&self, _file: &Path, _text: &str) -> Vec<SiteInclude> {
        Vec::new()
    }

    /// All that reads as an include of any file, be it of code, in order.
    fn required(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        self.includes(file, text)
    }

    /// Whether an include is carried out in code too.
    fn includes_in_code(&self) -> bool {
        false
    }

    /// The files that `file` may include in a way that cannot be followed.
    fn named_files(&self, _file: &Path, _text: &str) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The text that is added to every page.
    fn appendix(&self) -> String {
        String::new()
    }

    fn included_links_start(&self) -> LinksStart {
        LinksStart::Includer
    }

    /// Where a destination in the generator's own template syntax leads, and its anchor.
    fn resolve_template(&self, _written: &str, _from: &Path) -> Option<(Lookup, Option<String>)> {
        None
    }

    /// Whether `document` lists chapters, of which a draft has an empty link.
    fn lists_drafts(&self, _document: &Path) -> bool {
        false
    }

    /// Whether `[a](b c.md)` is a link.
    fn takes_spaces(&self) -> bool {
        false
    }

    /// Whether a plugin gives `[text][name]` a target.
    fn has_automatic_references(&self) -> bool {
        false
    }

    /// The page as the generator reads it, where that gives other links than GitHub sees.
    fn reread(&self, _page: &Page) -> Option<Page> {
        None
    }

    /// Rewrites what gives an anchor in the generator's Markdown alone, so that our parser sees it.
    fn to_plain_markdown<'a>(&self, text: &'a str) -> Cow<'a, str> {
        text.into()
    }

    fn parse(&self, text: &str) -> Document {
        Markup::Markdown.read(text, &ReadOptions::default())
    }
}

/// Where the relative links of an included file start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LinksStart {
    File,
    Includer,
    /// It depends on a version or a template.
    Either,
}

/// Nothing, if a folder has no config of the generator.
pub(super) type Loaded = Result<Option<Box<dyn Site>>, Cause>;

/// A link with a path, as a generator is asked about it.
pub(super) struct SiteLink<'a> {
    pub(super) link: &'a Link,
    /// Decoded, and never empty.
    pub(super) path: &'a str,
    pub(super) anchor: Option<&'a str>,
    pub(super) document: &'a Path,
}

impl SiteLink<'_> {
    pub(super) fn is_rooted(&self) -> bool {
        self.path.starts_with('/')
    }

    /// The file that the path names, if it is read from the document's folder.
    pub(super) fn beside_document(&self) -> PathBuf {
        beside(self.document, self.path)
    }
}

/// Why a generator has nothing for a request.
pub(super) enum NotFound {
    Unknown(SkipReason),
    Missing {
        cause: Cause,
        /// The files that would mend it. A build step may write one of them.
        sources: Vec<PathBuf>,
    },
}

pub(super) type Lookup = Result<Resource, NotFound>;

impl From<SkipReason> for NotFound {
    fn from(reason: SkipReason) -> Self {
        Self::Unknown(reason)
    }
}

/// Where `path` leads from the folder of `file`.
pub(super) fn beside(file: &Path, path: &str) -> PathBuf {
    normalized(&file.with_file_name("").join(path))
}

/// The first of `candidates` that exists. If none does, the error is about the first.
pub(super) fn first_file(
    candidates: Vec<PathBuf>,
    document: &Path,
    files: &mut Files,
) -> Result<PathBuf, NotFound> {
    if let Some(found) = candidates.iter().find(|path| files.has(path, document)) {
        return Ok(found.clone());
    }
    let cause = candidates
        .first()
        .and_then(|path| files.find(path, document).err());
    Err(NotFound::Missing {
        cause: cause.unwrap_or(Cause::NoTarget),
        sources: candidates,
    })
}
