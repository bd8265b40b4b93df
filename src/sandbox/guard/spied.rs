//! The processes that run a spied command, so that the guard counts each call once.
//!
//! A spy starts the real command, and many commands start themselves again by a path: git for its
//! subcommands, a version manager's wrapper for the real program. None of those is a new call.

use std::collections::HashMap;

use crate::os::processes::Stat;

/// A process id alone may be used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Process {
    pid: i32,
    started: u64,
}

/// `pid`, and then each of its ancestors.
fn lineage(mut pid: i32) -> impl Iterator<Item = Process> {
    std::iter::from_fn(move || {
        let stat = Stat::read(pid)?;
        Some(Process {
            pid: std::mem::replace(&mut pid, stat.parent),
            started: stat.started,
        })
    })
}

#[derive(Default)]
pub(super) struct SpiedProcesses {
    names: HashMap<Process, Vec<String>>,
}

impl SpiedProcesses {
    /// Notes that `pid` starts `name`. Returns false if it or an ancestor runs `name` already.
    pub(super) fn enter(&mut self, name: &str, pid: i32) -> bool {
        let mut lineage = lineage(pid).peekable();
        let Some(&process) = lineage.peek() else {
            return true;
        };
        let is_new = !lineage.any(|ancestor| self.runs(ancestor, name));
        self.names.entry(process).or_default().push(name.to_owned());
        is_new
    }

    fn runs(&self, process: Process, name: &str) -> bool {
        let mut names = self.names.get(&process).into_iter().flatten();
        names.any(|known| known == name)
    }
}
