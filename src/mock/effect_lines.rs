//! A rule's effects as text, read and written.
//!
//! Each effect is a line that starts with `@`. Its content follows in lines that start with `|`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path};

use super::effects::{Action, Change, Effects, FileContent, Input, MODE_BITS, is_digest};
use super::text::{Gap, Gaps, Text};
use super::{Format, MockError};
use crate::syntax::marks::after_mark;
use crate::syntax::words::{self, ELLIPSIS, Word};

const WAS: &str = "was=";

/// Whether a line of output would be taken for part of an effect.
pub(super) fn is_marked(line: &str) -> bool {
    after_mark(line, "@").or(after_mark(line, "|")).is_some()
}

impl Effects {
    /// Reads the effects that `lines` start with, and returns how many lines they take. An error
    /// has its line's index.
    pub(super) fn parse(
        lines: &[&str],
        format: Format,
    ) -> Result<(Self, usize), (usize, MockError)> {
        let mut effects = Self::default();
        let mut next = 0;
        while let Some(head) = lines.get(next).and_then(|line| after_mark(line, "@")) {
            let rest = lines[next + 1..].iter();
            let content: Vec<_> = rest.map_while(|line| after_mark(line, "|")).collect();
            effects
                .add(head, &content, format)
                .map_err(|error| (next, error))?;
            next += 1 + content.len();
        }
        match lines[next..].iter().position(|line| is_marked(line)) {
            Some(stray) => Err((next + stray, MockError::StrayEffect)),
            None => Ok((effects, next)),
        }
    }

    fn add(&mut self, head: &str, lines: &[&str], format: Format) -> Result<(), MockError> {
        let words = words::split(head, b"")?;
        let texts: Vec<_> = words.iter().map(Word::text).collect();
        let mut texts: Vec<_> = texts.iter().map(String::as_str).collect();
        let digests = |word: &str| -> Option<Vec<_>> {
            let all = word.strip_prefix(WAS)?.split(',');
            all.map(|one| is_digest(one).then(|| one.to_owned()))
                .collect()
        };
        let was = texts.get(2..).and_then(|rest| digests(rest.last()?));
        texts.truncate(texts.len() - usize::from(was.is_some()));
        let content = |rest: &[&str]| match (rest, lines) {
            ([], _) => Ok(FileContent::Inline(read_content(
                lines,
                Gaps::Answer(format),
            ))),
            ([digest], []) if is_digest(digest) => Ok(FileContent::Stored((*digest).to_owned())),
            _ => Err(MockError::UnknownEffect),
        };
        let action = match (&texts[..], lines) {
            ([kind @ ("input" | "input-start")], _) if self.input.is_none() => {
                self.input = Some(Input {
                    text: read_content(lines, Gaps::Input),
                    is_whole: *kind == "input",
                });
                return Ok(());
            }
            (["dots", _, ..], []) if format == Format::Three => {
                self.dots = words[1..].iter().map(Word::text).collect();
                return Ok(());
            }
            (["read", _], _) if format == Format::Three => Action::Read {
                text: (!lines.is_empty()).then(|| read_content(lines, Gaps::Input)),
            },
            (["wait"], []) => {
                self.waits = true;
                return Ok(());
            }
            (["directory", _, mode], []) => Action::Directory {
                mode: parse_mode(mode)?,
            },
            (["file", _, mode, rest @ ..], _) => Action::File {
                mode: parse_mode(mode)?,
                content: content(rest)?,
            },
            (["append", _, offset, rest @ ..], _) => Action::Append {
                offset: offset.parse().map_err(|_| MockError::UnknownEffect)?,
                content: content(rest)?,
            },
            (["link", _], [target]) if format == Format::Two => Action::Link {
                target: read_content(&[&format!("{target} (no-eol)")], Gaps::Answer(format)),
            },
            (["link", _, _], []) => Action::Link {
                target: parse_path(&words[2], format)?,
            },
            (["mode", _, mode, "from", old], []) => Action::Mode {
                old: parse_mode(old)?,
                mode: parse_mode(mode)?,
            },
            (["remove", _], []) => Action::Remove,
            (["rename", _, "from", _], []) => Action::Rename {
                from: parse_path(&words[3], format)?,
            },
            (["copy", _, mode, "from", _], []) => Action::Copy {
                from: parse_path(&words[4], format)?,
                mode: parse_mode(mode)?,
            },
            _ => return Err(MockError::UnknownEffect),
        };
        self.changes.push(Change {
            path: parse_path(&words[1], format)?,
            action,
            was: was.unwrap_or_default(),
        });
        Ok(())
    }

