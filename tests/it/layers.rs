//! The source is as `docs/architecture.md` says.

mod imports;

use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::{Project, REPOSITORY};
use imports::Imports;

/// The modules whose files import from each other in one direction only.
const WITHOUT_CIRCLES: [&str; 5] = ["diagnostic", "os", "expect", "shell", "fuzz"];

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

fn files_in_circles(src: &Path, module: &str) -> Vec<String> {
    Imports::read(src, &files_below(&src.join(module))).in_circles()
}

#[test]
fn shared_types_stand_below_their_users() {
    for module in WITHOUT_CIRCLES {
        let found = files_in_circles(&Path::new(REPOSITORY).join("src"), module);
        assert!(found.is_empty(), "these import in a circle: {found:?}");
    }
}

#[test]
fn a_circle_is_found_through_groups_and_re_exports() {
    let project = Project::new()
        .file("m/mod.rs", "pub use a::A;\npub use b::{B, inner::C};")
        .file("m/a.rs", "use super::{B, leaf};")
        .file("m/b/mod.rs", "fn f() { inner::g() }")
        .file("m/b/inner.rs", "use crate::m::A;")
        .file(
            "m/leaf.rs",
            "// super::A\n#[cfg(test)]\nmod tests { use crate::m::A; }",
        );
    let found = files_in_circles(&project.path(""), "m");
    assert_eq!(found, ["m::a", "m::b", "m::b::inner"]);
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
