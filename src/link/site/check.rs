//! Judges links on one site: the part that is the same for every generator.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::built::{self, BuiltPage, IncludeFault};
use super::exclusion::Omission;
use super::include::Excerpt;
use super::model::{LinksStart, Lookup, NotFound, Site, SiteLink};
use super::routes::{Resource, markdown_files};
use crate::document::Link;
use crate::link::files::{Files, is_markdown, read_text};
use crate::link::github::{self, Capitals};
use crate::link::page::Page;
use crate::link::target::{LocalTarget, Target, is_template};
use crate::link::verdict::{Cause, Miss, SkipReason};

/// From how many of the pages that include a file its links are tried.
const INCLUDERS_TRIED: usize = 10;

/// A site, and what has been worked out about its pages.
pub(in crate::link) struct SiteChecker {
    site: Box<dyn Site>,
    pages: RefCell<HashMap<PathBuf, Result<Rc<BuiltPage>, Cause>>>,
    /// For each included file, the pages that include it.
    includers: OnceCell<HashMap<PathBuf, Vec<Includer>>>,
}

struct Includer {
    page: PathBuf,
    /// Whether it takes all of the file, and so each of its links.
    takes_all: bool,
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
            return self.check_own_anchor(anchor, document, files);
        }
        let mut check_from = |document: &Path| {
            let request = SiteLink {
                link,
                path: &path,
                anchor,
                document,
            };
            self.check_request(&request, files)
        };
        let own = check_from(document);
        let start = self.site.included_links_start();
        let is_dead = |result: &Result<(), Miss>| matches!(result, Err(Miss::Dead(_)));
        if start == LinksStart::File || start == LinksStart::Either && !is_dead(&own) {
            return own;
        }
        let mut result = own;
        for Includer { page, takes_all } in self.includers(document).iter().take(INCLUDERS_TRIED) {
            let is_binding =
                start == LinksStart::Includer && *takes_all && self.site.omission(page).is_none();
            match check_from(page) {
                Err(Miss::Dead(cause)) if is_binding => {
                    let (page, cause) = (page.clone(), Box::new(cause));
                    return Err(Cause::InIncluder { page, cause }.into());
                }
                Ok(()) => result = Ok(()),
                unknown if is_binding && is_dead(&result) => result = unknown,
                _ => {}
            }
        }
        result
    }

    fn check_request(&self, request: &SiteLink, files: &mut Files) -> Result<(), Miss> {
        let SiteLink {
            anchor, document, ..
        } = *request;
        let found = self.site.resolve(request, files);
        let result = self.check_found(found, anchor, document, files);
        if result.is_ok() || request.is_rooted() {
            return result;
        }
        let file = request.beside_document();
        match result {
            _ if self.root_of(&file).is_some() => result,
            // What serves the site may have a page for such a file, but not for a missing one.
            Err(Miss::Unknown(SkipReason::OutsideSite)) if is_markdown(&file) => {
                files.check_source(&file, document)?;
                github::check(&file, anchor, document, Capitals::Folded, files)?;
                result
            }
            Err(Miss::Dead(Cause::NoRoute { .. })) if file.is_file() => {
                Err(Cause::AboveRoot(file).into())
            }
            _ => result,
        }
    }

    pub(in crate::link) fn include_faults(
        &self,
        page: &Page,
        files: &mut Files,
    ) -> Vec<IncludeFault> {
        if self.is_read_on_github(&page.path) {
            return Vec::new();
        }
        let mut faults = built::missing_includes(&*self.site, page, files);
        if self.site.included_links_start() != LinksStart::Includer {
            return faults;
        }
        // A file below a root answers for its own links. Others are judged only as on GitHub.
        let is_outside = |file: &Path| is_markdown(file) && self.root_of(file).is_none();
        for (line, file, link) in built::included_links(&*self.site, page, is_outside, files) {
            let is_plain = !link.is_excused && !link.has_bare_space && !link.destination.is_empty();
            if is_plain
                && !is_template(&link.destination)
                && let Target::Local(target) = Target::parse(&link.destination, link.is_image)
                && let Err(Miss::Dead(cause)) = self.check(&link, &target, &page.path, files)
            {
                let cause = Box::new(cause);
                faults.push(IncludeFault {
                    line,
                    kind: if link.is_image { "image" } else { "link" },
                    written: link.destination,
                    miss: Cause::InIncluded { file, cause }.into(),
                });
            }
        }
        faults
    }

    /// Whether the site shows nothing of `document`, now or later.
    pub(in crate::link) fn is_read_on_github(&self, document: &Path) -> bool {
        matches!(self.site.omission(document), Some(Omission::Excluded(_)))
            && !self.is_fragment(document)
    }

    pub(in crate::link) fn takes_spaces(&self) -> bool {
        self.site.takes_spaces()
    }

    /// Whether a `[text][label]` that `document` does not define may be defined on the site.
    pub(in crate::link) fn may_define(
        &self,
        label: &str,
        document: &Path,
        files: &mut Files,
    ) -> bool {
        let mut defines = |page: &Path| {
            self.page(page, files)
                .is_ok_and(|page| page.may_define(label))
        };
        let mut includers = self.includers(document).iter().take(INCLUDERS_TRIED);
        self.site.has_automatic_references()
            || defines(document)
            || includers.any(|includer| defines(&includer.page))
    }

    fn check_own_anchor(
        &self,
        anchor: Option<&str>,
        document: &Path,
        files: &mut Files,
    ) -> Result<(), Miss> {
        let Some(anchor) = anchor else {
            return Ok(());
        };
        match self.check_anchor(document, anchor, files) {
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
        let resource = match found {
            Ok(resource) => resource,
            Err(NotFound::Unknown(reason)) => return Err(reason.into()),
            Err(NotFound::Missing { sources, .. }) if files.may_be_written(&sources, document) => {
                return Err(SkipReason::GitIgnored.into());
            }
            Err(NotFound::Missing { cause, .. }) => return Err(cause.into()),
        };
        let file = match &resource {
            Resource::Page(file) | Resource::File(file) => file,
            Resource::Unsure(page, reason) => {
                self.check_found(Ok(Resource::Page(page.clone())), anchor, document, files)?;
                return Err((*reason).into());
            }
            Resource::Generated if anchor.is_some() => {
                return Err(SkipReason::GeneratedAnchor.into());
            }
            Resource::Generated | Resource::Redirect => return Ok(()),
        };
        let omission = self.site.omission(file).filter(|_| file != document);
        if let Some(Omission::Draft(reason) | Omission::Excluded(reason)) = omission {
            // Drafts may come out together.
            let is_draft = |omission| matches!(omission, Some(Omission::Draft(_)));
            if is_draft(omission) && is_draft(self.site.omission(document)) {
                return Err(SkipReason::Draft.into());
            }
            return Err(Cause::LeftOut {
                path: file.clone(),
                reason,
            }
            .into());
        }
        files.check_source(file, document)?;
        match (&resource, anchor) {
            (_, None) => {}
            (Resource::Page(_), Some(anchor)) => self.check_anchor(file, anchor, files)?,
            _ => {
                github::check(file, anchor, document, Capitals::Kept, files)?;
                github::require_read(file, anchor, files)?;
            }
        }
        match omission {
            Some(Omission::Unknown(key)) => Err(SkipReason::Setting(key).into()),
            _ => Ok(()),
        }
    }

    fn check_anchor(&self, path: &Path, anchor: &str, files: &mut Files) -> Result<(), Miss> {
        self.page(path, files)?.check_anchor(path, anchor)
    }

    fn page(&self, path: &Path, files: &mut Files) -> Result<Rc<BuiltPage>, Cause> {
        let mut pages = self.pages.borrow_mut();
        let page = pages.entry(path.to_owned());
        page.or_insert_with(|| BuiltPage::read(&*self.site, path, files).map(Rc::new))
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

    fn includers(&self, file: &Path) -> &[Includer] {
        let includers = self.includers.get_or_init(|| {
            let mut includers: HashMap<PathBuf, Vec<Includer>> = HashMap::new();
            for page in self.site.roots().into_iter().flat_map(markdown_files) {
                let text = read_text(&page.path).unwrap_or_default();
                let mut add = |file, takes_all| {
                    let page = page.path.clone();
                    includers
                        .entry(file)
                        .or_default()
                        .push(Includer { page, takes_all });
                };
                let find = |text: &str| self.site.includes(&page.path, text);
                for include in built::outside_code(&*self.site, &text, find) {
                    if let Some(file) = include.file {
                        add(file, include.part == Excerpt::Whole);
                    }
                }
                for file in self.site.named_files(&page.path, &text) {
                    add(file, false);
                }
            }
            includers
        });
        includers.get(file).map_or(&[], Vec::as_slice)
    }
}
