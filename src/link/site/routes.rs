//! What a site serves, by route.
//!
//! A route is a URL's path below the site's base, with a leading slash and no percent-encoding.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::config::Value;
use crate::link::choice::Generator;
use crate::link::files::{Files, is_markdown};
use crate::link::names::Names;
use crate::link::url;
use crate::link::verdict::{Cause, SkipReason};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Resource {
    /// A page that is built from this Markdown file.
    Page(PathBuf),
    /// A page that the link may not reach, though it can reach no other.
    Unsure(PathBuf, SkipReason),
    /// A file that is copied.
    File(PathBuf),
    /// Something that exists, but whose anchors cannot be known.
    Generated,
    /// A redirect for just the anchor that was asked for.
    Redirect,
}

#[derive(Clone, Default)]
pub(super) struct Routes {
    resources: HashMap<String, Resource>,
    /// Each route as it was added, which is how a suggestion spells it.
    spellings: Vec<String>,
    by_source: HashMap<PathBuf, String>,
    names: OnceCell<Names>,
    lower_case: OnceCell<String>,
}

impl Routes {
    /// The first resource at a route stays.
    pub(super) fn add(&mut self, route: &str, resource: Resource) {
        if let Entry::Vacant(entry) = self.resources.entry(key(route).to_owned()) {
            entry.insert(resource);
            self.spellings.push(route.to_owned());
        }
    }

    /// Adds a page at its own route, which is where its relative links start.
    pub(super) fn add_page(&mut self, route: String, source: &Path) {
        self.add(&route, Resource::Page(source.to_owned()));
        self.by_source.insert(source.to_owned(), route);
    }

    pub(super) fn get(&self, route: &str) -> Option<Resource> {
        self.resources.get(key(route)).cloned()
    }

    pub(super) fn of_page(&self, source: &Path) -> Option<&str> {
        self.by_source.get(source).map(String::as_str)
    }

    /// Whether a page's route has the last name of `route` in it, so that it could be moved there.
    pub(super) fn has_namesake(&self, route: &str) -> bool {
        let bare = key(route).trim_end_matches(".html");
        let name = bare.rsplit('/').next().unwrap_or_default().to_lowercase();
        let all = self
            .lower_case
            .get_or_init(|| self.spellings.join("\n").to_lowercase());
        all.contains(&name)
    }

    /// The words for a missing route. `prefix` is what a link must spell before a route.
    pub(super) fn not_found(&self, generator: Generator, prefix: &str, route: &str) -> Cause {
        let names = self
            .names
            .get_or_init(|| self.spellings.iter().cloned().collect());
        Cause::NoRoute {
            generator,
            route: format!("{prefix}{route}"),
            similar: names
                .similar(route)
                .map(|similar| format!("{prefix}{similar}")),
        }
    }
}

/// A web server gives the same page for `/a`, `/a/` and `/a/index.html`.
fn key(route: &str) -> &str {
    let bare = route
        .strip_suffix("/index.html")
        .or(route.strip_suffix('/'));
    match bare {
        Some("") => "/",
        Some(bare) if !bare.ends_with(".html") => bare,
        _ => route,
    }
}

/// The path under which a site is served.
pub(super) enum Base {
    /// Without a final slash, so it is empty for the top of a host.
    Known(String),
    /// With the reason to skip the links that spell it.
    Unknown(SkipReason),
}

impl Base {
    /// From a setting that holds a URL or a path.
    pub(super) fn of(config: &Value, key: &'static str) -> Self {
        let setting = config.get(key);
        if setting.is_computed() {
            return Self::Unknown(SkipReason::Setting(key));
        }
        let text = setting.text().unwrap_or_default();
        let path = match text.split_once("//") {
            Some((_, rest)) => rest.split_once('/').unwrap_or_default().1,
            None => text,
        };
        Self::Known(as_prefix(&crate::link::target::decoded(path)))
    }

    pub(super) fn prefix(&self) -> &str {
        match self {
            Self::Known(prefix) => prefix,
            Self::Unknown(_) => "",
        }
    }

    /// The route to which a browser follows `path` from the page at the route `from`.
    pub(super) fn follow(&self, from: &str, path: &str) -> Result<String, SkipReason> {
        if let Self::Unknown(reason) = self
            && path.starts_with('/')
        {
            return Err(*reason);
        }
        let joined = url::join_path(&format!("{}{from}", self.prefix()), path);
        match below(&joined.path, self.prefix()) {
            Some(route) if !joined.climbs_out => Ok(route.to_owned()),
            _ => Err(SkipReason::OutsideSite),
        }
    }

    /// The route of a `/` link to which the generator adds the base.
    pub(super) fn follow_from_top(&self, path: &str) -> Result<String, SkipReason> {
        self.follow("/", &format!(".{path}"))
    }
}

