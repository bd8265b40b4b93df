//! Fetches one URL as a browser would: through its redirects, with their cookies.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use ureq::http::{HeaderMap, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::{Agent, Body, Proxy};

use super::answer::{self, Reply};
use super::forward::Forwarder;
use super::proxy::{Proxies, ProxyVariable};
use crate::link::url;
use crate::link::verdict::{FetchError, Miss, SkipReason};

const REDIRECTS: usize = 20;
/// The headers with which Cloudflare and AWS mark a test for a browser.
const CHALLENGES: [&str; 2] = ["cf-mitigated", "x-amzn-waf-action"];
const ACCEPT: &str = "text/html, */*;q=0.8";
const SYSTEM_CERTIFICATES: &str = "/etc/ssl/certs";
/// What a URL may not hold, besides the bytes that are not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

pub(super) struct Client {
    proxies: Proxies,
    direct: Agent,
    /// Nothing, if the proxy for that scheme cannot be used.
    http: Option<Proxied>,
    https: Option<Proxied>,
}

struct Proxied {
    agent: Agent,
    /// For a request that the proxy reads. The library signs a tunnel by itself.
    authorization: Option<String>,
}

impl Client {
    pub(super) fn new() -> Self {
        let tls = tls_config();
        let config = |proxy: Option<Proxy>| {
            Agent::config_builder()
                .tls_config(tls.clone())
                .proxy(proxy)
                .max_redirects(0)
                .http_status_as_error(false)
                .accept(ACCEPT)
                .user_agent(concat!("shimdoc/", env!("CARGO_PKG_VERSION")))
                .build()
        };
        let proxies =
            Proxies::read(|name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()));
        let forwarding = |proxy: Proxy| {
            let forwarder = Forwarder {
                proxy: proxy.uri().clone(),
                direct: config(None),
            };
            Proxied {
                authorization: authorization(&proxy),
                agent: Agent::with_parts(
                    config(Some(proxy)),
                    forwarder,
                    DefaultResolver::default(),
                ),
            }
        };
        let tunnelling = |proxy: Proxy| Proxied {
            authorization: None,
            agent: config(Some(proxy)).into(),
        };
        Self {
            direct: config(None).into(),
            http: proxies.http.as_ref().and_then(usable).map(forwarding),
            https: proxies.https.as_ref().and_then(usable).map(tunnelling),
            proxies,
        }
    }

    /// `deadline` is for the whole chain of redirects.
    pub(super) fn get(&self, url: &str, deadline: Instant) -> Result<Reply, Miss> {
        let mut url = parse(url)?;
        let mut cookies_by_host: HashMap<String, Cookies> = HashMap::new();
        for _ in 0..=REDIRECTS {
            let cookies = cookies_by_host.entry(url::host(&url)).or_default();
            let response = self.request(&url, cookies, deadline)?;
            let status = response.status().as_u16();
            let headers = response.headers();
            if !matches!(status, 301..=303 | 307 | 308) {
                return Ok(Reply {
                    status,
                    retry_after: retry_after(headers),
                    is_challenge: CHALLENGES.iter().any(|name| headers.contains_key(*name)),
                    is_forwarded: !url::is_secure(&url) && self.proxies.choose(&url).is_some(),
                });
            }
            cookies.keep(headers);
            let location = headers.get("location").ok_or(FetchError::NoLocation)?;
            let location = percent_encode(location.as_bytes(), ESCAPED).to_string();
            url = parse(&url::join(&url, &location))?;
        }
        Err(FetchError::TooManyRedirects.into())
    }

    fn request(
        &self,
        url: &Uri,
        cookies: &Cookies,
        deadline: Instant,
    ) -> Result<Response<Body>, Miss> {
        let variable = self.proxies.choose(url);
        let mut request = self.direct.get(url);
        if let Some(variable) = variable {
            let proxied = if url::is_secure(url) {
                &self.https
            } else {
                &self.http
            };
            let proxied = proxied
                .as_ref()
                .ok_or(SkipReason::BadProxy(variable.name))?;
            request = proxied.agent.get(url);
            if let Some(header) = &proxied.authorization {
                request = request.header("proxy-authorization", header);
            }
        }
        if let Some(header) = cookies.header() {
            request = request.header("cookie", header);
        }
        let time_left = deadline.saturating_duration_since(Instant::now());
        let request = request.config().timeout_global(Some(time_left)).build();
        request.call().map_err(|error| match variable {
            Some(_) => SkipReason::ProxyFailed.into(),
            None => answer::judge_error(&error),
        })
    }
}

