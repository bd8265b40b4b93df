//! Signs that a script ran where no probe could see it. Such a shell leaves no record, so the
//! command that starts it is all there is to go by.

use super::script::{Script, has_word};
use crate::syntax::scanner::Scanner;

pub(super) const SHELLS: [&str; 7] = ["sh", "dash", "zsh", "ash", "ksh", "mksh", "busybox"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sighting {
    /// Another shell, or a bash without our variables, was told to run it.
    Run,
    /// Code for another shell names it. If its first line asks for bash, it was still measured.
    Within,
    /// It ran through `sudo`. Only that of a machine keeps our variables.
    Sudo,
    /// Some command names it.
    Named,
}

/// Each with the index of its script.
pub(super) fn sightings(
    scripts: &[Script],
    text: &str,
    is_in_bash: bool,
) -> Vec<(usize, Sighting)> {
    let named = scripts.iter().enumerate();
    let named = Vec::from_iter(named.filter(|(_, script)| has_word(text, &script.name())));
    if named.is_empty() {
        return Vec::new();
    }
    let commands = Scanner::simple_commands(text);
    let all = commands
        .iter()
        .filter_map(|words| sighting(words, is_in_bash));
    let sighting = all.min().unwrap_or(Sighting::Named);
    named.iter().map(|(index, _)| (*index, sighting)).collect()
}

fn sighting(words: &[String], is_in_bash: bool) -> Option<Sighting> {
    let programs = Vec::from_iter(words.iter().filter_map(|word| word.rsplit('/').next()));
    let follow = |first, second| programs.windows(2).any(|pair| pair == [first, second]);
    let is_blind_bash = follow("env", "-i") || follow("bash", "--posix") || follow("bash", "-p");
    let is_sourced = !is_in_bash && matches!(programs.first(), Some(&("." | "source")));
    let shell = programs.iter().position(|word| SHELLS.contains(word));
    let takes_code = |word: &&str| word.starts_with('-') && word.ends_with('c');
    match shell {
        _ if is_blind_bash || is_sourced => Some(Sighting::Run),
        Some(at) if !programs[at..].iter().any(takes_code) => Some(Sighting::Run),
        Some(_) => Some(Sighting::Within),
        None if programs.contains(&"sudo") => Some(Sighting::Sudo),
        None => (!is_in_bash).then_some(Sighting::Within),
    }
}
