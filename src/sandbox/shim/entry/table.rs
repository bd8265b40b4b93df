//! A mock's rules on disk, so that a call reads the patterns and only its own answer.
//!
//! The file starts with the length of its index on a line. The index has a header, then each rule's
//! pattern and the length of its text. The texts follow.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::{Handler, Role};
use crate::mock::Rule;
use crate::mock::parse::{self, Format};
use crate::sandbox::shim::fields;
use crate::syntax::words::{self, Word};

pub(crate) struct Header {
    /// The mock's number in the call log.
    pub number: usize,
    /// What an `override` has left in force.
    pub below: Option<Handler>,
}

pub(crate) fn write(path: &Path, header: &Header, rules: &[Rule]) -> io::Result<()> {
    let number = header.number.to_string();
    let mut first = vec![number.as_bytes()];
    if let Some(below) = &header.below {
        first.extend([
            below.role.name().as_bytes(),
            below.data.as_os_str().as_bytes(),
        ]);
    }
    let mut index = fields::encode(first);
    let mut texts = String::new();
    for rule in rules {
        let text = parse::render(rule, Format::Two);
        index.extend(fields::encode([rule.pattern(), text.len().to_string()]));
        texts += &text;
    }
    let length = format!("{}\n", index.len());
    std::fs::write(path, [length.as_bytes(), &index, texts.as_bytes()].concat())
}

pub(crate) struct Table {
    pub header: Header,
    pub patterns: Vec<Vec<Word>>,
    lengths: Vec<usize>,
    /// At the first text.
    file: BufReader<File>,
}

impl Table {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let mut length = String::new();
        file.read_line(&mut length)?;
        let mut index = vec![0; length.trim().parse().map_err(io::Error::other)?];
        file.read_exact(&mut index)?;
        Self::decode(&index, file).ok_or(ErrorKind::InvalidData.into())
    }

    fn decode(index: &[u8], file: BufReader<File>) -> Option<Self> {
        let number = |field: &[u8]| field.to_str().ok()?.parse().ok();
        let path = |field: &[u8]| PathBuf::from(OsStr::from_bytes(field));
        let (first, mut rest) = fields::decode(index)?;
        let below = match first.get(1..)? {
            [role, data] => Some(Handler {
                role: Role::named(role.to_str().ok()?)?,
                data: path(data),
            }),
            _ => None,
        };
        let mut table = Self {
            header: Header {
                number: number(first[0])?,
                below,
            },
            patterns: Vec::new(),
            lengths: Vec::new(),
            file,
        };
        while let Some((entry, after)) = fields::decode(rest) {
            let [pattern, length] = entry[..] else {
                return None;
            };
            let words = words::split(pattern.to_str().ok()?, b"").ok()?;
            table.patterns.push(words.into_iter().skip(1).collect());
            table.lengths.push(number(length)?);
            rest = after;
        }
        Some(table)
    }

    pub(crate) fn into_rule(mut self, index: usize) -> io::Result<(Header, Rule)> {
        let start: usize = self.lengths[..index].iter().sum();
        self.file.seek_relative(start as i64)?;
        let mut text = vec![0; self.lengths[index]];
        self.file.read_exact(&mut text)?;
        let entries = parse::section(&text.to_str_lossy(), Format::Two);
        let entry = entries.ok().and_then(|mut entries| entries.pop());
        Ok((self.header, entry.ok_or(ErrorKind::InvalidData)?.rule))
    }
}
