//! What a link points at.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use crate::document::Link;
use crate::driver::load::Project;
use crate::os::path::normalized;

#[derive(Debug, Clone)]
pub struct LinkCheck {
    pub link: Link,
    pub target: Target,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Local {
        path: PathBuf,
        anchor: Option<String>,
    },
    Remote {
        url: String,
        only_404_fails: bool,
    },
    /// Nothing that can be checked, such as `mailto:`.
    Unchecked,
    Broken(String),
}

/// The target, if `destination` has a scheme or a host.
pub fn external(destination: &str, only_404_fails: bool) -> Option<Target> {
    let url = destination.split('#').next().unwrap_or_default();
    if url.starts_with("//") {
        return Some(Target::Remote {
            url: format!("https:{url}"),
            only_404_fails,
        });
    }
    let is_scheme = |scheme: &&str| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "+-".contains(it))
    };
    let scheme = url
        .split_once(':')
        .map(|(scheme, _)| scheme)
        .filter(is_scheme)?;
    let is_web = scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    Some(if is_web {
        Target::Remote {
            url: url.to_owned(),
            only_404_fails,
        }
    } else {
        Target::Unchecked
    })
}

/// The decoded path and anchor of a local link, without its query.
pub fn split(destination: &str) -> (PathBuf, Option<String>) {
    let (path, anchor) = destination
        .split_once('#')
        .map_or((destination, None), |(path, anchor)| (path, Some(anchor)));
    let path: Vec<u8> = percent_decode_str(path.split('?').next().unwrap_or_default()).collect();
    (
        OsStr::from_bytes(&path).into(),
        anchor.map(|anchor| percent_decode_str(anchor).decode_utf8_lossy().into_owned()),
    )
}

/// Where `path` leads from `document`. A leading slash means the project's root.
pub fn locate(path: &Path, document: &Path, root: &Path) -> PathBuf {
    match path.strip_prefix("/") {
        _ if path.as_os_str().is_empty() => document.to_owned(),
        Ok(rooted) => normalized(&root.join(rooted)),
        Err(_) => normalized(&document.with_file_name("").join(path)),
    }
}

pub fn resolve(link: &Link, document: &Path, project: &Project) -> Target {
    if link.destination.is_empty() {
        return Target::Broken("it has no target".to_owned());
    }
    external(&link.destination, false).unwrap_or_else(|| {
        let (path, anchor) = split(&link.destination);
        // Browsers know these two without an anchor. On an image, a fragment picks a theme or a view.
        let anchor = anchor.filter(|anchor| {
            !anchor.is_empty() && !anchor.eq_ignore_ascii_case("top") && !link.is_image
        });
        Target::Local {
            path: locate(&path, document, &project.root),
            anchor,
        }
    })
}
