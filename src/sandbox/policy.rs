//! Which commands a document may call.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::shim::{Enforcement, Policy};
use crate::settings::Settings;
use crate::settings::values::NETWORK_GROUP;

pub const BASELINE: &str = "sh bash dash zsh env xargs find timeout nohup nice setsid time [ test true false echo \
    printf pwd kill cat tac head tail tee sort uniq cut paste join comm tr wc nl fold fmt expand unexpand column rev od \
    pr shuf split csplit grep egrep fgrep sed awk diff cmp ls mkdir rmdir touch cp mv ln chmod mktemp mkfifo stat du \
    basename dirname readlink realpath which printenv id whoami uname nproc getconf locale tty stty tput date sleep seq \
    yes expr base64 cksum md5sum sha1sum sha256sum shasum tar gzip gunzip zcat";

pub const NETWORK: &str = "curl wget git ssh scp sftp rsync nc ncat netcat socat telnet ftp ping dig nslookup aws az \
    gcloud gsutil docker podman kubectl helm terraform gh glab pip pip3 pipx uv npm npx yarn pnpm gem brew apt apt-get";

/// Commands that cannot work without others.
pub const BRINGS: [(&str, &str); 5] = [
    ("cc", "as ld"),
    ("gcc", "as ld"),
    ("g++", "as ld"),
    ("cargo", "cc as ld rustc rustdoc cargo-fmt cargo-clippy"),
    ("npm", "node"),
];

fn expanded(names: &[String]) -> impl Iterator<Item = &str> {
    names
        .iter()
        .flat_map(|name| if name == NETWORK_GROUP { NETWORK } else { name }.split(' '))
}

pub fn brought_by(name: &str) -> impl Iterator<Item = &'static str> {
    BRINGS
        .iter()
        .filter(move |(bringer, _)| *bringer == name)
        .flat_map(|(_, others)| others.split(' '))
}

/// An audit must find what the settings allow too, so it counts only `allowed_by_document`.
pub fn permissions(
    settings: &Settings,
    allowed_by_document: &[String],
    bin_dirs: Vec<PathBuf>,
    workdir: PathBuf,
) -> Policy {
    let (enforcement, named) = match (settings.audit, settings.sandbox) {
        (true, _) => (Enforcement::Audit, allowed_by_document),
        (false, true) => (Enforcement::Refuse, &settings.allow[..]),
        (false, false) => {
            return Policy {
                workdir,
                ..Policy::default()
            };
        }
    };
    let denied: BTreeSet<_> = expanded(&settings.deny).map(str::to_owned).collect();
    let is_permitted = |name: &&str| !denied.contains(*name);
    let named = || expanded(named).filter(is_permitted);
    let allowed = BASELINE
        .split(' ')
        .chain(named())
        .chain(named().flat_map(|name| brought_by(name).map(|it| -> &str { it })));
    let allowed: BTreeSet<_> = allowed.filter(is_permitted).map(str::to_owned).collect();
    let protected = NETWORK
        .split(' ')
        .filter(|name| !allowed.contains(*name))
        .map(str::to_owned);
    Policy {
        enforcement,
        protected: protected.chain(denied.clone()).collect(),
        allowed,
        denied,
        bin_dirs,
        workdir,
    }
}
