//! One folder of Docusaurus documents, and their routes.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::link::files::{Files, is_markdown, read_text};
use crate::link::site::config::{self, Script, Value, first_present, folder_setting};
use crate::link::site::exclusion::{Globs, Omission};
use crate::link::site::pattern::pattern;
use crate::link::site::routes::{self, Resource, Routes, SourceFile};
use crate::link::url::join_path;
use crate::link::verdict::SkipReason;

static NUMBER_PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9]+ *[-_.]+ *([^-_. ].*)$"));
static DATE_OR_VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9]+[-_.][0-9]"));

#[derive(Clone)]
pub(super) struct DocsFolder {
    pub(super) root: PathBuf,
    /// `routeBasePath`, as a prefix for routes.
    pub(super) prefix: String,
    pub(super) has_computed_prefix: bool,
    /// Whether this is the version that is served without a version's name.
    pub(super) is_latest: bool,
    /// What may follow the prefix to choose a version.
    version_names: Vec<String>,
    pub(super) trailing_slash: Value,
    cuts_numbers: bool,
    /// The key of a function that may give any page another route.
    pub(super) own_routes: Option<&'static str>,
    included: Option<Globs>,
    excluded: Option<Globs>,
    sidebars: Option<PathBuf>,
    routes: OnceCell<Routes>,
}

impl DocsFolder {
    /// The folder that `options` describe, and those of its released versions.
    pub(super) fn with_versions(
        site: &Path,
        options: &Value,
        config: &Value,
        files: &mut Files,
    ) -> Vec<Self> {
        let file_prefix = match options.get("id").text() {
            None | Some("default") => String::new(),
            Some(id) => format!("{id}_"),
        };
        let versioned = site.join(format!("{file_prefix}versioned_docs"));
        let listing = files.listing(&versioned);
        let versions: Vec<&str> = listing
            .iter()
            .filter_map(|name| name.strip_prefix("version-"))
            .collect();
        let released = released_versions(&site.join(format!("{file_prefix}versions.json")));
        let latest = options
            .get("lastVersion")
            .text()
            .or(released.first().map(String::as_str));
        let latest = latest.filter(|latest| versions.contains(latest));
        let is_at_top = |version: &str| {
            let path = options.get("versions").get(version).get("path");
            path.text()
                .is_none_or(|path| routes::as_prefix(path).is_empty())
        };
        let route_base = options.get("routeBasePath");
        let current = Self {
            root: folder_setting(site, options.get("path"), "docs"),
            prefix: routes::as_prefix(route_base.text().unwrap_or("docs")),
            has_computed_prefix: route_base.is_computed(),
            is_latest: latest.is_none() && is_at_top("current"),
            version_names: version_names(&versions, &released, options),
            trailing_slash: config.get("trailingSlash").clone(),
            own_routes: if options.has("numberPrefixParser")
                && options.get("numberPrefixParser").is_computed()
            {
                Some("numberPrefixParser")
            } else {
                config
                    .get("markdown")
                    .has("parseFrontMatter")
                    .then_some("markdown.parseFrontMatter")
            },
            included: Globs::at(options, "include"),
            excluded: Globs::at(options, "exclude"),
            cuts_numbers: !options.get("numberPrefixParser").is_false(),
            sidebars: first_present(
                site,
                &["sidebars.js", "sidebars.ts", "sidebars.json"],
                files,
            ),
            routes: OnceCell::new(),
        };
        let mut folders = Vec::new();
        for version in &versions {
            folders.push(Self {
                root: versioned.join(format!("version-{version}")),
                is_latest: latest == Some(version) && is_at_top(version),
                ..current.clone()
            });
        }
        folders.push(current);
        folders
    }

