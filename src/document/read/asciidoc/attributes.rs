//! The document's attributes, as its own `:name: value` entries have set them so far.

use std::collections::HashMap;

use crate::diagnostic::limits::DOCUMENT_BYTES;
use crate::document::asciidoc::line::{Condition, is_word};
use crate::document::asciidoc::spelling::references;
use crate::document::frame::Expansion;

/// A value, or why it cannot be known.
type Value = Result<String, String>;

#[derive(Default)]
pub(crate) struct Attributes {
    /// By their names in lower case.
    values: HashMap<String, Value>,
    /// How many bytes references have added. Entries that double each other would fill any memory.
    expanded: u64,
}

pub(crate) struct AttributeEntry<'a> {
    name: &'a str,
    pub value: &'a str,
}

impl<'a> AttributeEntry<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let (name, rest) = line.strip_prefix(':')?.split_once(':')?;
        let is_name = name.strip_prefix('!').unwrap_or(name).starts_with(is_word);
        let is_apart = rest.is_empty() || rest.starts_with([' ', '\t']);
        (is_name && is_apart).then_some(Self {
            name,
            value: rest.trim_start(),
        })
    }

    fn key(&self) -> String {
        let mut key = self.name.to_lowercase();
        key.retain(|character| is_word(character) || character == '-');
        key
    }
}

/// A text with its references replaced.
pub(crate) struct Expanded {
    pub text: String,
    pub expansions: Vec<Expansion>,
}

impl Attributes {
    /// `value` is the entry's, with any further lines that it has.
    pub(crate) fn set(&mut self, entry: &AttributeEntry, value: &str) {
        if entry.name.starts_with('!') || entry.name.ends_with('!') {
            self.values.remove(&entry.key());
            return;
        }
        let passed = value
            .strip_prefix("pass:")
            .and_then(|rest| rest.strip_suffix(']')?.split_once('['));
        let value = match passed {
            Some(("", text)) => Ok(text.to_owned()),
            Some(_) => Err(format!(
                "the attribute `{}` has substitutions of its own",
                entry.name
            )),
            None if value.contains('\n') => {
                Err(format!("the attribute `{}` has several lines", entry.name))
            }
            None => self.expand(value).map(|expanded| expanded.text),
        };
        self.values.insert(entry.key(), value);
    }

    /// For an entry that may or may not count.
    pub(crate) fn set_unknown(&mut self, entry: &AttributeEntry) {
        let reason = format!("the attribute `{}` is set under `ifeval`", entry.name);
        self.values.insert(entry.key(), Err(reason));
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name)?.as_deref().ok()
    }

    /// Whether the condition is true, if that can be known.
    pub(crate) fn judge(&self, condition: Condition) -> Option<bool> {
        let is_set = |name: &str| self.values.contains_key(&name.to_lowercase());
        let are_set = |names: &str| {
            if names.contains(',') {
                names.split(',').any(is_set)
            } else {
                names.split('+').all(is_set)
            }
        };
        match condition {
            Condition::IsSet(names) => Some(are_set(names)),
            Condition::IsUnset(names) => Some(!are_set(names)),
            Condition::Expression => None,
        }
    }

    pub(crate) fn is_past_limit(&self) -> bool {
        self.expanded > DOCUMENT_BYTES
    }

    /// Fails with the reason why the result cannot be known.
    pub(crate) fn expand(&mut self, written: &str) -> Result<Expanded, String> {
        let mut text = String::new();
        let mut expansions = Vec::new();
        let mut end = 0;
        for reference in references(written) {
            let name = reference.name;
            text.push_str(written.get(end..reference.span.start).unwrap_or_default());
            end = reference.span.end;
            if reference.is_escaped {
                text.push_str(&format!("{{{name}}}"));
                continue;
            }
            let value = match self.values.get(&name.to_lowercase()) {
                Some(Ok(value)) => value,
                Some(Err(reason)) => return Err(reason.clone()),
                None => return Err(format!("the file does not set the attribute `{name}`")),
            };
            self.expanded += value.len() as u64;
            if self.is_past_limit() {
                return Err("its attributes are too long".to_owned());
            }
            text.push_str(value);
            expansions.push(Expansion {
                reference: written[reference.span].to_owned(),
                value: value.clone(),
            });
        }
        text.push_str(&written[end..]);
        Ok(Expanded { text, expansions })
    }
}
