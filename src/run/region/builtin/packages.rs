//! `make/` and `npm/` actions. They read a Makefile or package.json, and run nothing.

use std::io;
use std::path::Path;

use serde_json::Value;

use super::places::under;
use super::{ActionError, Effect, Outcome, Places, dir, non_empty, one_of};
use crate::document::Region;

pub(super) fn make_target(region: &Region, places: &Places) -> Outcome {
    let text = region.text();
    let names: Vec<_> = text.split_whitespace().collect();
    require_targets(&names, &under(places.root, dir(region)), places)
}

pub(super) fn make_command(region: &Region, places: &Places) -> Outcome {
    let text = region.text();
    let names: Vec<_> = text
        .lines()
        .filter_map(|line| unprompted(line).strip_prefix("make "))
        .flat_map(str::split_whitespace)
        .filter(|word| !word.contains('='))
        .collect();
    require_targets(&names, &under(places.beside, dir(region)), places)
}

pub(super) fn npm_install(region: &Region, places: &Places) -> Outcome {
    let text = non_empty(region.text(), "package")?;
    let manifest = manifest(places, dir(region))?;
    let name = manifest["name"].as_str().unwrap_or_default();
    let words: Vec<_> = text.split_whitespace().collect();
    one_of(
        name,
        &words,
        "in the command, but is the name in package.json",
    )
}

pub(super) fn npm_exported_executable(region: &Region, places: &Places) -> Outcome {
    require_key(places, "bin", unprompted(&region.text()))
}

pub(super) fn npm_installed_executable(region: &Region, places: &Places) -> Outcome {
    let name = non_empty(unprompted(&region.text()).to_owned(), "executable")?;
    places.metadata(&under(&places.root.join("node_modules/.bin"), &name))?;
    Ok(Effect::Done)
}

pub(super) fn npm_script_name(region: &Region, places: &Places) -> Outcome {
    require_key(places, "scripts", &region.text())
}

pub(super) fn npm_script_call(region: &Region, places: &Places) -> Outcome {
    match unprompted(&region.text()).strip_prefix("npm run ") {
        Some(name) => require_key(places, "scripts", name),
        None => Err(ActionError::Empty("`npm run` command")),
    }
}

fn unprompted(line: &str) -> &str {
    line.trim().trim_start_matches('$').trim_start()
}

fn require_targets(names: &[&str], directory: &Path, places: &Places) -> Outcome {
    let makefile = places.read_text(&directory.join("Makefile"))?;
    if names.is_empty() {
        return Err(ActionError::Empty("make target"));
    }
    let targets = targets(&makefile);
    for name in names {
        one_of(name, &targets, "a target of the Makefile")?;
    }
    Ok(Effect::Done)
}

fn targets(makefile: &str) -> Vec<&str> {
    let mut targets = Vec::new();
    for line in makefile.lines() {
        let Some((names, rest)) = line.split_once(':') else {
            continue;
        };
        let is_assignment = names.contains('=') || rest.trim_start_matches(':').starts_with('=');
        if !is_assignment && !line.starts_with(['\t', '.', '#']) {
            targets.extend(names.split_whitespace());
        }
    }
    targets
}

/// The package.json in `directory`. It is the project's file, so any part may have any shape.
fn manifest(places: &Places, directory: &str) -> Result<Value, ActionError> {
    let path = under(places.root, directory).join("package.json");
    serde_json::from_str(&places.read_text(&path)?)
        .map_err(|error| places.unreadable(&path, io::Error::other(error)))
}

fn require_key(places: &Places, section: &str, name: &str) -> Outcome {
    let manifest = manifest(places, "")?;
    let keys: Vec<_> = match manifest[section].as_object() {
        Some(object) => object.keys().collect(),
        None => Vec::new(),
    };
    let name = non_empty(name.to_owned(), "name")?;
    one_of(
        &name,
        &keys,
        &format!("a key of `{section}` in package.json"),
    )
}

#[cfg(test)]
mod tests {
    use super::targets;

    #[test]
    fn assignments_recipes_and_comments_are_no_targets() {
        let makefile =
            "A := 1\nB ::= 2\nC = a:b\n.PHONY: x\n# no: y\nbuild test: dep\n\techo a: b\n";
        assert_eq!(targets(makefile), ["build", "test"]);
    }
}
