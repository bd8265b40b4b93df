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

fn asked(server: &Server, path: &str) -> usize {
    server
        .requests()
        .iter()
        .filter(|asked| *asked == path)
        .count()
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
    assert_eq!(asked(&server, "/a"), 1);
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
        .run("links --online --allow-empty")
        .passes()
        .says("1 under a rate limit");
    linking_to(&server, &["/silent"])
        .run("links --online --allow-empty --timeout 300ms")
        .passes()
        .says("1 without an answer");
    assert_eq!(asked(&server, "/silent"), 1);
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
fn a_fault_of_the_server_is_tried_once_more() {
    let server = Server::start(|path, before| match (path, before) {
        ("/mended", 1..) => "200 OK".into(),
        _ => "502 Bad Gateway".into(),
    });
    linking_to(&server, &["/mended", "/down"])
        .run("links --online")
        .fails_with("answered 502")
        .says("1 passed, 1 failed");
    assert_eq!(asked(&server, "/down"), 2);
}

#[test]
fn a_dropped_connection_is_tried_once_more_and_then_skipped() {
    for (drops, result) in [(1, "1 passed"), (2, "1 without an answer")] {
        let count = AtomicUsize::new(0);
        let port = serve(move |_| {
            let is_dropped = count.fetch_add(1, Ordering::SeqCst) < drops;
            if is_dropped { "" } else { "200 OK" }.into()
        });
        Project::document(&[&format!("<http://127.0.0.1:{port}/>")])
            .run("links --online --allow-empty")
            .passes()
            .says(result);
    }
}

#[test]
fn only_a_clear_answer_breaks_a_link() {
    let server = Server::start(|path, _| match path {
        "/challenge" => "202 Accepted\r\nX-Amzn-Waf-Action: challenge".into(),
        "/later" => "503 Unavailable\r\nRetry-After: 7200".into(),
        "/app" => "302 Found\r\nLocation: teapot://open".into(),
        status => format!("{} Words", &status[1..]),
    });
    let unclear = [
        "/200",
        "/401",
        "/403",
        "/999",
        "/challenge",
        "/later",
        "/app",
    ];
    linking_to(&server, &unclear)
        .run("links --online")
        .passes()
        .says("1 under a rate limit, 4 refused to a robot, 1 that cannot be fetched");
    linking_to(&server, &["/400", "/404", "/410", "x/200"])
        .run("links --online")
        .fails_with("0 passed, 4 failed")
        .says("its port is not a number");
}

#[test]
fn twenty_redirects_are_followed() {
    let server = Server::start(|path, _| match path[1..].parse::<u32>().unwrap() {
        0 => "200 OK".into(),
        left => format!("302 Found\r\nLocation: /{}", left - 1),
    });
    linking_to(&server, &["/20", "/21"])
        .run("links --online")
        .fails_with("too many redirects")
        .says("1 passed, 1 failed");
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

/// A server whose `answer` gets a request's whole head, in lower case. An empty answer drops the
/// connection. Returns its port.
fn serve(answer: impl Fn(&str) -> String + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let status = answer(&head.join("\n").to_lowercase());
            if status.is_empty() {
                continue;
            }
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
        if is_right { "200 OK" } else { "404 Not Found" }.into()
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
            "404 Not Found"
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
            .fails_with("answered 404")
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
    with("HTTP_PROXY")
        .run("links --online --allow-empty")
        .passes()
        .says("1 that the proxy did not fetch");
    assert_eq!(proxy.requests(), [server.url("/a")]);
}

#[test]
fn a_proxy_gets_its_login_and_passes_a_clear_answer_on() {
    let server = Server::start(|_, _| "200 OK".into());
    let port = serve(|head| {
        // "me:a@b", in base64 and then in lower case.
        if !head.contains("proxy-authorization: basic bwu6yubi") {
            "407 Who"
        } else if head.starts_with("connect") || head.contains("/far") {
            "502 Bad Gateway"
        } else if head.contains("/here?a=b ") {
            "200 OK"
        } else {
            "404 Not Found"
        }
        .into()
    });
    let mut text = format!("<https://127.0.0.1:{}/>\n", server.port);
    for path in ["/here?a=b", "/gone", "/far"] {
        text += &format!("<{}>\n", server.url(path));
    }
    Project::document(&[&text])
        .env("all_proxy", &format!("me:a%40b@127.0.0.1:{port}"))
        .run("links --online")
        .fails_with("1 passed, 1 failed")
        .says("2 that the proxy did not fetch");
    assert!(server.requests().is_empty());
}

#[test]
fn a_proxy_that_cannot_be_used_is_named_and_not_passed_by() {
    let server = Server::start(|_, _| "200 OK".into());
    let address = format!("127.0.0.1:{}", server.port);
    let schemes = ["socks", "socks4", "SOCKS5", "socks5h", "ftp", ""];
    let values = schemes.map(|scheme| format!("{scheme}://{address}"));
    for value in
        values
            .iter()
            .map(String::as_str)
            .chain(["not a url", "http://", "/", "é", "http://[", "@"])
    {
        linking_to(&server, &["/a"])
            .env("all_proxy", value)
            .run("links --online --allow-empty")
            .passes()
            .says("1 since `all_proxy` names no HTTP proxy");
    }
    assert!(server.requests().is_empty());
}
