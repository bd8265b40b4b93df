//! The pages of a Hugo site: by route, and by the content path that `ref` takes.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::left_out::HugoFilter;
use super::settings::{HugoSettings, Mount, disables};
use crate::link::files::is_markdown;
use crate::link::names::Names;
use crate::link::site::config::{self, Value};
use crate::link::site::exclusion::Omission;
use crate::link::site::model::{Lookup, NotFound, beside};
use crate::link::site::outline::letters;
use crate::link::site::routes::{self, Resource, Routes, SourceFile};
use crate::link::url::join_path;
use crate::link::verdict::{Cause, SkipReason};

/// Pages in these formats exist, but only Markdown's anchors are known.
const OTHER_FORMATS: [&str; 8] = [
    "html", "htm", "adoc", "asciidoc", "ad", "org", "rst", "pandoc",
];
const ADAPTER: &str = "_content.gotmpl";

#[derive(Default)]
pub(super) struct ContentTree {
    pub(super) routes: Routes,
    languages: HashMap<String, Language>,
    places: HashMap<PathBuf, TreePlace>,
    pub(super) omissions: HashMap<PathBuf, Omission>,
    /// The pages whose routes are not known, each with the key that moves it.
    moved: HashMap<PathBuf, &'static str>,
    /// Those that are left to the server, as prefixes.
    pub(super) unwritten_aliases: HashSet<String>,
    /// The folders whose pages a template makes.
    adapters: Vec<String>,
}

/// The pages of one language. A content path is in lower case, without an extension or `index`.
#[derive(Default)]
struct Language {
    by_path: HashMap<String, Resource>,
    /// The content paths that end in each name.
    by_name: HashMap<String, Vec<String>>,
    paths: OnceCell<Names>,
}

/// Where a file stands in the content tree.
#[derive(Clone)]
struct TreePlace {
    language: String,
    /// As a prefix for routes.
    folder: String,
    /// Without the extension and the language.
    stem: String,
    mount: PathBuf,
}

impl TreePlace {
    fn new(file: &SourceFile, mount: &Mount, settings: &HugoSettings) -> Self {
        let mut stem = file.stem();
        let mut language = mount
            .language
            .as_ref()
            .unwrap_or(&settings.default_language)
            .clone();
        if let Some((bare, suffix)) = stem.rsplit_once('.')
            && settings.languages.contains(&suffix.to_lowercase())
        {
            stem = bare;
            language = suffix.to_lowercase();
        }
        Self {
            language,
            folder: format!("{}{}", mount.target, file.folder),
            stem: stem.to_owned(),
            mount: mount.source.clone(),
        }
    }

    fn is_index(&self) -> bool {
        self.stem == "index" || self.stem == "_index"
    }

    /// The folder at which the reference `written` starts. A leaf bundle counts as a page of the
    /// folder above it, unless `../` leads to a file's name.
    fn start_of(&self, written: &str) -> Option<&str> {
        let climbs = written.trim_start_matches("./").starts_with("../");
        let names_file = written.starts_with("../") && Path::new(written).extension().is_some();
        match self.folder.rsplit_once('/') {
            Some((above, _)) if self.stem == "index" && !names_file => {
                Some(above).filter(|above| !(above.is_empty() && climbs))
            }
            _ => Some(&self.folder),
        }
    }

    /// The path of the page, which for an index is its folder's.
    fn path(&self) -> String {
        if self.is_index() {
            self.folder.clone()
        } else {
            format!("{}/{}", self.folder, self.stem)
        }
    }
}

struct ContentFile {
    source: SourceFile,
    place: TreePlace,
}

/// Another route of a page, which gives way to any page that has it as its own.
struct Alias {
    route: String,
    page: Resource,
}

/// The folders that have an `index.md`. Other Markdown in them is no page of its own.
fn leaf_bundles(pages: &[ContentFile]) -> HashSet<&Path> {
    let is_leaf = |page: &&ContentFile| page.place.stem == "index" && !page.place.folder.is_empty();
    pages
        .iter()
        .filter(is_leaf)
        .filter_map(|page| page.source.path.parent())
        .collect()
}

