//! Text-Runner's rules for links and anchors, for the drop-in mode.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use regex::Regex;

use super::files::Files;
use super::github::{self, Capitals};
use super::target::{Target, decoded};
use super::verdict::{Cause, Miss, Ruling, SkipReason};
use crate::document::{Document, Edge, Link};
use crate::os::path::normalized;

const DROPPED_FROM_SLUGS: &str =
    "/?!:[]`.,(){}*\"';+=<>~$|#@&–—。？！，、；：“”【】（）〔〕［］﹃﹄‘’﹁﹂…－～《》〈〉「」";

#[derive(Clone)]
pub(crate) struct TextRunnerRules {
    pub publications: Vec<Publication>,
    /// The file that a link to a folder means, or nothing.
    pub default_file: String,
    pub ignored: Vec<Regex>,
}

/// A folder of the project, and the path under which it is published.
#[derive(Debug, Clone)]
pub(crate) struct Publication {
    pub local_path: String,
    pub public_path: String,
    /// With its dot, or nothing.
    pub public_extension: String,
}

/// Judges local links as Text-Runner does.
pub(super) struct TextRunnerJudge<'a> {
    pub(super) rules: &'a TextRunnerRules,
    pub(super) root: &'a Path,
    /// Those of the run. An anchor must be in one of them.
    pub(super) documents: HashSet<&'a Path>,
    pub(super) files: Files,
}

impl TextRunnerJudge<'_> {
    pub(super) fn judge(&mut self, link: &Link, document: &Path) -> Ruling {
        let destination = link.destination.as_str();
        let is_plain = destination.is_empty() || link.is_image;
        if link.is_expression || !is_plain && self.rules.ignores(destination) {
            return Ruling::Unlisted;
        }
        // Text-Runner looks in a document even for the anchor of `//host/a#b`.
        let names_anchor = !is_plain && destination.contains('#') && !destination.contains("://");
        let result = match Target::parse(destination, link.is_image) {
            _ if link.is_excused => return Ruling::skipped(SkipReason::Excused),
            Target::Web(url) if !names_anchor => return Ruling::NeedsFetch(url),
            Target::OtherScheme if !names_anchor => return Ruling::Unlisted,
            Target::Local(target) if is_plain => {
                github::check_link(link, &target, document, self.root, &mut self.files)
            }
            _ => self.check(destination, document),
        };
        Ruling::Judged(result.map_err(Miss::Dead))
    }

    fn check(&mut self, destination: &str, document: &Path) -> Result<(), Cause> {
        let (file, anchor) = match destination.split_once('#') {
            Some((_, "")) => return Err(Cause::EmptyAnchor),
            Some((file, anchor)) => (file, Some(decoded(anchor))),
            None => (destination, None),
        };
        let path = match file {
            "" => document.to_owned(),
            _ => self.rules.locate(&decoded(file), document, self.root),
        };
        if anchor.is_some() && path.exists() && !self.documents.contains(path.as_path()) {
            return Err(Cause::NotInRun(file.to_owned()));
        }
        github::check(
            &path,
            anchor.as_deref(),
            document,
            Capitals::Kept,
            &mut self.files,
        )
    }
}

impl TextRunnerRules {
    fn ignores(&self, destination: &str) -> bool {
        let matches = |pattern: &Regex| pattern.is_match(destination);
        destination.starts_with("mailto:") || self.ignored.iter().any(matches)
    }

    fn locate(&self, link: &str, document: &Path, root: &Path) -> PathBuf {
        let Some(public_path) = self.public_path(link, document, root) else {
            return github::locate(link.as_ref(), document, root);
        };
        let mut path = self.source_of(&public_path, root);
        let may_be_folder = path.extension().is_none() || public_path.ends_with('/');
        if may_be_folder && !path.is_file() && !self.default_file.is_empty() {
            path.push(&self.default_file);
        }
        path
    }

