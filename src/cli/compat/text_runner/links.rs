//! Text-Runner's rules for links and anchors.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::config::Config;
use crate::document::{Document, Edge, Link};
use crate::driver::load::Project;
use crate::os::path::normalized;
use crate::plan::links::{self, Target};

const DROPPED: &str =
    "/?!:[]`.,(){}*\"';+=<>~$|#@&–—。？！，、；：“”【】（）〔〕［］﹃﹄‘’﹁﹂…－～《》〈〉「」";

/// Not percent-encoded, because links are decoded before they are compared.
fn slug(text: &str) -> String {
    let is_emoji = |it: char| matches!(it, '\u{2600}'..='\u{27bf}' | '\u{2b00}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' | '\u{fe0f}' | '\u{200d}');
    let (first, rest) = text
        .split_once('%')
        .map_or((text, None), |(first, rest)| (first, Some(rest)));
    let unescaped = |part: &str| match part.split_at_checked(2) {
        Some((digits, after)) if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            after.to_owned()
        }
        _ => format!("%{part}"),
    };
    let text = first.to_owned()
        + &rest
            .into_iter()
            .flat_map(|rest| rest.split('%'))
            .map(unescaped)
            .collect::<String>();
    text.to_ascii_lowercase()
        .replace(' ', "-")
        .chars()
        .filter(|it| !DROPPED.contains(*it) && !is_emoji(*it))
        .collect()
}

/// Adds Text-Runner's slugs to GitHub's.
pub fn add_anchors(document: &mut Document) {
    for (index, node) in document
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| node.edge == Edge::Open)
    {
        if node.is_heading() {
            let pieces = || {
                document.nodes[index + 1..]
                    .iter()
                    .take_while(|it| !it.is_heading())
                    .map(|it| it.content.as_str())
            };
            // It drops the spaces beside inline markup.
            document.anchors.extend([
                slug(pieces().collect::<String>().trim()),
                slug(&pieces().map(str::trim).collect::<String>()),
            ]);
        }
        document
            .anchors
            .extend(node.attribute("name").filter(|_| node.tag == "a").map(slug));
    }
}

pub struct Resolver<'a> {
    pub config: &'a Config,
    /// The documents of the run.
    pub documents: HashSet<PathBuf>,
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Resolver<'_> {
    pub fn resolve(&self, link: &Link, document: &Path, project: &Project) -> Target {
        let target = link.destination.as_str();
        if target.is_empty() || link.is_image {
            return links::external(target, true)
                .unwrap_or_else(|| links::resolve(link, document, project));
        }
        if target.starts_with("mailto:")
            || self
                .config
                .ignore_link_targets
                .iter()
                .any(|pattern| pattern.is_match(target))
        {
            return Target::Unchecked;
        }
        let Some((file, anchor)) = target.split_once('#').filter(|_| !target.contains("://"))
        else {
            let local = || Target::Local {
                path: self.locate(&decoded(target), document, &project.root),
                anchor: None,
            };
            return links::external(target, true).unwrap_or_else(local);
        };
        let path = if file.is_empty() {
            document.to_owned()
        } else {
            self.locate(&decoded(file), document, &project.root)
        };
        match () {
            () if anchor.is_empty() => Target::Broken("it names no anchor".to_owned()),
            () if path.exists() && !self.documents.contains(&path) => {
                Target::Broken(format!("{file} is not one of the documents of this run"))
            }
            () => Target::Local {
                path,
                anchor: Some(decoded(anchor)),
            },
        }
    }

    /// The link as a path of the published site, unless it leaves the project.
    fn public_path(&self, link: &str, document: &Path, root: &Path) -> Option<String> {
        let directory = Path::new("/").join(document.parent()?.strip_prefix(root).ok()?);
        let publications = self
            .config
            .publications
            .iter()
            .filter_map(|it| Some((it, directory.strip_prefix(&it.local_path).ok()?)));
        let published = publications
            .max_by_key(|(it, _)| it.local_path.len())
            .map(|(it, rest)| Path::new(&it.public_path).join(rest));
        let base = published.unwrap_or(directory.clone());
        let inside = normalized(base.join(link).strip_prefix("/").ok()?);
        let slash = if link.ends_with('/') && inside != Path::new("") {
            "/"
        } else {
            ""
        };
        (!inside.starts_with("..")).then(|| format!("/{}{slash}", inside.display()))
    }

    fn locate(&self, link: &str, document: &Path, root: &Path) -> PathBuf {
        let Some(public) = self.public_path(link, document, root) else {
            return links::locate(link.as_ref(), document, root);
        };
        let publications = self
            .config
            .publications
            .iter()
            .filter_map(|it| Some((it, public.strip_prefix(&it.public_path)?)));
        let rooted = |path: &str| normalized(&root.join(path.trim_start_matches('/')));
        let mut path = rooted(&public);
        if let Some((publication, rest)) = publications.max_by_key(|(it, _)| it.public_path.len()) {
            path = rooted(&format!("{}/{rest}", publication.local_path));
            let extension = path
                .extension()
                .map(|it| format!(".{}", it.display()))
                .unwrap_or_default();
            let is_page = !public.ends_with('/')
                && !rest.is_empty()
                && extension == publication.public_extension;
            if is_page && !(extension.is_empty() && path.is_file()) {
                path.set_extension("md");
            }
        }
        if (path.extension().is_none() || public.ends_with('/'))
            && !path.is_file()
            && !self.config.default_file.is_empty()
        {
            path.push(&self.config.default_file);
        }
        path
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn slugs_follow_text_runner() {
        assert_eq!(
            ["a_b & c.d", "Über 🎉", "50% of a%20b"].map(super::slug),
            ["a_b--cd", "Über-", "50%-of-ab"]
        );
    }
}
