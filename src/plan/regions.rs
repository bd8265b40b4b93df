//! Active regions to steps.

use std::sync::Arc;

use super::dialect::Regions;
use super::marks::Marks;
use super::scope::{Context, Scope};
use super::{Action, Kind, Notes, Options, PlanError, RegionManner, RegionTask, Task};
use crate::document::{Region, action_name};
use crate::syntax::script;

/// A region with its action, and with what the directives before it say.
pub(crate) struct NamedRegion {
    name: String,
    region: Region,
    action: Result<Action, PlanError>,
    options: Arc<Options>,
    skip: Option<String>,
}

impl NamedRegion {
    pub(crate) fn shows_command(&self) -> bool {
        self.name.starts_with("shell/")
    }

    /// Whether it checks what the last command printed.
    pub(crate) fn reads_output(&self) -> bool {
        self.name == "shell/command-output" && self.skip.is_none()
    }

    pub(crate) fn line(&self) -> usize {
        self.region.tag().line
    }

    fn text(&self) -> String {
        match self.region.attribute("command") {
            Some(command) => command.to_owned(),
            None => self.region.text(),
        }
    }

    /// A region's commands run as one, so `--skip-command` leaves out all of them or none.
    fn reason_to_skip(&self) -> Option<String> {
        if self.skip.is_some() || !self.shows_command() || self.name.ends_with("-output") {
            return self.skip.clone();
        }
        let mut texts = self.region.codes();
        texts.push(self.text());
        texts
            .iter()
            .flat_map(|text| script::parse_maybe_prompted(text).unwrap_or_default())
            .find_map(|(_, command)| self.options.reason_to_skip(&command.text))
    }
}

/// Finds a region's action. Nothing comes back for an element that is no region after all.
pub(crate) fn name(
    region: Region,
    marks: &mut Marks,
    context: &Context,
    notes: &mut Notes,
) -> Option<NamedRegion> {
    let treatment = context.dialect.regions;
    if treatment == Regions::Ignored {
        return None;
    }
    let line = region.tag().line;
    let name = action_name(&region.written);
    let action = match context.actions.find(&name) {
        Err(PlanError::UnknownAction { .. }) if region.may_be_component() => return None,
        Err(error) if treatment == Regions::Strict => {
            notes.error(line, error);
            return None;
        }
        action => action,
    };
    if !region.is_closed && treatment == Regions::Strict {
        notes.error(
            line,
            PlanError::UnclosedRegion(region.tag().tag.to_string()),
        );
        return None;
    }
    let marks = if marks.apply_to_region() {
        std::mem::take(marks)
    } else {
        Marks::default()
    };
    Some(NamedRegion {
        name,
        region,
        action,
        options: marks.options(context, notes),
        skip: marks.skip,
    })
}

pub(crate) fn plan(named: NamedRegion, scope: &mut Scope, notes: &mut Notes) {
    let line = named.region.tag().line;
    let text = named.text();
    let label = format!("{} {}", named.name, text.lines().next().unwrap_or_default());
    let task = if let Some(reason) = named.reason_to_skip() {
        notes.list_idle(line, &named.name, format!("skipped: {reason}"));
        Task::Skip(reason)
    } else {
        notes.list_running(line, &named.name, "a region");
        match named.action {
            Ok(action) => Task::Region(Box::new(RegionTask {
                action,
                region: named.region,
                manner: match scope.context.dialect.regions {
                    Regions::Lenient => RegionManner::TEXT_RUNNER,
                    Regions::Strict | Regions::Ignored => RegionManner::default(),
                },
            })),
            Err(error) => Task::Fail(error.to_string()),
        }
    };
    let mut step = scope.step(line, Kind::Region, label.trim_end(), &named.options, task);
    step.action = Some(named.name);
    scope.steps.push(step);
}
