//! The tree that every config becomes, and what can keep a file from becoming one. Pure.

/// How deep lists and maps may lie inside one another.
pub(super) const NESTING: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum SyntaxError {
    /// In the words of the YAML, TOML or JSON library.
    #[error("{0}")]
    Parser(String),
    #[error("it does not hold settings by name")]
    NotAMap,
    #[error("a bracket, string or comment is never closed")]
    Unclosed,
    #[error("it is nested more than {NESTING} levels deep, which is the limit")]
    TooDeep,
    #[error("its aliases repeat more than {0} values, which is the limit")]
    TooManyAliases(usize),
    #[error("its `INHERIT` leads in a circle")]
    InheritsItself,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Unset,
    Flag(bool),
    /// A string, or a number as it is written.
    Text(String),
    List(Vec<Value>),
    Map {
        entries: Vec<(String, Value)>,
        /// Whether it has more entries than can be seen, as with `...shared`.
        is_partial: bool,
    },
    /// An expression or a tagged value, with the literals that stand in it.
    Computed(Vec<Value>),
}

static UNSET: Value = Value::Unset;
static COMPUTED: Value = Value::Computed(Vec::new());

impl Value {
    pub(crate) fn map(entries: Vec<(String, Value)>) -> Self {
        Self::Map {
            entries,
            is_partial: false,
        }
    }

    /// Keys match in any letter case, as they do in Hugo.
    pub(crate) fn get(&self, key: &str) -> &Value {
        let mut entries = self.entries().iter().rev();
        match entries.find(|(name, _)| name.eq_ignore_ascii_case(key)) {
            Some((_, value)) => value,
            None if self.has_hidden_entries() => &COMPUTED,
            None => &UNSET,
        }
    }

    /// The value under keys that are joined by dots.
    pub(crate) fn at(&self, keys: &str) -> &Value {
        keys.split('.').fold(self, Self::get)
    }

    /// Whether the key is written out.
    pub(crate) fn has(&self, key: &str) -> bool {
        let mut entries = self.entries().iter();
        entries.any(|(name, _)| name.eq_ignore_ascii_case(key))
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The literal strings of a list, or the one string.
    pub(crate) fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            _ => self.items().iter().filter_map(Self::text).collect(),
        }
    }

    pub(crate) fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub(crate) fn entries(&self) -> &[(String, Value)] {
        match self {
            Self::Map { entries, .. } => entries,
            _ => &[],
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        *self == Self::Flag(true)
    }

    pub(crate) fn is_false(&self) -> bool {
        *self == Self::Flag(false)
    }

    pub(crate) fn is_set(&self) -> bool {
        *self != Self::Unset
    }

    pub(crate) fn is_computed(&self) -> bool {
        matches!(self, Self::Computed(_))
    }

    pub(crate) fn has_hidden_entries(&self) -> bool {
        matches!(
            self,
            Self::Computed(_)
                | Self::Map {
                    is_partial: true,
                    ..
                }
        )
    }

    /// This value and all inside it, in the order in which they start.
    pub(crate) fn descendants(&self) -> Vec<&Value> {
        let mut found = Vec::new();
        let mut waiting = vec![self];
        while let Some(value) = waiting.pop() {
            found.push(value);
            match value {
                Self::List(inner) | Self::Computed(inner) => waiting.extend(inner.iter().rev()),
                _ => waiting.extend(value.entries().iter().rev().map(|(_, inner)| inner)),
            }
        }
        found
    }

    /// Lays `top` over this value. Maps are merged, and anything else is replaced.
    pub(crate) fn overlay(&mut self, top: Value) {
        match (self, top) {
            (Self::Map { entries, .. }, Self::Map { entries: upper, .. }) => {
                for (key, value) in upper {
                    match entries
                        .iter_mut()
                        .find(|(name, _)| name.eq_ignore_ascii_case(&key))
                    {
                        Some((_, lower)) => lower.overlay(value),
                        None => entries.push((key, value)),
                    }
                }
            }
            (lower, top) => *lower = top,
        }
    }
}

impl From<serde_json::Value> for Value {
    fn from(value: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match value {
            Json::Null => Self::Unset,
            Json::Bool(flag) => Self::Flag(flag),
            Json::Number(number) => Self::Text(number.to_string()),
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(map) => Self::map(
                map.into_iter()
                    .map(|(key, value)| (key, value.into()))
                    .collect(),
            ),
        }
    }
}
