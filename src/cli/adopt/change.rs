//! One line of the rc file that a trial may add for some pages.

use std::collections::BTreeSet;
use std::path::PathBuf;

/// In the order of the rc file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Language(String),
    IndentedBlocks,
    Scripts,
    OutputLanguage(String),
    OutputCue(String),
    FileCue(String),
    PageFiles(String),
    Comment(&'static str),
    Workdir(String),
    Terminal,
    /// Of the pages of this directory.
    Chain(PathBuf),
    Tolerate(String),
}

pub(super) type Changes = BTreeSet<Change>;

/// Changes for pages that are judged together.
pub(super) struct Attempt {
    pub pages: Vec<usize>,
    pub changes: Changes,
}

impl Attempt {
    /// A page has one directory, so a new one takes the place of the old.
    pub(super) fn added_to(&self, kept: &Changes) -> Changes {
        let has_workdir = self.changes.iter().any(Change::is_workdir);
        let staying = kept
            .iter()
            .filter(|change| !(has_workdir && change.is_workdir()));
        staying.chain(&self.changes).cloned().collect()
    }
}

impl Change {
    /// The name of its setting.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Language(_) => "language",
            Self::IndentedBlocks => "run-code-blocks",
            Self::Scripts => "scripts",
            Self::OutputLanguage(_) => "output-language",
            Self::OutputCue(_) | Self::FileCue(_) => "cue",
            Self::PageFiles(_) => "page-files",
            Self::Comment(_) => "comment",
            Self::Workdir(_) => "workdir",
            Self::Terminal => "tty",
            Self::Chain(_) => "chain",
            Self::Tolerate(_) => "tolerate",
        }
    }

    pub(super) fn value(&self) -> String {
        match self {
            Self::Language(value)
            | Self::OutputLanguage(value)
            | Self::PageFiles(value)
            | Self::Workdir(value)
            | Self::Tolerate(value) => value.clone(),
            Self::Comment(mark) => (*mark).to_owned(),
            Self::OutputCue(words) => format!("output={words}"),
            Self::FileCue(words) => format!("file={words}"),
            Self::IndentedBlocks | Self::Scripts | Self::Terminal | Self::Chain(_) => {
                "true".to_owned()
            }
        }
    }

    pub(super) fn reason(&self) -> &'static str {
        match self {
            Self::Language(_) | Self::IndentedBlocks => "These blocks hold commands too.",
            Self::Scripts => "Commands have no prompt.",
            Self::OutputLanguage(_) => "Such a block shows the output of the one before it.",
            Self::OutputCue(_) => "These words come before output.",
            Self::FileCue(_) => "These words come before a file.",
            Self::PageFiles(_) => "Files are shown in this way.",
            Self::Comment(_) => "Sessions have remarks that start so.",
            Self::Workdir(_) => {
                "The files that the commands name are in this directory of the copy."
            }
            Self::Terminal => "Output is shown as programs print it on a terminal.",
            Self::Chain(_) => "These pages build on each other.",
            Self::Tolerate(_) => "This differed between two runs.",
        }
    }

    pub(super) fn is_workdir(&self) -> bool {
        matches!(self, Self::Workdir(_))
    }

    pub(super) fn is_chain(&self) -> bool {
        matches!(self, Self::Chain(_))
    }

    pub(super) fn supplies_files(&self) -> bool {
        matches!(self, Self::FileCue(_) | Self::PageFiles(_))
    }
}
