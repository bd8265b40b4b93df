//! The parts of the settings. Each stage gets only its own.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::Isolation;
use super::cue::Cue;
use super::values::{
    BinDir, Color, Exclude, ExitPolicy, Format, GuardMode, PageFiles, PathChanges, Shard,
    ShellKind, Stream, System, TagFilter, Tolerated, User, Workdir,
};
use crate::document::Markup;
use crate::expect::{Mode, Notation, Replacement};
use crate::link::SiteChoice;
use crate::secret::Masker;

/// Which documents and cases a run takes.
#[derive(Debug, Clone, Default)]
pub(crate) struct SelectionSettings {
    pub includes: Vec<Exclude>,
    pub excludes: Vec<Exclude>,
    pub filters: Vec<String>,
    pub tags: Vec<TagFilter>,
    pub failed: bool,
    pub shard: Option<Shard>,
    pub allow_empty: bool,
}

/// How a document is read, and which steps it has.
#[derive(Debug, Clone, Default)]
pub(crate) struct PageSettings {
    /// Nothing, to read each document by its extension.
    pub syntax: Option<Markup>,
    pub cram_indent: usize,
    pub languages: Vec<String>,
    pub run_code_fences: bool,
    pub run_code_blocks: bool,
    pub scripts: bool,
    pub skip_invalid: bool,
    /// The level of the headings that start cases.
    pub cases: Option<u8>,
    pub page_files: Vec<PageFiles>,
    pub cues: Vec<Cue>,
    pub tags: Vec<String>,
    /// Why the case or document is skipped.
    pub skip: Option<String>,
    pub strict: bool,
    pub setup: Vec<PathBuf>,
    pub teardown: Vec<PathBuf>,
    pub keep_going: bool,
}

/// How the commands of one block run and are judged.
#[derive(Debug, Clone, Default)]
pub(crate) struct BlockSettings {
    pub prompts: Vec<String>,
    pub comments: Vec<String>,
    pub output_languages: Vec<String>,
    pub skip_commands: Vec<globset::GlobMatcher>,
    pub matching: Mode,
    pub notation: Notation,
    pub unordered: bool,
    pub raw: bool,
    pub stream: Stream,
    pub tolerances: Vec<Tolerated>,
    pub replacements: Vec<Replacement>,
    pub ellipsis: Option<String>,
    pub exit: ExitPolicy,
    pub tty: bool,
    pub timeout: Duration,
    pub retry: Option<Duration>,
    pub requires: Vec<String>,
    pub systems: Vec<System>,
}

/// All that surrounds a process.
#[derive(Debug, Clone, Default)]
pub(crate) struct SandboxSettings {
    pub is_on: bool,
    pub shell: Option<ShellKind>,
    pub workdir: Option<Workdir>,
    pub env: Vec<(String, String)>,
    pub clean_env: bool,
    pub keep_env: Vec<String>,
    /// The last comes first on PATH.
    pub bin_dirs: Vec<BinDir>,
    pub allow: Vec<String>,
    /// Those of them that a document allows itself.
    pub allowed_by_document: Vec<String>,
    pub deny: Vec<String>,
    pub guard: GuardMode,
    pub audit: bool,
    pub path_changes: PathChanges,
    pub isolation: Isolation,
    pub isolate_write: Vec<PathBuf>,
    pub user: Option<User>,
    pub mocks: Vec<PathBuf>,
    pub record: Vec<String>,
    pub secrets: Vec<regex::bytes::Regex>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct LinkSettings {
    pub is_on: bool,
    pub online: bool,
    pub site: SiteChoice,
    pub ignored_links: Vec<globset::Glob>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct OutputSettings {
    pub verbose: bool,
    pub format: Format,
    pub reports: Vec<(Format, PathBuf)>,
    /// The scripts whose lines are counted.
    pub coverage: Vec<Exclude>,
    pub color: Color,
}

impl PageSettings {
    /// Whether a flag or setting selects any block.
    pub(crate) fn has_selection(&self) -> bool {
        !self.languages.is_empty() || self.run_code_fences || self.run_code_blocks
    }

    /// Whether files that the page shows are written without a directive.
    pub(crate) fn writes_files(&self) -> bool {
        !self.page_files.is_empty() || self.cues.iter().any(Cue::names_file)
    }
}

impl SandboxSettings {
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
        self.workdir == Some(Workdir::Temp) || self.has_copy()
    }

    pub(crate) fn has_copy(&self) -> bool {
        matches!(
            self.workdir,
            Some(Workdir::Copy | Workdir::CopyDocument | Workdir::CopyOf(_))
        )
    }

    pub(crate) fn has_clean_env(&self) -> bool {
        self.clean_env || self.isolation.machine
    }

    pub(crate) fn has_stubs(&self) -> bool {
        self.is_on || self.audit
    }
}
