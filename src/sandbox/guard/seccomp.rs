//! The kernel's side of the guard: a filter that hands some system calls to a listener.
#![allow(unsafe_code)]

use std::io::{self, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};
use nix::sys::utsname::uname;

use super::Wait;

const SYNC_WAKE_UP: libc::c_ulong = 1;
/// The number that `SECCOMP_IOCTL_NOTIF_ID_VALID` had before Linux 5.9, which every kernel takes.
const ID_VALID: u32 = 0x8008_2102;

/// As a verdict, it makes a call succeed without running. Its number is 0.
pub(super) const FEIGNED: Errno = Errno::UnknownErrno;

pub(crate) struct Listener(OwnedFd);

/// A system call that waits for an answer.
pub(crate) struct Syscall {
    id: u64,
    /// The id of its thread.
    pub pid: i32,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
}

pub(crate) enum Notice {
    Call(Syscall),
    /// A signal ended a caller's wait before the guard had received its call.
    Interrupted,
    /// No filtered process is left.
    End,
}

/// Before Linux 6.11, a thread that waits in the ioctl is not woken when the last process ends.
static MUST_POLL: LazyLock<bool> = LazyLock::new(|| {
    let Ok(system) = uname() else {
        return true;
    };
    let release = system.release().to_string_lossy();
    let numbers = release
        .split(['.', '-'])
        .map_while(|part| part.parse().ok());
    numbers.collect::<Vec<u32>>() < vec![6, 11]
});

impl Listener {
    /// Filters the calling thread and all that it starts. It allocates nothing.
    pub(crate) fn install(filter: &[libc::sock_filter]) -> nix::Result<(Self, Wait)> {
        nix::sys::prctl::set_no_new_privs()?;
        let (listener, wait) =
            match Self::install_with(filter, libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV) {
                // The flag came with Linux 5.19.
                Err(Errno::EINVAL) => (Self::install_with(filter, 0)?, Wait::Interruptible),
                result => (result?, Wait::Killable),
            };
        // SAFETY: this request takes its flags by value. It only saves time, so it may fail, as it
        // does before Linux 6.6.
        unsafe {
            libc::ioctl(
                listener.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS,
                SYNC_WAKE_UP,
            )
        };
        Ok((listener, wait))
    }

