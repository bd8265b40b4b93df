//! MkDocs: every page below `docs_dir`.
//!
//! This file resolves links. `settings` reads the config, `left_out` knows what is not built,
//! `page` gives anchors, and `snippets` includes.

mod left_out;
mod page;
mod settings;
mod snippets;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::config::{self, Value, first_present, folder_setting};
use super::exclusion::Omission;
use super::include::SiteInclude;
use super::model::{Loaded, Lookup, NotFound, Site, SiteLink};
use super::outline::{self, Anchors};
use super::routes::{self, Base, Resource, Routes, SourceFile};
use crate::document::Document;
use crate::link::choice::Generator;
use crate::link::files::{Files, is_markdown};
use crate::link::page::Page;
use crate::link::url;
use crate::link::verdict::SkipReason;
use crate::os::path::normalized;
use left_out::LeftOut;
use settings::{has_extra, plugin, read_with_inherited};

const THEME_ICONS: [&str; 2] = ["/img/favicon.ico", "/assets/images/favicon.png"];
/// The plugins that add pages, wherever they like.
const PAGE_MAKERS: [&str; 6] = [
    "plugins.gen-files",
    "plugins.api-autonav",
    "plugins.mkapi",
    "plugins.mkdoxy",
    "plugins.monorepo",
    "plugins.multirepo",
];
/// Those that move pages, or find a file by its name alone.
const PAGE_MOVERS: [&str; 5] = [
    "plugins.i18n",
    "plugins.autolinks",
    "plugins.ezlinks",
    "plugins.roamlinks",
    "plugins.mike",
];

struct MkDocs {
    root: PathBuf,
    folder: PathBuf,
    config: Value,
    base: Base,
    left_out: LeftOut,
    routes: OnceCell<Routes>,
}

pub(super) fn load(folder: &Path, files: &mut Files) -> Loaded {
    let Some(path) = first_present(folder, &["mkdocs.yml", "mkdocs.yaml"], files) else {
        return Ok(None);
    };
    let config = read_with_inherited(&path, 0)?;
    Ok(Some(Box::new(MkDocs {
        root: folder_setting(folder, config.get("docs_dir"), "docs"),
        folder: folder.to_owned(),
        base: Base::of(&config, "site_url"),
        left_out: LeftOut::of(&config),
        config,
        routes: OnceCell::new(),
    })))
}

impl Site for MkDocs {
    fn resolve(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        let Some(file) = self.file_named_by(request) else {
            return self.follow(request, files);
        };
        let cause = match files.find(&file, request.document) {
            Ok(()) if file.is_dir() => return self.follow(request, files),
            Ok(()) if request.anchor.is_some() && request.path.ends_with(".ipynb") => {
                return Ok(Resource::Generated);
            }
            Ok(()) if is_markdown(&file) => return Ok(Resource::Page(file)),
            Ok(()) => return Ok(Resource::File(file)),
            Err(cause) => cause,
        };
        if is_markdown(&file) {
            self.skip_if_generated(&self.route_of(&file))?;
            self.skip_if_moved(&self.route_of(&file))?;
            return Err(NotFound::Missing {
                cause,
                sources: vec![file],
            });
        }
        if THEME_ICONS
            .iter()
            .any(|icon| file == routes::path_in(&self.root, icon))
        {
            return Err(SkipReason::MissingTheme.into());
        }
        match self.follow(request, files) {
            Err(NotFound::Missing { mut sources, .. }) if routes::is_asset(request.path) => {
                sources.push(file);
                Err(NotFound::Missing { cause, sources })
            }
            found => found,
        }
    }

