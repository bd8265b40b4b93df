//! Catches the calls that go around PATH. `adr/0003-the-exec-guard.md` explains the choice of mechanism.

mod caller;
mod judge;
mod seccomp;

use std::io;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::thread;

use nix::errno::Errno;

use super::Jurisdiction;
use crate::shim::log::{self, Call, Fate};
use judge::Judge;
use seccomp::{Exec, Listener};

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
        let Some(listener) = Listener::receive(&ours) else {
            return;
        };
        drop(ours);
        let judge = Judge::new(jurisdiction);
        // The first is the document's shell.
        let mut is_first = true;
        while let Some(exec) = listener.next() {
            listener.answer(
                &exec,
                std::mem::take(&mut is_first) || permits(&judge, &exec),
            );
        }
    };
    thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(serve)
        .map(drop)
}

fn permits(judge: &Judge, exec: &Exec) -> bool {
    let program = exec.program();
    let (fate, name) = match program.clone().map(|program| judge.objection(program)) {
        Some(None) => return true,
        Some(Some(name)) if judge.jurisdiction.permissions.lets_audit_run(&name) => {
            (Fate::Audited, name)
        }
        Some(Some(name)) => (Fate::Refused, name),
        None => (Fate::Unchecked, String::new()),
    };
    let path = program.map(|program| program.display().to_string());
    let call = Call {
        name,
        arguments: exec.arguments(),
        caller: crate::shim::caller::name(exec.pid),
        path,
    };
    // A call that cannot be logged leaves a mark, which fails the document.
    let _ = log::append(&judge.jurisdiction.root, &fate, &call);
    fate != Fate::Refused
}
