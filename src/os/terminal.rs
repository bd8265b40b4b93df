//! Terminals: the user's own in raw mode, and a pseudo-terminal for a child.
#![allow(unsafe_code)]

use std::fs::{File, OpenOptions};
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, FdFlag, OFlag, fcntl, open};
use nix::pty::{PtyMaster, ptsname};
use nix::sys::stat::Mode;
use nix::sys::termios::{self, FlushArg, LocalFlags, SetArg, Termios};
use nix::unistd::{Pid, getpid, write};
use rexpect::process::PtyProcess;

use super::handover;
use super::path::is_same_file;

const SIZE: libc::winsize = libc::winsize {
    ws_row: 24,
    ws_col: 80,
    ws_xpixel: 0,
    ws_ypixel: 0,
};

/// The user's terminal passes on every key as it is typed, while this lives.
pub(crate) struct RawMode(Termios);

impl RawMode {
    pub(crate) fn enter() -> Option<Self> {
        let before = termios::tcgetattr(io::stdin()).ok()?;
        let mut raw = before.clone();
        termios::cfmakeraw(&mut raw);
        termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &raw).ok()?;
        Some(Self(before))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &self.0);
    }
}

/// A child's controlling terminal.
pub(crate) struct Terminal {
    /// It never blocks.
    pub master: File,
    path: PathBuf,
    /// Held open, because the master reports a hang-up whenever no command has the terminal.
    slave: File,
    _process: PtyProcess,
}

/// People paste what their terminal showed, and that includes what they typed.
fn turn_echo_on(terminal: impl AsFd) -> nix::Result<()> {
    let mut modes = termios::tcgetattr(&terminal)?;
    modes.local_flags |= LocalFlags::ECHO;
    termios::tcsetattr(&terminal, SetArg::TCSANOW, &modes)
}

impl Terminal {
    /// Starts `command` in a session with a new terminal. Call it inside `executable::starting`.
    ///
    /// rexpect keeps the child's id to itself and cannot report a failed exec. So the child sends
    /// its id through a pipe, and then a negative error number if the exec fails.
    pub(super) fn spawn(mut command: Command) -> io::Result<(Pid, Self)> {
        let (mut reader, writer) = io::pipe()?;
        let id_writer = writer.try_clone()?;
        let send_id = move || {
            write(&id_writer, &getpid().as_raw().to_ne_bytes())?;
            // A shell notes the modes as it starts, and goes back to them after a killed job. The
            // parent, which does this too, may come too late for that.
            let flags = OFlag::O_RDONLY | OFlag::O_CLOEXEC;
            let _ = open(c"/dev/tty", flags, Mode::empty()).and_then(turn_echo_on);
            Ok(())
        };
        // SAFETY: these are system calls, and nothing is allocated.
        unsafe { command.pre_exec(send_id) };
        let parent = getpid();
        let process = PtyProcess::new(command);
        if getpid() != parent || handover::is_successor() {
            let _ = write(&writer, &(-Errno::last_raw().max(1)).to_ne_bytes());
            // SAFETY: this forked copy must end without running any destructor of the parent's.
            unsafe { libc::_exit(127) };
        }
        let mut process = process.map_err(io::Error::other)?;
        process.set_kill_timeout(Some(0));
        drop(writer);
        let mut numbers = Vec::new();
        reader.read_to_end(&mut numbers)?;
        match numbers.last_chunk().copied().map(i32::from_ne_bytes) {
            Some(id @ 1..) => Ok((Pid::from_raw(id), Self::open(process)?)),
            Some(error) => Err(io::Error::from_raw_os_error(-error)),
            None => Err(Errno::EIO.into()),
        }
    }

    fn open(process: PtyProcess) -> io::Result<Self> {
        let master = process.get_file_handle().map_err(io::Error::other)?;
        fcntl(&master, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        fcntl(&master, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
        let descriptor = master.try_clone()?.into();
        // SAFETY: the descriptor is a master. The name is in a static buffer, and the caller's lock
        // keeps other threads out.
        let path = PathBuf::from(unsafe { ptsname(&PtyMaster::from_owned_fd(descriptor)) }?);
        let slave = OpenOptions::new()
            .read(true)
            .write(true)
            .custom_flags(libc::O_NOCTTY)
            .open(&path)?;
        // SAFETY: TIOCSWINSZ reads one winsize, which is a constant.
        Errno::result(unsafe { libc::ioctl(slave.as_raw_fd(), libc::TIOCSWINSZ, &SIZE) })?;
        turn_echo_on(&slave)?;
        Ok(Self {
            master,
            path,
            slave,
            _process: process,
        })
    }

    /// The name by which the child can open it. One with a `/dev/pts` of its own has only one.
    pub(crate) fn path_for(&self, child: Pid) -> &Path {
        let root = PathBuf::from(format!("/proc/{child}/root"));
        if root.exists() && !is_same_file(&root.join("dev/pts"), Path::new("/dev/pts")) {
            return Path::new("/dev/tty");
        }
        &self.path
    }

    /// Drops what has been typed and not read.
    pub(crate) fn discard_input(&self) {
        let _ = termios::tcflush(&self.slave, FlushArg::TCIFLUSH);
    }
}