    /// The page with the links inside `<div markdown>`, and without those that set an anchor.
    fn reread(&self, page: &Page) -> Option<Page> {
        let mut built = None;
        if has_extra(&self.config, "md_in_html") && page.text.lines().any(page::opens_markdown) {
            let text = page::without_markdown_openers(&page.text);
            let document = self.parse(&text);
            built = Some(page.with_document(&document));
        }
        if has_extra(&self.config, "attr_list") && page.text.contains("](){") {
            let lines: Vec<&str> = page.text.lines().collect();
            let built = built.get_or_insert_with(|| page.clone());
            built.links.retain(|link| {
                let line = lines.get(link.line.saturating_sub(1));
                !(link.destination.is_empty() && line.is_some_and(|line| line.contains("](){")))
            });
        }
        built
    }

    fn roots(&self) -> Vec<&Path> {
        vec![&self.root]
    }

    fn anchors(&self, document: &Document, text: &str) -> Anchors {
        page::anchors(&self.config, document, &outline::prose(text, document))
    }

    fn includes(&self, _file: &Path, text: &str) -> Vec<SiteInclude> {
        snippets::includes(&self.config, &self.folder, text)
    }

    fn includes_in_code(&self) -> bool {
        true
    }

    fn takes_spaces(&self) -> bool {
        true
    }

    fn omission(&self, file: &Path) -> Option<Omission> {
        let inner = file.strip_prefix(&self.root).ok()?;
        if file.ends_with("README.md") && file.with_file_name("index.md").is_file() {
            Some(Omission::Excluded("index.md takes its place"))
        } else if self.is_post(file) && config::front_matter(file).get("draft").is_true() {
            Some(Omission::Draft("it is a draft"))
        } else {
            self.left_out.omission(inner)
        }
    }

    fn appendix(&self) -> String {
        snippets::appendix(&self.config)
    }

    fn has_automatic_references(&self) -> bool {
        ["autorefs", "mkdocstrings"]
            .iter()
            .any(|name| plugin(&self.config, name).is_some())
    }

    fn to_plain_markdown<'a>(&self, text: &'a str) -> Cow<'a, str> {
        page::to_plain_markdown(&self.config, text).into()
    }
}

impl MkDocs {
    /// The file below the root that a Markdown link would name. MkDocs leaves other links alone.
    fn file_named_by(&self, request: &SiteLink) -> Option<PathBuf> {
        let absolute_links = self.config.at("validation.links.absolute_links").text();
        let absolute_links = absolute_links.or(self.config.at("validation.absolute_links").text());
        let file = if !request.is_rooted() {
            request.beside_document()
        } else if absolute_links == Some("relative_to_docs") {
            normalized(&routes::path_in(&self.root, request.path))
        } else {
            return None;
        };
        (!request.link.is_html && file.starts_with(&self.root)).then_some(file)
    }

    fn follow(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        if self.config.get("use_directory_urls").is_computed() {
            return Err(SkipReason::Setting("use_directory_urls").into());
        }
        if !request.is_rooted() && self.is_post(request.document) {
            return Err(SkipReason::Setting("plugins.blog").into());
        }
        let route = self
            .base
            .follow(&self.route_of(request.document), request.path)?;
        if let Some(key) = self.first_plugin(&["plugins.i18n"])
            && !routes::is_asset(&route)
            && self.routes().has_namesake(&route)
        {
            return Err(SkipReason::Setting(key).into());
        }
        let routes = self.routes();
        if let Some(found) = routes
            .get(&route)
            .or_else(|| self.copied_file(&route, files))
        {
            return Ok(found);
        }
        if THEME_ICONS.contains(&route.as_str()) {
            return Err(SkipReason::MissingTheme.into());
        }
        if !is_markdown(route.as_ref()) {
            self.skip_if_generated(&route)?;
            self.skip_if_moved(&route)?;
        }
        Err(NotFound::Missing {
            cause: routes.not_found(Generator::MkDocs, self.base.prefix(), &route),
            sources: routes::possible_sources(&self.root, &route),
        })
    }

    fn copied_file(&self, route: &str, files: &mut Files) -> Option<Resource> {
        if is_markdown(route.as_ref()) {
            return None;
        }
        routes::static_file(&self.root, route, files).or_else(|| {
            let theme = self.config.at("theme.custom_dir").text()?;
            routes::static_file(&normalized(&self.folder.join(theme)), route, files)
        })
    }

    fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| self.find_routes())
    }

    /// The first of `keys` that names a plugin in use.
    fn first_plugin(&self, keys: &[&'static str]) -> Option<&'static str> {
        let is_used =
            |key: &&str| plugin(&self.config, key.trim_start_matches("plugins.")).is_some();
        keys.iter().copied().find(is_used)
    }

    /// As a prefix for routes.
    fn blog_folder(&self) -> Option<String> {
        let folder = plugin(&self.config, "blog")?.get("blog_dir");
        Some(routes::as_prefix(folder.text().unwrap_or("blog")))
    }

    /// A post's route is made of its date and its title.
    fn is_post(&self, file: &Path) -> bool {
        let posts = self
            .blog_folder()
            .map(|blog| routes::path_in(&self.root, &format!("{blog}/posts")));
        is_markdown(file) && posts.is_some_and(|posts| file.starts_with(posts))
    }

    fn skip_if_generated(&self, route: &str) -> Result<(), SkipReason> {
        let is_in_blog = self
            .blog_folder()
            .is_some_and(|blog| routes::below(route, &blog).is_some());
        match self
            .first_plugin(&PAGE_MAKERS)
            .or(is_in_blog.then_some("plugins.blog"))
        {
            Some(key) if !routes::is_asset(route) => Err(SkipReason::Setting(key)),
            _ => Ok(()),
        }
    }

    fn skip_if_moved(&self, route: &str) -> Result<(), SkipReason> {
        match self.first_plugin(&PAGE_MOVERS) {
            Some(key) if self.routes().has_namesake(route) => Err(SkipReason::Setting(key)),
            _ => Ok(()),
        }
    }

    fn route_of(&self, page: &Path) -> String {
        let file = SourceFile::new(page, &self.root);
        let is_offline = plugin(&self.config, "offline").is_some_and(|options| {
            !options.get("enabled").is_set() || options.get("enabled").is_true()
        });
        let is_flat = is_offline || self.config.get("use_directory_urls").is_false();
        match file.stem() {
            "index" | "README" => format!("{}/", file.folder),
            stem if is_flat => {
                format!("{}/{stem}.html", file.folder)
            }
            stem => format!("{}/{stem}/", file.folder),
        }
    }

    fn find_routes(&self) -> Routes {
        let mut routes = Routes::default();
        // Backwards, so that `index.md` comes before `README.md` and wins.
        let pages = routes::markdown_files(&self.root);
        for page in pages.iter().rev().filter(|page| !self.is_post(&page.path)) {
            routes.add(
                &self.route_of(&page.path),
                Resource::Page(page.path.clone()),
            );
        }
        let redirects = plugin(&self.config, "redirects").map(|plugin| plugin.get("redirect_maps"));
        for (old, new) in redirects.map(Value::entries).unwrap_or_default() {
            // The anchor of a link is taken along to the new page, unless that has its own.
            let written = new.text().unwrap_or_default();
            let new = self
                .root
                .join(written.split('#').next().unwrap_or_default());
            let is_lost = is_markdown(&new)
                && !new.is_file()
                && !url::is_web(written)
                && self.skip_if_generated(&self.route_of(&new)).is_ok()
                && self.first_plugin(&PAGE_MOVERS).is_none();
            let page = if is_lost || new.is_file() && !written.contains('#') {
                Resource::Page(new)
            } else {
                Resource::Generated
            };
            routes.add(&self.route_of(&self.root.join(old)), page);
        }
        if plugin(&self.config, "mkdocs-jupyter").is_some() {
            let mut notebooks = routes::source_files(&self.root);
            notebooks.retain(|file| file.name.ends_with(".ipynb"));
            for notebook in notebooks {
                routes.add(&self.route_of(&notebook.path), Resource::Generated);
            }
        }
        for own_file in ["/sitemap.xml", "/sitemap.xml.gz", "/404.html"] {
            routes.add(own_file, Resource::Generated);
        }
        routes
    }
}
