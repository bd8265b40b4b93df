//! Fetching external links, politely.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::thread;
use std::time::{Duration, SystemTime};

use ureq::Agent;
use ureq::tls::TlsConfig;

use crate::interrupt;

const LONGEST_REQUEST: Duration = Duration::from_secs(10);
const REQUESTS_AT_ONCE: usize = 8;
const REQUESTS_TO_ONE_HOST: usize = 4;
const RETRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The final status, or why there was none.
pub type Answer = Result<u16, String>;

fn host(url: &str) -> &str {
    url.split(['/', '?']).nth(2).unwrap_or_default()
}

// The other provider needs far more of a C toolchain to build, and checking links sends no secrets.
#[allow(deprecated)]
pub fn fetch_all(urls: BTreeSet<&str>, timeout: Duration) -> HashMap<String, Answer> {
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let agent: Agent = Agent::config_builder()
        .tls_config(tls.build())
        .timeout_global(Some(timeout.min(LONGEST_REQUEST)))
        .http_status_as_error(false)
        .user_agent(concat!("shimdoc/", env!("CARGO_PKG_VERSION")))
        .build()
        .into();
    let mut hosts: HashMap<&str, (Vec<&str>, RwLock<()>)> = HashMap::new();
    urls.iter()
        .for_each(|url| hosts.entry(host(url)).or_default().0.push(url));
    let lanes = hosts.values().flat_map(|(urls, gate)| {
        urls.chunks(urls.len().div_ceil(REQUESTS_TO_ONE_HOST))
            .map(move |lane| (lane, gate))
    });
    let (lanes, answers) = (Mutex::new(lanes), Mutex::new(HashMap::new()));
    let work = || {
        while let Some((lane, gate)) = {
            lanes
                .lock()
                .map(|mut lanes| lanes.next())
                .unwrap_or_default()
        } {
            for url in lane.iter().take_while(|_| !interrupt::happened()) {
                let answer = fetch(&agent, url, gate);
                answers
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .insert((*url).to_owned(), answer);
            }
        }
    };
    thread::scope(|scope| {
        (1..REQUESTS_AT_ONCE.min(urls.len()))
            .for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    answers.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Whoever is told to wait holds the host's `gate`, so that the other requests to it wait too.
fn fetch(agent: &Agent, url: &str, gate: &RwLock<()>) -> Answer {
    const ESCAPED: &percent_encoding::AsciiSet = &percent_encoding::CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'<')
        .add(b'>')
        .add(b'`');
    let url = percent_encoding::utf8_percent_encode(url, ESCAPED).to_string();
    let mut attempt = 0;
    loop {
        drop(gate.read());
        let response = agent.get(&url).call().map_err(|error| error.to_string())?;
        let asked = response
            .headers()
            .get("retry-after")
            .and_then(|value| value.to_str().ok())
            .and_then(retry_after);
        let wait = asked.unwrap_or(Duration::from_secs(1 << attempt));
        if response.status() != 429 || attempt == RETRIES || wait > LONGEST_WAIT {
            return Ok(response.status().as_u16());
        }
        let (since, _closed) = (std::time::Instant::now(), gate.write());
        if !interrupt::pause(wait.saturating_sub(since.elapsed())) {
            return Ok(response.status().as_u16());
        }
        attempt += 1;
    }
}

fn retry_after(value: &str) -> Option<Duration> {
    let until_date = || {
        httpdate::parse_http_date(value)
            .ok()
            .map(|date| date.duration_since(SystemTime::now()).unwrap_or_default())
    };
    value
        .trim()
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_date)
}
