//! From the line numbers that bash reports to the commands that ran.
//!
//! Bash numbers the commands of `eval`, of a trap's text and of a substitution from the place of
//! that, so they land on lines that may never have run. Their fingerprints give them away.

use std::collections::{HashMap, HashSet};

use super::record::{Fingerprint, Hit};
use super::script::{Command, Script};
use crate::syntax::scanner::statements::Form;

/// Follows the hits of one script, which must come in their order.
#[derive(Default)]
pub(super) struct Matcher<'a> {
    functions: HashMap<&'a str, Calls<'a>>,
}

struct Calls<'a> {
    /// The line of the function's brace. Bash reports that first, with the command that calls it.
    brace: usize,
    callers: HashSet<&'a Fingerprint>,
}

impl<'a> Matcher<'a> {
    pub(super) fn command<'s>(&mut self, hit: &'a Hit, script: &'s Script) -> Option<&'s Command> {
        let calls = self.functions.entry(&hit.function).or_insert(Calls {
            brace: hit.line,
            callers: HashSet::new(),
        });
        let is_in_function = !matches!(hit.function.as_str(), "" | "source");
        if is_in_function && hit.line == calls.brace {
            calls.callers.insert(&hit.fingerprint);
        }
        let candidates = candidates(hit, calls.brace, script);
        let mut fitting = candidates.iter().filter(|one| one.fits(&hit.fingerprint));
        // Within a trap's handler, bash goes on showing the command that was interrupted.
        let is_stale = hit.line != calls.brace && calls.callers.contains(&hit.fingerprint);
        let last = candidates.last().filter(|_| is_stale);
        fitting.next_back().or(last).copied()
    }
}

fn candidates<'s>(hit: &Hit, brace: usize, script: &'s Script) -> Vec<&'s Command> {
    let as_reported = script.commands_at(hit.line).iter();
    let Some(brace_number) = hit.brace_number else {
        return as_reported.collect();
    };
    // Even there, heads keep the numbers of the file. No other number is below 1.
    let is_head = |command: &&Command| command.form == Form::Head;
    let on_brace = script.commands_at(brace).iter().filter(|_| hit.line == 1);
    let counted = script.commands_at((hit.line + brace).saturating_sub(brace_number));
    let others = on_brace.chain(counted).filter(|one| !is_head(one));
    let heads = as_reported.filter(|one| is_head(one) && hit.line >= brace);
    others.chain(heads).collect()
}
