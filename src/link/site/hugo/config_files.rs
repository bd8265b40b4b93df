//! Gathers a Hugo config from the files over which it may be spread.

use std::path::{Path, PathBuf};

use crate::link::files::{Files, read_text};
use crate::link::site::config::{self, Value};
use crate::link::site::routes::SourceFile;
use crate::link::verdict::Cause;

const FORMATS: [&str; 4] = ["toml", "yaml", "yml", "json"];
/// The files of `config/_default` that hold one key each, and that concern links.
const SPLIT_KEYS: [&str; 9] = [
    "cascade",
    "frontmatter",
    "outputFormats",
    "outputs",
    "languages",
    "markup",
    "module",
    "permalinks",
    "taxonomies",
];

/// The main config with the files of `config/_default` over it, if the folder is a Hugo site.
pub(super) fn read_config(folder: &Path, files: &mut Files) -> Result<Option<Value>, Cause> {
    let defaults = folder.join("config/_default");
    let mut main_files = Vec::from_iter(main_file(folder, files));
    if files.listing(folder).contains("config") {
        main_files.extend(main_file(&defaults, files));
    }
    if main_files.is_empty() {
        return Ok(None);
    }
    let mut config = Value::map(Vec::new());
    for path in &main_files {
        config.overlay(config::read(path)?);
    }
    let is_named_for_hugo = main_files
        .iter()
        .any(|path| path.file_stem().is_some_and(|stem| stem == "hugo"));
    if !is_named_for_hugo && !config.has("baseURL") {
        return Ok(None);
    }
    for name in files.listing(&defaults).iter() {
        let file = SourceFile::new(&defaults.join(name), &defaults);
        // `languages.fr.toml` holds what is under `languages.fr`.
        let keys: Vec<&str> = file.stem().split('.').collect();
        if !SPLIT_KEYS
            .iter()
            .any(|key| key.eq_ignore_ascii_case(keys[0]))
            || !FORMATS.iter().any(|format| name.ends_with(format))
        {
            continue;
        }
        let mut value = config::read(&file.path)?;
        if !value.has(keys[0]) {
            for key in keys.iter().rev() {
                value = Value::map(vec![((*key).to_owned(), value)]);
            }
        }
        config.overlay(value);
    }
    Ok(Some(config))
}

fn main_file(folder: &Path, files: &mut Files) -> Option<PathBuf> {
    let listing = files.listing(folder);
    let named = |stem: &str| {
        let names = FORMATS.iter().map(move |format| format!("{stem}.{format}"));
        let paths = names
            .filter(|name| listing.contains(name))
            .map(|name| folder.join(name));
        paths.collect::<Vec<_>>()
    };
    // Many programs have a `config.toml`, and a fault in another's is not ours to report.
    let mentions_base = |path: &PathBuf| {
        read_text(path).is_ok_and(|text| text.to_ascii_lowercase().contains("baseurl"))
    };
    named("hugo")
        .into_iter()
        .next()
        .or_else(|| named("config").into_iter().find(mentions_base))
}
