//! Comments, which may be directives: `// shimdoc VERB WORDS`, or that line at the top of a `////`
//! block.

use super::code::written_text;
use super::lines::AsciiDocLine;
use super::scope::Scope;
use crate::document::error::DocumentError;
use crate::document::frame::{AsciiDocFrame, Body, FrameKind};
use crate::document::markup::Markup;
use crate::document::model::{Document, Item};
use crate::document::read::head::Head;
use crate::document::read::near_miss;

/// What follows the `//` of a comment of one line.
pub(crate) fn text_of(line: &str) -> Option<&str> {
    line.strip_prefix("//")
        .filter(|text| !text.starts_with('/'))
}

pub(crate) fn read_block(
    content: &[AsciiDocLine],
    missing_closer: Option<&str>,
    scope: &Scope,
    document: &mut Document,
) {
    let blanks = content
        .iter()
        .take_while(|line| line.text.is_empty())
        .count();
    let Some((first, body)) = content[blanks..].split_first() else {
        return;
    };
    match missing_closer {
        Some(closer) if matches!(Head::parse(&first.text), Ok(Some(_))) => {
            document.errors.push((
                first.number,
                DocumentError::MissingCloser(closer.to_owned()),
            ));
        }
        _ => read(first.number, &first.text, body, scope, document),
    }
}

pub(crate) fn read(
    number: usize,
    first_line: &str,
    body: &[AsciiDocLine],
    scope: &Scope,
    document: &mut Document,
) {
    let head = Head::parse(first_line);
    if let Some(doubt) = &scope.doubt {
        if doubt.may_be_shown && !matches!(head, Ok(None)) {
            let error = DocumentError::InUnknownPart(doubt.reason.clone());
            document.errors.push((number, error));
        }
        return;
    }
    match head {
        Ok(Some(head)) => {
            let frame = AsciiDocFrame {
                is_comment: true,
                ..scope.frame()
            };
            let kind = FrameKind::AsciiDoc(Box::new(frame));
            let body = Body::new(written_text(body, 0), number + 1, String::new(), kind);
            document
                .items
                .push(Item::Directive(head.with_body(number, body)));
        }
        Ok(None) => {
            let lines = std::iter::once(first_line).chain(body.iter().map(|line| &*line.text));
            let near_miss = near_miss::in_comment(lines, Markup::AsciiDoc);
            document
                .errors
                .extend(near_miss.map(|(index, error)| (number + index, error)));
        }
        Err(error) => document.errors.push((number, error)),
    }
}

/// Looks for a directive in the lines under `[comment]`, which cannot hold one.
pub(crate) fn search(lines: &[AsciiDocLine], document: &mut Document) {
    let near_miss = near_miss::in_comment(lines.iter().map(|line| &*line.text), Markup::AsciiDoc);
    document
        .errors
        .extend(near_miss.map(|(index, error)| (lines[index].number, error)));
}
