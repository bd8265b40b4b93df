//! What becomes of a finished document, in this order: update, links, `--strict`, the baseline, the
//! recording, and the reports.

use std::time::Duration;

use super::baseline::{Baseline, Coverage};
use super::gather::Gathered;
use super::report_files::{self, ReportFile};
use super::{Batch, Driver, Planned, last_failed, links, recordings, strict};
use crate::coverage::RunCoverage;
use crate::diagnostic::Diagnostic;
use crate::link::PageReport;
use crate::os::interrupt;
use crate::report::review::Reviewer;
use crate::report::{DocumentReport, Reporter, Request, Summary, console};
use crate::run::Failure;
use crate::sandbox::brought_by;
use crate::settings::Settings;
use crate::update::{self, IncludedEdits};

/// All that takes in the results of a run.
pub(super) struct Recipients<'a> {
    driver: &'a Driver,
    reporter: Box<dyn Reporter>,
    files: Vec<ReportFile>,
    baseline: Option<Baseline>,
    reviewer: Reviewer,
    included: IncludedEdits,
    summary: Summary,
}

impl<'a> Recipients<'a> {
    pub(super) fn new(
        driver: &'a Driver,
        batch: &Batch,
        reporter: Box<dyn Reporter>,
        files: Vec<ReportFile>,
        baseline: Option<Baseline>,
    ) -> Self {
        Self {
            driver,
            reporter,
            files,
            baseline,
            reviewer: Reviewer::default(),
            included: IncludedEdits::new(batch.plans()),
            summary: initial_summary(driver, batch),
        }
    }

    /// `page` has its links, if they were checked. Returns whether the document has failed in the
    /// end.
    pub(super) fn conclude(
        &mut self,
        planned: &Planned,
        gathered: Gathered,
        page: Option<PageReport>,
    ) -> bool {
        let mut document = gathered.report;
        let settings = &self.driver.settings;
        if settings.update && !interrupt::happened() {
            self.update(planned, &mut document);
        }
        let coverage = Coverage {
            all_cases: planned.selection.has_all_cases(&planned.plan)
                && !self.driver.front_end.checks_only_links,
            links: page.is_some() && planned.plan.settings.links.is_on,
        };
        if let Some(page) = page {
            links::add(&mut document, page);
        }
        self.judge(planned, &mut document, coverage);
        if !settings.sandbox.record.is_empty() && !interrupt::happened() {
            recordings::save(&planned.plan, gathered.recordings, &mut document);
        }

        if !self.driver.front_end.is_trial {
            last_failed::note(
                &planned.plan,
                &document,
                &self.driver.project.directory,
                coverage.all_cases && planned.selection.has_rest,
                coverage.links,
            );
        }
        self.summary.add(&document);
        let text = self.reporter.document(&document);
        self.reporter.print(&text);
        for file in &mut self.files {
            file.add(&document);
        }
        document.result.has_failed()
    }

    fn update(&mut self, planned: &Planned, document: &mut DocumentReport) {
        let driver = self.driver;
        let settings = &driver.settings;
        let reviewer = &mut self.reviewer;
        update::update(
            &planned.plan,
            &mut document.result,
            &mut self.included,
            &|source, texts| driver.replan(planned, source, texts),
            |step| !settings.review || reviewer.accepts(step, planned.plan.markup),
        );
        for step in &mut document.result.steps {
            let was_revisable = step.revision.take().is_some();
            let has_new_status = step
                .failures()
                .iter()
                .any(|failure| matches!(failure, Failure::Status { .. }));
            if was_revisable && has_new_status && !settings.update_status {
                self.summary.unwritten_statuses += 1;
                if settings.review {
                    reviewer.passes_over(step);
                }
            }
        }
    }

    /// A baseline may list what `--strict` fails, and its own warnings are subject to `--strict` in
    /// turn.
    fn judge(&mut self, planned: &Planned, document: &mut DocumentReport, coverage: Coverage) {
        let mut warnings = std::mem::take(&mut document.result.warnings);
        // Cases that share a step share its warnings.
        warnings.sort();
        warnings.dedup();
        let is_cut_chain = planned.plan.settings.chain && self.summary.request.filter.is_some();
        strict::fail_unchecked(document, planned, !is_cut_chain);
        strict::fail_passed_over(document, planned);
        strict::fail_warnings(document, planned, &warnings);
        if let Some(baseline) = &mut self.baseline {
            let outdated = baseline.apply(&planned.plan, &mut document.result, coverage);
            strict::fail_warnings(document, planned, &outdated);
            warnings.extend(outdated);
            warnings.sort();
        }
        document.result.warnings = warnings;
    }

    /// Ends the reports, and saves what outlasts the run. `error` kept it from starting.
    pub(super) fn finish(
        mut self,
        duration: Duration,
        coverage: Option<RunCoverage>,
        error: Option<Diagnostic>,
    ) -> Result<Summary, Vec<Diagnostic>> {
        let mut summary = self.summary;
        summary.errors.extend(error);
        summary.duration = duration;
        summary.coverage = coverage;
        summary.was_interrupted = interrupt::happened();
        if let Some(names) = &mut summary.audited {
            // Allowing a command allows those that it brings.
            for name in names.clone() {
                for brought in brought_by(&name) {
                    names.remove(brought);
                }
            }
        }
        if let Some(baseline) = &mut self.baseline {
            summary.warnings.extend(baseline.check_documents());
            if !summary.was_interrupted && summary.errors.is_empty() {
                summary.written_baseline = baseline
                    .save()
                    .map_err(|error| summary.errors.push(error))
                    .unwrap_or_default();
            }
        }
        summary.errors = console::masked(summary.errors, &self.driver.settings);
        report_files::finish(self.files, &mut *self.reporter, &mut summary);
        if summary.errors.is_empty() {
            Ok(summary)
        } else {
            Err(summary.errors)
        }
    }
}

fn initial_summary(driver: &Driver, batch: &Batch) -> Summary {
    let settings: &Settings = &driver.settings;
    let mut request = Request {
        allows_empty: settings.selection.allow_empty,
        is_strict: settings.page.strict,
        records: !settings.sandbox.record.is_empty(),
        has_baseline: settings.baseline.is_some(),
        stops_at_failure: batch.plans().any(|plan| !plan.settings.page.keep_going),
        filter: batch.filter.clone(),
        unmatched: batch.unmatched.clone(),
        hidden: batch.hidden.clone(),
        ..Request::default()
    };
    for (selector, count) in batch.plans().flat_map(|plan| &plan.notes.unselected) {
        *request.unselected.entry(selector.clone()).or_default() += count;
    }
    let has_selection = batch.plans().any(|plan| plan.settings.page.has_selection());
    let documents = Vec::from_iter(batch.plans().map(|plan| plan.absolute_path.clone()));
    Summary {
        warnings: settings.idle_sections(&documents, &driver.project.directory),
        was_meant_to_run: !request.unselected.is_empty()
            || (has_selection && !driver.front_end.checks_only_links),
        audited: settings.sandbox.audit.then(Default::default),
        request,
        ..Summary::default()
    }
}
