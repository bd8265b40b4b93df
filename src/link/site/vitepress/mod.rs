//! VitePress: every page below the source folder, at its own path unless `rewrites` moves it.

mod rewrites;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

use super::config::{Script, first_present, folder_setting};
use super::exclusion::{Globs, Omission};
use super::include::{Excerpt, Markers, SiteInclude};
use super::model::{LinksStart, Loaded, Lookup, NotFound, Site, SiteLink, beside, first_file};
use super::outline::{self, AltText, Anchors};
use super::pattern::pattern;
use super::routes::{self, Base, Resource, Routes, SourceFile};
use crate::document::Document;
use crate::document::slug::Slugger;
use crate::link::choice::Generator;
use crate::link::files::{Files, is_markdown, read_text};
use crate::link::verdict::{Cause, SkipReason};
use crate::os::path::normalized;
use rewrites::Rewrites;

const CONFIG_KEYS: [&str; 15] = [
    "title",
    "description",
    "lang",
    "head",
    "themeConfig",
    "srcDir",
    "base",
    "rewrites",
    "cleanUrls",
    "locales",
    "markdown",
    "ignoreDeadLinks",
    "vite",
    "extends",
    "srcExclude",
];

/// The path, a region's name, and the first and last line.
static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"<!-- *@include: *([^#{\n]*?)(?:#([^{\n]*?))?(?:\{([0-9]*),([0-9]*)\})? *-->")
});
/// The path of a file of code.
static SNIPPET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?mR)^[ \t]*<<< *([@.][^#{\r\n]*?) *(?:[#{].*| \[.*\])?$"));
static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r#""vitepress" *: *"([^"]*)""#));
static DYNAMIC_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"\[[^\]/]+\]"));

struct VitePress {
    root: PathBuf,
    base: Base,
    rewrites: Rewrites,
    /// The key that may give pages other routes than we work out.
    unknown_routes: Option<&'static str>,
    /// Whether `rewrites` surely does.
    has_moved_pages: bool,
    excluded: Option<Globs>,
    has_own_slugs: bool,
    /// Version 2 mends the anchor of a link, and the links of an included file.
    may_be_version_2: bool,
    may_have_clean_urls: bool,
    pages: OnceCell<Pages>,
}

#[derive(Default)]
struct Pages {
    routes: Routes,
    /// The routes that `[param].md` pages answer.
    dynamic: Vec<Regex>,
}

pub(super) fn load(folder: &Path, files: &mut Files) -> Loaded {
    let Some(own_folder) = first_present(folder, &[".vitepress"], files) else {
        return Ok(None);
    };
    let names = ["config.js", "config.ts", "config.mjs", "config.mts"];
    let indexes = ["index.js", "index.ts", "index.mjs", "index.mts"];
    let path = first_present(&own_folder, &names, files)
        .or_else(|| first_present(&own_folder.join("config"), &indexes, files));
    let Some(path) = path else {
        return Ok(None);
    };
    let config = Script::read(&path)?.config(&CONFIG_KEYS);
    let rewrites = Rewrites::of(config.get("rewrites"));
    let anchor_options = config.at("markdown.anchor");
    Ok(Some(Box::new(VitePress {
        root: folder_setting(folder, config.get("srcDir"), "."),
        base: Base::of(&config, "base"),
        unknown_routes: match rewrites.are_complete {
            true => config.get("srcDir").is_computed().then_some("srcDir"),
            false => Some("rewrites"),
        },
        has_moved_pages: config.has("rewrites") && !rewrites.are_complete,
        excluded: Globs::at(&config, "srcExclude"),
        rewrites,
        has_own_slugs: anchor_options.has("slugify"),
        may_be_version_2: may_be_version_2(folder),
        may_have_clean_urls: config.get("cleanUrls").is_set()
            && !config.get("cleanUrls").is_false(),
        pages: OnceCell::new(),
    })))
}

