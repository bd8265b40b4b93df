//! The guard's thread: it answers each call, and logs the execs that matter.

use std::io;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering;
use std::thread;

use nix::errno::Errno;
use nix::sys::resource::Resource;

use super::caller::Caller;
use super::exec::{self, Exec, Unread};
use super::filter::{ExecFilter, Verdict};
use super::seccomp::{self, Listener, Notice};
use super::spied::SpiedProcesses;
use super::{GuardConfig, ProgramRules, attributes, bpf, ownership, restart};
use crate::os::resources;
use crate::sandbox::calls::MockKind;
use crate::sandbox::runners::TestName;
use crate::sandbox::shim::caller;
use crate::sandbox::shim::log::{self, Call, CallOutcome, Fault};

/// dash keeps its script there, so with a lower `ulimit -n` a mock ends before it can log.
const SCRIPT_DESCRIPTOR: libc::rlim_t = 10;

/// Guards the process that `command` starts, and all below it until the last is gone.
pub(crate) fn attach(command: &mut Command, config: GuardConfig) -> io::Result<()> {
    let mut watches = Vec::new();
    if config.programs.is_some() {
        watches.extend(exec::WATCHES);
    }
    if config.owners.is_some() {
        watches.extend(ownership::watches());
    }
    if !watches.is_empty() {
        watches.push(restart::WATCH);
    }
    if config.writable.is_some() {
        watches.extend(attributes::watches());
    }
    if watches.is_empty() {
        return Ok(());
    }
    let (ours, theirs) = UnixStream::pair()?;
    seccomp::filter_child(command, bpf::compile(&watches), theirs);
    let work = move || {
        let listener = Listener::receive(&ours);
        drop(ours);
        if let Some(listener) = listener {
            serve(&listener, &config);
        }
    };
    thread::Builder::new().stack_size(256 << 10).spawn(work)?;
    Ok(())
}

fn serve(listener: &Listener, config: &GuardConfig) {
    let mut programs = config.programs.as_ref().map(ExecJudge::new);
    let writable = config.writable.as_deref().unwrap_or_default();
    loop {
        let request = &match listener.next() {
            Notice::Call(request) => request,
            Notice::Interrupted => {
                config.interrupted.store(true, Ordering::Relaxed);
                continue;
            }
            Notice::End => return,
        };
        let caller = Caller { listener, request };
        let verdict = if let Some((programs, exec)) = programs.as_mut().zip(Exec::of(caller)) {
            programs.judge(&exec)
        } else if request.number == restart::WATCH.number {
            // Without the flag the shell still works, only with the race.
            let _ = restart::add_flag(caller);
            Ok(())
        } else if let Some(owners) = &config.owners {
            ownership::judge(caller, owners)
        } else {
            attributes::judge(caller, writable)
        };
        listener.answer(request, verdict);
    }
}

struct ExecJudge<'a> {
    config: &'a ProgramRules,
    filter: ExecFilter<'a>,
    spied: SpiedProcesses,
}

impl<'a> ExecJudge<'a> {
    fn new(config: &'a ProgramRules) -> Self {
        Self {
            config,
            filter: ExecFilter::new(config),
            spied: SpiedProcesses::default(),
        }
    }

    /// The error is what the exec fails with.
    fn judge(&mut self, exec: &Exec) -> Result<(), Errno> {
        let program = match exec.program() {
            Ok(program) => program,
            Err(Unread::Futile(errno)) => return Err(errno),
            Err(Unread::Hidden) => {
                let caller = exec.caller.name();
                let fault = Fault::Unreadable { caller };
                self.log(&CallOutcome::Failed(fault), exec, "", None);
                return Err(Errno::EPERM);
            }
        };
        self.filter.refresh();
        let path = Some(program.as_path());
        match self.filter.verdict(&program, exec) {
            Verdict::Run => {}
            Verdict::Shim(name) => {
                if let Some(outcome) = self.forecast(&name, exec) {
                    self.log(&outcome, exec, &name, path);
                } else if self.is_mock_without_room(&name, exec) {
                    log::mark_lost(&self.config.root, &name);
                }
                return Ok(());
            }
            Verdict::Spied(name) => {
                if self.spied.enter(&name, exec.caller.pid()) {
                    self.log(&CallOutcome::Seen, exec, &name, path);
                }
            }
            Verdict::Absent => return Err(Errno::ENOENT),
            Verdict::Audit(name) | Verdict::Refuse(name) if self.is_cleanup(&name, exec) => {}
            Verdict::Audit(name) => self.log(&CallOutcome::Audited, exec, &name, path),
            Verdict::Refuse(name) => {
                self.log(&CallOutcome::Refused, exec, &name, path);
                // After EACCES, `execvp` would try the next copy on PATH.
                return Err(Errno::EPERM);
            }
        }
        if let Some(origin) = self.filter.new_origin(&program, exec)
            && exec.caller.still_waits()
        {
            origin.give_to(exec.caller.pid());
        }
        Ok(())
    }

    /// How the shim that is about to start will fail the call, if it will. It may not live to log
    /// that.
    fn forecast(&mut self, name: &str, exec: &Exec) -> Option<CallOutcome> {
        let kind = self.config.mocks.kind(name);
        if matches!(kind, Some(MockKind::Spy | MockKind::Record)) {
            self.spied.enter(name, exec.caller.pid());
        }
        let is_refused = match kind {
            Some(MockKind::Replaced) => {
                let is_unmatched = self.config.mocks.is_unmatched(name, &exec.arguments()?);
                return is_unmatched.then_some(CallOutcome::Unmatched);
            }
            Some(MockKind::Record) => self.filter.policy().denied.contains(name),
            Some(MockKind::Spy | MockKind::Absent) | None => self.filter.stub_refuses(name, exec),
        };
        let is_answered = is_refused
            && kind.is_some()
            && self.config.mocks.is_overridden(name, &exec.arguments()?);
        (is_refused && !is_answered && !self.is_cleanup(name, exec)).then_some(CallOutcome::Refused)
    }

    fn is_cleanup(&self, name: &str, exec: &Exec) -> bool {
        let place = || {
            let directory = exec.caller.link_of(libc::AT_FDCWD).read_link().ok()?;
            Some((exec.arguments()?, directory, exec.variables()))
        };
        self.config.mocks.kind(name) != Some(MockKind::Replaced)
            && self.filter.policy().lets_clean_up(name, place)
    }

    fn is_mock_without_room(&self, name: &str, exec: &Exec) -> bool {
        self.config.mocks.kind(name).is_some()
            && resources::get(exec.caller.pid(), Resource::RLIMIT_NOFILE)
                .is_some_and(|limit| limit.rlim_cur <= SCRIPT_DESCRIPTOR)
    }

    fn log(&self, outcome: &CallOutcome, exec: &Exec, name: &str, path: Option<&Path>) {
        let call = Call {
            name: name.to_owned(),
            arguments: exec.arguments().unwrap_or_default(),
            caller: caller::name(exec.caller.pid()),
            test: TestName::of(exec.variables(), exec.caller.pid()),
            path: path.map(|path| path.display().to_string()),
        };
        // A call that cannot be logged leaves a mark, which fails the document.
        let _ = log::append(&self.config.root, outcome, &call);
    }
}
