//! Runs planned documents, and feeds what happens to the updater and the reports.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use super::load::Project;
use crate::diagnostic::Diagnostic;
use crate::os::interrupt;
use crate::plan::{Plan, Suite};
use crate::report::progress::{self, Progress};
use crate::report::review::Reviewer;
use crate::report::{self, Reporter, console, failure, style};
use crate::run::Context;
use crate::run::event::{DocumentResult, Event, Failure, Summary};
use crate::sandbox::policy;
use crate::settings::Settings;
use crate::settings::values::Format;
use crate::update::{self, Replan};

const DEBUG_GREETING: &str =
    "This is the document's shell, as the failure left it. `exit` goes on with the run.\n";

pub struct Batch<'a> {
    pub settings: &'a Settings,
    pub project: &'a Project,
    pub suites: &'a [Suite],
    pub reporter: Box<dyn Reporter>,
    /// Hidden directories and files with documents that were left out.
    pub hidden: Vec<PathBuf>,
    /// Needed for `--update`.
    pub replan: Option<Replan<'a>>,
    /// Called once nothing else stands in the way of the run.
    pub prepare: &'a dyn Fn() -> Result<(), Diagnostic>,
}

struct ReportFile<'a> {
    path: &'a Path,
    reporter: Box<dyn Reporter>,
    text: String,
}

impl ReportFile<'_> {
    fn save(mut self, summary: &Summary) -> Result<(), Diagnostic> {
        let text = style::plain(&(self.text + &self.reporter.finish(summary)));
        let parent = self.path.parent().map_or(Ok(()), std::fs::create_dir_all);
        parent
            .and_then(|()| std::fs::write(self.path, text))
            .map_err(|cause| report_error(self.path, cause))
    }
}

fn report_error(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format_args!(
        "cannot write the report {}: {cause}",
        path.display()
    ))
}

fn check_report_path(path: &Path, plans: &[&Plan]) -> Result<(), Diagnostic> {
    let real = path.canonicalize().ok();
    if path.is_dir()
        || real.is_some()
            && plans
                .iter()
                .any(|plan| plan.absolute_path.canonicalize().ok() == real)
    {
        return Err(report_error(
            path,
            "it is a directory or one of the documents",
        ));
    }
    let existing = path
        .ancestors()
        .find(|ancestor| ancestor.exists())
        .unwrap_or(path);
    let target = if existing == path {
        path.to_owned()
    } else {
        existing.join(".")
    };
    nix::unistd::access(&target, nix::unistd::AccessFlags::W_OK)
        .map_err(|errno| report_error(path, errno.desc()))
}

impl Batch<'_> {
    pub fn run(mut self) -> Result<Summary, Vec<Diagnostic>> {
        let (settings, suites, started) = (self.settings, self.suites, Instant::now());
        let plans: Vec<_> = suites.iter().flat_map(|suite| &suite.documents).collect();
        let shows_progress = settings.format == Format::Pretty && Progress::is_possible();
        let (sender, events) = mpsc::sync_channel(64);
        let context = Context::new(self.project, settings, shows_progress, move |event| {
            drop(sender.send(event))
        });
        let mut errors = context.preflight(suites);
        errors.extend(
            settings
                .reports
                .iter()
                .filter_map(|(_, path)| check_report_path(path, &plans).err()),
        );
        if settings.review && settings.debug_shell {
            errors.push(Diagnostic::new(
                "--review and --debug-shell both read the keyboard; use one of them",
            ));
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        let cannot_start = |cause| {
            vec![Diagnostic::new(format_args!(
                "cannot start the run: {cause}"
            ))]
        };
        (self.prepare)().map_err(|error| vec![error])?;
        interrupt::listen().map_err(cannot_start)?;
        let reporters = settings
            .reports
            .iter()
            .map(|(format, path)| (path, report::reporter(*format, settings.verbose)));
        let mut files: Vec<_> = reporters
            .map(|(path, reporter)| ReportFile {
                path,
                reporter,
                text: String::new(),
            })
            .collect();
        let mut summary = initial_summary(settings, &plans);
        summary.hidden = std::mem::take(&mut self.hidden);
        thread::scope(|scope| {
            let run = thread::Builder::new().spawn_scoped(scope, || context.run(suites));
            run.map(|_| self.follow(&events, &plans, &mut files, &mut summary))
        })
        .map_err(cannot_start)?;
        (summary.duration, summary.was_interrupted) = (started.elapsed(), interrupt::happened());
        if let Some(names) = &mut summary.audited {
            names
                .clone()
                .iter()
                .flat_map(|name| policy::brought_by(name))
                .for_each(|brought| _ = names.remove(brought));
        }
        let ending = self.reporter.finish(&summary);
        self.reporter.print(&ending);
        let errors: Vec<_> = files
            .into_iter()
            .filter_map(|file| file.save(&summary).err())
            .collect();
        if errors.is_empty() {
            Ok(summary)
        } else {
            Err(errors)
        }
    }

    fn follow(
        &mut self,
        events: &Receiver<Event>,
        plans: &[&Plan],
        files: &mut [ReportFile],
        summary: &mut Summary,
    ) {
        let (mut progress, mut reviewer) = (Progress::new(plans.len()), Reviewer::default());
        let mut waiting: BTreeMap<usize, Box<DocumentResult>> = BTreeMap::new();
        loop {
            match events.recv_timeout(progress::TICK) {
                Ok(Event::Running {
                    document,
                    file,
                    line,
                    label,
                }) => progress.start(document, file, line, label),
                Ok(Event::Debugging { step, shown }) => {
                    progress.suspend();
                    console::err(&format!("\n{}\n{DEBUG_GREETING}", failure::render(&step)));
                    drop(shown);
                }
                Ok(Event::Screen(bytes)) => console::err_bytes(&bytes),
                Ok(Event::Finished { document, result }) => {
                    progress.finish(document);
                    waiting.insert(document, result);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return progress.clear(),
            }
            while let Some(mut result) = waiting.remove(&summary.documents) {
                progress.clear();
                if let Some(replan) = self
                    .replan
                    .filter(|_| self.settings.update && !interrupt::happened())
                {
                    update::update(plans[summary.documents], &mut result, replan, |step| {
                        !self.settings.review || reviewer.accepts(step)
                    });
                    for step in &mut result.steps {
                        let has_new_status = step
                            .failures()
                            .iter()
                            .any(|problem| matches!(problem, Failure::Status { .. }));
                        let was_passed_over = step.revision.take().is_some()
                            && has_new_status
                            && !self.settings.update_status;
                        if was_passed_over {
                            summary.unwritten_statuses += 1;
                            if self.settings.review {
                                reviewer.passes_over(step);
                            }
                        }
                    }
                }
                summary.add(&result);
                let text = self.reporter.document(&result);
                self.reporter.print(&text);
                files
                    .iter_mut()
                    .for_each(|file| file.text += &file.reporter.document(&result));
            }
            progress.draw();
        }
    }
}

fn initial_summary(settings: &Settings, plans: &[&Plan]) -> Summary {
    let mut summary = Summary {
        allows_empty: settings.allow_empty,
        audited: settings.audit.then(Default::default),
        was_asked_to_record: !settings.record.is_empty(),
        ..Summary::default()
    };
    for (selector, count) in plans.iter().flat_map(|plan| &plan.unselected) {
        *summary.unselected.entry(selector.clone()).or_default() += count;
    }
    summary.was_meant_to_run =
        !summary.unselected.is_empty() || plans.iter().any(|plan| plan.settings.has_selection());
    summary
}
