//! Keeps secrets and this run's temporary paths out of the rules that shimdoc writes.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use crate::syntax::wildcard;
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
pub fn secrets(variables: impl IntoIterator<Item = (OsString, OsString)>) -> Vec<Vec<u8>> {
    let is_secret_word = |word: &str| {
        SECRET_WORDS.contains(&word) || SECRET_ENDINGS.iter().any(|it| word.ends_with(it))
    };
    let is_secret = |(name, value): &(OsString, OsString)| {
        let name = name.to_string_lossy().to_uppercase();
        let is_switch = value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false");
        name != "PWD"
            && name.split('_').any(is_secret_word)
            && value.len() >= SHORTEST_SECRET
            && !is_switch
    };
    variables
        .into_iter()
        .filter(is_secret)
        .map(|(_, value)| value.into_vec())
        .collect()
}

#[derive(Debug, Clone, Default)]
pub struct Redactor {
    secrets: Vec<Vec<u8>>,
    /// Directories that will be elsewhere next time.
    directories: Vec<Vec<u8>>,
    /// Where `mktemp` makes its files.
    temporary: Vec<u8>,
}

fn cut(pieces: Vec<Vec<u8>>, mask: &[u8]) -> Vec<Vec<u8>> {
    pieces
        .iter()
        .flat_map(|piece| wildcard::split(piece, mask))
        .map(<[u8]>::to_vec)
        .collect()
}

impl Redactor {
    pub fn new(mut directories: Vec<Vec<u8>>, temporary: Vec<u8>) -> Self {
        directories.retain(|directory| directory.len() > 1);
        directories.sort_by_key(|directory| std::cmp::Reverse(directory.len()));
        Self {
            secrets: Vec::new(),
            directories,
            temporary,
        }
    }

    /// The longest go first, because one secret may hold another.
    pub fn add_secrets(&mut self, secrets: &[Vec<u8>]) {
        self.secrets.extend_from_slice(secrets);
        self.secrets
            .sort_by(|left, right| right.len().cmp(&left.len()).then(left.cmp(right)));
        self.secrets.dedup();
    }

    pub fn secrets(&self) -> &[Vec<u8>] {
        &self.secrets
    }

    /// The pieces of `text` around its secrets.
    pub fn between_secrets(&self, text: &[u8]) -> Vec<Vec<u8>> {
        self.secrets
            .iter()
            .fold(vec![text.to_vec()], |pieces, secret| cut(pieces, secret))
    }

    pub fn without_secrets(&self, text: &[u8]) -> Vec<u8> {
        self.between_secrets(text).join(ELLIPSIS.as_bytes())
    }

    /// A word that matches the argument in any run. Each of `unwritable` becomes dots too.
    pub fn word(&self, argument: &[u8], unwritable: &[&str]) -> Word {
        let mktemp = [&self.temporary[..], MKTEMP].concat();
        let without_random_names = |piece: &Vec<u8>| {
            let parts = wildcard::split(piece, &mktemp).into_iter().enumerate();
            let skipped = |part: &[u8]| {
                part.iter()
                    .take_while(|byte| byte.is_ascii_alphanumeric())
                    .count()
            };
            parts
                .map(|(index, part)| part[if index == 0 { 0 } else { skipped(part) }..].to_vec())
                .collect::<Vec<_>>()
        };
        let pieces = self
            .between_secrets(argument)
            .iter()
            .flat_map(without_random_names)
            .collect();
        let masks = self
            .directories
            .iter()
            .map(Vec::as_slice)
            .chain(unwritable.iter().map(|text| text.as_bytes()));
        Word::Pieces(masks.fold(pieces, cut))
    }
}

#[cfg(test)]
mod tests {
    use super::{Redactor, secrets};

    #[test]
    fn knows_secrets_by_their_names() {
        let names = [
            "GH_TOKEN",
            "db_password",
            "AWS_ACCESS_KEY_ID",
            "MYSQL_PWD",
            "PWD",
            "GIT_AUTHOR_NAME",
            "KEYMAP",
        ];
        let found = secrets(names.map(|name| (name.into(), format!("of {name}").into())));
        assert_eq!(
            found,
            names[..4]
                .iter()
                .map(|name| format!("of {name}").into_bytes())
                .collect::<Vec<_>>()
        );
    }

    #[test]
    fn masks_what_changes_between_runs() {
        let mut masks = Redactor::new(vec![b"/t/work".to_vec()], b"/t".to_vec());
        masks.add_secrets(&[b"abcd".to_vec(), b"abcdef".to_vec()]);
        assert_eq!(
            masks
                .word(b"abcdef /t/work/a /t/tmp.X1y/b -->", &["-->"])
                .text(),
            "... .../a .../b ..."
        );
    }
}
