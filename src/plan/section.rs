//! The third pass: the entries of each section to steps.

use super::attach::Entry;
use super::scope::Scope;
use super::{Kind, Notes, Task, blocks, cram, directives, page_files, regions};

pub(crate) fn plan(entries: Vec<Entry>, scope: &mut Scope, notes: &mut Notes) {
    for entry in entries {
        match entry {
            Entry::Heading(heading) => scope.heading = Some(heading.text.trim().into()),
            Entry::Block(block) => blocks::plan(*block, scope, notes),
            Entry::File(data) => blocks::plan_file(data, scope),
            Entry::PageFile(data) => page_files::plan_fence(data, scope, notes),
            Entry::Region(region) => regions::plan(region, scope, notes),
            Entry::Directive(directive) => directives::plan(&directive, scope, notes),
            Entry::Cram(block) => cram::plan(block, scope, notes),
            Entry::Stray(stray) => cram::plan_stray(stray, scope),
            Entry::Include(include) => {
                let detail = format!("skipped: {}", include.reason);
                notes.list_idle(include.line, "include", detail);
                let task = Task::Skip(include.reason);
                scope.push_hidden(include.line, Kind::Block, "include", task);
            }
        }
    }
    page_files::plan_editors(&mut scope.steps, &scope.context.settings);
}
