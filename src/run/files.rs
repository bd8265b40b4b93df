//! The steps that write, hide or check a file: `file`, `absent`, `check-file`, and the files that a page shows.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use super::executor::Executor;
use super::failure::{Failure, Subject};
use super::outcome::StepOutcome;
use crate::expect::{Expected, Rules, Verdict};
use crate::os::path::real;
use crate::sandbox::{FileEdit, Files};

const OWN_HOME: &str = "--clean-env gives the document a home of its own";

/// Each path is the one that the document gives.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("cannot find {}: HOME is not an absolute path", .0.display())]
    NoHome(PathBuf),
    #[error("cannot find {}: the shell's directory is gone", .0.display())]
    NoDirectory(PathBuf),
    #[error("will not write {}: that is your own home; {OWN_HOME}", .0.display())]
    OwnHome(PathBuf),
    #[error("will not write {}: a page's files must stay in the working directory or a private home", .0.display())]
    Outside(PathBuf),
    #[error("cannot write {}: writes are confined; use --isolate-write DIR or --isolate none", .0.display())]
    Isolated(PathBuf),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot hide {}: {cause}", path.display())]
    Hide { path: PathBuf, cause: io::Error },
    #[error("the changes are not known: {0}")]
    Changes(io::Error),
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
}

impl FileError {
    /// Whether a check found something wrong, so that later steps can go on.
    pub(super) fn is_finding(&self) -> bool {
        matches!(self, Self::Read { .. })
    }
}

/// A path of the document, and where it leads now.
struct Target<'a> {
    written: &'a Path,
    real: PathBuf,
    /// Whether it starts from the user's own home, and not from the project there.
    is_in_own_home: bool,
}

impl<'a> Target<'a> {
    fn resolve(written: &'a Path, executor: &mut Executor) -> Result<Self, Failure> {
        let (base, rest) = match written.strip_prefix("~") {
            Ok(rest) => (
                executor
                    .home()?
                    .ok_or_else(|| FileError::NoHome(written.into()))?,
                rest,
            ),
            Err(_) if written.is_absolute() => {
                return Ok(Self {
                    written,
                    real: written.into(),
                    is_in_own_home: false,
                });
            }
            Err(_) => (
                executor
                    .current_dir()?
                    .ok_or_else(|| FileError::NoDirectory(written.into()))?,
                written,
            ),
        };
        let real_base = real(&base);
        let sandbox = executor.sandbox();
        let is_home = |home: &PathBuf| {
            let home = real(home);
            let is_own = |own: &Path| own != home && real_base.starts_with(own);
            let tmp = std::env::temp_dir();
            let own = [sandbox.directory(), sandbox.project(), &tmp].map(real);
            real_base.starts_with(&home)
                && (written.starts_with("~") && real_base == home
                    || real_base != own[0]
                        && !own.iter().any(|own| own.starts_with(&home) && is_own(own)))
        };
        Ok(Self {
            written,
            real: base.join(rest),
            is_in_own_home: !sandbox.files().are_in_machine()
                && std::env::home_dir().as_ref().is_some_and(is_home),
        })
    }

    fn write(&self, content: &str, executor: &Executor) -> Result<(), FileError> {
        let path = self.written.to_owned();
        if self.is_in_own_home {
            return Err(FileError::OwnHome(path));
        }
        if !executor.sandbox().may_write(&self.real) {
            return Err(FileError::Isolated(path));
        }
        let files = executor.sandbox().files();
        files
            .edit(&self.real, FileEdit::Write(content.into()))
            .map_err(|cause| FileError::Write { path, cause })
    }

    /// Nobody asked for this file in a directive, so it goes only where it can do no harm.
    fn write_from_page(&self, content: &str, executor: &Executor) -> Result<(), FileError> {
        let sandbox = executor.sandbox();
        let is_inside = |directory: &Path| sandbox.files().stays_inside(&self.real, directory);
        let is_private =
            is_inside(sandbox.top()) || sandbox.home().is_some_and(|home| is_inside(&home));
        if !is_private && !self.is_in_own_home {
            return Err(FileError::Outside(self.written.to_owned()));
        }
        self.write(content, executor)
    }

