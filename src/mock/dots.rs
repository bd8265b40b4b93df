//! What each `...` of a recorded call stood for, and whether a call in a replay has the same there.
//!
//! A rule says that in one word for each, which lists its meanings with commas between them.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{Redactor, Rule, Scene};
use crate::secret::is_made_from;
use crate::syntax::words::Word;

pub(super) const ANY: &str = "any";
pub(super) const RANDOM: &str = "random";
pub(super) const SECRET: &str = "secret";
/// Before a variable or a stand-in: a part of that, or an encoding.
pub(super) const FROM: &str = "from:";
/// A shorter value cannot be found in its encodings.
const SHORTEST_TRACEABLE: usize = 8;

impl Scene {
    /// The directories that differ from run to run, each with its meaning.
    pub(super) fn directories(&self) -> Vec<(&'static str, &OsString)> {
        let mut all = vec![("workdir", &self.workdir), ("project", &self.project)];
        let home = self.home.as_ref().or(self.users_home.as_ref());
        all.extend(home.map(|home| ("home", home)));
        all.extend(
            self.tmp
                .iter()
                .chain(&self.shared_tmp)
                .map(|tmp| ("tmp", tmp)),
        );
        let homes = self.users_home.iter().map(|home| ("real-home", home));
        for other in homes.chain(self.throwaway.iter().map(|own| ("scratch", own))) {
            if all.iter().all(|(_, known)| *known != other.1) {
                all.push(other);
            }
        }
        all
    }
}

/// Whether only the shell or the call itself can tell the value of a variable in these meanings.
pub(crate) fn has_own_variable(dots: &[String]) -> bool {
    let mut meanings = dots.iter().flat_map(|word| word.split(','));
    meanings.any(|meaning| meaning.contains('$') && !meaning.ends_with('?'))
}

/// Judges calls by this run's directories and variables.
pub(crate) struct Judge<'a> {
    pub redactor: &'a Redactor,
    /// Gives a path without its symlinks.
    pub real: fn(&Path) -> PathBuf,
}

impl Judge<'_> {
    /// The index of the first argument that differs, and what its dots mean. The rule matches them.
    pub(crate) fn misfit<'r>(
        &self,
        rule: &'r Rule,
        arguments: &[Vec<u8>],
    ) -> Option<(usize, &'r [String])> {
        let mut rest = Some(&rule.effects.dots[..]).filter(|dots| !dots.is_empty())?;
        for (index, (word, argument)) in rule.arguments.iter().zip(arguments).enumerate() {
            let Word::Pieces(pieces) = word else { break };
            let dots = rest.split_off(..pieces.len() - 1)?;
            let fits = |real| self.fits(pieces, dots, argument, real);
            if !fits(Path::to_owned) && !fits(self.real) {
                return Some((index, dots));
            }
        }
        None
    }

    /// A piece may also stand inside a value, so each of its places is tried.
    fn fits(
        &self,
        pieces: &[Vec<u8>],
        dots: &[String],
        text: &[u8],
        real: fn(&Path) -> PathBuf,
    ) -> bool {
        let mut starts = BTreeSet::from([pieces[0].len()]);
        for (index, (piece, word)) in pieces[1..].iter().zip(dots).enumerate() {
            let is_last = index + 1 == dots.len();
            let first = if is_last { text.len() - piece.len() } else { 0 };
            let ends = (first..=text.len()).filter(|end| text[*end..].starts_with(piece));
            let has_value = |end: &usize| {
                let mut values = starts.range(..=end).map(|start| &text[*start..*end]);
                values.any(|value| word.split(',').any(|one| self.means(one, value, real)))
            };
            starts = ends
                .filter(has_value)
                .map(|end| end + piece.len())
                .collect();
        }
        starts.contains(&text.len())
    }

    fn means(&self, meaning: &str, text: &[u8], real: fn(&Path) -> PathBuf) -> bool {
        let directories = self.redactor.scene.directories();
        let is_at = |path: &Path, meanings: &[&str]| {
            let mut paths = directories
                .iter()
                .filter(|(name, _)| meanings.contains(name));
            path.is_absolute() && paths.any(|(_, own)| real(path) == real(Path::new(own)))
        };
        let path = Path::new(OsStr::from_bytes(text));
        let source = meaning.strip_prefix(FROM);
        let is_value = |value: &[u8]| match source {
            None => value == text,
            Some(_) if value.len() < SHORTEST_TRACEABLE => !text.is_empty(),
            Some(_) => is_made_from(text, value),
        };
        match source.unwrap_or(meaning) {
            ANY => true,
            SECRET => !text.is_empty(),
            RANDOM => {
                let is_placed = !text.contains_str("/")
                    || (path.parent()).is_some_and(|up| is_at(up, &["tmp", "workdir", "scratch"]));
                let is_own = is_at(path, &["tmp", "workdir", "project", "home"]);
                path.file_name().is_some() && is_placed && !is_own
            }
            stand_in if stand_in.starts_with(['0', '.']) => is_value(stand_in.as_bytes()),
            other => match other.strip_prefix('$') {
                None => is_at(path, &[other]),
                Some(name) => {
                    let all = self.redactor.masker.variables();
                    let own = all.filter(|(known, _)| *known == name.trim_end_matches('?'));
                    let mut values = own.map(|(_, value)| value).peekable();
                    name.ends_with('?') && values.peek().is_none() || values.any(is_value)
                }
            },
        }
    }
}
