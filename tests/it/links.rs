//! Links, images and anchors.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::harness::server::Server;
use crate::harness::{Project, console, spawn, wait_until};

const TARGET: &str = "# Setup\n# Setup\n## Use `foo` *now*!\n## Über 🚀 uns\n<a name=\"Named\"></a> <p id=\"para\">x</p>\n";

fn linking(text: &str) -> Project {
    Project::document(&[text, "\n"])
        .file("sub/Other page.md", TARGET)
        .file("sub/a.png", "")
        .file(".git/HEAD", "")
}

#[test]
fn anchors_follow_github_even_outside_the_run() {
    for anchor in [
        "setup",
        "setup-1",
        "use-foo-now",
        "über--uns",
        "%C3%BCber--uns",
        "Named",
        "para",
    ] {
        linking(&format!("[a](sub/Other%20page.md#{anchor})"))
            .run("links doc.md")
            .passes()
            .says("1 passed");
    }
    for anchor in ["setup-2", "usefoonow", "missing"] {
        linking(&format!("[a](sub/Other%20page.md#{anchor})"))
            .run("links doc.md")
            .fails_with(&format!("has no anchor `#{anchor}`"));
    }
}

#[test]
fn every_kind_of_link_is_checked() {
    for link in [
        "[a](PATH)",
        "![a](PATH?raw=1)",
        "[a][r]\n\n[r]: PATH",
        "<a href='/PATH'>a</a>",
        "<img src=PATH>",
    ] {
        linking(&link.replace("PATH", "sub/a.png"))
            .run("links")
            .passes()
            .says("1 passed");
        linking(&link.replace("PATH", "sub/b.png"))
            .run("links")
            .fails_with("doc.md:1")
            .says("did you mean `sub/a.png`");
    }
    linking("`[a](missing)` <!-- [a](missing) -->")
        .run("links")
        .exits(4);
}

#[test]
fn a_slip_is_explained() {
    linking("[a](Sub/a.png)")
        .run("links")
        .fails_with("in this letter case");
    linking("# Install\n[a](#instal)")
        .run("links")
        .fails_with("did you mean `#install`");
}

#[test]
fn each_of_many_slips_gets_its_suggestion() {
    let section = |n| format!("## Part number {n}\n\n[a](#prat-number-{n})\n\n");
    let outcome = linking(&(0..300).map(section).collect::<String>()).run("links --format json");
    for n in 0..300 {
        outcome.fails_with(&format!(
            "`#prat-number-{n}`; did you mean `#part-number-{n}`?"
        ));
    }
}

#[test]
fn links_and_commands_can_be_checked_apart() {
    let project = Project::document(&[&console("$ touch ran"), "[a](missing)\n"]);
    project.run("links").fails_with("missing does not exist");
    assert!(!project.exists("ran"));
    project.run("").fails_with("missing does not exist");
    project.run("--no-links").passes();
}

fn linking_to(server: &Server, paths: &[&str]) -> Project {
    Project::document(&[&paths
        .iter()
        .map(|path| format!("<{}>\n", server.url(path)))
        .collect::<String>()])
}

#[test]
fn external_links_are_fetched_only_if_asked_and_only_once() {
    let server = Server::start(|path, _| match path {
        "/moved" => "301 Moved\r\nLocation: /there".into(),
        "/loop" => "302 Found\r\nLocation: /loop".into(),
        "/gone" => "404 Not Found".into(),
        _ => "200 OK".into(),
    });
    let project = linking_to(&server, &["/a", "/a#x", "/a", "/moved", "/gone", "/loop"]);
    project
        .run("links")
        .exits(4)
        .says("6 external links not checked");
    assert!(server.requests().is_empty());
    project
        .run("links --online")
        .fails_with("4 passed, 2 failed")
        .says("answered 404");
    assert_eq!(
        server
            .requests()
            .iter()
            .filter(|path| *path == "/a")
            .count(),
        1
    );
}

#[test]
fn a_busy_server_is_asked_again_and_a_silent_one_times_out() {
    let server = Server::start(|path, before| match (path, before) {
        ("/silent", _) => loop {
            std::thread::park();
        },
        ("/busy", 2..) => "200 OK".into(),
        _ => "429 Too Many Requests\r\nRetry-After: 0".into(),
    });
    linking_to(&server, &["/busy"])
        .run("links --online")
        .passes();
    linking_to(&server, &["/always"])
        .run("links --online")
        .fails_with("429");
    linking_to(&server, &["/silent"])
        .run("links --online --timeout 300ms")
        .fails_with("timeout");
}

#[test]
fn a_signal_ends_the_wait_for_a_busy_server() {
    let server = Server::start(|_, _| "429 Too Many Requests\r\nRetry-After: 60".into());
    let project = linking_to(&server, &["/a"]);
    let child = spawn(&mut project.command("links --online"));
    wait_until("the server is asked", || !server.requests().is_empty());
    kill(Pid::from_raw(child.id().cast_signed()), Signal::SIGINT).unwrap();
    project.finish(child).exits(130);
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn one_host_gets_few_requests_at_once() {
    let (now, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let server = Server::start(move |_, _| {
        seen.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        now.fetch_sub(1, Ordering::SeqCst);
        "200 OK".into()
    });
    let paths: Vec<_> = (0..30).map(|n| format!("/{n}")).collect();
    linking_to(
        &server,
        &paths.iter().map(String::as_str).collect::<Vec<_>>(),
    )
    .run("links --online")
    .passes();
    assert!(most.load(Ordering::SeqCst) <= 4);
}
