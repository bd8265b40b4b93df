//! A page as its site builds it: with the text of included files in place.

use std::collections::HashSet;
use std::path::Path;

use super::include::SiteInclude;
use super::model::Site;
use super::outline;
use crate::document::content_start;
use crate::link::files::read_text;
use crate::link::names::Names;
use crate::link::verdict::{Cause, Miss, SkipReason};

/// As deep as mdBook goes. It also ends a circle.
const DEPTH: usize = 10;
/// For one page, because files that each include the next twice grow exponentially.
const INCLUDES: usize = 1000;

pub(super) struct BuiltPage {
    names: Names,
    /// What else is known of its anchors.
    anchors: outline::Anchors,
    /// Whether every include could be read.
    is_complete: bool,
    undefined_references: HashSet<String>,
}

impl BuiltPage {
    pub(super) fn read(site: &dyn Site, path: &Path) -> Result<Self, Cause> {
        let source = read_text(path)?;
        let text = format!("\n{}{}", &source[content_start(&source)..], site.appendix());
        let mut expander = Expander {
            site,
            includes_left: INCLUDES,
            is_complete: true,
        };
        let text = expander.expand(path, &text, 0);
        let document = site.parse(&text);
        let mut anchors = site.anchors(&document, &text);
        let references = document.undefined_references.into_iter();
        Ok(Self {
            names: anchors.names.drain(..).collect(),
            anchors,
            is_complete: expander.is_complete,
            undefined_references: references.map(|(_, label)| label).collect(),
        })
    }

    pub(super) fn check_anchor(&self, path: &Path, anchor: &str) -> Result<(), Miss> {
        let has_respelt = |respell: fn(&str) -> String| self.names.contains(&respell(anchor));
        let mut generated = self.anchors.generated.iter();
        if self.names.contains(anchor) || self.anchors.respell.is_some_and(has_respelt) {
            Ok(())
        } else if generated.any(|prefix| anchor.starts_with(prefix)) {
            Err(SkipReason::GeneratedAnchor.into())
        } else if !self.is_complete {
            Err(SkipReason::UnreadInclude.into())
        } else if let Some(reason) = self.anchors.doubt {
            Err(reason.into())
        } else {
            Err(Cause::no_anchor(path, anchor, &self.names).into())
        }
    }

    pub(super) fn may_define(&self, label: &str) -> bool {
        !self.is_complete || !self.undefined_references.contains(label)
    }
}

/// The includes outside code in the text of `file`, in order.
pub(super) fn includes(site: &dyn Site, file: &Path, text: &str) -> Vec<SiteInclude> {
    // Most files have none, and need not be parsed to tell code from prose.
    if site.includes(file, text).is_empty() {
        return Vec::new();
    }
    site.includes(file, &outline::prose(text, &site.parse(text)))
}

struct Expander<'a> {
    site: &'a dyn Site,
    includes_left: usize,
    is_complete: bool,
}

impl Expander<'_> {
    fn expand(&mut self, file: &Path, text: &str, depth: usize) -> String {
        let text = self.site.to_plain_markdown(text);
        let mut result = String::new();
        let mut copied = 0;
        for include in includes(self.site, file, &text) {
            let before = &text[copied..include.range.start];
            result.push_str(before);
            copied = include.range.end;
            // What is included in a list or an admonition stays in it.
            let indent = before
                .rsplit('\n')
                .next()
                .filter(|start| start.trim().is_empty());
            let line_start = format!("\n{}", indent.unwrap_or_default());
            match self.read(&include, depth) {
                Some(included) => result.push_str(&included.trim_end().replace('\n', &line_start)),
                None => self.is_complete = false,
            }
        }
        result.push_str(&text[copied..]);
        result
    }

    fn read(&mut self, include: &SiteInclude, depth: usize) -> Option<String> {
        if depth == DEPTH {
            return None;
        }
        self.includes_left = self.includes_left.checked_sub(1)?;
        let part = include.part.select(&read_text(&include.file).ok()?)?;
        Some(self.expand(&include.file, &part, depth + 1))
    }
}