/// `a/b/` as `/a/b`, and `/` as nothing: a form to put before a route.
pub(super) fn as_prefix(path: &str) -> String {
    match path.trim_start_matches("./").trim_matches('/') {
        "" | "." => String::new(),
        inner => format!("/{inner}"),
    }
}

/// What is left of `route` after `prefix`, if it lies below that.
pub(super) fn below<'a>(route: &'a str, prefix: &str) -> Option<&'a str> {
    match route.strip_prefix(prefix)? {
        "" => Some("/"),
        rest => rest.starts_with('/').then_some(rest),
    }
}

/// The first folder or name of a route.
pub(super) fn first_segment(route: &str) -> &str {
    route.split('/').nth(1).unwrap_or_default()
}

/// Whether a path names a file that is not a page, such as an image.
pub(super) fn is_asset(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let Some((_, extension)) = name.rsplit_once('.') else {
        return false;
    };
    // `v1.2` is a page's name.
    extension.contains(|letter: char| letter.is_ascii_alphabetic())
        && extension != "html"
        && !is_markdown(path.as_ref())
}

/// A file below a content root.
pub(super) struct SourceFile {
    pub(super) path: PathBuf,
    /// Its folder from the root, as a prefix for routes.
    pub(super) folder: String,
    pub(super) name: String,
}

impl SourceFile {
    pub(super) fn new(path: &Path, root: &Path) -> Self {
        let relative = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let (folder, name) = relative.rsplit_once('/').unwrap_or(("", &relative));
        Self {
            path: path.to_owned(),
            folder: as_prefix(folder),
            name: name.to_owned(),
        }
    }

    pub(super) fn stem(&self) -> &str {
        self.name
            .rsplit_once('.')
            .map_or(&self.name, |(stem, _)| stem)
    }
}

/// Every file below `root`, by name, but for hidden ones and installed packages.
pub(super) fn source_files(root: &Path) -> Vec<SourceFile> {
    WalkBuilder::new(root)
        .standard_filters(false)
        .hidden(true)
        .follow_links(true)
        .filter_entry(|entry| entry.file_name() != "node_modules")
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .map(|entry| SourceFile::new(entry.path(), root))
        .collect()
}

pub(super) fn markdown_files(root: &Path) -> Vec<SourceFile> {
    let mut files = source_files(root);
    files.retain(|file| is_markdown(&file.path));
    files
}

/// Where a route lies in a folder that is served as it is.
pub(super) fn path_in(folder: &Path, route: &str) -> PathBuf {
    folder.join(route.trim_start_matches('/'))
}

/// The file that answers `route` from a folder that is served as it is.
pub(super) fn static_file(folder: &Path, route: &str, files: &mut Files) -> Option<Resource> {
    let mut path = path_in(folder, route);
    if path.is_dir() {
        path.push("index.html");
    }
    files.has(&path, folder).then_some(Resource::File(path))
}

/// The files below `root` from which a missing route could be built.
pub(super) fn possible_sources(root: &Path, route: &str) -> Vec<PathBuf> {
    if is_asset(route) || is_markdown(route.as_ref()) {
        return vec![path_in(root, route)];
    }
    let page = key(route).trim_end_matches(".html");
    let endings = [".md", ".mdx", "/index.md", "/_index.md", "/README.md"];
    endings
        .map(|ending| path_in(root, &format!("{page}{ending}")))
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base_of(setting: Value) -> Base {
        Base::of(&Value::map(vec![("base".into(), setting)]), "base")
    }

    #[test]
    fn a_folder_has_three_spellings_and_a_file_one() {
        let mut routes = Routes::default();
        routes.add("/a/", Resource::Generated);
        routes.add("/b.html", Resource::Generated);
        for route in ["/a", "/a/", "/a/index.html", "/b.html"] {
            assert!(routes.get(route).is_some(), "{route}");
        }
        for route in ["/A", "/a.html", "/b", "/b.html/", "/"] {
            assert!(routes.get(route).is_none(), "{route}");
        }
    }

    #[test]
    fn links_are_followed_within_the_base() {
        let base = base_of(Value::Text("https://example.invalid/pot/".into()));
        let outside = Err(SkipReason::OutsideSite);
        assert_eq!(base.follow("/a/b/", "../c"), Ok("/a/c".into()));
        assert_eq!(base.follow("/a/", "../../pot/c"), Ok("/c".into()));
        assert_eq!(base.follow("/a/", "/pot"), Ok("/".into()));
        assert_eq!(base.follow("/a/", "/pottery"), outside);
        assert_eq!(base.follow("/a/", "../../c"), outside);
    }

    #[test]
    fn a_computed_base_leaves_relative_links_to_be_judged() {
        let base = base_of(Value::Computed(Vec::new()));
        assert_eq!(base.follow("/a/", "b"), Ok("/a/b".into()));
        assert_eq!(base.follow("/a/", "/b"), Err(SkipReason::Setting("base")));
    }
}
