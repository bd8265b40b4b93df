//! Mocks at real paths, and the programs that a case installs.

use super::{hosts, passes};
use crate::harness::{Project, console, directive};

const GUARDS: [&str; 3] = ["--sandbox", "--sandbox --sandbox-guard off", ""];

#[test]
fn a_mock_answers_at_the_real_path_until_it_is_removed() {
    for flags in GUARDS {
        let parts = [
            &*directive("mock\n$ uname -s\nTeapot\n$ no-such-program\nhere"),
            &console(
                "$ /usr/bin/uname -s; env -i sh -c 'PATH=/usr/bin:/bin; uname -s; no-such-program'\nTeapot\nTeapot\nhere",
            ),
            &directive("calls uname\nuname -s\nuname -s"),
            &directive("unmock uname no-such-program"),
            &console("$ /usr/bin/uname -s; [ ! -e /usr/bin/no-such-program ]\nLinux"),
        ];
        passes(flags, &parts);
    }
}

#[test]
fn a_spy_counts_each_call_once_by_whatever_path() {
    for flags in GUARDS {
        let parts = [
            &*directive("spy uname"),
            &console(
                "$ uname; sh -c '/usr/bin/uname -s; PATH=/usr/bin uname -o >/dev/null'\nLinux\nLinux",
            ),
            &directive("calls uname\nuname\nuname -s\nuname -o"),
        ];
        passes(flags, &parts);
    }
}

#[test]
fn a_mock_that_calls_itself_fails_at_once() {
    let mock = directive("mock uname\necho \"$(/usr/bin/uname)\"");
    for host in hosts(|| Project::document(&[&mock, &console("$ uname\nLinux")])) {
        host.run("").fails_with("calls itself");
    }
}

#[test]
fn an_absent_program_is_gone_from_its_path_and_can_be_installed() {
    let install = r#"$ printf '#!/bin/sh\necho mine\n' | sudo tee /usr/local/bin/{helm,uname,aws} >/dev/null
$ sudo chmod +x /usr/local/bin/{helm,uname,aws}; helm; uname
mine
mine"#;
    for flags in GUARDS {
        let parts = [
            &*directive("absent helm uname"),
            &console("$ command -v helm uname || ls /usr/bin/uname 2>/dev/null\n[2]"),
            &console(install),
            &directive("unmock uname"),
            &console("$ /usr/bin/uname\nLinux"),
        ];
        passes(flags, &parts);
    }
}

#[test]
fn an_installed_program_runs_past_its_stub_and_what_it_starts_is_judged() {
    let install = r#"$ mkdir /opt/helm; printf '#!/bin/sh\necho mine; "$@"\n' >/opt/helm/run; chmod +x /opt/helm/run; ln -s /opt/helm/run /usr/local/bin/helm; helm
mine
"#;
    let project = |more: &str| Project::session(&format!("{install}{more}"));
    for host in hosts(|| project("")) {
        host.run("--user root --sandbox").passes();
        host.run("--user root --sandbox --sandbox-guard off")
            .passes();
        host.run("--user root --sandbox-deny helm")
            .fails_with("`helm` is denied");
    }
    for (more, name) in [
        ("$ helm tool || true", "tool"),
        ("$ helm /usr/bin/sync || true", "sync"),
        (
            "$ touch \"$FAKE/tool\"; chmod 700 \"$FAKE/tool\"; tool || true",
            "tool",
        ),
        (
            "$ ln -s \"$FAKE/tool\" /usr/local/bin/other; other || true",
            "tool",
        ),
    ] {
        for host in hosts(|| project(more)) {
            host.run("--user root --sandbox --keep-env FAKE")
                .violates(name);
        }
    }
}

#[test]
fn a_recording_is_made_and_replayed_at_real_paths() {
    let session = "$ sudo -E sh -c 'PATH=$FAKE:/usr/bin; fetch /usr/local/bin/got' && cat /usr/local/bin/got\nfetched";
    let project = || Project::session(session).script("../fake/fetch", "echo fetched >\"$1\"");
    for host in hosts(project) {
        host.run("--sandbox --keep-env FAKE --record fetch")
            .passes();
        host.project.write("../fake/fetch", "#!/bin/sh\nexit 9\n");
        host.run("--sandbox --keep-env FAKE")
            .passes()
            .says("replayed");
    }
}

#[test]
fn a_shell_can_be_absent_though_the_shims_need_it() {
    let session = console("$ command -v dash bash\n[1]\n$ sudo sh -c 'echo runs'\nruns");
    passes("--sandbox", &[&directive("absent dash bash"), &session]);
}

#[test]
fn a_recording_says_when_it_lacked_the_real_network() {
    crate::harness::needs!("bash");
    let stream = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let datagrams = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    let places = [
        ("tcp", stream.local_addr().unwrap().port()),
        ("udp", datagrams.local_addr().unwrap().port()),
    ];
    let [refused, unanswered] = places.map(|(kind, port)| {
        format!("bash -c 'exec 3<>/dev/{kind}/127.0.0.1/{port} && echo >&3 && read <&3'")
    });
    let project = |code: &str| Project::session("$ fetch || true").script("../fake/fetch", code);
    for isolation in ["machine", "net"] {
        let record = format!("\"$BINARY\" --isolate {isolation} --record fetch 2>&1");
        for host in hosts(|| project(&unanswered)) {
            host.bash(&record).fails_with("tried to reach the network");
            assert!(!host.project.exists("doc.md.mocks"));
        }
        for host in hosts(|| project(&refused)) {
            host.bash(&record).passes().says("could not connect");
        }
        for host in hosts(|| project("exit 1")) {
            host.bash(&record).passes().omits("could not connect");
        }
    }
}
