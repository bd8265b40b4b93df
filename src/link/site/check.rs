//! Judges links on one site: the part that is the same for every generator.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::built::{self, BuiltPage};
use super::model::{Lookup, NotFound, Site, SiteLink};
use super::routes::{Resource, markdown_files};
use crate::document::Link;
use crate::link::files::{Files, read_text};
use crate::link::github::{self, Capitals};
use crate::link::page::Page;
use crate::link::target::LocalTarget;
use crate::link::verdict::{Cause, Miss, SkipReason};

/// From how many of the pages that include a file its links are tried.
const INCLUDERS_TRIED: usize = 10;

/// A site, and what has been worked out about its pages.
pub(in crate::link) struct SiteChecker {
    site: Box<dyn Site>,
    pages: RefCell<HashMap<PathBuf, Result<Rc<BuiltPage>, Cause>>>,
    /// For each included file, the pages that include it.
    includers: OnceCell<HashMap<PathBuf, Vec<PathBuf>>>,
}

impl SiteChecker {
    pub(super) fn new(site: Box<dyn Site>) -> Self {
        Self {
            site,
            pages: RefCell::default(),
            includers: OnceCell::new(),
        }
    }

    /// The innermost content root that holds `document`.
    pub(super) fn root_of(&self, document: &Path) -> Option<&Path> {
        let holders = self
            .site
            .roots()
            .into_iter()
            .filter(|root| document.starts_with(root));
        holders.max_by_key(|root| root.as_os_str().len())
    }

    /// The page as the generator reads it, where that gives other links than GitHub sees.
    pub(in crate::link) fn reread(&self, page: &Page) -> Option<Page> {
        self.site.reread(page)
    }

    /// Judges a link that is Hugo's `ref` or `relref`, and no other.
    pub(in crate::link) fn check_reference(
        &self,
        link: &Link,
        document: &Path,
        files: &mut Files,
    ) -> Option<Result<(), Miss>> {
        let (found, anchor) = self.site.resolve_template(&link.destination, document)?;
        Some(self.check_found(found, anchor.as_deref(), document, files))
    }

    pub(in crate::link) fn check(
        &self,
        link: &Link,
        target: &LocalTarget,
        document: &Path,
        files: &mut Files,
    ) -> Result<(), Miss> {
        if link.destination.is_empty() && self.site.lists_drafts(document) {
            return Err(SkipReason::Draft.into());
        } else if link.destination.is_empty() {
            return Err(Cause::NoTarget.into());
        }
        let anchor = target.anchor.as_deref();
        let path = target.path.to_string_lossy();
        if path.is_empty() {
            return self.check_own_anchor(anchor, document);
        }
        let mut check_from = |document: &Path| {
            let request = SiteLink {
                link,
                path: &path,
                anchor,
                document,
            };
            let found = self.site.resolve(&request, files);
            self.check_found(found, anchor, document, files)
        };
        let result = check_from(document);
        if self.site.pastes_includes() && matches!(result, Err(Miss::Dead(_))) {
            let mut includers = self.includers(document).iter().take(INCLUDERS_TRIED);
            if includers.any(|page| check_from(page).is_ok()) {
                return Ok(());
            }
        }
        result
    }

    /// Whether a `[text][label]` that `document` does not define may be defined on the site.
    pub(in crate::link) fn may_define(&self, label: &str, document: &Path) -> bool {
        let defines = |page: &Path| self.page(page).is_ok_and(|page| page.may_define(label));
        let mut includers = self.includers(document).iter().take(INCLUDERS_TRIED);
        self.site.has_automatic_references()
            || defines(document)
            || includers.any(|page| defines(page))
    }

    fn check_own_anchor(&self, anchor: Option<&str>, document: &Path) -> Result<(), Miss> {
        let Some(anchor) = anchor else {
            return Ok(());
        };
        match self.check_anchor(document, anchor) {
            Err(Miss::Dead(_)) if self.is_fragment(document) => Err(SkipReason::Fragment.into()),
            result => result,
        }
    }

    fn check_found(
        &self,
        found: Lookup,
        anchor: Option<&str>,
        document: &Path,
        files: &mut Files,
    ) -> Result<(), Miss> {
        match (found, anchor) {
            (Err(NotFound::Unknown(reason)), _) => Err(reason.into()),
            (Err(NotFound::Missing { cause, sources }), _) => {
                if files.may_be_written(&sources, document) {
                    Err(SkipReason::GitIgnored.into())
                } else {
                    Err(cause.into())
                }
            }
            (Ok(_), None) | (Ok(Resource::Redirect), _) => Ok(()),
            (Ok(Resource::Generated), Some(_)) => Err(SkipReason::GeneratedAnchor.into()),
            (Ok(Resource::Page(page)), Some(anchor)) => self.check_anchor(&page, anchor),
            (Ok(Resource::File(file)), Some(_)) => Ok(github::check(
                &file,
                anchor,
                document,
                Capitals::Kept,
                files,
            )?),
        }
    }

    fn check_anchor(&self, path: &Path, anchor: &str) -> Result<(), Miss> {
        self.page(path)?.check_anchor(path, anchor)
    }

    fn page(&self, path: &Path) -> Result<Rc<BuiltPage>, Cause> {
        let mut pages = self.pages.borrow_mut();
        let page = pages.entry(path.to_owned());
        page.or_insert_with(|| BuiltPage::read(&*self.site, path).map(Rc::new))
            .clone()
    }

    /// Whether the file is meant to be part of another page.
    fn is_fragment(&self, document: &Path) -> bool {
        let root = self.root_of(document).unwrap_or(document);
        let mut parts = document.strip_prefix(root).into_iter().flatten();
        let is_marked = parts.any(|part| {
            let name = part.to_string_lossy();
            name.starts_with('_') && !name.starts_with("_index.")
        });
        is_marked || !self.includers(document).is_empty()
    }

    fn includers(&self, file: &Path) -> &[PathBuf] {
        let includers = self.includers.get_or_init(|| {
            let mut includers: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
            for page in self.site.roots().into_iter().flat_map(markdown_files) {
                let text = read_text(&page.path).unwrap_or_default();
                let includes = built::includes(&*self.site, &page.path, &text);
                let named = self.site.named_files(&page.path, &text);
                for file in includes
                    .into_iter()
                    .map(|include| include.file)
                    .chain(named)
                {
                    includers.entry(file).or_default().push(page.path.clone());
                }
            }
            includers
        });
        includers.get(file).map_or(&[], Vec::as_slice)
    }
}