impl ContentTree {
    pub(super) fn find(settings: &HugoSettings) -> Self {
        let mut content = Self::default();
        let mut pages = Vec::new();
        let mut others = Vec::new();
        let filter = HugoFilter::new(settings);
        for mount in &settings.content {
            for source in routes::source_files(&mount.source) {
                let place = TreePlace::new(&source, mount, settings);
                let omission = mount
                    .omission(&source.path)
                    .or(filter.of_file(&source.path, &place.language));
                content
                    .omissions
                    .extend(omission.map(|omission| (source.path.clone(), omission)));
                let extension = source.name.rsplit('.').next().unwrap_or_default();
                if source.name == ADAPTER {
                    content.adapters.push(place.folder.to_lowercase());
                } else if is_markdown(&source.path) || OTHER_FORMATS.contains(&extension) {
                    pages.push(ContentFile { source, place });
                } else {
                    others.push(ContentFile { source, place });
                }
            }
        }
        let mut aliases = Vec::new();
        let leaves = leaf_bundles(&pages);
        let front_matters = content.read_front_matters(&pages, &filter);
        // A page that is left out gives way to one that has the same route.
        let mut ordered = Vec::from_iter(pages.iter().zip(&front_matters));
        ordered.sort_by_key(|(page, _)| content.omissions.contains_key(&page.source.path));
        for (ContentFile { source, place }, front_matter) in ordered {
            content.places.insert(source.path.clone(), place.clone());
            let mut folders = source
                .path
                .ancestors()
                .skip(if place.is_index() { 2 } else { 1 });
            if !folders.any(|folder| leaves.contains(folder)) {
                aliases.extend(content.add_page(&source.path, place, front_matter, settings));
            }
        }
        content.add_lists(&pages, settings);
        for alias in aliases {
            if settings.is_on("disableAliases") {
                content
                    .unwritten_aliases
                    .insert(routes::as_prefix(&alias.route));
            } else {
                content.routes.add(&alias.route, alias.page);
            }
        }
        content.add_files(&others, &pages, settings);
        content
    }

    /// Notes the pages that their front matter, or a section's, leaves out.
    fn read_front_matters(&mut self, pages: &[ContentFile], filter: &HugoFilter) -> Vec<Value> {
        let all = Vec::from_iter(
            pages
                .iter()
                .map(|page| config::front_matter(&page.source.path)),
        );
        let mut cascades = HashMap::new();
        for (ContentFile { place, .. }, front_matter) in pages.iter().zip(&all) {
            if place.stem == "_index" {
                cascades.insert(
                    (&place.language, Path::new(&place.folder)),
                    front_matter.get("cascade"),
                );
            }
        }
        for (ContentFile { source, place }, front_matter) in pages.iter().zip(&all) {
            let folders = Path::new(&place.folder).ancestors().chain([Path::new("")]);
            let above = Vec::from_iter(
                folders.filter_map(|folder| cascades.get(&(&place.language, folder)).copied()),
            );
            if let Some(omission) = filter.of_page(front_matter, &above, &place.path()) {
                self.omissions
                    .entry(source.path.clone())
                    .or_insert(omission);
            }
        }
        all
    }

    /// Returns the page's aliases.
    fn add_page(
        &mut self,
        path: &Path,
        place: &TreePlace,
        front_matter: &Value,
        settings: &HugoSettings,
    ) -> Vec<Alias> {
        let resource = if is_markdown(path) {
            Resource::Page(path.to_owned())
        } else {
            Resource::Generated
        };
        self.add_path(&place.language, &place.path(), resource.clone());
        match page_route(place, front_matter, settings) {
            Ok(route) if is_markdown(path) => self.routes.add_page(route, path),
            Ok(route) => self.routes.add(&route, Resource::Generated),
            Err(key) => drop(self.moved.insert(path.to_owned(), key)),
        }
        let prefix = settings.language_prefix(&place.language);
        let mut aliases = Vec::new();
        for alias in front_matter.get("aliases").texts() {
            let route = join_path(&urlized(&place.path(), settings), alias).path;
            aliases.push(Alias {
                route: format!("{prefix}{route}"),
                page: resource.clone(),
            });
        }
        aliases
    }

    /// The home page and each top folder are built, with or without an `_index.md`.
    fn add_lists(&mut self, pages: &[ContentFile], settings: &HugoSettings) {
        for language in &settings.languages {
            self.add_path(language, "", Resource::Generated);
            if settings.languages.len() > 1 {
                self.routes
                    .add(&format!("/{language}/"), Resource::Generated);
            }
        }
        self.routes.add("/", Resource::Generated);
        for ContentFile { place, .. } in pages {
            let section = routes::as_prefix(routes::first_segment(&place.folder));
            // A top folder with an index has only that page's route, which may have moved.
            if self.add_path(&place.language, &section, Resource::Generated)
                && !disables(&settings.config, "section")
            {
                let prefix = settings.language_prefix(&place.language);
                self.routes.add(
                    &format!("{prefix}{}/", urlized(&section, settings)),
                    Resource::Generated,
                );
            }
        }
    }

