//! The directive in an HTML or MDX comment: `<!-- shimdoc VERB WORDS`, a body, and `-->`.

use super::nodes::NodeBuilder;
use crate::document::directive::Directive;
use crate::document::error::DocumentError;
use crate::document::frame::{Body, FrameKind};
use crate::document::model::Item;
use crate::document::read::head::Head;

pub(crate) struct Comment<'a> {
    /// What stands between the marks.
    pub text: &'a str,
    /// The closing mark, which is empty if there is none.
    pub closer: &'a str,
    /// What follows that.
    pub after: &'a str,
    pub line: usize,
    /// What the lines of `text` still start with, and is no part of the body.
    pub margin: &'a str,
    /// What stands before that in the source.
    pub outer_prefix: &'a str,
}

impl Comment<'_> {
    pub(crate) fn read(&self, builder: &mut NodeBuilder) {
        match self.directive() {
            Ok(Some(directive)) => builder.place(Item::Directive(directive)),
            Ok(None) => {}
            Err(error) => builder.errors.push((self.line, error)),
        }
    }

    fn directive(&self) -> Result<Option<Directive>, DocumentError> {
        let text = self.text.trim_start();
        let (first, body) = text.split_once('\n').unwrap_or((text, ""));
        let Some(head) = Head::parse(first)? else {
            return Ok(None);
        };
        self.check_end(body)?;
        let skipped = &self.text[..self.text.len() - text.len()];
        let line = self.line + skipped.matches('\n').count();
        let mut lines = String::new();
        for written in body.trim_end_matches([' ', '\t']).lines() {
            lines.push_str(self.without_margin(written));
            lines.push('\n');
        }
        // In a quote, the marks before the closer are no line of the body.
        let last = body.rsplit('\n').next().unwrap_or_default();
        if !last.trim().is_empty() && self.without_margin(last).trim().is_empty() {
            lines.pop();
        }
        // Many comments of one line may share it, so only a body pays for looking at all of the
        // line.
        let mut prefix = String::new();
        let mut closing_length = 0;
        if !lines.is_empty() {
            prefix = [self.outer_prefix, self.margin].concat();
            closing_length = self.closer.len() + self.after.lines().next().map_or(0, str::len);
        }
        let kind = FrameKind::Comment {
            closing_line: line + text.matches('\n').count(),
            closing_length,
        };
        let body = Body::new(lines, line + 1, prefix, kind);
        Ok(Some(head.with_body(line, body)))
    }

    /// Comments do not nest, and what stands after the first closing mark would be dropped unseen.
    fn check_end(&self, body: &str) -> Result<(), DocumentError> {
        if self.closer.is_empty() {
            return Err(DocumentError::UnclosedDirective);
        }
        if body.is_empty() {
            return Ok(());
        }
        let last_line = body.rsplit('\n').next().unwrap_or_default();
        let opens_comment = |line: &str| line.trim_start().starts_with("<!--");
        if last_line.contains("<!--") || body.lines().any(opens_comment) {
            return Err(DocumentError::HoldsComment);
        }
        let after = self.after.trim_start_matches([' ', '\t']);
        if after.starts_with(|next| !matches!(next, '<' | '\r' | '\n')) && !after.starts_with("{/*")
        {
            return Err(DocumentError::EndsEarly);
        }
        Ok(())
    }

    fn without_margin<'b>(&self, line: &'b str) -> &'b str {
        let pairs = line.bytes().zip(self.margin.bytes());
        &line[pairs
            .take_while(|(written, margin)| written == margin)
            .count()..]
    }
}

/// Whether `text`, which follows a comment's opening mark, starts like a directive.
pub(crate) fn starts_directive(text: &str) -> bool {
    let text = text.trim_start();
    let start = &text[..text.floor_char_boundary(40)];
    matches!(
        Head::parse(start.lines().next().unwrap_or_default()),
        Ok(Some(_))
    )
}
