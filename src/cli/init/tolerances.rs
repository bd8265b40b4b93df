//! Tolerances for the commands that are known to print what differs from run to run, and for those
//! whose shown output is an error. Any other output is compared as it stands.

use std::collections::BTreeMap;

use super::project::Programs;
use super::rc_file::RcFile;
use super::survey::Survey;
use crate::expect::Tolerance::{self, Columns, Duration, Hash, Space, Status, Time, Version};
use crate::expect::{Tolerances, reads_as_error};
use crate::syntax::script::Command;
use crate::syntax::session::Exchange;

/// The first words of commands, and what differs in their output.
const KNOWN: [(&str, &[Tolerance]); 9] = [
    (
        "git log,git show,git blame,git reflog,git commit,git revert,git cherry-pick,hg log,jj log",
        &[Hash, Time],
    ),
    (
        "git branch,git checkout,git switch,git merge,git rebase,git reset,git stash,git push,git pull,\
         git fetch,git diff,git rev-parse,git rev-list,git show-ref,git describe,git bisect,git tag,\
         git worktree,git status,git cat-file,uuidgen",
        &[Hash],
    ),
    (
        "docker ps,docker images,docker build,docker pull,podman ps,podman images,kubectl get,helm list",
        &[Hash, Time, Duration, Space],
    ),
    ("cargo build,cargo check,cargo test", &[Hash, Duration]),
    ("time,go test,pytest,npm install,npm test,ping", &[Duration]),
    ("ls", &[Columns, Time, Space]),
    ("date,uptime,stat", &[Time]),
    ("ps,unzip -l", &[Time, Space]),
    ("wc,uniq,du,df,free", &[Space]),
];
const SILENT: [&str; 4] = ["cd", "mkdir", "touch", "export"];
/// After a pipe, these change nothing in what they pass on.
const FILTERS: [&str; 4] = ["head", "tail", "less", "grep"];

pub(crate) fn advise(survey: &Survey, programs: &Programs, rc: &mut RcFile) {
    let shown = survey.shown_outputs();
    let mut by_glob: BTreeMap<String, Tolerances> = BTreeMap::new();
    let mut is_safe = BTreeMap::new();
    for (exchange, output) in &shown {
        let command = &exchange.command;
        let mut same = shown
            .iter()
            .filter(|(other, _)| other.command.text == command.text);
        if shows_error(exchange, output) && same.all(|(other, output)| shows_error(other, output)) {
            by_glob.entry(exactly(command)).or_default().insert(Status);
        }
        let Some((start, may_differ)) = known(command, programs) else {
            continue;
        };
        let kinds = may_differ
            .iter()
            .filter(|kind| is_called_for(**kind, output));
        // A glob must not take in a command that goes on to print something else.
        let covers_only_known = |start: &str| {
            let mut others = shown
                .iter()
                .filter(|(other, _)| other.command.text.starts_with(start));
            others.all(|(other, _)| {
                known(&other.command, programs).is_some_and(|(own, _)| own == start)
            })
        };
        let glob = match command.text.trim().strip_prefix(start) {
            Some(rest)
                if start.contains(' ')
                    && rest.starts_with(' ')
                    && *is_safe
                        .entry(start)
                        .or_insert_with(|| covers_only_known(start)) =>
            {
                format!("{start} *")
            }
            _ => exactly(command),
        };
        by_glob.entry(glob).or_default().extend(kinds.copied());
    }
    let mut reason = "These commands show an error, or what differs from run to run or from one \
                      machine to another.";
    for (glob, kinds) in by_glob.iter().filter(|(_, kinds)| !kinds.is_empty()) {
        rc.set(
            "tolerate",
            &format!("{kinds}@{glob}"),
            std::mem::take(&mut reason),
        );
    }
}

/// In a fence that others share, an error is the command's only if it names no other program.
fn shows_error(exchange: &Exchange, shown: &str) -> bool {
    let text = &exchange.command.text;
    let is_own = |line: &str| match line.split_once(": ") {
        Some((name, _))
            if exchange.transcript.output.is_empty() && !reads_as_error(&format!("{name}:")) =>
        {
            text.contains(name) || name.ends_with("sh")
        }
        _ => true,
    };
    let is_usage = |line: &str| {
        line.to_lowercase().starts_with("usage:") && !text.contains("-h") && !text.contains("help")
    };
    let mut errors = shown
        .lines()
        .filter(|line| reads_as_error(line) && is_own(line) || is_usage(line));
    exchange.transcript.status.is_none() && errors.next().is_some()
}

/// A glob for this command alone, which an rc file can hold.
pub(crate) fn exactly(command: &Command) -> String {
    let escaped = globset::escape(command.text.trim()).replace('\\', "[\\\\]");
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"'\"".contains(&byte);
    escaped
        .bytes()
        .map(|byte| {
            if is_plain(byte) {
                char::from(byte)
            } else {
                '?'
            }
        })
        .collect()
}

/// The words by which the command's one source of output is known, and what differs in that.
fn known(command: &Command, programs: &Programs) -> Option<(&'static str, &'static [Tolerance])> {
    let mut sources = command.simple_commands();
    let is_filter =
        |name: &str| FILTERS.contains(&name) && command.text.contains(&format!("| {name}"));
    sources.retain(|words| {
        words
            .first()
            .is_some_and(|name| !SILENT.contains(&name.as_str()) && !is_filter(name))
    });
    // Only the padding of a count differs, whatever is counted.
    let words = match &sources[..] {
        [only] => only,
        [.., last] if last.first()? == "wc" && command.text.contains("| wc") => last,
        _ => return None,
    };
    let (name, arguments) = words.split_first()?;
    let has_flag = |letters: &[char]| {
        let mut flags = arguments.iter().filter_map(|word| word.strip_prefix('-'));
        flags.any(|flag| !flag.starts_with('-') && flag.contains(letters))
    };
    let has_long_flag = |long: &str| arguments.iter().any(|word| word.starts_with(long));
    match (name.as_str(), arguments) {
        _ if programs.is_own(name) || name.contains('/') => return None,
        ("kubectl" | "helm", _) if has_flag(&['o']) || has_long_flag("--output") => return None,
        (_, [only]) if ["--version", "-V", "version"].contains(&only.as_str()) => {
            return Some(("", &[Version, Hash, Time]));
        }
        // A date that is computed, and an order that is asked for, are facts.
        ("date", _) if has_flag(&['d', 'j', 'r', 'f']) || has_long_flag("--date") => return None,
        ("ls", _)
            if has_flag(&['t', 'S', 'r', 'X']) && !has_flag(&['l']) || has_long_flag("--sort") =>
        {
            return None;
        }
        ("git", _) if arguments.iter().any(|word| word.contains(':')) && arguments[0] == "show" => {
            return None;
        }
        _ => {}
    }
    KNOWN.iter().find_map(|(list, kinds)| {
        let starts_so = |start: &&str| {
            start
                .split(' ')
                .eq(words.iter().take(start.split(' ').count()))
        };
        Some((list.split(',').find(starts_so)?, *kinds))
    })
}

fn is_called_for(kind: Tolerance, shown: &str) -> bool {
    match kind {
        Columns => {
            shown.lines().any(|line| line.trim().contains([' ', '\t']))
                && !Tolerances::called_for(shown).contains(Time)
        }
        Space => shown
            .lines()
            .any(|line| line.contains('\t') || line.contains("  ") || line.starts_with(' ')),
        _ => Tolerances::called_for(shown).contains(kind),
    }
}
