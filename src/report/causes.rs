//! Failures that have one cause, and the settings that would cure the most of them.
//!
//! A first run on real documents fails a hundred times for a handful of reasons. The reports for
//! people explain each reason once, and end with the cures.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::failure;
use super::style::headline;
use crate::expect::{Tolerance, Tolerances, reads_as_error};
use crate::plan::Kind;
use crate::run::{Failure, StepResult};
use crate::sandbox::calls::{CallFinding, Reason, Violation};
use crate::syntax::words::quote;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    /// A command that the sandbox refused, with the title of that failure.
    Refused {
        title: String,
        cure: Option<String>,
    },
    /// Differences that this `--tolerate` covers.
    Tolerable(String),
    BrokenLink {
        title: String,
    },
    /// The line with which a command that failed says why.
    ErrorLine(String),
    /// A step that several cases share, and that fails in each.
    SharedStep {
        place: String,
        title: String,
    },
}

impl Cause {
    /// Nothing, for a failure that is the step's own.
    pub(super) fn of(step: &StepResult) -> Option<Self> {
        let failures = step.failures();
        // The status and output of a command that was refused are only consequences.
        for failure in failures {
            if let Failure::Call(CallFinding::Violation(violation)) = failure {
                return Some(Self::Refused {
                    title: failure::title(failure),
                    cure: cure_for(violation),
                });
            }
        }
        let first = failures.first()?;
        if step.kind == Kind::Link {
            return Some(Self::BrokenLink {
                title: failure::title(first),
            });
        }
        if let Some(flag) = tolerance_for(step) {
            return Some(Self::Tolerable(flag));
        }
        if let Some(line) = error_line(step) {
            return Some(Self::ErrorLine(line));
        }
        step.case.is_some().then(|| Self::SharedStep {
            place: failure::place(step),
            title: failure::title(first),
        })
    }

    pub(super) fn description(&self) -> String {
        match self {
            Self::Refused { title, .. }
            | Self::BrokenLink { title }
            | Self::SharedStep { title, .. } => title.clone(),
            Self::ErrorLine(line) => format!("the command failed with: {line}"),
            Self::Tolerable(flag) => format!("a difference that {flag} would accept"),
        }
    }

    pub(super) fn cure(self) -> Option<String> {
        match self {
            Self::Refused { cure, .. } => cure,
            Self::Tolerable(flag) => Some(flag),
            Self::BrokenLink { .. } | Self::ErrorLine(_) | Self::SharedStep { .. } => None,
        }
    }
}

/// The last line that reads as an error or a usage, or else the last of all.
fn error_line(step: &StepResult) -> Option<String> {
    let is_error = |failure: &Failure| matches!(failure, Failure::Status { actual: 1.., .. });
    if !step.failures().iter().any(is_error) {
        return None;
    }
    let output = bstr::concat([&step.output, &step.other_output]);
    let output = output.to_str_lossy();
    let lines = || {
        output
            .lines()
            .rev()
            .map(str::trim)
            .filter(|line| !line.is_empty())
    };
    let line = lines()
        .find(|line| reads_as_error(line) || line.to_lowercase().starts_with("usage:"))
        .or_else(|| lines().next())?;
    Some(headline(line))
}

/// The `--tolerate` that would cure all of the step's failures, and those of no other program.
pub(super) fn tolerance_for(step: &StepResult) -> Option<String> {
    let mut kinds = Tolerances::default();
    for failure in step.failures().iter().rev() {
        match failure {
            Failure::Mismatch { diff, .. } if !diff.cure.is_empty() => {
                kinds.extend(diff.cure.iter())
            }
            Failure::Status { .. } if kinds.contains(Tolerance::Status) => {}
            Failure::Status {
                is_tolerable: true, ..
            } => kinds.insert(Tolerance::Status),
            _ => return None,
        }
    }
    let value = format!("{kinds}@{}", step.printed_by);
    (!kinds.is_empty()).then(|| format!("--tolerate {}", quote(value.as_bytes())))
}

fn cure_for(violation: &Violation) -> Option<String> {
    let name = quote(violation.name.as_bytes());
    match violation.reason {
        Reason::NotAllowed => Some(format!(
            "--sandbox-allow {name}   (runs it for real; or mock it)"
        )),
        // The pattern is matched against what the page shows, so it cannot reach into a script.
        Reason::NotInstalled if violation.caller.is_none() => {
            let pattern = quote(format!("{} *", violation.name).as_bytes());
            Some(format!("--skip-command {pattern}"))
        }
        _ => None,
    }
}

/// How many failures each setting would cure.
#[derive(Debug, Default)]
pub(crate) struct Cures(BTreeMap<String, usize>);

pub(super) struct Cure<'a> {
    pub(super) flag: &'a str,
    pub(super) failures: usize,
}

impl Cures {
    pub(super) fn add(&mut self, step: &StepResult) {
        if let Some(flag) = Cause::of(step).and_then(Cause::cure) {
            *self.0.entry(flag).or_default() += 1;
        }
    }

    /// The best first.
    pub(super) fn ranked(&self) -> Vec<Cure<'_>> {
        let mut cures = Vec::new();
        for (flag, &failures) in &self.0 {
            cures.push(Cure { flag, failures });
        }
        cures.sort_by_key(|cure| std::cmp::Reverse(cure.failures));
        cures
    }
}
