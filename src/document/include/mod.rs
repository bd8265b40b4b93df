//! The files that blocks take their text from.
//!
//! A reader notes each include as `spelling` reads it. `follow` then puts the lines that `excerpt`
//! picks in its place, from files that the caller finds and reads.

mod excerpt;
mod follow;
pub(crate) mod spelling;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use excerpt::{Excerpt, Markers};
pub(crate) use follow::follow;

/// What a line of a block does, if it is no text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Instruction {
    Include(Inclusion),
    /// It is a mark that the page does not show.
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Inclusion {
    pub form: Form,
    /// As the page spells it.
    pub path: String,
    /// Each cuts a part out of what the one before has left.
    cuts: Vec<Excerpt>,
    /// What is put before each line.
    indent: String,
    /// How much of the indentation that the lines share is taken off.
    dedent: usize,
    /// Whether the page offers the rest of the file too.
    has_rest: bool,
}

/// How an include is spelled. That says where its path starts, and whether the file may have more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// `{{#include PATH}}`
    MdBook,
    /// `--8<-- "PATH"`
    Snippet,
    /// `{! PATH !}`
    Bang,
    /// `{* PATH *}`
    Star,
    /// `<<< PATH`
    VitePress,
    /// `literalinclude`
    Sphinx,
    /// `include::PATH[]`
    AsciiDoc,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct IncludedFile {
    /// As the user knows it.
    pub path: Arc<Path>,
    /// Absolute, and without symlinks.
    pub real: PathBuf,
    pub text: Arc<String>,
}

/// What the includes of one document have led to.
#[derive(Debug, Default)]
pub(crate) struct Included {
    /// For each include, the file and the last of its lines that it counts on by number.
    pub files: Vec<(Arc<IncludedFile>, usize)>,
    /// Where each was looked for, whether it was there or not.
    pub sought: Vec<PathBuf>,
}

impl Inclusion {
    fn new(form: Form, path: &str, cuts: impl IntoIterator<Item = Excerpt>) -> Self {
        Self {
            form,
            path: path.to_owned(),
            cuts: cuts.into_iter().collect(),
            indent: String::new(),
            dedent: 0,
            has_rest: false,
        }
    }

    /// A line more or less above that one would change what the page shows.
    fn last_counted_line(&self) -> usize {
        match &self.cuts[..] {
            [only] => only.last_counted_line(),
            several if several.iter().any(|cut| cut.last_counted_line() > 0) => usize::MAX,
            _ => 0,
        }
    }
}
