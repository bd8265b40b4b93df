//! What must hold for any input to each parser, as one function for each target in `tests/fuzz`.
//!
//! They panic when it does not. `cargo test` runs them too, on seeded input.

mod readers;
#[cfg(test)]
pub(crate) mod seeded;
#[cfg(test)]
mod tests;

pub use readers::{asciidoc, cram, directive, markdown, mdx, myst, rst};

use crate::expect::{Actual, Claim, Destination, Expected, Mode, Rules, Verdict};
use crate::mock::parse;
use crate::syntax::prompt::Prompts;
use crate::syntax::scanner::Scanner;
use crate::syntax::session;

/// Commands are complete, start at a prompt, and take no line that is output too.
pub fn session(text: &str) {
    let prompts = Prompts::default();
    let lines: Vec<_> = text.lines().collect();
    let mut taken = 0;
    for exchange in session::parse(text, &prompts).unwrap_or_default() {
        assert!(exchange.line >= taken && prompts.strip_indented(lines[exchange.line]).is_some());
        assert!(Scanner::of(&exchange.command.text).is_complete());
        let command_lines = exchange.command.text.split('\n').count();
        assert_eq!(
            exchange.line + command_lines,
            exchange.transcript.lines.start
        );
        taken = exchange.transcript.lines.end;
    }
}

/// Rules that are written out read back the same.
pub fn mock_rules(text: &str) {
    let parsed = |text: &str| {
        parse::rules(text).map(|all| all.into_iter().map(|entry| entry.rule).collect::<Vec<_>>())
    };
    if let Ok(rules) = parsed(text) {
        let mut written = "# shimdoc mocks, format 3\n".to_owned();
        for rule in &rules {
            parse::write(rule, &mut written);
        }
        written += "@ end\n";
        assert_eq!(parsed(&written), Ok(rules), "{written:?}");
    }
}

/// A mismatch can be shown, and its rewrite matches.
pub fn pattern(expected: &str, output: &[u8]) {
    let all_rules = [
        Rules::new(Mode::Head),
        Rules::new(Mode::Exact),
        Rules {
            unordered: true,
            ..Rules::new(Mode::Exact)
        },
        Rules {
            raw: true,
            ..Rules::new(Mode::Exact)
        },
    ];
    for rules in &all_rules {
        let old = Expected::new(expected, rules);
        if old.check(output) != Verdict::Mismatch {
            continue;
        }
        assert!(!old.diff(output).lines.is_empty(), "{rules:?}");
        let claim = Claim::new(expected, rules);
        // It refuses output that is past the limit.
        if let Ok(lines) = claim.rewrite(&Actual::new(output, 0), &Destination::default()) {
            let new: String = lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
            let verdict = Expected::new(&new, rules).check(output);
            assert_ne!(verdict, Verdict::Mismatch, "{new:?} {rules:?}");
        }
    }
}
