//! The `calls` directive's check: a mock's calls against the lines that the document expects.

use crate::expect::{Diff, Expected, Rules, Verdict};
use crate::mock::Redactor;
use crate::syntax::words::{self, ELLIPSIS};

#[derive(Debug, Clone)]
pub struct CallsCheck {
    pub names: Vec<String>,
    /// A line for each call.
    pub expected: String,
}

impl CallsCheck {
    /// The difference, if there is one. Each call is its name and arguments.
    pub fn compare(
        &self,
        calls: Vec<Vec<Vec<u8>>>,
        redactor: &Redactor,
        rules: &Rules,
    ) -> Option<Diff> {
        let expected = Expected::new(&self.expected, rules);
        if expected.check(self.lines(&calls, &Redactor::default()).as_bytes()) != Verdict::Mismatch
        {
            return None;
        }
        Some(expected.diff(self.lines(&calls, redactor).as_bytes()))
    }

    /// There are many ways to quote the same words, so a call is spelled as its expected line where that fits.
    fn lines(&self, calls: &[Vec<Vec<u8>>], redactor: &Redactor) -> String {
        let mut written = self.expected.lines();
        let mut text = String::new();
        for call in calls {
            match written.next().filter(|line| means(line, call)) {
                Some(line) => text += line,
                None => {
                    let quote = |word: &Vec<u8>| words::quote(&redactor.without_secrets(word));
                    text += &call.iter().map(quote).collect::<Vec<_>>().join(" ");
                }
            }
            text.push('\n');
        }
        text
    }
}

fn means(line: &str, call: &[Vec<u8>]) -> bool {
    line.trim() != ELLIPSIS
        && words::split(line, b"").is_ok_and(|words| words::matches(&words, call))
}
