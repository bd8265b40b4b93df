//! Any bytes, with gaps for what differs from run to run, as lines of text. A line takes ` (esc)`
//! and ` (no-eol)` where plain text would not do.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::Format;
use crate::syntax::escape::{self, NO_EOL};

const GAP_START: &str = "\\{";

/// Only a line with escapes can have one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Gap {
    Workdir,
    /// The directory that the call is made in.
    Directory,
    Home,
    Temporary,
    /// What a `...` of the rule matched, from 1.
    Argument(usize),
    Variable(String),
    /// The value that `--replace` gives this text.
    Placeholder(String),
    /// A secret, for which a replay gives this text of the same shape.
    StandIn(String),
    /// Any text, in recorded input.
    Any,
}

const NAMED_GAPS: [(&str, Gap); 5] = [
    ("workdir", Gap::Workdir),
    ("cwd", Gap::Directory),
    ("home", Gap::Home),
    ("tmp", Gap::Temporary),
    ("any", Gap::Any),
];

impl Gap {
    fn parse(name: &[u8]) -> Option<Self> {
        let text = |rest: &[u8]| escape::decode(rest).to_str_lossy().into_owned();
        Some(match name {
            [b'$', rest @ ..] => Self::Variable(text(rest)),
            [b'=', rest @ ..] => Self::Placeholder(text(rest)),
            [b'~', rest @ ..] => Self::StandIn(text(rest)),
            [b'1'..=b'9', ..] => Self::Argument(name.to_str().ok()?.parse().ok()?),
            _ => {
                NAMED_GAPS
                    .into_iter()
                    .find(|(known, _)| known.as_bytes() == name)?
                    .1
            }
        })
    }

    fn spelled(&self) -> String {
        let text = |sign: char, text: &str| {
            format!("{sign}{}", encoded(text.as_bytes()).replace('}', "\\x7d"))
        };
        let name = match self {
            Self::Variable(name) => text('$', name),
            Self::Placeholder(name) => text('=', name),
            Self::StandIn(name) => text('~', name),
            Self::Argument(number) => number.to_string(),
            _ => NAMED_GAPS
                .iter()
                .filter(|(_, gap)| gap == self)
                .map(|(name, _)| *name)
                .collect(),
        };
        format!("{GAP_START}{name}}}")
    }
}

/// The gaps that a line can have.
#[derive(Clone, Copy)]
pub(crate) enum Gaps {
    /// In what a call read, which a replay compares.
    Input,
    /// In what a replay gives, in a file of this format.
    Answer(Format),
}

impl Gaps {
    fn has(self, gap: &Gap) -> bool {
        match self {
            Self::Input => *gap == Gap::Any,
            Self::Answer(Format::Three) => *gap != Gap::Any,
            Self::Answer(_) => *gap == Gap::Workdir,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Piece {
    Bytes(Vec<u8>),
    Gap(Gap),
}

/// No bytes follow other bytes, and none are empty.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Text(Vec<Piece>);

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        let mut text = Self::default();
        text.push_bytes(bytes);
        text
    }
}

impl Text {
    pub(crate) fn pieces(&self) -> &[Piece] {
        &self.0
    }

    /// Without its gaps.
    pub(crate) fn len(&self) -> usize {
        let length = |piece: &Piece| match piece {
            Piece::Bytes(bytes) => bytes.len(),
            Piece::Gap(_) => 0,
        };
        self.0.iter().map(length).sum()
    }

