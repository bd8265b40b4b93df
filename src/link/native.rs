//! shimdoc's own rules: a local link must work on the site that holds its document, or else on
//! GitHub.

use std::borrow::Cow;
use std::path::Path;

use globset::{Glob, GlobMatcher};

use super::choice::SiteChoice;
use super::files::Files;
use super::foreign::ForeignSites;
use super::github;
use super::page::Page;
use super::repository::Repositories;
use super::site::{IncludeFault, Sites};
use super::target::{self, LocalTarget, Target};
use super::verdict::{Cause, LinkWarning, Miss, Ruling, SkipReason, WarningKind};
use crate::document::Link;

pub(super) struct NativeJudge<'a> {
    root: &'a Path,
    choice: SiteChoice,
    ignored: Vec<GlobMatcher>,
    sites: Sites,
    foreign: ForeignSites,
    files: Files,
}

impl<'a> NativeJudge<'a> {
    pub(super) fn new(root: &'a Path, choice: SiteChoice, ignored: &[Glob], files: Files) -> Self {
        Self {
            root,
            choice,
            ignored: ignored.iter().map(Glob::compile_matcher).collect(),
            sites: Sites::new(root, choice),
            foreign: ForeignSites::new(choice == SiteChoice::Auto),
            files,
        }
    }

