//! Fetches external links, several at once and politely. `client` fetches one, and `answer` says
//! what follows from it.

mod answer;
mod client;
mod forward;
mod proxy;

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};
use std::thread;
use std::time::{Duration, Instant};

use super::url;
use super::verdict::{Miss, SkipReason};
use crate::os::interrupt;
use client::Client;

const LONGEST_REQUEST: Duration = Duration::from_secs(10);
const REQUESTS_AT_ONCE: usize = 8;
const REQUESTS_TO_ONE_HOST: usize = 4;
const RETRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const SHORT_WAIT: Duration = Duration::from_millis(250);

type Fetched = Result<(), Miss>;

#[derive(Default)]
struct Host<'a> {
    urls: Vec<&'a str>,
    /// Whoever is told to wait holds this, so that the other requests to the host wait too.
    gate: RwLock<()>,
    /// Whether waiting was of no use once. Waiting for each of its URLs could take hours.
    stays_busy: AtomicBool,
}

/// URLs of one host that are fetched one after the other.
struct Lane<'a> {
    urls: &'a [&'a str],
    host: &'a Host<'a>,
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
    for host in hosts.values() {
        for urls in host
            .urls
            .chunks(host.urls.len().div_ceil(REQUESTS_TO_ONE_HOST))
        {
            lanes.push(Lane { urls, host });
        }
    }
    fetch_lanes(&lanes, &Client::new(), timeout.min(LONGEST_REQUEST))
}

fn fetch_lanes(lanes: &[Lane], client: &Client, timeout: Duration) -> HashMap<String, Fetched> {
    let next_lane = AtomicUsize::new(0);
    let answers = Mutex::new(HashMap::new());
    let work = || {
        while let Some(lane) = lanes.get(next_lane.fetch_add(1, Ordering::SeqCst)) {
            for url in lane.urls {
                if interrupt::happened() {
                    return;
                }
                let answer = fetch_patiently(client, url, lane.host, timeout);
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

/// Asks again while the server says that it is busy, and once after a fault that may pass.
fn fetch_patiently(client: &Client, url: &str, host: &Host, timeout: Duration) -> Fetched {
    let mut waits = 0;
    let mut is_second_try = false;
    loop {
        drop(host.gate.read());
        let deadline = Instant::now() + timeout;
        let answer = client.get(url, deadline);
        let may_pass = match &answer {
            Ok(reply) if reply.is_busy() => {
                let wait = reply.retry_after.unwrap_or(Duration::from_secs(1 << waits));
                if waits == RETRIES {
                    host.stays_busy.store(true, Ordering::SeqCst);
                    return reply.judge();
                }
                let is_in_vain = host.stays_busy.load(Ordering::SeqCst) && !wait.is_zero();
                if wait > LONGEST_WAIT || is_in_vain || !close_for(&host.gate, wait) {
                    return Err(SkipReason::RateLimit.into());
                }
                waits += 1;
                continue;
            }
            Ok(reply) => (500..600).contains(&reply.status),
            Err(Miss::Unknown(SkipReason::NoAnswer | SkipReason::ProxyFailed)) => {
                Instant::now() < deadline
            }
            Err(_) => false,
        };
        if !may_pass || is_second_try || !interrupt::pause(SHORT_WAIT) {
            return answer?.judge();
        }
        is_second_try = true;
    }
}

/// False, if a signal ended the wait.
fn close_for(gate: &RwLock<()>, wait: Duration) -> bool {
    let since = Instant::now();
    let _closed = gate.write();
    interrupt::pause(wait.saturating_sub(since.elapsed()))
}
