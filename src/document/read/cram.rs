//! cram tests. Each line is judged by its start alone, as cram does it, so the scanner has no say.

use std::iter::Peekable;
use std::sync::Arc;

use crate::document::frame::{Body, Frame, FrameKind};
use crate::document::model::{CramBlock, CramCommand, Document, Item, Stray};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Command,
    Continuation,
    Output,
    Prose,
}

struct CramLine<'a> {
    number: usize,
    role: Role,
    /// What follows the indent and any `$ ` or `> `.
    text: &'a str,
}

impl<'a> CramLine<'a> {
    fn new(number: usize, written: &'a str, indent: &str) -> Self {
        let (role, text) = match written.strip_prefix(indent) {
            None => (Role::Prose, written),
            Some(rest) if rest.starts_with("$ ") => (Role::Command, &rest[2..]),
            Some(rest) if rest.starts_with("> ") => (Role::Continuation, &rest[2..]),
            Some(rest) => (Role::Output, rest),
        };
        Self { number, role, text }
    }
}

pub(crate) fn read(text: &str, indent: usize) -> Document {
    let frame = Arc::new(Frame {
        prefix: " ".repeat(indent),
        first_line: 1,
        kind: FrameKind::Cram,
    });
    // A CR is text to cram, unless the whole file was saved with CRLF.
    let is_crlf = text.matches('\n').count() == text.matches("\r\n").count();
    let mut lines = text
        .split_terminator(if is_crlf { "\r\n" } else { "\n" })
        .enumerate()
        .map(|(index, written)| CramLine::new(index + 1, written, &frame.prefix))
        .peekable();
    let mut document = Document::default();
    while let Some(line) = lines.next() {
        match line.role {
            Role::Prose => {}
            Role::Command => {
                let first_line = line.number;
                let mut commands = vec![command(&line, &mut lines, &frame)];
                while let Some(next) = lines.next_if(|next| next.role == Role::Command) {
                    commands.push(command(&next, &mut lines, &frame));
                }
                document.items.push(Item::Cram(CramBlock {
                    line: first_line,
                    commands,
                }));
            }
            Role::Continuation | Role::Output => {
                document.items.push(Item::Stray(stray(&line, indent)));
                let is_more =
                    |next: &CramLine| matches!(next.role, Role::Continuation | Role::Output);
                while lines.next_if(is_more).is_some() {}
            }
        }
    }
    document
}

fn command<'a>(
    first: &CramLine,
    lines: &mut Peekable<impl Iterator<Item = CramLine<'a>>>,
    frame: &Arc<Frame>,
) -> CramCommand {
    let mut text = first.text.to_owned();
    let mut expected = Body {
        text: String::new(),
        first_line: first.number + 1,
        frame: Arc::clone(frame),
        origins: None,
    };
    while let Some(line) = lines.next_if(|line| line.role == Role::Continuation) {
        text.push('\n');
        text.push_str(line.text);
        expected.first_line += 1;
    }
    while let Some(line) = lines.next_if(|line| line.role == Role::Output) {
        expected.text.push_str(line.text);
        expected.text.push('\n');
    }
    CramCommand {
        line: first.number,
        text,
        expected,
    }
}

fn stray(line: &CramLine, indent: usize) -> Stray {
    let unindented = line.text.trim_start_matches(' ');
    if line.role == Role::Output && unindented.starts_with("$ ") {
        let own = indent + line.text.len() - unindented.len();
        return Stray {
            line: line.number,
            text: line.text.to_owned(),
            reason: format!(
                "this command is indented by {own} spaces, not {indent}; --cram-indent {own} reads such a test"
            ),
        };
    }
    let (mark, reason) = if line.role == Role::Continuation {
        (
            "> ",
            "this `> ` line continues no command; in expected output, write `\\x3e ` and ` (esc)`",
        )
    } else {
        (
            "",
            "this line is indented, so it is expected output, but it follows no command; \
             prose must not have the indent, and a blank line of output must",
        )
    };
    Stray {
        line: line.number,
        text: format!("{mark}{}", line.text),
        reason: reason.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each block as `[line:command@line:output ...]`, and each stray as `!line`.
    fn outline(text: &str, indent: usize) -> String {
        let mut outline = String::new();
        for item in read(text, indent).items {
            match item {
                Item::Cram(block) => {
                    for CramCommand {
                        line,
                        text,
                        expected,
                    } in block.commands
                    {
                        outline +=
                            &format!("{line}:{text}@{}:{}", expected.first_line, expected.text);
                    }
                    outline += "|";
                }
                Item::Stray(stray) => outline += &format!("!{}|", stray.line),
                other => panic!("{other:?}"),
            }
        }
        outline
    }

    #[test]
    fn lines_are_told_apart_by_their_start() {
        for (text, expected) in [
            (
                "a\n$ no\n  $ b\n  > c\n  d \n  \n  [1]\n  $ e",
                "3:b\nc@5:d \n\n[1]\n8:e@9:|",
            ),
            (
                "  $ a\n  $\n  >\n   $ b\n\n  $ c\n",
                "1:a@2:$\n>\n $ b\n|6:c@7:|",
            ),
            ("  $ echo 'a\n  b'\n", "1:echo 'a@2:b'\n|"),
            ("  $ a\r\n  b\r\n", "1:a@2:b\n|"),
            ("  $ a\n  b\r\n", "1:a@2:b\r\n|"),
            ("", ""),
        ] {
            assert_eq!(outline(text, 2), expected, "{text:?}");
        }
        assert_eq!(outline("  $ a\n    $ b\n    c\n", 4), "2:b@3:c\n|");
    }

    #[test]
    fn indented_lines_without_a_command_are_stray() {
        for (text, expected) in [
            ("  a\n  b\n  $ c\n", "!1|3:c@4:|"),
            ("  $ a\n\n  b\n", "1:a@2:|!3|"),
            ("  $ a\nprose\n  > b\n", "1:a@2:|!3|"),
            ("  $ a\n  b\n  > c\n  d\n", "1:a@2:b\n|!3|"),
        ] {
            assert_eq!(outline(text, 2), expected, "{text:?}");
        }
    }
}
