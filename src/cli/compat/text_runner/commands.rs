//! Text-Runner's commands that run no document.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::config::{self, Arguments};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Item, action_name};
use crate::driver::load::{JAVASCRIPT_DIRECTORY, Project};
use crate::report::{console, style};
use crate::run::{self, Scratch};

pub const USAGE: &str = "\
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

const DEFAULT_CONFIG: &str = r#"{
  // The documents: one glob, file or directory.
  "files": "**/*.md",
  // Regular expressions for paths to leave out.
  "exclude": [],
  // detailed, dot, progress or summary.
  "format": "detailed",
  // The attribute that marks a region.
  "regionMarker": "type",
  // Where regions run, and whether it is emptied first. With systemTmp it is a throwaway directory.
  "workspace": "tmp",
  "emptyWorkspace": true,
  "systemTmp": false,
  // Whether to fetch external links, and to list the checks that were skipped.
  "online": false,
  "showSkipped": false,
  // Regular expressions for links to leave unchecked.
  "ignoreLinkTargets": [],
  // The file that a link to a directory means, such as "index.md".
  "defaultFile": "",
  // Site addresses of the sources, such as {"localPath": "/content", "publicPath": "/", "publicExtension": ""}.
  "publications": []
}
"#;

fn create(path: &Path, text: &str) -> Result<(), Diagnostic> {
    let write = || {
        OpenOptions::new()
            .write(true)
            .create_new(true)
            .open(path)?
            .write_all(text.as_bytes())
    };
    let result = path
        .parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| write());
    result.map_err(|cause| {
        Diagnostic::new(format_args!("cannot create {}: {cause}", path.display()))
    })?;
    console::out(&format!("Created {}\n", style::path(path)));
    Ok(())
}

pub fn setup() -> Result<(), Diagnostic> {
    let backups = (0..).map(|number| format!("{}.{number}.bak", config::FILE_NAME));
    let mut free = backups.filter(|backup| !Path::new(backup).exists());
    if let Some(backup) = free
        .next()
        .filter(|backup| fs::rename(config::FILE_NAME, backup).is_ok())
    {
        console::out(&format!(
            "Moved the old {} to {backup}\n",
            config::FILE_NAME
        ));
    }
    create(config::FILE_NAME.as_ref(), DEFAULT_CONFIG)
}

pub fn scaffold(arguments: &Arguments) -> Result<(), Diagnostic> {
    let name = arguments
        .operand
        .as_deref()
        .filter(|name| !name.contains('/') && !action_name(name).is_empty());
    let name = name.ok_or_else(|| {
        Diagnostic::new("expected `scaffold NAME`, with a name that has no slash")
    })?;
    let (extension, annotation) = if arguments.has("ts") {
        ("ts", ": any")
    } else {
        ("js", "")
    };
    let text = format!(
        "// Runs for each <a type=\"{}\">. Throw to fail, or return action.SKIPPING to skip.\n\
         export default function (action{annotation}) {{\n  action.log(action.region.text())\n}}\n",
        action_name(name)
    );
    create(
        &Path::new(JAVASCRIPT_DIRECTORY).join(format!("{name}.{extension}")),
        &text,
    )
}

fn defined_actions(project: &Project) -> Result<BTreeSet<String>, Diagnostic> {
    let actions = project.actions();
    let mut names: BTreeSet<_> = actions.executables.keys().cloned().collect();
    if actions.javascript_files.is_empty() {
        return Ok(names);
    }
    let node = run::find_node().ok_or_else(|| Diagnostic::new(run::needs_node("`unused`")))?;
    let list = || {
        let scratch = Scratch::new(crate::sandbox::shim::PRIVATE_PREFIX)?;
        fs::write(scratch.0.join("host.mjs"), run::HOST_SCRIPT)?;
        let mut command = Command::new(node);
        let output = command
            .arg(scratch.0.join("host.mjs"))
            .arg("--list")
            .args(&actions.javascript_files)
            .stderr(Stdio::inherit())
            .output()?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(io::Error::other("Node could not load them"))
        }
    };
    let listed = list().map_err(|cause| {
        Diagnostic::new(format_args!("cannot list the custom actions: {cause}"))
    })?;
    names.extend(String::from_utf8_lossy(&listed).lines().map(str::to_owned));
    Ok(names)
}

fn regions(document: &Document) -> impl Iterator<Item = (usize, String)> {
    document.items.iter().filter_map(|item| match item {
        Item::Region(region) => Some((region.tag().line, action_name(&region.written))),
        _ => None,
    })
}

pub fn unused(project: &Project, documents: &[(&Path, Document)]) -> Result<(), Diagnostic> {
    let mut names = defined_actions(project)?;
    documents
        .iter()
        .flat_map(|(_, document)| regions(document))
        .for_each(|(_, name)| _ = names.remove(&name));
    let list: String = names
        .iter()
        .map(|name| format!("- {}\n", style::visible(name)))
        .collect();
    console::out(&if list.is_empty() {
        "Every custom action is used.\n".to_owned()
    } else {
        format!("Unused actions:\n{list}")
    });
    Ok(())
}

pub fn debug(arguments: &Arguments, documents: &[(&Path, Document)]) -> Result<(), Diagnostic> {
    let missing = || {
        Diagnostic::new(format_args!(
            "`debug` needs one of --{}",
            config::DEBUG_SWITCHES.join(", --")
        ))
    };
    let switch = config::DEBUG_SWITCHES
        .into_iter()
        .find(|switch| arguments.has(switch))
        .ok_or_else(missing)?;
    for (path, document) in documents {
        let at = |(line, text): (usize, String)| format!(":{line}: {text}");
        let links = document
            .links
            .iter()
            .filter(|link| link.is_image == (switch == "images"));
        let rows: Vec<_> = match switch {
            "activities" => regions(document).map(at).collect(),
            "ast" => document
                .nodes
                .iter()
                .map(|it| {
                    at((
                        it.line,
                        format!(
                            "{:?} {} {:?} {:?}",
                            it.edge, it.tag, it.attributes, it.content
                        ),
                    ))
                })
                .collect(),
            "link-targets" => document
                .anchors
                .iter()
                .map(|anchor| format!("#{anchor}"))
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            _ => links
                .map(|link| at((link.line, link.destination.clone())))
                .collect(),
        };
        rows.iter().for_each(|row| {
            console::out(&format!("{}{}\n", style::path(path), style::visible(row)))
        });
    }
    Ok(())
}
