//! Keeps `producer | mocked` from killing the producer with SIGPIPE.
//!
//! The mock answers at once, and leaves a process behind that holds its input open. That process
//! reads only once nobody else can, so it takes nothing from a `while read` loop.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::descriptors::has_other_reader;
use crate::sandbox::shim::tee::standard_input;

pub(crate) const ROLE: &str = "drain";
/// So that `yes | mocked` ends.
const MOST_BYTES: usize = 16 << 20;
/// So that `tail -f log | mocked` ends.
const MOST_TIME: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// Starts the holder, if the input is a pipe that is still written to and has none yet.
pub(crate) fn start(root: &Path) {
    // Without a holder the producer may get SIGPIPE, as from any command that does not read.
    let _ = try_to_start(root);
}

fn try_to_start(root: &Path) -> io::Result<()> {
    let input = standard_input()?;
    if !is_anonymous_pipe(&input)? || has_ended(&input, Duration::ZERO) {
        return Ok(());
    }
    let mark = root.join(format!("drain-{}", input.metadata()?.ino()));
    fs::create_dir(&mark)?;
    // If the caller's descriptors are hidden, so is whether it shares the pipe.
    let caller = format!("/proc/{}/cwd", nix::unistd::getppid());
    let may_read = fs::read_link(caller).is_ok();
    Command::new(std::env::current_exe()?)
        .args([super::FLAG, ROLE])
        .arg(mark)
        .arg(may_read.to_string())
        .current_dir("/")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    Ok(())
}

/// The holder's life. `mark` tells other mocks that the pipe has a holder.
pub(crate) fn hold(mark: &Path, may_read: bool) -> io::Result<()> {
    let deadline = Instant::now() + MOST_TIME;
    let pipe = fs::read_link("/proc/self/fd/0").ok().filter(|_| may_read);
    let mut input = standard_input()?;
    let mut pause = FIRST_PAUSE;
    while Instant::now() < deadline && !has_ended(&input, pause) {
        if pipe.as_ref().is_some_and(|pipe| !has_other_reader(pipe)) {
            discard(&mut input, deadline)?;
            break;
        }
        pause = LONGEST_PAUSE.min(pause * 2);
    }
    fs::remove_dir(mark)
}

/// A named pipe may get its next reader later.
fn is_anonymous_pipe(file: &File) -> io::Result<bool> {
    let metadata = file.metadata()?;
    if !metadata.file_type().is_fifo() {
        return Ok(false);
    }
    let (sample, _) = io::pipe()?;
    Ok(File::from(OwnedFd::from(sample)).metadata()?.dev() == metadata.dev())
}

fn wait_for(input: &File, events: PollFlags, time: Duration) -> bool {
    let mut watched = [PollFd::new(input.as_fd(), events)];
    let timeout = PollTimeout::try_from(time).unwrap_or(PollTimeout::MAX);
    poll(&mut watched, timeout).is_ok_and(|count| count > 0)
}

/// Whether the last writer leaves within `time`.
fn has_ended(input: &File, time: Duration) -> bool {
    wait_for(input, PollFlags::POLLHUP, time)
}

fn discard(input: &mut File, deadline: Instant) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    let mut total = 0;
    while total < MOST_BYTES
        && let Some(left) = deadline.checked_duration_since(Instant::now())
        && wait_for(input, PollFlags::POLLIN, left)
    {
        match input.read(&mut buffer)? {
            0 => break,
            count => total += count,
        }
    }
    Ok(())
}