    /// A bundle's files are served below its page, and others at their own path.
    fn add_files(&mut self, files: &[ContentFile], pages: &[ContentFile], settings: &HugoSettings) {
        let mut bundles: HashMap<&Path, Vec<String>> = HashMap::new();
        for ContentFile {
            source: page,
            place,
        } in pages
        {
            if let (Some(folder), Some(route)) =
                (page.path.parent(), self.routes.of_page(&page.path))
                && place.is_index()
            {
                bundles.entry(folder).or_default().push(route.to_owned());
            }
        }
        for ContentFile {
            source: file,
            place,
        } in files
        {
            let resource = Resource::File(file.path.clone());
            let bundle = file
                .path
                .ancestors()
                .find_map(|folder| bundles.get_key_value(folder));
            let Some((folder, page_routes)) = bundle else {
                let prefix = settings.language_prefix(&place.language);
                let folder = urlized(&place.folder, settings);
                self.routes
                    .add(&format!("{prefix}{folder}/{}", file.name), resource);
                continue;
            };
            let index =
                ["index.md", "_index.md"].map(|name| self.omissions.get(&folder.join(name)));
            if matches!(index[0].or(index[1]), Some(Omission::Draft(_))) {
                self.omissions
                    .insert(file.path.clone(), Omission::Draft("its page is left out"));
            }
            let inner = file
                .path
                .strip_prefix(folder)
                .unwrap_or(&file.path)
                .to_string_lossy();
            for route in page_routes {
                self.routes
                    .add(&join_path(route, &inner).path, resource.clone());
            }
        }
    }

    /// Whether the path was new.
    fn add_path(&mut self, language: &str, path: &str, resource: Resource) -> bool {
        let language = self.languages.entry(language.to_owned()).or_default();
        let path = content_path(path);
        if language.by_path.contains_key(&path) {
            return false;
        }
        let name = path.rsplit('/').next().unwrap_or_default();
        language
            .by_name
            .entry(name.to_owned())
            .or_default()
            .push(path.clone());
        language.by_path.insert(path, resource);
        true
    }

    /// Where the relative links of `document` start. Part of a bundle is shown by the bundle's
    /// page.
    pub(super) fn route_of(&self, document: &Path) -> Result<&str, SkipReason> {
        let mount = self.places.get(document).map(|place| place.mount.as_path());
        let bundle_route = |folder: &Path| self.routes.of_page(&folder.join("index.md"));
        let route = self.routes.of_page(document).or_else(|| {
            document
                .ancestors()
                .take_while(|folder| Some(*folder) != mount)
                .find_map(bundle_route)
        });
        route.ok_or(
            self.moved
                .get(document)
                .map_or(SkipReason::Fragment, |key| SkipReason::Setting(key)),
        )
    }

    /// The key that moves a page whose name is like the last of `route`.
    pub(super) fn mover_to(&self, route: &str) -> Option<&'static str> {
        let name = letters(
            route
                .trim_end_matches(".html")
                .rsplit('/')
                .find(|name| !name.is_empty())?,
        );
        let is_alike = |page: &&PathBuf| letters(&self.places[*page].path()).ends_with(&name);
        let others = self.moved.iter().filter(|(_, key)| **key != "permalinks");
        others
            .filter(|(page, _)| is_alike(page))
            .map(|(_, key)| *key)
            .min()
    }

    pub(super) fn is_index(&self, document: &Path) -> bool {
        self.places.get(document).is_some_and(TreePlace::is_index)
    }

    pub(super) fn has_adapter_for(&self, path: &str) -> bool {
        self.adapters
            .iter()
            .any(|folder| routes::below(path, folder).is_some())
    }

    /// Finds a page as `ref` does: from the document's folder, from the root, or by its name alone.
    pub(super) fn find_by_path(
        &self,
        written: &str,
        language: Option<&str>,
        document: &Path,
    ) -> Lookup {
        let place = self.places.get(document).ok_or(SkipReason::OutsideSite)?;
        let language = language.map_or(place.language.clone(), str::to_lowercase);
        let empty = Language::default();
        let pages = self.languages.get(&language).unwrap_or(&empty);
        let from = |folder: &str| {
            let path = content_path(&join_path(&format!("{folder}/"), written).path);
            // `a.fr.md` names the same page as `a.md`.
            match path.strip_suffix(&format!(".{language}")) {
                Some(bare) => content_path(bare),
                None => path,
            }
        };
        let mut paths = Vec::from_iter(place.start_of(written).map(from));
        if !written.starts_with("../") && !written.starts_with("./") {
            paths.push(from(""));
        }
        if let Some(found) = paths.iter().find_map(|path| pages.by_path.get(path)) {
            return Ok(found.clone());
        }
        let namesakes = pages.by_name.get(from("").trim_start_matches('/'));
        let cause = match namesakes
            .filter(|_| !written.contains('/'))
            .map(Vec::as_slice)
        {
            Some([only]) => return Ok(pages.by_path[only].clone()),
            Some(several) => Cause::AmbiguousReference {
                path: written.to_owned(),
                count: several.len(),
            },
            None if paths.iter().any(|path| self.has_adapter_for(path)) => {
                return Err(SkipReason::GeneratedPage.into());
            }
            None => {
                let known = pages
                    .paths
                    .get_or_init(|| pages.by_path.keys().cloned().collect());
                let similar = paths.iter().find_map(|path| known.similar(path));
                Cause::NoContent {
                    path: written.to_owned(),
                    similar: similar.map(str::to_owned),
                }
            }
        };
        let mut sources = vec![beside(document, written)];
        sources.extend(
            paths
                .iter()
                .flat_map(|path| routes::possible_sources(&place.mount, path)),
        );
        Err(NotFound::Missing { cause, sources })
    }
}

