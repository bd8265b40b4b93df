//! The copies of the project that documents have finished with, kept for the next ones.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use super::WorkspaceError;
use super::copy::{Copied, Copier, Earlier};
use super::links::{self, WriteAccess};
use crate::os::stamp::await_tick;
use crate::os::temp::{PRIVATE_PREFIX, Scratch};

/// Its copies are removed when it is dropped.
#[derive(Default)]
pub(crate) struct CopyPool(Arc<Spares>);

#[derive(Default)]
struct Spares(Mutex<Vec<Spare>>);

struct Spare {
    earlier: Earlier,
    /// Holds the copy, and then what cannot be used of it.
    holder: Scratch,
}

/// A copy that a document works in. It goes back to the pool when this is dropped.
pub(crate) struct Loan {
    /// Nothing, if a write to it could pass unseen.
    copied: Option<Copied>,
    path: PathBuf,
    spares: Arc<Spares>,
}

impl CopyPool {
    /// Puts a copy of `project` at `target`, whose parent is a new temporary directory.
    pub(super) fn lend(
        &self,
        project: &Path,
        programs: &BTreeSet<PathBuf>,
        target: &Path,
        access: WriteAccess,
    ) -> Result<Loan, WorkspaceError> {
        let spare = self.0.lock().pop();
        if let Some(Spare { earlier, holder }) = spare {
            let copier = Copier::new(project, target, holder.path());
            if let Ok(loan) = self.fill(copier, programs, target, Some(earlier), access) {
                return Ok(loan);
            }
            // A document may have locked a part of its copy.
            let _ = fs::rename(target, holder.path().join("failed"));
            let _ = fs::rename(links::holder_for(target), holder.path().join("outside"));
        }
        self.fill(
            Copier::new(project, target, target),
            programs,
            target,
            None,
            access,
        )
    }

    fn fill(
        &self,
        mut copier: Copier,
        programs: &BTreeSet<PathBuf>,
        target: &Path,
        earlier: Option<Earlier>,
        access: WriteAccess,
    ) -> Result<Loan, WorkspaceError> {
        let copied = copier.run(programs, earlier)?;
        let parent = target.parent().unwrap_or(target);
        let shows_writes = await_tick(parent, copier.newest).unwrap_or(false);
        copier.finish(access)?;
        Ok(Loan {
            copied: shows_writes.then_some(copied),
            path: target.to_owned(),
            spares: Arc::clone(&self.0),
        })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Some(copied) = self.copied.take() else {
            return;
        };
        // A document may have put a link in the place of the copy's parent.
        if self.path.canonicalize().ok().as_ref() != Some(&self.path) {
            return;
        }
        let Ok(holder) = Scratch::new(PRIVATE_PREFIX) else {
            return;
        };
        let path = holder.path().join("copy");
        if fs::rename(&self.path, &path).is_ok() {
            let earlier = Earlier { copied, path };
            self.spares.lock().push(Spare { earlier, holder });
        }
    }
}

impl Spares {
    fn lock(&self) -> MutexGuard<'_, Vec<Spare>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Spares {
    fn drop(&mut self) {
        let spares = std::mem::take(&mut *self.lock());
        thread::scope(|scope| {
            for spare in spares {
                // Without a thread, the spare is dropped here.
                let _ = thread::Builder::new().spawn_scoped(scope, move || drop(spare));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::MetadataExt;
    use std::process::Command;

    use super::*;
    use crate::os::executable;
    use crate::os::stamp::Stamp;

    /// Runs shell code in `directory`, and returns what it printed.
    fn shell(directory: &Path, code: &str) -> String {
        let mut command = Command::new("sh");
        command.args(["-ec", code]).current_dir(directory);
        let output = executable::starting(|| command.output()).unwrap();
        assert!(output.status.success(), "{code}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn project() -> Scratch {
        let project = Scratch::new("project-").unwrap();
        let files =
            "mkdir -p a/b empty; echo 1 >top; echo 2 >a/one; echo 3 >a/b/two; ln -s top link";
        shell(project.path(), files);
        project
    }

    /// Gives `work` a copy, and returns its result once the copy is back in the pool.
    fn borrow<T>(pool: &CopyPool, project: &Scratch, work: impl FnOnce(&Path) -> T) -> T {
        let throwaway = Scratch::new("copy-").unwrap();
        let copy = throwaway.path().join("project");
        let _loan = pool
            .lend(
                project.path(),
                &BTreeSet::new(),
                &copy,
                WriteAccess::default(),
            )
            .unwrap();
        work(&copy)
    }

    fn contents(directory: &Path) -> String {
        let modes = "find . -exec ls -ld {} + | awk '{ print $1, $9, $11 }' | sort";
        shell(directory, &format!("{modes}; cat top a/one a/b/two"))
    }

    #[test]
    fn no_copy_shows_what_was_done_to_an_earlier_one() {
        let project = project();
        let fresh = borrow(&CopyPool::default(), &project, contents);
        for change in [
            "cp -p a/one ../time; echo 9 >a/one; touch -r ../time a/one",
            "touch new a/b/new empty/new",
            "rm -r a top",
            "chmod 600 top; chmod 700 a/b .",
            "chmod 0 a/b a",
            "mv a/one a/b/two",
            "rm link top; mkdir link top",
            "mv a moved; ln -s moved a",
            "rm -r a/b; echo >a/b",
            "mv ../project ../moved; ln -s moved ../project",
        ] {
            let pool = CopyPool::default();
            for _ in 0..2 {
                borrow(&pool, &project, |copy| shell(copy, change));
            }
            assert_eq!(borrow(&pool, &project, contents), fresh, "{change}");
        }
    }

    #[test]
    fn a_copy_follows_the_project() {
        let project = project();
        let pool = CopyPool::default();
        borrow(&pool, &project, |_| {});
        shell(
            project.path(),
            "echo 8 >a/b/two; rmdir empty; touch a/new; ln -sf a link",
        );
        let fresh = borrow(&CopyPool::default(), &project, contents);
        assert_eq!(borrow(&pool, &project, contents), fresh);
    }

    #[test]
    fn an_untouched_file_is_not_copied_again() {
        let project = project();
        let pool = CopyPool::default();
        let stamp = |copy: &Path| {
            shell(copy, "echo 9 >a/one");
            let file = copy.join("a/b/two").metadata().unwrap();
            (file.ino(), Stamp::of(&file).changed)
        };
        assert_eq!(
            borrow(&pool, &project, stamp),
            borrow(&pool, &project, stamp)
        );
    }
}
