//! `<!-- shimdoc VERB WORDS` + body + `-->`.

use std::sync::Arc;

use super::{Body, DocumentError, Frame, FrameKind};
use crate::suggestion::{did_you_mean, nearest};

const KEYWORD: &str = "shimdoc";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Set,
    Run,
    Skip,
    Output,
    File,
    CheckFile,
    Setup,
    Teardown,
    Mock,
    Unmock,
    Spy,
    Calls,
    Input,
}

const VERBS: [(&str, Verb); 13] = [
    ("set", Verb::Set),
    ("run", Verb::Run),
    ("skip", Verb::Skip),
    ("output", Verb::Output),
    ("file", Verb::File),
    ("check-file", Verb::CheckFile),
    ("setup", Verb::Setup),
    ("teardown", Verb::Teardown),
    ("mock", Verb::Mock),
    ("unmock", Verb::Unmock),
    ("spy", Verb::Spy),
    ("calls", Verb::Calls),
    ("input", Verb::Input),
];

impl Verb {
    pub fn name(self) -> &'static str {
        VERBS
            .iter()
            .find(|(_, verb)| *verb == self)
            .map_or("", |(name, _)| name)
    }
}

#[derive(Debug)]
pub struct Directive {
    pub line: usize,
    pub verb: Verb,
    /// The rest of the first line.
    pub words: String,
    pub body: Body,
}

/// The text between a comment's marks, and where it stands.
pub struct Comment<'a> {
    pub text: &'a str,
    pub is_closed: bool,
    /// What follows the closing mark.
    pub after: &'a str,
    pub line: usize,
    /// The spaces before the comment, which its body's lines have too.
    pub indent: usize,
    pub prefix: String,
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(|it: char| it.is_whitespace() && it != '\n');
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

/// The directive in a comment, if it is one.
pub fn parse(comment: Comment) -> Result<Option<Directive>, DocumentError> {
    let text = comment.text.trim_start();
    let (keyword, rest) = first_word(text);
    let (name, rest) = first_word(rest);
    let verb = VERBS
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, verb)| *verb);
    if !keyword.eq_ignore_ascii_case(KEYWORD) {
        let glued = keyword.strip_prefix(KEYWORD).and_then(|rest| rest.get(1..));
        let is_slip = verb.is_some() && nearest(keyword, [KEYWORD]).is_some()
            || VERBS.iter().any(|it| Some(it.0) == glued);
        return if is_slip {
            Err(DocumentError::MisspelledDirective(keyword.to_owned()))
        } else {
            Ok(None)
        };
    }
    let unknown = || DocumentError::UnknownVerb {
        verb: name.to_owned(),
        hint: did_you_mean(name, VERBS.map(|it| it.0)),
    };
    let verb = verb.ok_or_else(unknown)?;
    if !comment.is_closed {
        return Err(DocumentError::UnclosedDirective);
    }
    let line = comment.line
        + comment.text[..comment.text.len() - text.len()]
            .matches('\n')
            .count();
    let (words, body) = rest.split_once('\n').unwrap_or((rest, ""));
    // Comments do not nest, and what stands after the first `-->` would be dropped unseen.
    let last_line = body.rsplit('\n').next().unwrap_or_default();
    if last_line.contains("<!--")
        || body
            .lines()
            .any(|line| line.trim_start().starts_with("<!--"))
    {
        return Err(DocumentError::HoldsComment);
    }
    let rest_of_line = || comment.after.lines().next().unwrap_or_default();
    if !body.is_empty()
        && rest_of_line()
            .trim_start()
            .starts_with(|first| first != '<')
    {
        return Err(DocumentError::EndsEarly);
    }
    let unindented = body.trim_end_matches([' ', '\t']).lines().map(|line| {
        let spaces = line
            .bytes()
            .take(comment.indent)
            .take_while(|byte| *byte == b' ')
            .count();
        line[spaces..].to_owned() + "\n"
    });
    let frame = Arc::new(Frame {
        prefix: comment.prefix,
        kind: FrameKind::Comment,
    });
    let body = Body {
        text: unindented.collect(),
        first_line: line + 1,
        frame,
    };
    Ok(Some(Directive {
        line,
        verb,
        words: words.trim().to_owned(),
        body,
    }))
}
