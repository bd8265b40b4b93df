//! A page as its site builds it: with the text of included files in place.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::include::SiteInclude;
use super::model::Site;
use super::outline;
use crate::document::{Link, content_start};
use crate::link::files::{Files, is_markdown, read_text};
use crate::link::names::Names;
use crate::link::page::Page;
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
    pub(super) fn read(site: &dyn Site, path: &Path, files: &mut Files) -> Result<Self, Cause> {
        let source = read_text(path)?;
        let text = format!("\n{}{}", &source[content_start(&source)..], site.appendix());
        let mut expander = Expander::new(site, files);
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
        let has_ending = |ending: &String| outline::letters(anchor).ends_with(ending);
        let mut generated = self.anchors.generated.iter();
        if self.names.contains(anchor) {
            Ok(())
        } else if self.anchors.respell.is_some_and(has_respelt) {
            Err(SkipReason::Version.into())
        } else if generated.any(|prefix| anchor.starts_with(prefix))
            || self.anchors.endings.iter().any(has_ending)
        {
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

/// Those of `find`'s includes that stand outside code.
pub(super) fn outside_code(
    site: &dyn Site,
    text: &str,
    find: impl Fn(&str) -> Vec<SiteInclude>,
) -> Vec<SiteInclude> {
    // Most files have none, and need not be parsed to tell code from prose.
    if find(text).is_empty() {
        return Vec::new();
    }
    find(&outline::prose(text, &site.parse(text)))
}

/// What an include lacks, or a dead link that it brings.
pub(in crate::link) struct IncludeFault {
    pub(in crate::link) line: usize,
    pub(in crate::link) kind: &'static str,
    pub(in crate::link) written: String,
    pub(in crate::link) miss: Miss,
}

/// The includes of `page` whose file is missing, or includes one that is.
pub(super) fn missing_includes(
    site: &dyn Site,
    page: &Page,
    files: &mut Files,
) -> Vec<IncludeFault> {
    let required = |file: &Path, text: &str| match site.includes_in_code() {
        true => site.required(file, text),
        false => outside_code(site, text, |text| site.required(file, text)),
    };
    let mut missing = Vec::new();
    let mut seen: HashSet<PathBuf> = HashSet::from([page.path.clone()]);
    for (line, own) in with_lines(&page.text, required(&page.path, &page.text)) {
        let written = own.written.clone();
        let mut waiting = vec![own];
        while let Some(include) = waiting.pop() {
            let Some(file) = include.file else { continue };
            if let Err(miss) = files.check_source(&file, &page.path) {
                missing.push(IncludeFault {
                    line,
                    kind: "include",
                    written,
                    miss,
                });
                break;
            }
            if is_markdown(&file) && seen.insert(file.clone()) {
                let part = include.part.select(&read_text(&file).unwrap_or_default());
                waiting.extend(required(&file, &part.unwrap_or_default()));
            }
        }
    }
    missing
}

/// The links that `page` gets from files for which `is_wanted` holds, each with the include's line
/// and file.
pub(super) fn included_links(
    site: &dyn Site,
    page: &Page,
    is_wanted: impl Fn(&Path) -> bool,
    files: &mut Files,
) -> Vec<(usize, PathBuf, Link)> {
    let includes = outside_code(site, &page.text, |text| site.includes(&page.path, text));
    let mut expander = Expander::new(site, files);
    let mut links = Vec::new();
    for (line, include) in with_lines(&page.text, includes) {
        if let Some(file) = include.file.as_ref().filter(|file| is_wanted(file))
            && let Some(text) = expander.read(&include, &page.path, 0)
        {
            let found = site.parse(&text).links.into_iter();
            links.extend(found.map(|link| (line, file.clone(), link)));
        }
    }
    links
}

fn with_lines(
    text: &str,
    includes: Vec<SiteInclude>,
) -> impl Iterator<Item = (usize, SiteInclude)> {
    let (mut line, mut counted) = (1, 0);
    includes.into_iter().map(move |include| {
        line += text[counted..include.range.start].matches('\n').count();
        counted = include.range.start;
        (line, include)
    })
}

struct Expander<'a> {
    site: &'a dyn Site,
    files: &'a mut Files,
    includes_left: usize,
    is_complete: bool,
}

impl<'a> Expander<'a> {
    fn new(site: &'a dyn Site, files: &'a mut Files) -> Self {
        Self {
            site,
            files,
            includes_left: INCLUDES,
            is_complete: true,
        }
    }

    fn expand(&mut self, file: &Path, text: &str, depth: usize) -> String {
        let text = self.site.to_plain_markdown(text);
        let mut result = String::new();
        let mut copied = 0;
        for include in outside_code(self.site, &text, |text| self.site.includes(file, text)) {
            let before = &text[copied..include.range.start];
            result.push_str(before);
            copied = include.range.end;
            // What is included in a list or an admonition stays in it.
            let indent = before
                .rsplit('\n')
                .next()
                .filter(|start| start.trim().is_empty());
            let line_start = format!("\n{}", indent.unwrap_or_default());
            match self.read(&include, file, depth) {
                Some(included) => result.push_str(&included.trim_end().replace('\n', &line_start)),
                None => self.is_complete = false,
            }
        }
        result.push_str(&text[copied..]);
        result
    }

    /// Nothing, if what it brings cannot be known. A missing file brings no text.
    fn read(&mut self, include: &SiteInclude, from: &Path, depth: usize) -> Option<String> {
        let file = include.file.as_ref().filter(|_| depth < DEPTH)?;
        self.includes_left = self.includes_left.checked_sub(1)?;
        match self.files.check_source(file, from) {
            Ok(()) => {}
            Err(Miss::Dead(_)) => return Some(String::new()),
            Err(Miss::Unknown(_)) => return None,
        }
        let part = include.part.select(&read_text(file).ok()?)?;
        Some(self.expand(file, &part, depth + 1))
    }
}
