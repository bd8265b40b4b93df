//! What starts a command in a session.

use super::words::ELLIPSIS;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prompts(Vec<String>);

impl Default for Prompts {
    fn default() -> Self {
        Self(vec!["$".to_owned()])
    }
}

impl Prompts {
    /// The given prompts, or `$` if there are none.
    pub fn new(prompts: &[String]) -> Self {
        match prompts {
            [] => Self::default(),
            _ => Self(
                prompts
                    .iter()
                    .map(|prompt| prompt.trim_end().to_owned())
                    .collect(),
            ),
        }
    }

    /// The command, if `line` starts with a prompt.
    pub fn strip<'a>(&self, line: &'a str) -> Option<&'a str> {
        // A backslash protects output even from a prompt that starts with any text.
        if line.starts_with('\\') {
            return None;
        }
        self.0.iter().find_map(|prompt| strip_one(prompt, line))
    }
}

fn strip_one<'a>(prompt: &str, line: &'a str) -> Option<&'a str> {
    if let Some(command) = line.strip_prefix(prompt).and_then(after_prompt) {
        return Some(command);
    }
    if prompt.len() < ELLIPSIS.len() {
        return None;
    }
    let (head, last) = prompt.rsplit_once(ELLIPSIS)?;
    let mut pieces = head.split(ELLIPSIS);
    let rest = line.strip_prefix(pieces.next()?)?;
    let rest = pieces.try_fold(rest, |rest, piece| {
        rest.split_once(piece).map(|(_, after)| after)
    })?;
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

/// The `--prompt` that would fit a line that seems to have been pasted with its prompt.
pub fn guess(line: &str) -> Option<String> {
    let mut words = line.split_whitespace();
    let mut first = words.next()?;
    let mut decorated = first.contains([':', '@']);
    if first.starts_with('(') && first.ends_with(')')
        || first.starts_with('[') && first.contains('@')
    {
        (first, decorated) = (words.next()?, true);
    }
    let sign = first
        .chars()
        .next_back()
        .filter(|sign| "$%>#❯➜".contains(*sign))?;
    match first.chars().count() {
        _ if decorated && !first.contains('=') => Some(format!("{ELLIPSIS}{sign}")),
        1 if sign != '#' => Some(first.to_owned()),
        _ => None,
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
