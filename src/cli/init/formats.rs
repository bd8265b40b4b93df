//! A project's documents in every markup, and the settings that make a run read them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::rc_file::RcFile;
use super::survey::Survey;
use super::trial;
use crate::document::{Document, Markup, ReadOptions};
use crate::driver::read_source;

const OTHER_FORMATS: &str = "*.t,*.[rR][sS][tT],*.[aA][dD][oO][cC],*.asciidoc,*.asc";
/// The ends of the lines that open MyST's code fences.
const MYST_FENCES: [&str; 3] = ["{code}", "{code-block}", "{sourcecode}"];

pub(crate) struct Found {
    path: PathBuf,
    markup: Markup,
    pub document: Document,
}

/// Files that cannot be read are for `trial` to report.
pub(crate) fn find(directory: &Path) -> Vec<Found> {
    let mut everything = RcFile::default();
    everything.set("include", OTHER_FORMATS, "");
    let targets = trial::driver(directory, &everything)
        .discover(&[], &mut Vec::new())
        .targets;
    let mut found = Vec::new();
    for target in targets {
        let Ok(source) = read_source(&target.path) else {
            continue;
        };
        let markup = match Markup::of(&target.path) {
            Some(Markup::Markdown) if is_myst(source.content()) => Markup::Myst,
            Some(markup) => markup,
            None => continue,
        };
        found.push(Found {
            document: markup.read(source.content(), &ReadOptions::default()),
            path: target.path,
            markup,
        });
    }
    found
}

fn is_myst(text: &str) -> bool {
    text.lines().any(|line| {
        let info = line.trim_start().strip_prefix("```").unwrap_or_default();
        let info = info.trim_start_matches('`');
        MYST_FENCES.iter().any(|name| info.starts_with(name))
    })
}

/// An extension is included only if such a file has sessions: `.t` is Perl's too, and `.asc` PGP's.
pub(crate) fn advise(found: &[Found], survey: &Survey, rc: &mut RcFile) {
    let mut globs = BTreeSet::new();
    let mut has_myst = false;
    for (file, page) in found.iter().zip(&survey.pages) {
        match file.markup {
            _ if page.session_count() == 0 => {}
            Markup::Markdown | Markup::Mdx => {}
            Markup::Myst => has_myst = true,
            Markup::Cram | Markup::Rst | Markup::AsciiDoc => {
                let extension = file.path.extension().unwrap_or_default();
                globs.insert(format!("*.{}", extension.display()));
            }
        }
    }
    if has_myst {
        rc.set(
            "syntax",
            "myst",
            "Sessions stand in MyST's code directives.",
        );
    }
    rc.set_list(
        "include",
        globs,
        "These files hold sessions too. It is --include as a flag.",
    );
}
