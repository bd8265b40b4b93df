//! An HTML `<pre>` element as a block.

use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::dialect::Dialect;
use super::html::Html;
use crate::document::frame::{Body, Cut, FrameKind, LineTags, PreFrame};
use crate::document::include::spelling;
use crate::document::model::Block;
use crate::document::node::{Node, is_void_tag, last_paragraph};
use crate::syntax::prompt::looks_typed;

const CUT_SHORT: &str = "the `<pre>` does not end in the HTML that it starts in; start it at the \
                         beginning of a line after a blank one, and close it";
const HAS_CODE: &str = "the `<pre>` holds an expression or an include, so its text is not known";

/// One whose end has not come yet.
pub(super) struct Pre {
    line: usize,
    lead: String,
    /// The index of its node.
    node: usize,
    /// Where its opening tag ends in the HTML, and the line of that.
    content: (usize, usize),
}

/// The text of some HTML.
struct Decoded {
    text: String,
    /// For each of its lines, how many line breaks of the source come before it.
    breaks: Vec<usize>,
    tags: Vec<Tag>,
}

struct Tag {
    span: Range<usize>,
    /// How it changes the number of open elements. Nothing, for a comment.
    depth: Option<isize>,
}

impl Pre {
    /// `nodes` are those before its own, and `tag` is its place in the HTML.
    pub(super) fn open(html: &Html, nodes: &[Node], line: usize, tag: Range<usize>) -> Self {
        Self {
            line,
            lead: last_paragraph(nodes),
            node: nodes.len(),
            content: (
                tag.end,
                line + newlines(html.text.get(tag).unwrap_or_default()),
            ),
        }
    }

    /// `end` is the offset of its closing tag.
    pub(super) fn close(self, html: &Html, nodes: &[Node], end: usize) -> Block {
        let (start, line) = self.content;
        let content = without_code_tags(html.text, start..end.max(start));
        let line = line + newlines(html.text.get(start..content.start).unwrap_or_default());
        let is_jsx = html.dialect == Dialect::Mdx
            && (html.text.get(content.clone())).is_some_and(|written| written.contains('{'));
        let body = body(html, content, line);
        let has_include = !spelling::in_markdown(&body.text).is_ok_and(|all| all.is_empty());
        let mut block = Block::new(self.line, Some(language(&nodes[self.node..])), body);
        block.lead = self.lead;
        block.is_aside = true;
        block.unknown = (is_jsx || has_include).then(|| HAS_CODE.to_owned());
        block
    }

    /// Nothing, if it shows no sign of being meant to run. Tables are full of such.
    pub(super) fn cut_short(self, html: &Html, nodes: &[Node]) -> Option<Block> {
        let mut block = self.close(html, nodes, html.text.len());
        block.unknown = Some(CUT_SHORT.to_owned());
        (block.language().is_some() || block.body.text.lines().any(looks_typed)).then_some(block)
    }
}

fn newlines(text: &str) -> usize {
    text.matches('\n').count()
}

/// From the nodes of the element.
fn language(nodes: &[Node]) -> &str {
    let mut tags = nodes
        .iter()
        .filter(|node| !node.is_text() || !node.content.trim().is_empty());
    let (pre, code) = (tags.next(), tags.next().filter(|node| node.opens("code")));
    let values = |name| {
        pre.into_iter()
            .chain(code)
            .filter_map(move |node| node.attribute(name))
    };
    let classes = || {
        values("class")
            .chain(values("className"))
            .flat_map(str::split_whitespace)
    };
    let named = classes().find_map(|class| class.strip_prefix("language-"));
    // GitHub highlights by `lang`.
    named
        .or(classes().next())
        .or(values("lang").next())
        .unwrap_or_default()
}

fn without_code_tags(html: &str, mut content: Range<usize>) -> Range<usize> {
    let is_code = |name: &[u8]| name == b"code";
    let written = html.get(content.clone()).unwrap_or_default();
    let is_blank = |part: Option<&str>| part.is_some_and(|part| part.trim().is_empty());
    let start = content.start;
    let mut is_wrapped = false;
    for token in tokens(written) {
        match token {
            Token::StartTag(tag)
                if is_code(&tag.name) && is_blank(written.get(..tag.span.start)) =>
            {
                content.start = start + tag.span.end;
                is_wrapped = true;
            }
            Token::EndTag(tag)
                if is_wrapped && is_code(&tag.name) && is_blank(written.get(tag.span.end..)) =>
            {
                content.end = start + tag.span.start;
            }
            _ => {}
        }
    }
    content
}

fn tokens(html: &str) -> impl Iterator<Item = Token<usize>> {
    Tokenizer::new_with_emitter(html, DefaultEmitter::<usize>::new_with_span()).flatten()
}

