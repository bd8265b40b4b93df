//! Which proxy the environment names for a URL. Pure.

use ureq::http::Uri;

use crate::link::url;

pub(super) struct ProxyVariable {
    pub(super) name: &'static str,
    pub(super) value: String,
}

pub(super) struct Proxies {
    pub(super) http: Option<ProxyVariable>,
    pub(super) https: Option<ProxyVariable>,
    /// The entries of `no_proxy`, in lower case.
    exceptions: Vec<String>,
}

impl Proxies {
    pub(super) fn read(environment: impl Fn(&str) -> Option<String>) -> Self {
        let first_of = |names: &[&'static str]| {
            names.iter().find_map(|&name| {
                let value = environment(name)?.trim().to_owned();
                (!value.is_empty()).then_some(ProxyVariable { name, value })
            })
        };
        let mut exceptions = Vec::new();
        if let Some(list) = first_of(&["no_proxy", "NO_PROXY"]) {
            for entry in list.value.split(',') {
                exceptions.push(entry.trim().to_ascii_lowercase());
            }
        }
        Self {
            http: first_of(&["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"]),
            https: first_of(&["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]),
            exceptions,
        }
    }

    pub(super) fn choose(&self, url: &Uri) -> Option<&ProxyVariable> {
        if self.exceptions.iter().any(|entry| covers(entry, url)) {
            None
        } else if url::is_secure(url) {
            self.https.as_ref()
        } else {
            self.http.as_ref()
        }
    }
}

/// An entry of `no_proxy` is `*`, a host with its port, or a domain with all below it.
fn covers(entry: &str, url: &Uri) -> bool {
    let domain = entry
        .trim_start_matches(['*', '.'])
        .trim_matches(['[', ']']);
    let host = url::host(url);
    entry == "*"
        || url
            .port()
            .is_some_and(|port| entry.replace(['[', ']'], "") == format!("{host}:{port}"))
        || host == domain
        || !domain.is_empty() && host.ends_with(&format!(".{domain}"))
}

#[cfg(test)]
mod tests {
    use super::Proxies;

    /// The name of the variable that is chosen.
    fn chosen(variables: &[(&str, &str)], url: &str) -> Option<String> {
        let proxies = Proxies::read(|wanted| {
            let (_, value) = variables.iter().find(|(name, _)| *name == wanted)?;
            Some((*value).to_owned())
        });
        Some(proxies.choose(&url.parse().unwrap())?.name.to_owned())
    }

    #[test]
    fn the_scheme_chooses_the_proxy() {
        let variables = [("HTTPS_PROXY", "a"), ("all_proxy", "b"), ("http_proxy", "")];
        assert_eq!(chosen(&variables, "https://h/").unwrap(), "HTTPS_PROXY");
        assert_eq!(chosen(&variables, "http://h/").unwrap(), "all_proxy");
        assert_eq!(chosen(&variables[..1], "http://h/"), None);
    }

    #[test]
    fn no_proxy_covers_whole_names_and_what_is_below_them() {
        let variables = [
            ("http_proxy", "a"),
            ("NO_PROXY", "a.test, .b.test ,c.test:81,::1,"),
        ];
        for host in ["a.test", "x.A.test:8", "b.test", "c.test:81", "[::1]:80"] {
            assert_eq!(chosen(&variables, &format!("http://{host}/")), None);
        }
        for host in ["aa.test", "a.test.x", "c.test:82"] {
            assert!(chosen(&variables, &format!("http://{host}/")).is_some());
        }
    }
}