/// By the nearest `package.json` that names it. A plain install gives version 1.
fn may_be_version_2(folder: &Path) -> bool {
    let version = folder.ancestors().find_map(|folder| {
        let text = read_text(&folder.join("package.json")).ok()?;
        Some(VERSION.captures(&text)?[1].to_owned())
    });
    version.is_some_and(|version| !version.trim_start_matches(['^', '~']).starts_with('1'))
}

impl Site for VitePress {
    fn resolve(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        if request.link.is_image && !request.is_rooted() {
            let image = vec![request.beside_document()];
            return first_file(image, request.document, files).map(Resource::File);
        }
        // A raw `<a>` is the one kind of link that VitePress leaves as it is.
        let is_raw = request.link.is_html && !request.link.is_image;
        let mut path = request.path.to_owned();
        // It adds the ending even to `..`.
        if !is_raw && !self.may_have_clean_urls && path.ends_with('.') {
            path.push_str(".html");
        }
        let route = if request.is_rooted() && !is_raw {
            self.base.follow_from_top(&path)?
        } else {
            self.base.follow(&self.route_of(request.document), &path)?
        };
        let pages = self.pages.get_or_init(|| self.find_pages());
        let page_route = if is_raw && route.ends_with(".md") {
            route.clone()
        } else {
            page_route(&route)
        };
        let public = self.root.join("public");
        let found = pages
            .routes
            .get(&page_route)
            .or_else(|| routes::static_file(&public, &route, files))
            .or_else(|| routes::static_file(&public, &page_route, files));
        if let Some(found) = found {
            return Ok(found);
        }
        // The bundler finds an image from the root too.
        if request.link.is_image
            && let Some(found) = routes::static_file(&self.root, &route, files)
        {
            return Ok(found);
        }
        if pages
            .dynamic
            .iter()
            .any(|dynamic| dynamic.is_match(&page_route))
        {
            return Err(SkipReason::GeneratedPage.into());
        }
        if let Some(key) = self.unknown_routes
            && (request.is_rooted()
                || self.has_moved_pages && pages.routes.has_namesake(&page_route))
        {
            return Err(SkipReason::Setting(key).into());
        }
        let mut sources = routes::possible_sources(&self.root, &route);
        sources.push(routes::path_in(&public, &route));
        let cause = self.not_found(&route, &pages.routes);
        Err(NotFound::Missing { cause, sources })
    }

    fn includes(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        if !text.contains("@include:") {
            return Vec::new();
        }
        let include = |found: Captures| {
            let part = match (found.get(2), found.get(3).zip(found.get(4))) {
                (Some(name), _) => Some(Excerpt::region(name.as_str(), Markers::VITEPRESS)),
                (None, Some((first, last))) => Excerpt::lines(first.as_str(), last.as_str()),
                (None, None) => None,
            };
            SiteInclude {
                range: found.get_match().range(),
                written: found[1].to_owned(),
                file: Some(self.locate(file, &found[1])),
                part: part.unwrap_or(Excerpt::Whole),
            }
        };
        INCLUDE.captures_iter(text).map(include).collect()
    }

    fn required(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        let mut all = self.includes(file, text);
        if text.contains("<<<") {
            all.extend(SNIPPET.captures_iter(text).map(|found| SiteInclude {
                range: found.get_match().range(),
                written: found[1].to_owned(),
                file: Some(self.locate(file, &found[1])),
                // Code includes nothing further.
                part: Excerpt::Lines { first: 1, last: 0 },
            }));
        }
        all.sort_by_key(|include| include.range.start);
        all
    }

    fn included_links_start(&self) -> LinksStart {
        match self.may_be_version_2 {
            true => LinksStart::Either,
            false => LinksStart::Includer,
        }
    }

    fn omission(&self, file: &Path) -> Option<Omission> {
        let inner = file
            .strip_prefix(&self.root)
            .ok()
            .filter(|_| is_markdown(file))?;
        if inner
            .iter()
            .any(|name| name.as_encoded_bytes().starts_with(b"."))
        {
            return Some(Omission::Excluded("it is hidden"));
        }
        let excluded = self
            .excluded
            .as_ref()
            .filter(|_| !inner.starts_with("public"));
        let omission =
            excluded.and_then(|globs| globs.exclude(inner, "srcExclude", "`srcExclude` names it"));
        omission.or(self
            .has_moved_pages
            .then_some(Omission::Unknown("rewrites")))
    }

