//! Fetches external links, several at once and politely. `client` fetches one.

mod client;
mod proxy;

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};
use std::thread;
use std::time::{Duration, Instant};

use super::url;
use super::verdict::FetchError;
use crate::os::interrupt;
use client::Client;

const LONGEST_REQUEST: Duration = Duration::from_secs(10);
const REQUESTS_AT_ONCE: usize = 8;
const REQUESTS_TO_ONE_HOST: usize = 4;
const RETRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The final status, or why there was none.
pub(super) type Fetched = Result<u16, FetchError>;

#[derive(Default)]
struct Host<'a> {
    urls: Vec<&'a str>,
    /// Whoever is told to wait holds this, so that the other requests to the host wait too.
    gate: RwLock<()>,
}

/// URLs of one host that are fetched one after the other.
struct Lane<'a> {
    urls: &'a [&'a str],
    gate: &'a RwLock<()>,
}

/// After a signal, the remaining URLs get no answer.
pub(super) fn fetch_all(urls: &BTreeSet<&str>, timeout: Duration) -> HashMap<String, Fetched> {
    if urls.is_empty() {
        return HashMap::new();
    }
    let mut hosts: HashMap<_, Host> = HashMap::new();
    for url in urls {
        let host = client::parse(url).map(|url| (url::host(&url), url.port_u16()));
        hosts.entry(host.ok()).or_default().urls.push(url);
    }
    let mut lanes = Vec::new();
    for Host { urls, gate } in hosts.values() {
        for urls in urls.chunks(urls.len().div_ceil(REQUESTS_TO_ONE_HOST)) {
            lanes.push(Lane { urls, gate });
        }
    }
    fetch_lanes(&lanes, &Client::new(timeout.min(LONGEST_REQUEST)))
}

fn fetch_lanes(lanes: &[Lane], client: &Client) -> HashMap<String, Fetched> {
    let next_lane = AtomicUsize::new(0);
    let answers = Mutex::new(HashMap::new());
    let work = || {
        while let Some(lane) = lanes.get(next_lane.fetch_add(1, Ordering::SeqCst)) {
            for url in lane.urls {
                if interrupt::happened() {
                    return;
                }
                let answer = fetch_patiently(client, url, lane.gate);
                let mut answers = answers.lock().unwrap_or_else(PoisonError::into_inner);
                answers.insert((*url).to_owned(), answer);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..REQUESTS_AT_ONCE.min(lanes.len()) {
            // With fewer threads, it only takes longer.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    answers.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Asks again while the server says that it is busy.
fn fetch_patiently(client: &Client, url: &str, gate: &RwLock<()>) -> Fetched {
    let mut attempt = 0;
    loop {
        drop(gate.read());
        let reply = client.get(url)?;
        let is_busy = reply.status == 429 || reply.status == 503 && reply.retry_after.is_some();
        let wait = reply
            .retry_after
            .unwrap_or(Duration::from_secs(1 << attempt));
        if !is_busy || attempt == RETRIES || wait > LONGEST_WAIT {
            return Ok(reply.status);
        }
        let since = Instant::now();
        let _closed = gate.write();
        if !interrupt::pause(wait.saturating_sub(since.elapsed())) {
            return Ok(reply.status);
        }
        attempt += 1;
    }
}