    /// The page with the links that its site's generator sees in it.
    pub(super) fn as_built<'p>(&mut self, page: &'p Page) -> Cow<'p, Page> {
        let built = match self.sites.find(&page.path, &mut self.files) {
            Some(site) => site.reread(page),
            None => self.behind_symlink(page),
        };
        built.map_or(Cow::Borrowed(page), Cow::Owned)
    }

    /// GitHub shows the text of a symlink only if it is a README, so others are read where they lead.
    fn behind_symlink(&mut self, page: &Page) -> Option<Page> {
        let (path, files) = (&page.path, &mut self.files);
        if github::is_readme(path)
            || !path.is_symlink()
            || self.foreign.find(path, self.root, files).is_some()
        {
            return None;
        }
        Some(Page {
            path: Repositories::resolved(path, &files.repository_of(path)?)?,
            ..page.clone()
        })
    }

    pub(super) fn judge(&mut self, link: &Link, document: &Path) -> Ruling {
        let is_template = target::is_template(&link.destination);
        match Target::parse(&link.destination, link.is_image) {
            Target::OtherScheme if !target::is_on_disk(&link.destination) => Ruling::Unlisted,
            _ if link.is_excused => Ruling::skipped(SkipReason::Excused),
            _ if self.ignores(&link.destination) => Ruling::skipped(SkipReason::Ignored),
            _ if link.has_bare_space && !is_template && !self.takes_spaces(document) => {
                Ruling::Judged(Err(Cause::BareSpace.into()))
            }
            Target::Web(_) | Target::OtherScheme if is_template => {
                Ruling::skipped(SkipReason::Template)
            }
            Target::OtherScheme => Ruling::Judged(Err(Cause::OnDisk.into())),
            Target::Web(url) => Ruling::NeedsFetch(url),
            Target::Local(target) if is_template || link.is_expression => {
                Ruling::Judged(self.check_template(link, &target, document))
            }
            Target::Local(target) => Ruling::Judged(self.check_local(link, &target, document)),
        }
    }

    fn check_template(
        &mut self,
        link: &Link,
        target: &LocalTarget,
        document: &Path,
    ) -> Result<(), Miss> {
        if let Some(site) = self.sites.find(document, &mut self.files)
            && let Some(result) = site.check_reference(link, document, &mut self.files)
        {
            return result;
        }
        // A project of templates has files with such names.
        let path = github::locate(&target.path, document, self.root);
        if target::is_template(&target.path.to_string_lossy()) && self.files.has(&path, document) {
            return self.check_local(link, target, document);
        }
        Err(SkipReason::Template.into())
    }

    fn check_local(
        &mut self,
        link: &Link,
        target: &LocalTarget,
        document: &Path,
    ) -> Result<(), Miss> {
        let files = &mut self.files;
        let Some(site) = self.sites.find(document, files) else {
            let result = github::check_for_reader(link, target, document, self.root, files);
            let site = self.foreign.find(document, self.root, files);
            let doubt = site.and_then(|site| site.doubt(&result, target, document, files));
            return doubt.map_or(result, |reason| Err(reason.into()));
        };
        let Err(miss) = site.check(link, target, document, files) else {
            return Ok(());
        };
        match (
            miss,
            github::check_for_reader(link, target, document, self.root, files),
        ) {
            (_, on_github @ (Ok(()) | Err(Miss::Unknown(_))))
                if site.is_read_on_github(document) =>
            {
                on_github
            }
            (Miss::Dead(cause), Ok(())) => Err(Cause::OnlyOnGitHub(Box::new(cause)).into()),
            (Miss::Dead(on_site), Err(Miss::Dead(on_github))) => {
                Err(more_helpful(on_site, on_github, target).into())
            }
            (miss, _) => Err(miss),
        }
    }

    /// Whether the document's generator makes a link of `[a](b c.md)`, as CommonMark does not.
    fn takes_spaces(&mut self, document: &Path) -> bool {
        match self.sites.find(document, &mut self.files) {
            Some(site) => site.takes_spaces(),
            None => {
                let site = self.foreign.find(document, self.root, &mut self.files);
                site.is_some_and(|site| site.takes_spaces())
            }
        }
    }

    fn ignores(&self, target: &str) -> bool {
        self.ignored.iter().any(|glob| glob.is_match(target))
    }

    pub(super) fn include_faults(&mut self, page: &Page) -> Vec<IncludeFault> {
        let Some(site) = self.sites.find(&page.path, &mut self.files) else {
            return Vec::new();
        };
        let mut faults = site.include_faults(page, &mut self.files);
        faults.retain(|fault| page.checks(fault.line));
        for fault in &mut faults {
            if page.ignores(fault.line, &fault.written) || self.ignores(&fault.written) {
                fault.miss = SkipReason::Ignored.into();
            }
        }
        faults
    }

    /// Call this after the page's links have been judged, which is when configs are read.
    pub(super) fn warnings(&mut self, page: &Page) -> Vec<LinkWarning> {
        let mut warnings = Vec::new();
        for reference @ (_, label) in &page.undefined_references {
            let site = self.sites.find(&page.path, &mut self.files);
            if !site.is_some_and(|site| site.may_define(label, &page.path, &mut self.files)) {
                warnings.push(LinkWarning::undefined(reference));
            }
        }
        for error in self.sites.take_errors() {
            warnings.push(LinkWarning {
                line: 1,
                kind: WarningKind::Config(error),
            });
        }
        warnings
    }

    /// A generator that was asked for, and judged nothing, would pass for a check that was made.
    pub(super) fn warning_about_choice(&mut self, pages: &[Page]) -> Option<LinkWarning> {
        let SiteChoice::Only(generator) = self.choice else {
            return None;
        };
        let has_site = |page: &Page| self.sites.find(&page.path, &mut self.files).is_some();
        let kind = WarningKind::NoSite(generator);
        (!pages.iter().any(has_site)).then_some(LinkWarning { line: 1, kind })
    }
}

/// Of the two reasons why a link is dead, the one that is nearer to what its author meant.
fn more_helpful(on_site: Cause, on_github: Cause, target: &LocalTarget) -> Cause {
    let found_file = matches!(on_github, Cause::NoAnchor { .. } | Cause::NoLine { .. });
    let has_hint = matches!(
        on_github,
        Cause::LetterCase { .. }
            | Cause::NoFile {
                similar: Some(_),
                ..
            }
    );
    let names_file = target.path.is_relative()
        && target
            .path
            .extension()
            .is_some_and(|extension| extension != "html");
    match on_site {
        Cause::NoAnchor { .. } | Cause::LeftOut { .. } => on_site,
        _ if found_file => on_github,
        Cause::NoRoute { .. } if names_file => on_github,
        Cause::NoRoute { similar: None, .. } if has_hint => on_github,
        _ => on_site,
    }
}