    pub(crate) fn gaps(&self) -> impl Iterator<Item = &Gap> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Gap(gap) => Some(gap),
            Piece::Bytes(_) => None,
        })
    }

    pub(crate) fn push_bytes(&mut self, bytes: &[u8]) {
        match self.0.last_mut() {
            Some(Piece::Bytes(last)) => last.extend_from_slice(bytes),
            _ if bytes.is_empty() => {}
            _ => self.0.push(Piece::Bytes(bytes.to_vec())),
        }
    }

    pub(crate) fn push_gap(&mut self, gap: Gap) {
        self.0.push(Piece::Gap(gap));
    }

    /// The bytes around each gap that `value_of` has nothing for.
    pub(crate) fn around_unknown(
        &self,
        value_of: impl Fn(&Gap) -> Option<Vec<u8>>,
    ) -> Vec<Vec<u8>> {
        let mut pieces = Vec::new();
        let mut last = Vec::new();
        for piece in &self.0 {
            match piece {
                Piece::Bytes(bytes) => last.extend_from_slice(bytes),
                Piece::Gap(gap) => match value_of(gap) {
                    Some(value) => last.extend(value),
                    None => pieces.push(std::mem::take(&mut last)),
                },
            }
        }
        pieces.push(last);
        pieces
    }

    pub(crate) fn filled(&self, value_of: impl Fn(&Gap) -> Vec<u8>) -> Vec<u8> {
        let mut pieces = self.around_unknown(|gap| Some(value_of(gap)));
        pieces.pop().unwrap_or_default()
    }

    /// Adds what one line of a file stands for. Editors leave blanks behind a suffix.
    pub(crate) fn read_line(&mut self, line: &str, gaps: Gaps) {
        let without = |line, suffix| str::trim_end(line).strip_suffix(suffix);
        let unended = without(line, NO_EOL);
        let line = unended.unwrap_or(line);
        match without(line, escape::SUFFIX) {
            Some(escaped) => self.read_escaped(escaped, gaps),
            None => self.push_bytes(line.as_bytes()),
        }
        if unended.is_none() {
            self.push_bytes(b"\n");
        }
    }

    pub(crate) fn read_escaped(&mut self, escaped: &str, gaps: Gaps) {
        let bytes = escaped.as_bytes();
        let mut done = 0;
        let mut starts = bytes.find_iter(GAP_START).peekable();
        while let Some(start) = starts.next() {
            let rest =
                &bytes[start + GAP_START.len()..starts.peek().copied().unwrap_or(bytes.len())];
            if let Some((name, _)) = rest.split_once_str("}")
                && let Some(gap) = Gap::parse(name).filter(|gap| gaps.has(gap))
            {
                self.push_bytes(&escape::decode(&bytes[done..start]));
                self.push_gap(gap);
                done = start + GAP_START.len() + name.len() + 1;
            }
        }
        self.push_bytes(&escape::decode(&bytes[done..]));
    }

    /// All of it on one line, for [`Self::read_escaped`].
    pub(crate) fn escaped(&self) -> String {
        let spelled = |piece: &Piece| match piece {
            Piece::Bytes(bytes) => encoded(bytes),
            Piece::Gap(gap) => gap.spelled(),
        };
        self.0.iter().map(spelled).collect()
    }

    /// Gives `write` each line, as [`Self::read_line`] reads it back.
    pub(crate) fn write_lines(&self, mut write: impl FnMut(&str)) {
        // A line with a gap spans several pieces.
        let mut open = Self::default();
        for piece in &self.0 {
            let bytes = match piece {
                Piece::Gap(gap) => {
                    open.push_gap(gap.clone());
                    continue;
                }
                Piece::Bytes(bytes) => bytes,
            };
            for line in bytes.split_inclusive(|byte| *byte == b'\n') {
                match line.strip_suffix(b"\n") {
                    Some(line) if open.0.is_empty() => write(&spelled(line)),
                    Some(end) => {
                        open.push_bytes(end);
                        write(&std::mem::take(&mut open).as_line());
                    }
                    None => open.push_bytes(line),
                }
            }
        }
        if !open.0.is_empty() {
            write(&(open.as_line() + NO_EOL));
        }
    }

    fn as_line(&self) -> String {
        match &self.0[..] {
            [Piece::Bytes(only)] => spelled(only).into_owned(),
            _ => self.escaped() + escape::SUFFIX,
        }
    }
}

fn encoded(bytes: &[u8]) -> String {
    escape::encode(bytes).replace(GAP_START, "\\\\x7b")
}

fn spelled(line: &[u8]) -> Cow<'_, str> {
    let is_plain = |text: &&str| {
        !text.contains(|character: char| character.is_control() && character != '\t')
            && !text.ends_with(char::is_whitespace)
            && !text.ends_with(escape::SUFFIX)
            && !text.ends_with(NO_EOL)
    };
    match str::from_utf8(line).ok().filter(is_plain) {
        Some(text) => Cow::Borrowed(text),
        None => Cow::Owned(encoded(line) + escape::SUFFIX),
    }
}
