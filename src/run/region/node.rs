//! The Node process that runs a case's JavaScript actions.
//!
//! The case's shell starts it, so it is sandboxed too. `shims/host.mjs` is the other end of the
//! protocol: a request is a JSON file, announced by a line on a FIFO, and a reply is a line of
//! JSON.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::custom::Attributes;
use super::node_program::{HOST_SCRIPT, NODE_VARIABLE, find_node};
use super::{ActionError, SKIPPED_BY_ACTION, Turn, builtin};
use crate::document::{self, Edge, action_name};
use crate::plan::{Action, Case};
use crate::run::executor::{Executor, path_word};
use crate::run::failure::Failure;
use crate::run::outcome::{Place, StepOutcome};
use crate::shell::CaptureId;

const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Request<'a> {
    Perform(Box<Perform<'a>>),
    /// Asks for the `globals` that this file exports.
    Globals {
        globals: Cow<'a, str>,
    },
    /// Asks for an exception that came after its action had ended.
    End {
        is_last: bool,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Perform<'a> {
    name: String,
    /// The region's nodes among the document's.
    range: [usize; 2],
    file: Cow<'a, str>,
    root: Cow<'a, str>,
    action_files: Vec<Cow<'a, str>>,
    workspace: String,
    directory: Cow<'a, str>,
    configuration: &'a serde_json::Map<String, serde_json::Value>,
    /// Sent once for each document.
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<Vec<RawNode<'a>>>,
    /// Sent once.
    #[serde(skip_serializing_if = "Option::is_none")]
    anchors: Option<BTreeMap<Cow<'a, str>, &'a [String]>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RawNode<'a> {
    edge: &'static str,
    tag: &'a str,
    content: &'a str,
    attributes: Attributes<'a>,
    line: usize,
    is_html: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    pid: i32,
    error: Option<String>,
    skipped: bool,
    /// What the action called itself.
    name: Option<String>,
    globals: BTreeMap<String, String>,
}

/// Where a project keeps its JavaScript actions.
#[derive(Debug, Clone, Default)]
pub(crate) struct JavaScriptFiles {
    /// The directory that holds `text-runner/` and `package.json`.
    pub root: PathBuf,
    pub actions: Vec<PathBuf>,
}

/// What an action is told besides its region.
pub(super) struct Scene<'a> {
    pub(super) case: &'a Case,
    pub(super) files: &'a JavaScriptFiles,
    pub(super) directory: &'a Path,
}

/// Node is started at the first request, and again after one that it did not survive.
#[derive(Default)]
pub(super) struct Node {
    host: Option<Host>,
}

struct Host {
    pid: i32,
    request_file: PathBuf,
    /// A line here says that a request is waiting in its file.
    bell: File,
    replies: CaptureId,
    /// The document that the host has been sent.
    document: Option<Arc<Vec<document::Node>>>,
}

pub(crate) fn uses_node(action: &Action) -> bool {
    match action {
        Action::Builtin(name) => builtin::is_javascript(name),
        Action::JavaScript => true,
        Action::Executable(_) => false,
    }
}

/// The shell word that hands our Node on to a nested run, or nothing.
pub(super) fn assignment(executor: &Executor) -> String {
    match permitted_node(executor) {
        Some(node) => format!("{NODE_VARIABLE}={}", path_word(&node)),
        None => String::new(),
    }
}

/// Node by a path that the guard lets through, without allowing `node` to the document.
fn permitted_node(executor: &Executor) -> Option<PathBuf> {
    executor.own_tool("node", find_node()?).ok()
}

impl Node {
    pub(super) fn pid(&self) -> Option<i32> {
        self.host.as_ref().map(|host| host.pid)
    }

    pub(super) fn perform(
        &mut self,
        turn: Turn,
        scene: &Scene,
        executor: &mut Executor,
    ) -> StepOutcome {
        let known = self.host.as_ref().and_then(|host| host.document.as_ref());
        let request = Perform::new(turn, scene, executor.sandbox().directory(), known);
        let request = Request::Perform(Box::new(request));
        let reply = self.ask(&request, turn.step.options.timeout, executor);
        if let Some(host) = &mut self.host {
            host.document = Some(Arc::clone(&turn.task.region.document));
        }

        let mut outcome = StepOutcome::of(executor.check());
        outcome.output = executor.shell().background_output();
        outcome.is_log = true;
        let reply = match reply {
            Ok(reply) => reply,
            Err(failure) => {
                outcome.failures.push(failure);
                return outcome;
            }
        };
        outcome.place = reply.name.map(|name| Place {
            line: turn.step.line,
            included: None,
            label: name.into(),
        });
        if reply.skipped {
            outcome.skipped = Some(SKIPPED_BY_ACTION.to_owned());
        }
        // After a violation, an exception is only its echo.
        if let Some(error) = reply.error
            && outcome.failures.is_empty()
        {
            outcome.failures.push(ActionError::Reported(error).into());
        }
        outcome
    }

