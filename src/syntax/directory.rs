//! How a command moves its shell between directories, as far as its syntax shows.

use super::scanner::Scanner;
use super::script::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    /// So many levels down, or up if it is negative.
    By(isize),
    /// To a place that does not depend on the present one, such as `/opt`, `~` or `"$dir"`.
    Anywhere,
    /// To a place that a command or `$PWD` gives, and that may depend on the present one.
    Computed,
    /// `cd -` or `popd`.
    Back,
}

/// The moves of the shell itself. Those of subshells and of functions' bodies are left out.
pub(crate) fn moves(text: &str) -> Vec<Move> {
    // Most commands need no second scan.
    if !["cd", "pushd", "popd"]
        .iter()
        .any(|word| text.contains(word))
    {
        return Vec::new();
    }
    let commands = Scanner::own_commands(text);
    commands
        .iter()
        .filter_map(|words| move_of(words, text))
        .collect()
}

/// The variables that the shell itself assigns.
pub(crate) fn assigned_names(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for words in Scanner::own_commands(text) {
        let is_declaration =
            |word: &&String| ["export", "declare", "readonly"].contains(&word.as_str());
        let assignments = words
            .iter()
            .skip_while(is_declaration)
            .map_while(|word| word.split_once('='));
        names.extend(assignments.map(|(name, _)| name.to_owned()));
    }
    names
}

/// Whether `text` takes the variable for a directory, so that without it `rm -r "$dir"/*` would
/// mean `/*`, and `cd $dir` the home.
pub(crate) fn starts_path(text: &str, name: &str) -> bool {
    let bare = text.replace(['"', '{', '}'], "");
    bare.match_indices(&format!("${name}")).any(|(at, found)| {
        let next = bare[at + found.len()..].chars().next();
        let is_whole = next.is_none_or(|next| next.is_whitespace() || ";&|)".contains(next));
        next == Some('/') || is_whole && bare[..at].trim_end().ends_with("cd")
    })
}

impl Command {
    pub(crate) fn starts_with_move(&self) -> bool {
        let commands = Scanner::own_commands(&self.text);
        commands
            .first()
            .is_some_and(|words| move_of(words, "").is_some())
    }
}

fn move_of(words: &[String], text: &str) -> Option<Move> {
    let words = words.iter().map(String::as_str);
    let mut words = words.skip_while(|word| matches!(*word, "builtin" | "command"));
    match words.next()? {
        "cd" | "pushd" => {}
        "popd" => return Some(Move::Back),
        _ => return None,
    }
    let target = words.find(|word| *word == "-" || !word.starts_with('-'));
    Some(match target.unwrap_or("~") {
        "-" => Move::Back,
        _ if ["$(", "`", "PWD"].iter().any(|sign| text.contains(sign))
            && target.is_some_and(|path| path.starts_with(['$', '\''])) =>
        {
            Move::Computed
        }
        path if path.starts_with(['/', '~', '$', '\'']) => Move::Anywhere,
        path => Move::By(path.split('/').map(levels).sum()),
    })
}

fn levels(name: &str) -> isize {
    match name {
        "" | "." => 0,
        ".." => -1,
        _ => 1,
    }
}

/// Where some moves have led.
#[derive(Debug, Default)]
pub(crate) struct Trail {
    /// The depth below the start after each move. Nothing, for a place that is not below it.
    depths: Vec<Option<usize>>,
}

impl FromIterator<Move> for Trail {
    fn from_iter<I: IntoIterator<Item = Move>>(moves: I) -> Self {
        let mut trail = Self::default();
        moves.into_iter().for_each(|next| trail.follow(next));
        trail
    }
}

impl Trail {
    fn depth(&self) -> Option<usize> {
        self.depths.last().copied().unwrap_or(Some(0))
    }

    pub(crate) fn is_at_start(&self) -> bool {
        self.depth() == Some(0)
    }

    pub(crate) fn follow(&mut self, next: Move) {
        let depth = match next {
            Move::Back if self.depths.pop().is_some() => return,
            Move::By(levels) => self
                .depth()
                .and_then(|depth| depth.checked_add_signed(levels)),
            Move::Back | Move::Anywhere | Move::Computed => None,
        };
        self.depths.push(depth);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn returns(text: &str) -> bool {
        Trail::from_iter(moves(text)).is_at_start()
    }

    #[test]
    fn only_a_move_of_the_shell_itself_that_is_not_undone_counts() {
        for text in [
            "echo cd x",
            "(cd x && make)",
            "v=$(cd x; pwd)",
            "f() { cd x; }",
            "cd a/b; make; cd ../..",
            "cd /opt; make; cd -",
            "pushd x && popd",
            "cd .",
        ] {
            assert!(returns(text), "{text}");
        }
        for text in [
            "mkdir x && cd x",
            "cd",
            "cd ..; cd other",
            "cd \"$dir\"; cd ..",
            "if true; then builtin cd -P x; fi",
            "popd",
        ] {
            assert!(!returns(text), "{text}");
        }
    }
}
