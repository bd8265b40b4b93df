//! Notices when an update removes a line that was probably never output, but a command behind
//! another prompt, a comment or a remark. To a session, all of those read as output.

use std::fmt;

use crate::expect::{LineOrigin, NewLine};
use crate::syntax::prompt::{self, Prompts};

const COMMENT_MARKS: [&str; 9] = ["#", "//", "/*", "-- ", "; ", ";;", ":: ", "REM ", "<!--"];
/// What starts a remark at the end of a line.
const ASIDE_MARKS: [&str; 6] = [" # ", " // ", " <- ", " <-- ", " <= ", " ← "];
const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('<', '>')];

#[derive(Debug, Clone, PartialEq, Eq)]
enum Look {
    /// Behind this other prompt.
    Command(String),
    IndentedCommand,
    Comment(&'static str),
    /// After output, behind this mark.
    Aside(&'static str),
    /// Words in these brackets.
    Bracketed(char),
    /// After a blank line, and with no output in its place.
    Paragraph,
}

/// A line that an update removes, and that the author may miss.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct LostLine {
    /// Which of the old lines it was, from 0.
    pub number: usize,
    text: String,
    look: Look,
}

impl fmt::Display for LostLine {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}` ", self.text)?;
        match &self.look {
            Look::Command(prompt) => write!(
                formatter,
                "looks like a command; if it is one, add --prompt '{prompt}'"
            ),
            Look::IndentedCommand => {
                formatter.write_str("looks like a command; if it is one, take its indent away")
            }
            Look::Comment(_) | Look::Aside(_) | Look::Bracketed(_) | Look::Paragraph => {
                formatter.write_str("looks like a remark; if it is one, move it out of the block")
            }
        }
    }
}

/// The old lines that are gone, and that look like something of which the new output has none.
pub(crate) fn lost_lines(old: &[&str], new: &[NewLine], prompts: &Prompts) -> Vec<LostLine> {
    let mut fates = vec![None; old.len()];
    let mut printed_looks = Vec::new();
    for line in new {
        if let LineOrigin::Kept(number) | LineOrigin::Replaces(number) = line.origin
            && let Some(fate) = fates.get_mut(number)
        {
            *fate = Some(line);
        }
        if !matches!(line.origin, LineOrigin::Kept(_))
            && let Some(look) = look_of(&line.text, prompts)
            && !printed_looks.contains(&look)
        {
            printed_looks.push(look);
        }
    }
    let mut lost = Vec::new();
    // Whether nothing has stayed since the last blank line.
    let mut is_set_apart = false;
    for (number, (&text, fate)) in old.iter().zip(fates).enumerate() {
        if text.trim().is_empty() {
            is_set_apart = true;
            continue;
        }
        is_set_apart &= fate.is_none();
        if fate.is_some_and(|line| line.origin == LineOrigin::Kept(number)) {
            continue;
        }
        let look = look_of(text, prompts).filter(|look| !printed_looks.contains(look));
        if let Some(look) = look.or(is_set_apart.then_some(Look::Paragraph)) {
            let text = text.trim().to_owned();
            lost.push(LostLine { number, text, look });
        }
    }
    lost
}

fn look_of(line: &str, prompts: &Prompts) -> Option<Look> {
    // A backslash in front says that the line is output.
    let text = line.trim().trim_start_matches('\\');
    let is_protected = line.starts_with('\\');
    let look = if prompts.strip(text).is_some() {
        Look::IndentedCommand
    } else if let Some(mark) = COMMENT_MARKS.iter().find(|mark| text.starts_with(*mark)) {
        Look::Comment(mark)
    } else if let Some(prompt) = prompt::guess(text) {
        Look::Command(prompt)
    } else if let Some(mark) = ASIDE_MARKS.iter().find(|mark| text.contains(*mark)) {
        Look::Aside(mark)
    } else {
        let is_around = |(open, close): &(char, char)| {
            let inside = text
                .strip_prefix(*open)
                .and_then(|rest| rest.strip_suffix(*close));
            inside.is_some_and(is_prose)
        };
        Look::Bracketed(BRACKETS.into_iter().find(is_around)?.0)
    };
    (!is_protected || matches!(look, Look::Comment(_))).then_some(look)
}

fn is_prose(text: &str) -> bool {
    let is_plain = |character: char| character.is_alphanumeric() || " .,'-…".contains(character);
    text.contains(char::is_alphabetic) && text.chars().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::lost_lines;
    use crate::expect::{Actual, Claim, Destination, Mode, Rules};

    fn lost(old: &str, output: &str) -> Vec<usize> {
        let rules = Rules::new(Mode::Exact);
        let actual = Actual::new(output.as_bytes(), 0);
        let new = Claim::new(old, &rules).rewrite(&actual, &Destination::default());
        let old: Vec<_> = old.lines().collect();
        let lost = lost_lines(&old, &new.unwrap(), &rules.prompts);
        lost.iter().map(|line| line.number).collect()
    }

    #[test]
    fn notices_commands_comments_and_remarks() {
        for line in [
            "% make",
            "me@box:~$ make",
            "  $ make",
            "# done",
            "  // done",
            "two   # the count",
            "two <-- look",
            "(some output left out)",
            "[snip]",
        ] {
            assert_eq!(lost(&format!("one\n{line}\n"), "one\n"), [1], "{line}");
            assert_eq!(lost(&format!("one\n{line}\n"), "one\ntwo\n"), [1], "{line}");
        }
        assert_eq!(lost("one\n\nNow wait\na minute.\n", "one\n"), [2, 3]);
    }

    #[test]
    fn changed_output_is_no_loss() {
        for (old, output) in [
            ("one\ntwo\n", "one\n"),
            ("> app@1 build\n", "> app@2 build\n"),
            ("# Old title\n", "# New title\n"),
            ("one\n\ntwo\n", "one\n\nthree\n"),
            ("[\"a\"]\n", "none\n"),
            ("\\$ 5\n", "none\n"),
        ] {
            assert_eq!(lost(old, output), [0; 0], "{old}");
        }
    }
}