/// The one spelling of the many that name a page.
fn content_path(written: &str) -> String {
    let lower = written.to_lowercase().replace(' ', "-");
    let mut path = lower.trim_end_matches('/');
    if let Some((bare, extension)) = path.rsplit_once('.')
        && (is_markdown(path.as_ref()) || OTHER_FORMATS.contains(&extension))
    {
        path = bare;
    }
    let folder = path.strip_suffix("/index").or(path.strip_suffix("/_index"));
    folder.unwrap_or(path).to_owned()
}

/// Or else the key of the setting that decides the route.
fn page_route(
    place: &TreePlace,
    front_matter: &Value,
    settings: &HugoSettings,
) -> Result<String, &'static str> {
    let prefix = settings.language_prefix(&place.language);
    let outputs = front_matter.get("outputs").texts();
    if !outputs.is_empty() && !outputs.iter().any(|name| name.eq_ignore_ascii_case("html")) {
        return Err("outputs");
    }
    if let Some(url) = front_matter.get("url").text().filter(|url| !url.is_empty()) {
        let route = if url.starts_with('/') {
            url.to_owned()
        } else {
            format!("{prefix}/{url}")
        };
        let is_complete =
            route.ends_with('/') || route.ends_with(".html") || routes::is_asset(&route);
        return Ok(if is_complete { route } else { route + "/" });
    }
    let mut path = place.path();
    let is_list = place.stem == "_index" || path.is_empty();
    let lower = path.to_lowercase();
    let mut permalinks = settings
        .permalinks
        .iter()
        .filter(|permalink| permalink.moves_lists == is_list);
    if permalinks.any(|permalink| routes::below(&lower, &permalink.section).is_some()) {
        return Err("permalinks");
    }
    if let Some(key) = settings.mover_of(&path) {
        return Err(key);
    }
    if let Some(slug) = front_matter
        .get("slug")
        .text()
        .filter(|slug| !is_list && !slug.is_empty())
    {
        path = join_path(&path, slug.trim_matches('/')).path;
    }
    let ending = if settings.is_on("uglyURLs") && !is_list {
        ".html"
    } else {
        "/"
    };
    Ok(format!("{prefix}{}{ending}", urlized(&path, settings)))
}

/// A path as Hugo writes it in a URL.
fn urlized(path: &str, settings: &HugoSettings) -> String {
    let mut route = String::new();
    for character in path.chars() {
        if character.is_whitespace() {
            route.push('-');
        } else if !character.is_ascii_punctuation() || "._/#+~-@".contains(character) {
            route.push(character);
        }
    }
    if settings.is_on("disablePathToLower") {
        route
    } else {
        route.to_lowercase()
    }
}

#[cfg(test)]
mod tests {
    use super::content_path;

    #[test]
    fn a_page_has_one_content_path() {
        for written in [
            "/A/My Page.md",
            "/a/my-page/",
            "/a/my-page/index.md",
            "/a/my-page/_index",
        ] {
            assert_eq!(content_path(written), "/a/my-page");
        }
        assert_eq!(content_path("/a/v1.2"), "/a/v1.2");
    }
}
