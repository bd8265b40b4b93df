//! Keeps what the user's private and ignored files hold out of a recording, which is published.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::reach::Reach;
use super::snapshot::{Node, Tree};
use crate::mock::effects::digest;
use crate::mock::{Fingerprint, Transcript};
use crate::os::project::repository_root;
use crate::sandbox::workdir::Listing;
use crate::secret;

/// In the sandbox's private directory, a file for each content that a recorded call has written.
const RECORDED: &str = "recorded";
/// So many bytes in a row do not agree by chance.
const RUN_BYTES: usize = 8;

pub(super) struct Privacy<'a> {
    reach: &'a Reach<'a>,
    root: &'a Path,
    /// The files that are kept from other people on purpose, each with its content.
    guarded: Vec<(PathBuf, Vec<u8>)>,
    /// What the project does not ignore. Nothing, if that cannot be told.
    public: OnceCell<Option<Listing>>,
}

impl<'a> Privacy<'a> {
    pub(super) fn new(reach: &'a Reach<'a>, root: &'a Path, before: &Tree) -> Self {
        let mut privacy = Self {
            reach,
            root,
            guarded: Vec::new(),
            public: OnceCell::new(),
        };
        for (path, node) in before {
            let is_named = reach.named.iter().any(|(_, real)| real == path);
            let is_suspect = is_owners_only(node) || is_named || is_environment_file(path);
            if let Some(content) = node
                .content
                .as_ref()
                .filter(|_| node.file.is_file() && is_suspect)
                && content.trim_ascii().len() >= RUN_BYTES
                && privacy.is_private(path, node)
            {
                privacy.guarded.push((path.clone(), content.clone()));
            }
        }
        privacy
    }

    pub(super) fn is_private(&self, path: &Path, node: &Node) -> bool {
        let scene = self.reach.scene;
        // `mktemp` makes every file its owner's only.
        let is_temporary = scene
            .tmp
            .iter()
            .chain(&scene.shared_tmp)
            .any(|tmp| path.starts_with(tmp))
            && ![
                Some(&scene.workdir),
                Some(&scene.project),
                scene.users_home.as_ref(),
            ]
            .into_iter()
            .flatten()
            .any(|own| {
                path.starts_with(own) && scene.tmp.as_ref().is_none_or(|tmp| !path.starts_with(tmp))
            });
        let is_hidden =
            || is_owners_only(node) || !self.reach.is_throwaway(path) && !self.is_public(path);
        !is_temporary && node.file.is_file() && is_hidden() && !self.was_recorded(node)
    }

    /// Whether the user keeps a file from others, and does not merely have it outside the project.
    pub(super) fn is_kept_back(&self, path: &Path, node: &Node) -> bool {
        (is_owners_only(node) || path.starts_with(&self.reach.scene.project))
            && self.is_private(path, node)
    }

    fn is_public(&self, path: &Path) -> bool {
        let workdir = Path::new(&self.reach.scene.workdir);
        let lasting = if self.reach.is_throwaway(workdir) {
            Path::new(&self.reach.scene.project)
        } else {
            workdir
        };
        let top = repository_root(lasting).unwrap_or(lasting);
        let Ok(relative) = path.strip_prefix(top) else {
            return false;
        };
        let listing = self.public.get_or_init(|| Listing::of(top).ok());
        listing
            .as_ref()
            .is_some_and(|listing| listing.contains(relative))
    }

    pub(super) fn was_recorded(&self, node: &Node) -> bool {
        let content = node.content.as_ref();
        content.is_some_and(|content| self.root.join(RECORDED).join(digest(content)).exists())
    }

    /// What the recording holds already, a later call may change.
    pub(super) fn note_recorded(&self, content: &Fingerprint) {
        let directory = self.root.join(RECORDED);
        let _ = fs::create_dir_all(&directory)
            .and_then(|()| File::create(directory.join(&content.digest)));
    }

    /// Nothing for a file whose content someone could find by trying.
    pub(super) fn fingerprint(&self, path: &Path, node: &Node) -> Option<Fingerprint> {
        let is_guarded =
            (is_owners_only(node) || is_environment_file(path)) && self.is_private(path, node);
        node.content
            .as_deref()
            .filter(|_| !is_guarded)
            .map(Fingerprint::of)
    }

    /// Fails if a recording must not hold what is left of the file that was at `path`.
    pub(super) fn check_edit(&self, path: &Path, old: &Node) -> io::Result<()> {
        if !self.is_private(path, old) {
            return Ok(());
        }
        Err(io::Error::other(
            "the recording would hold what this ignored or private file held before; \
             remove it first, or record with --workdir temp or copy",
        ))
    }

    /// Fails if `content`, which is written to `path`, was taken from a private file.
    pub(super) fn check_new(&self, content: &[u8], path: &Path) -> io::Result<()> {
        let is_source = |(other, text): &&(PathBuf, Vec<u8>)| {
            let is_named = self.reach.named.iter().any(|(_, real)| real == other);
            other != path
                && (content.contains_str(text.trim_ascii())
                    || is_named && shares_line(text, content))
        };
        match self.guarded.iter().find(is_source) {
            None => Ok(()),
            Some((source, _)) => Err(would_hold(source)),
        }
    }

    /// Adds the secrets of the private files, which the page may have read as well as the call, and
    /// all of each file of which the call's input or output has a line.
    pub(super) fn teach(&self, transcript: &mut Transcript) {
        let input = transcript.input.iter().map(|input| &input.text);
        let streams: Vec<_> = input
            .chain(transcript.output.iter().map(|(_, bytes)| bytes))
            .collect();
        let is_shown = |text: &&Vec<u8>| streams.iter().any(|stream| shares_line(text, stream));
        let mut texts = Vec::new();
        for (path, text) in self.guarded.iter().filter(|(_, text)| text.is_utf8()) {
            texts.extend(Some(text).filter(is_shown).cloned());
            texts.extend(secret::shown_in(text).map(<[u8]>::to_vec));
            if is_environment_file(path) {
                transcript
                    .private_variables
                    .extend(secret::assignments(text));
            }
        }
        transcript.private_texts.extend(texts);
    }
}

pub(super) fn would_hold(source: &Path) -> io::Error {
    io::Error::other(format!(
        "the recording would hold what the ignored or private file {} holds; \
         leave that out, or give the command a made-up one",
        source.file_name().unwrap_or_default().display()
    ))
}

pub(super) fn is_owners_only(node: &Node) -> bool {
    node.file.mode() & 0o044 == 0
}

fn is_environment_file(path: &Path) -> bool {
    path.file_name().is_some_and(secret::is_environment_file)
}

/// Whether a whole line of `old` that is not short is a line of `new`, but for indentation.
fn shares_line(old: &[u8], new: &[u8]) -> bool {
    let lines = old.lines().map(<[u8]>::trim_ascii);
    let lines: HashSet<_> = lines.filter(|line| line.len() >= RUN_BYTES).collect();
    new.contains_str(old.trim_ascii()) || new.lines().any(|line| lines.contains(line.trim_ascii()))
}

/// Whether `new` keeps anything of `old`: a line, or a run of bytes.
pub(super) fn shares_text(old: &[u8], new: &[u8]) -> bool {
    let lines: HashSet<_> = old
        .lines()
        .filter(|line| !line.trim_ascii().is_empty())
        .collect();
    let runs: HashSet<_> = old.chunks_exact(RUN_BYTES).collect();
    new.lines().any(|line| lines.contains(line))
        || new.windows(RUN_BYTES).any(|run| runs.contains(run))
}
