//! URLs, and the way a browser resolves one against another. Pure.

use ureq::http::uri::{Authority, Uri};

pub(super) fn scheme(url: &str) -> Option<&str> {
    let (scheme, _) = url.split_once(':')?;
    // Without the dot that the standard allows, `main.rs:12` stays a path.
    let is_scheme = scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(&byte));
    is_scheme.then_some(scheme)
}

pub(super) fn is_web(url: &str) -> bool {
    scheme(url).is_some_and(|scheme| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

pub(super) fn is_secure(url: &Uri) -> bool {
    url.scheme_str() == Some("https")
}

/// In lower case, and without the brackets of an IPv6 address.
pub(super) fn host(url: &Uri) -> String {
    let host = url.host().unwrap_or_default();
    host.trim_matches(['[', ']']).to_ascii_lowercase()
}

pub(super) struct JoinedPath {
    pub(super) path: String,
    /// Whether a `..` was dropped because it stood at the top already.
    pub(super) climbs_out: bool,
}

/// Where the path `reference` leads from the absolute path `from`.
pub(super) fn join_path(from: &str, reference: &str) -> JoinedPath {
    let whole = if reference.starts_with('/') {
        reference.to_owned()
    } else {
        let (folder, _) = from.rsplit_once('/').unwrap_or_default();
        format!("{folder}/{reference}")
    };
    let mut segments = Vec::new();
    let mut climbs_out = false;
    for segment in whole.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => climbs_out |= segments.pop().is_none(),
            name => segments.push(name),
        }
    }
    if whole.ends_with("/.") || whole.ends_with("/..") {
        segments.push("");
    }
    JoinedPath {
        path: format!("/{}", segments.join("/")),
        climbs_out,
    }
}

/// Where `reference` leads from the absolute URL `from`, without an anchor.
pub(super) fn join(from: &Uri, reference: &str) -> String {
    let reference = reference.split('#').next().unwrap_or_default();
    let own_scheme = from.scheme_str().unwrap_or_default();
    let authority = from.authority().map_or("", Authority::as_str);
    match reference.split_at(reference.find('?').unwrap_or(reference.len())) {
        ("", "") => from.to_string(),
        _ if scheme(reference).is_some() => reference.to_owned(),
        _ if reference.starts_with("//") => format!("{own_scheme}:{reference}"),
        ("", query) => format!("{own_scheme}://{authority}{}{query}", from.path()),
        (path, query) => {
            let path = join_path(from.path(), path).path;
            format!("{own_scheme}://{authority}{path}{query}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_resolve_as_in_a_browser() {
        let from = Uri::from_static("http://h:1/a/b?q=/r");
        for (reference, expected) in [
            ("c", "http://h:1/a/c"),
            ("./c/", "http://h:1/a/c/"),
            ("..", "http://h:1/"),
            ("../../../c?x=../y#z", "http://h:1/c?x=../y"),
            ("/c//d", "http://h:1/c//d"),
            ("?other", "http://h:1/a/b?other"),
            ("#z", "http://h:1/a/b?q=/r"),
            ("//g/c", "http://g/c"),
            ("https://g", "https://g"),
        ] {
            assert_eq!(join(&from, reference), expected);
        }
        assert_eq!(join(&Uri::from_static("http://h"), "c"), "http://h/c");
    }

    #[test]
    fn climbing_above_the_top_is_noticed() {
        assert!(!join_path("/a/b/", "../../c").climbs_out);
        assert!(join_path("/a/b", "../../c").climbs_out);
    }

    #[test]
    fn a_host_has_no_user_or_port() {
        assert_eq!(host(&Uri::from_static("http://me:pw@Host:80/a@b")), "host");
        assert_eq!(host(&Uri::from_static("http://[::1]:80?a")), "::1");
    }
}
