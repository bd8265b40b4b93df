//! The includes of the extension `pymdownx.snippets`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::settings::extension;
use crate::document::include::spelling::snippet_argument;
use crate::link::site::config::Value;
use crate::link::site::include::SiteInclude;
use crate::link::site::pattern::pattern;
use crate::link::target::is_template;
use crate::link::url;
use crate::os::path::normalized;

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
            let (path, part) = snippet_argument(argument);
            let is_known = !url::is_web(argument) && !is_template(argument);
            let file = snippet_file(folder, path, snippets).filter(|_| is_known);
            includes.push(SiteInclude {
                range,
                written: path.to_owned(),
                file,
                part,
            });
        }
    }
    includes
}

/// Nothing, if the file is not in the literal ones of `base_path`, and there are others.
fn snippet_file(folder: &Path, path: &str, snippets: &Value) -> Option<PathBuf> {
    let setting = snippets.get("base_path");
    let bases = if setting.is_set() {
        setting.texts()
    } else {
        vec!["."]
    };
    // They start where MkDocs is run, which may be the folder above its config.
    let starts = folder.ancestors().take(2);
    let candidates = Vec::from_iter(starts.flat_map(|start| {
        bases
            .iter()
            .map(move |base| normalized(&start.join(base).join(path)))
    }));
    let is_literal = !setting
        .descendants()
        .iter()
        .any(|value| value.is_computed());
    let found = candidates.iter().find(|file| file.is_file());
    found.or(candidates.first().filter(|_| is_literal)).cloned()
}
