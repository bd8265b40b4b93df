//! The first line of a directive, `shimdoc VERB WORDS`, which is the same in every markup.

use crate::diagnostic::suggestion::{did_you_mean, nearest};
use crate::document::directive::{Directive, Verb};
use crate::document::error::DocumentError;
use crate::document::frame::Body;

const KEYWORD: &str = "shimdoc";

pub(crate) struct Head<'a> {
    verb: Verb,
    words: &'a str,
}

impl<'a> Head<'a> {
    /// Reads the first line of a comment. An ordinary comment has no head, and a near miss is an
    /// error.
    pub(crate) fn parse(line: &'a str) -> Result<Option<Self>, DocumentError> {
        let (keyword, rest) = first_word(line);
        let (name, words) = first_word(rest);
        let verb = Verb::named(name);
        if !keyword.eq_ignore_ascii_case(KEYWORD) {
            let is_misspelled = verb.is_some() && nearest(keyword, [KEYWORD]).is_some();
            if is_misspelled || is_glued_to_verb(keyword) {
                return Err(DocumentError::MisspelledDirective(keyword.to_owned()));
            }
            return Ok(None);
        }
        match verb {
            Some(verb) => Ok(Some(Self {
                verb,
                words: words.trim(),
            })),
            None => Err(DocumentError::UnknownVerb {
                verb: name.to_owned(),
                hint: did_you_mean(name, Verb::names()),
            }),
        }
    }

    pub(crate) fn with_body(self, line: usize, body: Body) -> Directive {
        Directive {
            line,
            verb: self.verb,
            words: self.words.to_owned(),
            body,
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

/// As in `shimdoc:skip`.
fn is_glued_to_verb(word: &str) -> bool {
    let after_joint = word.strip_prefix(KEYWORD).and_then(|rest| rest.get(1..));
    Verb::names().any(|name| Some(name) == after_joint)
}
