//! A mock's rules on disk, so that a call reads the patterns and only its own answer.
//!
//! The file starts with the length of its index on a line. The index has each rule's pattern and
//! the length of its text, and the texts follow.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use bstr::ByteSlice;

use crate::mock::{Rule, parse};
use crate::sandbox::shim::fields;
use crate::syntax::words::{self, Word};

pub fn write(path: &Path, rules: &[Rule]) -> io::Result<()> {
    let mut index = Vec::new();
    let mut texts = String::new();
    for rule in rules {
        let text = parse::render(rule);
        index.extend(fields::encode([rule.pattern(), text.len().to_string()]));
        texts += &text;
    }
    let length = format!("{}\n", index.len());
    std::fs::write(path, [length.as_bytes(), &index, texts.as_bytes()].concat())
}

pub struct Table {
    /// At the first text.
    file: BufReader<File>,
    pub patterns: Vec<Vec<Word>>,
    lengths: Vec<usize>,
}

impl Table {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let mut length = String::new();
        file.read_line(&mut length)?;
        let mut index = vec![0; length.trim().parse().map_err(io::Error::other)?];
        file.read_exact(&mut index)?;
        let mut table = Self {
            file,
            patterns: Vec::new(),
            lengths: Vec::new(),
        };
        let mut rest = &index[..];
        while let Some((entry, after)) = fields::decode(rest) {
            let [pattern, length] = entry[..] else {
                return Err(io::ErrorKind::InvalidData.into());
            };
            let words = words::split(&pattern.to_str_lossy(), b"").map_err(io::Error::other)?;
            table.patterns.push(words.into_iter().skip(1).collect());
            let length = length.to_str_lossy().parse().map_err(io::Error::other)?;
            table.lengths.push(length);
            rest = after;
        }
        Ok(table)
    }

    pub fn rule(mut self, index: usize) -> io::Result<Rule> {
        let start: usize = self.lengths[..index].iter().sum();
        self.file.seek_relative(start as i64)?;
        let mut text = vec![0; self.lengths[index]];
        self.file.read_exact(&mut text)?;
        let mut rules =
            parse::rules(&text.to_str_lossy()).map_err(|(_, error)| io::Error::other(error))?;
        let (_, rule) = rules.pop().ok_or(io::ErrorKind::InvalidData)?;
        Ok(rule)
    }
}
