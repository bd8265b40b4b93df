//! The files as some process sees them, which may have another root than shimdoc has.
//!
//! The kernel would follow an absolute link below `/proc/PID/root` to shimdoc's own files. So each
//! link is followed here. A link can change meanwhile, so this is for looking, never for writing.

use std::fs::Metadata;
use std::io;
use std::path::{Component, Path, PathBuf};

use nix::unistd::Pid;

use super::path::{MOST_HOPS, normalized};

/// The default is shimdoc's own.
#[derive(Debug, Clone, Default)]
pub(crate) struct View {
    root: Option<PathBuf>,
}

impl View {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) fn of(process: Pid) -> Self {
        Self {
            root: Some(format!("/proc/{process}/root").into()),
        }
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) fn is_own(&self) -> bool {
        self.root.is_none()
    }

    /// shimdoc's way to an absolute path that has no links. `/proc` stays shimdoc's own, because
    /// the ids that it knows are those there.
    pub(crate) fn outer(&self, path: &Path) -> PathBuf {
        match (&self.root, path.strip_prefix("/")) {
            (Some(root), Ok(rest)) if !rest.starts_with("proc") => root.join(rest),
            _ => path.to_owned(),
        }
    }

    pub(crate) fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        if self.root.is_none() {
            return path.canonicalize();
        }
        self.follow("/".into(), path, &mut 0)
    }

    fn follow(&self, mut place: PathBuf, path: &Path, hops: &mut usize) -> io::Result<PathBuf> {
        for component in path.components() {
            let Component::Normal(name) = component else {
                place = normalized(&place.join(component));
                continue;
            };
            match self.outer(&place.join(name)).read_link() {
                Err(error) if error.raw_os_error() == Some(libc::EINVAL) => place.push(name),
                Ok(_) if *hops == MOST_HOPS => {
                    return Err(io::Error::from_raw_os_error(libc::ELOOP));
                }
                target => {
                    *hops += 1;
                    place = self.follow(place, &target?, hops)?;
                }
            }
        }
        Ok(place)
    }

    /// With its symlinks resolved, if it exists.
    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        self.canonicalize(path).unwrap_or_else(|_| normalized(path))
    }

    /// shimdoc's way to the file that `path` leads to. If there is none, it leads nowhere either.
    pub(crate) fn reach(&self, path: &Path) -> PathBuf {
        if self.root.is_none() {
            return path.to_owned();
        }
        let place = self.canonicalize(path);
        place.map(|place| self.outer(&place)).unwrap_or_default()
    }

    /// The same, where a last link is itself the file.
    fn reach_link(&self, path: &Path) -> PathBuf {
        match (&self.root, path.parent(), path.file_name()) {
            (Some(_), Some(parent), Some(name)) => match self.canonicalize(parent) {
                Ok(parent) => self.outer(&parent.join(name)),
                Err(_) => PathBuf::new(),
            },
            _ => self.reach(path),
        }
    }

    pub(crate) fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.reach(path).metadata()
    }

    pub(crate) fn symlink_metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.reach_link(path).symlink_metadata()
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub(crate) fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.reach_link(path).read_link()
    }

    pub(crate) fn is_executable(&self, path: &Path) -> bool {
        super::executable::is_executable(&self.reach(path))
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::{Path, View};

    #[test]
    fn no_link_leads_out_of_the_root() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir(top.path().join("etc")).unwrap();
        std::fs::write(top.path().join("etc/inner"), "").unwrap();
        for (link, target) in [
            ("absolute", "/etc/inner"),
            ("etc/climbs", "../../../absolute"),
            ("outer", "/bin/sh"),
            ("circle", "/circle"),
        ] {
            symlink(target, top.path().join(link)).unwrap();
        }
        let view = View {
            root: Some(top.path().to_owned()),
        };
        let found = |path: &str| view.canonicalize(Path::new(path)).ok();
        assert_eq!(found("/etc/climbs"), Some("/etc/inner".into()));
        assert_eq!(found("/outer"), None);
        assert_eq!(found("/circle"), None);
        assert!(!view.is_executable(Path::new("/outer")));
        assert!(view.symlink_metadata(Path::new("/outer")).is_ok());
    }
}
