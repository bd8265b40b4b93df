//! The Node process that runs a document's JavaScript actions. The document's shell starts it, so it is sandboxed too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value, json};

use super::{attributes, word};
use crate::document::{Edge, Node, Region, action_name};
use crate::plan::{Plan, Step};
use crate::run::event::Failure;
use crate::run::executor::{Executor, StepOutcome, failure_of};
use crate::sandbox::environment;
use crate::shell::TapId;

pub const HOST_SCRIPT: &str = include_str!("../../../shims/host.mjs");
/// Tells a nested run which Node the guard lets through.
pub const NODE_VARIABLE: &str = "__SHIMDOC_NODE";
const START_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Host {
    pub pid: i32,
    /// A line here says that a request is waiting in its file.
    bell: File,
    replies: TapId,
    /// The document that the host has been sent.
    document: Option<Arc<Vec<Node>>>,
}

pub fn find_node() -> Option<PathBuf> {
    std::env::var_os(NODE_VARIABLE)
        .map(PathBuf::from)
        .or_else(|| environment::find_program("node"))
}

pub fn needs_node(what: &str) -> String {
    format!("{what} needs Node, which is not on PATH; install Node 20 or later")
}

fn host_failure(cause: io::Error) -> Failure {
    Failure::Broken(format!("cannot reach Node: {cause}"))
}

fn node_json(node: &Node) -> Value {
    let edge = match node.edge {
        Edge::Open => "open",
        Edge::Close => "close",
        Edge::Leaf => "leaf",
    };
    json!({
        "edge": edge, "tag": node.tag, "content": node.content, "attributes": attributes(&node.attributes),
        "line": node.line, "isHtml": node.is_html(),
    })
}

