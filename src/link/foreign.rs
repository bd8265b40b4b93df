//! Generators that are recognised by their configs, and not modelled.
//!
//! Their documents are judged as on GitHub. What is dead there is skipped if the generator could
//! make something of it, and a link to a file that is nowhere still fails.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use super::files::{Files, is_markdown, read_text};
use super::github::{is_readme, locate};
use super::target::LocalTarget;
use super::verdict::{Cause, Miss, SkipReason};
use crate::os::project::walker;

/// A generator, its config's name, and a word in that file if other programs use the name too. A
/// name that ends in a dot stands for any extension. The first row that fits counts.
const GENERATORS: &[(&str, &str, &str)] = &[
    ("Jupyter Book", "_toc.yml", ""),
    ("Hexo", "_config.yml", "hexo"),
    ("Jekyll", "_config.yml", ""),
    ("Jekyll", "_config.yaml", ""),
    ("Jekyll", "_config.toml", ""),
    ("Jekyll", "Gemfile", "jekyll"),
    ("Jekyll", "Gemfile", "github-pages"),
    ("Sphinx", "conf.py", ""),
    ("MyST", "myst.yml", ""),
    ("Astro", "astro.config.", ""),
    ("Zola", "zola.toml", ""),
    ("Zola", "config.toml", "base_url"),
    ("Eleventy", ".eleventy.", ""),
    ("Eleventy", "eleventy.config.", ""),
    ("Next", "next.config.", ""),
    ("Nuxt", "nuxt.config.", ""),
    ("Gatsby", "gatsby-config.", ""),
    ("SvelteKit", "svelte.config.", ""),
    ("VuePress", ".vuepress", ""),
    ("Rspress", "rspress.config.", ""),
    ("Docsify", "index.html", "$docsify"),
    ("Mintlify", "mint.json", ""),
    ("Mintlify", "docs.json", "navigation"),
    ("GitBook", ".gitbook.yaml", ""),
    ("GitBook", "book.json", ""),
    ("Quarto", "_quarto.yml", ""),
    ("Pelican", "pelicanconf.py", ""),
    ("Zensical", "zensical.toml", ""),
    ("DocFX", "docfx.json", ""),
    ("Documenter", "make.jl", "Documenter"),
    ("Middleman", "config.rb", "activate"),
    ("Lume", "_config.ts", "lume"),
    ("Retype", "retype.", ""),
    // Its blog, pages and translations, which are in no content root.
    ("Docusaurus", "docusaurus.config.", ""),
];
/// The folders that a config in a folder beside them may build.
const CONTENT_FOLDERS: [&str; 5] = ["docs", "doc", "documentation", "content", "pages"];
/// What a build makes from other files, or from none.
const BUILT_EXTENSIONS: [&str; 7] = ["html", "htm", "xml", "rss", "atom", "css", "webmanifest"];
const BUILT_FILES: [&str; 4] = ["robots.txt", "llms.txt", "llms-full.txt", "feed.json"];

pub(super) struct ForeignSite {
    generator: &'static str,
    /// That of its config.
    folder: PathBuf,
    by_name: OnceCell<HashMap<OsString, Vec<PathBuf>>>,
}

/// Each folder is searched at most once.
pub(super) struct ForeignSites {
    are_sought: bool,
    /// By the folder of the config.
    by_folder: HashMap<PathBuf, Option<Rc<ForeignSite>>>,
    /// By the folder of the document.
    holders: HashMap<PathBuf, Option<Rc<ForeignSite>>>,
}

impl ForeignSites {
    pub(super) fn new(are_sought: bool) -> Self {
        Self {
            are_sought,
            by_folder: HashMap::new(),
            holders: HashMap::new(),
        }
    }

    /// The site of the nearest config above `document`, or beside a folder of content above it.
    pub(super) fn find(
        &mut self,
        document: &Path,
        project: &Path,
        files: &mut Files,
    ) -> Option<Rc<ForeignSite>> {
        let own_folder = document.parent().filter(|_| self.are_sought)?;
        if let Some(found) = self.holders.get(own_folder) {
            return found.clone();
        }
        let found = self.search(&files.folders_above(document, project), files);
        self.holders.insert(own_folder.to_owned(), found.clone());
        found
    }

    fn search(&mut self, folders: &[&Path], files: &mut Files) -> Option<Rc<ForeignSite>> {
        for (index, folder) in folders.iter().enumerate() {
            if folder.ends_with(".github") {
                return None;
            }
            if let Some(site) = self.in_folder(folder, files) {
                return Some(site);
            }
            let is_content = CONTENT_FOLDERS.iter().any(|name| folder.ends_with(name));
            if let Some(parent) = folders.get(index + 1).filter(|_| is_content)
                && self.in_folder(parent, files).is_none()
            {
                let names = files.listing(parent);
                let beside = names
                    .iter()
                    .find_map(|name| self.in_folder(&parent.join(name), files));
                if beside.is_some() {
                    return beside;
                }
            }
        }
        None
    }

    fn in_folder(&mut self, folder: &Path, files: &mut Files) -> Option<Rc<ForeignSite>> {
        let site = self.by_folder.entry(folder.to_owned()).or_insert_with(|| {
            let names = files.listing(folder);
            let (generator, ..) = GENERATORS.iter().find(|(_, name, word)| {
                let is_there = names.contains(name)
                    || name.ends_with('.') && names.starting_with(name).is_some();
                let has_word =
                    || read_text(&folder.join(name)).is_ok_and(|text| text.contains(word));
                is_there && (word.is_empty() || has_word())
            })?;
            Some(Rc::new(ForeignSite {
                generator,
                folder: folder.to_owned(),
                by_name: OnceCell::new(),
            }))
        });
        site.clone()
    }
}

