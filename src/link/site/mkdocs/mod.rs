//! MkDocs: every page below `docs_dir`.
//!
//! This file resolves links. `settings` reads the config, `page` gives anchors, and `snippets`
//! includes.

mod page;
mod settings;
mod snippets;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::config::{Value, first_present, folder_setting};
use super::include::SiteInclude;
use super::model::{Loaded, Lookup, NotFound, Site, SiteLink};
use super::outline::{self, Anchors};
use super::routes::{self, Base, Resource, Routes, SourceFile};
use crate::document::Document;
use crate::link::choice::Generator;
use crate::link::files::{Files, is_markdown};
use crate::link::page::Page;
use crate::link::verdict::SkipReason;
use crate::os::path::normalized;
use settings::{has_extra, plugin, read_with_inherited};

struct MkDocs {
    root: PathBuf,
    folder: PathBuf,
    config: Value,
    base: Base,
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
        base: Base::of(config.get("site_url")),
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
            Ok(()) if is_markdown(&file) => return Ok(Resource::Page(file)),
            Ok(()) => return Ok(Resource::File(file)),
            Err(cause) => cause,
        };
        if is_markdown(&file) {
            self.skip_if_generated(&self.route_of(&file))?;
            self.skip_if_translated(&file, files)?;
            return Err(NotFound::Missing {
                cause,
                sources: vec![file],
            });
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
            return Err(SkipReason::ComputedSetting.into());
        }
        let route = self
            .base
            .follow(&self.route_of(request.document), request.path)?;
        let routes = self.routes.get_or_init(|| self.find_routes());
        if let Some(found) = routes
            .get(&route)
            .or_else(|| self.copied_file(&route, files))
        {
            return Ok(found);
        }
        if !is_markdown(route.as_ref()) {
            self.skip_if_generated(&route)?;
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

    fn skip_if_generated(&self, route: &str) -> Result<(), SkipReason> {
        let is_in_blog = plugin(&self.config, "blog").is_some_and(|blog| {
            let folder = routes::as_prefix(blog.get("blog_dir").text().unwrap_or("blog"));
            routes::below(route, &folder).is_some()
        });
        if !routes::is_asset(route) && (is_in_blog || plugin(&self.config, "gen-files").is_some()) {
            return Err(SkipReason::GeneratedPage);
        }
        Ok(())
    }

    /// The `i18n` plugin takes `a.md` for `a.en.md`, by rules of its own.
    fn skip_if_translated(&self, page: &Path, files: &mut Files) -> Result<(), SkipReason> {
        let start = format!("{}.", SourceFile::new(page, &self.root).stem());
        let siblings = files.listing(&page.with_file_name(""));
        if plugin(&self.config, "i18n").is_some() && siblings.starting_with(&start).is_some() {
            return Err(SkipReason::ComputedSetting);
        }
        Ok(())
    }

    fn route_of(&self, page: &Path) -> String {
        let file = SourceFile::new(page, &self.root);
        match file.stem() {
            "index" | "README" => format!("{}/", file.folder),
            stem if self.config.get("use_directory_urls").is_false() => {
                format!("{}/{stem}.html", file.folder)
            }
            stem => format!("{}/{stem}/", file.folder),
        }
    }

    fn find_routes(&self) -> Routes {
        let mut routes = Routes::default();
        // Backwards, so that `index.md` comes before `README.md` and wins.
        for page in routes::markdown_files(&self.root).iter().rev() {
            routes.add(
                &self.route_of(&page.path),
                Resource::Page(page.path.clone()),
            );
        }
        let redirects = plugin(&self.config, "redirects").map(|plugin| plugin.get("redirect_maps"));
        for (old, new) in redirects.map(Value::entries).unwrap_or_default() {
            // The anchor of a link is taken along to the new page.
            let new = self.root.join(new.text().unwrap_or_default());
            let page = if new.is_file() {
                Resource::Page(new)
            } else {
                Resource::Generated
            };
            routes.add(&self.route_of(&self.root.join(old)), page);
        }
        for own_file in ["/sitemap.xml", "/sitemap.xml.gz", "/404.html"] {
            routes.add(own_file, Resource::Generated);
        }
        routes
    }
}
