//! What starts a command in a session, and what starts a comment.

use super::invisible::{is_blank, strip_seen, text_as_seen};
use super::marks::after_mark;
use super::words::ELLIPSIS;

const DEFAULT_PROMPT: &str = "$";
const SHELL_COMMENT: &str = "#";
/// The characters that prompts end in.
const PROMPT_SIGNS: &str = "$%>#❯➜";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Prompts {
    prompts: Vec<String>,
    /// The shell's own comes first.
    comment_marks: Vec<String>,
    is_literal: bool,
}

impl Default for Prompts {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Prompts {
    /// The given prompts, or `$` if there are none.
    pub(crate) fn new(prompts: &[String]) -> Self {
        let mut prompts: Vec<_> = prompts
            .iter()
            .map(|prompt| text_as_seen(prompt).trim_end().to_owned())
            .collect();
        if prompts.is_empty() {
            prompts.push(DEFAULT_PROMPT.to_owned());
        }
        Self {
            prompts,
            comment_marks: vec![SHELL_COMMENT.to_owned()],
            is_literal: false,
        }
    }

    /// For text that no person typed, where an invisible character is a program's output.
    pub(crate) fn literal() -> Self {
        Self {
            is_literal: true,
            ..Self::default()
        }
    }

    /// Makes `marks` start commentary, as `#` does.
    pub(crate) fn with_comment_marks(mut self, marks: &[String]) -> Self {
        self.comment_marks.extend_from_slice(marks);
        self
    }

    /// The mark, if `line` starts with one.
    pub(crate) fn comment_mark(&self, line: &[u8]) -> Option<&str> {
        self.comment_marks
            .iter()
            .find(|mark| line.starts_with(mark.as_bytes()))
            .map(String::as_str)
    }

    /// Whether `line` starts with a mark that was asked for. Such a line may stand anywhere.
    pub(crate) fn is_remark(&self, line: &str) -> bool {
        let mut asked_for = self.comment_marks.iter().skip(1);
        asked_for.any(|mark| line.starts_with(mark))
    }

    /// Whether `line` is blank, or a comment after any indentation.
    pub(crate) fn is_commentary(&self, line: &str) -> bool {
        let text = line.trim_start_matches(is_blank);
        text.is_empty() || self.comment_mark(text.as_bytes()).is_some()
    }

    /// The command, if `line` starts with a prompt.
    pub(crate) fn strip<'a>(&self, line: &'a str) -> Option<&'a str> {
        if self.is_literal {
            return strip_one(DEFAULT_PROMPT, line);
        }
        let typed = strip_seen(line, |line| {
            // A backslash protects output even from a prompt that starts with any text.
            if line.starts_with('\\') {
                return None;
            }
            self.prompts
                .iter()
                .find_map(|prompt| strip_one(prompt, line))
        })?;
        // The shell passes over plain blanks only.
        let command = typed.trim_start_matches(is_blank);
        let is_plain = typed[..typed.len() - command.len()].is_ascii();
        Some(if is_plain { typed } else { command })
    }

    /// The command, if `line` starts with a prompt after any indentation.
    pub(crate) fn strip_indented<'a>(&self, line: &'a str) -> Option<&'a str> {
        self.strip(line.trim_start_matches(is_blank))
    }
}

fn strip_one<'a>(prompt: &str, line: &'a str) -> Option<&'a str> {
    if let Some(command) = line.strip_prefix(prompt).and_then(after_prompt) {
        return Some(command);
    }
    // Most prompts are too short to hold dots, and this runs for every line of output.
    if prompt.len() < ELLIPSIS.len() {
        return None;
    }
    let (head, last) = prompt.rsplit_once(ELLIPSIS)?;
    let mut pieces = head.split(ELLIPSIS);
    let mut rest = line.strip_prefix(pieces.next()?)?;
    for piece in pieces {
        rest = rest.split_once(piece)?.1;
    }
    rest.match_indices(last)
        .find_map(|(at, _)| after_prompt(&rest[at + last.len()..]))
}

/// Editors strip the space from an empty prompt, and web pages paste it as a no-break space.
fn after_prompt(rest: &str) -> Option<&str> {
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix([' ', '\t', '\u{a0}'])
    }
}

/// The rest of a line that starts with the shell's second prompt.
pub(crate) fn strip_secondary(line: &str) -> Option<&str> {
    strip_seen(line, |line| after_mark(line, ">"))
}

/// Whether text outside any block looks like a command behind the usual prompt, and like no price.
pub(crate) fn looks_typed(line: &str) -> bool {
    let line = text_as_seen(line);
    let typed = line.trim_start().strip_prefix("$ ").unwrap_or_default();
    typed.starts_with(|first: char| !first.is_ascii_digit())
}

/// The `--prompt` that would fit a line that seems to have been pasted with its prompt.
pub(crate) fn guess(line: &str) -> Option<String> {
    let line = text_as_seen(line);
    let mut words = line.split_whitespace();
    let mut word = words.next()?;
    let mut is_decorated = word.contains([':', '@']);
    // As in `(venv) $` and `[me@box ~]$`, where the sign ends the second word.
    let names_environment = word.starts_with('(') && word.ends_with(')');
    if names_environment || (word.starts_with('[') && word.contains('@')) {
        word = words.next()?;
        is_decorated = true;
    }
    let sign = word.chars().next_back()?;
    if !PROMPT_SIGNS.contains(sign) {
        None
    } else if is_decorated && !word.contains('=') {
        Some(format!("{ELLIPSIS}{sign}"))
    } else if word.chars().count() == 1 && word != SHELL_COMMENT {
        Some(word.to_owned())
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_follows_the_prompt() {
        let prompts = Prompts::default();
        assert_eq!(prompts.strip("$ ls"), Some("ls"));
        assert_eq!(prompts.strip("$"), Some(""));
        assert_eq!(prompts.strip("$HOME"), None);
        assert_eq!(prompts.strip(" $ ls"), None);
    }

    #[test]
    fn dots_take_the_shortest_text() {
        let prompts = Prompts::new(&["...@...$ ".to_owned()]);
        assert_eq!(prompts.strip("me@box:~$ echo a@b$ c"), Some("echo a@b$ c"));
        assert_eq!(prompts.strip("\\me@box:~$ output"), None);
    }

    #[test]
    fn guesses_pasted_prompts() {
        for (line, prompt) in [
            ("> ls", ">"),
            ("% ls", "%"),
            ("host:~$ ls", "...$"),
            ("[me@box ~]# ls", "...#"),
        ] {
            assert_eq!(guess(line).as_deref(), Some(prompt));
        }
        for line in ["# note", "echo a > b", "PS1=a:$ sh", "[ -f x ]"] {
            assert_eq!(guess(line), None);
        }
    }
}
