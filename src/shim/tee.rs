//! Runs a command for a recording, and passes its output on as it comes.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use super::log::Transcript;
use crate::limits::OUTPUT_BYTES;

/// How often to look whether the command has ended, while a daemon that it started holds its pipes.
const PATIENCE_MILLISECONDS: u8 = 50;

pub fn pass_on(to_stderr: bool, bytes: &[u8]) -> io::Result<()> {
    if to_stderr {
        io::stderr().write_all(bytes)
    } else {
        io::stdout().write_all(bytes).and(io::stdout().flush())
    }
}

pub fn run(mut command: Command) -> io::Result<Transcript> {
    let ((stdout, stdout_writer), (stderr, stderr_writer)) = (order::pipe()?, order::pipe()?);
    let mut pipes = [Some(stdout), Some(stderr)];
    let watcher = order::Watcher::new(&pipes)?;
    let mut child = command
        .stdout(stdout_writer)
        .stderr(stderr_writer)
        .spawn()?;
    drop(command);
    let (mut transcript, mut room, mut chunk) =
        (Transcript::default(), OUTPUT_BYTES, vec![0; 1 << 16]);
    let mut has_ended = false;
    while pipes.iter().any(Option::is_some) {
        let ready = watcher.ready(&pipes);
        if ready.is_empty() && has_ended {
            break;
        }
        has_ended = ready.is_empty() && child.try_wait()?.is_some();
        for (stream, is_closed) in ready {
            while let Some(pipe) = &mut pipes[stream] {
                let (count, to_stderr) = (pipe.read(&mut chunk)?, stream == 1);
                room = room.checked_sub(count).ok_or(io::ErrorKind::FileTooLarge)?;
                match transcript.output.last_mut() {
                    Some((last, bytes)) if *last == to_stderr => bytes.extend(&chunk[..count]),
                    _ if count > 0 => transcript.output.push((to_stderr, chunk[..count].to_vec())),
                    _ => {}
                }
                if count == 0 || pass_on(to_stderr, &chunk[..count]).is_err() {
                    pipes[stream] = None;
                }
                if !is_closed {
                    break;
                }
            }
        }
    }
    let status = child.wait()?;
    transcript.status = status
        .code()
        .or(status.signal().map(|signal| 128 + signal))
        .unwrap_or(1) as u8;
    Ok(transcript)
}

/// Two pipes lose the order of their writes, unless each holds one write at a time and epoll says which filled first.
#[cfg(target_os = "linux")]
mod order {
    use nix::fcntl::{FcntlArg, OFlag, fcntl};
    use nix::sys::epoll::{Epoll, EpollCreateFlags, EpollEvent, EpollFlags};

    use super::{PATIENCE_MILLISECONDS, PipeReader, PipeWriter, io};

    pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
        let (reader, writer) = nix::unistd::pipe2(OFlag::O_CLOEXEC | OFlag::O_DIRECT)?;
        fcntl(&writer, FcntlArg::F_SETPIPE_SZ(1))?;
        Ok((reader.into(), writer.into()))
    }

    pub struct Watcher(Epoll);

    impl Watcher {
        pub fn new(pipes: &[Option<PipeReader>]) -> io::Result<Self> {
            let epoll = Epoll::new(EpollCreateFlags::EPOLL_CLOEXEC)?;
            for (stream, pipe) in pipes.iter().flatten().enumerate() {
                epoll.add(
                    pipe,
                    EpollEvent::new(EpollFlags::EPOLLIN | EpollFlags::EPOLLET, stream as u64),
                )?;
            }
            Ok(Self(epoll))
        }

        /// The streams that can be read, each with whether its writers are gone.
        pub fn ready(&self, _: &[Option<PipeReader>]) -> Vec<(usize, bool)> {
            let mut events = [EpollEvent::empty(); 2];
            let count = self.0.wait(&mut events, PATIENCE_MILLISECONDS).unwrap_or(0);
            events[..count]
                .iter()
                .map(|it| {
                    (
                        it.data() as usize,
                        it.events().contains(EpollFlags::EPOLLHUP),
                    )
                })
                .collect()
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod order {
    use std::os::fd::AsFd;

    use nix::poll::{PollFd, PollFlags, poll};

    use super::{PATIENCE_MILLISECONDS, PipeReader, PipeWriter, io};

    pub fn pipe() -> io::Result<(PipeReader, PipeWriter)> {
        io::pipe()
    }

    pub struct Watcher;

    impl Watcher {
        pub fn new(_: &[Option<PipeReader>]) -> io::Result<Self> {
            Ok(Self)
        }

        pub fn ready(&self, pipes: &[Option<PipeReader>]) -> Vec<(usize, bool)> {
            let open = pipes
                .iter()
                .enumerate()
                .filter_map(|(stream, pipe)| Some((stream, pipe.as_ref()?.as_fd())));
            let (streams, mut watched): (Vec<_>, Vec<_>) = open
                .map(|(stream, pipe)| (stream, PollFd::new(pipe, PollFlags::POLLIN)))
                .unzip();
            let _ = poll(&mut watched, PATIENCE_MILLISECONDS);
            streams
                .into_iter()
                .zip(watched)
                .filter(|(_, it)| it.any() == Some(true))
                .map(|it| (it.0, false))
                .collect()
        }
    }
}
