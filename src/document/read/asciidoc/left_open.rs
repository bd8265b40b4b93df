//! Notices a block whose closing delimiter is missing, so that it hides the blocks after it.

use std::ops::Range;

use super::comment;
use super::lines::Lines;
use super::metadata::announces_code;
use super::prose::is_block_title;
use super::scope::Scope;
use crate::document::asciidoc::line::{BlockKind, Delimiter};
use crate::document::read::head::Head;
use crate::syntax::prompt::looks_typed;

pub(crate) fn reason(line: usize) -> String {
    format!("the block at line {line} seems to be left open; close it")
}

/// The indexes of the lines that hold blocks or directives, if the block that opens at `start` was
/// left open. They reach to the end of the block whose opener closed it.
pub(crate) fn swallowed(
    lines: &Lines,
    start: usize,
    delimiter: Delimiter,
    scope: &Scope,
) -> Option<Range<usize>> {
    use BlockKind::{Backticks, Comment, Listing, Literal, Passthrough};
    let hides = matches!(
        delimiter.kind,
        Listing | Literal | Backticks | Comment | Passthrough
    );
    if !hides || scope.doubt.is_some() {
        return None;
    }
    let text = |index: usize| {
        lines.all[..scope.end]
            .get(index)
            .map_or("", |line| &line.text)
    };
    let names_language = |index| {
        let info = text(index).strip_prefix("```").unwrap_or_default();
        !info.is_empty() && !info.contains('`')
    };
    let mut end = lines.end_of(start, scope.end);
    if end < scope.end {
        let above = (start..end).rfind(|index| !is_block_title(text(*index)))?;
        let is_set_apart = text(above).is_empty() && !text(end + 1).is_empty();
        // A comment may well end in a block that was switched off, and have text under it.
        let ends_at_opener =
            announces_code(text(above)) || is_set_apart && delimiter.kind != Comment;
        if delimiter.kind == Backticks && (start + 1..end).any(names_language) {
            end += 1;
        } else if ends_at_opener && lines.end_of(end, scope.end) < scope.end {
            end = lines.end_of(end, scope.end) + 1;
        } else {
            return None;
        }
    }
    let starts_more = |index: &usize| {
        let line = text(*index);
        let is_directive = |comment| matches!(Head::parse(comment), Ok(Some(_)));
        announces_code(line)
            || Delimiter::opening(line).is_some()
                && (names_language(*index) || looks_typed(text(index + 1)))
            || comment::text_of(line).is_some_and(is_directive)
    };
    Some((start + 1..=lines.end_of(start, scope.end)).find(starts_more)?..end)
}
