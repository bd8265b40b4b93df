//! What a machine's keeper is asked, and the runner's end of that.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use nix::unistd::Pid;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Recipe;
use crate::os::view::View;
use crate::sandbox::changes::Change;
use crate::sandbox::files::FileEdit;

/// The keeper also listens there, for the shims. Such a name belongs to the machine's network.
#[cfg(target_os = "linux")]
pub(super) const INNER_SOCKET: &str = "shimdoc-machine";

/// The first message. Its answer is a `Result<(), MachineObstacle>`.
#[derive(Serialize, Deserialize)]
pub(super) enum Opening {
    /// Only try each kind of mount, in this directory.
    Probe(OsString),
    Build(Box<Recipe>),
}

/// Its answer is a `Result<_, String>`, of what the method of [`Keeper`] with that name returns.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Read(OsString),
    Edit(OsString, FileEdit),
    Adopt(OsString, bool),
    Hide(OsString),
    StandIn(String, Option<StandIn>),
    Provenance(OsString),
    Changes { wants_changes: bool },
}

/// What takes the place of a command's own files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum StandIn {
    Nothing,
    Mock,
    /// A mock that may start the real program.
    Spy,
}

/// Where a program comes from. A link is judged by itself, and not by what it leads to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Provenance {
    /// It is as on the real system, or missing.
    Real,
    /// The case has written this file.
    Installed,
    /// The case has made this link.
    Linked,
    /// It only passes the call on to a mock.
    Forwarder,
    /// It is the real program of this path, where a forwarder is now.
    SetAside(OsString),
}

pub(super) fn send(mut socket: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let body = postcard::to_stdvec(message).map_err(io::Error::other)?;
    socket.write_all(&[&(body.len() as u64).to_ne_bytes()[..], &body].concat())
}

pub(super) fn receive<T: DeserializeOwned>(mut socket: &UnixStream) -> io::Result<T> {
    let mut length = [0; size_of::<u64>()];
    socket.read_exact(&mut length)?;
    let mut body = Vec::new();
    socket
        .take(u64::from_ne_bytes(length))
        .read_to_end(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}

/// The runner and the guard's thread share it.
pub(crate) struct Keeper {
    pid: Pid,
    socket: Mutex<UnixStream>,
}

impl Keeper {
    pub(super) fn new(pid: Pid, socket: UnixStream) -> Self {
        Self {
            pid,
            socket: Mutex::new(socket),
        }
    }

    /// What loses its parent in the machine becomes a child of this process.
    pub(crate) fn pid(&self) -> Pid {
        self.pid
    }

    pub(crate) fn view(&self) -> View {
        View::of(self.pid)
    }

    pub(super) fn exchange<T: DeserializeOwned>(&self, message: &impl Serialize) -> io::Result<T> {
        let socket = self.socket.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = send(&socket, message).and_then(|()| receive(&socket));
        answer.map_err(|_| io::Error::other("the machine has stopped"))
    }

    fn ask<T: DeserializeOwned>(&self, request: &Request) -> io::Result<T> {
        let answer: Result<T, String> = self.exchange(request)?;
        answer.map_err(io::Error::other)
    }

    /// The keeper ends, and with it all that still runs in the machine.
    pub(super) fn dismiss(&self) {
        let socket = self.socket.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = socket.shutdown(std::net::Shutdown::Both);
    }

    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.ask(&Request::Read(path.into()))
    }

    pub(crate) fn edit(&self, path: &Path, edit: FileEdit) -> io::Result<()> {
        self.ask(&Request::Edit(path.into(), edit))
    }

    /// Makes a real file or directory of another user or group writable. If the file
    /// `is_emptied` next, it need not be readable.
    pub(crate) fn adopt(&self, path: &Path, is_emptied: bool) -> io::Result<()> {
        self.ask(&Request::Adopt(path.into(), is_emptied))
    }

    pub(crate) fn hide(&self, path: &Path) -> io::Result<()> {
        self.ask(&Request::Hide(path.into()))
    }

    /// Without a stand-in, the command gets its own files back.
    pub(crate) fn stand_in(&self, name: &str, stand_in: Option<StandIn>) -> io::Result<()> {
        self.ask(&Request::StandIn(name.to_owned(), stand_in))
    }

    /// Without an answer it is `Real`, which permits least.
    pub(crate) fn provenance(&self, program: &Path) -> Provenance {
        let answer = self.ask(&Request::Provenance(program.into()));
        answer.unwrap_or(Provenance::Real)
    }

    /// Those since it was last asked.
    pub(crate) fn changes(&self, wants_changes: bool) -> io::Result<Vec<Change>> {
        self.ask(&Request::Changes { wants_changes })
    }
}

/// For a shim, which runs in the machine.
#[cfg(target_os = "linux")]
pub(crate) fn provenance_from_inside(program: &Path) -> Provenance {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::SocketAddr;

    let ask = || {
        let socket = UnixStream::connect_addr(&SocketAddr::from_abstract_name(INNER_SOCKET)?)?;
        send(&socket, &std::path::absolute(program)?.as_os_str())?;
        receive(&socket)
    };
    ask().unwrap_or(Provenance::Real)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn provenance_from_inside(_: &Path) -> Provenance {
    Provenance::Real
}
