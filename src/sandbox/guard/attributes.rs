//! The part of confined writes that Landlock lacks: modes, owners, times, extended attributes and
//! flags, and before its version 3 the length of a file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use nix::errno::Errno;

use super::bpf::Watch;
use super::caller::Caller;
use super::lookup::{self, Found};
use crate::os::view::View;
use crate::sandbox::isolation::DEVICES;

/// The libc crate lacks these for some targets. Each has one number on every architecture.
const SYS_FCHMODAT2: libc::c_long = 452;
const SYS_SETXATTRAT: libc::c_long = 463;
const SYS_REMOVEXATTRAT: libc::c_long = 466;
const SYS_FILE_SETATTR: libc::c_long = 469;

/// How the first arguments of a call name its file.
#[derive(Clone, Copy)]
enum Form {
    Path,
    /// A path whose last symlink is itself the file.
    Link,
    Descriptor,
    /// A directory's descriptor and a path, with the place of the `AT_` flags.
    At(Option<usize>),
}

const MODES_AND_MORE: &[(libc::c_long, Form)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Form::Path),
    (libc::SYS_fchmod, Form::Descriptor),
    (libc::SYS_fchmodat, Form::At(None)),
    (SYS_FCHMODAT2, Form::At(Some(3))),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, Form::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, Form::Link),
    (libc::SYS_fchown, Form::Descriptor),
    (libc::SYS_fchownat, Form::At(Some(4))),
    (libc::SYS_setxattr, Form::Path),
    (libc::SYS_lsetxattr, Form::Link),
    (libc::SYS_fsetxattr, Form::Descriptor),
    (SYS_SETXATTRAT, Form::At(Some(2))),
    (libc::SYS_removexattr, Form::Path),
    (libc::SYS_lremovexattr, Form::Link),
    (libc::SYS_fremovexattr, Form::Descriptor),
    (SYS_REMOVEXATTRAT, Form::At(Some(2))),
    (SYS_FILE_SETATTR, Form::At(Some(4))),
    (libc::SYS_truncate, Form::Path),
];

const TIMES: &[(libc::c_long, Form)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utime, Form::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_utimes, Form::Path),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_futimesat, Form::At(None)),
    (libc::SYS_utimensat, Form::At(Some(3))),
];

/// What `chattr` uses.
const FLAGS: Watch = Watch {
    number: libc::SYS_ioctl,
    only_if: &[(1, libc::FS_IOC_SETFLAGS as u32)],
    any_of: None,
};

pub(super) fn watches() -> impl Iterator<Item = Watch> {
    let calls = MODES_AND_MORE.iter().chain(TIMES);
    calls
        .map(|(number, _)| Watch::always(*number))
        .chain([FLAGS])
}

/// The file that the call changes, and whether it changes only times.
pub(super) fn target(caller: Caller, view: &View) -> nix::Result<(Found, bool)> {
    let form_among = |calls: &[(libc::c_long, Form)]| {
        let call = calls.iter().find(|call| call.0 == caller.request.number);
        call.map(|call| call.1)
    };
    let time_form = form_among(TIMES);
    let form = time_form.or_else(|| form_among(MODES_AND_MORE));
    // A caller that is gone gets no answer, so it does no harm to have read another in its place.
    let file = file_of(caller, view, form.unwrap_or(Form::Descriptor))?;
    Ok((file, time_form.is_some()))
}

/// The error is what the call fails with. One that cannot be read fails too.
pub(super) fn judge(caller: Caller, writable: &[PathBuf]) -> nix::Result<()> {
    let (Found::File(file), is_time) = target(caller, &View::default())? else {
        return Ok(());
    };
    let is_free = writable.iter().any(|tree| file.starts_with(tree))
        || is_terminal(&file)
        || is_time && DEVICES.iter().any(|device| file == Path::new(device))
        // The kernel reports a missing file itself. A pipe or a deleted file has no path.
        || file.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    is_free.then_some(()).ok_or(Errno::EPERM)
}

fn file_of(caller: Caller, view: &View, form: Form) -> nix::Result<Found> {
    let (start, address, flags) = match form {
        Form::Path => (libc::AT_FDCWD, caller.argument(0), 0),
        Form::Link => (
            libc::AT_FDCWD,
            caller.argument(0),
            libc::AT_SYMLINK_NOFOLLOW,
        ),
        Form::Descriptor => (caller.argument(0) as i32, 0, 0),
        Form::At(flags) => (
            caller.argument(0) as i32,
            caller.argument(1),
            flags.map_or(0, |place| caller.argument(place) as i32),
        ),
    };
    // Without a path, the descriptor's own file is meant.
    let mut path = PathBuf::new();
    if address != 0 {
        path = caller.path(address)?;
        if path.as_os_str().is_empty() && flags & libc::AT_EMPTY_PATH == 0 {
            return Ok(Found::Nothing);
        }
    }
    lookup::find(
        caller,
        view,
        start,
        &path,
        flags & libc::AT_SYMLINK_NOFOLLOW == 0,
    )
}

fn is_terminal(file: &Path) -> bool {
    let name = file.to_str().unwrap_or_default();
    name.starts_with("/dev/pts/") || name.starts_with("/dev/tty")
}
