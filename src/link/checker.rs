//! The one checker: has each link judged by the rules of the run, and gathers the verdicts.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use globset::Glob;

use super::choice::SiteChoice;
use super::files::{Files, is_markdown};
use super::native::NativeJudge;
use super::online;
use super::page::Page;
use super::site::Sites;
use super::text_runner::{TextRunnerJudge, TextRunnerRules};
use super::verdict::{Cause, LinkVerdict, LinkWarning, Ruling, SiteError, SkipReason};
use crate::document::{Link, Markup};

pub(crate) struct LinkOptions {
    /// Where a leading slash starts on GitHub, and where the search for a site's config ends.
    pub root: PathBuf,
    /// The time limit for each external link. Without one, they are not fetched.
    pub online: Option<Duration>,
    pub rules: LinkRules,
}

/// How a link's text is turned into a file.
#[derive(Clone)]
pub(crate) enum LinkRules {
    Native {
        site: SiteChoice,
        /// The targets to skip.
        ignored: Vec<Glob>,
    },
    TextRunner(TextRunnerRules),
}

#[derive(Debug, Default)]
pub(crate) struct PageReport {
    /// Links that no setting would check, such as `mailto:`, are left out.
    pub links: Vec<CheckedLink>,
    pub warnings: Vec<LinkWarning>,
}

#[derive(Debug)]
pub(crate) struct CheckedLink {
    pub line: usize,
    /// As it is written.
    pub destination: String,
    pub verdict: LinkVerdict,
}

/// What keeps the site that was asked for from judging `pages`.
pub(crate) fn site_errors(pages: &[Page], options: &LinkOptions) -> Vec<SiteError> {
    let LinkRules::Native {
        site: choice @ SiteChoice::Only(_),
        ..
    } = options.rules
    else {
        return Vec::new();
    };
    let documents = Vec::from_iter(pages.iter().map(|page| page.path.as_path()));
    Sites::new(&options.root, choice).errors_for(&documents, &mut Files::new(&options.root))
}

/// One report for each page, in the same order.
pub(crate) fn check(pages: &[Page], options: &LinkOptions) -> Vec<PageReport> {
    let root = &options.root;
    let mut files = Files::new(root);
    let is_native = matches!(options.rules, LinkRules::Native { .. });
    // The readers of the other markups find no anchors.
    let is_other = |path| Markup::of(path).is_some() && !is_markdown(path);
    for page in pages
        .iter()
        .filter(|page| !is_native || !is_other(&page.path))
    {
        files.add_document(&page.path, &page.anchors);
    }
    let mut results = Results::default();
    match &options.rules {
        LinkRules::Native { site, ignored } => {
            let mut judge = NativeJudge::new(root, *site, ignored, files);
            for page in pages {
                let page = judge.as_built(page);
                let mut report = results.report(&page, |link| judge.judge(link, &page.path));
                for fault in judge.include_faults(&page) {
                    report.links.push(CheckedLink {
                        line: fault.line,
                        destination: fault.written,
                        verdict: LinkVerdict::new(Err(fault.miss), fault.kind),
                    });
                }
                report.warnings = judge.warnings(&page);
                results.reports.push(report);
            }
            if let Some(first) = results.reports.first_mut() {
                first.warnings.extend(judge.warning_about_choice(pages));
            }
        }
        LinkRules::TextRunner(rules) => {
            let documents = pages.iter().map(|page| page.path.as_path()).collect();
            let mut judge = TextRunnerJudge {
                rules,
                root,
                documents,
                files,
            };
            for page in pages {
                let mut report = results.report(page, |link| judge.judge(link, &page.path));
                let references = page.undefined_references.iter();
                report.warnings = references.map(LinkWarning::undefined).collect();
                results.reports.push(report);
            }
        }
    }
    if let Some(timeout) = options.online {
        results.fetch(timeout, !is_native);
    }
    results.reports
}

#[derive(Default)]
struct Results {
    reports: Vec<PageReport>,
    external: Vec<ExternalLink>,
}

/// With its place in the reports.
struct ExternalLink {
    page: usize,
    link: usize,
    url: String,
    kind: &'static str,
}

impl Results {
    /// The report of the next page. Its external links are skipped, until they are fetched.
    fn report(&mut self, page: &Page, mut judge: impl FnMut(&Link) -> Ruling) -> PageReport {
        let mut report = PageReport::default();
        for link in page.links.iter().filter(|link| page.checks(link.line)) {
            let kind = if link.is_image { "image" } else { "link" };
            let result = match judge(link) {
                Ruling::Unlisted => continue,
                _ if page.ignores(link.line, &link.destination) => Err(SkipReason::Ignored.into()),
                Ruling::Judged(result) => result,
                Ruling::NeedsFetch(url) => {
                    self.external.push(ExternalLink {
                        page: self.reports.len(),
                        link: report.links.len(),
                        url,
                        kind,
                    });
                    Err(SkipReason::External.into())
                }
            };
            report.links.push(CheckedLink {
                line: link.line,
                destination: link.destination.clone(),
                verdict: LinkVerdict::new(result, kind),
            });
        }
        report
    }

    fn fetch(&mut self, timeout: Duration, only_404_fails: bool) {
        let urls: BTreeSet<&str> = self.external.iter().map(|link| link.url.as_str()).collect();
        let answers = online::fetch_all(&urls, timeout);
        for external in &self.external {
            let result = match answers.get(&external.url) {
                // A signal came first.
                None => continue,
                Some(Err(miss)) if only_404_fails && *miss != Cause::Status(404).into() => {
                    Err(SkipReason::Unanswered.into())
                }
                Some(result) => result.clone(),
            };
            let link = &mut self.reports[external.page].links[external.link];
            link.verdict = LinkVerdict::new(result, external.kind);
        }
    }
}
