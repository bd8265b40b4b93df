//! The cached layers that make the system's directories writable.
//!
//! An overlay shows the owner of the uppermost layer, and in a user namespace nobody can write to
//! what is the real root's. So a *skeleton* lies over each system directory: the user's own empty
//! copy of its directories, and a copy of the files of `/etc`.
//!
//! A skeleton would hide what has changed below it. So each machine first compares all that it was
//! made from with the real system.

use std::collections::VecDeque;
use std::ffi::{CStr, OsStr, OsString};
use std::fs::{self, File, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use nix::fcntl::AtFlags;
use nix::sys::stat::{FileStat, fstatat, lstat};
use serde::{Deserialize, Serialize};

use super::obstacle::{Doing, FailedStep};
use crate::os::stamp::Stamp;
use crate::os::temp::Scratch;

const SYSTEM_DIRECTORIES: [&str; 9] = [
    "/etc", "/usr", "/var", "/opt", "/srv", "/bin", "/sbin", "/lib", "/lib64",
];
/// Its files and links are copied too, so its skeleton can stand alone.
pub(super) const WHOLE: &str = "/etc";
/// Beside a skeleton: the paths of what it lacks to stand alone, each with a NUL.
const OMITTED: &str = "omitted";
const OTHER_FILES: [&str; 1] = ["/usr/lib/os-release"];
const LARGEST_FILE: u64 = 4 << 20;
/// For each system directory, the nearest first. Each costs every machine a system call.
const MOST_DIRECTORIES: usize = 800;
/// It is where things get installed, so it has as much room again.
const LOCAL: &str = "/usr/local";
/// Below the second level, one with more is a catalogue such as `/usr/share/doc`. A program adds
/// a directory there, and leaves those of the others alone.
const MOST_SUBDIRECTORIES: usize = 100;
const PREFIX: &str = "machine-";
const HOUR: Duration = Duration::from_secs(3600);
const KEPT_HOURS: u32 = 7 * 24;

/// Without the rights to write, unless everybody has them.
pub(super) fn closed(mode: u32) -> u32 {
    if mode & 0o002 == 0 {
        mode & !0o222
    } else {
        mode
    }
}

/// Each system directory that there is, with its skeleton in the first of `stores` that works.
pub(super) fn obtain_all(
    stores: &[&Path],
    is_closed: bool,
) -> Result<Vec<(OsString, OsString)>, FailedStep> {
    let mut skeletons = Vec::new();
    for top in SYSTEM_DIRECTORIES.map(Path::new) {
        if !top.symlink_metadata().is_ok_and(|file| file.is_dir()) {
            continue;
        }
        let mut outcome = Err(ErrorKind::NotFound.into());
        for store in stores {
            outcome = outcome.or_else(|_| obtain(top, store, stores, is_closed));
        }
        let skeleton = outcome.doing(format_args!("prepare a layer over {}", top.display()))?;
        skeletons.push((top.into(), skeleton.into()));
    }
    Ok(skeletons)
}

fn obtain(top: &Path, store: &Path, stores: &[&Path], is_closed: bool) -> io::Result<PathBuf> {
    let name = top.file_name().unwrap_or_default().display();
    let record = store.join(format!("{PREFIX}{name}"));
    let place = |shape: u64| {
        let variant = if is_closed { "closed" } else { "open" };
        store.join(format!("{PREFIX}{name}-{variant}-{shape:016x}"))
    };
    let text = fs::read(&record).unwrap_or_default();
    if let Some(known) = Record::parse(&text).filter(|known| known.is_current(top))
        && is_there(&place(known.shape))
    {
        return Ok(place(known.shape).join("top"));
    }
    let survey = Survey::take(top, stores)?;
    let holder = place(survey.shape());
    if !is_there(&holder) {
        prune(store);
        survey.build(top, &holder, is_closed)?;
    }
    if survey.is_settled {
        survey.save(&record)?;
    }
    Ok(holder.join("top"))
}

/// The real files and directories that the `skeleton` of `/etc` does not show by itself.
pub(super) fn omitted(skeleton: &Path) -> io::Result<Vec<PathBuf>> {
    let list = fs::read(skeleton.with_file_name(OMITTED))?;
    let paths = list
        .split(|&byte| byte == 0)
        .filter(|path| !path.is_empty());
    let place = |path| Path::new(WHOLE).join(OsStr::from_bytes(path));
    Ok(paths
        .map(|path| place(path).components().collect())
        .collect())
}

fn time_unused(path: &Path) -> Option<Duration> {
    let used = path.metadata().ok()?.modified().ok()?;
    Some(used.elapsed().unwrap_or_default())
}

/// It also notes the use.
fn is_there(holder: &Path) -> bool {
    if time_unused(holder) > Some(HOUR) {
        let _ = File::open(holder).and_then(|holder| holder.set_modified(SystemTime::now()));
    }
    holder.join(OMITTED).exists()
}

fn prune(store: &Path) {
    for entry in store.read_dir().into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if is_ours && entry.path().is_dir() && time_unused(&entry.path()) > Some(HOUR * KEPT_HOURS)
        {
            drop(Scratch(entry.path()));
        }
    }
}

