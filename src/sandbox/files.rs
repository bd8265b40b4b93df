//! The one way to a case's files for what the runner does itself: directives, page files and
//! built-in actions. In a machine, its keeper does the same things there.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::machine::Keeper;
use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::os::view::View;
use crate::os::{executable, text_file};

/// A change of one file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum FileEdit {
    /// It makes the directories above, too.
    Write(Vec<u8>),
    Copy {
        content: Vec<u8>,
        mode: u32,
    },
    Append(Vec<u8>),
    MakeDirectory,
}

impl FileEdit {
    pub(super) fn apply(&self, path: &Path) -> io::Result<()> {
        match self {
            Self::Write(content) => {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                text_file::write(path, content)
            }
            Self::Copy { content, mode } => {
                text_file::write(path, content)?;
                fs::set_permissions(path, Permissions::from_mode(*mode))
            }
            Self::Append(content) => {
                text_file::require_regular(path)?;
                let mut file = OpenOptions::new().append(true).open(path)?;
                file.write_all(content)
            }
            Self::MakeDirectory => fs::create_dir_all(path),
        }
    }
}

pub(super) fn read_here(path: &Path) -> io::Result<Vec<u8>> {
    text_file::read_regular(path, DOCUMENT_BYTES)
}

/// Every path is absolute.
#[derive(Clone, Copy)]
pub(crate) struct Files<'a> {
    pub(super) keeper: Option<&'a Keeper>,
}

impl Files<'_> {
    /// Whether nothing that is written here can reach a real file.
    pub(crate) fn are_in_machine(self) -> bool {
        self.keeper.is_some()
    }

    /// For questions about names, types and modes.
    pub(crate) fn view(self) -> View {
        self.keeper.map(Keeper::view).unwrap_or_default()
    }

    pub(crate) fn read(self, path: &Path) -> io::Result<Vec<u8>> {
        match self.keeper {
            Some(keeper) => keeper.read(path),
            None => read_here(path),
        }
    }

    pub(crate) fn edit(self, path: &Path, edit: FileEdit) -> io::Result<()> {
        match self.keeper {
            Some(keeper) => keeper.edit(path, edit),
            None => executable::writing(|| edit.apply(path)),
        }
    }

    /// Whether a write to `path` changes nothing real but what is below `directory`.
    pub(crate) fn stays_inside(self, path: &Path, directory: &Path) -> bool {
        self.are_in_machine() || text_file::stays_inside(path, directory)
    }
}
