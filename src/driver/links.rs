//! The link check as steps of each document.

use std::sync::Arc;

use globset::Glob;

use super::{Batch, Driver};
use crate::diagnostic::Diagnostic;
use crate::document::{Block, Document, DocumentError, Item, Verb};
use crate::link::{self, LinkOptions, LinkRules, LinkVerdict, Page, PageReport, Passage};
use crate::plan::{Kind, Plan};
use crate::report::DocumentReport;
use crate::run::{Failure, Status, StepResult, Warning};
use crate::settings::{Settings, directive};

/// The options of a document that bear on its links.
const FOR_LINKS: [&str; 5] = ["links", "ignore-link", "strict", "syntax", "cases"];

/// A report for each of the batch's pages. This comes before any command, which may change the
/// files that links point to.
pub(super) fn check(driver: &Driver, batch: &Batch) -> Vec<PageReport> {
    options(driver, batch).map_or(Vec::new(), |options| link::check(&batch.pages, &options))
}

/// Refuses a run whose `--site` names a site that cannot be read.
pub(super) fn require_site(driver: &Driver, batch: &Batch) -> Result<(), Vec<Diagnostic>> {
    match options(driver, batch).map(|options| link::site_errors(&batch.pages, &options)) {
        Some(errors) if !errors.is_empty() => {
            Err(errors.into_iter().map(Diagnostic::new).collect())
        }
        _ => Ok(()),
    }
}

/// Nothing, if no links are checked.
fn options(driver: &Driver, batch: &Batch) -> Option<LinkOptions> {
    let settings = &driver.settings;
    let mut sections = batch.plans().flat_map(|plan| &plan.sections);
    if !settings.links.is_on && !sections.any(|(_, own)| own.links.is_on) {
        return None;
    }
    let native = || LinkRules::Native {
        site: settings.links.site,
        ignored: settings.links.ignored_links.clone(),
    };
    Some(LinkOptions {
        root: driver.project.root.clone(),
        online: settings.links.online.then_some(settings.block.timeout),
        rules: driver.front_end.link_rules.clone().unwrap_or_else(native),
    })
}

/// Leaves nothing that runs. Headings and emptied blocks stay, since they bound a case's `set`.
pub(super) fn keep_only_links(document: &mut Document) {
    let keep = |item| match item {
        Item::Block(block) => Some(Item::Block(Block::empty(block.line))),
        Item::Region(region) => Some(Item::Block(Block::empty(region.tag().line))),
        Item::Heading(_) => Some(item),
        Item::Directive(mut set) if set.verb == Verb::Set => {
            directive::narrow(&mut set, &FOR_LINKS).then_some(Item::Directive(set))
        }
        _ => None,
    };
    let items = std::mem::take(&mut document.items);
    document.items.extend(items.into_iter().filter_map(keep));
    if !(document.items.iter()).any(|item| matches!(item, Item::Directive(_))) {
        document.items.clear();
    }
    document
        .errors
        .retain(|(_, error)| *error == DocumentError::TooDeep);
}

/// Takes in what a document or a case sets for its own links.
pub(super) fn apply_own_settings(page: &mut Page, plan: &Plan, run: &Settings) {
    for (lines, own) in &plan.sections {
        let ignored = own.links.ignored_links.iter();
        let ignored = ignored.filter(|glob| !run.links.ignored_links.contains(glob));
        page.passages.push(Passage {
            lines: lines.clone(),
            is_on: own.links.is_on,
            ignored: ignored.map(Glob::compile_matcher).collect(),
        });
    }
    // The rows of a table repeat their sections.
    page.passages.sort_by_key(|passage| passage.lines.start);
}

pub(super) fn add(document: &mut DocumentReport, page: PageReport) {
    let result = &mut document.result;
    for link in page.links {
        let status = match link.verdict {
            LinkVerdict::Passed => Status::Passed,
            LinkVerdict::Failed(error) => Status::Failed(vec![Failure::Link(error)]),
            LinkVerdict::Skipped(reason) => {
                *document.skipped_links.entry(reason).or_default() += 1;
                Status::Skipped(reason.to_string())
            }
        };
        let label = Arc::from(link.destination);
        result.steps.push(StepResult::new(
            &result.path,
            link.line,
            Kind::Link,
            label,
            status,
        ));
    }
    for warning in page.warnings {
        result.warnings.push(Warning {
            line: warning.line,
            message: warning.kind.to_string(),
        });
    }
}