    pub(super) fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| self.find_routes())
    }

    /// Whether the default of `exclude` names it.
    fn is_partial(&self, file: &Path) -> bool {
        let mut names = file.strip_prefix(&self.root).into_iter().flatten();
        self.excluded.is_none() && names.any(|name| name.as_encoded_bytes().starts_with(b"_"))
    }

    /// For a Markdown file below the root.
    pub(super) fn omission(&self, file: &Path) -> Option<Omission> {
        let inner = file.strip_prefix(&self.root).ok()?;
        let is_included = self
            .included
            .as_ref()
            .map_or(Some(true), |globs| globs.cover(inner));
        let excluded = self.excluded.as_ref();
        let by_globs =
            excluded.and_then(|globs| globs.exclude(inner, "exclude", "`exclude` names it"));
        if self.is_partial(file) {
            Some(Omission::Excluded("a name in its path starts with `_`"))
        } else if is_included == Some(false) {
            Some(Omission::Excluded("`include` does not name it"))
        } else if config::front_matter(file).get("draft").is_true() {
            Some(Omission::Draft("it is a draft"))
        } else {
            by_globs.or(is_included
                .is_none()
                .then_some(Omission::Unknown("include")))
        }
    }

    /// Where the relative links of `document` start.
    pub(super) fn route_of(&self, document: &Path) -> Result<&str, SkipReason> {
        if self.trailing_slash.is_computed() {
            return Err(SkipReason::Setting("trailingSlash"));
        }
        // A partial has no route: its links start at whichever page imports it.
        self.routes().of_page(document).ok_or(SkipReason::Fragment)
    }

    /// Whether a route below the prefix is a category's, a tag's or another version's.
    pub(super) fn may_generate(&self, route: &str) -> bool {
        let first = routes::first_segment(route);
        first == "category"
            || first == "tags"
            || self.version_names.iter().any(|name| name == first)
    }

    fn find_routes(&self) -> Routes {
        let mut routes = Routes::default();
        let mut indexes = Vec::new();
        let mut pages = Vec::new();
        for file in routes::source_files(&self.root) {
            if file.stem() == "_category_" {
                let category = config::read(&file.path).unwrap_or_default();
                indexes.extend(category.at("link.slug").text().map(str::to_owned));
            } else if is_markdown(&file.path) && !self.is_partial(&file.path) {
                let front_matter = config::front_matter(&file.path);
                let route = self.page_route(&file, &front_matter);
                pages.push((front_matter.get("draft").is_true(), route, file.path));
            }
        }
        // A draft gives way to the page whose route it is to have.
        pages.sort_by_key(|(is_draft, ..)| *is_draft);
        for (_, route, path) in pages {
            routes.add_page(route, &path);
        }
        if let Some(Ok(sidebars)) = self.sidebars.as_deref().map(Script::read) {
            for value in sidebars.whole.descendants() {
                indexes.extend(value.get("slug").text().map(str::to_owned));
            }
        }
        for slug in indexes {
            routes.add(
                &format!("{}{}", self.prefix, routes::as_prefix(&slug)),
                Resource::Generated,
            );
        }
        routes
    }

    fn page_route(&self, file: &SourceFile, front_matter: &Value) -> String {
        let cuts_numbers =
            self.cuts_numbers && !front_matter.get("parse_number_prefixes").is_false();
        let cut = |name| {
            if cuts_numbers {
                without_number(name)
            } else {
                name
            }
        };
        let folders: Vec<&str> = file.folder.split('/').map(cut).collect();
        let folder = format!("{}/", folders.join("/"));
        let stem = file.stem();
        let folder_name = file.folder.rsplit('/').next().unwrap_or_default();
        let is_index = ["index", "readme", folder_name]
            .iter()
            .any(|name| stem.eq_ignore_ascii_case(name));
        let inner = match front_matter.get("slug").text() {
            Some(slug) => join_path(&folder, slug).path,
            None if is_index => folder,
            None => folder + front_matter.get("id").text().unwrap_or(cut(stem)),
        };
        let route = format!("{}{inner}", self.prefix);
        match self.trailing_slash {
            Value::Flag(true) if !route.ends_with('/') => route + "/",
            Value::Flag(false) if route != "/" => route.trim_end_matches('/').to_owned(),
            _ => route,
        }
    }
}

/// Newest first.
fn released_versions(list: &Path) -> Vec<String> {
    serde_json::from_str(&read_text(list).unwrap_or_default()).unwrap_or_default()
}

fn version_names(folders: &[&str], released: &[String], options: &Value) -> Vec<String> {
    let mut names = released.to_vec();
    names.extend(folders.iter().map(|name| (*name).to_owned()));
    if !names.is_empty() {
        names.push("next".to_owned());
    }
    for (_, version) in options.get("versions").entries() {
        let path = version.get("path").text().filter(|path| !path.is_empty());
        names.extend(path.map(|path| path.trim_matches('/').to_owned()));
    }
    names
}

/// `01-intro` is `intro`, but `2024-05-notes` and `1.2-changes` stay.
fn without_number(name: &str) -> &str {
    let rest = NUMBER_PREFIX.captures(name).and_then(|found| found.get(1));
    match rest {
        Some(rest) if !DATE_OR_VERSION.is_match(name) => rest.as_str(),
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::without_number;

    #[test]
    fn only_a_number_that_orders_is_cut() {
        assert_eq!(
            ["01-a", "2_a", "3. a", "4 - a"].map(without_number),
            ["a"; 4]
        );
        for name in ["2024-05-a", "1.2-a", "3d", "42", "7-"] {
            assert_eq!(without_number(name), name);
        }
    }
}
