//! A project's documents in every markup, and the settings that make a run read them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::rc_file::RcFile;
use super::survey::Survey;
use super::trial;
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Markup};
use crate::driver::read_source;

const OTHER_FORMATS: &str = "*.t,*.[rR][sS][tT],*.[aA][dD][oO][cC],*.asciidoc,*.asc";
/// The ends of the lines that open MyST's code fences.
const MYST_FENCES: [&str; 3] = ["{code}", "{code-block}", "{sourcecode}"];

pub(crate) struct Found {
    pub path: PathBuf,
    markup: Markup,
    pub document: Document,
}

/// Files that cannot be read are for `trial` to report.
pub(crate) fn find(
    directory: &Path,
    rc: &RcFile,
    paths: &[PathBuf],
    errors: &mut Vec<Diagnostic>,
) -> Vec<Found> {
    let mut everything = rc.clone();
    everything.set("include", OTHER_FORMATS, "");
    let driver = trial::driver(directory, &everything);
    let mut settings = everything.settings(directory, &mut Vec::new());
    let given = settings.page.syntax;
    let mut found = Vec::new();
    for target in driver.discover(paths, errors).targets {
        let Ok(source) = read_source(&target.path) else {
            continue;
        };
        let markup = match Markup::of(&target.path) {
            Some(Markup::Markdown) if is_myst(source.content()) => Markup::Myst,
            Some(markup) => markup,
            None => Markup::Markdown,
        };
        settings.page.syntax = given.or(Some(markup));
        found.push(Found {
            document: driver.read(&source, &settings, &mut Vec::new()),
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

/// An extension is included only if such a file has commands: `.t` is Perl's too, and `.asc` PGP's.
pub(crate) fn advise(
    found: &[Found],
    survey: &Survey,
    called: &[BTreeSet<String>],
    rc: &mut RcFile,
) {
    let mut globs = BTreeSet::new();
    let mut has_myst = false;
    for ((file, page), called) in found.iter().zip(&survey.pages).zip(called) {
        match file.markup {
            _ if page.session_count() == 0 && called.is_empty() => {}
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
