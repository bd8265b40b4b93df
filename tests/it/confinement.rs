//! What the sandbox and a copy keep a page from writing to, without being asked.

use std::os::unix::fs::symlink;

use crate::harness::{Project, console, directive, fence, needs, needs_layer};

fn with_thesis(session: &str) -> Project {
    Project::session(session).file("../home/thesis", "mine")
}

#[test]
fn the_sandbox_and_a_copy_keep_writes_out_of_the_home() {
    needs_layer!("--isolate fs");
    for flags in ["--sandbox", "--workdir copy", "--isolate auto"] {
        for harm in [
            "find ~ -name thesis -delete",
            "cp doc.md ~/thesis",
            "mv ~/thesis .",
        ] {
            let project = with_thesis(&format!("$ {harm}"));
            let outcome = project.run(flags);
            outcome
                .fails_with("--isolate-write DIR")
                .says("confined writes");
            assert_eq!(project.read("../home/thesis"), "mine");
        }
    }
}

#[test]
fn none_lifts_what_weaker_sources_ask_for_and_a_document_cannot() {
    needs_layer!("--isolate fs");
    let project = with_thesis("$ echo new >~/thesis").file(".shimdocrc", "SHIMDOC_ISOLATE=fs,net");
    project
        .run("--sandbox --isolate none")
        .passes()
        .omits("confined");
    assert_eq!(project.read("../home/thesis"), "new\n");
    let loosening = directive("set isolate=none");
    let project = Project::document(&[&loosening, &console("$ touch ~/new")]);
    project.run("--sandbox").exits(2);
    assert!(!project.exists("../home/new"));
}

#[test]
fn exec_is_confined_only_on_request() {
    needs_layer!("--isolate fs");
    let project = Project::new();
    project
        .run("exec --isolate auto -- touch ../home/new")
        .exits(1);
    project.run("exec -- touch ../home/new").passes();
}

#[test]
fn a_shared_temporary_directory_stays_writable_unless_it_holds_the_users_files() {
    needs_layer!("--isolate fs");
    let shared = tempfile::tempdir_in("/var/tmp").unwrap();
    let session = format!("$ echo >{}/new", shared.path().display());
    let project = Project::session(&session);
    project.run("--sandbox").passes();
    project
        .run("--sandbox --isolate fs")
        .fails_with("Permission denied");
    let project = project.env("HOME", shared.path().to_str().unwrap());
    project.run("--sandbox").fails_with("Permission denied");
}

#[test]
fn a_refusal_that_the_page_shows_gets_no_hint() {
    needs_layer!("--isolate fs");
    Project::session("$ echo Permission denied; echo one\nPermission denied\ntwo")
        .run("--sandbox")
        .exits(1)
        .omits("--isolate-write");
}

#[test]
fn no_write_through_a_link_of_a_copy_reaches_a_real_file() {
    let session = "$ cat file dir/thesis dir/inner up/home/thesis\nminemineminemine\n\
                   $ for f in file dir/thesis dir/new dir/inner up/home/thesis gone; do\n\
                   > (echo x >$f) 2>/dev/null; done; true";
    for flags in ["--workdir copy", "--workdir copy --isolate none"] {
        let project = with_thesis(session);
        symlink(project.path("../home/thesis"), project.path("file")).unwrap();
        symlink("thesis", project.path("../home/inner")).unwrap();
        symlink("../home", project.path("dir")).unwrap();
        symlink("..", project.path("up")).unwrap();
        symlink("../home/missing", project.path("gone")).unwrap();
        project.run(flags).passes();
        assert_eq!(project.read("../home/thesis"), "mine");
        assert!(!project.exists("../home/new") && !project.exists("../home/missing"));
    }
}

#[test]
fn a_copy_keeps_the_modes_of_directories() {
    let session =
        console("$ stat -c %a keys closed\n700\n555\n$ cat closed/link\nmine\n$ chmod 755 keys");
    let project = Project::document(&[&session])
        .file("second.md", &session)
        .file("../home/thesis", "mine")
        .file("keys/id", "")
        .file("closed/file", "");
    symlink("../../home/thesis", project.path("closed/link")).unwrap();
    let project = project
        .mode("keys", 0o700)
        .mode("closed", 0o555)
        .unprivileged();
    project.run("--workdir copy -j 1").passes();
    project.mode("closed", 0o755);
}

#[test]
fn a_hooks_repository_is_out_of_reach_in_every_directory() {
    needs!("git");
    let project = Project::session("$ cd \"$(mktemp -d -p ~)\"\n$ git init -q\n$ ls -A\n.git");
    let hooks = project.path("real.git");
    let project = project.env("GIT_DIR", hooks.to_str().unwrap());
    project.run("").passes();
    project.run("exec -- sh -c 'test -z \"$GIT_DIR\"'").passes();
    assert!(!project.exists("real.git"));
    project.run("--keep-env GIT_DIR").exits(1);
    assert!(project.exists("real.git"));
}

#[test]
fn a_file_directive_writes_nowhere_in_the_users_home() {
    let file = directive("file f") + &fence("text", "new");
    let project =
        Project::document(&[&console("$ cd ~/.config"), &file]).file("../home/.config/f", "mine");
    project.run("").fails_with("your own home");
    assert_eq!(project.read("../home/.config/f"), "mine");
}

#[test]
fn without_the_guard_a_mode_does_not_change_through_a_link_of_a_copy() {
    let project = Project::session("$ chmod 777 link")
        .file("../home/own", "")
        .mode("../home/own", 0o600);
    symlink(project.path("../home/own"), project.path("link")).unwrap();
    project.run("--workdir copy --sandbox-guard off").passes();
    project.bash("ls -l ~/own").says("-rw-------");
}
