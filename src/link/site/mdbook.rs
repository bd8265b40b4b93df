//! mdBook: the chapters of `SUMMARY.md`, each built as an `.html` file.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::config::{self, Value, first_present, folder_setting};
use super::include::{Excerpt, Markers, SiteInclude};
use super::model::{Loaded, Lookup, NotFound, Site, SiteLink, beside, first_file};
use super::outline::{self, AltText, Anchors};
use super::pattern::pattern;
use super::routes::{self, Base, Resource, Routes, SourceFile};
use crate::document::slug::Slugger;
use crate::document::{Document, Markup, ReadOptions};
use crate::link::choice::Generator;
use crate::link::files::{Files, read_text};
use crate::link::target::Target;
use crate::link::url::join_path;
use crate::link::verdict::{Cause, SkipReason};

const SUMMARY: &str = "SUMMARY.md";
const REGION: Markers = Markers {
    start: "ANCHOR:",
    end: "ANCHOR_END:",
};

/// `{{#name arguments}}`, with the backslash that may escape it.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\\?)\{\{ *#([^ }\n]+)([^}\n]*)\}\}"));

struct MdBook {
    root: PathBuf,
    has_definition_lists: bool,
    has_smart_punctuation: bool,
    base: Base,
    redirects: Value,
    summary: String,
    routes: OnceCell<Routes>,
}

pub(super) fn load(folder: &Path, files: &mut Files) -> Loaded {
    let Some(path) = first_present(folder, &["book.toml"], files) else {
        return Ok(None);
    };
    let config = config::read(&path)?;
    let root = folder_setting(folder, config.at("book.src"), "src");
    let html = config.at("output.html");
    let base = match html.get("site-url") {
        Value::Unset => Base::Unknown(SkipReason::OutsideSite),
        url => Base::of(url),
    };
    Ok(Some(Box::new(MdBook {
        summary: read_text(&root.join(SUMMARY))?,
        root,
        has_definition_lists: !html.get("definition-lists").is_false(),
        has_smart_punctuation: !html.get("smart-punctuation").is_false(),
        base,
        redirects: html.get("redirect").clone(),
        routes: OnceCell::new(),
    })))
}

impl Site for MdBook {
    fn resolve(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        if self.lists_drafts(request.document) {
            let chapter = vec![request.beside_document()];
            return first_file(chapter, request.document, files).map(Resource::Page);
        }
        let path = match request.path.strip_suffix(".md") {
            Some(stem) => format!("{stem}.html"),
            None => request.path.to_owned(),
        };
        let route = self.base.follow(&self.route_of(request.document), &path)?;
        if let Some(anchor) = request.anchor
            && self.redirects.has(&format!("{route}#{anchor}"))
        {
            return Ok(Resource::Redirect);
        }
        let routes = self.routes.get_or_init(|| self.find_routes());
        if let Some(found) = routes
            .get(&route)
            .or_else(|| routes::static_file(&self.root, &route, files))
        {
            return Ok(found);
        }
        let sources = routes::possible_sources(&self.root, &route);
        let is_unlisted = |source: &&PathBuf| source.is_file() && routes.of_page(source).is_none();
        let cause = match sources.first().filter(is_unlisted) {
            Some(source) if route.ends_with(".html") => Cause::NotInSummary(source.clone()),
            _ => routes.not_found(Generator::MdBook, self.base.prefix(), &route),
        };
        Err(NotFound::Missing { cause, sources })
    }

    fn anchors(&self, document: &Document, text: &str) -> Anchors {
        let mut anchors = Anchors::of_html(document);
        let mut slugger = Slugger::default();
        let typeset = if self.has_smart_punctuation {
            outline::with_dashes
        } else {
            outline::unchanged
        };
        for heading in outline::headings(document, AltText::Dropped, typeset) {
            anchors.names.push(match heading.own_id() {
                Some(id) => id.to_owned(),
                None => slugger.unique(slug(heading.title())),
            });
        }
        const OWN_COMMANDS: [&str; 4] = ["include", "rustdoc_include", "playground", "title"];
        if text.contains("[^") {
            anchors.generated = &["footnote-", "fr-"];
        }
        let prose = outline::prose(text, document);
        let mut commands = COMMAND.captures_iter(&prose);
        if commands.any(|command| command[1].is_empty() && !OWN_COMMANDS.contains(&&command[2])) {
            anchors.doubt = Some(SkipReason::GeneratedAnchor);
        }
        anchors
    }

    fn lists_drafts(&self, document: &Path) -> bool {
        document == self.root.join(SUMMARY)
    }

    fn roots(&self) -> Vec<&Path> {
        vec![&self.root]
    }

    fn to_plain_markdown<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.has_definition_lists {
            outline::terms_as_headings(text).into()
        } else {
            text.into()
        }
    }

    fn includes(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        let mut includes = Vec::new();
        if !text.contains("#include") {
            return includes;
        }
        for command in COMMAND.captures_iter(text) {
            if !command[1].is_empty() || &command[2] != "include" {
                continue;
            }
            let argument = command[3].trim();
            let (path, part) = argument.split_once(':').unwrap_or((argument, ""));
            // A single number means that line alone.
            let (first, last) = part.split_once(':').unwrap_or((part, part));
            includes.push(SiteInclude {
                range: command.get_match().range(),
                file: beside(file, path),
                part: Excerpt::lines(first, last).unwrap_or_else(|| Excerpt::region(part, REGION)),
            });
        }
        includes
    }
}

impl MdBook {
    fn route_of(&self, chapter: &Path) -> String {
        let file = SourceFile::new(chapter, &self.root);
        let is_index = file.stem().eq_ignore_ascii_case("README");
        format!(
            "{}/{}.html",
            file.folder,
            if is_index { "index" } else { file.stem() }
        )
    }

    fn find_routes(&self) -> Routes {
        let mut routes = Routes::default();
        let mut chapters = Vec::new();
        for link in Markup::Markdown
            .read(&self.summary, &ReadOptions::default())
            .links
        {
            if let Target::Local(target) = Target::parse(&link.destination, false) {
                chapters.push(beside(
                    &self.root.join(SUMMARY),
                    &target.path.to_string_lossy(),
                ));
            }
        }
        chapters.retain(|chapter| chapter.is_file());
        for chapter in &chapters {
            routes.add_page(self.route_of(chapter), chapter);
        }
        if let Some(first) = chapters.first() {
            routes.add("/index.html", Resource::Page(first.clone()));
        }
        for own_page in ["/print.html", "/toc.html", "/404.html"] {
            routes.add(own_page, Resource::Generated);
        }
        for (old, new) in self.redirects.entries() {
            let old = join_path("/", old).path;
            // The anchor of a link is taken along to the new page.
            let page = routes.get(&join_path(&old, new.text().unwrap_or_default()).path);
            routes.add(&old, page.unwrap_or(Resource::Generated));
        }
        routes
    }
}

/// Unlike GitHub's, it keeps numbers such as `²`, and drops combining accents.
fn slug(title: &str) -> String {
    let mut text = title.to_lowercase();
    text.retain(|character| character.is_alphanumeric() || " _-".contains(character));
    text.replace(' ', "-")
}
