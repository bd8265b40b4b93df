//! What other processes have open. Only Linux tells, in `/proc`.

use std::collections::HashSet;
use std::fs::DirEntry;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The mode of a descriptor's link says how it was opened.
const READS: u32 = 0o400;
const WRITES: u32 = 0o200;

fn of_other_processes() -> impl Iterator<Item = DirEntry> {
    let entries = |directory: PathBuf| directory.read_dir().into_iter().flatten().flatten();
    let is_other_process = |entry: &DirEntry| {
        let pid = entry.file_name().to_string_lossy().parse::<u32>();
        pid.is_ok_and(|pid| pid != std::process::id())
    };
    let processes = entries("/proc".into()).filter(is_other_process);
    processes.flat_map(move |process| entries(process.path().join("fd")))
}

fn has_access(descriptor: &DirEntry, access: u32) -> bool {
    descriptor
        .metadata()
        .is_ok_and(|link| link.mode() & access != 0)
}

/// `pipe` is what a descriptor's link reads.
pub(crate) fn has_other_reader(pipe: &Path) -> bool {
    of_other_processes().any(|descriptor| {
        descriptor
            .path()
            .read_link()
            .is_ok_and(|target| target == pipe)
            && has_access(&descriptor, READS)
    })
}

/// The devices and inodes of this process's output, and of what others have open for writing.
pub(crate) fn files_being_written() -> HashSet<(u64, u64)> {
    let others = of_other_processes().filter(|descriptor| has_access(descriptor, WRITES));
    let own = ["/dev/fd/1", "/dev/fd/2"].map(PathBuf::from);
    let paths = others.map(|descriptor| descriptor.path()).chain(own);
    let files = paths.filter_map(|path| path.metadata().ok());
    files.map(|file| (file.dev(), file.ino())).collect()
}
