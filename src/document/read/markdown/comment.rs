//! The directive in an HTML or MDX comment: `<!-- shimdoc VERB WORDS`, a body, and `-->`.

use super::nodes::NodeBuilder;
use crate::document::directive::{Directive, Verb};
use crate::document::error::DocumentError;
use crate::document::frame::{Body, FrameKind};
use crate::document::markup::{CommentMarks, Markup};
use crate::document::model::Item;
use crate::document::read::head::Head;
use crate::document::read::near_miss::{self, Mention};
use crate::syntax::invisible::{self, as_seen};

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
    pub markup: Markup,
}

impl Comment<'_> {
    pub(crate) fn read(&self, builder: &mut NodeBuilder) {
        match self.directive() {
            Ok(Some(directive)) => builder.place(Item::Directive(directive)),
            Ok(None) => {
                let near_miss = self.swallowed_directive();
                let near_miss =
                    near_miss.or_else(|| near_miss::in_comment(self.text.lines(), self.markup));
                let error = near_miss.map(|(index, error)| (self.line + index, error));
                builder.errors.extend(error);
            }
            Err(error) => builder.errors.push((self.line, error)),
        }
    }

    fn marks(&self) -> CommentMarks {
        if self.closer.ends_with('}') {
            CommentMarks::JSX
        } else {
            CommentMarks::HTML
        }
    }

    /// A comment that was left open ends with the next one, and so takes that in.
    fn swallowed_directive(&self) -> Option<(usize, DocumentError)> {
        let opener = self.marks().opener;
        self.text.match_indices(opener).find_map(|(start, _)| {
            let mention = Mention::at(visible(&self.text[start + opener.len()..]))?;
            let spelling = mention.spelling(self.markup);
            let index = self.text[..start].matches('\n').count();
            Some((index, DocumentError::InOtherComment { spelling }))
        })
    }

    fn directive(&self) -> Result<Option<Directive>, DocumentError> {
        let text = visible(self.text);
        let (first, body) = text.split_once('\n').unwrap_or((text, ""));
        let Some(head) = Head::parse(first)? else {
            return Ok(None);
        };
        self.check_end(first, body)?;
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
        // line, and what an update may give one.
        let mut prefix = String::new();
        let mut closing_length = 0;
        if !lines.is_empty() || head.verb == Verb::Changes {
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
    fn check_end(&self, first: &str, body: &str) -> Result<(), DocumentError> {
        let marks = self.marks();
        // A third dash would become part of the body.
        let has_long_closer = marks == CommentMarks::HTML && body.ends_with('-');
        if has_long_closer || !body.is_empty() && near_miss::ends_in_broken_closer(first) {
            return Err(DocumentError::MissingCloser(marks.closer.to_owned()));
        }
        if self.closer.is_empty() {
            return Err(DocumentError::UnclosedDirective(marks.closer));
        }
        if body.is_empty() {
            return Ok(());
        }
        let last_line = body.rsplit('\n').next().unwrap_or_default();
        let opens_comment = |line: &str| line.trim_start().starts_with(marks.opener);
        if last_line.contains(marks.opener) || body.lines().any(opens_comment) {
            return Err(DocumentError::HoldsComment(marks));
        }
        let is_blank = |next| matches!(as_seen(next), None | Some(' ' | '\t'));
        let after = self.after.trim_start_matches(is_blank);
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

/// `text` from its first character that can be seen.
fn visible(text: &str) -> &str {
    text.trim_start_matches(invisible::is_blank)
}
