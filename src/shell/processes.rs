//! Finding and stopping what a document started.
//!
//! On Linux each shell is a subreaper, so a daemon stays among the descendants of its own document. When the shell
//! ends they pass to shimdoc, which is one too. So every child of shimdoc that is no live shell is left over.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::{Pid, getpgid, getpid, getsid};

/// How long a process has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(1);
/// Enough for a short command to start and end.
const MOMENT: Duration = Duration::from_millis(100);

static SHELLS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// The shells whose documents have not ended. Hold it while starting one, so that it is never taken for a stray.
pub fn shells() -> MutexGuard<'static, Vec<Pid>> {
    SHELLS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Copy)]
struct Process {
    pid: Pid,
    state: char,
}

enum Table {
    Proc,
    /// Every process with its parent, from `ps`.
    Listed(Vec<(Pid, Process)>),
}

fn pid_of(text: &str) -> Option<Pid> {
    text.parse().ok().map(Pid::from_raw)
}

impl Table {
    fn read() -> Self {
        if Path::new("/proc/thread-self/children").exists() {
            return Self::Proc;
        }
        let listing = std::process::Command::new("/bin/ps")
            .args(["-A", "-o", "ppid=", "-o", "pid=", "-o", "stat="])
            .output();
        let row = |line: &str| {
            let mut fields = line.split_whitespace();
            Some((
                pid_of(fields.next()?)?,
                Process {
                    pid: pid_of(fields.next()?)?,
                    state: fields.next()?.chars().next()?,
                },
            ))
        };
        Self::Listed(
            String::from_utf8_lossy(&listing.map(|it| it.stdout).unwrap_or_default())
                .lines()
                .filter_map(row)
                .collect(),
        )
    }

    fn children(&self, parent: Pid) -> Vec<Pid> {
        match self {
            Self::Listed(rows) => rows
                .iter()
                .filter(|(owner, _)| *owner == parent)
                .map(|(_, it)| it.pid)
                .collect(),
            Self::Proc => {
                let threads = fs::read_dir(format!("/proc/{parent}/task"))
                    .into_iter()
                    .flatten()
                    .flatten();
                let lists = threads
                    .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
                lists
                    .collect::<String>()
                    .split_whitespace()
                    .filter_map(pid_of)
                    .collect()
            }
        }
    }

    fn process(&self, pid: Pid) -> Option<Process> {
        match self {
            Self::Listed(rows) => rows
                .iter()
                .map(|(_, process)| *process)
                .find(|process| process.pid == pid),
            Self::Proc => {
                let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
                Some(Process {
                    pid,
                    state: char::from(*stat.get(memchr::memrchr(b')', &stat)? + 2)?),
                })
            }
        }
    }

    fn all(&self) -> Vec<Pid> {
        match self {
            Self::Listed(rows) => rows.iter().map(|(_, process)| process.pid).collect(),
            Self::Proc => {
                let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
                entries
                    .filter_map(|entry| pid_of(entry.file_name().to_str()?))
                    .collect()
            }
        }
    }

    /// `roots` and all below them that still run.
    fn trees(&self, mut roots: Vec<Pid>) -> Vec<Process> {
        let mut found = Vec::new();
        while let Some(pid) = roots.pop() {
            roots.extend(self.children(pid));
            found.extend(self.process(pid).filter(|process| process.state != 'Z'));
        }
        found
    }
}

fn descendants(shell: Pid) -> Vec<Process> {
    let table = Table::read();
    table.trees(table.children(shell))
}

fn is_busy(process: &Process) -> bool {
    // One that waits for the guard is asleep, but about to run a program.
    let awaits_guard = || {
        fs::read(format!("/proc/{}/wchan", process.pid)).is_ok_and(|it| it.starts_with(b"seccomp"))
    };
    matches!(process.state, 'R' | 'D' | 'U') || awaits_guard()
}

/// Looks again and again, because no portable call waits for processes that are not our children.
fn watch(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + limit;
    let mut pause = Duration::from_micros(200);
    while !is_done() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(10));
    }
    true
}

/// Waits a moment for the shell and all below it to block, as a program does once it reads its input.
pub fn await_rest(shell: Pid) {
    watch(Duration::from_millis(200), || {
        !Table::read().trees(vec![shell]).iter().any(is_busy)
    });
}

/// Gives background jobs the time to reach the calls that they are about to make.
pub fn let_jobs_settle(shell: Pid) {
    if !watch(MOMENT, || descendants(shell).is_empty()) {
        // One look can miss both a child that ends and the parent that it wakes.
        watch(Duration::from_secs(2), || {
            (0..2).all(|_| !descendants(shell).iter().any(is_busy))
        });
    }
}

