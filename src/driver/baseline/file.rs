//! The baseline's stored format: a line with the version, and then one line for each known failure.
//!
//! ```text
//! # shimdoc baseline, format 2
//! "docs/guide.md" command "sh deploy.sh" 1 status,violation 5f1c0e9a7b3d ["curl"]
//! ```
//!
//! Texts are JSON strings, so that any command fits on a line.

use std::collections::{BTreeMap, BTreeSet};

use crate::run::Failure;
use crate::syntax::marks::is_conflict_mark;

const HEADER: &str = "# shimdoc baseline, format ";
const FORMAT: u32 = 2;
pub(super) const PIN_DIGITS: usize = 12;
/// In place of a kind of failure, for a step that a known one keeps from running.
pub(super) const NOT_RUN: &str = "not_run";

/// A step of a document, in terms that outlast edits around it. Entries sort by these fields.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct StepKey {
    pub(super) kind: String,
    pub(super) label: String,
    /// Which of the document's steps that agree in the other fields it is, from 1.
    pub(super) occurrence: usize,
    /// A digest of the page's text of the step. An entry of format 1 has none, and fits any text.
    pub(super) pin: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Entry {
    /// The kinds of failure that are known.
    pub(super) failures: BTreeSet<String>,
    /// The commands that were refused or matched no rule, a signal, and the cases in which a step
    /// that they share fails.
    pub(super) details: BTreeSet<String>,
    /// Its line in the file that was read.
    pub(super) line: usize,
}

impl Entry {
    pub(super) fn has_failure(&self) -> bool {
        self.failures.iter().any(|kind| kind != NOT_RUN)
    }
}

pub(super) type DocumentEntries = BTreeMap<StepKey, Entry>;
/// By the document's path from the baseline's directory.
pub(super) type Entries = BTreeMap<String, DocumentEntries>;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Damage {
    #[error("this is no baseline: its first line is not `{HEADER}{FORMAT}`")]
    NoHeader,
    #[error("this baseline has format {0}, and this shimdoc reads format {FORMAT}; update shimdoc")]
    Newer(u32),
    #[error(
        "this entry is damaged: expected one such as `\"README.md\" command \"ls\" 1 mismatch 5f1c0e9a7b3d`; mend or delete the line"
    )]
    Entry,
    #[error(
        "this baseline has a merge conflict; keep the entries of both sides, and delete the marks"
    )]
    Conflict,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct ParseError {
    pub(super) line: usize,
    pub(super) damage: Damage,
}

pub(super) fn parse(text: &str) -> Result<Entries, ParseError> {
    if let Some(index) = text.lines().position(is_conflict_mark) {
        return Err(ParseError {
            line: index + 1,
            damage: Damage::Conflict,
        });
    }
    let mut lines = text
        .lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(text, _)| !text.is_empty());
    let (header, line) = lines.next().unwrap_or(("", 1));
    check_header(header).map_err(|damage| ParseError { line, damage })?;
    let mut entries = Entries::new();
    for (text, line) in lines {
        if !text.starts_with('#') && add_entry(&mut entries, text, line).is_none() {
            return Err(ParseError {
                line,
                damage: Damage::Entry,
            });
        }
    }
    Ok(entries)
}

fn check_header(line: &str) -> Result<(), Damage> {
    match line.strip_prefix(HEADER).map(str::parse) {
        Some(Ok(1..=FORMAT)) => Ok(()),
        Some(Ok(format)) if format > FORMAT => Err(Damage::Newer(format)),
        _ => Err(Damage::NoHeader),
    }
}

/// Nothing, if `text` is no entry.
fn add_entry(entries: &mut Entries, text: &str, line: usize) -> Option<()> {
    let (document, rest) = leading_string(text)?;
    let (kind, rest) = rest.trim_start().split_once(char::is_whitespace)?;
    let (label, rest) = leading_string(rest)?;
    let (rest, details) = match rest.find('[') {
        Some(at) => (&rest[..at], serde_json::from_str(&rest[at..]).ok()?),
        None => (rest, BTreeSet::new()),
    };
    let is_pin =
        |pin: &str| pin.len() == PIN_DIGITS && pin.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (occurrence, failures, pin) = match rest.split_whitespace().collect::<Vec<_>>()[..] {
        [occurrence, failures] => (occurrence, failures, None),
        [occurrence, failures, pin] if is_pin(pin) => (occurrence, failures, Some(pin.to_owned())),
        _ => return None,
    };
    let is_kind = |name| name == NOT_RUN || Failure::KINDS.contains(&name);
    if !failures.split(',').all(is_kind) {
        return None;
    }
    let key = StepKey {
        kind: kind.to_owned(),
        label,
        occurrence: occurrence.parse().ok().filter(|number| *number > 0)?,
        pin,
    };
    // A merge of two branches can leave a step on two lines.
    let entry = entries.entry(document).or_default().entry(key).or_default();
    entry.line = line;
    entry
        .failures
        .extend(failures.split(',').map(str::to_owned));
    entry.details.extend::<BTreeSet<String>>(details);
    Some(())
}

/// The JSON string that `text` starts with, and the rest.
fn leading_string(text: &str) -> Option<(String, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    let string = strings.next()?.ok()?;
    Some((string, &text[strings.byte_offset()..]))
}

pub(super) fn render(entries: &Entries) -> String {
    let mut text = format!("{HEADER}{FORMAT}\n");
    for (document, steps) in entries {
        let document = serde_json::Value::from(document.as_str());
        for (key, entry) in steps {
            let label = serde_json::Value::from(key.label.as_str());
            let failures: Vec<_> = entry.failures.iter().map(String::as_str).collect();
            text += &format!(
                "{document} {} {label} {} {}",
                key.kind,
                key.occurrence,
                failures.join(",")
            );
            if let Some(pin) = &key.pin {
                text += &format!(" {pin}");
            }
            if !entry.details.is_empty() {
                text += &format!(" {}", serde_json::json!(entry.details));
            }
            text.push('\n');
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"# shimdoc baseline, format 2
"a b.md" command "cat <<E\n\"é\"\nE" 2 mismatch,status
"a b.md" link "gone.md" 1 other 0123456789ab
"docs/c.md" script "make" 1 not_run,violation ba9876543210 ["a ]","curl"]
"#;

    #[test]
    fn what_is_read_is_written_back() {
        assert_eq!(render(&parse(SAMPLE).unwrap()), SAMPLE);
    }

    #[test]
    fn line_endings_blank_lines_comments_and_order_do_not_matter() {
        let mut lines: Vec<_> = SAMPLE.lines().collect();
        lines[1..].reverse();
        lines.push("# a remark");
        assert_eq!(render(&parse(&lines.join(" \r\n\r\n")).unwrap()), SAMPLE);
    }

    #[test]
    fn damage_is_found_at_its_line() {
        for entry in [
            r#""a.md" command "ls" 1"#,
            r#""a.md" command "ls" 1 mism"#,
            r#""a.md" command "ls" 0 status"#,
            r#""a.md" command "ls 1 status"#,
            r#""a.md" command "ls" 1 status more"#,
        ] {
            let error = parse(&format!("{SAMPLE}{entry}\n")).unwrap_err();
            assert_eq!(
                error,
                ParseError {
                    line: 5,
                    damage: Damage::Entry
                },
                "{entry}"
            );
        }
        assert_eq!(parse("").unwrap_err().damage, Damage::NoHeader);
        assert_eq!(
            parse("# shimdoc baseline, format 3").unwrap_err().damage,
            Damage::Newer(3)
        );
    }
}
