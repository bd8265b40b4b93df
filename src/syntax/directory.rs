//! How a command moves its shell between directories, as far as its syntax shows.

use super::scanner::Scanner;
use super::script::Command;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    /// So many levels down, or up if it is negative.
    By(isize),
    /// To a place that does not depend on the present one, such as `/opt`, `~` or `"$dir"`.
    Anywhere,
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
    commands.iter().filter_map(|words| move_of(words)).collect()
}

impl Command {
    pub(crate) fn starts_with_move(&self) -> bool {
        let commands = Scanner::own_commands(&self.text);
        commands
            .first()
            .is_some_and(|words| move_of(words).is_some())
    }
}

fn move_of(words: &[String]) -> Option<Move> {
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
            Move::Back | Move::Anywhere => None,
        };
        self.depths.push(depth);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn returns(text: &str) -> bool {
        let mut trail = Trail::default();
        for next in moves(text) {
            trail.follow(next);
        }
        trail.is_at_start()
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
