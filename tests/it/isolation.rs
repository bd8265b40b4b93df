//! `--isolate`.

use crate::harness::server::Server;
use crate::harness::{Project, console, directive, has, needs, needs_layer};

#[test]
fn a_private_network_hides_the_hosts_loopback() {
    needs_layer!("--isolate net");
    let server = Server::start(|_, _| "200 OK".into());
    let session = format!(
        "$ printf 'GET /seen HTTP/1.0\\n\\n' 3<>/dev/tcp/127.0.0.1/{} >&3",
        server.port
    );
    Project::session(&session).run("").passes();
    for project in [
        Project::session(&session),
        Project::session(&session).unprivileged(),
    ] {
        project
            .run("--isolate net")
            .fails_with("Connection refused")
            .says("private network")
            .omits("was open");
    }
}

#[test]
fn parallel_documents_can_share_a_port() {
    needs_layer!("--isolate net");
    needs!("python3");
    let program = "import socket, sys\nserver = socket.create_server(('127.0.0.1', 8000))\n\
                   socket.create_connection(('127.0.0.1', 8000))\nopen('meet', sys.argv[1]).close()\n";
    let project =
        Project::session("$ python3 listen.py r").file("b.md", console("$ python3 listen.py w"));
    project.bash("mkfifo meet").passes();
    project
        .file("listen.py", program)
        .run("--isolate net --parallel -j 2")
        .passes();
}

#[test]
fn the_user_stays_who_they_are() {
    needs_layer!("--isolate net");
    let project = Project::session("$ id -u >inside").unprivileged();
    project.run("--isolate net").passes();
    assert_eq!(project.read("inside"), project.bash("id -u").stdout);
}

#[test]
fn writes_are_confined() {
    needs_layer!("--isolate fs");
    let inside = "$ mkdir a; touch a/f $TMPDIR/t; mv a/f .; echo >/dev/null\n";
    for escape in ["touch ~/new", "echo >~/kept", "mv ~/kept .", "rm ~/kept"] {
        let project = Project::session(&format!("{inside}$ {escape}")).file("../home/kept", "text");
        project
            .run("--isolate fs")
            .fails_with("1 passed")
            .says("Permission denied");
        assert!(!project.exists("../home/new"));
        assert_eq!(project.read("../home/kept"), "text");
    }
    Project::session("$ touch ~/new")
        .run("--isolate-write ../home")
        .passes()
        .says("confined writes");
    Project::session("$ true")
        .run("--isolate-write missing")
        .refuses("missing");
    Project::document(&[
        &directive("file ~/new"),
        &console("text"),
        &console("$ true"),
    ])
    .run("--isolate fs")
    .fails_with("will not write");
}

#[test]
fn all_layers_work_together() {
    const ALL: &str = "--sandbox --sandbox-guard on --isolate net,fs";
    needs_layer!(ALL);
    let mock = directive("mock\n$ aws\none\n$ aws\ntwo");
    let session = console("$ aws; aws\none\ntwo\n$ tool || true\n$ $FAKE/curl || true");
    let project = Project::document(&[&mock, &directive("run tty"), &session]).unprivileged();
    let outcome = project.run(&format!("{ALL} --keep-going"));
    outcome
        .violates("tool")
        .violates("curl")
        .says("1 passed")
        .says("stubs, guard, private network, confined writes");
}

#[test]
fn a_layer_that_is_unavailable_is_refused() {
    let project = Project::session("$ touch ran");
    if has(
        "user namespaces",
        project.bash("unshare -r true").status == 0,
    ) {
        let limit = "echo 0 >/proc/sys/user/max_net_namespaces";
        project
            .bash(&format!(
                "unshare -r sh -c '{limit}; $BINARY --isolate net'"
            ))
            .refuses("cannot use --isolate net");
        assert!(!project.exists("ran"));
    }
}
