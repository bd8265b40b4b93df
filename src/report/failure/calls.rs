//! Calls that the sandbox refused, or that no rule of a mock answered, each with what would make it
//! pass.

use super::Medium;
use super::sheet::Sheet;
use crate::report::style::{headline, visible};
use crate::sandbox::calls::{Reason, Unmatched, Violation};
use crate::syntax::words::quote;

/// A longer rule is of no use on a screen.
const LONGEST_RULE: usize = 2000;

fn write_call(sheet: &mut Sheet, call: &str, caller: Option<&str>, path: Option<&str>) {
    sheet.note("call", &headline(call));
    let mut circumstances = Vec::new();
    if let Some(caller) = caller {
        circumstances.push(format!("called by `{}`", visible(caller)));
    }
    if let Some(path) = path {
        circumstances.push(format!("reached as {}, not through PATH", visible(path)));
    }
    if !circumstances.is_empty() {
        sheet.note("note", &circumstances.join(", "));
    }
}

pub(super) fn write_violation(sheet: &mut Sheet, violation: &Violation, medium: Medium) {
    write_call(
        sheet,
        &violation.call,
        violation.caller.as_deref(),
        violation.path.as_deref(),
    );
    if let Some(similar) = &violation.similar_mock {
        let similar = visible(similar);
        let name = visible(&violation.name);
        sheet.help(&format!(
            "there is a mock of `{similar}`; is that a slip for `{name}`?"
        ));
    }
    let name = quote(violation.name.as_bytes());
    if violation.reason == Reason::BypassedMock {
        return sheet.help(&format!(
            "a mock answers a bare `{name}` on the PATH that shimdoc has set, or with --isolate \
             machine at the program's own path too; or remove the mock, and use --sandbox-allow {name}"
        ));
    }
    if violation.path.is_some() {
        sheet.help(&format!(
            "a mock could answer if the call were a bare `{name}`, on the PATH that shimdoc has set"
        ));
    } else {
        propose_mock(sheet, &name, &violation.rule, medium);
    }
    match violation.reason {
        Reason::Denied => sheet.help(&format!(
            "or take `{name}` out of --sandbox-deny, which wins over --sandbox-allow {name}"
        )),
        Reason::NotInstalled => {
            sheet.help(&format!(
                "or install it and let it run, with --sandbox-allow {name}"
            ));
            sheet.help("if it is the program under test, name its directory with --bin-dir DIR");
        }
        _ => sheet.help(&format!("or let it run, with --sandbox-allow {name}")),
    }
    if violation.is_missing
        && let Some(absent) = medium.directive(&format!("absent {name}"), "")
    {
        sheet.help(&format!(
            "if it is meant to be missing, say so with: {absent}"
        ));
    }
}

fn propose_mock(sheet: &mut Sheet, name: &str, rule: &str, medium: Medium) {
    let rule = if rule.len() > LONGEST_RULE {
        format!("$ {name} ...\n")
    } else {
        format!("$ {}\n", visible(rule))
    };
    // Not indented, because a markup would take an indented paste for a code block.
    if let Some(directive) = medium.directive("mock", &rule) {
        sheet
            .help("mock it, by putting this before the block, with the output after the `$` line:");
        sheet.raw(&format!("\n{directive}\n\n"));
    } else {
        sheet.help("mock it, by putting this into a .mocks file in a --mocks directory, with the output after it:");
        sheet.raw(&format!("\n{rule}\n"));
    }
}

pub(super) fn write_unmatched(sheet: &mut Sheet, unmatched: &Unmatched) {
    let Unmatched {
        call,
        caller,
        nearest,
        rule,
        is_replay,
        ..
    } = unmatched;
    write_call(sheet, call, caller.as_deref(), None);
    if let Some(nearest) = nearest {
        sheet.note("rule", &format!("{}   (the nearest)", headline(nearest)));
    }
    if *is_replay {
        let name = visible(rule.split(' ').next().unwrap_or_default());
        sheet.help(&format!("record it again, with --record {name}"));
    } else {
        sheet.help(&format!("add a rule to the mock: $ {}", headline(rule)));
    }
}
