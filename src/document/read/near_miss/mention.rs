//! The words `shimdoc VERB`, read as freely as a person would read them.

use crate::diagnostic::suggestion::nearest;
use crate::document::directive::Verb;
use crate::document::markup::Markup;
use crate::document::read::head::KEYWORD;
use crate::syntax::invisible::as_seen;

/// How much of a line is looked at on each side of the keyword, which keeps time linear.
pub(super) const REACH: usize = 400;

pub(crate) struct Mention {
    verb: Verb,
    is_misspelled: bool,
    /// Whether words follow the verb.
    has_more: bool,
    /// What follows the verb on its line.
    pub(super) rest: String,
}

impl Mention {
    /// The one that `text` starts with.
    pub(crate) fn at(text: &str) -> Option<Self> {
        let mut seen = text.chars().take(REACH).filter_map(as_seen);
        let mut is_next = |letter| {
            seen.next()
                .is_some_and(|own| own.eq_ignore_ascii_case(&letter))
        };
        if !KEYWORD.chars().all(&mut is_next) {
            return None;
        }
        let line: String = seen.take_while(|character| *character != '\n').collect();
        let (joint, words) = line.split_at(line.find(char::is_alphanumeric)?);
        if joint.len() > 1 && joint.contains(|mark| !" \t:=-_".contains(mark)) {
            return None;
        }
        let is_name = |character: char| character.is_alphanumeric() || "-_.".contains(character);
        let name = words.split(|character| !is_name(character)).next()?;
        let name = name.trim_end_matches(['-', '.']);
        let rest = &words[name.len()..];
        // "shimdoc runs this page" is prose, while `{% endcomment %}` is no more than a closer.
        let has_more = has_words(rest.split('{').next()?);
        let slip = || nearest(name, Verb::names()).filter(|_| !has_more);
        let exact = Verb::named(name);
        Some(Self {
            verb: exact.or_else(|| Verb::named(slip()?))?,
            is_misspelled: exact.is_none(),
            has_more,
            rest: rest.to_owned(),
        })
    }

    /// Whether it is surely no sentence that happens to start a line so.
    pub(super) fn is_no_prose(&self, is_last_line: bool) -> bool {
        let heads_body = self.rest.trim().is_empty() && !is_last_line;
        !self.is_misspelled && (self.verb == Verb::Skip || self.rest.contains('=') || heads_body)
    }

    /// How the markup has it, with dots for any further words.
    pub(crate) fn spelling(&self, markup: Markup) -> String {
        let dots = if self.has_more { " ..." } else { "" };
        let words = format!("{}{dots}", self.verb.name());
        markup.directive(&words, "").unwrap_or_default()
    }
}

pub(super) fn has_words(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}
