//! Runs cases, and emits events. It prints nothing.
//!
//! `schedule` hands the cases to threads. `case` takes one from its first step to its teardown, and
//! `step` picks what carries out each: `command`, `files` or `region`. All of those work through an
//! `Executor`, which owns the shell and its sandbox, and checks the sandbox after every command.

mod case;
mod changes;
mod command;
mod conditions;
mod debug;
mod ending;
mod event;
mod executor;
mod failure;
mod files;
mod hint;
mod history;
mod mask;
mod outcome;
mod place;
mod preflight;
mod region;
mod schedule;
mod step;
mod substitute;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(crate) use event::{
    DocumentResult, END_LABEL, Event, Revision, RunFacts, Status, StepPlace, StepResult, Warning,
};
pub(crate) use failure::Failure;
pub(crate) use hint::Hint;
pub(crate) use preflight::preflight;
pub(crate) use region::{JavaScriptFiles, builtin_actions, list_javascript_actions};
pub(crate) use schedule::schedule;

use crate::coverage::Coverage;
use crate::sandbox::SandboxCache;
use crate::settings::Settings;

/// What all cases of a run share.
pub(crate) struct RunContext<'a> {
    pub settings: &'a Settings,
    /// The current directory.
    pub directory: &'a Path,
    /// The repository's root, or else the current directory.
    pub root: &'a Path,
    /// Asked only when a region needs Node, because finding the files takes time.
    pub javascript: &'a (dyn Fn() -> JavaScriptFiles + Sync),
    pub cache: &'a Arc<SandboxCache>,
    pub coverage: Option<&'a Arc<Coverage>>,
    pub emit: &'a (dyn Fn(Event) + Sync),
    /// Whether to emit [`Event::Running`].
    pub wants_progress: bool,
    /// Once this is set, no further case or part starts.
    pub stop: &'a AtomicBool,
}
