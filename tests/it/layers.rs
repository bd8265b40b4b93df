//! The source is as `docs/architecture.md` says.

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::REPOSITORY;

fn page() -> String {
    fs::read_to_string(Path::new(REPOSITORY).join("docs/architecture.md")).unwrap()
}

/// The first column of the table of modules.
fn layers() -> Vec<String> {
    let name_in = |row: &str| Some(row.strip_prefix("| `")?.split_once("` |")?.0.to_owned());
    page().lines().filter_map(name_in).collect()
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn files_below(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    let entries = entries(path);
    entries
        .iter()
        .flat_map(|entry| files_below(entry))
        .collect()
}

#[test]
fn the_table_has_every_module() {
    let mut found = Vec::new();
    for path in entries(&Path::new(REPOSITORY).join("src")) {
        if path.is_dir() {
            found.push(path.file_name().unwrap().to_string_lossy().into_owned());
        }
    }
    found.sort();
    let mut listed = layers();
    listed.sort();
    assert_eq!(listed, found);
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let layers = layers();
    for (index, layer) in layers.iter().enumerate() {
        for file in files_below(&Path::new(REPOSITORY).join("src").join(layer)) {
            // Property tests at every level share one seeded runner.
            let text = fs::read_to_string(&file)
                .unwrap()
                .replace("crate::fuzz::seeded", "");
            for below in &layers[index + 1..] {
                let is_imported = text.contains(&format!("crate::{below}"));
                assert!(!is_imported, "{} imports `{below}`", file.display());
            }
        }
    }
}

#[test]
fn the_files_that_the_page_names_exist() {
    let page = page();
    let quoted = page.split('`').skip(1).step_by(2);
    for name in quoted.filter(|text| text.ends_with(".rs") || text.ends_with('/')) {
        let exists = |base: &str| Path::new(REPOSITORY).join(base).join(name).exists();
        assert!(exists("src") || exists("."), "{name}");
    }
}
