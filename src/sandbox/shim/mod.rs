//! The scripts in front of PATH, and the private directory that they live in.
//!
//! | In the private directory | What it is |
//! |---|---|
//! | `mocks/`, `stubs` | The first two entries of PATH. `stubs` is a link into the `store` |
//! | `path-N` | Links to `mirrors`, which hide absent commands |
//! | `tools/` | Programs that the runner starts itself: the scripts of mocks, and Node |
//! | `shimdoc` | A link to this binary, whose `entry` the scripts call |
//! | `policy`, `place`, the `log` | What may run, the block to name in a refusal, and the calls |

pub(super) mod caller;
pub(crate) mod entry;
mod inventory;
pub(crate) mod log;
mod mirrors;
pub(super) mod prelude;
pub(super) mod store;
pub(super) mod stubs;
mod tee;

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(super) use mirrors::Mirrors;
pub(super) use stubs::Stubs;

use crate::os::temp::PRIVATE_PREFIX;
use crate::syntax::words::single_quoted;
use inventory::Inventory;
use store::Store;

pub(super) const MOCKS: &str = "mocks";
pub(super) const STUBS: &str = "stubs";
pub(super) const BINARY: &str = "shimdoc";
pub(super) const PLACE: &str = "place";
/// Names the command whose call has been logged already, by a function of the same name.
pub(crate) const NOTED_VARIABLE: &str = "__SHIMDOC_NOTED";
/// The file that BASH_ENV names under `--coverage`.
pub(crate) const COVERAGE: &str = "shimdoc-coverage.bash";
const TOOLS: &str = "tools";
const MIRROR_PREFIX: &str = "path-";

/// What the sandboxes of a run know about PATH, and the directories that were built from that.
#[derive(Default)]
pub(crate) struct StubCache {
    inventory: Inventory,
    store: Store,
}

impl StubCache {
    /// Wherever the shims may come to lie.
    pub(super) fn directories(&self) -> io::Result<Vec<PathBuf>> {
        self.store.directories()
    }

    /// Drops what is known about the directories below `top`, which no later sandbox will ask for.
    pub(super) fn forget_below(&self, top: &Path) {
        self.inventory.forget_below(top);
    }
}

/// Whether `directory` is in the private directory of any sandbox.
fn is_in_private(directory: &Path) -> bool {
    let root_name = directory
        .parent()
        .and_then(Path::file_name)
        .unwrap_or_default();
    root_name.as_bytes().starts_with(PRIVATE_PREFIX.as_bytes())
}

fn is_private(directory: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| directory.ends_with(name)) && is_in_private(directory)
}

pub(super) fn is_mirror(directory: &Path) -> bool {
    let name = directory.file_name().unwrap_or_default();
    name.as_bytes().starts_with(MIRROR_PREFIX.as_bytes()) && is_in_private(directory)
}

/// Whether `directory` holds shims, of this run or of one that it started.
pub(super) fn is_shim_directory(directory: &Path) -> bool {
    is_private(directory, &[MOCKS, STUBS, TOOLS])
}

pub(super) fn rule_script(root: &Path, mock: usize, rule: usize) -> PathBuf {
    root.join(TOOLS).join(entry::rule_script_name(mock, rule))
}

pub(super) fn is_stub_directory(directory: &Path) -> bool {
    is_private(directory, &[STUBS])
}

/// Whether `directory` holds the mocks or the stubs of the sandbox whose private directory is
/// `root`.
pub(super) fn is_on_path(root: &Path, directory: &Path) -> bool {
    directory.parent() == Some(root) && is_private(directory, &[MOCKS, STUBS])
}

/// Shell words that call the mock of `name`, whatever PATH is.
pub(crate) fn mock_command(root: &Path, name: &str) -> Vec<u8> {
    single_quoted(root.join(MOCKS).join(name).as_os_str().as_bytes())
}

/// Shell words that only log a call of `name`, with the arguments that follow them.
pub(crate) fn noting_command(root: &Path, name: &str) -> Vec<u8> {
    let binary = root.join(BINARY);
    let words = [
        binary.as_os_str().as_bytes(),
        entry::FLAG.as_bytes(),
        entry::Role::Note.as_ref().as_bytes(),
        root.as_os_str().as_bytes(),
        name.as_bytes(),
        b"",
    ];
    bstr::join(" ", words.map(single_quoted))
}

/// A free path for a program named `name`, which the guard lets through.
pub(super) fn tool_path(root: &Path, name: &str) -> io::Result<PathBuf> {
    let path = root.join(TOOLS).join(name);
    fs::create_dir_all(root.join(TOOLS))?;
    let _ = fs::remove_file(&path);
    Ok(path)
}

/// A background job may be looking a command up, so a link that exists is never missing.
fn replace_link(link: &Path, target: &Path) -> io::Result<()> {
    if symlink(target, link).is_ok() {
        return Ok(());
    }
    let draft = link.with_extension("new");
    symlink(target, &draft)?;
    fs::rename(draft, link)
}
