//! Modes, owners and times under confined writes.

use std::os::unix::fs::MetadataExt;

use super::GUARD;
use crate::harness::{Project, console, needs, needs_layer};

fn with_notes(session: &str) -> Project {
    Project::session(session).file("../home/dir/notes", "mine")
}

/// Any change of a file's attributes moves its `ctime`.
fn stamps(project: &Project) -> [(u32, i64, i64); 3] {
    ["dir", "dir/notes", "back"].map(|name| {
        let file = project
            .path("../home")
            .join(name)
            .symlink_metadata()
            .unwrap();
        (file.mode(), file.ctime(), file.ctime_nsec())
    })
}

fn with_links(project: Project) -> Project {
    let links = "ln -s ~/dir/notes link; ln -s ../home/dir away; ln -s $PWD/doc.md ~/back";
    project.bash(links).passes();
    project.unprivileged()
}

#[test]
fn nothing_outside_changes() {
    needs_layer!("--sandbox --sandbox-guard on --isolate fs");
    for command in [
        "chmod 600 ~/dir/notes",
        "/bin/chmod -R go= ~/dir",
        "cd ~/dir; chmod 700 .",
        "chmod 600 ../home/dir/notes",
        "chmod 600 link",
        "chmod 600 away/../dir/notes",
        "chmod 600 /dev/stdin <link",
        "chmod 600 /proc/thread-self/fd/7 7<link",
        "touch -c -d 2001-01-01 ~/dir/notes",
        "touch - 1<link",
        "touch -h ~/back",
        "touch -h away/",
    ] {
        for flags in ["--sandbox", "--isolate fs"] {
            let project = with_links(with_notes(&format!("$ {command}")));
            let before = stamps(&project);
            project.run(flags).fails_with("--isolate-write DIR");
            assert_eq!(stamps(&project), before, "{command}");
            project.run("--isolate-write ../home").passes();
        }
    }
}

/// Prints the calls that did not end as the second argument says.
const CALLS: &str = r#"
import ctypes, errno, fcntl, os, platform, sys
libc = ctypes.CDLL(None, use_errno=True)
path, should_refuse = sys.argv[1].encode(), sys.argv[2] == 'refused'
file, user, here = os.open(path, os.O_RDONLY), os.getuid(), -100
def raw(number: int, *arguments: object) -> None:
    if libc.syscall(number, *[ctypes.c_long(a) if type(a) is int else a for a in arguments]) < 0:
        raise OSError(ctypes.get_errno(), '')
calls = '''os.chmod(path, 0o600); os.chmod(file, 0o600); libc.lchmod(path, 0o600) and raw(452, here, path, 0o600, 256)
os.chown(path, user, -1); os.lchown(path, user, -1); os.chown(file, user, -1); os.chown(path, user, -1, dir_fd=os.open('.', 0))
os.utime(path); os.utime(file); os.truncate(path, 0); fcntl.ioctl(file, 0x40086602, fcntl.ioctl(file, 0x80086601, bytes(8)))
os.setxattr(path, 'user.a', b''); os.setxattr(file, 'user.b', b''); os.setxattr(path, 'user.c', b'', follow_symlinks=False)
os.removexattr(path, 'user.a'); os.removexattr(file, 'user.b'); os.removexattr(path, 'user.c', follow_symlinks=False)
raw(452, file, b'', 0o600, 4096); raw(463, here, path, 0, b'user.d', bytes(16), 16); raw(466, here, path, 0, b'user.d')
raw(469, here, path, bytes(24), 24, 0)'''
if platform.machine() == 'x86_64':
    calls += '; raw(132, path, 0); raw(235, path, 0); raw(261, here, path, 0)'
for call in calls.replace('\n', '; ').split('; '):
    try:
        eval(call)
        was_refused = False
    except OSError as error:
        was_refused = error.errno == errno.EPERM
    if was_refused != should_refuse:
        print(call)
"#;

#[test]
fn every_call_is_judged() {
    needs_layer!("--sandbox --sandbox-guard on --isolate fs");
    needs!("python3");
    let session = "$ python3 calls.py ~/dir/notes refused\n$ python3 calls.py own done";
    let project = with_notes(session).file("own", "").file("calls.py", CALLS);
    project.run("--isolate fs --match exact").passes();
    assert_eq!(project.read("../home/dir/notes"), "mine");
}

#[test]
fn honest_work_goes_on() {
    needs_layer!("--sandbox --sandbox-guard on --isolate fs");
    let session = "$ set -e; mkdir -p a/b; echo >a/b/f; ln -s ~/dir a/out; mkfifo a/pipe; chmod -R go= a\n\
        $ cp -a a $TMPDIR/copy; tar cf a.tar a; tar xpf a.tar -C $TMPDIR; stat -c %a $TMPDIR/a/b\n700\n\
        $ touch -h link; chmod 600 ~/back; touch /dev/null; echo | chmod 600 /dev/stdin\n\
        $ (exec 5>gone; rm gone; chmod 600 /dev/fd/5)\n\
        $ (exec 5>a/b/f; chmod 0 a; touch - >&5; status=$?; chmod 700 a; exit $status)\n\
        $ set +e; touch -c ~/missing; touch -h ~/missing\ntouch: ...No such file or directory\n[1]";
    with_links(with_notes(session))
        .run("--sandbox-allow rm --match exact")
        .passes();
    Project::document(&["<!-- shimdoc run tty -->\n", &console("$ chmod g-w $(tty)")])
        .run("--sandbox")
        .passes();
}

#[test]
fn a_copy_is_covered_without_the_sandbox() {
    needs_layer!("--sandbox --sandbox-guard on --isolate fs");
    let project = with_links(with_notes("$ chmod 600 link"));
    let before = stamps(&project);
    project.run("--workdir copy").fails_with("not permitted");
    assert_eq!(stamps(&project), before);
}

#[test]
fn a_guard_that_is_off_leaves_the_listener_to_the_document() {
    needs_layer!("--sandbox --sandbox-guard on --isolate fs");
    let inner = console("$ true");
    let project = Project::session(&format!("$ $BINARY {GUARD} inner.md")).file("inner.md", &inner);
    for flags in ["--sandbox", "--isolate fs"] {
        let flags = format!("{flags} doc.md");
        project.run(&flags).fails_with("--sandbox-guard off");
        project
            .run(&format!("{flags} --sandbox-guard off"))
            .passes()
            .says("modes and times were not confined");
    }
    let nested = "$ $BINARY --workdir copy inner.md\n...\n\
                  sandbox: confined writes; modes and times were not confined (another guard ...";
    Project::session(nested)
        .file("inner.md", inner)
        .run("--workdir copy doc.md")
        .passes();
}
