//! Links on a site that a generator builds.
//!
//! `discover` finds a document's site, and `check` judges a link on it. Each generator has a
//! module that reads its config and gives routes, slugs and includes; [`Site`] chooses among them.

mod check;
mod config;
mod discover;
mod docusaurus;
mod gitignore;
mod hugo;
mod include;
mod mdbook;
mod mkdocs;
mod outline;
mod routes;
mod vitepress;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use regex::Regex;

pub(super) use check::SiteChecker;
pub(crate) use config::ConfigError;
pub(super) use discover::Sites;

use super::files::Files;
use super::verdict::{Cause, SkipReason};
use super::{Generator, Page};
use crate::document::{Document, Link, Markup, ReadOptions};
use crate::os::path::normalized;
use docusaurus::Docusaurus;
use hugo::Hugo;
use include::SiteInclude;
use mdbook::MdBook;
use mkdocs::MkDocs;
use outline::Anchors;
use routes::Resource;
use vitepress::VitePress;

/// A link with a path, as a generator is asked about it.
struct SiteLink<'a> {
    link: &'a Link,
    /// Decoded, and never empty.
    path: &'a str,
    anchor: Option<&'a str>,
    document: &'a Path,
}

impl SiteLink<'_> {
    fn is_rooted(&self) -> bool {
        self.path.starts_with('/')
    }

    /// The file that the path names, if it is read from the document's folder.
    fn beside_document(&self) -> PathBuf {
        beside(self.document, self.path)
    }
}

/// Why a generator has nothing for a request.
enum NotFound {
    Unknown(SkipReason),
    Missing {
        cause: Cause,
        /// The files that would mend it. A build step may write one of them.
        sources: Vec<PathBuf>,
    },
}

type Lookup = Result<Resource, NotFound>;

impl From<SkipReason> for NotFound {
    fn from(reason: SkipReason) -> Self {
        Self::Unknown(reason)
    }
}

enum Site {
    MdBook(MdBook),
    MkDocs(MkDocs),
    Docusaurus(Docusaurus),
    VitePress(VitePress),
    Hugo(Box<Hugo>),
}

impl Site {
    /// The site whose config is in `folder`, if there is one.
    fn load(
        generator: Generator,
        folder: &Path,
        files: &mut Files,
    ) -> Result<Option<Self>, ConfigError> {
        Ok(match generator {
            Generator::MdBook => MdBook::load(folder, files)?.map(Self::MdBook),
            Generator::MkDocs => MkDocs::load(folder, files)?.map(Self::MkDocs),
            Generator::Docusaurus => Docusaurus::load(folder, files)?.map(Self::Docusaurus),
            Generator::VitePress => VitePress::load(folder, files)?.map(Self::VitePress),
            Generator::Hugo => Hugo::load(folder, files)?.map(Box::new).map(Self::Hugo),
        })
    }

    /// The folders whose documents the site builds.
    fn roots(&self) -> Vec<&Path> {
        match self {
            Self::MdBook(site) => vec![&site.root],
            Self::MkDocs(site) => vec![&site.root],
            Self::Docusaurus(site) => site.roots(),
            Self::VitePress(site) => vec![&site.root],
            Self::Hugo(site) => site.roots(),
        }
    }

    /// The innermost content root that holds `document`.
    fn root_of(&self, document: &Path) -> Option<&Path> {
        let holders = self
            .roots()
            .into_iter()
            .filter(|root| document.starts_with(root));
        holders.max_by_key(|root| root.as_os_str().len())
    }

    fn resolve(&self, request: &SiteLink, files: &mut Files) -> Lookup {
        match self {
            Self::MdBook(site) => site.resolve(request, files),
            Self::MkDocs(site) => site.resolve(request, files),
            Self::Docusaurus(site) => site.resolve(request, files),
            Self::VitePress(site) => site.resolve(request, files),
            Self::Hugo(site) => site.resolve(request, files),
        }
    }

    /// The page as the generator reads it, where that gives other links than GitHub sees.
    fn reread(&self, page: &Page) -> Option<Page> {
        match self {
            Self::MkDocs(site) => site.reread(page),
            Self::Docusaurus(_) => Some(page.with_document(&self.parse(&page.text))),
            Self::Hugo(_) => Some(hugo::reread(page)),
            Self::MdBook(_) | Self::VitePress(_) => None,
        }
    }

    fn parse(&self, text: &str) -> Document {
        let markup = match self {
            Self::Docusaurus(_) => Markup::Mdx,
            _ => Markup::Markdown,
        };
        markup.read(text, &ReadOptions::default())
    }