    /// A host that is gone has nothing to say.
    pub(super) fn late_exception(&mut self, executor: &mut Executor) -> Option<Failure> {
        if self.host.is_none() || !executor.shell().is_alive() {
            return None;
        }
        let reply = self
            .ask(&Request::End { is_last: true }, START_TIMEOUT, executor)
            .ok()?;
        Some(ActionError::Reported(reply.error?).into())
    }

    /// The first words of commands that `file` replaces.
    pub(super) fn command_paths(
        &mut self,
        file: &Path,
        timeout: Duration,
        executor: &mut Executor,
    ) -> Result<BTreeMap<String, String>, Failure> {
        let request = Request::Globals {
            globals: file.to_string_lossy(),
        };
        let reply = self.ask(&request, timeout, executor)?;
        match reply.error {
            Some(cause) => Err(ActionError::Load {
                file: file.to_owned(),
                cause,
            }
            .into()),
            None => Ok(reply.globals),
        }
    }

    fn ask(
        &mut self,
        request: &Request,
        timeout: Duration,
        executor: &mut Executor,
    ) -> Result<Reply, Failure> {
        let mut host = match self.host.take() {
            Some(host) => host,
            None => Host::start(executor)?,
        };
        host.send(request).map_err(ActionError::Node)?;
        let reply = host.await_reply(timeout, executor)?;
        self.host = Some(host);
        Ok(reply)
    }
}

impl Host {
    fn start(executor: &mut Executor) -> Result<Self, Failure> {
        let node = permitted_node(executor).ok_or(ActionError::NoNode)?;
        let private = executor.sandbox().private_directory();
        let script = private.join("host.mjs");
        let request_file = private.join("request.json");
        fs::write(&script, HOST_SCRIPT).map_err(ActionError::Node)?;
        let (bell_path, bell) = executor.shell().new_fifo().map_err(ActionError::Node)?;
        let replies = executor.shell().new_capture().map_err(ActionError::Node)?;

        let words = [&node, &script, &bell_path, &request_file].map(|path| path_word(path));
        let reply_path = path_word(&executor.shell().capture(replies).path);
        let command = format!("( {} & ) 3>{reply_path}", words.join(" "));
        let started = executor
            .run_own(&command, START_TIMEOUT)
            .requiring_status(0);
        if let Some(failure) = started.failures.into_iter().next() {
            return Err(failure);
        }
        let mut host = Self {
            pid: 0,
            request_file,
            bell,
            replies,
            document: None,
        };
        host.pid = host.await_reply(START_TIMEOUT, executor)?.pid;
        Ok(host)
    }

    fn send(&mut self, request: &Request) -> io::Result<()> {
        fs::write(&self.request_file, serde_json::to_vec(request)?)?;
        self.bell.write_all(b"\n")
    }

    fn await_reply(&self, timeout: Duration, executor: &mut Executor) -> Result<Reply, Failure> {
        let shell = executor.shell();
        let has_line = shell
            .await_capture(self.replies, timeout, |bytes| bytes.ends_with(b"\n"))
            .map_err(|end| Failure::of_end(end, timeout))?;
        if !has_line {
            let output = shell
                .background_output()
                .trim_ascii()
                .to_str_lossy()
                .into_owned();
            return Err(ActionError::NodeEnded { output }.into());
        }
        let line = std::mem::take(&mut shell.capture(self.replies).received);
        serde_json::from_slice(&line).map_err(|error| ActionError::Node(error.into()).into())
    }
}

impl<'a> Perform<'a> {
    /// `known` is the document that the host has already.
    fn new(
        turn: Turn<'a>,
        scene: &Scene<'a>,
        workspace: &Path,
        known: Option<&Arc<Vec<document::Node>>>,
    ) -> Self {
        let region = &turn.task.region;
        let root = &scene.files.root;
        let file = turn
            .part
            .absolute_path
            .strip_prefix(root)
            .unwrap_or(&turn.step.file);
        let mut request = Self {
            name: action_name(&region.written),
            range: [region.range.start, region.range.end],
            file: file.to_string_lossy(),
            root: root.to_string_lossy(),
            action_files: scene
                .files
                .actions
                .iter()
                .map(|file| file.to_string_lossy())
                .collect(),
            workspace: workspace.to_string_lossy().into_owned(),
            directory: scene.directory.to_string_lossy(),
            configuration: &scene.case.conventions.configuration,
            nodes: None,
            anchors: None,
        };
        if !known.is_some_and(|known| Arc::ptr_eq(known, &region.document)) {
            request.nodes = Some(region.document.iter().map(RawNode::new).collect());
        }
        if known.is_none() {
            let parts = scene.case.parts.iter();
            let anchors = parts.map(|part| (part.source.path.to_string_lossy(), &part.anchors[..]));
            request.anchors = Some(anchors.collect());
        }
        request
    }
}

impl<'a> RawNode<'a> {
    fn new(node: &'a document::Node) -> Self {
        Self {
            edge: match node.edge {
                Edge::Open => "open",
                Edge::Close => "close",
                Edge::Leaf => "leaf",
            },
            tag: &node.tag,
            content: &node.content,
            attributes: Attributes(&node.attributes),
            line: node.line,
            is_html: node.is_html(),
        }
    }
}