/// What a skeleton was made from.
#[derive(Serialize, Deserialize)]
struct Record<'a> {
    /// The directories and files from the top, each with a NUL. A link changes only with its
    /// directory.
    paths: &'a [u8],
    /// Changes whenever one of those does.
    stamps: u64,
    /// Changes only if the skeleton would.
    shape: u64,
}

/// Takes in what changes with a file. Every machine does this thousands of times.
fn mixed(stamps: u64, file: &FileStat) -> u64 {
    let mix = |all: u64, one: u64| {
        (all ^ one)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
    };
    let identity = mix(mix(stamps, file.st_ino), file.st_mode.into());
    let time = mix(
        mix(identity, file.st_ctime as u64),
        file.st_ctime_nsec as u64,
    );
    mix(time, file.st_size as u64)
}

impl<'a> Record<'a> {
    fn parse(text: &'a [u8]) -> Option<Self> {
        postcard::from_bytes(text).ok()
    }

    fn is_current(&self, top: &Path) -> bool {
        let Ok(top) = File::open(top) else {
            return false;
        };
        let (mut stamps, mut rest) = (0, self.paths);
        while let Ok(path) = CStr::from_bytes_until_nul(rest) {
            let Ok(file) = fstatat(&top, path, AtFlags::AT_SYMLINK_NOFOLLOW) else {
                return false;
            };
            stamps = mixed(stamps, &file);
            rest = &rest[path.count_bytes() + 1..];
        }
        stamps == self.stamps
    }
}

#[derive(Hash)]
enum Part {
    Directory {
        mode: u32,
    },
    /// With the digest of its stamp.
    File {
        mode: u32,
        stamp: u64,
    },
    Link(PathBuf),
    /// A file of `/etc`, or what is in a directory there, of which no copy is kept.
    Omitted,
}

/// The real system, as far as a skeleton has it.
#[derive(Default)]
struct Survey {
    /// Each after its directory.
    parts: Vec<(PathBuf, Part)>,
    /// As in a [`Record`].
    paths: Vec<u8>,
    stamps: u64,
    /// Whether any later change will show in the stamps.
    is_settled: bool,
}

impl Survey {
    fn take(top: &Path, stores: &[&Path]) -> io::Result<Self> {
        let mut survey = Self {
            is_settled: true,
            ..Self::default()
        };
        let mut waiting = VecDeque::from([PathBuf::from(".")]);
        let mut rooms = [MOST_DIRECTORIES; 2];
        while let Some(relative) = waiting.pop_front() {
            let path: PathBuf = top.join(&relative).components().collect();
            let (Ok(status), Ok(file)) = (lstat(&path), path.symlink_metadata()) else {
                continue;
            };
            if file.is_symlink() {
                let target = path
                    .read_link()
                    .map(|target| (relative, Part::Link(target)));
                survey.parts.extend(target);
                continue;
            }
            survey.stamps = mixed(survey.stamps, &status);
            survey
                .paths
                .extend(relative.as_os_str().as_bytes().iter().chain(&[0]));
            let doubt = Stamp::of(&file).time_in_doubt();
            let mode = file.mode() & 0o1777;
            // What not everybody may read is no business of a cache's.
            if file.is_file() && mode & 0o004 != 0 && file.len() <= LARGEST_FILE {
                // After this, the copy has all that the stamp stands for.
                std::thread::sleep(doubt);
                let stamp = mixed(0, &status);
                survey.parts.push((relative, Part::File { mode, stamp }));
            } else if file.is_dir() && mode & 0o005 == 0o005 && !stores.contains(&&*path) {
                survey.is_settled &= doubt.is_zero();
                // What is in a directory for everybody comes and goes.
                if mode & 0o002 == 0 {
                    let room = &mut rooms[usize::from(path.starts_with(LOCAL))];
                    let names = wanted_in(&path, top, room);
                    waiting.extend(names.iter().map(|name| relative.join(name)));
                }
                survey
                    .parts
                    .push((relative.clone(), Part::Directory { mode }));
                if mode & 0o002 != 0 && top == Path::new(WHOLE) {
                    survey.parts.push((relative, Part::Omitted));
                }
            } else if top == Path::new(WHOLE) && !stores.contains(&&*path) {
                survey.parts.push((relative, Part::Omitted));
            }
        }
        Ok(survey)
    }

