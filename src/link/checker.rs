//! The one checker: sends each link to the rules that judge it, and gathers the verdicts.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use globset::{Glob, GlobMatcher};

use super::files::Files;
use super::github::{self, Capitals};
use super::online;
use super::target::{self, LocalTarget, Target};
use super::text_runner::{self, TextRunnerRules};
use super::verdict::{Cause, LinkVerdict, LinkWarning, Miss, SkipReason, WarningKind};
use super::{CheckedLink, LinkOptions, Page, PageReport, Rules};
use crate::document::Link;

pub(super) struct Checker<'a> {
    options: &'a LinkOptions,
    ignored: Vec<GlobMatcher>,
    documents: HashSet<&'a Path>,
    files: Files,
}

/// How far a link gets without the network.
enum Progress {
    Judged(Result<(), Miss>),
    NeedsFetch(String),
    /// No setting would check it.
    Unlisted,
}

/// An external link, and its place in the reports.
struct Fetch {
    page: usize,
    link: usize,
    url: String,
    is_image: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn new(pages: &'a [Page], options: &'a LinkOptions) -> Self {
        let mut files = Files::default();
        for page in pages {
            files.add_document(&page.path, &page.anchors);
        }
        let ignored = match &options.rules {
            Rules::Native { ignored, .. } => ignored.iter().map(Glob::compile_matcher).collect(),
            Rules::TextRunner(_) => Vec::new(),
        };
        Self {
            options,
            ignored,
            documents: pages.iter().map(|page| page.path.as_path()).collect(),
            files,
        }
    }

    pub(super) fn check(mut self, pages: &[Page]) -> Vec<PageReport> {
        let mut reports = Vec::new();
        let mut fetches = Vec::new();
        for page in pages {
            let mut report = PageReport::default();
            for link in &page.links {
                let result = match self.check_link(link, &page.path) {
                    Progress::Unlisted => continue,
                    Progress::Judged(result) => result,
                    Progress::NeedsFetch(url) => {
                        fetches.push(Fetch {
                            page: reports.len(),
                            link: report.links.len(),
                            url,
                            is_image: link.is_image,
                        });
                        Err(SkipReason::External.into())
                    }
                };
                report.links.push(CheckedLink {
                    line: link.line,
                    destination: link.destination.clone(),
                    verdict: LinkVerdict::new(result, link.is_image),
                });
            }
            for reference in &page.undefined_references {
                report.warnings.push(LinkWarning {
                    line: reference.line,
                    kind: WarningKind::UndefinedReference(reference.label.clone()),
                });
            }
            reports.push(report);
        }
        self.fetch(&fetches, &mut reports);
        reports
    }

    fn check_link(&mut self, link: &Link, document: &Path) -> Progress {
        match &self.options.rules {
            Rules::Native { .. } => self.check_natively(link, document),
            Rules::TextRunner(rules) => self.check_as_text_runner(link, document, rules),
        }
    }

    fn check_natively(&mut self, link: &Link, document: &Path) -> Progress {
        let skipped = |reason: SkipReason| Progress::Judged(Err(reason.into()));
        let is_template = target::is_template(&link.destination);
        let is_ignored = |glob: &GlobMatcher| glob.is_match(&link.destination);
        match Target::parse(&link.destination, link.is_image) {
            Target::OtherScheme => Progress::Unlisted,
            _ if self.ignored.iter().any(is_ignored) => skipped(SkipReason::Ignored),
            Target::Web(_) if is_template => skipped(SkipReason::Template),
            Target::Web(url) => Progress::NeedsFetch(url),
            Target::Local(target) => match self.check_on_github(link, &target, document) {
                // A project of templates has files with such names, so those that exist pass.
                Err(_) if is_template => skipped(SkipReason::Template),
                result => Progress::Judged(result.map_err(Miss::Dead)),
            },
        }
    }

    fn check_on_github(
        &mut self,
        link: &Link,
        target: &LocalTarget,
        document: &Path,
    ) -> Result<(), Cause> {
        if link.destination.is_empty() {
            return Err(Cause::NoTarget);
        }
        let path = github::locate(&target.path, document, &self.options.root);
        let anchor = target.anchor.as_deref();
        github::check(&path, anchor, document, Capitals::Folded, &mut self.files)
    }

    fn check_as_text_runner(
        &mut self,
        link: &Link,
        document: &Path,
        rules: &TextRunnerRules,
    ) -> Progress {
        let destination = link.destination.as_str();
        let is_plain = destination.is_empty() || link.is_image;
        if !is_plain && rules.ignores(destination) {
            return Progress::Unlisted;
        }
        let result = match Target::parse(destination, link.is_image) {
            Target::Local(target) if is_plain => self.check_on_github(link, &target, document),
            Target::Web(url) if is_plain || !text_runner::names_anchor(destination) => {
                return Progress::NeedsFetch(url);
            }
            Target::OtherScheme if is_plain || !text_runner::names_anchor(destination) => {
                return Progress::Unlisted;
            }
            _ => {
                let root = &self.options.root;
                rules.check(
                    destination,
                    document,
                    root,
                    &self.documents,
                    &mut self.files,
                )
            }
        };
        Progress::Judged(result.map_err(Miss::Dead))
    }

    /// Replaces the verdicts of the external links, if they are to be fetched.
    fn fetch(&self, fetches: &[Fetch], reports: &mut [PageReport]) {
        let Some(timeout) = self.options.online else {
            return;
        };
        let urls: BTreeSet<&str> = fetches.iter().map(|fetch| fetch.url.as_str()).collect();
        let answers = online::fetch_all(&urls, timeout);
        let only_404_fails = matches!(self.options.rules, Rules::TextRunner(_));
        for fetch in fetches {
            let result = match answers.get(&fetch.url) {
                // A signal came first.
                None => continue,
                Some(Ok(..400)) => Ok(()),
                Some(answer) if only_404_fails && *answer != Ok(404) => {
                    Err(SkipReason::Unanswered.into())
                }
                Some(Ok(status)) => Err(Cause::Status(*status).into()),
                Some(Err(error)) => Err(Cause::Fetch(error.clone()).into()),
            };
            reports[fetch.page].links[fetch.link].verdict =
                LinkVerdict::new(result, fetch.is_image);
        }
    }
}
