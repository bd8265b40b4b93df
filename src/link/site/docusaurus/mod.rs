//! Docusaurus: one or more folders of documents, beside static files and pages of its own.
//!
//! This file reads the config and resolves links. `folder` gives the routes of one folder, and
//! `page` the anchors and includes of one page.

mod folder;
mod page;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::config::{Script, Value, first_present};
use super::exclusion::Omission;
use super::include::SiteInclude;
use super::model::{LinksStart, Loaded, Lookup, NotFound, Site, SiteLink, beside, first_file};
use super::outline::{self, Anchors};
use super::routes::{self, Base, Resource, Routes};
use crate::document::{Document, Markup, ReadOptions};
use crate::link::choice::Generator;
use crate::link::files::{Files, is_markdown};
use crate::link::page::Page;
use crate::link::url::join_path;
use crate::link::verdict::SkipReason;
use crate::os::path::normalized;
use folder::DocsFolder;

const CONFIG_NAMES: [&str; 6] = [
    "docusaurus.config.js",
    "docusaurus.config.ts",
    "docusaurus.config.mjs",
    "docusaurus.config.cjs",
    "docusaurus.config.mts",
    "docusaurus.config.cts",
];
const CONFIG_KEYS: [&str; 3] = ["baseUrl", "presets", "themeConfig"];

struct Docusaurus {
    folder: PathBuf,
    base: Base,
    docs: Vec<DocsFolder>,
    static_folders: Vec<PathBuf>,
    /// Where the blog, the search, other plugins and translations are served.
    other_prefixes: Vec<String>,
    /// The routes that `plugin-client-redirects` lists, as prefixes.
    redirects: Vec<String>,
    /// The key with which that plugin makes more.
    redirect_maker: Option<&'static str>,
    keeps_case: bool,
    /// The routes of `src/pages`.
    pages: OnceCell<Routes>,
}

pub(super) fn load(folder: &Path, files: &mut Files) -> Loaded {
    let Some(path) = first_present(folder, &CONFIG_NAMES, files) else {
        return Ok(None);
    };
    let script = Script::read(&path)?;
    let config = script.config(&CONFIG_KEYS);
    let mut docs = Vec::new();
    for options in docs_options(&script.whole, &config) {
        docs.extend(DocsFolder::with_versions(folder, options, &config, files));
    }
    let mut static_names = config.get("staticDirectories").texts();
    if static_names.is_empty() {
        static_names.push("static");
    }
    let mut other_prefixes = vec!["blog", "search"];
    other_prefixes.extend(config.at("i18n.locales").texts());
    let mut redirects = Vec::new();
    let mut redirect_maker = None;
    for value in script.whole.descendants() {
        if value.has("to") {
            redirects.extend(value.get("from").texts().into_iter().map(routes::as_prefix));
        }
        let is_maker =
            |key: &&str| value.has(key) && (*key != "redirects" || value.get(key).is_computed());
        redirect_maker = redirect_maker.or(["createRedirects", "fromExtensions", "redirects"]
            .into_iter()
            .find(is_maker));
        other_prefixes.extend(value.get("routeBasePath").text());
    }
    Ok(Some(Box::new(Docusaurus {
        folder: folder.to_owned(),
        base: Base::of(&config, "baseUrl"),
        docs,
        static_folders: static_names
            .iter()
            .map(|name| normalized(&folder.join(name)))
            .collect(),
        other_prefixes: other_prefixes.into_iter().map(routes::as_prefix).collect(),
        redirects,
        redirect_maker,
        keeps_case: config.at("markdown.anchors.maintainCase").is_true(),
        pages: OnceCell::new(),
    })))
}

impl Site for Docusaurus {
    fn roots(&self) -> Vec<&Path> {
        self.docs.iter().map(|docs| docs.root.as_path()).collect()
    }

