//! The first line of a directive, `shimdoc VERB WORDS`, which is the same in every markup.

use super::near_miss::Mention;
use crate::diagnostic::suggestion::{did_you_mean, nearest};
use crate::document::directive::{Directive, Verb};
use crate::document::error::DocumentError;
use crate::document::frame::Body;
use crate::syntax::invisible::words_as_seen;

pub(super) const KEYWORD: &str = "shimdoc";

pub(crate) struct Head {
    pub verb: Verb,
    words: String,
}

impl Head {
    /// Reads the first line of a comment. An ordinary comment has no head, and a near miss is an
    /// error.
    pub(crate) fn parse(line: &str) -> Result<Option<Self>, DocumentError> {
        let line = words_as_seen(line);
        let (keyword, rest) = first_word(&line);
        let (name, words) = first_word(rest);
        let verb = Verb::named(name);
        if !keyword.eq_ignore_ascii_case(KEYWORD) {
            let is_misspelled = verb.is_some() && nearest(keyword, [KEYWORD]).is_some();
            // As in `shimdoc:skip`.
            let is_glued = Mention::at(keyword).is_some();
            if is_misspelled || is_glued {
                return Err(DocumentError::MisspelledDirective(keyword.to_owned()));
            }
            return Ok(None);
        }
        match verb {
            Some(verb) => Ok(Some(Self {
                verb,
                words: words.trim().to_owned(),
            })),
            None => Err(DocumentError::UnknownVerb {
                verb: name.to_owned(),
                hint: did_you_mean(name, Verb::names()),
            }),
        }
    }

    pub(crate) fn with_body(self, line: usize, mut body: Body) -> Directive {
        // Their bodies are more words.
        if matches!(self.verb, Verb::Set | Verb::Run) {
            body.text = body.text.split_inclusive('\n').map(words_as_seen).collect();
        }
        Directive {
            line,
            verb: self.verb,
            words: self.words,
            body,
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}
