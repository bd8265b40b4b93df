//! Text-Runner's commands that run no document.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::arguments::{Arguments, DebugTopic};
use super::config::{self, FILE_NAME};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Item, Region, action_name};
use crate::driver::{JAVASCRIPT_DIRECTORY, Project};
use crate::report::{console, style};
use crate::run;

pub(super) const USAGE: &str = "\
Usage: text-runner [COMMAND] [FILE | DIRECTORY | GLOB] [FLAGS]

  run                   Run regions, and check links and images (the default)
  static                Check only links and images
  dynamic               Run only regions
  unused                List the custom actions that no document uses
  setup                 Write a text-runner.jsonc with the defaults
  scaffold NAME [--ts]  Write a new custom action
  debug --activities | --ast | --images | --links | --link-targets
  help, version

  --config=FILE  --exclude=REGEX  --format=detailed|dot|progress|summary  --workspace=DIR
  --[no-]system-tmp  --[no-]empty-workspace  --[no-]online  --[no-]show-skipped
";

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    File::create_new(path)?.write_all(text.as_bytes())
}

fn create(path: &Path, text: &str) -> Result<(), Diagnostic> {
    write_new(path, text).map_err(|cause| {
        Diagnostic::new(format_args!("cannot create {}: {cause}", path.display()))
    })?;
    console::out(&format!("Created {}\n", style::path(path)));
    Ok(())
}

pub(super) fn setup() -> Result<(), Diagnostic> {
    let mut backups = (0..).map(|number| format!("{FILE_NAME}.{number}.bak"));
    if let Some(backup) = backups.find(|backup| !Path::new(backup).exists())
        && fs::rename(FILE_NAME, &backup).is_ok()
    {
        console::out(&format!("Moved the old {FILE_NAME} to {backup}\n"));
    }
    create(Path::new(FILE_NAME), config::DEFAULTS)
}

pub(super) fn scaffold(arguments: &Arguments) -> Result<(), Diagnostic> {
    let name = arguments.operand.as_deref().unwrap_or_default();
    let action = action_name(name);
    if name.contains('/') || action.is_empty() {
        return Err(Diagnostic::new(
            "expected `scaffold NAME`, with a name that has no slash",
        ));
    }
    let extension = if arguments.wants_typescript {
        "ts"
    } else {
        "js"
    };
    let annotation = if arguments.wants_typescript {
        ": any"
    } else {
        ""
    };
    let text = format!(
        "// Runs for each <a type=\"{action}\">. Throw to fail, or return action.SKIPPING to skip.\n\
         export default function (action{annotation}) {{\n  action.log(action.region.text())\n}}\n"
    );
    create(
        &Path::new(JAVASCRIPT_DIRECTORY).join(format!("{name}.{extension}")),
        &text,
    )
}

fn defined_actions(project: &Project) -> Result<BTreeSet<String>, Diagnostic> {
    let actions = project.actions();
    let catalog = &actions.catalog;
    let files = catalog
        .executables
        .keys()
        .chain(catalog.not_executable.keys());
    let mut names: BTreeSet<_> = files.cloned().collect();
    if !actions.javascript_files.is_empty() {
        names.extend(
            run::list_javascript_actions(&actions.javascript_files).map_err(Diagnostic::new)?,
        );
    }
    Ok(names)
}

fn regions(document: &Document) -> impl Iterator<Item = &Region> {
    document.items.iter().filter_map(|item| match item {
        Item::Region(region) => Some(region),
        _ => None,
    })
}

pub(super) fn unused(project: &Project, documents: &[(&Path, Document)]) -> Result<(), Diagnostic> {
    let mut names = defined_actions(project)?;
    for region in documents.iter().flat_map(|(_, document)| regions(document)) {
        names.remove(&action_name(&region.written));
    }
    if names.is_empty() {
        console::out("Every custom action is used.\n");
        return Ok(());
    }
    console::out("Unused actions:\n");
    for name in names {
        console::out(&format!("- {}\n", style::visible(name)));
    }
    Ok(())
}

pub(super) fn debug(
    arguments: &Arguments,
    documents: &[(&Path, Document)],
) -> Result<(), Diagnostic> {
    let Some(&topic) = arguments.debug_topics.iter().min() else {
        return Err(Diagnostic::new(format_args!(
            "`debug` needs one of {}",
            DebugTopic::FLAGS
        )));
    };
    for (path, document) in documents {
        for row in debug_rows(document, topic) {
            console::out(&format!("{}{}\n", style::path(path), style::visible(row)));
        }
    }
    Ok(())
}

/// Each follows the document's path.
fn debug_rows(document: &Document, topic: DebugTopic) -> Vec<String> {
    let mut rows = Vec::new();
    match topic {
        DebugTopic::Activities => {
            for region in regions(document) {
                rows.push(format!(
                    ":{}: {}",
                    region.tag().line,
                    action_name(&region.written)
                ));
            }
        }
        DebugTopic::Ast => {
            for node in document.nodes.iter() {
                let details = format!("{:?} {:?}", node.attributes, node.content);
                rows.push(format!(
                    ":{}: {:?} {} {details}",
                    node.line, node.edge, node.tag
                ));
            }
        }
        DebugTopic::Images | DebugTopic::Links => {
            let wants_images = topic == DebugTopic::Images;
            for link in document
                .links
                .iter()
                .filter(|link| link.is_image == wants_images)
            {
                rows.push(format!(":{}: {}", link.line, link.destination));
            }
        }
        DebugTopic::LinkTargets => {
            for anchor in BTreeSet::from_iter(&document.anchors) {
                rows.push(format!("#{anchor}"));
            }
        }
    }
    rows
}