    fn read(&self, files: Files) -> Result<Vec<u8>, FileError> {
        files.read(&self.real).map_err(|cause| FileError::Read {
            path: self.written.to_owned(),
            cause,
        })
    }
}

pub(super) fn write(path: &Path, content: &str, executor: &mut Executor) -> Result<(), Failure> {
    Ok(Target::resolve(path, executor)?.write(content, executor)?)
}

pub(super) fn hide(path: &Path, executor: &mut Executor) -> Result<(), Failure> {
    let target = Target::resolve(path, executor)?;
    executor.shell().forget_command_paths();
    let path = path.to_owned();
    let hidden = executor.sandbox().hide(&target.real);
    Ok(hidden.map_err(|cause| FileError::Hide { path, cause })?)
}

pub(super) fn check(
    path: &Path,
    expected: &str,
    rules: &Rules,
    executor: &mut Executor,
) -> Result<StepOutcome, Failure> {
    let bytes = Target::resolve(path, executor)?.read(executor.sandbox().files())?;
    let mut outcome = StepOutcome::default();
    if Expected::new(expected, rules).check(&bytes) == Verdict::Mismatch {
        let rules = executor.masking(rules, &bytes);
        outcome.mismatch(Subject::File, Expected::new(expected, &rules), bytes);
    }
    Ok(outcome)
}

/// Writes the files that a page shows.
#[derive(Default)]
pub(super) struct PageFiles {
    /// What `cat` last wrote to each file, unless another source has written it since.
    written_by_cat: HashMap<PathBuf, String>,
    /// The files that any source has written.
    written: HashSet<PathBuf>,
    /// Whether the last one was there already, and not from the page.
    pub has_found: bool,
}

impl PageFiles {
    pub(super) fn write(
        &mut self,
        path: &Path,
        content: &str,
        executor: &mut Executor,
    ) -> Result<(), Failure> {
        let target = Target::resolve(path, executor)?;
        let files = executor.sandbox().files();
        let real = files.view().real(&target.real);
        self.written_by_cat.remove(&real);
        // Other text is a draft, such as a template's, that the reader is told to replace.
        let is_same =
            |bytes: Vec<u8>| bytes.trim_ascii_end() == content.trim_ascii_end().as_bytes();
        self.has_found = self.written.insert(real) && target.read(files).is_ok_and(is_same);
        Ok(target.write_from_page(content, executor)?)
    }

    /// Writes what a `cat` shows, and says whether it did. A file that anything else has made or
    /// changed is left alone, because then the `cat` is a check.
    pub(super) fn write_for_cat(
        &mut self,
        path: &Path,
        content: &str,
        executor: &mut Executor,
    ) -> Result<bool, Failure> {
        let target = Target::resolve(path, executor)?;
        let files = executor.sandbox().files();
        let is_missing = files
            .view()
            .symlink_metadata(&target.real)
            .is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
        let real = files.view().real(&target.real);
        if !is_missing && !self.is_as_cat_wrote(&target, files) {
            let sandbox = executor.sandbox();
            let is_of_project = (real.strip_prefix(sandbox.top()))
                .is_ok_and(|inside| sandbox.project().join(inside).exists());
            self.has_found = !self.written.contains(&real) && !is_of_project;
            return Ok(false);
        }
        target.write_from_page(content, executor)?;
        self.written.insert(real.clone());
        self.written_by_cat.insert(real, content.to_owned());
        Ok(true)
    }

    fn is_as_cat_wrote(&self, target: &Target, files: Files) -> bool {
        let Some(written) = self.written_by_cat.get(&files.view().real(&target.real)) else {
            return false;
        };
        target
            .read(files)
            .is_ok_and(|bytes| bytes == written.as_bytes())
    }
}
