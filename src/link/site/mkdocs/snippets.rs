//! The includes of the extension `pymdownx.snippets`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::settings::extension;
use crate::link::site::config::Value;
use crate::link::site::include::{Excerpt, Markers, SiteInclude};
use crate::link::site::pattern::pattern;
use crate::os::path::normalized;

const SECTION: Markers = Markers {
    start: "[start:",
    end: "[end:",
};

/// `--8<-- "path"`, or the bare mark that opens or closes a list of paths.
static SNIPPET: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^-+8<-+(?:[ \t]+["'](.+)["'])?$"#));

/// The includes that `auto_append` adds to every page.
pub(super) fn appendix(config: &Value) -> String {
    let snippets = extension(config, "pymdownx.snippets");
    let paths = snippets
        .map(|snippets| snippets.get("auto_append").texts())
        .unwrap_or_default();
    paths
        .iter()
        .map(|path| format!("\n\n--8<-- \"{path}\"\n"))
        .collect()
}

pub(super) fn includes(config: &Value, folder: &Path, text: &str) -> Vec<SiteInclude> {
    let mut includes = Vec::new();
    let Some(snippets) = extension(config, "pymdownx.snippets").filter(|_| text.contains("8<"))
    else {
        return includes;
    };
    let mut is_in_list = false;
    let mut line_start = 0;
    for line in text.split_inclusive('\n') {
        let written = line.trim();
        let start = line_start + line.len() - line.trim_start().len();
        let range = start..start + written.len();
        line_start += line.len();
        let argument = match SNIPPET.captures(written).map(|snippet| snippet.get(1)) {
            Some(Some(argument)) => argument.as_str(),
            Some(None) => {
                is_in_list = !is_in_list;
                continue;
            }
            None if is_in_list && !written.is_empty() => written,
            None => continue,
        };
        // A semicolon turns an entry off.
        if !argument.starts_with(';') {
            let (path, part) = argument.split_once(':').unwrap_or((argument, ""));
            let file = snippet_file(folder, path, snippets);
            includes.push(SiteInclude {
                range,
                file,
                part: snippet_part(part),
            });
        }
    }
    includes
}

fn snippet_file(folder: &Path, path: &str, snippets: &Value) -> PathBuf {
    let bases = snippets.get("base_path").texts();
    let in_base = |base: &str| normalized(&folder.join(base).join(path));
    let found = bases
        .iter()
        .map(|base| in_base(base))
        .find(|file| file.is_file());
    found.unwrap_or_else(|| in_base(bases.first().unwrap_or(&".")))
}

fn snippet_part(text: &str) -> Excerpt {
    let (first, last) = text.split_once(':').unwrap_or((text, ""));
    Excerpt::lines(first, last).unwrap_or_else(|| Excerpt::region(text, SECTION))
}
