//! `--isolate machine`.
//!
//! These tests write to system paths. So they run as a user who could do no harm if the machine
//! failed them: the tests' own, or under root, `nobody` and a root on a throwaway system.

mod files;
mod installer;
mod layers;
mod programs;
mod reality;
mod users;

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::harness::{Outcome, Project, console, has, output, spawn};

/// Runs its arguments on a throwaway system: the real programs read-only, a copy of `/etc` with a
/// file mounted in it as a container has, and the project. An overlay would not do, because in a
/// container it would leave no room for the machine's.
const JAIL: &str = r#"set -e
here=$PWD top=${PWD%/*}
mount -t tmpfs -o mode=755 none "$top/jail" && cd "$top/jail"
for name in usr bin sbin lib lib64; do
  if [ -L "/$name" ]; then cp -P "/$name" .
  elif [ -d "/$name" ]; then mkdir "$name" && mount -o bind,ro "/$name" "$name"; fi
done
mkdir -p proc dev/pts dev/shm home opt root run srv var/lib var/tmp ".$top"
cp -a /etc . && touch etc/hosts && mount --bind etc/hosts etc/hosts
mount -t proc none proc && mount --bind "$top" ".$top"
mount -t devpts -o newinstance,ptmxmode=666 none dev/pts && ln -s pts/ptmx dev/ptmx
for name in null zero full random urandom tty fd stdin stdout stderr; do cp -a "/dev/$name" dev; done
mkdir old && pivot_root . old && umount -l /old && cd "$here"
"$@""#;

pub struct Host {
    project: Project,
    is_root: bool,
}

impl Host {
    fn command(&self, code: &str) -> Command {
        if !self.is_root {
            let mut command = self.project.program("bash");
            command.args(["-c", code]);
            return command;
        }
        let mut command = self.project.program("unshare");
        let inside = ["sh", "-c", JAIL, "jail", "bash", "-c", code];
        command.args(["--mount", "--pid", "--fork"]).args(inside);
        command
    }

    /// Runs bash code, in which `$BINARY` is shimdoc.
    #[track_caller]
    fn bash(&self, code: &str) -> Outcome {
        self.project.finish(spawn(&mut self.command(code)))
    }

    #[track_caller]
    fn run(&self, flags: &str) -> Outcome {
        self.bash(&format!("\"$BINARY\" --isolate machine {flags}"))
    }
}

/// The project for each user that runs shimdoc. None, where there is no machine.
fn hosts(make: impl Fn() -> Project) -> Vec<Host> {
    let probe = Project::session("$ true").unprivileged();
    let refusal = probe.run("--isolate net");
    if !has("user namespaces", refusal.status != 2) {
        return Vec::new();
    }
    let mut hosts = vec![Host {
        project: make().unprivileged(),
        is_root: false,
    }];
    let may_mount =
        || output(probe.program("unshare").uid(0).args(["--mount", "true"])).status == 0;
    if nix::unistd::geteuid().is_root() && has("a root that may mount", may_mount()) {
        let project = make().file("../jail/.keep", "");
        std::fs::copy(crate::harness::BINARY, project.path("../shimdoc")).unwrap();
        let binary = project.path("../shimdoc").canonicalize().unwrap();
        hosts.push(Host {
            project: project.env("BINARY", binary.to_str().unwrap()),
            is_root: true,
        });
    }
    hosts
}

/// The document passes for each host, with all its output shown.
#[track_caller]
fn passes(flags: &str, parts: &[&str]) {
    for host in hosts(|| Project::document(parts)) {
        host.run(&format!("--match exact {flags}")).passes();
    }
}

#[track_caller]
fn session_passes(flags: &str, session: &str) {
    passes(flags, &[&console(session)]);
}

#[test]
fn what_needs_a_machine_is_refused_without_one() {
    Project::session("$ true")
        .run("--user root")
        .refuses("add --isolate machine");
    Project::document(&["<!-- shimdoc absent /etc/hosts -->\n", &console("$ true")])
        .run("")
        .refuses("only a machine can hide /etc/hosts");
}

#[test]
fn a_pattern_that_would_hide_nothing_is_refused() {
    Project::document(&[
        "<!-- shimdoc absent /etc/*-release -->\n",
        &console("$ true"),
    ])
    .run("--isolate machine")
    .refuses("`absent` takes no pattern");
}

#[test]
fn where_mounts_are_forbidden_nothing_runs_and_the_cure_is_named() {
    let inner = console("$ touch ran");
    let outer = "$ \"$BINARY\" --isolate machine inner.md\n[2]";
    for host in hosts(|| Project::session(outer).file("inner.md", &inner)) {
        host.bash("\"$BINARY\" -v --isolate fs doc.md")
            .passes()
            .says("cannot use --isolate machine")
            .says("--isolate none");
        assert!(!host.project.exists("ran"));
    }
}

#[test]
fn a_missing_home_or_one_in_a_system_directory_takes_the_cache_too() {
    let session = "$ sudo touch /usr/local/bin/made /var/lib/made";
    for host in hosts(|| Project::session(session)) {
        host.bash("HOME=/nonexistent \"$BINARY\" --isolate machine --sandbox")
            .passes();
        if host.is_root {
            host.bash(
                "mkdir /var/lib/ci; HOME=/var/lib/ci \"$BINARY\" --isolate machine --sandbox",
            )
            .passes();
        }
    }
}

#[test]
fn a_page_for_another_system_needs_no_machine() {
    let page = "<!-- shimdoc set isolate=machine user=root os=macos -->\n";
    let outcome = Project::document(&[page, &console("$ true")]).run("-v");
    outcome.says("only for macos").omits("throwaway machine");
}

#[test]
fn a_project_that_only_roots_privilege_opens_is_no_empty_directory() {
    for host in hosts(|| Project::session("$ true"))
        .iter()
        .filter(|host| host.is_root)
    {
        host.bash("chown 7 . && chmod 700 . && \"$BINARY\" --isolate machine")
            .fails_with("run as the user who owns it");
    }
}
