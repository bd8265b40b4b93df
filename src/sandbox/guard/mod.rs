//! Catches the calls that go around PATH. `adr/0003-the-exec-guard.md` explains the choice of mechanism.

mod caller;
pub mod filter;
mod seccomp;
mod spied;

use std::io;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use nix::errno::Errno;

use super::GuardConfig;
use super::shim::log::{self, Call, CallOutcome};
use crate::mock::rules::MockBody;
use crate::syntax::words;
use filter::{ExecFilter, Verdict};
use seccomp::{Exec, Listener, Notice};
use spied::SpiedProcesses;

/// Whether the kernel permits the guard, or else why not. The filter that is tried ends with its thread.
pub fn probe() -> Result<(), String> {
    let attempt = thread::Builder::new()
        .spawn(|| Listener::install().map(drop))
        .map_err(|error| error.to_string())?;
    match attempt.join().unwrap_or(Err(Errno::EIO)) {
        Ok(()) if std::path::Path::new("/proc/self/cwd").exists() => Ok(()),
        Ok(()) => Err("/proc is not mounted".to_owned()),
        Err(Errno::EBUSY) => Err("another guard already watches this process".to_owned()),
        Err(Errno::EINVAL) => Err("it needs Linux 6.6 or later".to_owned()),
        Err(errno) => Err(format!("the kernel refuses seccomp ({})", errno.desc())),
    }
}

/// Guards the process that `command` starts, and all below it until the last is gone.
pub fn attach(command: &mut Command, config: GuardConfig) -> io::Result<()> {
    let (ours, theirs) = UnixStream::pair()?;
    seccomp::filter_child(command, theirs);
    let serve = move || {
        seccomp::hurry_this_thread();
        let listener = Listener::receive(&ours);
        drop(ours);
        if let Some(listener) = listener {
            Supervisor::new(config).serve(&listener);
        }
    };
    thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(serve)
        .map(drop)
}

/// The guard's thread: it answers each exec, and logs those that matter.
struct Supervisor {
    judge: ExecFilter,
    spied: SpiedProcesses,
    interrupted: Arc<AtomicBool>,
}

impl Supervisor {
    fn new(config: GuardConfig) -> Self {
        Self {
            interrupted: Arc::clone(&config.interrupted),
            judge: ExecFilter::new(config),
            spied: SpiedProcesses::default(),
        }
    }

    fn serve(mut self, listener: &Listener) {
        // The first is the document's shell.
        let mut is_first = true;
        loop {
            match listener.next() {
                Notice::Exec(exec) => {
                    let may_run = std::mem::take(&mut is_first) || self.permits(&exec);
                    listener.answer(&exec, may_run);
                }
                Notice::Interrupted => self.interrupted.store(true, Ordering::Relaxed),
                Notice::End => return,
            }
        }
    }

    fn permits(&mut self, exec: &Exec) -> bool {
        let Some(program) = exec.program() else {
            self.log(&CallOutcome::Unchecked, exec, "", None);
            return true;
        };
        let path = Some(program.display().to_string());
        match self.judge.verdict(&program) {
            Verdict::Run => {}
            Verdict::Shim(name) => {
                if let Some(outcome) = self.forecast(&name, exec) {
                    self.log(&outcome, exec, &name, path);
                } else if self.is_mock_without_room(&name, exec) {
                    log::mark_lost(&self.judge.config.root, &name);
                }
            }
            Verdict::Spied(name) => {
                if self.spied.enter(&name, exec.pid) {
                    self.log(&CallOutcome::Seen, exec, &name, path);
                }
            }
            Verdict::Audit(name) => self.log(&CallOutcome::Audited, exec, &name, path),
            Verdict::Refuse(name) => {
                self.log(&CallOutcome::Refused, exec, &name, path);
                return false;
            }
        }
        true
    }

    /// How the shim that is about to start will fail the call, if it will. It may not live to log that itself.
    fn forecast(&mut self, name: &str, exec: &Exec) -> Option<CallOutcome> {
        let config = &self.judge.config;
        let is_refused = || config.permissions.refuses(name);
        let is_refused = match config.doubles.lock().get(name) {
            Some(MockBody::Rules(rules)) => {
                let arguments = exec.arguments()?;
                let is_matched = rules
                    .iter()
                    .any(|rule| words::matches(&rule.arguments, &arguments));
                return (!is_matched).then_some(CallOutcome::Unmatched);
            }
            Some(MockBody::Script(_) | MockBody::Executable(_)) => false,
            Some(MockBody::Spy) => {
                self.spied.enter(name, exec.pid);
                is_refused()
            }
            Some(MockBody::Record) => {
                self.spied.enter(name, exec.pid);
                config.permissions.denied.contains(name)
            }
            None => is_refused(),
        };
        is_refused.then_some(CallOutcome::Refused)
    }

    /// dash keeps its script at descriptor 10, so below that limit a mock ends before it logs.
    fn is_mock_without_room(&self, name: &str, exec: &Exec) -> bool {
        self.judge.config.doubles.lock().contains_key(name)
            && exec.descriptor_limit().is_some_and(|limit| limit <= 10)
    }

    fn log(&self, outcome: &CallOutcome, exec: &Exec, name: &str, path: Option<String>) {
        let call = Call {
            name: name.to_owned(),
            arguments: exec.arguments().unwrap_or_default(),
            caller: crate::sandbox::shim::caller::name(exec.pid),
            path,
        };
        // A call that cannot be logged leaves a mark, which fails the document.
        let _ = log::append(&self.judge.config.root, outcome, &call);
    }
}
