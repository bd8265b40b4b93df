//! An include in any generator's syntax, and the file that a site's config makes of it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{mkdocs, routes, vitepress};
pub(super) use crate::document::include::{Excerpt, Markers};
use crate::document::include::{Form, Inclusion};
use crate::link::files::Files;

pub(super) struct SiteInclude {
    /// Where it stands in the including text.
    pub(super) range: Range<usize>,
    /// As the page spells it.
    pub(super) written: String,
    /// Nothing, if it cannot be worked out.
    pub(super) file: Option<PathBuf>,
    pub(super) part: Excerpt,
}

/// The file that an include of `page` names by the config of its site, which is in `top` or below.
/// Nothing, if there is no such config, or its form needs none.
pub(crate) fn configured_file(inclusion: &Inclusion, page: &Path, top: &Path) -> Option<PathBuf> {
    let path = &inclusion.path;
    let mut files = Files::new(top);
    let mut folders = page
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(top));
    match inclusion.form {
        Form::Snippet => {
            let site = folders.find_map(|folder| mkdocs::load(folder, &mut files).ok()?)?;
            site.includes(page, &format!("--8<-- \"{path}\""))
                .pop()?
                .file
        }
        Form::VitePress => {
            let rooted = path.strip_prefix('@')?;
            let site = folders.find_map(|folder| vitepress::load(folder, &mut files).ok()?)?;
            Some(routes::path_in(site.roots().first()?, rooted))
        }
        _ => None,
    }
}
