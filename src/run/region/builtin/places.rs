//! Where the paths of built-in actions start, and how those actions reach files.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{ActionError, Effect, Outcome};
use crate::os::path::normalized;
use crate::os::text_file;
use crate::sandbox::{FileEdit, Files};

pub(in crate::run::region) struct Places<'a> {
    pub files: Files<'a>,
    /// Where the paths of workspace actions start.
    pub workspace: &'a Path,
    /// What those paths must stay inside.
    pub boundary: &'a Path,
    /// Whether a leading slash means the workspace, instead of being an error.
    pub slash_is_workspace: bool,
    pub root: &'a Path,
    /// The document's directory.
    pub beside: &'a Path,
}

/// `relative` under `directory`, even if it starts with a slash.
pub(super) fn under(directory: &Path, relative: &str) -> PathBuf {
    directory.join(relative.trim_start_matches('/'))
}

impl Places<'_> {
    /// `name` under `directory` in the workspace.
    pub(super) fn locate(&self, directory: &str, name: &str) -> Result<PathBuf, ActionError> {
        let path = if self.slash_is_workspace {
            under(&under(self.workspace, directory), name)
        } else {
            self.workspace.join(directory).join(name)
        };
        let path = normalized(&path);
        if !path.starts_with(self.boundary) {
            let written = Path::new(directory).join(name);
            return Err(ActionError::Outside(written.display().to_string()));
        }
        Ok(path)
    }

    /// A path as messages spell it.
    pub(super) fn shown(&self, path: &Path) -> String {
        let inside = path
            .strip_prefix(self.workspace)
            .or_else(|_| path.strip_prefix(self.root));
        match inside {
            Ok(relative) if relative != Path::new("") => relative.display().to_string(),
            _ => path.display().to_string(),
        }
    }

    pub(super) fn unreadable(&self, path: &Path, cause: io::Error) -> ActionError {
        ActionError::Read {
            path: self.shown(path),
            cause,
        }
    }

    pub(super) fn metadata(&self, path: &Path) -> Result<Metadata, ActionError> {
        self.files
            .view()
            .metadata(path)
            .map_err(|cause| self.unreadable(path, cause))
    }

    pub(super) fn require(&self, is_so: bool, path: &Path, what: &'static str) -> Outcome {
        if is_so {
            Ok(Effect::Done)
        } else {
            Err(ActionError::IsNot {
                path: self.shown(path),
                what,
            })
        }
    }

    pub(super) fn read(&self, path: &Path) -> Result<Vec<u8>, ActionError> {
        self.files
            .read(path)
            .map_err(|cause| self.unreadable(path, cause))
    }

    pub(super) fn read_text(&self, path: &Path) -> Result<String, ActionError> {
        let bytes = self.read(path)?;
        Ok(text_file::without_bom(&bytes.to_str_lossy()).replace("\r\n", "\n"))
    }

    /// Fails if a symlink leads `path` out of the boundary, to a real file.
    pub(super) fn admit(&self, path: &Path) -> Result<(), ActionError> {
        if self.files.stays_inside(path, self.boundary) {
            Ok(())
        } else {
            Err(ActionError::Outside(self.shown(path)))
        }
    }

    pub(super) fn refused(
        &self,
        action: &'static str,
        path: &Path,
        cause: io::Error,
    ) -> ActionError {
        ActionError::Change {
            action,
            path: self.shown(path),
            cause,
        }
    }

    pub(super) fn change(&self, action: &'static str, path: &Path, edit: FileEdit) -> Outcome {
        self.admit(path)?;
        match self.files.edit(path, edit) {
            Ok(()) => Ok(Effect::Done),
            Err(cause) => Err(self.refused(action, path, cause)),
        }
    }

    pub(super) fn write(&self, path: &Path, text: &str) -> Outcome {
        self.change("write", path, FileEdit::Write(text.into()))
    }
}