fn decode(written: &str) -> Decoded {
    let mut decoded = Decoded {
        text: String::new(),
        breaks: vec![0],
        tags: Vec::new(),
    };
    let (mut passed, most) = (0, newlines(written));
    for token in tokens(written) {
        let (span, depth, is_break) = match token {
            Token::String(found) => {
                let text = String::from_utf8_lossy(&found.value);
                for _ in 0..newlines(&text) {
                    passed = most.min(passed + 1);
                    decoded.breaks.push(passed);
                }
                decoded.text.push_str(&text);
                continue;
            }
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                let is_leaf = tag.self_closing || is_void_tag(&name);
                (tag.span, Some(isize::from(!is_leaf)), name == "br")
            }
            Token::EndTag(tag) => (tag.span, Some(-1), false),
            Token::Comment(found) => (found.span, None, false),
            _ => continue,
        };
        let span = span.start..span.end;
        passed = most.min(passed + newlines(written.get(span.clone()).unwrap_or_default()));
        if is_break {
            decoded.text.push('\n');
            decoded.breaks.push(passed);
        }
        decoded.tags.push(Tag { span, depth });
    }
    decoded
}

/// `line` is the one that `content` starts in.
fn body(html: &Html, content: Range<usize>, line: usize) -> Body {
    let written = html.text.get(content.clone()).unwrap_or_default();
    let decoded = decode(written);
    let mut lines = Vec::from_iter(decoded.text.split('\n'));
    let last_line = line + lines.len() - 1;
    // The tags at either end may have a line to themselves.
    let skipped = usize::from(lines.len() > 1 && lines[0].trim().is_empty());
    let shares_end = lines.pop_if(|last| last.trim().is_empty()).is_none() || last_line == line;
    let text = lines[skipped..]
        .iter()
        .flat_map(|line| [line, "\n"])
        .collect();

    let rest_of_line = |offset: usize| {
        let rest = html.text.get(offset..).unwrap_or_default();
        &rest[..rest.find('\n').unwrap_or(rest.len())]
    };
    let is_line_for_line = decoded.breaks.iter().copied().eq(0..=newlines(written));
    if !is_line_for_line || shares_line_with_another(html.text, &content) {
        let lines = decoded.breaks[skipped..].iter().map(|breaks| line + breaks);
        return Body::fixed(text, line, lines);
    }
    let cut = |line, offset| Cut {
        line,
        bytes_after: rest_of_line(offset).len(),
    };
    let mut frame = PreFrame {
        start: (skipped == 0).then(|| cut(line, content.start)),
        end: shares_end.then(|| cut(last_line, content.end)),
        ..PreFrame::default()
    };
    let (mut start, mut tags) = (0, &decoded.tags[..]);
    for (number, text) in (line..).zip(written.split('\n')) {
        let span = start..start + text.len();
        let own;
        (own, tags) = tags.split_at(tags.partition_point(|tag| tag.span.start < span.end));
        start = span.end + 1;
        if !own.is_empty() {
            frame.tags.insert(number, line_tags(written, span, own));
        }
    }
    let kind = FrameKind::Pre(Box::new(frame));
    Body::new(text, line + skipped, html.prefix.to_owned(), kind)
}

/// Two edits cannot be made in one line.
fn shares_line_with_another(html: &str, content: &Range<usize>) -> bool {
    let bytes = html.as_bytes();
    let is_in_line = |window: &&[u8]| !window.contains(&b'\n');
    let mut before = bytes[..content.start]
        .windows(5)
        .rev()
        .take_while(is_in_line);
    let mut after = bytes[content.end..].windows(4).take_while(is_in_line);
    before.any(|window| window.eq_ignore_ascii_case(b"</pre"))
        || after.any(|window| window.eq_ignore_ascii_case(b"<pre"))
}

fn line_tags(written: &str, line: Range<usize>, tags: &[Tag]) -> LineTags {
    let (mut text, mut inner) = (line.clone(), tags);
    while let [first, rest @ ..] = inner
        && first.span.start == text.start
        && first.depth != Some(-1)
    {
        (text.start, inner) = (first.span.end, rest);
    }
    while let [rest @ .., last] = inner
        && last.span.end == text.end
    {
        (text.end, inner) = (last.span.start, rest);
    }
    let part = |span| Some(written.get::<Range<usize>>(span)?.to_owned());
    let depth = (tags.iter()).try_fold(0, |depth, tag| {
        Some(depth + tag.depth?).filter(|sum| *sum >= 0)
    });
    LineTags {
        around: (part(line.start..text.start).zip(part(text.end..line.end)))
            .filter(|_| inner.is_empty()),
        is_balanced: depth == Some(0),
    }
}