    fn shape(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.parts.hash(&mut hasher);
        hasher.finish()
    }

    fn save(&self, path: &Path) -> io::Result<()> {
        let record = Record {
            paths: &self.paths,
            stamps: self.stamps,
            shape: self.shape(),
        };
        let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        fs::write(
            &draft,
            postcard::to_stdvec(&record).map_err(io::Error::other)?,
        )?;
        draft.persist(path).map(drop).map_err(|error| error.error)
    }

    /// It is built aside, and renamed into place whole.
    fn build(&self, top: &Path, holder: &Path, is_closed: bool) -> io::Result<()> {
        let store = holder.parent().unwrap_or(holder);
        let draft = tempfile::Builder::new().prefix(PREFIX).tempdir_in(store)?;
        let draft = Scratch(draft.keep());
        let place = |relative: &Path| -> PathBuf {
            draft
                .path()
                .join("top")
                .join(relative)
                .components()
                .collect()
        };
        fs::create_dir(place(Path::new(".")))?;
        let mut omitted = Vec::new();
        for (relative, part) in self.parts.iter().skip(1) {
            match part {
                Part::Directory { .. } => fs::create_dir(place(relative))?,
                Part::File { .. } => copy(&top.join(relative), &place(relative))?,
                Part::Link(target) => symlink(target, place(relative))?,
                Part::Omitted => omitted.extend(relative.as_os_str().as_bytes().iter().chain(&[0])),
            }
        }
        fs::write(draft.path().join(OMITTED), omitted)?;
        for (relative, part) in self.parts.iter().skip(1) {
            if let Part::Directory { mode } | Part::File { mode, .. } = *part {
                let mode = if is_closed { closed(mode) } else { mode };
                fs::set_permissions(place(relative), Permissions::from_mode(mode))?;
            }
        }
        match fs::rename(draft.path(), holder) {
            // Another run was quicker.
            Err(_) if is_there(holder) => Ok(()),
            result => result,
        }
    }
}

/// The names in `directory` that a skeleton may have, as far as there is `room` for directories.
fn wanted_in(directory: &Path, top: &Path, room: &mut usize) -> Vec<OsString> {
    let is_whole = top == Path::new(WHOLE);
    if *room == 0 && !is_whole {
        return Vec::new();
    }
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let mut entries = Vec::from_iter(entries.map(|entry| {
        let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir());
        (entry.file_name(), is_directory)
    }));
    entries.sort();
    let count = entries
        .iter()
        .filter(|(_, is_directory)| *is_directory)
        .count();
    let is_deep = directory != top && directory.parent() != Some(top);
    let is_catalogue = is_deep && count > MOST_SUBDIRECTORIES && !is_whole;
    let is_other = |name: &OsStr| OTHER_FILES.map(Path::new).contains(&&*directory.join(name));
    entries.retain(|(name, is_directory)| {
        let fits = *is_directory && *room > 0 && !is_catalogue;
        *room -= usize::from(fits);
        fits || is_whole || is_other(name)
    });
    entries.into_iter().map(|(name, _)| name).collect()
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let (mut from, mut to) = (File::open(from)?, File::create_new(to)?);
    io::copy(&mut from, &mut to)?;
    to.set_modified(from.metadata()?.modified()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skeleton_is_used_again_only_while_the_system_has_its_shape() {
        let (system, store) = (Scratch::new("a").unwrap(), Scratch::new("b").unwrap());
        let top = system.path().join("top");
        let make = |path: &str, mode: u32| {
            fs::create_dir_all(top.join(path)).unwrap();
            fs::set_permissions(top.join(path), Permissions::from_mode(mode)).unwrap();
        };
        let skeleton = || obtain(&top, store.path(), &[], true).unwrap();
        for path in ["", "a", "a/b"] {
            make(path, 0o755);
        }
        make("secret", 0o700);
        let first = skeleton();
        assert_eq!(first.join("a/b").metadata().unwrap().mode() & 0o777, 0o555);
        assert!(!first.join("secret").exists());

        fs::write(top.join("a/file"), "").unwrap();
        assert_eq!(skeleton(), first);
        make("secret", 0o755);
        assert!(skeleton().join("secret").exists());
        fs::remove_dir(top.join("a/b")).unwrap();
        assert!(!skeleton().join("a/b").exists());
    }
}
