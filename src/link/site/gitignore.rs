//! Whether `.gitignore` names a file that is missing, which is the sign of a build step.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

pub(super) struct IgnoreFiles {
    repository: PathBuf,
    by_folder: HashMap<PathBuf, FolderRules>,
}

struct FolderRules {
    rules: Gitignore,
    is_top: bool,
}

impl IgnoreFiles {
    pub(super) fn new(repository: &Path) -> Self {
        Self {
            repository: repository.to_owned(),
            by_folder: HashMap::new(),
        }
    }

    /// The nearest rule about the file, or about a folder above it, decides.
    pub(super) fn name(&mut self, file: &Path) -> bool {
        for folder in file.ancestors().skip(1) {
            let found = self.by_folder.entry(folder.to_owned()).or_insert_with(|| {
                let path = folder.join(".gitignore");
                FolderRules {
                    rules: if path.is_file() {
                        Gitignore::new(path).0
                    } else {
                        Gitignore::empty()
                    },
                    is_top: folder == self.repository || folder.join(".git").exists(),
                }
            });
            let relative = file.strip_prefix(folder).unwrap_or(file);
            let verdict = found.rules.matched_path_or_any_parents(relative, false);
            if !verdict.is_none() || found.is_top {
                return verdict.is_ignore();
            }
        }
        false
    }
}
