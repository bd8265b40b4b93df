//! The words of a command that name its programs, with their places in its text.

use std::ops::Range;

use super::scanner::Scanner;

/// These run a later word. Each comes with its options that take the next word.
const LEADERS: [(&str, &[&str]); 10] = [
    ("command", &[]),
    ("env", &["-u", "-C", "--unset", "--chdir"]),
    ("eval", &[]),
    ("exec", &["-a"]),
    ("nice", &["-n"]),
    ("nohup", &[]),
    ("setsid", &[]),
    ("time", &["-f", "-o"]),
    ("timeout", &["-k", "-s", "--kill-after", "--signal"]),
    ("xargs", &["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s"]),
];

#[derive(Debug, PartialEq, Eq)]
enum Piece<'a> {
    Text(&'a str),
    Variable(&'a str),
}

/// A program's name, made of nothing but text and plain variables.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ProgramWord<'a> {
    /// Its offset in the command.
    pub start: usize,
    pieces: Vec<Piece<'a>>,
}

impl ProgramWord<'_> {
    pub(crate) fn expand(&self, mut value_of: impl FnMut(&str) -> Vec<u8>) -> Vec<u8> {
        let bytes = |piece: &Piece| match piece {
            Piece::Text(text) => text.as_bytes().to_vec(),
            Piece::Variable(name) => value_of(name),
        };
        self.pieces.iter().flat_map(bytes).collect()
    }
}

/// In the order of the text.
pub(crate) fn program_words(text: &str) -> Vec<ProgramWord<'_>> {
    let places = Scanner::places(text);
    let mut found = Vec::new();
    for words in places.commands {
        found.extend(programs_among(words, text).into_iter().filter_map(|word| {
            let pieces = pieces(text.get(word.clone())?)?;
            let start = word.start;
            Some(ProgramWord { start, pieces })
        }));
    }
    for inside in places.backticked {
        let words = program_words(text.get(inside.clone()).unwrap_or_default());
        found.extend(words.into_iter().map(|word| ProgramWord {
            start: inside.start + word.start,
            ..word
        }));
    }
    found.sort_by_key(|word| word.start);
    found
}

/// A leader counts only if it is named by a path, which may lead to any program.
fn programs_among(words: Vec<Range<usize>>, text: &str) -> Vec<Range<usize>> {
    let word_at = |place: &Range<usize>| text.get(place.clone()).unwrap_or_default();
    let mut words = without_redirections(words, text).peekable();
    let mut programs = Vec::new();
    while let Some(place) = words.next() {
        let word = word_at(&place);
        let name = word.rsplit('/').next().unwrap_or(word);
        let leader = LEADERS.iter().find(|(leader, _)| *leader == name);
        programs.extend((leader.is_none() || name != word).then_some(place));
        let Some((_, taking_value)) = leader else {
            break;
        };
        while let Some(option) = words.next_if(|next| word_at(next).starts_with('-')) {
            let option = word_at(&option);
            // This only looks the name up.
            if name == "command" && option.contains(['v', 'V']) {
                return programs;
            }
            words.next_if(|_| taking_value.contains(&option));
        }
        words.next_if(|_| name == "timeout");
    }
    programs
}

/// Without assignments, too.
fn without_redirections(
    words: Vec<Range<usize>>,
    text: &str,
) -> impl Iterator<Item = Range<usize>> {
    words.into_iter().filter(|place| {
        let (Some(before), Some(word), Some(after)) = (
            text.get(..place.start),
            text.get(place.clone()),
            text.get(place.end..),
        ) else {
            return true;
        };
        let before = before.trim_end_matches([' ', '\t']);
        let mut arrows = ["<", ">", ">|", ">&", "<&"].into_iter();
        let is_target = arrows.any(|arrow| before.ends_with(arrow));
        let is_descriptor = after.starts_with(['<', '>']) && word.parse::<u32>().is_ok();
        let (name, rest) = word.split_at(name_length(word));
        let mut signs = ["=", "+=", "["].into_iter();
        let is_assignment = !name.is_empty() && signs.any(|sign| rest.starts_with(sign));
        !(is_target || is_descriptor || is_assignment)
    })
}

fn name_length(text: &str) -> usize {
    let is_other = |next: char| !next.is_ascii_alphanumeric() && next != '_';
    text.find(is_other).unwrap_or(text.len())
}

/// Nothing, if only running something would tell the word's value.
fn pieces(word: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    let mut rest = word;
    if word.starts_with("~/") {
        pieces.push(Piece::Variable("HOME"));
        rest = &word[1..];
    }
    let mut in_quotes = false;
    while let Some(first) = rest.chars().next() {
        let (text, after) = rest.split_at(first.len_utf8());
        rest = after;
        let piece;
        (piece, rest) = match first {
            '"' => {
                in_quotes = !in_quotes;
                continue;
            }
            '\'' if !in_quotes => {
                let (text, after) = rest.split_once('\'')?;
                (Piece::Text(text), after)
            }
            '\\' if !in_quotes => {
                let (text, after) = rest.split_at(rest.chars().next()?.len_utf8());
                (Piece::Text(text), after)
            }
            '$' => {
                let (name, after) = match rest.strip_prefix('{') {
                    Some(braced) => braced.split_once('}')?,
                    None => rest.split_at(name_length(rest)),
                };
                if name.is_empty() || name_length(name) < name.len() {
                    return None;
                }
                (Piece::Variable(name), after)
            }
            '`' => return None,
            _ => (Piece::Text(text), rest),
        };
        pieces.push(piece);
    }
    Some(pieces)
}

#[cfg(test)]
mod tests {
    use super::program_words;

    #[test]
    fn programs_are_told_from_arguments_and_files() {
        for (text, expected) in [
            ("/a /b | /c && é /d", "0:/a 8:/c 14:é"),
            ("A=/a B+=\"$(/b)\" /c", "11:/b 16:/c"),
            ("2>/a </b /c >/d", "9:/c"),
            ("{ x; } >/a", "2:x"),
            ("g++ /a; [ /b ]", "0:g++ 8:["),
            ("if /a; then\n  exec /b\nfi", "3:/a 19:/b"),
            ("env A=1 nohup /a; command -v /b", "14:/a"),
            ("env -i -u /x A=1 /a /b", "17:/a"),
            ("/bin/env -- /a; command -p /b", "0:/bin/env 12:/a 27:/b"),
            ("timeout -s 9 5 nice -n 1 /a", "25:/a"),
            ("xargs -I /x /a; exec -a /y /b", "12:/a 27:/b"),
            ("echo `/a b` \"`/c`\"", "0:echo 6:/a 14:/c"),
            ("for p in /a; do \\\n /b; done", "6:in 19:/b"),
            ("case /a in /b) /c ;; esac", "15:/c"),
            ("cat <<E\n/a\nE\n/b # /c", "0:cat 13:/b"),
            ("x=(/a); [[ -x /b ]]; echo '; /c'", "21:echo"),
            ("\"/a b\"'/$c'\\ d", "0:/a b/$c d"),
            ("~/a; \"$D\"/b; ${D}c", "0:<HOME>/a 5:<D>/b 13:<D>c"),
            ("${D:-/a}; $(x)/b", "12:x"),
        ] {
            let found = Vec::from_iter(program_words(text).iter().map(|word| {
                let value = word.expand(|name| format!("<{name}>").into());
                format!("{}:{}", word.start, String::from_utf8_lossy(&value))
            }));
            assert_eq!(found.join(" "), expected, "{text}");
        }
    }
}
