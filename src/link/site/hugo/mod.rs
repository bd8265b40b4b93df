//! Hugo: content folders, often in several languages, whose front matter can move each page.
//!
//! `settings` reads the config, `content` gives the pages their routes, `left_out` knows which are
//! not built, `reference` finds `ref` and `relref`, and `shortcode` the others. This file resolves
//! links and gives anchors.

mod config_files;
mod content;
mod left_out;
mod permalink;
mod reference;
mod settings;
mod shortcode;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::exclusion::Omission;
use super::model::{LinksStart, Loaded, Lookup, NotFound, Site, SiteLink, beside};
use super::outline::{self, AltText, Anchors};
use super::routes::{self, Resource};
use crate::document::Document;
use crate::document::slug::{Slugger, slug};
use crate::link::choice::Generator;
use crate::link::files::{Files, is_markdown};
use crate::link::page::Page;
use crate::link::verdict::SkipReason;
use crate::os::path::normalized;
use content::ContentTree;
use reference::Reference;
use settings::{Hook, HugoSettings};

const GENERATED_FILES: [&str; 8] = [
    "404.html",
    "atom.xml",
    "feed.xml",
    "index.json",
    "index.xml",
    "robots.txt",
    "rss.xml",
    "sitemap.xml",
];

struct Hugo {
    settings: HugoSettings,
    content: OnceCell<ContentTree>,
}

pub(super) fn load(folder: &Path, files: &mut Files) -> Loaded {
    let Some(settings) = HugoSettings::load(folder, files)? else {
        return Ok(None);
    };
    let content = OnceCell::new();
    Ok(Some(Box::new(Hugo { settings, content })))
}

impl Site for Hugo {
    fn roots(&self) -> Vec<&Path> {
        self.settings
            .content
            .iter()
            .map(|mount| mount.source.as_path())
            .collect()
    }

    fn resolve(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        let hook = match request.link {
            link if link.is_html => Hook::None,
            link if link.is_image => self.settings.image_hook.max(self.settings.link_hook),
            _ => self.settings.link_hook,
        };
        if hook == Hook::None {
            return self.follow(request, files);
        }
        let path = request.path.trim_start_matches("./");
        let as_reference = self.content().find_by_path(path, None, request.document);
        if as_reference.is_ok() {
            return as_reference;
        }
        if let Some(file) = self.hook_resource(request, hook, files) {
            return Ok(Resource::File(file));
        }
        let is_bare_word = !request.path.contains(['/', '.']);
        match (self.follow(request, files), as_reference) {
            (Err(NotFound::Missing { .. }), _) if hook == Hook::Own && is_bare_word => {
                Err(SkipReason::LinkHook.into())
            }
            (Err(NotFound::Missing { .. }), Err(NotFound::Unknown(reason))) => Err(reason.into()),
            // Only the hook could have made something of a link to a `.md` file.
            (Err(_), missing) if is_markdown(request.path.as_ref()) => missing,
            // A template puts the link together again, and not always with its anchor intact.
            (Ok(Resource::Page(page)), _) if hook > Hook::Embedded && request.anchor.is_some() => {
                Ok(Resource::Unsure(page, SkipReason::LinkHook))
            }
            (found, _) => found,
        }
    }

    /// `text` has its code too, because Hugo runs a shortcode wherever it stands.
    fn anchors(&self, document: &Document, text: &str) -> Anchors {
        let parser = self.settings.parser();
        let mut anchors = Anchors::of_html(document);
        let mut slugger = Slugger::default();
        let typeset = if self.settings.has_typographer() {
            outline::with_dashes
        } else {
            outline::unchanged
        };
        for heading in outline::headings(document, AltText::Kept, typeset) {
            let is_list =
                |list: &str| list.trim_start().starts_with(['#', '.']) || list.contains('=');
            let title = match heading.braces() {
                Some((_, list)) if is_list(list) => heading.title(),
                _ => heading.text.trim(),
            };
            let id = heading.own_id().map_or_else(|| slug(title), str::to_owned);
            anchors.names.push(slugger.unique(if id.is_empty() {
                "heading".to_owned()
            } else {
                id
            }));
        }
        if parser.at("attribute.block").is_true() {
            anchors.names.extend(outline::block_ids(document));
        }
        if text.contains("[^") {
            anchors.generated = vec!["fn:", "fnref:"];
        }
        let id_type = parser
            .get("autoIDType")
            .text()
            .or(parser.get("autoHeadingIDType").text());
        if id_type.is_some_and(|id_type| id_type != "github") {
            anchors.doubt = Some(SkipReason::Setting("autoIDType"));
        } else if shortcode::foreign_arguments(text).next().is_some() {
            anchors.doubt = Some(SkipReason::GeneratedAnchor);
        }
        anchors
    }

    /// The Markdown files that the shortcodes in `file` name, which is how Hugo includes one.
    fn named_files(&self, file: &Path, text: &str) -> Vec<PathBuf> {
        let mut folders = self.roots();
        folders.push(&self.settings.folder);
        let mut found = Vec::new();
        for arguments in shortcode::foreign_arguments(text) {
            for quoted in arguments.split('"').skip(1).step_by(2) {
                let path = format!("{}.md", quoted.trim_end_matches(".md"));
                let rooted = folders
                    .iter()
                    .map(|folder| normalized(&routes::path_in(folder, &path)));
                let mut candidates = std::iter::once(beside(file, &path)).chain(rooted);
                found.extend(candidates.find(|candidate| candidate.is_file()));
            }
        }
        found
    }

    fn omission(&self, file: &Path) -> Option<Omission> {
        self.content().omissions.get(file).copied()
    }

    fn included_links_start(&self) -> LinksStart {
        LinksStart::Either
    }

