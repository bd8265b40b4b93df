//! The command line of `sudo`.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

/// Each long option, with the letter that means the same.
const LONG: [(&str, u8); 18] = [
    ("askpass", b'A'),
    ("bell", b'B'),
    ("chdir", b'D'),
    ("group", b'g'),
    ("list", b'l'),
    ("login", b'i'),
    ("non-interactive", b'n'),
    ("preserve-env", b'E'),
    ("preserve-groups", b'P'),
    ("prompt", b'p'),
    ("remove-timestamp", b'K'),
    ("reset-timestamp", b'k'),
    ("set-home", b'H'),
    ("shell", b's'),
    ("stdin", b'S'),
    ("user", b'u'),
    ("validate", b'v'),
    ("version", b'V'),
];
const WITH_VALUE: &[u8] = b"Dgpu";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum UsageError {
    #[error("the `sudo` of a machine has no option {0}; mock `sudo` for this call")]
    Unknown(String),
    #[error("the option {0} needs a value")]
    NoValue(String),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Arguments {
    pub user: Option<OsString>,
    pub group: Option<OsString>,
    pub directory: Option<OsString>,
    pub keeps_all: bool,
    pub kept: Vec<OsString>,
    pub sets_home: bool,
    pub wants_shell: bool,
    pub is_login: bool,
    pub only_lists: bool,
    pub wants_version: bool,
    /// Whether it was asked about its memory of a password, which needs no command.
    pub needs_no_command: bool,
    pub variables: Vec<(OsString, OsString)>,
    pub command: Vec<OsString>,
}

fn text(bytes: &[u8]) -> OsString {
    OsStr::from_bytes(bytes).to_owned()
}

impl Arguments {
    pub(super) fn parse(words: &[OsString]) -> Result<Self, UsageError> {
        let mut parsed = Self::default();
        let mut words = words.iter().map(|word| word.as_bytes());
        while let Some(word) = words.next() {
            match (word, word.split_once_str("=")) {
                (b"--", _) => break,
                ([b'-', b'-', long @ ..], _) => parsed.add_long(long, &mut words)?,
                ([b'-', letters @ ..], _) if !letters.is_empty() => {
                    parsed.add_letters(letters, &mut words)?;
                }
                (_, Some((name, value))) if !name.is_empty() && !name.contains(&b'/') => {
                    parsed.variables.push((text(name), text(value)));
                }
                _ => {
                    parsed.command.push(text(word));
                    break;
                }
            }
        }
        parsed.command.extend(words.map(text));
        Ok(parsed)
    }

    fn add_long<'w>(
        &mut self,
        option: &'w [u8],
        rest: &mut impl Iterator<Item = &'w [u8]>,
    ) -> Result<(), UsageError> {
        let parts = option.split_once_str("=");
        let name = parts.map_or(option, |(name, _)| name);
        let shown = || format!("--{}", name.as_bstr());
        let mut known = LONG.iter();
        let &(_, letter) = known
            .find(|(known, _)| known.as_bytes() == name)
            .ok_or_else(|| UsageError::Unknown(shown()))?;
        let mut value = parts.map(|(_, value)| value);
        if WITH_VALUE.contains(&letter) {
            value = Some(
                value
                    .or_else(|| rest.next())
                    .ok_or_else(|| UsageError::NoValue(shown()))?,
            );
        }
        self.add(letter, value)
    }

    fn add_letters<'w>(
        &mut self,
        mut letters: &'w [u8],
        rest: &mut impl Iterator<Item = &'w [u8]>,
    ) -> Result<(), UsageError> {
        while let [letter, others @ ..] = letters {
            if WITH_VALUE.contains(letter) {
                let value = if others.is_empty() {
                    rest.next()
                } else {
                    Some(others)
                };
                let missing = || UsageError::NoValue(format!("-{}", char::from(*letter)));
                return self.add(*letter, Some(value.ok_or_else(missing)?));
            }
            self.add(*letter, None)?;
            letters = others;
        }
        Ok(())
    }

    fn add(&mut self, letter: u8, value: Option<&[u8]>) -> Result<(), UsageError> {
        match (letter, value) {
            (b'u', _) => self.user = value.map(text),
            (b'g', _) => self.group = value.map(text),
            (b'D', _) => self.directory = value.map(text),
            (b'E', Some(names)) => self.kept.extend(names.split_str(",").map(text)),
            (b'E', None) => self.keeps_all = true,
            (b'H', _) => self.sets_home = true,
            (b's', _) => self.wants_shell = true,
            (b'i', _) => self.is_login = true,
            (b'l', _) => self.only_lists = true,
            (b'V', _) => self.wants_version = true,
            (b'v' | b'k' | b'K', _) => self.needs_no_command = true,
            // No password is ever asked for.
            (b'A' | b'B' | b'n' | b'p' | b'P' | b'S', _) => {}
            _ => return Err(UsageError::Unknown(format!("-{}", char::from(letter)))),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Arguments, OsString, UsageError};

    fn parse(line: &str) -> Result<Arguments, UsageError> {
        Arguments::parse(&Vec::from_iter(line.split(' ').map(OsString::from)))
    }

    #[test]
    fn options_end_at_the_command() {
        let wanted = Arguments {
            user: Some("web".into()),
            sets_home: true,
            variables: vec![("A".into(), "b=c".into())],
            command: ["id", "-u", "B=d"].map(OsString::from).into(),
            ..Arguments::default()
        };
        for options in [
            "-nHuweb A=b=c",
            "-H -p ask -u web A=b=c --",
            "A=b=c --set-home --user web",
            "--user=web -SH A=b=c",
        ] {
            assert_eq!(parse(&format!("{options} id -u B=d")).as_ref(), Ok(&wanted));
        }
        assert_eq!(parse("-u"), Err(UsageError::NoValue("-u".into())));
        assert_eq!(parse("-e file"), Err(UsageError::Unknown("-e".into())));
    }
}
