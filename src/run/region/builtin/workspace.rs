//! `workspace/` and `extension/` actions, which stay inside the working directory.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use super::{ActionError, Effect, Outcome, Places, dir, non_empty, optional, same};
use crate::document::Region;
use crate::os::text_file;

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
    places.change("append to", &path, || {
        text_file::require_regular(&path)?;
        let mut file = OpenOptions::new().append(true).open(&path)?;
        file.write_all(text.as_bytes())
    })
}

pub(super) fn new_directory(region: &Region, places: &Places) -> Outcome {
    let path = named(region, region.text(), places)?;
    places.change("create", &path, || fs::create_dir_all(&path))
}

pub(super) fn existing_directory(region: &Region, places: &Places) -> Outcome {
    let path = named(region, region.text(), places)?;
    let is_directory = places.metadata(&path)?.is_dir() && !path.is_symlink();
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
    let bytes = places.read(&from)?;
    let mode = places.metadata(&from)?.permissions();
    places.change("write", &to, || {
        text_file::write(&to, &bytes)?;
        fs::set_permissions(&to, mode)
    })
}

pub(super) fn compare_files(region: &Region, places: &Places) -> Outcome {
    let have = in_attribute(region, "have", places)?;
    let want = in_attribute(region, "want", places)?;
    same(&places.read(&want)?, &places.read(&have)?)
}

pub(super) fn working_dir(region: &Region, places: &Places) -> Outcome {
    let path = places.locate("", &non_empty(region.text(), "directory")?)?;
    places.change("enter", &path, || path.read_dir().map(drop))?;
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
