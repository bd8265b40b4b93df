//! The regular expressions that are part of this program.

use regex::Regex;

pub(super) fn pattern(regex: &str) -> Regex {
    Regex::new(regex).expect("a fixed pattern is valid")
}
