//! The `lacks` directive: lines that no line of the output may contain.

use bstr::ByteSlice;

use super::excerpt::{LINE_BYTES, RUN_LINES, window};
use super::meaning::{Extent, Meaning, meaning};
use super::screen::{OutputLine, split_lines};
use super::{Expected, Rules};
use crate::syntax::invisible;

/// A line of output that has what it must not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Forbidden {
    /// The line of the directive, as written.
    pub pattern: String,
    /// Cut to a readable length.
    pub line: Vec<u8>,
}

impl Expected<'_> {
    /// The first line that contains each pattern, for as many patterns as a report shows.
    pub(crate) fn forbidden_in(&self, output: &[u8]) -> Vec<Forbidden> {
        // Indentation is layout. Taken as text, it would let the check pass for ever.
        let seen = invisible::text_as_seen(self.text);
        let patterns = seen.lines().map(str::trim);
        patterns
            .filter(|written| !written.is_empty())
            .filter_map(|written| find(written, output, self.rules))
            .take(RUN_LINES)
            .collect()
    }
}

fn find(written: &str, output: &[u8], rules: &Rules) -> Option<Forbidden> {
    let literal = rules.replacements.apply(written);
    let meaning = match meaning(written, rules, Extent::AnyPart) {
        Some(Meaning::AnyLines) => Some(Meaning::Pieces(vec![Vec::new(); 2])),
        Some(Meaning::Pieces(mut pieces)) => {
            pieces.insert(0, Vec::new());
            pieces.push(Vec::new());
            Some(Meaning::Pieces(pieces))
        }
        other => other,
    };
    let finder = bstr::Finder::new(literal.as_bytes());
    let has = |text: &[u8]| {
        finder.find(text).is_some() || meaning.as_ref().is_some_and(|own| own.accepts(text))
    };
    let contains = |text: &[u8]| {
        has(text)
            || !text.is_ascii() && has(invisible::text_as_seen(&text.to_str_lossy()).as_bytes())
    };
    let mut lines = split_lines(output).map(OutputLine);
    let shown = lines.find(|line| line.any_form(contains))?.shown();
    let text = rules.for_report(&shown);
    let start = match text.find(written) {
        Some(at) if at > LINE_BYTES / 2 => at - LINE_BYTES / 4,
        _ => 0,
    };
    Some(Forbidden {
        pattern: written.to_owned(),
        line: window(&text, start),
    })
}

#[cfg(test)]
mod tests {
    use crate::expect::{Expected, Mode, Rules};

    #[test]
    fn finds_text_and_patterns_anywhere_in_a_line() {
        let rules = Rules::new(Mode::Exact);
        let output = b"start\ntoken=\x1b[1mhun\x1b[mter2 end\nhidden\rshown!\n";
        for (body, is_found) in [
            ("hunter2", true),
            ("  hunter2  ", true),
            ("other\n\nhunter2", true),
            ("hidden", true),
            ("tok...2", true),
            (r"ter\d (re)", true),
            (r"^ter\d (re)", false),
            ("h?nter (glob)", true),
            ("k*2 (glob)", true),
            (r"\x1b[1m (esc)", true),
            ("...", true),
            ("start...end", false),
            ("hunter3\n\n", false),
        ] {
            let found = Expected::new(body, &rules).forbidden_in(output);
            assert_eq!(!found.is_empty(), is_found, "{body:?}");
        }
    }

    #[test]
    fn an_invalid_pattern_can_be_refused_beforehand() {
        let rules = Rules::new(Mode::Exact);
        assert_eq!(
            Expected::new("a\n( (re)\n[ (re)", &rules).defects().len(),
            2
        );
    }
}
