//! Finds, waits for and stops the processes that a document started.
//!
//! On Linux each shell is a subreaper, so a daemon stays among the descendants of its own document.
//! When the shell ends they pass to shimdoc, which is one too. So every child of shimdoc that is in
//! neither its session nor that of a live shell is left over.

mod stamp;
mod stat;
mod table;

use std::collections::HashSet;
use std::io;
use std::ops::RangeBounds;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getpgid, getpid, getsid};

pub(crate) use stamp::CommandStamp;
pub(crate) use stat::Stat;
use table::{Process, Table};

/// How long a process has between TERM and KILL.
const GRACE: Duration = Duration::from_secs(1);
/// Enough for a short command to start and end.
const MOMENT: Duration = Duration::from_millis(100);
/// How long a program may stay busy between its prompt and reading the answer.
const TIME_TO_REST: Duration = Duration::from_millis(200);
/// How long a busy job is given to reach its next call.
const TIME_TO_SETTLE: Duration = Duration::from_secs(2);

static SESSION_LEADERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// The sessions that have not been swept. Hold it while starting one, so that the new child is
/// never taken for a stray.
pub(super) fn session_leaders() -> MutexGuard<'static, Vec<Pid>> {
    SESSION_LEADERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
}

/// Makes this process the parent of the orphans below it, where the system can. It is one system
/// call, and so may stand between fork and exec.
pub(super) fn adopt_orphans() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    Ok(())
}

/// The number that a shell would show in `$?`.
pub(super) fn status_of(end: WaitStatus) -> u8 {
    match end {
        WaitStatus::Exited(_, status) => status as u8,
        WaitStatus::Signaled(_, signal, _) => 128 + signal as u8,
        _ => u8::MAX,
    }
}

pub(crate) fn wait_for_child(pid: Pid) -> u8 {
    loop {
        match waitpid(pid, None) {
            Err(Errno::EINTR) => {}
            result => return result.map_or(u8::MAX, status_of),
        }
    }
}

pub(crate) fn children(parent: Pid) -> Vec<Pid> {
    Table::read().children(parent)
}

fn descendants(parent: Pid) -> Vec<Process> {
    let table = Table::read();
    table.trees(table.children(parent))
}

/// Our id of the process that `shell` knows as `id`, which differs if that has its own namespace.
pub(crate) fn translate(shell: Pid, id: Pid) -> Option<Pid> {
    let namespace = |name: &str| std::fs::read_link(format!("/proc/{name}/ns/pid")).ok();
    if namespace(&shell.to_string()).is_none_or(|its| Some(its) == namespace("self")) {
        return Some(id);
    }
    let ids = |process: Pid| {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        let ids = status
            .lines()
            .find_map(|line| line.strip_prefix("NSpid:"))?;
        Some(Vec::from_iter(ids.split_whitespace().map(str::to_owned)))
    };
    let depth = ids(shell)?.len().checked_sub(1)?;
    let is_it =
        |process: &Pid| ids(*process).is_some_and(|ids| ids.get(depth) == Some(&id.to_string()));
    let below = || {
        descendants(shell)
            .into_iter()
            .map(|process| process.pid)
            .find(is_it)
    };
    Some(shell).filter(is_it).or_else(below)
}

