//! Directives at real paths, and `changes`.

use super::{hosts, passes};
use crate::harness::{Project, console, directive, fence};

#[test]
fn files_are_faked_and_hidden_at_any_path_for_one_case() {
    let parts = [
        "## faked\n",
        &directive("file /etc/os-release"),
        &fence("sh", "ID=teapot"),
        &directive("file /usr/bin/sync"),
        &fence("text", "replaced"),
        &directive("file /usr/share/doc/bash/new/deep/file"),
        &fence("text", "deep"),
        &console(
            "$ . /etc/os-release; echo $ID; cat /usr/bin/sync /usr/share/doc/bash/new/deep/file; ls -d /usr/share /opt\nteapot\nreplaced\ndeep\n/opt\n/usr/share",
        ),
        &directive("absent /etc/hosts /usr/share /opt /no/such/file"),
        &console(
            "$ ls /etc/hosts /usr/share /opt 2>/dev/null\n[2]\n$ sudo sh -c 'echo closed >/etc/key; chmod 0 /etc/key'",
        ),
        &directive("check-file /etc/key"),
        &fence("text", "closed"),
        "## real\n",
        &console(
            "$ ! grep -q teapot /etc/os-release && test -e /etc/hosts -a -d /usr/share -a ! -e /etc/key",
        ),
    ];
    passes("--cases 2", &parts);
}

#[test]
fn a_relative_path_follows_the_shell_to_a_directory_that_only_the_machine_has() {
    let parts = [
        &*console("$ mkdir ~/new; cd ~/new"),
        &directive("file note"),
        &fence("text", "here"),
        &console("$ cat /home/me/new/note\nhere"),
    ];
    passes("", &parts);
}

#[test]
fn changes_lists_all_that_a_block_did_to_real_files() {
    let block = "
$ echo x >>/etc/hosts; touch /etc/passwd; rm /usr/bin/sync; mkdir -p /top/empty ~/.config; ln -s x ~/.config/link
$ chmod +x kept; rm -r tree; mkdir -p tree/a; echo same >tree/a/same; : >\"$(printf '/tmp/two\\nlines')\"; rm /etc/before";
    let listed = "changes
~ /etc/hosts
- /usr/bin/sync
+ /top/empty/
+ ~/.config/link
~ kept
- tree/a/gone
- tree/b/c/gone
+ /tmp/two\\nlines
- /etc/before";
    let project = |listed: &str| {
        let before = console("$ touch /etc/before /etc/unrelated");
        let between = [directive("file /etc/later"), fence("text", "x")].concat();
        let project = Project::document(&[&before, &console(block), &between, &directive(listed)]);
        let project = project.file("kept", "").file("tree/a/same", "same\n");
        project.file("tree/a/gone", "").file("tree/b/c/gone", "")
    };
    for host in hosts(|| project(listed)) {
        host.run("--user root").passes();
    }
    for host in hosts(|| project(&listed.replace("~ kept\n", ""))) {
        host.run("--user root")
            .fails_with("the list of changes")
            .says("~ kept");
        host.run("--user root --update").passes();
        assert!(host.project.read("doc.md").contains("\n~ kept\n"));
    }
}

#[test]
fn what_cannot_work_names_the_machine() {
    let session = "$ perl -e 'rename q(tree), q(other) or die $!'";
    crate::harness::needs!("perl");
    for host in hosts(|| Project::session(session).file("tree/file", "")) {
        host.run("")
            .fails_with("a machine cannot rename a directory");
    }
}
