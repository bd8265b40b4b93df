//! URLs, and the way a browser resolves one against another. Pure.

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

/// The parts of an absolute URL that has no anchor.
pub(super) struct Parts<'a> {
    pub(super) scheme: &'a str,
    /// The user, host and port.
    pub(super) authority: &'a str,
    pub(super) path: &'a str,
}

impl<'a> Parts<'a> {
    pub(super) fn of(url: &'a str) -> Self {
        let address = url.split('?').next().unwrap_or_default();
        let (scheme, rest) = address.split_once("//").unwrap_or(("", address));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        Self {
            scheme: scheme.trim_end_matches(':'),
            authority,
            path: if path.is_empty() { "/" } else { path },
        }
    }

    pub(super) fn host_and_port(&self) -> &'a str {
        self.authority.rsplit('@').next().unwrap_or_default()
    }

    /// In lower case, and without the brackets of an IPv6 address.
    pub(super) fn host(&self) -> String {
        let written = self.host_and_port();
        let host = match written.strip_prefix('[') {
            Some(rest) => rest.split(']').next(),
            None => written.split(':').next(),
        };
        host.unwrap_or_default().to_ascii_lowercase()
    }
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
pub(super) fn join(from: &str, reference: &str) -> String {
    let reference = reference.split('#').next().unwrap_or_default();
    let parts = Parts::of(from);
    if reference.is_empty() {
        return from.to_owned();
    }
    if scheme(reference).is_some() {
        return reference.to_owned();
    }
    if reference.starts_with("//") {
        return format!("{}:{reference}", parts.scheme);
    }
    let (path, query) = reference.split_at(reference.find('?').unwrap_or(reference.len()));
    let path = match path {
        "" => parts.path.to_owned(),
        _ => join_path(parts.path, path).path,
    };
    format!("{}://{}{path}{query}", parts.scheme, parts.authority)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_resolve_as_in_a_browser() {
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
            assert_eq!(join("http://h:1/a/b?q=/r", reference), expected);
        }
        assert_eq!(join("http://h", "c"), "http://h/c");
    }

    #[test]
    fn climbing_above_the_top_is_noticed() {
        assert!(!join_path("/a/b/", "../../c").climbs_out);
        assert!(join_path("/a/b", "../../c").climbs_out);
    }

    #[test]
    fn a_host_has_no_user_or_port() {
        assert_eq!(Parts::of("http://me:pw@Host:80/a@b").host(), "host");
        assert_eq!(Parts::of("http://[::1]:80?a").host(), "::1");
    }
}
