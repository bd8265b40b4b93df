//! Catches the calls that go around PATH. `adr/0003-the-exec-guard.md` explains the choice of mechanism.

mod caller;
mod judge;
mod seccomp;
mod spied;

use std::io;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use nix::errno::Errno;

use super::Jurisdiction;
use crate::shim::log::{self, Call, Fate};
use crate::syntax::rules::Double;
use crate::syntax::words;
use judge::{Judge, Verdict};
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
pub fn attach(command: &mut Command, jurisdiction: Jurisdiction) -> io::Result<()> {
    let (ours, theirs) = UnixStream::pair()?;
    seccomp::filter_child(command, theirs);
    let serve = move || {
        seccomp::hurry_this_thread();
        let listener = Listener::receive(&ours);
        drop(ours);
        if let Some(listener) = listener {
            Supervisor::new(jurisdiction).serve(&listener);
        }
    };
    thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(serve)
        .map(drop)
}

/// The guard's thread: it answers each exec, and logs those that matter.
struct Supervisor {
    judge: Judge,
    spied: SpiedProcesses,
    interrupted: Arc<AtomicBool>,
}

impl Supervisor {
    fn new(jurisdiction: Jurisdiction) -> Self {
        Self {
            interrupted: Arc::clone(&jurisdiction.interrupted),
            judge: Judge::new(jurisdiction),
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
            self.log(&Fate::Unchecked, exec, "", None);
            return true;
        };
        let path = Some(program.display().to_string());
        match self.judge.verdict(&program) {
            Verdict::Run => {}
            Verdict::Shim(name) => {
                if let Some(fate) = self.forecast(&name, exec) {
                    self.log(&fate, exec, &name, path);
                } else if self.is_mock_without_room(&name, exec) {
                    log::mark_lost(&self.judge.jurisdiction.root, &name);
                }
            }
            Verdict::Spied(name) => {
                if self.spied.enter(&name, exec.pid) {
                    self.log(&Fate::Seen, exec, &name, path);
                }
            }
            Verdict::Audit(name) => self.log(&Fate::Audited, exec, &name, path),
            Verdict::Refuse(name) => {
                self.log(&Fate::Refused, exec, &name, path);
                return false;
            }
        }
        true
    }

    /// How the shim that is about to start will fail the call, if it will. It may not live to log that itself.
    fn forecast(&mut self, name: &str, exec: &Exec) -> Option<Fate> {
        let jurisdiction = &self.judge.jurisdiction;
        let is_refused = || jurisdiction.permissions.refuses(name);
        let is_refused = match jurisdiction.doubles.lock().get(name) {
            Some(Double::Rules(rules)) => {
                let arguments = exec.arguments()?;
                let is_matched = rules
                    .iter()
                    .any(|rule| words::matches(&rule.arguments, &arguments));
                return (!is_matched).then_some(Fate::Unmatched);
            }
            Some(Double::Script(_) | Double::Executable(_)) => false,
            Some(Double::Spy) => {
                self.spied.enter(name, exec.pid);
                is_refused()
            }
            Some(Double::Record) => {
                self.spied.enter(name, exec.pid);
                jurisdiction.permissions.denied.contains(name)
            }
            None => is_refused(),
        };
        is_refused.then_some(Fate::Refused)
    }

    /// dash keeps its script at descriptor 10, so below that limit a mock ends before it logs.
    fn is_mock_without_room(&self, name: &str, exec: &Exec) -> bool {
        self.judge.jurisdiction.doubles.lock().contains_key(name)
            && exec.descriptor_limit().is_some_and(|limit| limit <= 10)
    }

    fn log(&self, fate: &Fate, exec: &Exec, name: &str, path: Option<String>) {
        let call = Call {
            name: name.to_owned(),
            arguments: exec.arguments().unwrap_or_default(),
            caller: crate::shim::caller::name(exec.pid),
            path,
        };
        // A call that cannot be logged leaves a mark, which fails the document.
        let _ = log::append(&self.judge.jurisdiction.root, fate, &call);
    }
}
