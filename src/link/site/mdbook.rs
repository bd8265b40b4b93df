//! mdBook: the chapters of `SUMMARY.md`, each built as an `.html` file.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::config::{self, Value, first_present, folder_setting};
use super::exclusion::Omission;
use super::include::SiteInclude;
use super::model::{Loaded, Lookup, NotFound, Site, SiteLink, beside, first_file};
use super::outline::{self, AltText, Anchors};
use super::pattern::pattern;
use super::routes::{self, Base, Resource, Routes, SourceFile};
use crate::document::include::spelling::mdbook_argument;
use crate::document::slug::Slugger;
use crate::document::{Document, Markup, ReadOptions};
use crate::link::choice::Generator;
use crate::link::files::{Files, is_markdown, read_text};
use crate::link::target::{LocalTarget, Target};
use crate::link::url::join_path;
use crate::link::verdict::{Cause, SkipReason};

const SUMMARY: &str = "SUMMARY.md";
const UNLISTED: &str = "it is not in SUMMARY.md";

/// `{{#name arguments}}`, with the backslash that may escape it.
static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\\?)\{\{ *#([^ }\n]+)([^}\n]*)\}\}"));

struct MdBook {
    root: PathBuf,
    has_definition_lists: bool,
    has_smart_punctuation: bool,
    /// Whether `README.md` becomes the index.
    has_index: bool,
    has_includes: bool,
    has_admonish: bool,
    base: Base,
    redirects: Value,
    summary: String,
    not_found_page: PathBuf,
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
        _ => Base::of(html, "site-url"),
    };
    let has_defaults = !config.at("build.use-default-preprocessors").is_false();
    let has_preprocessor = |name| config.get("preprocessor").has(name);
    Ok(Some(Box::new(MdBook {
        has_index: has_defaults || has_preprocessor("index"),
        has_includes: has_defaults || has_preprocessor("links"),
        has_admonish: has_preprocessor("admonish"),
        summary: read_text(&root.join(SUMMARY))?,
        not_found_page: root.join(html.get("input-404").text().unwrap_or("404.md")),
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
            let written = &request.link.destination;
            if written.contains(['#', '?']) || written.starts_with('/') || written.ends_with('/') {
                return Err(NotFound::Missing {
                    cause: Cause::NoChapter,
                    sources: Vec::new(),
                });
            }
            let chapter = vec![request.beside_document()];
            return first_file(chapter, request.document, files).map(Resource::Page);
        }
        let path = match request.path.rsplit_once(".md") {
            Some((stem, _)) => format!("{stem}.html"),
            None => request.path.to_owned(),
        };
        let route = self.base.follow(&self.route_of(request.document), &path)?;
        if let Some(anchor) = request.anchor
            && self.redirects.has(&format!("{route}#{anchor}"))
        {
            return Ok(Resource::Redirect);
        }
        let routes = self.routes();
        if let Some(found) = routes
            .get(&route)
            .or_else(|| routes::static_file(&self.root, &route, files))
        {
            return Ok(found);
        }
        let sources = routes::possible_sources(&self.root, &route);
        let is_unlisted = |source: &&PathBuf| source.is_file() && routes.of_page(source).is_none();
        let cause = match sources.first().filter(is_unlisted) {
            Some(source) if route.ends_with(".html") => Cause::LeftOut {
                path: source.clone(),
                reason: UNLISTED,
            },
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
            anchors.generated.extend(["footnote-", "fr-"]);
        }
        if self.has_admonish {
            anchors.generated.push("admonition-");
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

    fn omission(&self, file: &Path) -> Option<Omission> {
        let is_own = self.lists_drafts(file) || file == self.not_found_page;
        let is_chapter = is_own || self.routes().of_page(file).is_some();
        (is_markdown(file) && !is_chapter).then_some(Omission::Excluded(UNLISTED))
    }

    fn includes(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        self.commands(file, text, &["include"])
    }

    fn required(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        self.commands(file, text, &["include", "rustdoc_include", "playground"])
    }

    fn includes_in_code(&self) -> bool {
        true
    }
}

impl MdBook {
    fn routes(&self) -> &Routes {
        self.routes.get_or_init(|| self.find_routes())
    }

    fn commands(&self, file: &Path, text: &str, names: &[&str]) -> Vec<SiteInclude> {
        let mut includes = Vec::new();
        if !self.has_includes || !text.contains("{{") {
            return includes;
        }
        for command in COMMAND.captures_iter(text) {
            if !command[1].is_empty() || !names.contains(&&command[2]) {
                continue;
            }
            let argument = command[3].split_whitespace().next().unwrap_or_default();
            let (path, part) = mdbook_argument(argument);
            includes.push(SiteInclude {
                range: command.get_match().range(),
                written: path.to_owned(),
                file: Some(beside(file, path)),
                part,
            });
        }
        includes
    }

    fn route_of(&self, chapter: &Path) -> String {
        let file = SourceFile::new(chapter, &self.root);
        let is_index = self.has_index && file.stem().eq_ignore_ascii_case("README");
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
        let olds = self.redirects.entries().iter();
        let olds = Vec::from_iter(olds.map(|(old, _)| join_path("/", old).path));
        for (old, (_, new)) in olds.iter().zip(self.redirects.entries()) {
            let found = match Target::parse(new.text().unwrap_or_default(), false) {
                Target::Local(new) => self.redirected(old, &new, &olds, &routes),
                _ => None,
            };
            routes.add(old, found.unwrap_or(Resource::Generated));
        }
        routes
    }

    /// What a link to `old` reaches, with its anchor. Nothing, if that is not known.
    fn redirected(
        &self,
        old: &str,
        new: &LocalTarget,
        olds: &[String],
        routes: &Routes,
    ) -> Option<Resource> {
        let joined = join_path(old, &new.path.to_string_lossy());
        if let Some(found) = routes.get(&joined.path) {
            return Some(found).filter(|_| new.anchor.is_none());
        }
        let is_own = new.path.is_relative() && !joined.climbs_out && !olds.contains(&joined.path);
        is_own.then(|| Resource::File(routes::path_in(&self.root, &joined.path)))
    }
}

/// Unlike GitHub's, it keeps numbers such as `²`, and drops combining accents.
fn slug(title: &str) -> String {
    let mut text = title.to_lowercase();
    text.retain(|character| character.is_alphanumeric() || " _-".contains(character));
    text.replace(' ', "-")
}
