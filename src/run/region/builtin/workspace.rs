//! `workspace/` and `extension/` actions, which stay inside the working directory.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{ActionError, Effect, Outcome, Places, non_empty, optional, same, under};
use crate::document::Region;
use crate::os::path::normalized;
use crate::os::{executable, text_file};

impl Places<'_> {
    fn locate(&self, directory: &str, name: &str) -> Result<PathBuf, ActionError> {
        let join = |base: &Path, part: &str| {
            if self.slash_is_workspace {
                under(base, part)
            } else {
                base.join(part)
            }
        };
        let path = normalized(&join(&join(self.workspace, directory), name));
        if path.starts_with(self.boundary) {
            return Ok(path);
        }
        Err(ActionError::Outside(
            Path::new(directory).join(name).display().to_string(),
        ))
    }

    /// `name` under the region's `dir`.
    fn named(&self, region: &Region, name: String) -> Result<PathBuf, ActionError> {
        self.locate(
            region.attribute("dir").unwrap_or_default(),
            &non_empty(name, "file or directory")?,
        )
    }

    fn attributed(&self, region: &Region, name: &'static str) -> Result<PathBuf, ActionError> {
        self.locate(
            "",
            optional(region, name)?.ok_or(ActionError::Attribute(name))?,
        )
    }

    /// A symlink inside may lead outside too.
    fn change(
        &self,
        action: &'static str,
        path: &Path,
        change: impl FnOnce() -> io::Result<()>,
    ) -> Outcome {
        if !text_file::stays_inside(path, self.boundary) {
            return Err(ActionError::Outside(self.shown(path)));
        }
        let result = executable::writing(change);
        result
            .map(|()| Effect::Done)
            .map_err(|cause| ActionError::Change {
                action,
                path: self.shown(path),
                cause,
            })
    }

    fn write(&self, path: &Path, text: &str) -> Outcome {
        self.change("write", path, || text_file::write_with_parents(path, text))
    }
}

/// `filename` and all the text, or else the emphasized name and the code.
fn name_and_content(region: &Region) -> Result<(String, String), ActionError> {
    Ok(match optional(region, "filename")? {
        Some(name) => (name.to_owned(), region.text()),
        None => (region.emphasized()?, region.code()?),
    })
}

pub fn new_file(region: &Region, places: &Places) -> Outcome {
    let name = optional(region, "filename")?
        .map_or_else(|| region.emphasized(), |name| Ok(name.to_owned()))?;
    places.write(&places.named(region, name)?, &region.code()?)
}

pub fn empty_file(region: &Region, places: &Places) -> Outcome {
    places.write(
        &places.named(
            region,
            optional(region, "filename")?.map_or_else(|| region.text(), str::to_owned),
        )?,
        "",
    )
}

pub fn append_file(region: &Region, places: &Places) -> Outcome {
    optional(region, "dir")?;
    let (name, text) = name_and_content(region)?;
    let path = places.named(region, name)?;
    places.change("append to", &path, || {
        text_file::require_regular(&path)?;
        OpenOptions::new()
            .append(true)
            .open(&path)?
            .write_all(text.as_bytes())
    })
}

pub fn new_directory(region: &Region, places: &Places) -> Outcome {
    let path = places.named(region, region.text())?;
    places.change("create", &path, || fs::create_dir_all(&path))
}

pub fn existing_directory(region: &Region, places: &Places) -> Outcome {
    let path = places.named(region, region.text())?;
    places.require(
        places.metadata(&path)?.is_dir() && !path.is_symlink(),
        &path,
        "a directory",
    )
}

pub fn existing_file(region: &Region, places: &Places) -> Outcome {
    places
        .metadata(&places.named(region, region.text())?)
        .map(|_| Effect::Done)
}

pub fn existing_file_with_content(region: &Region, places: &Places) -> Outcome {
    let (name, text) = name_and_content(region)?;
    let path = places.named(region, name)?;
    if region.attribute("partial-match").is_none() {
        return same(text.as_bytes(), &places.read(&path)?);
    }
    let is_there = places.read_text(&path)?.contains(&non_empty(text, "text")?);
    if is_there {
        Ok(Effect::Done)
    } else {
        Err(ActionError::Lacks(places.shown(&path)))
    }
}

pub fn copy_file(region: &Region, places: &Places) -> Outcome {
    let (from, to) = (
        places.attributed(region, "src")?,
        places.attributed(region, "dst")?,
    );
    // Read first, so that a file that is copied onto itself is not emptied.
    let (bytes, mode) = (places.read(&from)?, places.metadata(&from)?.permissions());
    places.change("write", &to, || {
        text_file::write(&to, &bytes).and_then(|()| fs::set_permissions(&to, mode))
    })
}

pub fn compare_files(region: &Region, places: &Places) -> Outcome {
    let (have, want) = (
        places.attributed(region, "have")?,
        places.attributed(region, "want")?,
    );
    same(&places.read(&want)?, &places.read(&have)?)
}

pub fn working_dir(region: &Region, places: &Places) -> Outcome {
    let path = places.locate("", &non_empty(region.text(), "directory")?)?;
    places
        .change("enter", &path, || path.read_dir().map(drop))
        .map(|_| Effect::Enter(path))
}

pub fn runnable_region(region: &Region, places: &Places) -> Outcome {
    places.write(
        &places.workspace.join("runnable-region.md"),
        &non_empty(region.text(), "Markdown to run")?,
    )?;
    Ok(Effect::RunDocumentsIn(places.workspace.to_owned()))
}

pub fn run_documents(region: &Region, places: &Places) -> Outcome {
    places
        .locate(region.attribute("dir").unwrap_or_default(), "")
        .map(Effect::RunDocumentsIn)
}
