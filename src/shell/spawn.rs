//! Starting a shell in a session of its own, with or without a terminal.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::pty::PtyMaster;
use nix::sys::signal::{SigHandler, Signal};
use nix::sys::termios::{self, LocalFlags, SetArg};
use nix::unistd::{Pid, getpid};
use rexpect::process::PtyProcess;

use super::{pipes, processes, watchdog};
use crate::os::executable;

const SIZE: libc::winsize = libc::winsize {
    ws_row: 24,
    ws_col: 80,
    ws_xpixel: 0,
    ws_ypixel: 0,
};

pub struct Terminal {
    pub master: File,
    pub path: PathBuf,
    /// Held open, because the master reports a hang-up whenever no command has the terminal.
    pub slave: File,
    _process: PtyProcess,
}

/// Runs in the child, between fork and exec.
fn prepare_child() -> io::Result<()> {
    for signal in [Signal::SIGINT, Signal::SIGQUIT, Signal::SIGVTALRM] {
        // SAFETY: no handler is installed. A shell cannot trap a signal that it inherits as ignored.
        unsafe { nix::sys::signal::signal(signal, SigHandler::SigDfl) }?;
    }
    #[cfg(target_os = "linux")]
    {
        nix::sys::prctl::set_child_subreaper(true)?;
        // SAFETY: the call takes only numbers, and closes nothing before exec. Old kernels refuse it, which is harmless.
        unsafe {
            libc::syscall(
                libc::SYS_close_range,
                3,
                u32::MAX,
                libc::CLOSE_RANGE_CLOEXEC,
            )
        };
    }
    Ok(())
}

pub fn spawn(mut command: Command, on_terminal: bool) -> io::Result<(Pid, Option<Terminal>)> {
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    // SAFETY: `prepare_child` only makes system calls.
    unsafe { command.pre_exec(prepare_child) };
    executable::starting(|| {
        let mut shells = processes::shells();
        let (pid, terminal) = if on_terminal {
            spawn_on_terminal(command)?
        } else {
            (spawn_plainly(command)?, None)
        };
        shells.push(pid);
        watchdog::watch(pid);
        Ok((pid, terminal))
    })
}

fn spawn_plainly(mut command: Command) -> io::Result<Pid> {
    // SAFETY: setsid is one system call.
    unsafe { command.pre_exec(|| Ok(nix::unistd::setsid().map(drop)?)) };
    Ok(Pid::from_raw(command.spawn()?.id().cast_signed()))
}

/// rexpect keeps the child's id to itself and cannot report a failed exec, so the child sends both through a pipe.
fn spawn_on_terminal(mut command: Command) -> io::Result<(Pid, Option<Terminal>)> {
    let (mut report, writer) = io::pipe()?;
    let (for_pid, parent) = (writer.try_clone()?, getpid());
    // SAFETY: getpid and write are system calls, and nothing is allocated.
    unsafe {
        command.pre_exec(move || {
            Ok(nix::unistd::write(&for_pid, &getpid().as_raw().to_ne_bytes()).map(drop)?)
        })
    };
    let process = PtyProcess::new(command);
    if getpid() != parent {
        let _ = nix::unistd::write(
            &writer,
            &(-nix::errno::Errno::last_raw().max(1)).to_ne_bytes(),
        );
        // SAFETY: this is the forked copy, which must end without running any destructor of the parent's.
        unsafe { libc::_exit(127) };
    }
    let mut process = process.map_err(io::Error::other)?;
    process.set_kill_timeout(Some(0));
    drop(writer);
    let mut bytes = Vec::new();
    report.read_to_end(&mut bytes)?;
    match bytes
        .as_chunks()
        .0
        .last()
        .map_or(-libc::EIO, |number| i32::from_ne_bytes(*number))
    {
        errno @ ..0 => Err(io::Error::from_raw_os_error(-errno)),
        pid => Ok((Pid::from_raw(pid), Some(open_terminal(process)?))),
    }
}

fn open_terminal(process: PtyProcess) -> io::Result<Terminal> {
    let master = pipes::non_blocking(process.get_file_handle().map_err(io::Error::other)?)?;
    fcntl(&master, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
    // SAFETY: the descriptor is a master. The name is in a static buffer, and the caller's lock keeps other threads out.
    let path = PathBuf::from(unsafe {
        nix::pty::ptsname(&PtyMaster::from_owned_fd(master.try_clone()?.into()))
    }?);
    let slave = OpenOptions::new()
        .read(true)
        .write(true)
        .custom_flags(libc::O_NOCTTY)
        .open(&path)?;
    // SAFETY: TIOCSWINSZ reads one winsize, which is a constant.
    nix::errno::Errno::result(unsafe { libc::ioctl(slave.as_raw_fd(), libc::TIOCSWINSZ, &SIZE) })?;
    // People paste what their terminal showed, and that includes what they typed.
    let mut modes = termios::tcgetattr(&slave)?;
    modes.local_flags |= LocalFlags::ECHO;
    termios::tcsetattr(&slave, SetArg::TCSANOW, &modes)?;
    Ok(Terminal {
        master,
        path,
        slave,
        _process: process,
    })
}
