//! What a document may call, in the form that its shims read.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::fields::{self, text};
use crate::os::executable::is_executable;

const FILE_NAME: &str = "permissions";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Enforcement {
    #[default]
    Off,
    Refuse,
    Audit,
}

#[derive(Debug, Clone, Default)]
pub struct Policy {
    pub enforcement: Enforcement,
    pub allowed: BTreeSet<String>,
    pub denied: BTreeSet<String>,
    /// Refused wherever they are, and stubbed even where they are not installed. The denied names are among them.
    pub protected: BTreeSet<String>,
    pub bin_dirs: Vec<PathBuf>,
    pub workdir: PathBuf,
}

impl Policy {
    pub fn lets_audit_run(&self, name: &str) -> bool {
        self.enforcement == Enforcement::Audit && !self.denied.contains(name)
    }

    /// Whether the stub of `name` refuses the call.
    pub fn refuses(&self, name: &str) -> bool {
        let is_built = || {
            let mut places = self.bin_dirs.iter().map(|directory| directory.join(name));
            !self.protected.contains(name) && places.any(|path| is_executable(&path))
        };
        self.enforcement != Enforcement::Off
            && !self.allowed.contains(name)
            && !self.lets_audit_run(name)
            && !is_built()
    }

    pub fn save(&self, root: &Path) -> io::Result<()> {
        let record = fields::encode([
            vec![self.enforcement as u8],
            fields::encode(&self.allowed),
            fields::encode(&self.denied),
            fields::encode(&self.protected),
            fields::encode(
                self.bin_dirs
                    .iter()
                    .map(|directory| directory.as_os_str().as_bytes()),
            ),
            self.workdir.as_os_str().as_bytes().to_vec(),
        ]);
        std::fs::write(root.join(FILE_NAME), record)
    }

    pub fn load(root: &Path) -> io::Result<Self> {
        Self::decode(&std::fs::read(root.join(FILE_NAME))?).ok_or(io::ErrorKind::InvalidData.into())
    }

    fn decode(record: &[u8]) -> Option<Self> {
        let [
            &[enforcement],
            allowed,
            denied,
            protected,
            bin_dirs,
            workdir,
        ] = fields::decode(record)?.0[..]
        else {
            return None;
        };
        let names = |list| Some(fields::decode(list)?.0.into_iter().map(text).collect());
        let path = |bytes| PathBuf::from(OsStr::from_bytes(bytes));
        Some(Self {
            enforcement: *[Enforcement::Off, Enforcement::Refuse, Enforcement::Audit]
                .get(usize::from(enforcement))?,
            allowed: names(allowed)?,
            denied: names(denied)?,
            protected: names(protected)?,
            bin_dirs: fields::decode(bin_dirs)?.0.into_iter().map(path).collect(),
            workdir: path(workdir),
        })
    }
}
