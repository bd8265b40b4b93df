//! The anchors and includes of one Docusaurus page. Pure.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use crate::document::Document;
use crate::document::slug::{Slugger, slug};
use crate::link::files::is_markdown;
use crate::link::site::include::{Excerpt, SiteInclude};
use crate::link::site::outline::{self, AltText, Anchors};
use crate::link::site::pattern::pattern;
use crate::link::verdict::SkipReason;

static COMMENT_ID: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?mR)^([ \t>]*#.*)\{/\* *#([^ *]+) *\*/\}[ \t]*$"));
static MDX_FENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?msR)^```mdx-code-block$(.*?)^```$"));
/// The names that an import binds, and its path.
static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?m)^import ([^;'"]+?) from +['"]([^'"\n]+)['"]"#));
static COMPONENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<([A-Z][0-9A-Za-z_]*)[^<>]*>?"));

pub(super) fn to_plain_markdown(text: &str) -> String {
    let unwrapped = MDX_FENCE.replace_all(text, "$1");
    COMMENT_ID.replace_all(&unwrapped, "$1{#$2}").into_owned()
}

/// For each name that the page imports, the path that it comes from.
fn imports(text: &str) -> HashMap<&str, &str> {
    let mut imports = HashMap::new();
    for import in IMPORT.captures_iter(text) {
        let (_, [names, path]) = import.extract();
        for name in names.split([',', '{', '}', ' ', '\r', '\n']) {
            imports.insert(name, path);
        }
    }
    imports
}

/// Each use of a component that is a Markdown file. `locate` finds the file of an import's path.
pub(super) fn includes(text: &str, locate: impl Fn(&str) -> Option<PathBuf>) -> Vec<SiteInclude> {
    let imports = imports(text);
    let mut includes = Vec::new();
    for component in COMPONENT.captures_iter(text) {
        if let Some(path) = imports.get(&component[1])
            && is_markdown(path.as_ref())
        {
            includes.push(SiteInclude {
                range: component.get_match().range(),
                written: (*path).to_owned(),
                file: locate(path),
                part: Excerpt::Whole,
            });
        }
    }
    includes
}

/// Each import of a Markdown file, whether it is used or not.
pub(super) fn imported(text: &str, locate: impl Fn(&str) -> Option<PathBuf>) -> Vec<SiteInclude> {
    let imports = IMPORT
        .captures_iter(text)
        .filter(|import| is_markdown(import[2].as_ref()));
    imports
        .map(|import| SiteInclude {
            range: import.get_match().range(),
            written: import[2].to_owned(),
            file: locate(&import[2]),
            part: Excerpt::Whole,
        })
        .collect()
}

pub(super) fn anchors(document: &Document, prose: &str) -> Anchors {
    let mut anchors = Anchors::of_html(document);
    let mut slugger = Slugger::default();
    for heading in outline::headings(document, AltText::Dropped, outline::unchanged) {
        let id = match heading
            .braces()
            .and_then(|(_, inner)| inner.strip_prefix('#'))
        {
            Some(id) => id.to_owned(),
            None => slugger.unique(slug(&heading.text)),
        };
        // A title takes a slug, but is shown without it.
        anchors.names.extend((!heading.is_top_level).then_some(id));
    }
    let imports = imports(prose);
    let is_own_script = |path: &&str| path.starts_with('.') || path.starts_with("@site/");
    let mut components = COMPONENT.captures_iter(prose);
    if components.any(|component| imports.get(&component[1]).is_some_and(is_own_script)) {
        anchors.doubt = Some(SkipReason::GeneratedAnchor);
    }
    anchors
}