    /// Rewrites what gives an anchor in the generator's Markdown alone, so that our parser sees it.
    fn to_plain_markdown<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self {
            Self::MdBook(site) if site.has_definition_lists => {
                outline::terms_as_headings(text).into()
            }
            Self::Hugo(site) if site.names_terms() => outline::terms_as_headings(text).into(),
            Self::MkDocs(site) => mkdocs::to_plain_markdown(site, text).into(),
            Self::Docusaurus(_) => docusaurus::to_plain_markdown(text).into(),
            _ => text.into(),
        }
    }

    /// The includes outside code in the text of `file`, in order.
    fn includes(&self, file: &Path, text: &str) -> Vec<SiteInclude> {
        let find = |text: &str| match self {
            Self::MdBook(_) => mdbook::includes(file, text),
            Self::MkDocs(site) => mkdocs::includes(site, text),
            Self::Docusaurus(site) => site.includes(file, text),
            Self::VitePress(site) => site.includes(file, text),
            Self::Hugo(_) => Vec::new(),
        };
        // Most files have none, and need not be parsed to tell code from prose.
        if find(text).is_empty() {
            return Vec::new();
        }
        find(&outline::prose(text, &self.parse(text)))
    }

    fn included_files(&self, file: &Path, text: &str) -> Vec<PathBuf> {
        match self {
            Self::Hugo(site) => site.files_named_by_shortcodes(file, text),
            _ => self
                .includes(file, text)
                .into_iter()
                .map(|include| include.file)
                .collect(),
        }
    }

    /// Whether the generator makes such anchors itself, for footnotes, tabs and lines of code.
    fn may_generate(&self, anchor: &str, has_footnotes: bool) -> bool {
        let prefixes: &[&str] = match self {
            Self::MkDocs(_) => &["__tabbed_", "__codelineno-", "__span-", "fn:", "fnref:"],
            Self::MdBook(_) if has_footnotes => &["footnote-", "fr-"],
            Self::Hugo(_) if has_footnotes => &["fn:", "fnref:"],
            _ => &[],
        };
        prefixes.iter().any(|prefix| anchor.starts_with(prefix))
    }

    /// The anchors of a page whose includes are in place.
    fn anchors(&self, document: &Document, text: &str) -> Anchors {
        let prose = outline::prose(text, document);
        match self {
            Self::MdBook(site) => site.anchors(document, &prose),
            Self::MkDocs(site) => mkdocs::anchors(site, document, &prose),
            Self::Docusaurus(_) => docusaurus::anchors(document, &prose),
            Self::VitePress(site) => site.anchors(document, &prose),
            Self::Hugo(site) => site.anchors(document, text),
        }
    }
}

/// Whether some generator may find other links in this text than GitHub does.
pub(super) fn may_read_differently(text: &str) -> bool {
    let signs = ["{{<", "{{%", "](){", "<Link", "href=", "src={"];
    signs.iter().any(|sign| text.contains(sign)) || text.lines().any(mkdocs::opens_markdown)
}

/// Where `path` leads from the folder of `file`.
fn beside(file: &Path, path: &str) -> PathBuf {
    normalized(&file.with_file_name("").join(path))
}

/// The folder that a setting names, from the folder of the config.
fn folder_setting(folder: &Path, setting: &config::Value, default: &str) -> PathBuf {
    normalized(&folder.join(setting.text().unwrap_or(default)))
}

/// The first of `names` that is in `folder`.
fn first_present(folder: &Path, names: &[&str], files: &mut Files) -> Option<PathBuf> {
    let listing = files.listing(folder);
    let name = names.iter().find(|name| listing.contains(name))?;
    Some(folder.join(name))
}

/// The first of `candidates` that exists. If none does, the error is about the first.
fn first_file(
    candidates: Vec<PathBuf>,
    document: &Path,
    files: &mut Files,
) -> Result<PathBuf, NotFound> {
    if let Some(found) = candidates.iter().find(|path| files.has(path, document)) {
        return Ok(found.clone());
    }
    let cause = candidates
        .first()
        .and_then(|path| files.find(path, document).err());
    Err(NotFound::Missing {
        cause: cause.unwrap_or(Cause::NoTarget),
        sources: candidates,
    })
}

/// Compiles a regular expression that is part of this program.
fn pattern(regex: &str) -> Regex {
    Regex::new(regex).expect("a fixed pattern is valid")
}
