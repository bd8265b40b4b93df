//! Starts the run on threads of its own, and follows its events on this one, which alone prints.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Instant;
use std::vec;

use super::baseline::Baseline;
use super::conclude::Recipients;
use super::gather::Gatherer;
use super::report_files::ReportFile;
use super::schedule::Schedule;
use super::{Batch, Driver, links};
use crate::coverage::Coverage;
use crate::diagnostic::Diagnostic;
use crate::document::Markup;
use crate::link::PageReport;
use crate::os::interrupt;
use crate::report::progress::{self, Progress};
use crate::report::{Reporter, Summary, console, failure};
use crate::run::{self, DocumentResult, Event, JavaScriptFiles, RunContext, StepResult};
use crate::sandbox::SandboxCache;
use crate::settings::values::Format;

const DEBUG_GREETING: &str =
    "This is the document's shell, as the failure left it. `exit` goes on with the run.\n";
/// Past this many events, the cases wait for the reports.
const QUEUE_LENGTH: usize = 64;

#[derive(Debug, thiserror::Error)]
enum StartError {
    #[error("--review and --debug-shell both read the keyboard; use one of them")]
    TwoKeyboards,
    #[error("cannot start the run: {0}")]
    System(io::Error),
}

struct Message {
    event: Event,
    /// Its sender may wait until this is dropped.
    _handled: Option<Sender<()>>,
}

/// A run that nothing stands in the way of.
pub(crate) struct Prepared<'a> {
    engine: Engine<'a>,
    files: Vec<ReportFile>,
    baseline: Option<Baseline>,
}

/// What the threads of a run share.
struct Engine<'a> {
    driver: &'a Driver,
    batch: &'a Batch,
    schedule: Schedule<'a>,
    cache: Arc<SandboxCache>,
    coverage: Option<Arc<Coverage>>,
    /// Set by `--fail-fast`.
    stop: AtomicBool,
}

impl<'a> Prepared<'a> {
    pub(super) fn new(driver: &'a Driver, batch: &'a Batch) -> Result<Self, Vec<Diagnostic>> {
        let settings = &driver.settings;
        let schedule = Schedule::new(batch, settings, &driver.front_end.conventions)
            .map_err(Diagnostic::new)?;
        // An rc file may ask for coverage, which a check of links has none of.
        let coverage = match driver.front_end.checks_only_links {
            true => None,
            false => Coverage::open(settings).map_err(|error| vec![error])?,
        };
        let engine = Engine {
            coverage,
            driver,
            batch,
            schedule,
            cache: Arc::default(),
            stop: AtomicBool::new(false),
        };
        let mut errors = engine.with_context(&|_| {}, |context| {
            run::preflight(&engine.schedule.cases(), context)
        });
        let files = ReportFile::all(settings);
        for file in &files {
            errors.extend(file.check(batch).err().map(Diagnostic::new));
        }
        if settings.review && settings.debug_shell {
            errors.push(Diagnostic::new(StartError::TwoKeyboards));
        }
        let baseline = (driver.baseline.clone())
            .map_err(|error| errors.push(error))
            .unwrap_or_default();
        if !errors.is_empty() {
            return Err(errors);
        }
        Ok(Self {
            engine,
            files,
            baseline,
        })
    }

    /// `reporter` is the one for the screen. The reports have any error that is returned.
    pub(crate) fn execute(self, reporter: Box<dyn Reporter>) -> Result<Summary, Vec<Diagnostic>> {
        let engine = &self.engine;
        let (driver, batch) = (engine.driver, engine.batch);
        let cannot_start = |cause| Diagnostic::new(StartError::System(cause));
        let started = Instant::now();
        let listening = interrupt::listen();
        let mut follower = Follower {
            engine,
            pages: links::check(driver, batch).into_iter(),
            gatherer: Gatherer::new(batch),
            progress: Progress::new(engine.schedule.part_count()),
            recipients: Recipients::new(driver, batch, reporter, self.files, self.baseline),
        };
        let (sender, messages) = mpsc::sync_channel(QUEUE_LENGTH);
        let ran = thread::scope(|scope| {
            listening?;
            thread::Builder::new().spawn_scoped(scope, move || engine.run(&sender))?;
            follower.follow(&messages);
            Ok(())
        });
        let error = ran.err().map(cannot_start);
        let masker = || driver.settings.sandbox.masker(Vec::new());
        let coverage = (engine.coverage.as_ref()).map(|all| all.result(&masker()));
        follower
            .recipients
            .finish(started.elapsed(), coverage, error)
    }
}