    fn install_with(filter: &[libc::sock_filter], more_flags: libc::c_ulong) -> nix::Result<Self> {
        let program = libc::sock_fprog {
            len: filter.len() as u16,
            filter: filter.as_ptr().cast_mut(),
        };
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
            | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
            | more_flags;
        // SAFETY: the kernel only reads the program, which outlives the call.
        let descriptor = Errno::result(unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &program,
            )
        })?;
        // SAFETY: the call returned a new descriptor, which nothing else owns.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(descriptor as i32) }))
    }

    /// Fails with EINVAL before Linux 5.5, which cannot let a call go on.
    pub(crate) fn check_continue(&self) -> nix::Result<()> {
        match self.respond(0, Ok(())) {
            // The kernel took the flag, and then found no such call.
            Err(Errno::ENOENT) => Ok(()),
            result => result,
        }
    }

    /// The listener that a child sends after [`filter_child`].
    pub(crate) fn receive(socket: &UnixStream) -> Option<Self> {
        let mut byte = [0];
        let mut space = nix::cmsg_space!(i32);
        let mut data = [IoSliceMut::new(&mut byte)];
        let message = recvmsg::<()>(
            socket.as_raw_fd(),
            &mut data,
            Some(&mut space),
            MsgFlags::MSG_CMSG_CLOEXEC,
        )
        .ok()?;
        let ControlMessageOwned::ScmRights(descriptors) = message.cmsgs().ok()?.next()? else {
            return None;
        };
        // SAFETY: the kernel has just made this descriptor for us.
        Some(Self(unsafe { OwnedFd::from_raw_fd(*descriptors.first()?) }))
    }

    /// Whether no filtered process is left, after a wait of up to `timeout` for that or for a
    /// call.
    fn has_ended(&self, timeout: PollTimeout) -> bool {
        let mut watched = [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)];
        while poll(&mut watched, timeout) == Err(Errno::EINTR) {}
        let events = watched[0].revents().unwrap_or(PollFlags::POLLHUP);
        events.intersects(PollFlags::POLLHUP | PollFlags::POLLNVAL)
    }

    /// Waits for the next call, as long as any filtered process lives.
    pub(crate) fn next(&self) -> Notice {
        loop {
            if *MUST_POLL && self.has_ended(PollTimeout::NONE) {
                return Notice::End;
            }
            // SAFETY: the structure is plain numbers, and the kernel demands that they are zero.
            let mut request: libc::seccomp_notif = unsafe { std::mem::zeroed() };
            // SAFETY: the request writes one seccomp_notif.
            let result = unsafe {
                libc::ioctl(
                    self.0.as_raw_fd(),
                    libc::SECCOMP_IOCTL_NOTIF_RECV,
                    &mut request,
                )
            };
            match Errno::result(result) {
                Ok(_) => {
                    return Notice::Call(Syscall {
                        id: request.id,
                        pid: request.pid as i32,
                        number: request.data.nr.into(),
                        arguments: request.data.args,
                    });
                }
                Err(Errno::EINTR) => {}
                Err(Errno::ENOENT) if !self.has_ended(PollTimeout::ZERO) => {
                    return Notice::Interrupted;
                }
                Err(_) => return Notice::End,
            }
        }
    }

    /// Whether the call still waits, and so its thread's id is still its own.
    pub(crate) fn is_pending(&self, request: &Syscall) -> bool {
        loop {
            // SAFETY: the request reads one number.
            let result = unsafe { libc::ioctl(self.0.as_raw_fd(), ID_VALID as _, &request.id) };
            match Errno::result(result) {
                Err(Errno::EINTR) => {}
                // Any other error says nothing, and must not hide a call.
                result => return result != Err(Errno::ENOENT),
            }
        }
    }

    /// Lets the call go on, or fails it with the error.
    pub(crate) fn answer(&self, request: &Syscall, verdict: Result<(), Errno>) {
        // Otherwise this fails only if the caller is gone.
        while self.respond(request.id, verdict) == Err(Errno::EINTR) {}
    }

    fn respond(&self, id: u64, verdict: Result<(), Errno>) -> nix::Result<()> {
        let mut response = libc::seccomp_notif_resp {
            id,
            val: 0,
            error: 0,
            flags: 0,
        };
        match verdict {
            Ok(()) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Err(errno) => response.error = -(errno as i32),
        }
        // SAFETY: the request reads one seccomp_notif_resp.
        let result = unsafe {
            libc::ioctl(
                self.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &response,
            )
        };
        Errno::result(result).map(drop)
    }
}

/// nix allocates to send a descriptor, which a forked child must not.
fn send(socket: &UnixStream, listener: &Listener) -> io::Result<()> {
    #[repr(C)]
    struct Rights {
        header: libc::cmsghdr,
        descriptor: i32,
    }
    // SAFETY: the structure is plain numbers, for which zero is valid.
    let mut rights: Rights = unsafe { std::mem::zeroed() };
    rights.header.cmsg_len = (size_of::<libc::cmsghdr>() + size_of::<i32>()) as _;
    rights.header.cmsg_level = libc::SOL_SOCKET;
    rights.header.cmsg_type = libc::SCM_RIGHTS;
    rights.descriptor = listener.0.as_raw_fd();
    let mut data = libc::iovec {
        iov_base: c"!".as_ptr().cast_mut().cast(),
        iov_len: 1,
    };
    // SAFETY: the structure is numbers and pointers, for which zero is valid.
    let mut message: libc::msghdr = unsafe { std::mem::zeroed() };
    message.msg_iov = &raw mut data;
    message.msg_iovlen = 1;
    message.msg_control = (&raw mut rights).cast();
    message.msg_controllen = size_of::<Rights>() as _;
    // SAFETY: all that the message points to outlives the call, and is only read.
    Ok(Errno::result(unsafe { libc::sendmsg(socket.as_raw_fd(), &message, 0) }).map(drop)?)
}

/// Makes the command's process filter itself, and send its listener through `socket`.
pub(crate) fn filter_child(
    command: &mut Command,
    filter: Vec<libc::sock_filter>,
    socket: UnixStream,
) {
    let prepare = move || send(&socket, &Listener::install(&filter)?.0);
    // SAFETY: both steps only make system calls.
    unsafe { command.pre_exec(prepare) };
}
