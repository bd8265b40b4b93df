//! A mock's rules on disk, so that a call reads the patterns and only its own answer.
//!
//! The file starts with the length of its index. The text of each rule follows that.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::Handler;
use crate::mock::{Format, Rule, parse};
use crate::syntax::words::Word;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// The mock's number in the call log.
    pub number: usize,
    /// What an `override` has left in force.
    pub below: Option<Handler>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub header: Header,
    pub patterns: Vec<Vec<Word>>,
    /// Where each rule's text starts, and the last one ends.
    offsets: Vec<usize>,
}

pub(crate) fn write(path: &Path, header: Header, rules: &[Rule]) -> io::Result<()> {
    let mut texts = String::new();
    let mut offsets = vec![0];
    for rule in rules {
        parse::write(rule, &mut texts);
        offsets.push(texts.len());
    }
    let patterns = rules.iter().map(|rule| rule.arguments.clone()).collect();
    let index = postcard::to_stdvec(&Index {
        header,
        patterns,
        offsets,
    })
    .map_err(io::Error::other)?;
    std::fs::write(
        path,
        [&index.len().to_ne_bytes()[..], &index, texts.as_bytes()].concat(),
    )
}

pub(crate) struct Table {
    pub index: Index,
    /// At the first text.
    file: File,
}

impl Table {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; size_of::<usize>()];
        file.read_exact(&mut length)?;
        let mut index = Vec::new();
        (&file)
            .take(usize::from_ne_bytes(length) as u64)
            .read_to_end(&mut index)?;
        let index = postcard::from_bytes(&index).map_err(io::Error::other)?;
        Ok(Self { index, file })
    }

    pub(crate) fn into_rule(mut self, number: usize) -> io::Result<(Header, Rule)> {
        let (start, end) = (self.index.offsets[number], self.index.offsets[number + 1]);
        self.file.seek_relative(start as i64)?;
        let mut text = vec![0; end - start];
        self.file.read_exact(&mut text)?;
        let entries = parse::section(&text.to_str_lossy(), Format::Three);
        let entry = entries.ok().and_then(|mut entries| entries.pop());
        Ok((self.index.header, entry.ok_or(ErrorKind::InvalidData)?.rule))
    }
}