impl ForeignSite {
    /// Their Markdown is not CommonMark.
    pub(super) fn takes_spaces(&self) -> bool {
        ["Jekyll", "Pelican", "Zensical", "Quarto", "Middleman"].contains(&self.generator)
    }

    /// Why the site may differ from GitHub, whose answer is `on_github`.
    pub(super) fn doubt(
        &self,
        on_github: &Result<(), Miss>,
        target: &LocalTarget,
        document: &Path,
        files: &mut Files,
    ) -> Option<SkipReason> {
        match on_github {
            Ok(()) if self.is_folder_by_chance(target, document) => {
                Some(SkipReason::Route(self.generator))
            }
            Err(Miss::Dead(cause)) => self.excuse(cause, target, document, files),
            _ => None,
        }
    }

    /// A folder on the disk does not show that a route has a page. The files beside the config,
    /// and a README, are mostly read on GitHub.
    fn is_folder_by_chance(&self, target: &LocalTarget, document: &Path) -> bool {
        if !reads_as_route(&target.path) || is_readme(document) {
            return false;
        }
        target.path.has_root()
            || document.parent() != Some(&self.folder)
                && locate(&target.path, document, &self.folder).is_dir()
    }

    /// Why a link that is dead on GitHub for `cause` may work on the site.
    fn excuse(
        &self,
        cause: &Cause,
        target: &LocalTarget,
        document: &Path,
        files: &mut Files,
    ) -> Option<SkipReason> {
        let may_work = match cause {
            Cause::Ignored(_) => return Some(SkipReason::GitIgnored),
            Cause::NoAnchor { path, anchor, .. } => {
                self.may_have_anchor(path, anchor, target, files)
            }
            Cause::NoReadme(_) | Cause::EmptyFolder(_) | Cause::Behind { .. } => true,
            Cause::NoFile { .. } | Cause::LetterCase { .. } | Cause::LeavesRepository => {
                let beside = locate(&target.path, document, &self.folder);
                if !reads_as_route(&target.path) && files.may_be_written(&[beside], document) {
                    return Some(SkipReason::GitIgnored);
                }
                reads_as_route(&target.path) || self.may_serve(&target.path)
            }
            _ => false,
        };
        may_work.then_some(SkipReason::Route(self.generator))
    }

    /// Whether the site has a file of that name, which it may serve from another folder.
    fn may_serve(&self, written: &Path) -> bool {
        let is_rooted = written.has_root() || written.starts_with("@") || written.starts_with("~");
        // No generator looks for a relative `page.md` anywhere but beside its document.
        if is_markdown(written) && !is_rooted && self.generator != "Docsify" {
            return false;
        }
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name: HashMap<OsString, Vec<PathBuf>> = HashMap::new();
            let mut walker = walker(&self.folder);
            walker.hidden(false).filter_entry(|entry| {
                entry.file_name() != ".git" && entry.file_name() != "node_modules"
            });
            for entry in walker.build().flatten() {
                by_name
                    .entry(entry.file_name().to_owned())
                    .or_default()
                    .push(entry.into_path());
            }
            by_name
        });
        // The first folder may be the site's base, or an alias.
        let names = Vec::from_iter(
            written
                .components()
                .filter(|part| matches!(part, Component::Normal(_))),
        );
        let tail = PathBuf::from_iter(&names[usize::from(is_rooted && names.len() > 1)..]);
        let namesakes = written.file_name().and_then(|name| by_name.get(name));
        // The names above the site's folder are those of this disk alone.
        let above = self.folder.parent().unwrap_or(&self.folder);
        let mut namesakes = namesakes.into_iter().flatten();
        namesakes.any(|path| {
            path.strip_prefix(above)
                .is_ok_and(|path| path.ends_with(&tail))
        })
    }

    fn may_have_anchor(
        &self,
        page: &Path,
        anchor: &str,
        target: &LocalTarget,
        files: &mut Files,
    ) -> bool {
        // To these, `#name` is a label anywhere in the project.
        let has_labels = ["Sphinx", "Jupyter Book", "MyST"].contains(&self.generator);
        if has_labels && target.path.as_os_str().is_empty() || reads_as_route(&target.path) {
            return true;
        }
        // Slugs differ in their punctuation, and in the numbers that they drop or add.
        let letters = |name: &str| {
            name.to_lowercase()
                .replace(|next: char| !next.is_alphabetic(), "")
        };
        let wanted = letters(anchor);
        let has_alike = files
            .anchors(page)
            .is_ok_and(|all| all.iter().any(|name| letters(name) == wanted));
        let text = read_text(page).unwrap_or_default();
        let names_it = text.match_indices(anchor).any(|(at, _)| {
            let before = text[..at].trim_end_matches(['#', ' ', '"', '\'']);
            before.ends_with(['{', ':']) && !before.ends_with("]:")
                || text[at + anchor.len()..].starts_with(")=")
        });
        let has_more = ["{%", "{{", "\nimport ", "```{"]
            .iter()
            .any(|sign| text.contains(sign));
        has_alike || names_it || has_more || anchor.starts_with("fn") || anchor == "_top"
    }
}

/// `LICENSE` and `a.png` are files, and `a`, `a.b/`, `v1.2` and `a.html` routes.
fn reads_as_route(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let is_capitals = name.len() > 5 && name.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_file = extension.len() <= 8
        && extension.contains(char::is_alphabetic)
        && extension.chars().all(char::is_alphanumeric)
        && !BUILT_EXTENSIONS.contains(&&*extension)
        && !BUILT_FILES.contains(&&*name);
    let written = path.as_os_str().as_encoded_bytes();
    written.ends_with(b"/") || !(written.is_empty() || is_file || is_capitals && path.is_relative())
}
