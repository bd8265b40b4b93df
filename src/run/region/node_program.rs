//! Finds Node, and asks it which actions a project's files define.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use crate::sandbox::find_program;

pub(super) const HOST_SCRIPT: &str = include_str!("../../../shims/host.mjs");
/// Tells a nested run which Node the guard lets through.
pub(super) const NODE_VARIABLE: &str = "__SHIMDOC_NODE";

#[derive(Debug, thiserror::Error)]
pub(crate) enum ListError {
    #[error("{}", needs_node("`unused`"))]
    NoNode,
    #[error("cannot list the custom actions: {0}")]
    Start(#[from] io::Error),
    #[error("cannot list the custom actions: Node could not load them")]
    Load,
}

pub(crate) fn find_node() -> Option<PathBuf> {
    match std::env::var_os(NODE_VARIABLE) {
        Some(path) => Some(path.into()),
        None => find_program("node"),
    }
}

pub(crate) fn needs_node(what: &str) -> String {
    format!("{what} needs Node, which is not on PATH; install Node 20 or later")
}

/// The actions that `files` define. This loads them outside any sandbox.
pub(crate) fn list_javascript_actions(files: &[PathBuf]) -> Result<Vec<String>, ListError> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let node = find_node().ok_or(ListError::NoNode)?;
    let script = tempfile::Builder::new().suffix(".host.mjs").tempfile()?;
    std::fs::write(&script, HOST_SCRIPT)?;
    let mut command = Command::new(node);
    command.arg(script.path()).arg("--list").args(files);
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(ListError::Load);
    }
    Ok(output
        .stdout
        .to_str_lossy()
        .lines()
        .map(str::to_owned)
        .collect())
}