/// Looks again and again, because no portable call waits for processes that are not our children.
/// Returns whether it was done in time.
pub(crate) fn watch(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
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

/// Waits a moment for the shell and all below it to block, as a program does to read its input.
pub(crate) fn await_rest(shell: Pid) {
    watch(TIME_TO_REST, || {
        let processes = Table::read().trees(vec![shell]);
        !processes.iter().any(Process::is_busy)
    });
}

/// Waits until a job that was just forked no longer ignores TERM, as its interactive shell does.
pub(crate) fn await_own_signals(job: Pid) {
    watch(GRACE, || match Table::read().process(job) {
        Some(job) => job.ignores_term() == Some(false) || !job.is_busy(),
        None => true,
    });
}

/// Gives background jobs the time to reach the calls that they are about to make.
pub(crate) fn let_jobs_settle(shell: Pid) {
    settle(|| descendants(shell));
}

fn settle(find: impl Fn() -> Vec<Process>) {
    if !watch(MOMENT, || find().is_empty()) {
        let all_rest = || !find().iter().any(Process::is_busy);
        // One look can miss both a child that ends and the parent that it wakes.
        watch(TIME_TO_SETTLE, || (0..2).all(|_| all_rest()));
    }
}

/// Sends SIGINT where Ctrl-C would: to the command in the foreground, and not to jobs. `older` are
/// the children that the shell had before the command.
pub(crate) fn interrupt_foreground(shell: Pid, older: &[Pid]) {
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

/// TERM, then KILL, until `find` finds nothing. What a process starts after its TERM is its
/// clean-up, and may be a stub that has yet to log its call. So that gets a TERM only once it has
/// been left behind for a moment.
fn stop(find: impl Fn() -> Vec<Process>) {
    let deadline = Instant::now() + GRACE;
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let mut found = find();
    while !found.is_empty() && !time_left().is_zero() {
        let asked: HashSet<_> = found.iter().map(|process| process.pid).collect();
        for process in &found {
            let _ = kill(process.pid, Signal::SIGTERM);
            let _ = kill(process.pid, Signal::SIGCONT);
        }
        watch(time_left(), || {
            !find().iter().any(|process| asked.contains(&process.pid))
        });
        watch(time_left().min(MOMENT), || find().is_empty());
        found = find();
    }
    if !found.is_empty() {
        watch(GRACE, || !kill_all(&find()));
    }
}

/// Returns whether any was there to be killed.
fn kill_all(processes: &[Process]) -> bool {
    let mut has_killed = false;
    for process in processes {
        has_killed |= kill(process.pid, Signal::SIGKILL).is_ok();
    }
    has_killed
}

pub(crate) fn stop_descendants(shell: Pid, spared: Option<Pid>) {
    stop(|| {
        let mut processes = descendants(shell);
        processes.retain(|process| Some(process.pid) != spared);
        processes
    });
}

/// Stops what comes from those of the shell's commands that had these stamps.
pub(crate) fn stop_stamped(shell: Pid, stamps: &impl RangeBounds<CommandStamp>) {
    stop(|| stamped(&Table::read(), shell, stamps));
}

/// A process goes with its parent, so only those without one below the shell are asked. One of
/// unknown origin is among them, because the shell may be waiting for it.
fn stamped(table: &Table, shell: Pid, stamps: &impl RangeBounds<CommandStamp>) -> Vec<Process> {
    let mut roots = table.children(shell);
    roots.extend(table.lost_orphans(shell));
    roots.retain(|root| CommandStamp::of(*root, shell).is_none_or(|stamp| stamps.contains(&stamp)));
    table.trees(roots)
}

/// What still runs of `children` and below them. Those that have ended are reaped.
fn survivors(table: &Table, children: Vec<Pid>) -> Vec<Process> {
    let found = table.trees(children.clone());
    for child in children {
        let _ = waitpid(child, Some(WaitPidFlag::WNOHANG));
    }
    found
}

fn strays(ended_session: Pid) -> Vec<Process> {
    let leaders = session_leaders();
    let table = Table::read();
    let own_session = getsid(None);
    let mut children = table.children(getpid());
    children.retain(|child| match getsid(Some(*child)) {
        Ok(session) => Ok(session) != own_session && !leaders.contains(&session),
        Err(_) => false,
    });
    if let Table::Listed(_) = table {
        // Where there are no subreapers, only the session leads to orphans.
        children.extend(table.session(ended_session));
    }
    survivors(&table, children)
}

/// Stops all that the ended leader of a session left behind.
pub(super) fn sweep(leader: Pid) {
    session_leaders().retain(|live| *live != leader);
    stop(|| strays(leader));
}

/// Stops all that is below this process, once it has had the time to make its next call.
pub(super) fn stop_own_children(spared: &[Pid]) {
    let find = || {
        let table = Table::read();
        let mut children = table.children(getpid());
        children.retain(|child| !spared.contains(child));
        survivors(&table, children)
    };
    settle(find);
    stop(find);
}

/// Stops a child that has lost its runner, and all that it started.
pub(super) fn stop_abandoned(child: Pid) {
    // While it is stopped it starts nothing more, and a shell's daemons stay below it.
    let _ = kill(child, Signal::SIGSTOP);
    stop_descendants(child, None);
    let _ = kill(child, Signal::SIGKILL);
    // A shell may have read the end of its script first.
    stop(|| {
        let table = Table::read();
        table.trees(table.session(child))
    });
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Command;

    use super::*;
    use crate::os::session::Session;

    #[test]
    fn all_sources_tell_a_commands_jobs_and_daemons_from_older_ones() {
        let (script, mut typed) = io::pipe().unwrap();
        let (printed, output) = io::pipe().unwrap();
        let mut command = Command::new("sh");
        command.stdin(script).stdout(output);
        let session = Session::start(command, false).unwrap();
        let shell = session.pid();
        let mut lines = BufReader::new(printed).lines();
        let mut start_two = || {
            writeln!(
                typed,
                "sleep 600 & job=$!; daemon=$(sleep 600 >&- & echo $!)"
            )
            .unwrap();
            writeln!(typed, "echo $job; echo $daemon").unwrap();
            let pids = lines.by_ref().take(2).map(|line| line.unwrap().parse());
            pids.map(|pid| Pid::from_raw(pid.unwrap())).collect()
        };
        let first = CommandStamp::default().next(shell);
        let older: HashSet<_> = start_two();
        let second = first.next(shell);
        let newer: HashSet<_> = start_two();
        let pids = |found: Vec<Process>| found.iter().map(|process| process.pid).collect();
        for table in Table::all() {
            assert_eq!(older, pids(stamped(&table, shell, &(first..second))));
            assert_eq!(newer, pids(stamped(&table, shell, &(second..))));
        }
    }
}
