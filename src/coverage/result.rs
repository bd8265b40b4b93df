//! What the reports say of coverage.

use std::collections::BTreeMap;
use std::path::PathBuf;

use bstr::ByteSlice;

use super::Seen;
use super::other_shells::{self, Sighting};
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
            Some(shell) if shell != "bash" => Err(format!("it is a script for {shell}")),
            _ if was_seen(Sighting::Run) || was_seen(Sighting::Sudo) => Err(OTHER_SHELL.to_owned()),
            None if was_seen(Sighting::Within) || is_for_other_script(script, scripts) => {
                Err(OTHER_SHELL.to_owned())
            }
            _ => Ok(measured),
        };
        all.files.push(FileCoverage {
            path: script.path.clone(),
            measured,
        });
    }
    all
}

const OTHER_SHELL: &str = "it ran in another shell, or in a bash that reads no BASH_ENV";

/// Whether a script for another shell names it, and so may have sourced it.
fn is_for_other_script(script: &Script, all: &[Script]) -> bool {
    let is_other = |one: &&Script| one.shell.as_ref().is_some_and(|shell| shell != "bash");
    let mut others = all.iter().filter(is_other);
    others.any(|other| other_shells::names(&other.text.to_str_lossy(), script))
}