    fn resolve(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        let docs = self
            .folder_of(request.document)
            .ok_or(SkipReason::OutsideSite)?;
        if request.link.is_html {
            return self.follow(request, docs, files);
        }
        if is_markdown(request.path.as_ref()) {
            return self.find_document(request, docs, files);
        }
        if let Some(file) = self.in_site(request.path) {
            return first_file(vec![file], request.document, files).map(Resource::File);
        }
        if request.is_rooted() || !(request.link.is_image || routes::is_asset(request.path)) {
            return self.follow(request, docs, files);
        }
        match first_file(vec![request.beside_document()], request.document, files) {
            Ok(file) => Ok(Resource::File(file)),
            // A page may have a dot in its name.
            Err(missing) if !request.link.is_image => {
                self.follow(request, docs, files).or(Err(missing))
            }
            Err(missing) => Err(missing),
        }
    }

    fn includes(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        page::includes(text, |path| self.locate_import(file, path))
    }

    fn anchors(&self, document: &Document, text: &str) -> Anchors {
        let mut anchors = page::anchors(document, &outline::prose(text, document));
        if self.keeps_case {
            anchors.names.clear();
            anchors.doubt = Some(SkipReason::Setting("markdown.anchors.maintainCase"));
        }
        anchors
    }

    fn included_links_start(&self) -> LinksStart {
        LinksStart::File
    }

    fn required(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        page::imported(text, |path| self.locate_import(file, path))
    }

    fn omission(&self, file: &Path) -> Option<Omission> {
        self.folder_of(file)
            .filter(|_| is_markdown(file))?
            .omission(file)
    }

    fn reread(&self, page: &Page) -> Option<Page> {
        let signs = ["<Link", "href=", "src={"];
        let has_components = signs.iter().any(|sign| page.text.contains(sign));
        has_components.then(|| page.with_document(&self.parse(&page.text)))
    }

    fn to_plain_markdown<'a>(&self, text: &'a str) -> Cow<'a, str> {
        page::to_plain_markdown(text).into()
    }

    fn parse(&self, text: &str) -> Document {
        Markup::Mdx.read(text, &ReadOptions::default())
    }
}

impl Docusaurus {
    fn folder_of(&self, file: &Path) -> Option<&DocsFolder> {
        let holders = self.docs.iter().filter(|docs| file.starts_with(&docs.root));
        holders.max_by_key(|docs| docs.root.as_os_str().len())
    }

    /// Nothing, for a file of a package.
    fn locate_import(&self, file: &Path, path: &str) -> Option<PathBuf> {
        self.in_site(path)
            .or_else(|| path.starts_with('.').then(|| beside(file, path)))
    }

    /// The file that a path starting with `@site/` names.
    fn in_site(&self, path: &str) -> Option<PathBuf> {
        Some(normalized(&self.folder.join(path.strip_prefix("@site/")?)))
    }

    fn find_document(&self, request: &SiteLink, docs: &DocsFolder, files: &mut Files) -> Lookup {
        let path = request.path;
        let mut candidates = Vec::from_iter(self.in_site(path));
        if candidates.is_empty() && !request.is_rooted() {
            candidates.push(request.beside_document());
        }
        if !["./", "../", "@site/"]
            .iter()
            .any(|start| path.starts_with(start))
        {
            for folder in [&docs.root, &self.folder] {
                candidates.push(normalized(&routes::path_in(folder, path)));
            }
        }
        let file = first_file(candidates, request.document, files)?;
        if self.folder_of(&file).is_some() {
            Ok(Resource::Page(file))
        } else {
            Err(SkipReason::OutsideSite.into())
        }
    }

