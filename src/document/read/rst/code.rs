//! The directives of reStructuredText that stand for a block of code.

use super::lines::{self, RstLine};
use super::marks::{self, Explicit, Field};
use crate::document::frame::{Body, FrameKind};
use crate::document::model::Block;
use crate::document::read::sphinx::{self, DirectiveContent};

/// A directive, and the lines that are indented under it.
pub(crate) struct Call<'a> {
    pub line: usize,
    pub name: &'a str,
    pub argument: &'a str,
    pub lines: &'a [RstLine<'a>],
}

impl<'a> Call<'a> {
    /// The lines before the first blank one, which hold options and perhaps the argument.
    fn head(&self) -> &'a [RstLine<'a>] {
        lines::adjacent(self.lines, self.line, |_| true)
    }

    fn option(&self, name: &str) -> Option<&'a str> {
        let mut fields = self
            .head()
            .iter()
            .filter_map(|line| marks::field(line.text));
        fields
            .find(|field| field.name.eq_ignore_ascii_case(name))
            .map(|Field { value, .. }| value)
    }

    /// `default_language` is what `highlight` has set.
    pub(crate) fn code(&self, default_language: Option<&str>) -> Block {
        let mut argument = self.argument;
        let mut options = self.head();
        let content = &self.lines[options.len()..];
        if let [first, rest @ ..] = options
            && argument.is_empty()
            && !content.is_empty()
            && !first.text.contains([' ', ':', '$'])
        {
            argument = first.text;
            options = rest;
        }
        let mut words = argument.split_whitespace();
        let language = words.next().or(default_language);
        let margin = lines::least_indent(self.lines).unwrap_or(0);
        let is_option = |line: &RstLine| marks::field(line.text).is_some();
        let has_only_options = options.first().is_none_or(|first| {
            is_option(first)
                && options
                    .iter()
                    .all(|line| line.indent > first.indent || is_option(line))
        });
        let name = self.name;
        if !has_only_options || content.is_empty() && !options.is_empty() {
            return self.unknown(
                language,
                format!("`{name}` needs a blank line before its code"),
            );
        }
        if words.next().is_some() {
            return self.unknown(
                language,
                format!("`{name}` takes only a language on its line"),
            );
        }
        let spare = lines::least_indent(content).map_or(0, |indent| indent - margin);
        let dedent = match self.option("dedent") {
            Some(columns) => columns.parse().unwrap_or(spare).min(spare),
            None => 0,
        };
        let body = lines::body(content, self.line + 1, margin + dedent, FrameKind::Rst);
        Block::new(self.line, Some(info(language)), body)
    }

    pub(crate) fn literal_include(&self, default_language: Option<&str>) -> Block {
        let language = self.option("language").or(default_language);
        sphinx::literal_include(self.line, info(language), self.argument, |name| {
            self.option(name)
        })
    }

    pub(crate) fn parsed_literal(&self) -> Block {
        let mut block = Block::new(self.line, None, self.after_options());
        block.unknown = sphinx::markup_in(&block.body.text);
        block
    }

    fn unknown(&self, language: Option<&str>, reason: String) -> Block {
        Block::new(self.line, Some(info(language)), self.after_options()).doubted(reason)
    }

    fn after_options(&self) -> Body {
        let options = lines::adjacent(self.lines, self.line, |line| {
            marks::field(line.text).is_some()
        });
        let content = &self.lines[options.len()..];
        let margin = lines::least_indent(content).unwrap_or(0);
        lines::body(content, self.line + 1, margin, FrameKind::Rst)
    }
}

/// What follows the name, if `text` is a code directive.
pub(crate) fn language_of(text: &str) -> Option<&str> {
    let Explicit::Directive { name, argument } = marks::explicit(text)? else {
        return None;
    };
    (DirectiveContent::of(name) == DirectiveContent::Code).then_some(argument)
}

/// To Sphinx, `default` stands for no language in particular.
pub(crate) fn named_language(written: &str) -> Option<&str> {
    Some(written).filter(|name| !name.is_empty() && !name.eq_ignore_ascii_case("default"))
}

fn info(language: Option<&str>) -> &str {
    language.and_then(named_language).unwrap_or_default()
}