    fn resolve_template(&self, written: &str, from: &Path) -> Option<(Lookup, Option<String>)> {
        let Reference {
            path,
            language,
            anchor,
        } = Reference::parse(written)?;
        if path.is_empty() {
            return Some((Ok(Resource::Page(from.to_owned())), anchor));
        }
        Some((
            self.content()
                .find_by_path(&path, language.as_deref(), from),
            anchor,
        ))
    }

    fn to_plain_markdown<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.settings.parser().get("autoDefinitionTermID").is_true() {
            outline::terms_as_headings(text).into()
        } else {
            text.into()
        }
    }

    /// The page with the links of its references, and without those in highlighted code.
    fn reread(&self, page: &Page) -> Option<Page> {
        if !page.text.contains("{{") {
            return None;
        }
        let mut page = reference::with_references(page).unwrap_or_else(|| page.clone());
        let code = shortcode::code_lines(&page.text);
        page.links.retain(|link| {
            !code.contains(&link.line) || Reference::parse(&link.destination).is_some()
        });
        page.undefined_references
            .retain(|(line, _)| !code.contains(line));
        Some(page)
    }
}

impl Hugo {
    fn content(&self) -> &ContentTree {
        self.content
            .get_or_init(|| ContentTree::find(&self.settings))
    }

    /// The file of the page's bundle, or of `assets/`, that a render hook would find.
    fn hook_resource(&self, request: &SiteLink, hook: Hook, files: &mut Files) -> Option<PathBuf> {
        let mut candidates = Vec::new();
        // A project's own hook may look in the section's bundle too.
        if !request.is_rooted() && (hook == Hook::Own || self.content().is_index(request.document))
        {
            candidates.push(request.beside_document());
        }
        let route = routes::as_prefix(request.path);
        candidates.extend(
            self.settings
                .assets
                .iter()
                .filter_map(|mount| mount.file_at(&route)),
        );
        let mounts = self.settings.content.iter().chain(&self.settings.assets);
        let is_mounted =
            |path: &PathBuf| mounts.clone().any(|mount| path.starts_with(&mount.source));
        let mut candidates = candidates
            .iter()
            .map(|path| normalized(path))
            .filter(is_mounted);
        candidates
            .find(|path| !is_markdown(path) && path.is_file() && files.has(path, request.document))
    }

    fn follow(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        let settings = &self.settings;
        let content = self.content();
        let from = if request.is_rooted() {
            "/"
        } else {
            content.route_of(request.document)?
        };
        // Each of these settings puts the base before a `/` link.
        let route = if request.is_rooted()
            && (settings.is_on("canonifyURLs") || settings.is_on("relativeURLs"))
        {
            let without_base = routes::below(request.path, settings.base.prefix());
            settings
                .base
                .follow_from_top(without_base.unwrap_or(request.path))?
        } else {
            settings.base.follow(from, request.path)?
        };
        let in_static = |mount: &settings::Mount| {
            routes::static_file(&mount.source, routes::below(&route, &mount.target)?, files)
        };
        if let Some(found) = content
            .routes
            .get(&route)
            .or_else(|| settings.statics.iter().find_map(in_static))
        {
            return Ok(found);
        }
        let inner = settings.without_language(&route);
        if let Some(key) = self.setting_behind(&route) {
            return Err(SkipReason::Setting(key).into());
        }
        if self.may_generate(inner) {
            return Err(SkipReason::GeneratedPage.into());
        }
        if routes::is_asset(&route) && settings.lacks_theme {
            return Err(SkipReason::MissingTheme.into());
        }
        let mut sources = Vec::from_iter(
            settings
                .statics
                .iter()
                .filter_map(|mount| mount.file_at(&route)),
        );
        for mount in &settings.content {
            if let Some(rest) = routes::below(inner, &mount.target) {
                sources.extend(routes::possible_sources(&mount.source, rest));
            }
        }
        let cause = content
            .routes
            .not_found(Generator::Hugo, settings.base.prefix(), &route);
        Err(NotFound::Missing { cause, sources })
    }

    /// The key of a setting that may put something at a route that is not known.
    fn setting_behind(&self, route: &str) -> Option<&'static str> {
        let settings = &self.settings;
        let inner = settings.without_language(route);
        let stem = Path::new(route).file_stem().and_then(|stem| stem.to_str());
        let formats = settings.config.get("outputFormats").entries().iter();
        let mut base_names =
            formats.map(|(_, format)| format.get("baseName").text().or(Some("index")));
        if routes::is_asset(route) && base_names.any(|name| name == stem) {
            Some("outputFormats")
        } else if is_markdown(route.as_ref()) {
            None
        } else if settings
            .permalinks
            .iter()
            .any(|permalink| permalink.may_give(inner))
        {
            Some("permalinks")
        } else if self
            .content()
            .unwritten_aliases
            .contains(&routes::as_prefix(route))
        {
            Some("disableAliases")
        } else {
            self.content()
                .mover_to(route)
                .or(settings.imports_content.then_some("module.imports"))
        }
    }

    /// Whether Hugo may build a route, given without its language, that no content file has.
    fn may_generate(&self, route: &str) -> bool {
        if is_markdown(route.as_ref()) {
            return false;
        }
        let last_segments: Vec<&str> = route.trim_end_matches('/').rsplit('/').take(2).collect();
        let is_list_page =
            matches!(last_segments[..], [number, "page"] if number.parse::<u32>().is_ok());
        let first = routes::first_segment(route);
        is_list_page
            || last_segments
                .first()
                .is_some_and(|name| GENERATED_FILES.contains(name))
            || self.settings.taxonomies.iter().any(|name| name == first)
            || self.content().has_adapter_for(route)
    }
}