/// The library panics on a SOCKS proxy, and on some values that have no scheme.
fn usable(variable: &ProxyVariable) -> Option<Proxy> {
    let scheme = if variable.value.contains("://") {
        ""
    } else {
        "http://"
    };
    let value = format!("{scheme}{}", variable.value);
    let is_usable = |proxy: &Proxy| url::is_web(&value) && !has_bad_port(proxy.uri());
    Proxy::new(&value).ok().filter(is_usable)
}

fn authorization(proxy: &Proxy) -> Option<String> {
    let login = format!(
        "{}:{}",
        proxy.username()?,
        proxy.password().unwrap_or_default()
    );
    Some(format!("Basic {}", BASE64_STANDARD.encode(login)))
}

pub(super) fn parse(url: &str) -> Result<Uri, Miss> {
    let encoded = percent_encode(url.as_bytes(), ESCAPED).to_string();
    let has_plain_host = url.split('/').nth(2).is_none_or(str::is_ascii);
    match Uri::try_from(encoded) {
        _ if !url::is_web(url) => Err(SkipReason::Unfetchable.into()),
        Err(_) if !has_plain_host => Err(SkipReason::Unfetchable.into()),
        Ok(parsed) if has_bad_port(&parsed) => Err(FetchError::BadPort.into()),
        parsed => parsed.map_err(|error| FetchError::Request(error.to_string()).into()),
    }
}

/// The library would take the scheme's own port in its place.
fn has_bad_port(url: &Uri) -> bool {
    let authority = url.authority().map_or("", |authority| authority.as_str());
    let ends = [url.host().unwrap_or_default(), ":"];
    url.port().is_none() && !ends.iter().any(|end| authority.ends_with(end))
}

/// The cookies that one host has set, each as `name=value` under its name.
#[derive(Default)]
struct Cookies(BTreeMap<String, String>);

impl Cookies {
    fn keep(&mut self, headers: &HeaderMap) {
        for header in headers.get_all("set-cookie") {
            let text = header.to_str().unwrap_or_default();
            let pair = text.split(';').next().unwrap_or_default().trim();
            if let Some((name, _)) = pair.split_once('=') {
                self.0.insert(name.to_owned(), pair.to_owned());
            }
        }
    }

    fn header(&self) -> Option<String> {
        let pairs: Vec<&str> = self.0.values().map(String::as_str).collect();
        (!pairs.is_empty()).then(|| pairs.join("; "))
    }
}

/// The header gives seconds or a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get("retry-after")?.to_str().ok()?.trim();
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = httpdate::parse_http_date(value).ok()?;
    Some(date.duration_since(SystemTime::now()).unwrap_or_default())
}

// The other provider needs far more of a C toolchain to build, and checking links sends no secrets.
#[allow(deprecated)]
fn tls_config() -> TlsConfig {
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(trusted_certificates())
        .build()
}

fn trusted_certificates() -> RootCerts {
    let mut found = rustls_native_certs::load_native_certs().certs;
    // The library takes the variable in place of the system's certificates, and we want both.
    if std::env::var_os("SSL_CERT_FILE").is_some() {
        let folder = Path::new(SYSTEM_CERTIFICATES);
        found.extend(rustls_native_certs::load_certs_from_paths(None, Some(folder)).certs);
    }
    if found.is_empty() {
        // A bare container has none, so Mozilla's list is built in.
        return RootCerts::WebPki;
    }
    found
        .iter()
        .map(|der| Certificate::from_der(der).to_owned())
        .into()
}