    fn anchors(&self, document: &Document, text: &str) -> Anchors {
        let mut anchors = Anchors::of_html(document);
        let mut slugger = Slugger::default();
        for heading in outline::headings(document, AltText::Dropped, outline::without_emoji) {
            let id = heading.own_id().map(str::to_owned);
            anchors
                .names
                .push(slugger.unique(id.unwrap_or_else(|| slug(heading.title()))));
        }
        anchors.names.extend(outline::attribute_list_ids(document));
        if self.may_be_version_2 {
            anchors.respell = Some(slug);
        }
        let is_setup_script = |line: &str| line.starts_with("<script") && line.contains(" setup");
        if self.has_own_slugs {
            anchors.doubt = Some(SkipReason::Setting("markdown.anchor.slugify"));
        } else if outline::prose(text, document).lines().any(is_setup_script) {
            anchors.doubt = Some(SkipReason::GeneratedAnchor);
        }
        anchors
    }

    fn roots(&self) -> Vec<&Path> {
        vec![&self.root]
    }
}

impl VitePress {
    /// The file that an include in `file` names.
    fn locate(&self, file: &Path, written: &str) -> PathBuf {
        match written.strip_prefix('@') {
            Some(rooted) => normalized(&routes::path_in(&self.root, rooted)),
            None => beside(file, written),
        }
    }

    fn not_found(&self, route: &str, routes: &Routes) -> Cause {
        let without_base = routes::below(route, self.base.prefix());
        match without_base.filter(|rest| routes.get(&page_route(rest)).is_some()) {
            Some(rest) => Cause::BaseTwice(rest.to_owned()),
            None if routes::is_asset(route) => routes.not_found(Generator::VitePress, "", route),
            None => routes.not_found(Generator::VitePress, "", &page_route(route)),
        }
    }

    fn route_of(&self, page: &Path) -> String {
        let file = SourceFile::new(page, &self.root);
        page_route(
            &self
                .rewrites
                .apply(&format!("{}/{}", file.folder, file.name)),
        )
    }

    fn find_pages(&self) -> Pages {
        let mut pages = Pages::default();
        for page in routes::markdown_files(&self.root) {
            let route = self.route_of(&page.path);
            if DYNAMIC_PART.is_match(&route) {
                let fixed: Vec<String> = DYNAMIC_PART.split(&route).map(regex::escape).collect();
                pages
                    .dynamic
                    .extend(Regex::new(&format!("^{}$", fixed.join(".+"))).ok());
            } else {
                pages.routes.add_page(route, &page.path);
            }
        }
        pages
    }
}

/// `a`, `a.md` and `a.html` are all `a.html`.
fn page_route(route: &str) -> String {
    if route.ends_with('/') {
        return format!("{route}index.html");
    }
    let bare = route.strip_suffix(".md").or(route.strip_suffix(".html"));
    format!("{}.html", bare.unwrap_or(route))
}

fn slug(title: &str) -> String {
    let is_combining = |character: &char| ('\u{300}'..='\u{36f}').contains(character);
    let is_separator = |character: char| {
        character.is_whitespace() || character.is_ascii_punctuation() || "“”‘’".contains(character)
    };
    let plain: String = title
        .nfkd()
        .filter(|character| !is_combining(character))
        .collect();
    let words: Vec<&str> = plain
        .split(is_separator)
        .filter(|word| !word.is_empty())
        .collect();
    let slug = words.join("-").to_lowercase();
    if slug.starts_with(|first: char| first.is_ascii_digit()) {
        format!("_{slug}")
    } else {
        slug
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_join_words_with_single_hyphens() {
        let titles = ["app.use_it()", "2 “Crêpes”!", "日本 語"];
        assert_eq!(titles.map(slug), ["app-use-it", "_2-crepes", "日本-語"]);
    }
}
