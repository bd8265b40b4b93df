//! What is known before the first trial: the pages, and the settings that all trials share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::allowed::{Allowable, is_never_allowed};
use super::flags::Given;
use super::layout;
use super::outline::{self, Outline};
use super::surroundings::Tree;
use crate::cli::init::{self, Programs, RcFile, Survey};
use crate::diagnostic::Diagnostic;
use crate::settings::Settings;

const TIMEOUT: &str = "10s";

pub(super) struct Start<'a> {
    pub given: &'a Given,
    pub directory: &'a Path,
    pub rc: RcFile,
    /// Those of `rc`.
    pub settings: Settings,
    pub pages: Vec<Outline>,
    /// Of each page, from the directory.
    pub paths: Vec<PathBuf>,
    pub allowable: Allowable,
    /// What the gate must be given. Nothing, unless a plain run would miss a page.
    pub gate_paths: Vec<PathBuf>,
}

impl<'a> Start<'a> {
    pub(super) fn of(
        given: &'a Given,
        arguments: &[PathBuf],
        directory: &'a Path,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mut flags = RcFile::default();
        given.write_to(&mut flags);
        let mut errors = Vec::new();
        let found = init::find(directory, &flags, arguments, &mut errors);
        if !errors.is_empty() {
            return Err(errors);
        }
        let programs = Programs::of(directory);
        let allowable = Allowable::find(directory, &programs);
        let documents = Vec::from_iter(found.iter().map(|found| &found.document));
        let survey = Survey::of(&documents, &programs);
        let block = &given.settings.block;
        let prompts = if given.has("prompt") {
            &block.prompts
        } else {
            &survey.prompts
        };
        let is_runnable = |name: &str| {
            allowable.contains(name)
                || programs.is_own(name)
                || given.settings.sandbox.allow.iter().any(|one| one == name)
        };
        let mut pages = outline::of(
            &found,
            prompts,
            &programs,
            &is_runnable,
            &Tree::of(directory),
        );

        let mut called = Vec::from_iter(pages.iter().map(|page| page.programs.clone()));
        for names in &mut called {
            names.retain(|name| !is_never_allowed(name));
        }
        let (mut rc, _) = init::advise(&found, &survey, &programs, &called);
        add_layers(&mut rc);
        given.write_to(&mut rc);

        // Only now is it known which other formats the rc file includes.
        let driver = init::driver(directory, &rc);
        let chosen = driver.discover(arguments, &mut Vec::new()).targets;
        let chosen = BTreeSet::from_iter(chosen.iter().map(|target| target.path.as_path()));
        pages.retain(|page| chosen.contains(page.path.as_path()));
        let all = driver.discover(&[], &mut Vec::new()).targets;
        let all = Vec::from_iter(all.iter().map(|target| target.path.as_path()));
        let paths = Vec::from_iter(
            pages
                .iter()
                .map(|page| layout::inside(&page.path, directory)),
        );
        let chosen = BTreeSet::from_iter(paths.iter().map(PathBuf::as_path));
        let others =
            BTreeSet::from_iter(all.iter().copied().filter(|path| !chosen.contains(*path)));
        let finds_all = chosen.len() + others.len() == all.len();
        let gate_paths = if finds_all {
            Vec::new()
        } else {
            arguments.to_vec()
        };
        if !others.is_empty() {
            let reason = "`adopt` was asked for other pages than these.";
            rc.set("exclude", &layout::glob_for(&others, &all), reason);
        }
        let settings = rc.settings(directory, &mut errors);
        if !errors.is_empty() {
            return Err(errors);
        }
        Ok(Self {
            given,
            directory,
            paths,
            rc,
            settings,
            pages,
            allowable,
            gate_paths,
        })
    }
}

fn add_layers(rc: &mut RcFile) {
    rc.drop_offers();
    rc.remove("isolate");
    let reason = "Commands write only to throwaway directories, and reach no other host or server.";
    rc.set("isolate", "net,fs", reason);
    rc.set(
        "keep-going",
        "true",
        "A known failure must not hide the commands after it.",
    );
    rc.set(
        "timeout",
        TIMEOUT,
        "A command that waits for a person or a server ends soon.",
    );
}