/// TERM, then KILL, until `find` finds nothing. What a process starts after its TERM is its clean-up, and may be a stub
/// that has yet to log its call. So that gets a TERM only once it has been left behind for a moment.
fn stop(find: impl Fn() -> Vec<Process>) {
    let deadline = Instant::now() + GRACE;
    let left = || deadline.saturating_duration_since(Instant::now());
    let mut found = find();
    while !found.is_empty() && !left().is_zero() {
        let asked: HashSet<_> = found.iter().map(|process| process.pid).collect();
        found.iter().for_each(|Process { pid, .. }| {
            _ = kill(*pid, Signal::SIGTERM).and(kill(*pid, Signal::SIGCONT))
        });
        watch(left(), || {
            !find().iter().any(|process| asked.contains(&process.pid))
        });
        watch(left().min(MOMENT), || find().is_empty());
        found = find();
    }
    if !found.is_empty() {
        watch(GRACE, || {
            find()
                .iter()
                .filter(|process| kill(process.pid, Signal::SIGKILL).is_ok())
                .count()
                == 0
        });
    }
}

pub fn stop_descendants(shell: Pid, spared: Option<Pid>) {
    stop(|| {
        descendants(shell)
            .into_iter()
            .filter(|process| Some(process.pid) != spared)
            .collect()
    });
}

fn strays(ended: Pid) -> Vec<Process> {
    let shells = shells();
    let table = Table::read();
    let own_session = getsid(None).ok();
    let is_stray = |pid: &Pid| {
        getsid(Some(*pid)).is_ok_and(|it| Some(it) != own_session && !shells.contains(&it))
    };
    let mut children = table.children(getpid());
    children.retain(is_stray);
    if let Table::Listed(rows) = &table {
        // Where there are no subreapers, only the session leads to orphans. Each job has a process group of its own.
        children.extend(
            rows.iter()
                .map(|(_, it)| it.pid)
                .filter(|pid| getsid(Some(*pid)) == Ok(ended)),
        );
    }
    let found = table.trees(children.clone());
    for child in children {
        let _ = waitpid(child, Some(WaitPidFlag::WNOHANG));
    }
    found
}

/// Stops all that an ended shell left behind.
pub fn sweep(shell: Pid) {
    shells().retain(|live| *live != shell);
    stop(|| strays(shell));
    super::watchdog::forget(shell);
}

/// Stops a shell that has lost its runner, and all that it started.
pub fn stop_abandoned(shell: Pid) {
    // While it is stopped it starts nothing more, and its daemons stay below it.
    let _ = kill(shell, Signal::SIGSTOP);
    stop_descendants(shell, None);
    let _ = kill(shell, Signal::SIGKILL);
    // It may have read the end of its script first.
    stop(|| {
        let table = Table::read();
        let mut members = table.all();
        members.retain(|pid| getsid(Some(*pid)) == Ok(shell));
        table.trees(members)
    });
}

/// Waits until a job that was just forked no longer ignores TERM, as its interactive shell does.
pub fn await_own_signals(job: Pid) {
    let ignores_term = || {
        let status = fs::read_to_string(format!("/proc/{job}/status")).ok()?;
        let mask = status
            .lines()
            .find_map(|line| line.strip_prefix("SigIgn:"))?;
        Some(u64::from_str_radix(mask.trim(), 16).ok()? & 1 << (libc::SIGTERM - 1) != 0)
    };
    watch(GRACE, || {
        ignores_term() == Some(false)
            || !Table::read().process(job).is_some_and(|job| is_busy(&job))
    });
}

pub fn children(parent: Pid) -> Vec<Pid> {
    Table::read().children(parent)
}

/// Sends SIGINT where Ctrl-C would: to the command in the foreground, and not to jobs. `older` are
/// the children that the shell had before the command.
pub fn interrupt_foreground(shell: Pid, older: &[Pid]) {
    let table = Table::read();
    let mut children = table.children(shell);
    children.retain(|child| !older.contains(child) && getsid(Some(*child)) == Ok(shell));
    let processes = table.trees(children.clone());
    // Bash gives each job a group, and waits for the newest. Other shells keep all in their own
    // group, and let jobs ignore the signal.
    let is_running = |child: &&Pid| processes.iter().any(|process| process.pid == **child);
    let newest = children.iter().rfind(is_running);
    let foreground = newest.and_then(|child| getpgid(Some(*child)).ok());
    for process in processes {
        let group = getpgid(Some(process.pid)).ok();
        if group == Some(shell) || group == foreground {
            let _ = kill(process.pid, Signal::SIGINT);
        }
    }
}