impl Executor<'_> {
    /// Node by a path that the guard lets through, without allowing `node` to the document.
    pub fn node(&self) -> Option<PathBuf> {
        let node = find_node()?;
        let Some(shims) = &self.venue.shims else {
            return Some(node);
        };
        shims
            .tool_path("node")
            .and_then(|link| std::os::unix::fs::symlink(node, &link).map(|()| link))
            .ok()
    }

    fn request_file(&self) -> PathBuf {
        self.venue.workspace.private.0.join("request.json")
    }

    fn start_host(&mut self) -> Result<Host, Failure> {
        let node = self
            .node()
            .ok_or_else(|| Failure::Broken(needs_node("this region")))?;
        let script = self.venue.workspace.private.0.join("host.mjs");
        fs::write(&script, HOST_SCRIPT).map_err(host_failure)?;
        let ((bell_path, bell), replies) = (
            self.shell.new_fifo().map_err(host_failure)?,
            self.shell.new_tap().map_err(host_failure)?,
        );
        let words = [&node, &script, &bell_path, &self.request_file()]
            .map(|path| word(path))
            .join(" ");
        let command = format!("( {words} & ) 3>{}", word(&self.shell.tap(replies).path));
        self.own_command(command, START_TIMEOUT)
            .requiring_success()
            .failures
            .into_iter()
            .next()
            .map_or(Ok(()), Err)?;
        let pid = self.await_reply(replies, START_TIMEOUT)?["pid"]
            .as_i64()
            .unwrap_or_default() as i32;
        Ok(Host {
            pid,
            bell,
            replies,
            document: None,
        })
    }

    fn await_reply(&mut self, replies: TapId, timeout: Duration) -> Result<Value, Failure> {
        let has_line = self
            .shell
            .await_tap(replies, timeout, |bytes| bytes.ends_with(b"\n"));
        if !has_line.map_err(|end| failure_of(end, timeout))? {
            let said =
                String::from_utf8_lossy(self.shell.background_output().trim_ascii()).into_owned();
            return Err(Failure::Broken(format!(
                "Node ended before the action did\n{said}"
            )));
        }
        serde_json::from_slice(&std::mem::take(&mut self.shell.tap(replies).received))
            .map_err(|error| host_failure(error.into()))
    }

    /// After a failure here the host is forgotten, and the next request starts another.
    fn ask_host(
        &mut self,
        timeout: Duration,
        request: impl FnOnce(&mut Host) -> Value,
    ) -> Result<Value, Failure> {
        let mut host = self
            .regions
            .host
            .take()
            .map_or_else(|| self.start_host(), Ok)?;
        fs::write(self.request_file(), request(&mut host).to_string())
            .and_then(|()| host.bell.write_all(b"\n"))
            .map_err(host_failure)?;
        let reply = self.await_reply(host.replies, timeout)?;
        self.regions.host = Some(host);
        Ok(reply)
    }

    /// What an action threw after it had ended, if no later region has met it. A host that is gone has nothing to say.
    pub fn late_exception(&mut self) -> Option<Failure> {
        self.regions
            .host
            .as_ref()
            .filter(|_| self.shell.is_alive())?;
        let reply = self
            .ask_host(START_TIMEOUT, |_| json!({"isLast": true}))
            .ok()?;
        reply["error"]
            .as_str()
            .map(|error| Failure::Wrong(error.to_owned()))
    }

    /// The words that `textrun-shell.js` replaces.
    pub fn command_paths(&mut self, timeout: Duration) -> Result<Map<String, Value>, Failure> {
        let Some(file) = &self.suite.conventions.command_paths else {
            return Ok(Map::new());
        };
        let reply = self.ask_host(timeout, |_| json!({"globals": file.to_string_lossy()}))?;
        match reply["error"].as_str() {
            Some(error) => Err(Failure::Broken(format!(
                "cannot load {}: {error}",
                file.display()
            ))),
            None => Ok(reply["globals"].as_object().cloned().unwrap_or_default()),
        }
    }

    pub fn javascript_region(
        &mut self,
        region: &Region,
        step: &Step,
        plan: &Plan,
    ) -> Result<StepOutcome, Failure> {
        let (project, text) = (self.context.project, |path: &Path| {
            Value::from(path.to_string_lossy())
        });
        let actions = project.actions();
        let mut request = json!({
            "name": action_name(&region.written),
            "range": [region.range.start, region.range.end],
            "file": text(plan.absolute_path.strip_prefix(&actions.javascript_root).unwrap_or(&step.file)),
            "root": text(&actions.javascript_root),
            "actionFiles": actions.javascript_files.iter().map(|file| text(file)).collect::<Vec<_>>(),
            "workspace": text(&self.venue.workspace.directory),
            "directory": text(&self.regions.directory),
            "configuration": self.suite.conventions.configuration,
        });
        let suite = self.suite;
        let reply = self.ask_host(step.options.timeout, |host| {
            if host.document.is_none() {
                let anchors = suite.documents.iter().map(|it| {
                    (
                        it.source.path.to_string_lossy().into_owned(),
                        json!(it.anchors),
                    )
                });
                request["anchors"] = anchors.collect::<Map<_, _>>().into();
            }
            if !host
                .document
                .replace(Arc::clone(&region.document))
                .is_some_and(|old| Arc::ptr_eq(&old, &region.document))
            {
                request["nodes"] = region.document.iter().map(node_json).collect();
            }
            request
        });
        let mut attempt = StepOutcome {
            failures: self.inspect(),
            output: self.shell.background_output(),
            is_log: true,
            ..StepOutcome::default()
        };
        let reply = reply
            .map_err(|problem| attempt.failures.push(problem))
            .unwrap_or_default();
        attempt.place = reply["name"].as_str().map(|name| (step.line, name.into()));
        attempt.skipped = (reply["skipped"] == true).then(|| "the action skipped it".to_owned());
        if attempt.failures.is_empty() {
            attempt.failures.extend(
                reply["error"]
                    .as_str()
                    .map(|error| Failure::Wrong(error.to_owned())),
            );
        }
        Ok(attempt)
    }
}
