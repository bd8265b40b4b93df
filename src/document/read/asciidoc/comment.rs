//! Comments, which may be directives: `// shimdoc VERB WORDS`, or that line at the top of a `////`
//! block.

use super::code::written_text;
use super::lines::Line;
use super::scope::Scope;
use crate::document::error::DocumentError;
use crate::document::frame::{AsciiDocFrame, Body, FrameKind};
use crate::document::model::{Document, Item};
use crate::document::read::head::Head;

/// What follows the `//` of a comment of one line.
pub(crate) fn text_of(line: &str) -> Option<&str> {
    line.strip_prefix("//")
        .filter(|text| !text.starts_with('/'))
}

pub(crate) fn read_block(
    content: &[Line],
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
    body: &[Line],
    scope: &Scope,
    document: &mut Document,
) {
    if scope.doubt.is_some() {
        return;
    }
    match Head::parse(first_line) {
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
        Ok(None) => {}
        Err(error) => document.errors.push((number, error)),
    }
}
