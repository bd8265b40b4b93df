//! The baseline's stored format: a line with the version, and then one line for each known failure.
//!
//! ```text
//! # shimdoc baseline, format 1
//! "docs/guide.md" command "git status" 2 mismatch,status
//! ```
//!
//! Texts are JSON strings, so that any command fits on a line.

use std::collections::{BTreeMap, BTreeSet};

const HEADER: &str = "# shimdoc baseline, format ";
const FORMAT: u32 = 1;

/// A step of a document, in terms that outlast edits around it. Entries sort by these fields.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct StepKey {
    pub(super) kind: String,
    pub(super) label: String,
    /// Which of the document's steps with this kind and label it is, from 1.
    pub(super) occurrence: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Entry {
    /// The kinds of failure that are known.
    pub(super) failures: BTreeSet<String>,
    /// Its line in the file that was read.
    pub(super) line: usize,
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
        "this entry is damaged: expected one such as `\"README.md\" command \"ls\" 1 mismatch`; mend or delete the line"
    )]
    Entry,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct ParseError {
    pub(super) line: usize,
    pub(super) damage: Damage,
}

pub(super) fn parse(text: &str) -> Result<Entries, ParseError> {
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
        Some(Ok(FORMAT)) => Ok(()),
        Some(Ok(format)) if format > FORMAT => Err(Damage::Newer(format)),
        _ => Err(Damage::NoHeader),
    }
}

/// Nothing, if `text` is no entry.
fn add_entry(entries: &mut Entries, text: &str, line: usize) -> Option<()> {
    let (document, rest) = leading_string(text)?;
    let (kind, rest) = rest.trim_start().split_once(char::is_whitespace)?;
    let (label, rest) = leading_string(rest)?;
    let [occurrence, failures] = rest.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let occurrence = occurrence.parse().ok().filter(|number| *number > 0)?;
    let failures: Vec<_> = failures.split(',').map(str::to_owned).collect();
    if !failures
        .iter()
        .all(|failure| crate::run::Failure::KINDS.contains(&failure.as_str()))
    {
        return None;
    }
    let kind = kind.to_owned();
    let key = StepKey {
        kind,
        label,
        occurrence,
    };
    let empty = Entry {
        failures: BTreeSet::new(),
        line,
    };
    // A merge of two branches can leave a step on two lines.
    let entry = entries
        .entry(document)
        .or_default()
        .entry(key)
        .or_insert(empty);
    entry.failures.extend(failures);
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
                "{document} {} {label} {} {}\n",
                key.kind,
                key.occurrence,
                failures.join(",")
            );
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"# shimdoc baseline, format 1
"a b.md" command "cat <<E\n\"é\"\nE" 2 mismatch,status
"a b.md" link "gone.md" 1 other
"docs/c.md" script "make" 1 violation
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
            "<<<<<<< HEAD",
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
            parse("# shimdoc baseline, format 2").unwrap_err().damage,
            Damage::Newer(2)
        );
    }
}
