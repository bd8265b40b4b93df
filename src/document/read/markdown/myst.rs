//! MyST's directives, which are fences whose info string is `{name} argument`.

use crate::document::error::DocumentError;
use crate::document::frame::Body;
use crate::document::include::spelling;
use crate::document::model::{Block, Include, Item};
use crate::document::read::head::KEYWORD;
use crate::document::read::rst;
use crate::document::read::sphinx::{self, DirectiveContent};
use crate::syntax::invisible::text_as_seen;

pub(crate) struct Call<'a> {
    name: &'a str,
    argument: &'a str,
    pub content: DirectiveContent,
}

impl<'a> Call<'a> {
    pub(crate) fn parse(info: &'a str) -> Option<Self> {
        let (name, argument) = info.strip_prefix('{')?.split_once('}')?;
        let is_name = name.starts_with(char::is_alphabetic) && !name.contains([' ', '=', ',']);
        is_name.then(|| Self {
            name,
            argument: argument.trim(),
            content: DirectiveContent::of(name),
        })
    }

    /// The fault of `{shimdoc} VERB`, which Sphinx would not know either.
    pub(crate) fn near_miss(&self) -> Option<DocumentError> {
        let is_ours = self.name.eq_ignore_ascii_case(KEYWORD);
        is_ours.then(|| DocumentError::MystDirective(self.argument.to_owned()))
    }
}

/// What a fence stands for, if it is a directive whose content is not Markdown.
pub(crate) fn interpret(mut block: Block, errors: &mut Vec<(usize, DocumentError)>) -> Vec<Item> {
    let info = text_as_seen(block.info.as_deref().unwrap_or_default()).into_owned();
    let Some(call) = Call::parse(&info) else {
        return vec![Item::Block(block)];
    };
    match call.content {
        DirectiveContent::Code => {
            take_options(&mut block);
            block.info = Some(call.argument.to_owned());
            if !block.instructions.is_empty() {
                block.note_includes(spelling::in_markdown(&block.body.text));
            }
        }
        DirectiveContent::LiteralInclude => {
            let options = take_options(&mut block);
            let option = |name: &str| {
                let mut lines = options
                    .lines()
                    .map(|line| line.trim_start().trim_start_matches(':'));
                let value = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
                Some(unquoted(value.trim()))
            };
            let language = option("language").unwrap_or_default();
            block = Block {
                lead: block.lead,
                ..sphinx::literal_include(block.line, language, call.argument, option)
            };
        }
        DirectiveContent::ParsedLiteral => {
            take_options(&mut block);
            block.info = None;
            block.instructions.clear();
            block.unknown = block.unknown.or(sphinx::markup_in(&block.body.text));
        }
        DirectiveContent::Include => {
            return vec![Item::Include(Include {
                line: block.line,
                reason: sphinx::not_followed(call.name, call.argument),
            })];
        }
        DirectiveContent::Rst => return unread_rst(&block.body, errors),
        DirectiveContent::Highlight | DirectiveContent::Opaque | DirectiveContent::Markup => {}
    }
    vec![Item::Block(block)]
}

fn unquoted(value: &str) -> &str {
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or(inside('\'')).unwrap_or(value)
}

/// The blocks and includes of a piece of reStructuredText, none of which can be used.
fn unread_rst(body: &Body, errors: &mut Vec<(usize, DocumentError)>) -> Vec<Item> {
    let shift = body.first_line - 1;
    let mut items = Vec::new();
    let document = rst::read(&body.text);
    errors.extend(
        document
            .errors
            .into_iter()
            .map(|(line, error)| (line + shift, error)),
    );
    for item in document.items {
        match item {
            Item::Block(mut block) => {
                block.line += shift;
                block.body.first_line += shift;
                block.body.origins = None;
                block.unknown =
                    Some("it is inside `eval-rst`; write it as a MyST directive".to_owned());
                items.push(Item::Block(block));
            }
            Item::Include(mut include) => {
                include.line += shift;
                items.push(Item::Include(include));
            }
            Item::Directive(directive) => {
                let error = DocumentError::InEvalRst(directive.verb.name());
                errors.push((directive.line + shift, error));
            }
            _ => {}
        }
    }
    items
}

/// Cuts off the `:key: value` lines or the YAML block at the top, with the blank lines after them.
fn take_options(block: &mut Block) -> String {
    let lines: Vec<_> = block.body.text.split_inclusive('\n').collect();
    let is_rule = |line: &&str| line.starts_with("---");
    let mut count = if lines.first().is_some_and(is_rule) {
        lines[1..]
            .iter()
            .position(is_rule)
            .map_or(lines.len(), |index| index + 2)
    } else {
        lines
            .iter()
            .take_while(|line| line.trim_start().starts_with(':'))
            .count()
    };
    count += lines[count..]
        .iter()
        .take_while(|line| line.trim().is_empty())
        .count();
    let length: usize = lines[..count].iter().map(|line| line.len()).sum();
    block.body.first_line += count;
    block.body.text.drain(..length).collect()
}
