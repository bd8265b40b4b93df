//! What the reports say of coverage.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::Seen;
use super::other_shells::Sighting;
use super::script::Script;

#[derive(Debug, Default)]
pub(crate) struct RunCoverage {
    pub files: Vec<FileCoverage>,
    /// Why lines that ran may count as missed.
    pub losses: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct FileCoverage {
    /// Absolute, in the project itself.
    pub path: PathBuf,
    /// Or else why not.
    pub measured: Result<Measured, String>,
}

/// For each executable line, in how many cases it ran.
#[derive(Debug)]
pub(crate) struct Measured(pub BTreeMap<usize, usize>);

impl Measured {
    pub(crate) fn ran(&self) -> usize {
        self.0.values().filter(|count| **count > 0).count()
    }
}

pub(super) fn of(scripts: &[Script], seen: &Seen) -> RunCoverage {
    let mut all = RunCoverage {
        losses: Vec::from_iter(seen.losses.iter().cloned()),
        ..RunCoverage::default()
    };
    let elsewhere = run_elsewhere(scripts, seen);
    for (index, script) in scripts.iter().enumerate() {
        let count = |line| seen.lines.get(&(index, line)).copied().unwrap_or(0);
        let lines = script.commands.iter().flatten();
        let lines = lines.map(|command| *command.lines.start());
        let measured = Measured(lines.map(|line| (line, count(line))).collect());
        let was_seen = |sighting| seen.sightings.contains(&(index, sighting));
        let measured = match &script.shell {
            _ if script.commands.is_none() => Err("it does not parse".to_owned()),
            _ if measured.ran() > 0 => {
                if was_seen(Sighting::Run) {
                    let name = script.name();
                    all.losses.push(format!("{name} also ran in another shell"));
                }
                Ok(measured)
            }
            Some(shell) if elsewhere.contains(&index) => Err(format!("it is a script for {shell}")),
            Some(shell) if script.is_for_other_shell() => {
                all.losses.push(format!(
                    "no command named a script for {shell}, so it counts as never run"
                ));
                Ok(measured)
            }
            _ if was_seen(Sighting::Run) || was_seen(Sighting::Sudo) => Err(OTHER_SHELL.to_owned()),
            None if was_seen(Sighting::Within) || elsewhere.contains(&index) => {
                Err(OTHER_SHELL.to_owned())
            }
            _ => Ok(measured),
        };
        all.files.push(FileCoverage {
            path: script.path.clone(),
            measured,
        });
    }
    let mut said = BTreeSet::new();
    all.losses.retain(|text| said.insert(text.clone()));
    all
}

const OTHER_SHELL: &str = "it ran in another shell, or in a bash that reads no BASH_ENV";

/// The scripts for other shells that a command has named, and all that those may run or source.
fn run_elsewhere(scripts: &[Script], seen: &Seen) -> BTreeSet<usize> {
    let named = seen.sightings.iter().map(|(index, _)| *index);
    let mut found = BTreeSet::from_iter(named.filter(|index| scripts[*index].is_for_other_shell()));
    let mut waiting = Vec::from_iter(found.iter().copied());
    while let Some(caller) = waiting.pop() {
        for (index, script) in scripts.iter().enumerate() {
            let is_for_bash = script.shell.is_some() && !script.is_for_other_shell();
            if !is_for_bash && scripts[caller].has_word(&script.name()) && found.insert(index) {
                waiting.push(index);
            }
        }
    }
    found
}
