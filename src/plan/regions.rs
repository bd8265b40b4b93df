//! Active regions to steps.

use std::sync::Arc;

use super::builder::{Builder, Pending, Previous};
use super::{Action, Kind, PlanError, Regions, Task};
use crate::diagnostic::suggestion::did_you_mean;
use crate::document::{Region, Verb, action_name};
use crate::os::executable::is_executable;

impl Builder<'_> {
    pub fn region(&mut self, region: Region) {
        let treatment = self.planner.dialect.regions;
        if treatment == Regions::Ignored {
            return;
        }
        let (line, name) = (region.tag().line, action_name(&region.written));
        let action = match self.action(&name) {
            Err(PlanError::UnknownAction { .. }) if region.may_be_component() => return,
            Err(error) if treatment == Regions::Strict => return self.error(line, error),
            action => action,
        };
        if !region.is_closed && treatment == Regions::Strict {
            return self.error(
                line,
                PlanError::UnclosedRegion(region.tag().tag.to_string()),
            );
        }
        // `run` and `skip` apply to a region as to a block. Other directives wait for a block.
        let applies = self
            .pending
            .verbs
            .iter()
            .all(|(verb, _)| matches!(verb, Verb::Run | Verb::Skip));
        let pending = if applies {
            std::mem::take(&mut self.pending)
        } else {
            Pending::default()
        };
        let options = pending
            .options
            .map_or_else(|| Arc::clone(&self.options), Arc::new);
        let text = region
            .attribute("command")
            .map_or_else(|| region.text(), str::to_owned);
        let label = format!("{name} {}", text.lines().next().unwrap_or_default());
        let task = match (pending.skip, action) {
            (Some(reason), _) => Task::Skip(reason),
            (None, Ok(action)) => Task::Region {
                action,
                region: Box::new(region),
            },
            (None, Err(error)) => Task::Fail(error.to_string()),
        };
        match &task {
            Task::Skip(reason) => self.list(line, &name, false, format!("skipped: {reason}")),
            _ => self.list(line, &name, true, "a region"),
        }
        if name.starts_with("shell/") {
            self.previous = Previous::Nothing;
        }
        self.plan
            .steps
            .push(self.step(line, Kind::Region, label.trim_end(), &options, task));
    }

    fn action(&self, name: &str) -> Result<Action, PlanError> {
        if let Some(builtin) = self
            .planner
            .builtin_actions
            .iter()
            .find(|builtin| **builtin == name)
        {
            return Ok(Action::Builtin(builtin));
        }
        let custom = self.planner.project.actions();
        let family = |name: &str| name.split_once('/').map(|(family, _)| family.to_owned());
        let is_builtin_family = family(name).is_some()
            && self
                .planner
                .builtin_actions
                .iter()
                .any(|it| family(it) == family(name));
        match custom.executables.get(name) {
            Some(path) if is_executable(path) => Ok(Action::Executable(path.clone())),
            Some(path) => Err(PlanError::ActionNotExecutable(path.clone())),
            None if !is_builtin_family
                && name.matches('/').count() < 2
                && custom.may_be_javascript(name) =>
            {
                Ok(Action::JavaScript)
            }
            None => {
                let known = self
                    .planner
                    .builtin_actions
                    .iter()
                    .map(|it| (*it).to_owned())
                    .chain(custom.names());
                Err(PlanError::UnknownAction {
                    name: name.to_owned(),
                    hint: did_you_mean(name, known),
                })
            }
        }
    }
}
