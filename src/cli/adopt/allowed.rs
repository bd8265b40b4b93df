//! The programs that `adopt` lets run for real.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::cli::init::Programs;
use crate::sandbox::is_baseline;
use crate::sandbox::manifest::{self, MANIFESTS};

/// These act through files, child processes and the network alone, all of which the layers hold.
const HELD: &str = "git rm make jq yq python python3 node perl ruby lua php tclsh ksh fish gawk mawk cc gcc g++ sqlite3 \
    patch sdiff diff3 tree file less more rg zip unzip xz bzip2 zstd iconv xxd hexdump strings bc dc factor numfmt \
    tsort truncate dd install unlink envsubst sha512sum b2sum base32 openssl hostname";
/// These act through a daemon, a privilege or other processes. No name makes them the project's.
const NEVER: &str = "docker docker-compose podman nerdctl kubectl systemctl service launchctl sudo su doas pkexec \
    reboot shutdown poweroff halt mount umount crontab at killall pkill tmux screen";
/// What a repository's name has, and its program's has not.
const NAME_ENDS: [&str; 6] = ["", "-cli", "-tool", "-main", "-master", ".js"];
/// Where a workspace keeps its members, besides its top.
const MEMBERS: [&str; 4] = ["", "crates", "packages", "apps"];

pub(super) fn is_never_allowed(name: &str) -> bool {
    NEVER.split(' ').any(|never| never == name)
}

/// The installed programs that may be allowed.
pub(super) struct Allowable {
    /// Those of the project, if its own files have no such program.
    pub own: BTreeSet<String>,
    pub others: BTreeSet<String>,
}

impl Allowable {
    pub(super) fn find(directory: &Path, programs: &Programs) -> Self {
        let may_run = |name: &String| {
            !is_never_allowed(name) && !is_baseline(name) && which::which(name).is_ok()
        };
        let is_built = |name: &String| {
            programs
                .bin_dir(name)
                .is_some_and(|place| programs.has(place, name))
        };
        let own = own_names(directory).into_iter().filter(may_run);
        Self {
            own: own.filter(|name| !is_built(name)).collect(),
            others: HELD.split(' ').map(str::to_owned).filter(may_run).collect(),
        }
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.own.contains(name) || self.others.contains(name)
    }
}

fn own_names(directory: &Path) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let project = directory.file_name().unwrap_or_default().to_string_lossy();
    for end in NAME_ENDS {
        let name = project
            .strip_suffix(end)
            .filter(|name| crate::mock::is_command_name(name));
        names.extend(name.map(str::to_owned));
    }
    let members = MEMBERS
        .iter()
        .flat_map(|parent| entries(&directory.join(parent)));
    for member in members.chain([directory.to_owned()]) {
        for file in MANIFESTS {
            names.extend(manifest::programs(&member.join(file)).into_keys());
        }
    }
    names
}

fn entries(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

#[cfg(test)]
mod tests {
    use super::{HELD, NEVER};

    #[test]
    fn the_manual_has_the_lists() {
        let page = include_str!("../../../docs/reference/adopt.md").replace('\n', " ");
        for list in [HELD, NEVER] {
            assert!(page.contains(&format!("```text {list} ```")), "{list}");
        }
    }
}
