//! Reads and saves the user's text files: within the stated limits, and never half-written.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::diagnostic::limits::DOCUMENT_BYTES;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot save {}: {cause}", path.display())]
    Save { path: PathBuf, cause: io::Error },
    #[error(
        "cannot save {}: it has other hard links, which would keep the old text; \
         make those symlinks or copies",
        path.display()
    )]
    HardLinked { path: PathBuf },
    #[error("the file is larger than {} MiB, which is the limit", DOCUMENT_BYTES >> 20)]
    TooLarge { path: PathBuf },
    #[error("the file is not UTF-8 text; save it as UTF-8")]
    NotText { path: PathBuf, line: usize },
    #[error("the file has a NUL byte; remove it, or if the file is UTF-16, save it as UTF-8")]
    Nul { path: PathBuf, line: usize },
    #[error("the file's lines end in CR alone; save it with LF or CRLF line endings")]
    OnlyCarriageReturns { path: PathBuf },
}

impl FileError {
    pub(crate) fn diagnostic(&self) -> Diagnostic {
        match self {
            Self::Read { .. } | Self::Save { .. } | Self::HardLinked { .. } => {
                Diagnostic::new(self)
            }
            Self::TooLarge { path } | Self::OnlyCarriageReturns { path } => {
                Diagnostic::at(path, 1, self)
            }
            Self::NotText { path, line } | Self::Nul { path, line } => {
                Diagnostic::at(path, *line, self)
            }
        }
    }
}

pub(crate) fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The first `limit + 1` bytes of a file.
pub(crate) fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read(path: &Path) -> Result<String, FileError> {
    let path = path.to_owned();
    let bytes = match read_limited(&path, DOCUMENT_BYTES) {
        Ok(bytes) if bytes.len() as u64 > DOCUMENT_BYTES => {
            return Err(FileError::TooLarge { path });
        }
        Ok(bytes) => bytes,
        Err(cause) => return Err(FileError::Read { path, cause }),
    };
    let line_at = |bytes: &[u8], at: usize| 1 + memchr::memchr_iter(b'\n', &bytes[..at]).count();
    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => {
            return Err(FileError::NotText {
                line: line_at(error.as_bytes(), error.utf8_error().valid_up_to()),
                path,
            });
        }
    };
    match text.find('\0') {
        // No shell can take one.
        Some(at) => Err(FileError::Nul {
            line: line_at(text.as_bytes(), at),
            path,
        }),
        None if !text.contains('\n') && text.contains('\r') => {
            Err(FileError::OnlyCarriageReturns { path })
        }
        None => Ok(text),
    }
}

/// Replaces a file in one step, through any symlink, and keeps its mode and owner.
pub(crate) fn save(path: &Path, text: &str) -> Result<(), FileError> {
    let path = path.to_owned();
    // A rename would part the file from its other names, and writing in place can lose the text.
    if fs::metadata(&path).is_ok_and(|old| old.is_file() && old.nlink() > 1) {
        return Err(FileError::HardLinked { path });
    }
    replace(&path, text).map_err(|cause| FileError::Save { path, cause })
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let old = fs::metadata(&target).ok();
    if old.is_some() {
        // Renaming would get round a file's own write protection.
        nix::unistd::access(&target, nix::unistd::AccessFlags::W_OK)?;
    }
    let first_mode = if old.is_some() { 0o600 } else { 0o666 };
    let file = tempfile::Builder::new()
        .prefix(".shimdoc-")
        .suffix(".tmp")
        .permissions(fs::Permissions::from_mode(first_mode))
        .tempfile_in(target.parent().unwrap_or(&target))?;
    file.as_file().write_all(text.as_bytes())?;
    if let Some(old) = old {
        // Only root can give a file away.
        let _ = std::os::unix::fs::fchown(file.as_file(), Some(old.uid()), Some(old.gid()));
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|error| error.error)
}

/// Opening a FIFO or a device could wait for ever.
pub(crate) fn require_regular(path: &Path) -> io::Result<()> {
    if path.metadata()?.is_file() {
        Ok(())
    } else {
        Err(io::Error::other("it is not a regular file"))
    }
}

pub(crate) fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    require_regular(path)?;
    let bytes = read_limited(path, limit)?;
    if bytes.len() as u64 > limit {
        let cause = format!("it is larger than {} MiB, which is the limit", limit >> 20);
        return Err(io::Error::other(cause));
    }
    Ok(bytes)
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.exists() {
        require_regular(path)?;
    }
    fs::write(path, bytes)
}

/// Whether writing `path`, which need not exist, changes only what is under `directory`.
pub(crate) fn stays_inside(path: &Path, directory: &Path) -> bool {
    let Some(existing) = path
        .ancestors()
        .find(|ancestor| ancestor.symlink_metadata().is_ok())
    else {
        return false;
    };
    let climbs = path
        .strip_prefix(existing)
        .is_ok_and(|rest| rest.iter().any(|part| part == ".."));
    match (existing.canonicalize(), directory.canonicalize()) {
        (Ok(real), Ok(top)) => !climbs && real.starts_with(top),
        _ => false,
    }
}
