//! Names each step of a document without its line, so that an entry survives edits elsewhere on the
//! page, and no edit of the step itself.

use std::collections::HashMap;
use std::path::Path;

use super::file::{PIN_DIGITS, StepKey};
use crate::mock::effects::digest;
use crate::plan::{Kind, Plan, Step};
use crate::run::StepResult;

pub(super) struct Keys {
    pub(super) pinned: StepKey,
    /// What an entry of format 1 would have.
    pub(super) loose: StepKey,
}

/// The kind and label of a step, and the digest of its text where that counts.
type Group<'a> = (&'static str, &'a str, Option<&'a str>);

/// A step's line in the document, and then in the file that this line includes.
type Order = (usize, usize);

fn order_of(step: &StepResult) -> Order {
    (step.page_line(), step.line)
}

/// The keys of each of `steps`, which are results of `plan`.
///
/// Occurrences are counted in the plan, so a key is the same whichever cases ran, and a step that
/// several cases share has one key.
pub(super) fn of(plan: &Plan, steps: &[StepResult]) -> Vec<Keys> {
    let planned = planned(plan);
    let pins: HashMap<_, _> = planned
        .iter()
        .map(|one| ((one.file, one.line, one.kind), &*one.pin))
        .collect();
    let no_text = pin_of("");
    let pin_for = |step: &StepResult| {
        *pins
            .get(&(&*step.file, order_of(step), step.kind.name()))
            .unwrap_or(&&*no_text)
    };
    let all = planned
        .iter()
        .map(|one| (one.kind, one.label, &*one.pin, one.line));
    let results = steps.iter().map(|step| {
        (
            step.kind.name(),
            &*step.label,
            pin_for(step),
            order_of(step),
        )
    });
    let mut lines: HashMap<Group, Vec<Order>> = HashMap::new();
    // Format 1 counts the commands of a hook only where they fail.
    let is_hook = |kind| kind == Kind::Setup.name() || kind == Kind::Teardown.name();
    let all = all.map(|place| (place, !is_hook(place.0)));
    for ((kind, label, pin, line), is_loose) in all.chain(results.map(|place| (place, true))) {
        lines
            .entry((kind, label, Some(pin)))
            .or_default()
            .push(line);
        if is_loose {
            lines.entry((kind, label, None)).or_default().push(line);
        }
    }
    for lines in lines.values_mut() {
        lines.sort_unstable();
        lines.dedup();
    }
    let mut links_so_far: HashMap<&str, usize> = HashMap::new();
    let mut keys = Vec::new();
    for step in steps {
        // One line can hold the same link twice.
        let link_count = (step.kind == Kind::Link).then(|| {
            let count = links_so_far.entry(&step.label).or_default();
            *count += 1;
            *count
        });
        let key = |pin: Option<&str>| {
            let lines = &lines[&(step.kind.name(), &*step.label, pin)];
            StepKey {
                kind: step.kind.name().to_owned(),
                label: step.label.to_string(),
                occurrence: link_count
                    .unwrap_or_else(|| lines.partition_point(|line| *line <= order_of(step))),
                pin: pin.map(str::to_owned),
            }
        };
        keys.push(Keys {
            pinned: key(Some(pin_for(step))),
            loose: key(None),
        });
    }
    keys
}

/// A place at which a step can be reported.
struct Planned<'a> {
    file: &'a Path,
    line: Order,
    kind: &'static str,
    label: &'a str,
    pin: String,
}

fn planned(plan: &Plan) -> Vec<Planned<'_>> {
    let parts = plan.cases.iter().flat_map(|case| &case.parts);
    let lists = parts.flat_map(|part| [&part.steps, &part.teardown]);
    // The commands above one fence stand or fall with it.
    let joins = |step: &Step, _: &Step| step.run().is_some_and(|run| run.joins_next);
    let mut all = Vec::new();
    for group in lists.flat_map(|steps| steps.chunk_by(joins)) {
        let pin = pin_of(&group.iter().map(Step::page_text).collect::<String>());
        for step in group {
            let place = |file, line, label| Planned {
                file,
                line,
                kind: step.kind.name(),
                label,
                pin: pin.clone(),
            };
            match step.run() {
                // A script that fails is reported at the command that failed.
                Some(run) if step.kind != Kind::Command => {
                    all.extend(run.commands.iter().map(|one| match one.included.as_ref() {
                        Some((file, at)) => place(&**file, (*at, one.line), &one.command.text),
                        None => place(&step.file, (one.line, one.line), &one.command.text),
                    }));
                }
                _ => all.push(place(
                    &step.file,
                    (step.page_line(), step.line),
                    &step.label,
                )),
            }
        }
    }
    all
}

pub(super) fn pin_of(text: &str) -> String {
    // The last digits are those that every byte reaches.
    let digest = digest(text.replace("\r\n", "\n").as_bytes());
    digest[digest.len() - PIN_DIGITS..].to_owned()
}
