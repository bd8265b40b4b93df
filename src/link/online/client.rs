//! Fetches one URL as a browser would: through its redirects, with their cookies.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use ureq::http::{HeaderMap, Response, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::proxy::Proxies;
use crate::link::url;
use crate::link::verdict::FetchError;

const REDIRECTS: usize = 10;
const ACCEPT: &str = "text/html, */*;q=0.8";
const SYSTEM_CERTIFICATES: &str = "/etc/ssl/certs";
/// What a URL may not hold, besides the bytes that are not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// The last answer of a chain of redirects.
pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) retry_after: Option<Duration>,
}

pub(super) struct Client {
    /// For a whole chain of redirects.
    timeout: Duration,
    proxies: Proxies,
    direct: Agent,
    /// By the variable that names the proxy.
    proxied: HashMap<String, Agent>,
}

impl Client {
    pub(super) fn new(timeout: Duration) -> Self {
        let tls = tls_config();
        let agent = |proxy: Option<Proxy>| -> Agent {
            Agent::config_builder()
                .tls_config(tls.clone())
                .proxy(proxy)
                .max_redirects(0)
                .http_status_as_error(false)
                .accept(ACCEPT)
                .user_agent(concat!("shimdoc/", env!("CARGO_PKG_VERSION")))
                .build()
                .into()
        };
        let proxies = Proxies::read(|name| std::env::var(name).ok());
        let mut proxied = HashMap::new();
        for variable in proxies.all() {
            if let Ok(proxy) = Proxy::new(&variable.value) {
                proxied.insert(variable.name.clone(), agent(Some(proxy)));
            }
        }
        Self {
            timeout,
            proxies,
            direct: agent(None),
            proxied,
        }
    }

    pub(super) fn get(&self, url: &str) -> Result<Reply, FetchError> {
        let deadline = Instant::now() + self.timeout;
        let mut url = parse(url)?;
        let mut cookies_by_host: HashMap<String, Cookies> = HashMap::new();
        for _ in 0..=REDIRECTS {
            let cookies = cookies_by_host.entry(url::host(&url)).or_default();
            let response = self.request(&url, cookies, deadline)?;
            let status = response.status().as_u16();
            let headers = response.headers();
            if !matches!(status, 301..=303 | 307 | 308) {
                let retry_after = retry_after(headers);
                return Ok(Reply {
                    status,
                    retry_after,
                });
            }
            cookies.keep(headers);
            let location = headers.get("location").ok_or(FetchError::NoLocation)?;
            let location = percent_encode(location.as_bytes(), ESCAPED).to_string();
            url = parse(&url::join(&url, &location))?;
        }
        Err(FetchError::TooManyRedirects)
    }

    fn request(
        &self,
        url: &Uri,
        cookies: &Cookies,
        deadline: Instant,
    ) -> Result<Response<Body>, FetchError> {
        let agent = match self.proxies.choose(url) {
            None => &self.direct,
            Some(variable) => self
                .proxied
                .get(&variable.name)
                .ok_or_else(|| FetchError::BadProxy(variable.name.clone()))?,
        };
        let mut request = agent.get(url);
        if let Some(header) = cookies.header() {
            request = request.header("cookie", header);
        }
        request
            .config()
            .timeout_global(Some(deadline.saturating_duration_since(Instant::now())))
            .build()
            .call()
            .map_err(|error| FetchError::Request(error.to_string()))
    }
}

pub(super) fn parse(url: &str) -> Result<Uri, FetchError> {
    if !url::is_web(url) {
        return Err(FetchError::OtherScheme(url.to_owned()));
    }
    let encoded = percent_encode(url.as_bytes(), ESCAPED).to_string();
    Uri::try_from(encoded).map_err(|error| FetchError::Request(error.to_string()))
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
