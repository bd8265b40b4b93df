//! What in a line of code is not its text: callouts, references to attributes, and their escapes.

use std::ops::Range;

use super::line::is_word;

/// The comment marks that may hide a callout from the code's own language.
const GUARDS: [&str; 4] = ["//", "#", "--", ";;"];

/// A `<1>`, `<.>` or `<!--1-->` at the end of a line, or before others that are.
struct Callout {
    /// With the backslash, if it has one.
    span: Range<usize>,
    is_escaped: bool,
}

/// In the order of the line.
fn callouts(line: &str) -> Vec<Callout> {
    let mut found = Vec::new();
    let mut end = line.len();
    while let Some((before, inner)) = line[..end]
        .strip_suffix('>')
        .and_then(|rest| rest.rsplit_once('<'))
    {
        let inner = inner.strip_prefix('!').unwrap_or(inner);
        let dashless = inner
            .strip_prefix("--")
            .and_then(|rest| rest.strip_suffix("--"));
        let number = dashless.unwrap_or(inner);
        if number != "." && (number.is_empty() || !number.bytes().all(|byte| byte.is_ascii_digit()))
        {
            break;
        }
        let is_escaped = before.ends_with('\\');
        let start = before.len() - usize::from(is_escaped);
        found.push(Callout {
            span: start..end,
            is_escaped,
        });
        end = start - usize::from(line[..start].ends_with(' '));
    }
    found.reverse();
    found
}

/// The callouts that were cut off a line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Callouts {
    /// With the spaces and the comment mark before them.
    pub written: String,
    /// Each after one space.
    pub bare: String,
}

/// The text of a line, and its callouts.
pub(crate) fn cut_callouts(line: &str) -> (String, Callouts) {
    let callouts = callouts(line);
    let Some(first) = callouts.first() else {
        return (line.to_owned(), Callouts::default());
    };
    let mut kept = &line[..first.span.start];
    if !first.is_escaped {
        let unspaced = kept.strip_suffix(' ').unwrap_or(kept);
        let unguarded = GUARDS.iter().find_map(|guard| unspaced.strip_suffix(guard));
        kept = unguarded.unwrap_or(kept).trim_end_matches([' ', '\t']);
    }
    let mut text = kept.to_owned();
    let mut cut = Callouts::default();
    let mut end = first.span.start;
    for Callout { span, is_escaped } in &callouts {
        if *is_escaped {
            text.push_str(&line[end..span.start]);
            text.push_str(&line[span.start + 1..span.end]);
        } else {
            cut.bare.push(' ');
            cut.bare.push_str(&line[span.clone()]);
        }
        end = span.end;
    }
    cut.written = if text.len() == kept.len() {
        line[kept.len()..].to_owned()
    } else {
        cut.bare.clone()
    };
    (text, cut)
}

pub(crate) fn escape_callouts(line: &str) -> String {
    let starts = callouts(line)
        .into_iter()
        .map(|callout| callout.span.start + usize::from(callout.is_escaped));
    with_backslashes(line, starts)
}

/// A `{name}`.
pub(crate) struct Reference<'a> {
    /// With the backslash before it, if it has one.
    pub span: Range<usize>,
    pub name: &'a str,
    pub is_escaped: bool,
}

pub(crate) fn references(line: &str) -> impl Iterator<Item = Reference<'_>> {
    line.match_indices('{').filter_map(|(brace, _)| {
        let rest = &line[brace + 1..];
        // These two change an attribute, so they count as names that are not known.
        let has_argument = ["set:", "counter:", "counter2:"]
            .iter()
            .any(|start| rest.starts_with(start));
        let after = rest.trim_start_matches(|character| {
            is_word(character) || character == '-' || has_argument && !"{}".contains(character)
        });
        let name = &rest[..rest.len() - after.len()];
        let closer = ["}", "\\}"]
            .into_iter()
            .find(|closer| after.starts_with(closer))?;
        let has_backslash = line[..brace].ends_with('\\');
        name.starts_with(is_word).then_some(Reference {
            span: brace - usize::from(has_backslash)..brace + 1 + name.len() + closer.len(),
            name,
            is_escaped: has_backslash || closer != "}",
        })
    })
}

pub(crate) fn escape_references(line: &str) -> String {
    let brace = |reference: Reference| {
        reference.span.start + usize::from(line[reference.span].starts_with('\\'))
    };
    with_backslashes(line, references(line).map(brace))
}

fn with_backslashes(line: &str, offsets: impl Iterator<Item = usize>) -> String {
    let mut escaped = String::new();
    let mut end = 0;
    for offset in offsets {
        escaped.push_str(&line[end..offset]);
        escaped.push('\\');
        end = offset;
    }
    escaped + &line[end..]
}
