//! Makes the mounts that `layout` has planned, and moves in.
//!
//! First of all the real system becomes read-only, so no mistake here can change it. All that is
//! written lands in one tmpfs, the *stage*. That is the current directory from then on, and the
//! machine is the root: a relative path is on the stage, and an absolute one in the machine.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use nix::sys::stat::{Mode, SFlag, mknod};
use nix::unistd::{AccessFlags, access, chdir, chroot, fchdir, pivot_root};

use super::disk::Disk;
use super::layout::{Layout, Overlay, Piece};
use super::mounts::{self, Handle};
use crate::diagnostic::limits::{MACHINE_BYTES, MACHINE_FILES};
use crate::sandbox::changes::Tree;
use crate::sandbox::machine::Recipe;
use crate::sandbox::machine::obstacle::{Doing, FailedStep, MOUNT_PROC};
use crate::sandbox::machine::skeleton::closed;

/// On the stage.
const ROOT: &str = "root";
/// Directories that every system has.
const SAMPLES: [&str; 3] = ["/usr/bin", "/usr/share", "/etc"];
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DEVICE_LINKS: [(&str, &str); 5] = [
    ("fd", "/proc/self/fd"),
    ("stdin", "/proc/self/fd/0"),
    ("stdout", "/proc/self/fd/1"),
    ("stderr", "/proc/self/fd/2"),
    ("ptmx", "pts/ptmx"),
];

/// Tries each kind of mount that a kernel or a container may refuse.
pub(super) fn probe(place: &Path) -> Result<(), FailedStep> {
    let mounted = mounts::mount_points().doing("look at the real system")?;
    let is_whole = |path: &&Path| path.is_dir() && !mounted.iter().any(|one| one.starts_with(path));
    let sample = SAMPLES.map(Path::new).into_iter().find(is_whole);
    set_stage(place)?;
    let overlay = || {
        let [empty, upper] = ["empty", "upper"].map(Path::new);
        [empty, upper].into_iter().try_for_each(fs::create_dir)?;
        mounts::overlay(&[sample.unwrap_or(empty).to_owned()], upper, empty)
    };
    overlay().doing("mount an overlay on the real system")
}

/// Mounts the stage over `place`, with the machine's root and `/proc` on it.
fn set_stage(place: &Path) -> Result<(), FailedStep> {
    mounts::make_read_only(Path::new("/")).doing("make the real system read-only")?;
    let stage = || {
        let options = format!("size={MACHINE_BYTES},nr_inodes={MACHINE_FILES},mode=700");
        mounts::new("tmpfs", place, &options)?;
        chdir(place)?;
        fs::create_dir_all(Path::new(ROOT).join("proc"))?;
        mounts::bind(Path::new(ROOT), Path::new(ROOT))
    };
    stage().doing("mount a tmpfs")?;
    mounts::new("proc", &Path::new(ROOT).join("proc"), "").doing(MOUNT_PROC)
}

pub(super) fn build(recipe: &Recipe) -> Result<Disk, FailedStep> {
    let private = Path::new(&recipe.private);
    let place = private.join("machine");
    // Root has lost its rights over the files of others.
    for own in recipe.own.iter().map(Path::new) {
        access(own, AccessFlags::R_OK | AccessFlags::X_OK)
            .doing(format_args!("read {}", own.display()))?;
    }
    let survey = || {
        fs::create_dir(&place)?;
        let layout = Layout::plan(recipe, mounts::mount_points()?)?;
        io::Result::Ok((
            layout,
            Handle::open(Path::new("/"))?,
            Handle::open(private)?,
        ))
    };
    let (layout, real, real_private) = survey().doing("look at the real system")?;
    set_stage(&place)?;
    chroot(ROOT).doing("enter the machine")?;
    let mut builder = Builder {
        real,
        disk: Disk::default(),
    };
    builder.disk.private = private.to_owned();
    builder.add_tree(Path::new("/"), ROOT.into(), Vec::new());
    builder.add_kernels().doing("make /dev, /proc and /sys")?;
    for (path, piece) in &layout.pieces {
        let added = builder.add(path, piece);
        added.doing(format_args!("put {} into the machine", path.display()))?;
    }
    let share = || {
        fs::create_dir_all(private)?;
        mounts::bind_alone(&real_private.path(), private)?;
        mounts::make_writable(private)
    };
    share().doing("share the sandbox's directory")?;
    let mode = if recipe.is_closed {
        closed(0o755)
    } else {
        0o755
    };
    let close = || {
        ["/", "/dev"]
            .into_iter()
            .try_for_each(|path| set_mode(Path::new(path), mode))
    };
    close()
        .and_then(|()| move_in(&builder.real))
        .doing("leave the real system")?;
    Ok(builder.disk)
}

/// Unlike `chroot`, this holds for all who enter later, and takes the real system away.
fn move_in(real: &Handle) -> io::Result<()> {
    let (stage, root) = (Handle::open(Path::new("."))?, Handle::open(Path::new("/"))?);
    fchdir(&real.0)?;
    chroot(".")?;
    fchdir(&root.0)?;
    pivot_root(".", ".")?;
    mounts::detach(Path::new("."))?;
    Ok(fchdir(&stage.0)?)
}

fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

fn make_directory(path: &Path, mode: u32) -> io::Result<()> {
    fs::create_dir_all(path)?;
    set_mode(path, mode)
}

struct Builder {
    /// The real root.
    real: Handle,
    disk: Disk,
}

impl Builder {
    fn add_kernels(&mut self) -> io::Result<()> {
        let dev = Path::new("/dev");
        for name in DEVICES {
            self.bind(&dev.join(name))?;
        }
        for (name, target) in DEVICE_LINKS {
            symlink(target, dev.join(name))?;
        }
        make_directory(&dev.join("shm"), 0o1777)?;
        fs::create_dir(dev.join("pts"))?;
        // The stage will be no mount of the machine's, so a later overlay needs a place in that.
        // The next mount hides this one.
        let later = Handle::open(&dev.join("pts"))?;
        self.disk.later = later.path();
        self.disk.handles.push(later);
        mounts::new(
            "devpts",
            &dev.join("pts"),
            "newinstance,ptmxmode=666,mode=620",
        )?;
        if self.real.below(Path::new("/sys")).is_dir() {
            self.bind(Path::new("/sys"))?;
        }
        // Root has no say over the machine's network, and could not listen on port 80.
        fs::write("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0")?;
        // The kernel's own files go by their owner, who may be the real user.
        if Path::new("/proc/sys").metadata()?.uid() != 0 {
            return Ok(());
        }
        for entry in Path::new("/proc").read_dir()? {
            let entry = entry?;
            if entry.file_name() != "1" && !entry.file_type()?.is_symlink() {
                mounts::bind(&entry.path(), &entry.path())?;
                mounts::make_read_only(&entry.path())?;
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, piece: &Piece) -> io::Result<()> {
        if !matches!(piece, Piece::Directory { .. } | Piece::Overlay(_)) {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
        }
        match piece {
            Piece::Directory { mode } => make_directory(path, *mode),
            Piece::Fresh { mode } if path.symlink_metadata().is_err() && is_on_stage(path) => {
                make_directory(path, *mode)
            }
            Piece::Fresh { mode } => {
                let upper = self.new_upper(*mode)?;
                fs::create_dir_all(path)?;
                mounts::bind(&upper, path)?;
                self.add_tree(&path.canonicalize()?, upper, Vec::new());
                Ok(())
            }
            Piece::Link(_) if path.symlink_metadata().is_ok() => Ok(()),
            Piece::Link(target) => {
                self.disk.inherited.insert(path.to_owned());
                symlink(target, path)
            }
            Piece::Copy { mode } => {
                self.disk.inherited.insert(path.to_owned());
                fs::copy(self.real.below(path), path)?;
                set_mode(path, *mode)
            }
            Piece::Bound => self.bind(path),
            Piece::Overlay(overlay) => match self.add_overlay(path, overlay) {
                Err(_) if overlay.is_optional => make_directory(path, overlay.mode),
                result => result,
            },
        }
    }

    fn bind(&mut self, path: &Path) -> io::Result<()> {
        let source = self.real.below(path);
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        if source.is_dir() {
            fs::create_dir_all(path)?;
        } else if !path.exists() {
            File::create(path)?;
        }
        self.disk.inherited.insert(path.to_owned());
        mounts::bind(&source, path)
    }

    fn add_overlay(&mut self, path: &Path, overlay: &Overlay) -> io::Result<()> {
        let upper = self.new_upper(overlay.mode)?;
        for (directory, mode) in &overlay.opened {
            make_directory(&upper.join(directory), *mode)?;
        }
        for hidden in &overlay.whiteouts {
            mknod(&upper.join(hidden), SFlag::S_IFCHR, Mode::empty(), 0)?;
        }
        let mut lowers = Vec::new();
        for lower in &overlay.lowers {
            let handle = Handle::open(&self.real.below(lower))?;
            lowers.push(handle.path());
            self.disk.handles.push(handle);
        }
        fs::create_dir_all(path)?;
        mounts::overlay(&lowers, &upper, path)?;
        self.add_tree(path, upper, lowers);
        Ok(())
    }

    fn new_upper(&self, mode: u32) -> io::Result<PathBuf> {
        let upper = PathBuf::from(format!(
            "{}-{}",
            self.disk.trees.len(),
            self.disk.handles.len()
        ));
        make_directory(&upper, mode)?;
        Ok(upper)
    }

    fn add_tree(&mut self, top: &Path, upper: PathBuf, lowers: Vec<PathBuf>) {
        let top = top.to_owned();
        self.disk.trees.push(Tree { top, upper, lowers });
    }
}

/// Whether what is made at `path` lands in the tmpfs itself, and not in an overlay.
fn is_on_stage(path: &Path) -> bool {
    let device = |path: &Path| path.metadata().ok().map(|file| file.dev());
    path.parent().and_then(device) == device(Path::new("/"))
}
