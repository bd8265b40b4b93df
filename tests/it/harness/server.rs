//! An HTTP server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

pub struct Server {
    pub port: u16,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `answer` gets a path and how often it was asked for before. It gives the status and any
    /// headers.
    pub fn start(answer: impl Fn(&str, usize) -> String + Send + Sync + 'static) -> Self {
        Self::with_bodies(move |path, before| (answer(path, before), Vec::new()))
    }

    /// Serves the files below `top`.
    pub fn files(top: std::path::PathBuf) -> Self {
        Self::with_bodies(move |path, _| {
            let relative = path.split('?').next().unwrap().trim_start_matches('/');
            match std::fs::read(top.join(relative)) {
                Ok(body) => ("200 OK".to_owned(), body),
                Err(_) => ("404 Not Found".to_owned(), Vec::new()),
            }
        })
    }

    fn with_bodies(
        answer: impl Fn(&str, usize) -> (String, Vec<u8>) + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            requests: Arc::default(),
        };
        let shared = Arc::new((Arc::clone(&server.requests), answer));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                thread::spawn(move || {
                    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                    let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                        return;
                    };
                    let mut requests = shared.0.lock().unwrap();
                    let before = requests.iter().filter(|earlier| *earlier == path).count();
                    requests.push(path.to_owned());
                    drop(requests);
                    let (status, body) = shared.1(path, before);
                    let length = body.len();
                    let _ = write!(
                        stream,
                        "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
                    );
                    let _ = stream.write_all(&body);
                });
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}