impl Engine<'_> {
    fn with_context<T>(
        &self,
        emit: &(dyn Fn(Event) + Sync),
        work: impl FnOnce(&RunContext) -> T,
    ) -> T {
        let project = &self.driver.project;
        let settings = &self.driver.settings;
        work(&RunContext {
            settings,
            directory: &project.directory,
            root: &project.root,
            javascript: &|| JavaScriptFiles {
                root: project.actions().javascript_root.clone(),
                actions: project.actions().javascript_files.clone(),
            },
            cache: &self.cache,
            coverage: self.coverage.as_ref(),
            emit,
            wants_progress: settings.output.format == Format::Pretty && Progress::is_possible(),
            stop: &self.stop,
        })
    }

    fn run(&self, sender: &SyncSender<Message>) {
        let emit = |event| {
            // Only the other thread knows whether a failure stands, and it must know before the
            // next case starts.
            let waits = self.driver.settings.fail_fast && matches!(event, Event::Finished { .. });
            let (handled, until_handled) = waits.then(mpsc::channel).unzip();
            // The receiver outlives the run.
            let _ = sender.send(Message {
                event,
                _handled: handled,
            });
            if let Some(receiver) = until_handled {
                let _ = receiver.recv();
            }
        };
        self.with_context(&emit, |context| {
            run::schedule(&self.schedule.cases(), context)
        });
    }
}

struct Follower<'a> {
    engine: &'a Engine<'a>,
    /// The checked links of each document, until its turn comes.
    pages: vec::IntoIter<PageReport>,
    gatherer: Gatherer<'a>,
    progress: Progress,
    recipients: Recipients<'a>,
}

impl Follower<'_> {
    /// Returns when the run has ended.
    fn follow(&mut self, messages: &Receiver<Message>) {
        // A document of which only the links are checked waits for no event.
        self.conclude_finished();
        loop {
            match messages.recv_timeout(progress::TICK) {
                Ok(message) => self.handle(message.event),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            self.progress.draw();
        }
        self.conclude_finished();
        self.progress.clear();
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Running {
                case,
                file,
                line,
                label,
            } => self.progress.start(case, file, line, label),
            Event::Debugging { step, shown } => {
                self.progress.suspend();
                let report = failure::render(&step, self.markup_of(&step));
                console::err(&format!("\n{report}\n{DEBUG_GREETING}"));
                drop(shown);
            }
            Event::Screen(bytes) => console::err_bytes(&bytes),
            Event::Finished { case, part, result } => {
                self.progress.finish(case);
                if self.has_surely_failed(&result) {
                    self.fail_fast();
                }
                self.gatherer
                    .add(self.engine.schedule.origin(case, part), *result);
                // A call that is being recorded would take what is saved now for its own work.
                if self.engine.driver.settings.sandbox.record.is_empty() {
                    self.conclude_finished();
                }
            }
        }
    }

    fn conclude_finished(&mut self) {
        while let Some((index, document)) = self.gatherer.take_finished() {
            self.progress.clear();
            let planned = &self.engine.batch.documents[index];
            let page = if planned.selection.has_rest {
                self.pages.next()
            } else {
                None
            };
            if self.recipients.conclude(planned, document, page) {
                self.fail_fast();
            }
        }
    }

    /// Whether there is a failure that neither the baseline nor `--update` could take back.
    fn has_surely_failed(&self, result: &DocumentResult) -> bool {
        let settings = &self.engine.driver.settings;
        let stands =
            |step: &StepResult| step.has_failed() && !(settings.update && step.revision.is_some());
        settings.baseline.is_none() && result.steps.iter().any(stands)
    }

    fn fail_fast(&self) {
        if self.engine.driver.settings.fail_fast {
            self.engine.stop.store(true, Ordering::SeqCst);
        }
    }

    fn markup_of(&self, step: &StepResult) -> Markup {
        let plan = self
            .engine
            .batch
            .plans()
            .find(|plan| plan.source.path == step.file);
        plan.map_or(Markup::Markdown, |plan| plan.markup)
    }
}
