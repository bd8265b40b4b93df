//! The kernel's side of the guard: a filter that hands every exec to a listener.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::io::{self, IoSliceMut};
use std::mem::offset_of;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::LazyLock;

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};

use super::{Wait, priority};

/// The kernel's `AUDIT_ARCH_*` number, or 0 where the guard was never tried.
pub(super) const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") {
    0xc000_003e
} else if cfg!(target_arch = "aarch64") {
    0xc000_00b7
} else {
    0
};
const SYNC_WAKE_UP: libc::c_ulong = 1;

const fn instruction(code: u32, k: u32, jt: u8, jf: u8) -> libc::sock_filter {
    libc::sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    }
}

const LOAD: u32 = libc::BPF_LD | libc::BPF_W | libc::BPF_ABS;
const JUMP_IF_EQUAL: u32 = libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K;

/// Each jump gives how many instructions to skip if it holds, and if not.
static FILTER: [libc::sock_filter; 7] = [
    instruction(LOAD, offset_of!(libc::seccomp_data, arch) as u32, 0, 0),
    instruction(JUMP_IF_EQUAL, ARCHITECTURE, 0, 3),
    instruction(LOAD, offset_of!(libc::seccomp_data, nr) as u32, 0, 0),
    instruction(JUMP_IF_EQUAL, libc::SYS_execve as u32, 2, 0),
    instruction(JUMP_IF_EQUAL, libc::SYS_execveat as u32, 1, 0),
    instruction(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    instruction(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0),
];

pub(crate) struct Listener(OwnedFd);

pub(crate) struct Exec {
    pub id: u64,
    pub pid: i32,
    /// The descriptor that a relative path starts at.
    pub directory: i32,
    /// Addresses in the caller.
    pub path: usize,
    pub arguments: usize,
    pub environment: usize,
}

impl Exec {
    /// The caller's `ulimit -n`.
    pub(crate) fn descriptor_limit(&self) -> Option<libc::rlim_t> {
        let mut limit = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: the call writes one rlimit, and changes nothing.
        let result =
            unsafe { libc::prlimit(self.pid, libc::RLIMIT_NOFILE, std::ptr::null(), &mut limit) };
        (result == 0).then_some(limit.rlim_cur)
    }

    fn of(request: &libc::seccomp_notif) -> Self {
        let mut parameters = &request.data.args[..];
        let mut directory = libc::AT_FDCWD;
        if i64::from(request.data.nr) == libc::SYS_execveat {
            directory = parameters[0] as i32;
            parameters = &parameters[1..];
        }
        Self {
            id: request.id,
            pid: request.pid as i32,
            directory,
            path: parameters[0] as usize,
            arguments: parameters[1] as usize,
            environment: parameters[2] as usize,
        }
    }
}

pub(crate) enum Notice {
    Exec(Exec),
    /// A signal ended a caller's wait before the guard had received its exec.
    Interrupted,
    /// No filtered process is left.
    End,
}

/// Before Linux 6.11, a thread that waits in the ioctl is not woken when the last process ends.
static MUST_POLL: LazyLock<bool> = LazyLock::new(|| {
    // SAFETY: the structure is plain bytes. uname fills it, and ends each field with a zero.
    let release = unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        libc::uname(&mut names);
        CStr::from_ptr(names.release.as_ptr())
            .to_string_lossy()
            .into_owned()
    };
    let numbers = release
        .split(['.', '-'])
        .map_while(|part| part.parse().ok());
    numbers.collect::<Vec<u32>>() < vec![6, 11]
});

impl Listener {
    /// Filters the calling thread and all that it starts. It allocates nothing.
    pub(crate) fn install() -> nix::Result<(Self, Wait)> {
        nix::sys::prctl::set_no_new_privs()?;
        let (listener, wait) =
            match Self::install_with(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV) {
                // The flag came with Linux 5.19.
                Err(Errno::EINVAL) => (Self::install_with(0)?, Wait::Interruptible),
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

    fn install_with(more_flags: libc::c_ulong) -> nix::Result<Self> {
        let program = libc::sock_fprog {
            len: FILTER.len() as u16,
            filter: FILTER.as_ptr().cast_mut(),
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

    /// Whether no filtered process is left, after a wait of up to `timeout` for that or for an
    /// exec.
    fn has_ended(&self, timeout: PollTimeout) -> bool {
        let mut watched = [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)];
        while poll(&mut watched, timeout) == Err(Errno::EINTR) {}
        let events = watched[0].revents().unwrap_or(PollFlags::POLLHUP);
        events.intersects(PollFlags::POLLHUP | PollFlags::POLLNVAL)
    }

    /// Waits for the next exec, as long as any filtered process lives.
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
                Ok(_) => return Notice::Exec(Exec::of(&request)),
                Err(Errno::EINTR) => {}
                Err(Errno::ENOENT) if !self.has_ended(PollTimeout::ZERO) => {
                    return Notice::Interrupted;
                }
                Err(_) => return Notice::End,
            }
        }
    }

    /// Lets the exec go on, or fails it with the error.
    pub(crate) fn answer(&self, exec: &Exec, verdict: Result<(), Errno>) {
        // This fails only if the caller is gone.
        let _ = self.respond(exec.id, verdict);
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
pub(crate) fn filter_child(command: &mut Command, socket: UnixStream) {
    let prepare = move || {
        priority::let_guard_go_first();
        send(&socket, &Listener::install()?.0)
    };
    // SAFETY: all three steps only make system calls.
    unsafe { command.pre_exec(prepare) };
}
