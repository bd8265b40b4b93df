//! Output as expected lines that read back as that output, and as nothing else.

use super::align::{Alignment, Edit};
use super::screen::Line;
use super::{Expected, Rewrite, Rules, Verdict, output_lines, pattern};
use crate::syntax::words::ELLIPSIS;
use crate::syntax::{escape, session};

/// What the new lines must look out for.
#[derive(Debug, Default)]
pub struct Destination {
    /// Paths that will be different next time.
    pub temporary_paths: Vec<String>,
    /// Whether the lines stand in a comment, which they must not end.
    pub in_comment: bool,
}

const COMMENT_MARKS: [&str; 5] = ["<!--", "-->", "--!>", "*/", "?>"];

pub fn rewrite(expected: &Expected, output: &[u8], destination: &Destination) -> Rewrite {
    let rules = expected.rules;
    let alignment = Alignment::new(expected, output);
    let written = |line: &Line| write_line(*line, rules, destination);
    let mut lines = Vec::new();
    for edit in &alignment.edits {
        match edit {
            Edit::Keep(kept) => lines.push(alignment.patterns[*kept].written.to_owned()),
            Edit::Remove(_) => {}
            Edit::Add(added) => lines.extend(alignment.lines[added.clone()].iter().map(written)),
        }
    }
    protect_end(&mut lines);
    let commentary: String = expected
        .commentary
        .split_inclusive('\n')
        .skip(alignment.commentary_used)
        .collect();
    let text = lines.join("\n") + "\n";
    if lines.is_empty()
        || (Expected {
            text: &text,
            commentary: &commentary,
            rules,
        })
        .check(output)
            == Verdict::Mismatch
    {
        lines = output_lines(output, rules).iter().map(written).collect();
        protect_end(&mut lines);
    }
    Rewrite {
        lines,
        commentary_used: alignment.commentary_used,
    }
}

/// The last line must not read as a status, as commentary or as nothing.
fn protect_end(lines: &mut [String]) {
    match lines.last_mut() {
        Some(last) if last.trim().is_empty() => {
            *last = escape::hex(last.as_bytes()) + escape::SUFFIX
        }
        Some(last) if last.starts_with('#') || session::status_of(last).is_some() => {
            last.insert(0, '\\')
        }
        _ => {}
    }
}

fn write_line(line: Line, rules: &Rules, destination: &Destination) -> String {
    let bytes = if rules.raw {
        line.0.into()
    } else {
        line.shown()
    };
    let breaks_comment =
        |text: &str| destination.in_comment && COMMENT_MARKS.iter().any(|mark| text.contains(mark));
    let is_safe = |text: &&str| {
        !pattern::has_suffix(text) && !text.ends_with(char::is_whitespace) && !breaks_comment(text)
    };
    let Some(text) = escape::printable(&bytes).filter(is_safe) else {
        let mut escaped = escape::encode(&bytes);
        if destination.in_comment {
            escaped = escaped
                .replace('>', "\\x3e")
                .replace("*/", "*\\x2f")
                .replace("<!--", "\\x3c!--");
        }
        return protected(escaped + escape::SUFFIX, rules);
    };
    let masked = destination
        .temporary_paths
        .iter()
        .fold(text.to_owned(), |text, path| text.replace(path, ELLIPSIS));
    match masked.as_str() {
        // Dots alone would stand for any number of lines.
        _ if masked != text && masked.trim() == ELLIPSIS => masked.replace(ELLIPSIS, "/..."),
        _ if masked != text
            && masked.starts_with(ELLIPSIS)
            && rules.prompts.strip(&masked).is_none() =>
        {
            masked
        }
        _ if masked == text
            && rules
                .ellipses()
                .any(|dots| text.trim() == dots && text != dots) =>
        {
            escape::encode(text.as_bytes()) + escape::SUFFIX
        }
        _ => protected(masked, rules),
    }
}

fn protected(line: String, rules: &Rules) -> String {
    // A `#` is commentary only at the end, which `protect_end` looks after.
    let is_comment = line.starts_with('#') && rules.prompts.strip(&line).is_none();
    if pattern::is_protectable(&line, rules) && !is_comment {
        format!("\\{line}")
    } else {
        line
    }
}