    /// The link as a path of the published site, unless it leaves the project.
    fn public_path(&self, link: &str, document: &Path, root: &Path) -> Option<String> {
        let folder = Path::new("/").join(document.parent()?.strip_prefix(root).ok()?);
        let publication = self
            .publications
            .iter()
            .filter(|publication| folder.starts_with(&publication.local_path))
            .max_by_key(|publication| publication.local_path.len());
        let public_folder = match publication {
            Some(publication) => Path::new(&publication.public_path)
                .join(folder.strip_prefix(&publication.local_path).ok()?),
            None => folder,
        };
        let inside = normalized(public_folder.join(link).strip_prefix("/").ok()?);
        if inside.starts_with("..") {
            return None;
        }
        let mut path = format!("/{}", inside.display());
        if link.ends_with('/') && path != "/" {
            path.push('/');
        }
        Some(path)
    }

    /// The file or folder that is published at `public_path`.
    fn source_of(&self, public_path: &str, root: &Path) -> PathBuf {
        let rooted = |path: &str| normalized(&root.join(path.trim_start_matches('/')));
        let publication = self
            .publications
            .iter()
            .filter(|publication| public_path.starts_with(&publication.public_path))
            .max_by_key(|publication| publication.public_path.len());
        let Some(publication) = publication else {
            return rooted(public_path);
        };
        let rest = &public_path[publication.public_path.len()..];
        let mut path = rooted(&format!("{}/{rest}", publication.local_path));
        let extension = match path.extension() {
            Some(extension) => format!(".{}", extension.display()),
            None => String::new(),
        };
        let is_page = !public_path.ends_with('/')
            && !rest.is_empty()
            && extension == publication.public_extension;
        if is_page && !(extension.is_empty() && path.is_file()) {
            path.set_extension("md");
        }
        path
    }
}

/// Adds Text-Runner's slugs to GitHub's.
pub(crate) fn add_anchors(document: &mut Document) {
    for (index, node) in document.nodes.iter().enumerate() {
        if node.edge != Edge::Open {
            continue;
        }
        if node.is_heading() {
            let pieces: Vec<&str> = document.nodes[index + 1..]
                .iter()
                .take_while(|inner| !inner.is_heading())
                .map(|inner| inner.content.as_str())
                .collect();
            document.anchors.push(slug(pieces.concat().trim()));
            // Text-Runner drops the spaces beside inline markup.
            let squeezed: String = pieces.iter().map(|piece| piece.trim()).collect();
            document.anchors.push(slug(&squeezed));
        }
        if node.tag == "a"
            && let Some(name) = node.attribute("name")
        {
            document.anchors.push(slug(name));
        }
    }
}

/// Not percent-encoded, because links are decoded before they are compared.
fn slug(text: &str) -> String {
    let mut slug = without_percent_escapes(text)
        .to_ascii_lowercase()
        .replace(' ', "-");
    slug.retain(|character| !DROPPED_FROM_SLUGS.contains(character) && !is_emoji(character));
    slug
}

fn without_percent_escapes(text: &str) -> String {
    let mut parts = text.split('%');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_at_checked(2) {
            Some((digits, after)) if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
                result.push_str(after);
            }
            _ => {
                result.push('%');
                result.push_str(part);
            }
        }
    }
    result
}

fn is_emoji(character: char) -> bool {
    matches!(
        character,
        '\u{2600}'..='\u{27bf}'
            | '\u{2b00}'..='\u{2bff}'
            | '\u{1f000}'..='\u{1faff}'
            | '\u{fe0f}'
            | '\u{200d}'
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_follow_text_runner() {
        assert_eq!(
            ["a_b & c.d", "Über 🎉", "50% of a%20b"].map(slug),
            ["a_b--cd", "Über-", "50%-of-ab"]
        );
    }

    #[test]
    fn public_paths_lead_back_to_their_sources() {
        let rules = TextRunnerRules {
            publications: vec![Publication {
                local_path: "/content/".into(),
                public_path: "/blog/".into(),
                public_extension: ".html".into(),
            }],
            default_file: "index.md".into(),
            ignored: Vec::new(),
        };
        let found = |link| rules.locate(link, "/r/content/a.md".as_ref(), "/r".as_ref());
        assert_eq!(found("/blog/b.html"), Path::new("/r/content/b.md"));
        assert_eq!(found("sub/"), Path::new("/r/content/sub/index.md"));
        assert_eq!(found("../c.png"), Path::new("/r/c.png"));
    }
}
