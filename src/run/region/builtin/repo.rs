//! `repo/` actions, which look at the project's own files.

use super::places::under;
use super::{Outcome, Places, non_empty, same};
use crate::document::Region;

pub(super) fn existing_file(region: &Region, places: &Places) -> Outcome {
    let path = under(places.root, &non_empty(region.text(), "file")?);
    places.require(!places.metadata(&path)?.is_dir(), &path, "a file")
}

pub(super) fn executable(region: &Region, places: &Places) -> Outcome {
    let path = under(places.beside, &non_empty(region.text(), "file")?);
    places.metadata(&path)?;
    let is_executable = places.files.view().is_executable(&path);
    places.require(is_executable, &path, "an executable file")
}

pub(super) fn existing_file_content(region: &Region, places: &Places) -> Outcome {
    let directory = under(places.beside, &region.link_target()?.unwrap_or_default());
    let path = under(&directory, &non_empty(region.emphasized()?, "file")?);
    same(region.code()?.as_bytes(), &places.read(&path)?)
}