    pub(super) fn write(&self, text: &mut String) {
        if !self.dots.is_empty() {
            *text += &format!("@ dots {}\n", self.dots.join(" "));
        }
        if let Some(input) = &self.input {
            *text += if input.is_whole {
                "@ input\n"
            } else {
                "@ input-start\n"
            };
            write_content(&input.text, text);
        }
        for change in &self.changes {
            change.write(text);
        }
        if self.waits {
            *text += "@ wait\n";
        }
    }
}

impl Change {
    fn write(&self, text: &mut String) {
        let quoted = |path: &Text| words::quote(path.escaped().as_bytes());
        let path = quoted(&self.path);
        *text += &match &self.action {
            Action::Directory { mode } => format!("@ directory {path} {mode:03o}"),
            Action::Read { .. } => format!("@ read {path}"),
            Action::File { mode, .. } => format!("@ file {path} {mode:03o}"),
            Action::Append { offset, .. } => format!("@ append {path} {offset}"),
            Action::Link { target } => format!("@ link {path} {}", quoted(target)),
            Action::Mode { mode, old } => format!("@ mode {path} {mode:03o} from {old:03o}"),
            Action::Remove => format!("@ remove {path}"),
            Action::Rename { from } => format!("@ rename {path} from {}", quoted(from)),
            Action::Copy { from, mode } => {
                format!("@ copy {path} {mode:03o} from {}", quoted(from))
            }
        };
        if let Some(FileContent::Stored(digest)) = self.action.content() {
            *text += &format!(" {digest}");
        }
        if !self.was.is_empty() {
            *text += &format!(" {WAS}{}", self.was.join(","));
        }
        text.push('\n');
        if let Some(FileContent::Inline(content)) = self.action.content() {
            write_content(content, text);
        } else if let Action::Read { text: Some(old) } = &self.action {
            write_content(old, text);
        }
    }
}

fn read_content(lines: &[&str], gaps: Gaps) -> Text {
    let mut text = Text::default();
    for line in lines {
        text.read_line(line, gaps);
    }
    text
}

fn write_content(content: &Text, text: &mut String) {
    content.write_lines(|line| {
        *text += if line.is_empty() { "|" } else { "| " };
        *text += line;
        text.push('\n');
    });
}

fn parse_mode(text: &str) -> Result<u32, MockError> {
    match u32::from_str_radix(text, 8) {
        Ok(mode) if mode <= MODE_BITS => Ok(mode),
        _ => Err(MockError::NotAMode(text.to_owned())),
    }
}

fn parse_path(word: &Word, format: Format) -> Result<Text, MockError> {
    let mut path = Text::default();
    if format == Format::Three {
        path.read_escaped(&word.text(), Gaps::Answer(format));
        return Ok(path);
    }
    // Format 2 has only paths below the working directory.
    let bytes = match word {
        Word::AnyArguments => ELLIPSIS.into(),
        Word::Pieces(pieces) => pieces.join(ELLIPSIS.as_bytes()),
    };
    let mut parts = Path::new(OsStr::from_bytes(&bytes)).components();
    if bytes.is_empty() || !parts.all(|part| matches!(part, Component::Normal(_))) {
        return Err(MockError::PathOutside(word.text()));
    }
    path.push_gap(Gap::Workdir);
    path.push_bytes(&[b"/", &bytes[..]].concat());
    Ok(path)
}
