//! What a run was asked to do, from flags, the environment and the rc file.
//!
//! `table` declares each setting once, `values` reads their values, and `assignment` and `rc` bring
//! them in from each source. The result is one plain [`Settings`], which later stages only read.

mod assignment;
mod isolation;
mod rc;
mod setting;
pub(crate) mod table;
pub(crate) mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub(crate) use assignment::{Assignment, Origin, read_environment};
pub(crate) use isolation::Isolation;
pub(crate) use rc::{
    FILE_NAME as RC_FILE_NAME, find as find_rc, parse as parse_rc, read as read_rc,
};
use table::SETTINGS;
use values::{
    BinDir, Color, Exclude, ExitPolicy, Format, GuardMode, PageFiles, PathChanges, Shard,
    ShellKind, SiteName, Syntax, Workdir,
};

use crate::diagnostic::Diagnostic;
use crate::expect::{Mode, Replacement};
use crate::secret::Masker;

#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    pub languages: Vec<String>,
    pub run_code_fences: bool,
    pub run_code_blocks: bool,
    pub scripts: bool,
    pub skip_invalid: bool,
    pub skip_commands: Vec<globset::GlobMatcher>,
    pub includes: Vec<Exclude>,
    pub excludes: Vec<Exclude>,
    /// Nothing, to read each document by its extension.
    pub syntax: Option<Syntax>,
    pub cram_indent: usize,
    /// The level of the headings that start cases.
    pub cases: Option<u8>,
    pub filters: Vec<String>,
    pub failed: bool,
    pub allow_empty: bool,
    pub prompts: Vec<String>,
    pub comments: Vec<String>,
    pub output_languages: Vec<String>,
    pub matching: Mode,
    pub ellipsis: Option<String>,
    pub tolerances: Vec<values::Tolerated>,
    pub replacements: Vec<Replacement>,
    pub page_files: Vec<PageFiles>,
    pub strict: bool,
    pub exit: ExitPolicy,
    pub shell: ShellKind,
    /// Otherwise a cram test has its own default.
    pub shell_was_chosen: bool,
    pub chain: bool,
    pub tty: bool,
    pub env: Vec<(String, String)>,
    pub clean_env: bool,
    pub keep_env: Vec<String>,
    /// The last comes first on PATH.
    pub bin_dirs: Vec<BinDir>,
    pub timeout: Duration,
    pub keep_going: bool,
    pub fail_fast: bool,
    pub workdir: Option<Workdir>,
    pub jobs: Option<usize>,
    pub parallel: bool,
    pub shard: Option<Shard>,
    pub setup: Vec<PathBuf>,
    pub teardown: Vec<PathBuf>,
    pub sandbox: bool,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub guard: GuardMode,
    pub audit: bool,
    pub path_changes: PathChanges,
    pub isolation: Isolation,
    pub isolate_write: Vec<PathBuf>,
    pub mocks: Vec<PathBuf>,
    pub record: Vec<String>,
    pub links: bool,
    pub online: bool,
    pub site: SiteName,
    pub ignored_links: Vec<globset::Glob>,
    pub update: bool,
    pub update_status: bool,
    pub review: bool,
    pub baseline: Option<PathBuf>,
    pub write_baseline: bool,
    pub watch: bool,
    pub debug_shell: bool,
    pub verbose: bool,
    pub format: Format,
    pub reports: Vec<(Format, PathBuf)>,
    pub secrets: Vec<regex::bytes::Regex>,
    pub color: Color,
}

impl Settings {
    pub(crate) fn defaults() -> Self {
        let mut settings = Self::default();
        for setting in SETTINGS {
            if let Some(default) = setting.default {
                let _ = (setting.apply)(&mut settings, default, Path::new(""));
            }
        }
        settings.shell_was_chosen = false;
        settings
    }

    /// Applies `assignments`, which come in rising precedence. `directory` is the current one.
    pub(crate) fn assign(
        &mut self,
        assignments: &[Assignment],
        directory: &Path,
        errors: &mut Vec<Diagnostic>,
    ) {
        for assignment in assignments {
            if assignment.is_replaced(assignments) {
                // It has no effect, but a mistake in it is still reported.
                assignment.apply(&mut Self::default(), directory, errors);
            } else {
                assignment.apply(self, directory, errors);
            }
        }
        let flagged = |name: &str| {
            let mut flags = assignments.iter().filter(|one| one.origin == Origin::Flag);
            flags.any(|flag| flag.setting.name == name)
        };
        if (flagged("sandbox-allow") || flagged("sandbox-deny")) && !flagged("sandbox") {
            self.sandbox = true;
        }
        self.update |= self.update_status || self.review;
    }

    /// Whether a flag or setting selects any block.
    pub(crate) fn has_selection(&self) -> bool {
        !self.languages.is_empty() || self.run_code_fences || self.run_code_blocks
    }

    /// Knows the secrets of the environment and the settings. What `pages` spell is none.
    pub(crate) fn masker(&self, pages: Vec<Arc<String>>) -> Masker {
        let mut masker = Masker::new(&self.secrets, pages);
        let given = self
            .env
            .iter()
            .map(|(name, value)| (name.into(), value.into()));
        masker.add_variables(std::env::vars_os().chain(given));
        masker
    }

    pub(crate) fn has_throwaway_directory(&self) -> bool {
        matches!(
            self.workdir,
            Some(values::Workdir::Temp | values::Workdir::Copy)
        )
    }

    pub(crate) fn has_stubs(&self) -> bool {
        self.sandbox || self.audit
    }
}
