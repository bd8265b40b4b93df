//! External links, against servers on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::harness::server::Server;
use crate::harness::{Project, spawn, wait_until};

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
fn one_host_gets_four_requests_at_once() {
    let (now, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let server = Server::start(move |_, _| {
        seen.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        wait_until("four are open", || seen.load(Ordering::SeqCst) >= 4);
        // A fifth gets the time to arrive.
        std::thread::sleep(Duration::from_millis(20));
        now.fetch_sub(1, Ordering::SeqCst);
        "200 OK".into()
    });
    let paths = ["/a", "/b", "/c", "/d", "/e", "/f", "/g", "/h"];
    linking_to(&server, &paths).run("links --online").passes();
    assert_eq!(most.load(Ordering::SeqCst), 4);
}

#[test]
fn only_a_503_that_names_a_time_is_tried_again() {
    let server = Server::start(|path, before| match (path, before) {
        (_, 1..) => "200 OK".into(),
        ("/soon", _) => "503 Unavailable\r\nRetry-After: 0".into(),
        _ => "503 Unavailable".into(),
    });
    linking_to(&server, &["/soon"])
        .run("links --online")
        .passes();
    linking_to(&server, &["/down"])
        .run("links --online")
        .fails_with("answered 503");
}

#[test]
fn a_location_is_encoded_and_resolved() {
    let server = Server::start(|path, _| match path {
        "/a/b/start" => "307 Moved\r\nLocation: ../zu spät?q=1#end".into(),
        "/a/zu%20sp%C3%A4t?q=1" => "200 OK".into(),
        "/nowhere" => "302 Found".into(),
        _ => "404 Not Found".into(),
    });
    linking_to(&server, &["/a/b/start"])
        .run("links --online")
        .passes();
    linking_to(&server, &["/nowhere"])
        .run("links --online")
        .fails_with("does not say where to");
}

#[test]
fn an_ignored_link_is_never_fetched() {
    let server = Server::start(|_, _| "200 OK".into());
    linking_to(&server, &["/a", "/private/b"])
        .run("links --online --ignore-link '*/private/*'")
        .passes();
    assert_eq!(server.requests(), ["/a"]);
}

/// A server whose `answer` gets a request's whole head, in lower case. Returns its port.
fn serve(answer: impl Fn(&str) -> String + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let status = answer(&head.join("\n").to_lowercase());
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            );
        }
    });
    port
}

#[test]
fn a_request_accepts_pages_and_anything_else() {
    let port = serve(|head| {
        let accept = head
            .lines()
            .find(|line| line.starts_with("accept:"))
            .unwrap_or_default();
        let is_right = accept.contains("text/html") && accept.contains("*/*");
        if is_right {
            "200 OK"
        } else {
            "406 Not Acceptable"
        }
        .into()
    });
    Project::document(&[&format!("<http://127.0.0.1:{port}/>")])
        .run("links --online")
        .passes();
}

#[test]
fn a_cookie_goes_only_to_its_host_and_only_along_its_chain() {
    let guarded = serve(|head| {
        if head.contains("cookie: a=1; b=2") {
            "200 OK"
        } else {
            "403 Forbidden"
        }
        .into()
    });
    let door = serve(move |head| {
        let host = if head.starts_with("get /other") {
            "localhost"
        } else {
            "127.0.0.1"
        };
        let cookies = "Set-Cookie: a=1; Path=/\r\nSet-Cookie: b=2";
        format!("302 Found\r\n{cookies}\r\nLocation: http://{host}:{guarded}/")
    });
    let through_door = format!("<http://127.0.0.1:{door}/>\n");
    Project::document(&[&through_door])
        .run("links --online")
        .passes();
    for refused in [format!("{door}/other"), format!("{guarded}/")] {
        Project::document(&[&through_door, &format!("<http://127.0.0.1:{refused}>")])
            .run("links --online")
            .fails_with("answered 403")
            .says("1 passed, 1 failed");
    }
}

#[test]
fn a_proxy_is_chosen_by_the_scheme() {
    let server = Server::start(|_, _| "200 OK".into());
    let proxy = Server::start(|_, _| "403 Forbidden".into());
    let with = |name| linking_to(&server, &["/a"]).env(name, &proxy.url(""));
    with("https_proxy").run("links --online").passes();
    with("http_proxy")
        .env("no_proxy", "a.invalid, 127.0.0.1")
        .run("links --online")
        .passes();
    assert!(proxy.requests().is_empty());
    with("HTTP_PROXY").run("links --online").fails_with("403");
    linking_to(&server, &["/a"])
        .env("all_proxy", "not a url")
        .run("links --online")
        .fails_with("`all_proxy` is not the URL of a proxy");
}
