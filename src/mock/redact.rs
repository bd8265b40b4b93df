//! Keeps secrets and this run's temporary paths out of what shimdoc writes and shows.

use std::cmp::Reverse;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::syntax::words::{ELLIPSIS, Word};

const SECRET_ENDINGS: [&str; 9] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "CREDENTIALS",
    "APIKEY",
    "AUTHORIZATION",
];
const SECRET_WORDS: [&str; 7] = ["KEY", "PASS", "PWD", "AUTH", "PAT", "JWT", "COOKIE"];
/// Masking shorter values would riddle a recording with dots.
const SHORTEST_SECRET: usize = 4;
/// How the names of `mktemp` start.
const MKTEMP: &[u8] = b"/tmp.";

/// The values of the variables that are named like secrets.
pub(crate) fn secrets(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Vec<Vec<u8>> {
    variables
        .into_iter()
        .filter(|(name, value)| is_secret(name, value))
        .map(|(_, value)| value.into_vec())
        .collect()
}

fn is_secret(name: &OsStr, value: &OsStr) -> bool {
    let is_secret_word = |word: &str| {
        SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|ending| word.ends_with(ending))
    };
    let name = name.to_string_lossy().to_uppercase();
    let is_switch = value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false");
    name != "PWD"
        && name.split('_').any(is_secret_word)
        && value.len() >= SHORTEST_SECRET
        && !is_switch
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Redactor {
    /// The longest first, because one may hold another.
    secrets: Vec<Vec<u8>>,
    /// Directories that will be elsewhere next time, the longest first.
    directories: Vec<Vec<u8>>,
    /// How the paths that `mktemp` makes start.
    mktemp: Vec<u8>,
}

impl Redactor {
    /// `directories` will be elsewhere in the next run, and `tmp` is where `mktemp` makes its
    /// files.
    pub(crate) fn new(directories: impl IntoIterator<Item = PathBuf>, tmp: &Path) -> Self {
        let mut directories: Vec<_> = directories
            .into_iter()
            .map(|directory| directory.into_os_string().into_vec())
            .filter(|directory| directory.len() > 1)
            .collect();
        directories.sort_by_key(|directory| Reverse(directory.len()));
        let tmp: PathBuf = tmp.components().collect();
        Self {
            secrets: Vec::new(),
            directories,
            mktemp: [tmp.as_os_str().as_bytes(), MKTEMP].concat(),
        }
    }

    pub(crate) fn add_secrets(&mut self, secrets: &[Vec<u8>]) {
        self.secrets.extend_from_slice(secrets);
        self.secrets
            .sort_by(|left, right| right.len().cmp(&left.len()).then(left.cmp(right)));
        self.secrets.dedup();
    }

    pub(crate) fn secrets(&self) -> &[Vec<u8>] {
        &self.secrets
    }

    /// The pieces of `text` around its secrets.
    pub(crate) fn between_secrets(&self, text: &[u8]) -> Vec<Vec<u8>> {
        let mut pieces = vec![text.to_vec()];
        for secret in &self.secrets {
            pieces = cut(&pieces, secret);
        }
        pieces
    }

    /// `text` with dots for its secrets.
    pub(crate) fn without_secrets(&self, text: &[u8]) -> Vec<u8> {
        self.between_secrets(text).join(ELLIPSIS.as_bytes())
    }

    /// The pieces of `text` that will be the same in any run.
    pub(crate) fn stable_pieces(&self, text: &[u8]) -> Vec<Vec<u8>> {
        let mut pieces = Vec::new();
        for piece in self.between_secrets(text) {
            pieces.extend(self.between_random_names(&piece));
        }
        for directory in &self.directories {
            pieces = cut(&pieces, directory);
        }
        pieces
    }

    /// A word that matches the argument in any run. Each of `unwritable` becomes dots too.
    pub(crate) fn word(&self, argument: &[u8], unwritable: &[&str]) -> Word {
        let mut pieces = self.stable_pieces(argument);
        for text in unwritable {
            pieces = cut(&pieces, text.as_bytes());
        }
        Word::Pieces(pieces)
    }

    fn between_random_names(&self, text: &[u8]) -> Vec<Vec<u8>> {
        if self.mktemp.is_empty() {
            return vec![text.to_vec()];
        }
        let mut parts = text.split_str(&self.mktemp);
        let mut pieces = vec![parts.next().unwrap_or_default().to_vec()];
        for part in parts {
            let name_length = part
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric())
                .count();
            pieces.push(part[name_length..].to_vec());
        }
        pieces
    }
}

fn cut(pieces: &[Vec<u8>], separator: &[u8]) -> Vec<Vec<u8>> {
    pieces
        .iter()
        .flat_map(|piece| piece.split_str(separator))
        .map(<[u8]>::to_vec)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::{Redactor, secrets};

    #[test]
    fn knows_secrets_by_their_names() {
        let is_secret = |name: &str| !secrets([(name.into(), "a value".into())]).is_empty();
        for name in ["GH_TOKEN", "db_password", "AWS_ACCESS_KEY_ID", "MYSQL_PWD"] {
            assert!(is_secret(name), "{name}");
        }
        for name in ["PWD", "GIT_AUTHOR_NAME", "KEYMAP"] {
            assert!(!is_secret(name), "{name}");
        }
    }

    #[test]
    fn masks_what_changes_between_runs() {
        let mut redactor = Redactor::new(["/t/work".into()], "/t/".as_ref());
        redactor.add_secrets(&[b"abcd".to_vec(), b"abcdef".to_vec()]);
        let word = redactor.word(b"abcdef /t/work/a /t/tmp.X1y/b -->", &["-->"]);
        assert_eq!(word.text(), "... .../a .../b ...");
    }
}
