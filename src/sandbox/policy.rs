//! Which commands may be called.
//!
//! The runner holds the policy, the guard's thread shares it, and the shims read it from a file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::machine::Provenance;
use super::runners::{Cleanup, Variables};
use crate::mock::Scene;
use crate::os::executable::is_executable;
use crate::os::view::View;
use crate::settings::SandboxSettings;
use crate::settings::values::NETWORK_GROUP;

const FILE_NAME: &str = "policy";

pub(crate) const BASELINE: &str = "sh bash dash zsh env xargs find timeout nohup nice setsid time [ test true false echo \
    printf pwd kill cat tac head tail tee sort uniq cut paste join comm tr wc nl fold fmt expand unexpand column rev od \
    pr shuf split csplit grep egrep fgrep sed awk diff cmp ls mkdir rmdir touch cp mv ln chmod mktemp mkfifo stat du \
    basename dirname readlink realpath which printenv id whoami uname nproc getconf locale tty stty tput date sleep seq \
    yes expr base64 cksum md5sum sha1sum sha256sum shasum tar gzip gunzip zcat";

pub(crate) const NETWORK: &str = "curl wget git ssh scp sftp rsync nc ncat netcat socat telnet ftp ping dig nslookup aws az \
    gcloud gsutil docker podman kubectl helm terraform gh glab pip pip3 pipx uv npm npx yarn pnpm gem brew apt apt-get";

/// Commands that cannot work without others.
pub(crate) const BRINGS: [(&str, &str); 5] = [
    ("cc", "as ld"),
    ("gcc", "as ld"),
    ("g++", "as ld"),
    (
        "cargo",
        "cc as ld rustc rustdoc rustfmt cargo-fmt cargo-clippy clippy-driver",
    ),
    ("npm", "node"),
];

pub(crate) fn is_baseline(name: &str) -> bool {
    BASELINE.split(' ').any(|known| known == name)
}

pub(crate) fn is_denied(settings: &SandboxSettings, name: &str) -> bool {
    expand_groups(&settings.deny).contains(name)
}

pub(crate) fn brought_by(name: &str) -> impl Iterator<Item = &'static str> {
    let row = BRINGS.iter().find(|(bringer, _)| *bringer == name);
    row.into_iter().flat_map(|(_, others)| others.split(' '))
}

