//! A link's text, taken apart.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::url;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Target {
    Local(LocalTarget),
    /// An HTTP or HTTPS URL, without its anchor.
    Web(String),
    /// Nothing that can be checked, such as `mailto:`.
    OtherScheme,
}

/// Percent-decoded, and without its query.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct LocalTarget {
    /// Empty for a link within the document.
    pub(super) path: PathBuf,
    pub(super) anchor: Option<String>,
}

impl Target {
    pub(super) fn parse(destination: &str, is_image: bool) -> Self {
        let (address, anchor) = destination.split_once('#').unwrap_or((destination, ""));
        if address.starts_with("//") {
            return Self::Web(format!("https:{address}"));
        }
        if url::is_web(address) {
            return Self::Web(address.to_owned());
        }
        if url::scheme(address).is_some() {
            return Self::OtherScheme;
        }
        let path = address.split('?').next().unwrap_or_default();
        let path: Vec<u8> = percent_decode_str(path).collect();
        // What follows `:~:` is text for the browser to find.
        let anchor = decoded(anchor.split(":~:").next().unwrap_or_default());
        // Browsers know `#` and `#top` by themselves. On an image, a fragment picks a theme or a
        // view.
        let is_anchor = !anchor.is_empty() && !anchor.eq_ignore_ascii_case("top") && !is_image;
        Self::Local(LocalTarget {
            path: OsStr::from_bytes(&path).into(),
            anchor: is_anchor.then_some(anchor),
        })
    }
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Whether it is a `file:` URL, an editor's form of one, or a path with a drive's letter.
pub(super) fn is_on_disk(destination: &str) -> bool {
    let lower = destination.to_ascii_lowercase();
    match url::scheme(&lower).map(|scheme| (scheme, &lower[scheme.len() + 1..])) {
        Some(("file", _)) => true,
        Some((letter, rest)) if letter.len() == 1 => {
            rest.starts_with(['/', '\\']) || rest.starts_with("%5c")
        }
        Some((_, rest)) => rest.starts_with("//file/"),
        None => false,
    }
}

/// Whether a template engine would fill in part of the target.
pub(super) fn is_template(destination: &str) -> bool {
    ["{{", "{%", "${"]
        .iter()
        .any(|opener| destination.contains(opener))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn local(path: &str, anchor: Option<&str>) -> Target {
        Target::Local(LocalTarget {
            path: path.into(),
            anchor: anchor.map(str::to_owned),
        })
    }

    #[test]
    fn targets_are_told_apart_and_decoded() {
        for (destination, expected) in [
            ("a%20b.md?raw=1#%C3%BC", local("a b.md", Some("ü"))),
            ("#Top", local("", None)),
            ("main.rs:12", local("main.rs:12", None)),
            ("//host/a#b", Target::Web("https://host/a".into())),
            ("HTTP://host/?q#b", Target::Web("HTTP://host/?q".into())),
            ("mailto:a@example.invalid", Target::OtherScheme),
        ] {
            assert_eq!(Target::parse(destination, false), expected);
        }
        assert_eq!(Target::parse("a.svg#dark", true), local("a.svg", None));
    }
}
