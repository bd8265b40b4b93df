//! `workspace/` and `extension/` actions, which stay inside the working directory.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::{ActionError, Effect, Outcome, Places, dir, non_empty, optional, same};
use crate::document::Region;
use crate::sandbox::FileEdit;

pub(super) fn new_file(region: &Region, places: &Places) -> Outcome {
    let name = match optional(region, "filename")? {
        Some(name) => name.to_owned(),
        None => region.emphasized()?,
    };
    places.write(&named(region, name, places)?, &region.code()?)
}

pub(super) fn empty_file(region: &Region, places: &Places) -> Outcome {
    let name = match optional(region, "filename")? {
        Some(name) => name.to_owned(),
        None => region.text(),
    };
    places.write(&named(region, name, places)?, "")
}

pub(super) fn append_file(region: &Region, places: &Places) -> Outcome {
    optional(region, "dir")?;
    let ShownFile { path, text } = shown_file(region, places)?;
    places.change("append to", &path, FileEdit::Append(text.into()))
}

pub(super) fn new_directory(region: &Region, places: &Places) -> Outcome {
    let path = named(region, region.text(), places)?;
    places.change("create", &path, FileEdit::MakeDirectory)
}

pub(super) fn existing_directory(region: &Region, places: &Places) -> Outcome {
    let path = named(region, region.text(), places)?;
    places.metadata(&path)?;
    let file = places.files.view().symlink_metadata(&path);
    let is_directory = file.is_ok_and(|file| file.is_dir());
    places.require(is_directory, &path, "a directory")
}

pub(super) fn existing_file(region: &Region, places: &Places) -> Outcome {
    places.metadata(&named(region, region.text(), places)?)?;
    Ok(Effect::Done)
}

pub(super) fn existing_file_with_content(region: &Region, places: &Places) -> Outcome {
    let ShownFile { path, text } = shown_file(region, places)?;
    if region.attribute("partial-match").is_none() {
        return same(text.as_bytes(), &places.read(&path)?);
    }
    if places.read_text(&path)?.contains(&non_empty(text, "text")?) {
        Ok(Effect::Done)
    } else {
        Err(ActionError::Lacks(places.shown(&path)))
    }
}

pub(super) fn copy_file(region: &Region, places: &Places) -> Outcome {
    let from = in_attribute(region, "src", places)?;
    let to = in_attribute(region, "dst", places)?;
    // Read first, so that a file that is copied onto itself is not emptied.
    let content = places.read(&from)?;
    let mode = places.metadata(&from)?.mode();
    places.change("write", &to, FileEdit::Copy { content, mode })
}

pub(super) fn compare_files(region: &Region, places: &Places) -> Outcome {
    let have = in_attribute(region, "have", places)?;
    let want = in_attribute(region, "want", places)?;
    same(&places.read(&want)?, &places.read(&have)?)
}

pub(super) fn working_dir(region: &Region, places: &Places) -> Outcome {
    let path = places.locate("", &non_empty(region.text(), "directory")?)?;
    places.admit(&path)?;
    let entries = places.files.view().reach(&path).read_dir();
    entries.map_err(|cause| places.refused("enter", &path, cause))?;
    Ok(Effect::Enter(path))
}

pub(super) fn runnable_region(region: &Region, places: &Places) -> Outcome {
    let markdown = non_empty(region.text(), "Markdown to run")?;
    places.write(&places.workspace.join("runnable-region.md"), &markdown)?;
    Ok(Effect::RunDocumentsIn(places.workspace.to_owned()))
}

pub(super) fn run_documents(region: &Region, places: &Places) -> Outcome {
    places.locate(dir(region), "").map(Effect::RunDocumentsIn)
}

/// `name` under the region's `dir`.
fn named(region: &Region, name: String, places: &Places) -> Result<PathBuf, ActionError> {
    places.locate(dir(region), &non_empty(name, "file or directory")?)
}

/// The path that an attribute must give.
fn in_attribute(
    region: &Region,
    attribute: &'static str,
    places: &Places,
) -> Result<PathBuf, ActionError> {
    let name = optional(region, attribute)?.ok_or(ActionError::Attribute(attribute))?;
    places.locate("", name)
}

struct ShownFile {
    path: PathBuf,
    text: String,
}

/// `filename` and all the text, or else the emphasized name and the code.
fn shown_file(region: &Region, places: &Places) -> Result<ShownFile, ActionError> {
    let (name, text) = match optional(region, "filename")? {
        Some(name) => (name.to_owned(), region.text()),
        None => (region.emphasized()?, region.code()?),
    };
    Ok(ShownFile {
        path: named(region, name, places)?,
        text,
    })
}
