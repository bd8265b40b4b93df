//! Replays a recorded call's effects: checks its input, and writes its files.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use bstr::ByteSlice;

use super::excerpt;
use super::record::{MOST_BYTES, is_git_directory};
use crate::mock::effects::{Content, Effects, Input, WrittenFile};
use crate::mock::line;
use crate::os::text_file::stays_inside;
use crate::sandbox::Policy;
use crate::sandbox::shim::log::Fault;
use crate::sandbox::shim::tee;
use crate::syntax::wildcard;
use crate::syntax::words::ELLIPSIS;

/// How much the secrets and paths in an input may add to its recorded length.
const GAP_BYTES: usize = 64 << 10;

pub(crate) fn replay(effects: &Effects, store: &Path, policy: &Policy) -> Result<(), Fault> {
    if let Some(expected) = &effects.input {
        // What cannot be read is no input, and differs.
        let actual = read_input(expected).unwrap_or_default();
        if !wildcard::matches(&expected.pieces, &actual) {
            return Err(first_difference(expected, &actual));
        }
    }
    let workdir = &policy.workdir;
    let is_in_repository = |file: &WrittenFile| {
        let mut ancestors = file.path.ancestors();
        ancestors.any(|path| is_git_directory(path) && workdir.join(path).exists())
    };
    // An old index or branch must never replace that of the user's own repository.
    let files: Vec<_> = effects
        .files
        .iter()
        .filter(|file| policy.is_throwaway || !is_in_repository(file))
        .collect();
    let fault = |file: &WrittenFile, cause: io::Error| Fault::Replay {
        path: file.path.display().to_string(),
        cause: cause.to_string(),
    };
    for file in &files {
        write(file, store, workdir).map_err(|cause| fault(file, cause))?;
    }
    // Last, because a directory's mode may forbid writing into it.
    for file in files.iter().rev() {
        if let Content::Directory { mode } = file.content {
            let path = workdir.join(&file.path);
            require_inside(&path, workdir)
                .and_then(|()| fs::set_permissions(&path, Permissions::from_mode(mode)))
                .map_err(|cause| fault(file, cause))?;
        }
    }
    Ok(())
}

/// Reads no further than the recorded call did, because the rest may be a loop's.
fn read_input(expected: &Input) -> io::Result<Vec<u8>> {
    let input = tee::standard_input()?;
    let mut bytes = Vec::new();
    if input.is_terminal() {
        return Ok(bytes);
    }
    let shortest: usize = expected.pieces.iter().map(Vec::len).sum();
    let wanted = if expected.is_whole {
        MOST_BYTES + 1
    } else {
        shortest
    };
    (&input).take(wanted as u64).read_to_end(&mut bytes)?;
    if !expected.is_whole && expected.pieces.len() > 1 {
        while bytes.len() < shortest + GAP_BYTES && !wildcard::matches(&expected.pieces, &bytes) {
            if (&input).take(1).read_to_end(&mut bytes)? == 0 {
                break;
            }
        }
    }
    Ok(bytes)
}

fn first_difference(expected: &Input, actual: &[u8]) -> Fault {
    let expected = line::split(&expected.pieces);
    let actual_lines: Vec<_> = actual.lines_with_terminator().collect();
    let mut same = 0;
    for (line, actual) in expected.iter().zip(&actual_lines) {
        if !wildcard::matches(&line::join([line.clone()]), actual) {
            break;
        }
        same += 1;
    }
    let recorded = expected
        .get(same)
        .map(|line| line.pieces.join(ELLIPSIS.as_bytes()));
    let first_line = |text: &[u8]| {
        excerpt::masked_lines(text)
            .into_iter()
            .next()
            .unwrap_or_default()
    };
    Fault::Input {
        line: same + 1,
        recorded: recorded.map(|text| first_line(&text)),
        actual: (same < actual_lines.len()).then(|| first_line(&actual_lines[same..].concat())),
    }
}

fn require_inside(path: &Path, workdir: &Path) -> io::Result<()> {
    if stays_inside(path, workdir) {
        Ok(())
    } else {
        Err(io::Error::other(
            "a symbolic link leads out of the working directory",
        ))
    }
}

fn write(file: &WrittenFile, store: &Path, workdir: &Path) -> io::Result<()> {
    let path = workdir.join(&file.path);
    let filled = |pieces: &[Vec<u8>]| pieces.join(workdir.as_os_str().as_bytes());
    let (mode, bytes) = match &file.content {
        Content::Directory { .. } => {
            require_inside(&path, workdir)?;
            return fs::create_dir_all(path);
        }
        Content::Link { pieces } => {
            clear(&path, workdir)?;
            return symlink(OsString::from_vec(filled(pieces)), path);
        }
        Content::Inline { mode, pieces } => (mode, filled(pieces)),
        Content::Stored { mode, digest } => (mode, fs::read(store.join(digest))?),
    };
    clear(&path, workdir)?;
    let mut output = File::create_new(path)?;
    output.set_permissions(Permissions::from_mode(*mode))?;
    output.write_all(&bytes)
}

/// Makes room for a new file. The old one may be a link to one outside, so it is never written to.
fn clear(path: &Path, workdir: &Path) -> io::Result<()> {
    let parent = path.parent().unwrap_or(workdir);
    require_inside(parent, workdir)?;
    fs::create_dir_all(parent)?;
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
