//! The first process of a machine. It builds the machine, and then acts there for the runner.
//!
//! It has the machine's root as its own, so no link can lead it to a real file. It ends when the
//! runner does, and the kernel then ends all else in the machine.
//!
//! `layout` plans the mounts, `build` makes them with the calls of `mounts`, and `accounts` adds
//! the user. `disk` and `programs` are what is known and done afterwards.

mod accounts;
mod build;
mod disk;
mod layout;
mod mounts;
mod programs;

use std::ffi::OsString;
use std::io;
use std::os::fd::AsFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::Serialize;

use super::Recipe;
use super::obstacle::{Doing, FailedStep};
use super::protocol::{INNER_SOCKET, Opening, Request, receive, send};
use crate::sandbox::changes::Snapshot;
use crate::sandbox::{files, isolation};
use disk::Disk;
use programs::Programs;

/// How long a shim may keep the others waiting.
const PATIENCE: Duration = Duration::from_secs(5);

struct Machine {
    disk: Disk,
    programs: Programs,
    snapshot: Snapshot,
}

pub(super) fn main() -> u8 {
    // Started by hand, it would mount and write on the real system.
    if std::process::id() != 1 {
        return 2;
    }
    u8::from(serve().is_err())
}

fn serve() -> io::Result<()> {
    let socket = &UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let built = match receive(socket)? {
        Opening::Probe(place) => return send(socket, &build::probe(Path::new(&place))),
        Opening::Build(recipe) => start(&recipe),
    };
    send(socket, &built.as_ref().map(drop))?;
    let Ok(machine) = built else {
        return Ok(());
    };
    loop {
        let request = receive(socket)?;
        let mut machine = machine.lock().unwrap_or_else(PoisonError::into_inner);
        machine.answer(request, socket)?;
    }
}

fn start(recipe: &Recipe) -> Result<Arc<Mutex<Machine>>, FailedStep> {
    mounts::become_init().doing("adopt the machine's orphans")?;
    isolation::raise_loopback().doing("raise the loopback")?;
    let disk = build::build(recipe)?;
    accounts::add_me().doing("add the user `me`")?;
    let programs = Programs::install(recipe).doing("install `sudo`")?;
    let machine = Arc::new(Mutex::new(Machine {
        disk,
        programs,
        snapshot: Snapshot::default(),
    }));
    listen_to_shims(Arc::clone(&machine)).doing("listen in the machine")?;
    Ok(machine)
}

/// A shim may ask where a program comes from, and nothing else.
fn listen_to_shims(machine: Arc<Mutex<Machine>>) -> io::Result<()> {
    let listener = UnixListener::bind_addr(&SocketAddr::from_abstract_name(INNER_SOCKET)?)?;
    let answer = move |socket: UnixStream| {
        socket.set_read_timeout(Some(PATIENCE))?;
        let program: OsString = receive(&socket)?;
        let machine = machine.lock().unwrap_or_else(PoisonError::into_inner);
        let Machine { disk, programs, .. } = &*machine;
        send(&socket, &programs.provenance(Path::new(&program), disk))
    };
    let listen = move || listener.incoming().flatten().map(answer).for_each(drop);
    std::thread::Builder::new().spawn(listen).map(drop)
}

impl Machine {
    fn answer(&mut self, request: Request, socket: &UnixStream) -> io::Result<()> {
        let Self { disk, programs, .. } = self;
        match request {
            Request::Read(path) => reply(socket, files::read_here(Path::new(&path))),
            Request::Edit(path, edit) => reply(socket, disk::edit(Path::new(&path), &edit)),
            Request::Adopt(path, is_emptied) => {
                reply(socket, disk.adopt(Path::new(&path), is_emptied))
            }
            Request::Hide(path) => reply(socket, disk.hide(Path::new(&path))),
            Request::StandIn(name, stand_in) => reply(socket, programs.stand_in(&name, stand_in)),
            Request::Provenance(path) => {
                reply(socket, Ok(programs.provenance(Path::new(&path), disk)))
            }
            Request::Changes { wants_changes } => {
                reply(socket, self.snapshot.renew(&disk.trees, wants_changes))
            }
        }
    }
}

fn reply(socket: &UnixStream, result: io::Result<impl Serialize>) -> io::Result<()> {
    send(socket, &result.map_err(|error| error.to_string()))
}