fn expand_groups(names: &[String]) -> BTreeSet<String> {
    let members = names.iter().flat_map(|name| {
        let list = if name == NETWORK_GROUP { NETWORK } else { name };
        list.split(' ')
    });
    members.map(str::to_owned).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub(crate) enum Enforcement {
    #[default]
    Off,
    Refuse,
    Audit,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Policy {
    pub enforcement: Enforcement,
    pub allowed: BTreeSet<String>,
    pub denied: BTreeSet<String>,
    /// Refused wherever they are, and stubbed even where they are not installed. The denied names
    /// are among them.
    pub protected: BTreeSet<String>,
    /// Meant to be missing, so a call of one is no violation.
    pub absent: BTreeSet<String>,
    /// Their programs may run.
    #[serde(with = "any_paths")]
    pub bin_dirs: Vec<PathBuf>,
    /// The directories whose programs may run only if they are allowed.
    #[serde(with = "any_paths")]
    pub installed: Vec<PathBuf>,
    pub scene: Scene,
    /// Under `exec`, what a test runner may remove.
    pub cleanup: Option<Cleanup>,
    pub is_in_machine: bool,
    pub has_private_network: bool,
}

impl Policy {
    /// The names. The caller fills in the directories.
    pub(super) fn new(settings: &SandboxSettings) -> Self {
        let is_in_machine = settings.isolation.machine;
        let (enforcement, named) = if settings.audit {
            // An audit must find what the settings allow too.
            (Enforcement::Audit, &settings.allowed_by_document)
        } else if settings.is_on {
            (Enforcement::Refuse, &settings.allow)
        } else {
            return Self {
                is_in_machine,
                ..Self::default()
            };
        };
        let denied = expand_groups(&settings.deny);
        let mut allowed: BTreeSet<_> = BASELINE.split(' ').map(str::to_owned).collect();
        for name in expand_groups(named).difference(&denied) {
            allowed.insert(name.clone());
            allowed.extend(brought_by(name).map(str::to_owned));
        }
        allowed.extend(is_in_machine.then(|| "sudo".to_owned()));
        allowed.retain(|name| !denied.contains(name));
        let mut protected: BTreeSet<_> = NETWORK.split(' ').map(str::to_owned).collect();
        protected.retain(|name| !allowed.contains(name));
        protected.extend(denied.iter().cloned());
        Self {
            enforcement,
            allowed,
            denied,
            protected,
            is_in_machine,
            ..Self::default()
        }
    }

    pub(crate) fn lets_audit_run(&self, name: &str) -> bool {
        self.enforcement == Enforcement::Audit && !self.denied.contains(name)
    }

    /// The program in a bin directory that the stub of `name` gives way to.
    pub(crate) fn built_program(&self, name: &str) -> Option<PathBuf> {
        if self.protected.contains(name) {
            return None;
        }
        let mut places = self.bin_dirs.iter().map(|directory| directory.join(name));
        places.find(|path| is_executable(path))
    }

    /// Whether its stub gives way to `program`, because the case has installed that in its machine,
    /// or a link there to the project's.
    pub(super) fn gives_way_to(
        &self,
        program: &Path,
        view: &View,
        provenance: impl Fn(&Path) -> Provenance,
    ) -> bool {
        let file = view.real(program);
        let own_trees = [&self.scene.project, &self.scene.workdir];
        let is_projects = own_trees.iter().any(|tree| file.starts_with(tree));
        !self.denied.iter().any(|name| program.ends_with(name))
            && (provenance(&file) == Provenance::Installed
                || is_projects && provenance(program) == Provenance::Linked)
    }

    /// Whether the stub of `name` refuses the call.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) fn refuses(&self, name: &str) -> bool {
        self.enforcement != Enforcement::Off
            && !self.allowed.contains(name)
            && !self.lets_audit_run(name)
            && self.built_program(name).is_none()
    }

    /// Whether the call is a test runner's `rm` of temporary files. `place` gives its
    /// arguments, directory and variables.
    pub(crate) fn lets_clean_up(
        &self,
        name: &str,
        place: impl FnOnce() -> Option<(Vec<Vec<u8>>, PathBuf, Variables)>,
    ) -> bool {
        let cleanup = self.cleanup.as_ref();
        let cleanup = cleanup.filter(|_| name == "rm" && !self.denied.contains(name));
        cleanup.is_some_and(|cleanup| {
            place().is_some_and(|(arguments, directory, variables)| {
                cleanup.covers(&arguments, &directory, &variables)
            })
        })
    }

    /// Whether a real `name` is in a directory of PATH.
    pub(crate) fn is_installed(&self, name: &str) -> bool {
        let mut directories = self.installed.iter().chain(&self.bin_dirs);
        directories.any(|directory| is_executable(&directory.join(name)))
    }

    /// The first version. No shim can be reading yet.
    pub(super) fn save(&self, root: &Path) -> io::Result<()> {
        fs::write(root.join(FILE_NAME), self.encode()?)
    }

    /// A later version, which a background job's shim must not see half written.
    pub(super) fn replace(&self, root: &Path) -> io::Result<()> {
        let draft = root.join(FILE_NAME).with_extension("new");
        fs::write(&draft, self.encode()?)?;
        fs::rename(draft, root.join(FILE_NAME))
    }

    pub(crate) fn load(root: &Path) -> io::Result<Self> {
        let record = fs::read(root.join(FILE_NAME))?;
        postcard::from_bytes(&record).map_err(io::Error::other)
    }

    fn encode(&self) -> io::Result<Vec<u8>> {
        postcard::to_stdvec(self).map_err(io::Error::other)
    }
}

/// serde takes a `PathBuf` only if it is UTF-8.
mod any_paths {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(paths: &[PathBuf], out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(paths.iter().map(|path| path.as_os_str()))
    }

    pub(super) fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Vec<PathBuf>, D::Error> {
        let paths = Vec::<OsString>::deserialize(input)?;
        Ok(paths.into_iter().map(PathBuf::from).collect())
    }
}

/// The policy in force. A change replaces it whole, so the guard can tell by its address.
#[derive(Clone)]
pub(super) struct SharedPolicy(Arc<Mutex<Arc<Policy>>>);

impl SharedPolicy {
    pub(super) fn new(policy: Policy) -> Self {
        Self(Arc::new(Mutex::new(Arc::new(policy))))
    }

    pub(super) fn get(&self) -> Arc<Policy> {
        Arc::clone(&self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn set(&self, policy: Policy) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(policy);
    }
}

#[cfg(test)]
mod tests {
    use super::{BASELINE, BRINGS, NETWORK, Policy, SandboxSettings};

    fn policy(allow: &str, deny: &str) -> Policy {
        let list = |names: &str| names.split_whitespace().map(str::to_owned).collect();
        let settings = SandboxSettings {
            is_on: true,
            allow: list(allow),
            deny: list(deny),
            ..SandboxSettings::default()
        };
        Policy::new(&settings)
    }

    #[test]
    fn a_denied_command_is_refused_and_brings_nothing() {
        for (allow, deny, name, is_refused) in [
            ("", "", "cat", false),
            ("", "", "rm", true),
            ("", "cat", "cat", true),
            ("npm", "", "node", false),
            ("npm", "node", "node", true),
            ("npm", "@network", "node", true),
            ("@network", "git", "curl", false),
        ] {
            let case = format!("allow {allow}, deny {deny}: {name}");
            assert_eq!(policy(allow, deny).refuses(name), is_refused, "{case}");
        }
    }

    #[test]
    fn the_shims_read_what_the_runner_wrote() {
        let policy = Policy {
            absent: ["helm".to_owned()].into(),
            bin_dirs: vec!["/a\nb".into()],
            installed: vec!["/c:1".into(), "/d".into()],
            ..policy("git", "cat")
        };
        assert_eq!(postcard::from_bytes(&policy.encode().unwrap()), Ok(policy));
    }

    #[test]
    fn the_manual_has_the_lists() {
        let page = include_str!("../../docs/reference/sandbox.md").replace('\n', " ");
        for list in [BASELINE, NETWORK] {
            assert!(page.contains(&format!("```text {list} ```")), "{list}");
        }
        for (name, others) in BRINGS {
            assert!(
                page.contains(&format!("| `{name}` | `{others}` |")),
                "{name}"
            );
        }
    }
}
