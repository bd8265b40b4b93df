//! The processes that run a spied command, so that the guard counts each call once.
//!
//! A spy starts the real command, and many commands start themselves again by a path: git for its
//! subcommands, a version manager's wrapper for the real program. None of those is a new call.

use std::collections::HashMap;
use std::fs;

use bstr::ByteSlice;

/// A process id alone may be used again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Process {
    pid: i32,
    started: u64,
}

struct Status {
    process: Process,
    parent: i32,
}

impl Status {
    fn read(pid: i32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
        let (_, after_name) = stat.rsplit_once_str(")")?;
        let fields: Vec<_> = after_name.to_str().ok()?.split_whitespace().collect();
        let started = fields.get(19)?.parse().ok()?;
        Some(Self {
            process: Process { pid, started },
            parent: fields.get(1)?.parse().ok()?,
        })
    }
}

#[derive(Default)]
pub(super) struct SpiedProcesses {
    names: HashMap<Process, Vec<String>>,
}

impl SpiedProcesses {
    /// Notes that `pid` starts `name`. Returns false if it or an ancestor runs `name` already.
    pub(super) fn enter(&mut self, name: &str, pid: i32) -> bool {
        let Some(status) = Status::read(pid) else {
            return true;
        };
        let process = status.process;
        let mut lineage = std::iter::successors(Some(status), |child| Status::read(child.parent));
        let is_new = !lineage.any(|ancestor| self.runs(ancestor.process, name));
        self.names.entry(process).or_default().push(name.to_owned());
        is_new
    }

    fn runs(&self, process: Process, name: &str) -> bool {
        let mut names = self.names.get(&process).into_iter().flatten();
        names.any(|known| known == name)
    }
}