    fn follow(&self, request: &SiteLink, docs: &DocsFolder, files: &mut Files) -> Lookup {
        let mut route = if request.is_rooted() {
            let without_base = routes::below(request.path, self.base.prefix());
            self.base
                .follow_from_top(without_base.unwrap_or(request.path))?
        } else {
            let from = docs.route_of(request.document)?;
            // The routes of such a version have its name in them, and ours do not.
            let inner = routes::below(from, &docs.prefix).unwrap_or(from);
            if !docs.is_latest && join_path(inner, request.path).climbs_out {
                return Err(SkipReason::Setting("versions").into());
            }
            self.base.follow(from, request.path)?
        };
        // It adds the slash even to the name of a file.
        if docs.trailing_slash.is_true() && !request.link.is_html && route.ends_with(".html") {
            route.push('/');
        }
        if let Some(key) = docs.own_routes
            && !routes::is_asset(&route)
        {
            return Err(SkipReason::Setting(key).into());
        }
        if let Some(found) = self.answer(&route, request, docs, files) {
            return Ok(found);
        }
        let may_spell_base = request.is_rooted() && matches!(self.base, Base::Unknown(_));
        let is_file = request.link.is_image || routes::is_asset(&route) && !request.link.is_html;
        let in_static = self
            .static_folders
            .iter()
            .map(|folder| routes::path_in(folder, &route));
        if is_file && request.is_rooted() && !(may_spell_base && request.link.is_html) {
            return first_file(in_static.collect(), &self.folder, files).map(Resource::File);
        }
        if request.is_rooted() && docs.has_computed_prefix {
            return Err(SkipReason::Setting("routeBasePath").into());
        }
        if may_spell_base && docs.prefix.is_empty() {
            return Err(SkipReason::Setting("baseUrl").into());
        }
        if self.redirects.contains(&routes::as_prefix(&route)) {
            return Ok(Resource::Generated);
        }
        if let Some(key) = self.redirect_maker
            && !is_file
            && docs.routes().has_namesake(&route)
        {
            return Err(SkipReason::Setting(key).into());
        }
        let inner = routes::below(&route, &docs.prefix).ok_or(SkipReason::OutsideSite)?;
        let belongs_to_other = |prefix: &String| {
            prefix.len() > docs.prefix.len() && routes::below(&route, prefix).is_some()
        };
        if self.other_prefixes.iter().any(belongs_to_other) {
            return Err(SkipReason::OutsideSite.into());
        }
        if docs.may_generate(inner) {
            return Err(SkipReason::GeneratedPage.into());
        }
        Err(NotFound::Missing {
            cause: docs.routes().not_found(Generator::Docusaurus, "", &route),
            sources: routes::possible_sources(&docs.root, inner),
        })
    }

    /// What is served at `route`, for a link from a document of `own`.
    fn answer(
        &self,
        route: &str,
        request: &SiteLink,
        own: &DocsFolder,
        files: &mut Files,
    ) -> Option<Resource> {
        let mut folders = Vec::new();
        if !request.is_rooted() {
            folders.push(own);
        }
        for docs in &self.docs {
            // A relative link stays within its version, and one from the top reaches the latest.
            let is_reached = docs.prefix != own.prefix || request.is_rooted();
            if docs.is_latest && is_reached && !docs.has_computed_prefix {
                folders.push(docs);
            }
        }
        let in_static = |folder: &PathBuf| routes::static_file(folder, route, files);
        folders
            .iter()
            .find_map(|docs| docs.routes().get(route))
            .or_else(|| self.pages.get_or_init(|| self.find_pages()).get(route))
            .or_else(|| self.static_folders.iter().find_map(in_static))
    }

    fn find_pages(&self) -> Routes {
        let mut routes = Routes::default();
        for file in routes::source_files(&self.folder.join("src/pages")) {
            let route = match file.stem() {
                "index" => format!("{}/", file.folder),
                stem => format!("{}/{stem}", file.folder),
            };
            let is_script = [".js", ".jsx", ".ts", ".tsx"]
                .iter()
                .any(|end| file.name.ends_with(end));
            if route.contains("/_") {
                continue;
            } else if is_markdown(&file.path) {
                routes.add_page(route, &file.path);
            } else if is_script {
                routes.add(&route, Resource::Generated);
            }
        }
        routes
    }
}

/// The options of the preset's `docs`, and of each `plugin-content-docs`.
fn docs_options<'a>(script: &'a Value, config: &'a Value) -> Vec<&'a Value> {
    let mut found = Vec::new();
    let mut has_preset = false;
    for value in script.descendants() {
        // Both are written as `[name, options]`.
        let [Value::Text(name), options] = value.items() else {
            continue;
        };
        if name.ends_with("content-docs") {
            found.push(options);
        } else if name.ends_with("classic") && options.text().is_none() || options.has("docs") {
            has_preset = true;
            found.push(options.get("docs"));
        }
    }
    let names_preset = config
        .get("presets")
        .texts()
        .iter()
        .any(|name| name.ends_with("classic"));
    if !has_preset && (found.is_empty() || names_preset) {
        // Unset, or computed if the presets are.
        found.push(config.at("presets.docs"));
    }
    found.retain(|options| !options.is_false());
    found
}
