//! The system's processes, from `/proc` where there is one, and otherwise from `ps`.

use std::fs;
use std::path::Path;
use std::process::Command;

use nix::unistd::{Pid, getsid};

use super::Stat;

const INIT: Pid = Pid::from_raw(1);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Process {
    pub pid: Pid,
    /// The first letter of its state in `ps`.
    state: char,
}

impl Process {
    pub(crate) fn is_busy(&self) -> bool {
        // One that waits for the guard is asleep, but about to run a program.
        let awaits_guard = || {
            let place = fs::read(format!("/proc/{}/wchan", self.pid));
            place.is_ok_and(|place| place.starts_with(b"seccomp"))
        };
        matches!(self.state, 'R' | 'D' | 'U') || awaits_guard()
    }

    /// Nothing, where the system does not say.
    pub(crate) fn ignores_term(&self) -> Option<bool> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid)).ok()?;
        let mask = status
            .lines()
            .find_map(|line| line.strip_prefix("SigIgn:"))?;
        let mask = u64::from_str_radix(mask.trim(), 16).ok()?;
        Some(mask & (1 << (libc::SIGTERM - 1)) != 0)
    }
}

pub(crate) struct Row {
    parent: Pid,
    process: Process,
}

impl Row {
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split_whitespace();
        Some(Self {
            parent: parse_pid(fields.next()?)?,
            process: Process {
                pid: parse_pid(fields.next()?)?,
                state: fields.next()?.chars().next()?,
            },
        })
    }
}

pub(crate) enum Table {
    /// Each question goes to `/proc`.
    Proc,
    Listed(Vec<Row>),
}

fn parse_pid(text: &str) -> Option<Pid> {
    text.parse().ok().map(Pid::from_raw)
}

fn pids_in_proc() -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| parse_pid(entry.file_name().to_str()?))
}

impl Table {
    pub(crate) fn read() -> Self {
        if Path::new("/proc/thread-self/children").exists() {
            Self::Proc
        } else if Path::new("/proc/self/stat").exists() {
            Self::from_stats()
        } else {
            Self::from_ps()
        }
    }

    /// For a kernel that lists no children, in a container that may have no `ps`.
    fn from_stats() -> Self {
        let row = |pid: Pid| {
            let Stat { parent, state, .. } = Stat::read(pid.as_raw())?;
            Some(Row {
                parent: Pid::from_raw(parent),
                process: Process { pid, state },
            })
        };
        Self::Listed(pids_in_proc().filter_map(row).collect())
    }

    /// Each source that this system has.
    #[cfg(test)]
    pub(super) fn all() -> Vec<Self> {
        let mut tables = vec![Self::read(), Self::from_ps()];
        tables.extend(cfg!(target_os = "linux").then(Self::from_stats));
        tables
    }

    fn from_ps() -> Self {
        let columns = ["-A", "-o", "ppid=", "-o", "pid=", "-o", "stat="];
        let output = Command::new("/bin/ps").args(columns).output();
        let listing = output.map(|output| output.stdout).unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        Self::Listed(listing.lines().filter_map(Row::parse).collect())
    }

    /// The oldest first.
    pub(crate) fn children(&self, parent: Pid) -> Vec<Pid> {
        if let Self::Listed(rows) = self {
            let rows = rows.iter().filter(|row| row.parent == parent);
            return rows.map(|row| row.process.pid).collect();
        }
        let mut children = Vec::new();
        let threads = fs::read_dir(format!("/proc/{parent}/task"));
        for thread in threads.into_iter().flatten().flatten() {
            let list = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            children.extend(list.split_whitespace().filter_map(parse_pid));
        }
        children
    }

    pub(crate) fn process(&self, pid: Pid) -> Option<Process> {
        if let Self::Listed(rows) = self {
            let row = rows.iter().find(|row| row.process.pid == pid)?;
            return Some(row.process);
        }
        let state = Stat::read(pid.as_raw())?.state;
        Some(Process { pid, state })
    }

    pub(crate) fn session(&self, leader: Pid) -> Vec<Pid> {
        let mut members: Vec<_> = match self {
            Self::Listed(rows) => rows.iter().map(|row| row.process.pid).collect(),
            Self::Proc => pids_in_proc().collect(),
        };
        members.retain(|pid| getsid(Some(*pid)) == Ok(leader));
        members
    }

    /// The orphans in a session that its leader has not adopted, as where there are no subreapers.
    pub(crate) fn lost_orphans(&self, leader: Pid) -> Vec<Pid> {
        let Self::Listed(rows) = self else {
            return Vec::new();
        };
        let members = self.session(leader);
        let is_lost = |row: &&Row| {
            let pid = row.process.pid;
            pid != leader && members.contains(&pid) && row.parent == INIT
        };
        let lost = rows.iter().filter(is_lost);
        lost.map(|row| row.process.pid).collect()
    }

    /// `roots` and all below them that still run.
    pub(crate) fn trees(&self, mut roots: Vec<Pid>) -> Vec<Process> {
        let mut found = Vec::new();
        while let Some(pid) = roots.pop() {
            roots.extend(self.children(pid));
            found.extend(self.process(pid).filter(|process| process.state != 'Z'));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::session::Session;

    #[test]
    fn all_sources_find_a_child_and_its_session() {
        let mut command = Command::new("sleep");
        command.arg("600");
        let child = Session::start(command, false).unwrap();
        for table in Table::all() {
            assert!(table.children(Pid::this()).contains(&child.pid()));
            assert_eq!(table.session(child.pid()), [child.pid()]);
            assert_eq!(table.trees(vec![child.pid()]).len(), 1);
        }
    }
}
