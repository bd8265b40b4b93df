//! `make/` and `npm/` actions. They read a Makefile or package.json, and run nothing.

use std::io;
use std::path::Path;

use serde_json::Value;

use super::{ActionError, Effect, Outcome, Places, non_empty, one_of, under};
use crate::document::Region;

fn unprompted(line: &str) -> &str {
    line.trim().trim_start_matches('$').trim_start()
}

fn targets(region: &Region, places: &Places, base: &Path) -> Result<Vec<String>, ActionError> {
    let text = places
        .read_text(&under(base, region.attribute("dir").unwrap_or_default()).join("Makefile"))?;
    let rules = text
        .lines()
        .filter(|line| !line.starts_with(['\t', '.', '#']))
        .filter_map(|line| line.split_once(':'));
    let rules = rules.filter(|(names, rest)| {
        !names.contains('=') && !rest.trim_start_matches(':').starts_with('=')
    });
    Ok(rules
        .flat_map(|(names, _)| names.split_whitespace())
        .map(str::to_owned)
        .collect())
}

fn all_targets<'a>(names: impl IntoIterator<Item = &'a str>, targets: &[String]) -> Outcome {
    let mut outcome = Err(ActionError::Empty("make target"));
    for name in names {
        outcome = Ok(one_of(name, targets, "a target of the Makefile")?);
    }
    outcome
}

pub fn make_target(region: &Region, places: &Places) -> Outcome {
    all_targets(
        region.text().split_whitespace(),
        &targets(region, places, places.root)?,
    )
}

pub fn make_command(region: &Region, places: &Places) -> Outcome {
    let text = region.text();
    let calls = text
        .lines()
        .filter_map(|line| unprompted(line).strip_prefix("make "));
    let names = calls
        .flat_map(str::split_whitespace)
        .filter(|word| !word.contains('='));
    all_targets(names, &targets(region, places, places.beside)?)
}

fn manifest(places: &Places, directory: &str) -> Result<Value, ActionError> {
    let path = under(places.root, directory).join("package.json");
    let unreadable = |error| ActionError::Read {
        path: places.shown(&path),
        cause: io::Error::other(error),
    };
    serde_json::from_str(&places.read_text(&path)?).map_err(unreadable)
}

fn key_of(places: &Places, section: &str, name: &str) -> Outcome {
    let manifest = manifest(places, "")?;
    let keys: Vec<_> = manifest[section]
        .as_object()
        .into_iter()
        .flat_map(|object| object.keys())
        .collect();
    one_of(
        &non_empty(name.to_owned(), "name")?,
        &keys,
        &format!("a key of `{section}` in package.json"),
    )
}

pub fn npm_install(region: &Region, places: &Places) -> Outcome {
    let text = non_empty(region.text(), "package")?;
    let manifest = manifest(places, region.attribute("dir").unwrap_or_default())?;
    let words: Vec<_> = text.split_whitespace().collect();
    one_of(
        manifest["name"].as_str().unwrap_or_default(),
        &words,
        "in the command, but is the name in package.json",
    )
}

pub fn npm_exported_executable(region: &Region, places: &Places) -> Outcome {
    key_of(places, "bin", unprompted(&region.text()))
}

pub fn npm_installed_executable(region: &Region, places: &Places) -> Outcome {
    let name = non_empty(unprompted(&region.text()).to_owned(), "executable")?;
    places
        .metadata(&under(&places.root.join("node_modules/.bin"), &name))
        .map(|_| Effect::Done)
}

pub fn npm_script_name(region: &Region, places: &Places) -> Outcome {
    key_of(places, "scripts", &region.text())
}

pub fn npm_script_call(region: &Region, places: &Places) -> Outcome {
    let text = region.text();
    key_of(
        places,
        "scripts",
        unprompted(&text)
            .strip_prefix("npm run ")
            .ok_or(ActionError::Empty("`npm run` command"))?,
    )
}
