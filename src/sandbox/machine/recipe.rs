//! What a machine is made from. serde takes a path only if it is UTF-8, so these are `OsString`s.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::os::project::repository_root;
use crate::sandbox::search_path::{SearchPath, real};
use crate::sandbox::workdir::Workspace;
use crate::sandbox::{Layers, SandboxConfig, shim};
use crate::settings::values::User;

pub(crate) const HOME: &str = "/home/me";
/// The id of `me`, and of its group.
pub(crate) const ME: u32 = 1000;
/// PATH has these in a machine, and a script that resets PATH gets some of them.
pub(crate) const SYSTEM_PATH: [&str; 6] = [
    "/usr/local/sbin",
    "/usr/local/bin",
    "/usr/sbin",
    "/usr/bin",
    "/sbin",
    "/bin",
];

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub is_for_root: bool,
    /// Whether modes must keep `me` out of the system's files, for want of the guard.
    pub is_closed: bool,
    /// The sandbox's private directory, which is the one real thing that can be written.
    pub private: OsString,
    /// What starts shimdoc there.
    pub binary: OsString,
    /// The file that this leads to.
    pub executable: OsString,
    /// The directories that the case's user can write to: the project and the working directory.
    pub own: Vec<OsString>,
    /// What must be there, even if it is below `/tmp`.
    pub visible: Vec<OsString>,
    /// The directories of installed programs.
    pub programs: Vec<OsString>,
    /// Where shimdoc builds what the machine must see as it comes, and the skeletons.
    pub stores: Vec<OsString>,
    /// The absolute paths that directives will write.
    pub written: Vec<OsString>,
    /// Those that they will hide.
    pub hidden: Vec<OsString>,
    /// Top-level directories, each with its skeleton.
    pub skeletons: Vec<(OsString, OsString)>,
}

fn texts<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Vec<OsString> {
    paths.into_iter().map(|path| path.as_ref().into()).collect()
}

impl Recipe {
    pub(in crate::sandbox) fn new(
        config: &SandboxConfig,
        layers: &Layers,
        workspace: &Workspace,
        path: &SearchPath,
        stores: &[PathBuf],
    ) -> io::Result<Self> {
        let settings = &config.settings;
        let private = workspace.private.path();
        let executable = std::env::current_exe()?;
        let project = repository_root(&config.project).unwrap_or(&config.project);
        let mut own = vec![project, &workspace.directory];
        own.extend(workspace.throwaway.as_ref().map(|top| top.path()));
        own.extend(settings.isolate_write.iter().map(PathBuf::as_path));
        let mut visible = path.bin_dirs();
        visible.extend(config.test_file.parent().map(Path::to_owned));
        visible.extend(
            config
                .shell()
                .ok()
                .and_then(|shell| Some(real(&shell).parent()?.to_owned())),
        );
        visible.extend(settings.mocks.iter().cloned());
        visible.retain(|directory| !directory.starts_with(private));
        let is_for_root = settings.user == Some(User::Root);
        Ok(Self {
            is_for_root,
            is_closed: !is_for_root && layers.owners_obstacle.is_some(),
            private: private.into(),
            binary: match config.has_shims() {
                true => private.join(shim::BINARY).into(),
                false => executable.clone().into(),
            },
            executable: executable.into(),
            own: texts(own),
            visible: texts(visible),
            programs: texts(path.installed()),
            stores: texts(stores.iter().map(|store| real(store))),
            written: texts(&config.written_paths),
            hidden: texts(&config.hidden_paths),
            skeletons: Vec::new(),
        })
    }

    /// The trees whose files are the user's, without links.
    pub(in crate::sandbox) fn users_places(&self) -> Vec<PathBuf> {
        let own = self.own.iter().chain([&self.private]);
        let own = own.map(|path| real(Path::new(path)));
        let own = own.filter(|path| path.parent().is_some());
        let usual = [HOME, "/tmp", "/var/tmp", "/dev/shm", "/dev/pts", "/proc"];
        own.chain(usual.map(|path| real(Path::new(path))))
            .chain(usual.map(PathBuf::from))
            .collect()
    }
}
