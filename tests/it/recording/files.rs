//! A recording holds what a call did to files, and a replay destroys nothing.

use crate::harness::server::Server;
use crate::harness::{Project, needs};

const PRIVATE: &str = "--workdir temp --clean-env";

fn recorded(project: Project, flags: &str) -> Project {
    project.run(&format!("{flags} --record tool")).passes();
    project.forget("tool");
    project.run(flags).passes();
    assert!(!project.ran("tool"));
    project
}

#[test]
fn in_a_directory_that_stays_a_replay_leaves_the_users_edits() {
    for action in [
        "echo new >f",
        "sed -i.bak s/old/new/ f",
        "rm f",
        "echo x >g; mv g f",
        "ln -sf g f",
    ] {
        let project = Project::session("$ tool")
            .fake("tool", action)
            .file("f", "old\nkept\n");
        let project = recorded(project, "");
        project.write("f", "old\nkept\n");
        project.run("").passes();
        project.bash("rm -f f; echo precious >f").passes();
        project.run("").fails_with("cannot replay the file f");
        assert_eq!(project.read("f"), "precious\n", "{action}");
    }
}

#[test]
fn an_older_format_replaces_only_what_it_would_write() {
    let recording = "# shimdoc mocks, format 2\n$ tool\n@ file f 644\n| new\n@ end\n";
    let project = Project::session("$ tool").file("doc.md.mocks", recording);
    project.run("").passes();
    project.run("").passes();
    project.write("f", "precious");
    project.run("").fails_with("a replay destroys nothing");
    assert_eq!(project.read("f"), "precious");
}

#[test]
fn calls_that_build_on_each_other_replay_over_their_own_result() {
    let project = Project::session("$ tool 1; tool 2; tool 3; cat f log\n3\nstart\n1\n2\n3");
    let project = project
        .fake("tool", "echo $1 >f; echo $1 >>log")
        .file("log", "start\n");
    let project = recorded(project, "--match exact");
    project.write("log", "start\n");
    project.run("--match exact").passes();
}

#[test]
fn a_replay_brings_back_nothing_that_a_file_held_before() {
    for action in [
        "chmod 755 app",
        "echo >>app",
        "mv app b; mv b app",
        "cp app copy; mv copy app",
        "sed -i.bak s/one/1/ app",
    ] {
        let project = Project::session("$ tool app\n$ sh app\ngood").fake("tool", action);
        let project = recorded(project.file("app", "# one\necho good\n"), "--workdir copy");
        project.write("app", "# one\necho broken\n");
        project.run("--workdir copy").exits(1);
    }
}

#[test]
fn a_private_or_ignored_file_stays_out_of_a_recording() {
    let project = |action: &str, session: &str| {
        let project = Project::session(session)
            .fake("tool", action)
            .file(".gitignore", "ignored");
        project
            .file("ignored", "host=inner-name\nport=1\n")
            .file("own", "my diary\nof days\n")
            .mode("own", 0o600)
    };
    for (action, session) in [
        ("echo more >>ignored; echo more >>own", "$ tool"),
        ("mv own moved; chmod 600 ignored", "$ tool"),
        ("cp $1 backup", "$ tool own"),
        ("echo other >own; rm ignored", "$ tool"),
        ("cat own", "$ tool"),
        ("wc -l", "$ tool <own"),
    ] {
        let project = project(action, session);
        project.run("--record tool").passes();
        let recording = project.read("doc.md.mocks");
        assert!(
            !recording.contains("inner-name") && !recording.contains("diary"),
            "{recording}"
        );
    }
    for action in [
        "sed -i s/1/2/ ignored",
        "sed -i s/days/nights/ own",
        "(echo; cat own) >bundle",
    ] {
        let project = project(action, "$ tool");
        project
            .run("--record tool")
            .fails_with("ignored or private file");
        assert!(!project.exists("doc.md.mocks"));
    }
}

#[test]
fn files_follow_the_calls_directory_and_its_arguments() {
    for (session, flags) in [
        (
            "d=$(mktemp -d); tool --out=$d/a/x; cat $d/a/x; rm -r $d",
            "",
        ),
        ("d=$(mktemp -d); tool --out=$d/a/x; cat $d/a/x", PRIVATE),
        (
            "d=$(mktemp -d dl.XXXXXXXX); tool --out=$d/x; cat $d/x",
            PRIVATE,
        ),
        ("cd $(mktemp -d); tool --out=x; cat x", PRIVATE),
        ("tool --out=$HOME/x; cat ~/x", PRIVATE),
        ("tool --out=$HOME/x; cat ~/x; rm ~/x", ""),
        (
            "mkdir -p a$$/b; cd a$$/b; tool --out=../x; cat ../x",
            PRIVATE,
        ),
    ] {
        let project = Project::session(&format!("$ {session}\npayload"));
        let action = "f=${1#--out=}; mkdir -p $(dirname $f); echo payload >$f";
        recorded(project.fake("tool", action), flags);
    }
    let project = Project::session("$ . ./build; cat site/x").fake("tool", "echo >x");
    let project = recorded(
        project.file("build", "mkdir site; (cd site; tool)"),
        "--workdir copy",
    );
    project
        .file("build", "mkdir site; tool")
        .run("--workdir copy")
        .fails_with("No such file");
}

#[test]
fn empty_input_and_input_that_is_opened_by_name_are_checked() {
    for (action, command, old) in [
        ("wc -l", "cat in | tool", ""),
        ("wc -l", "tool <in", ""),
        ("cat /dev/stdin", "tool <in", "one\n"),
    ] {
        let project = Project::session(&format!("$ {command}")).fake("tool", action);
        let project = recorded(project.file("in", old), "");
        project
            .file("in", "other\n")
            .run("")
            .fails_with("differs from the recording");
    }
}

#[test]
fn a_real_download_clone_and_removal_replay_offline() {
    needs!("curl", "git");
    let project = Project::new()
        .file("origin/a", "first\n")
        .file("origin/b", "second\n");
    project
        .bash(
            "rm $FAKE/curl; cd origin && git init -q -b main && git add . && \
             git -c user.name=a -c user.email=a@b commit -qm one && git update-server-info",
        )
        .passes();
    let repository = project.path("origin/.git");
    let server = Server::files(repository);
    let url = format!("http://127.0.0.1:{}", server.port);
    project.write(
        "doc.md",
        crate::harness::console(&format!(
            "$ d=$(mktemp -d); curl -fsS -o \"$d/head\" {url}/HEAD; cat \"$d/head\"\nref: refs/heads/main\n\
             $ git clone -q {url} ~/clone && cd ~/clone\n$ git rm a\nrm 'a'\n$ ls; cat b\nb\nsecond"
        )),
    );
    project
        .run(&format!("{PRIVATE} --match exact --record curl,git"))
        .passes();
    let requests = server.requests();
    std::fs::remove_dir_all(project.path("origin")).unwrap();
    let project = project.fake("git", "").fake("curl", "");
    project
        .run(&format!("{PRIVATE} --match exact --sandbox --isolate auto"))
        .passes();
    assert!(!project.ran("git") && !project.ran("curl"));
    assert_eq!(server.requests(), requests);
}
