//! Whether links, images and anchors lead anywhere.
//!
//! The driver calls [`check`] once, before any command can change the files. `target` takes a
//! link apart, and `checker` has it judged: a local one by `native`, which asks `github` and
//! `site`, or by `text_runner`, and an external one by `online`.
//! Nothing here runs a program.

mod checker;
mod files;
mod github;
mod names;
mod native;
mod online;
mod site;
mod target;
mod text_runner;
mod url;
mod verdict;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use globset::Glob;

pub(crate) use text_runner::{
    Publication, TextRunnerRules, add_anchors as add_text_runner_anchors,
};
pub(crate) use verdict::{LinkError, LinkVerdict, LinkWarning, SkipReason};

use crate::document::{Document, Link};

/// What the check needs of one document of the run.
#[derive(Clone)]
pub(crate) struct Page {
    /// Absolute, and without `..`.
    path: PathBuf,
    text: Arc<String>,
    pub links: Vec<Link>,
    anchors: Vec<String>,
    undefined_references: Vec<UndefinedReference>,
}

/// A `[text][label]` without a definition.
#[derive(Clone)]
struct UndefinedReference {
    line: usize,
    label: String,
}

impl UndefinedReference {
    fn warning(&self) -> LinkWarning {
        LinkWarning {
            line: self.line,
            kind: verdict::WarningKind::UndefinedReference(self.label.clone()),
        }
    }
}

impl Page {
    pub(crate) fn new(absolute_path: PathBuf, text: Arc<String>, document: &Document) -> Self {
        let mut undefined_references = Vec::new();
        for (line, label) in &document.undefined_references {
            undefined_references.push(UndefinedReference {
                line: *line,
                label: label.clone(),
            });
        }
        Self {
            path: absolute_path,
            text,
            links: document.links.clone(),
            anchors: document.anchors.clone(),
            undefined_references,
        }
    }

    /// The same page, read in another way.
    fn with_document(&self, document: &Document) -> Self {
        Self::new(self.path.clone(), Arc::clone(&self.text), document)
    }
}

pub(crate) struct LinkOptions {
    /// Where a leading slash starts on GitHub, and where the search for a site's config ends.
    pub root: PathBuf,
    /// The time limit for each external link. Without one, they are not fetched.
    pub online: Option<Duration>,
    pub rules: LinkRules,
}

/// How a link's text is turned into a file.
#[derive(Clone)]
pub(crate) enum LinkRules {
    Native {
        site: SiteChoice,
        /// The targets to skip.
        ignored: Vec<Glob>,
    },
    TextRunner(TextRunnerRules),
}

/// Where a link must work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum SiteChoice {
    /// On GitHub, or on the site that holds its document.
    #[default]
    Auto,
    GitHub,
    Only(Generator),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Generator {
    MdBook,
    MkDocs,
    Docusaurus,
    VitePress,
    Hugo,
}

impl Generator {
    const ALL: [Self; 5] = [
        Self::MdBook,
        Self::MkDocs,
        Self::Docusaurus,
        Self::VitePress,
        Self::Hugo,
    ];
}

impl fmt::Display for Generator {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::MdBook => "mdBook",
            Self::MkDocs => "MkDocs",
            Self::Docusaurus => "Docusaurus",
            Self::VitePress => "VitePress",
            Self::Hugo => "Hugo",
        })
    }
}

#[derive(Debug, Default)]
pub(crate) struct PageReport {
    /// Links that no setting would check, such as `mailto:`, are left out.
    pub links: Vec<CheckedLink>,
    pub warnings: Vec<LinkWarning>,
}

#[derive(Debug)]
pub(crate) struct CheckedLink {
    pub line: usize,
    /// As it is written.
    pub destination: String,
    pub verdict: LinkVerdict,
}

/// One report for each page, in the same order.
pub(crate) fn check(pages: &[Page], options: &LinkOptions) -> Vec<PageReport> {
    checker::check(pages, options)
}
