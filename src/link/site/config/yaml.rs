//! YAML to a `Value`.
//!
//! It is built from the parser's events, because the library's own tree drops the tags that mark
//! a value as computed, such as `!ENV` and `!!python/name:`.

use std::collections::HashMap;
use std::str::Chars;

use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::TScalarStyle;

use super::value::{NESTING, SyntaxError, Value};

/// Aliases of aliases grow exponentially.
const REPEATED_VALUES: usize = 100_000;

pub(super) fn parse(text: &str) -> Result<Value, SyntaxError> {
    let mut reader = YamlReader {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        repeated: 0,
    };
    Ok(reader.value(0)?.unwrap_or_default())
}

struct YamlReader<'a> {
    parser: Parser<Chars<'a>>,
    anchors: HashMap<usize, Value>,
    repeated: usize,
}

impl YamlReader<'_> {
    /// The next value, or nothing at the end of a list, a map or the text.
    fn value(&mut self, depth: usize) -> Result<Option<Value>, SyntaxError> {
        if depth > NESTING {
            return Err(SyntaxError::TooDeep);
        }
        let (event, _) = self
            .parser
            .next_token()
            .map_err(|error| SyntaxError::Parser(error.to_string()))?;
        let value = match event {
            Event::StreamStart | Event::DocumentStart => return self.value(depth),
            Event::Alias(anchor) => self.repeat(anchor)?,
            Event::Scalar(text, style, anchor, tag) => {
                self.finish(scalar(text, style), anchor, tag)
            }
            Event::SequenceStart(anchor, tag) => {
                let mut items = Vec::new();
                while let Some(item) = self.value(depth + 1)? {
                    items.push(item);
                }
                self.finish(Value::List(items), anchor, tag)
            }
            Event::MappingStart(anchor, tag) => {
                let map = self.map(depth + 1)?;
                self.finish(map, anchor, tag)
            }
            _ => return Ok(None),
        };
        Ok(Some(value))
    }

    fn map(&mut self, depth: usize) -> Result<Value, SyntaxError> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        while let Some(key) = self.value(depth)? {
            let value = self.value(depth)?.unwrap_or_default();
            match key.text().unwrap_or_default() {
                "<<" => {
                    for map in value.items().iter().rev().chain([&value]) {
                        merged.extend_from_slice(map.entries());
                    }
                }
                key => entries.push((key.to_owned(), value)),
            }
        }
        // Of two entries with one key, the later counts.
        merged.append(&mut entries);
        Ok(Value::map(merged))
    }

    fn finish(&mut self, mut value: Value, anchor: usize, tag: Option<Tag>) -> Value {
        const STANDARD_TAGS: [&str; 6] = ["str", "int", "float", "bool", "seq", "map"];
        if tag.is_some_and(|tag| !STANDARD_TAGS.contains(&tag.suffix.as_str())) {
            value = Value::Computed(vec![value]);
        }
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        value
    }

    fn repeat(&mut self, anchor: usize) -> Result<Value, SyntaxError> {
        let value = self.anchors.get(&anchor).cloned().unwrap_or_default();
        self.repeated += value.descendants().len();
        if self.repeated > REPEATED_VALUES {
            return Err(SyntaxError::TooManyAliases(REPEATED_VALUES));
        }
        Ok(value)
    }
}

fn scalar(text: String, style: TScalarStyle) -> Value {
    if style != TScalarStyle::Plain {
        return Value::Text(text);
    }
    // MkDocs reads YAML 1.1, which has `yes` and `off`.
    match text.to_ascii_lowercase().as_str() {
        "" | "~" | "null" => Value::Unset,
        "true" | "yes" | "on" => Value::Flag(true),
        "false" | "no" | "off" => Value::Flag(false),
        _ => Value::Text(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tagged_values_are_computed_and_spoil_nothing_else() {
        let text =
            "a: !ENV [A, x]\nb: !!python/name:a.b\nc: !!python/object/apply:f\n  kwds: {}\nd: No\n";
        let config = parse(text).unwrap();
        for key in ["a", "b", "c"] {
            assert!(config.get(key).is_computed(), "{key}");
        }
        assert!(config.get("d").is_false());
    }

    #[test]
    fn aliases_and_merges_are_followed() {
        let config = parse("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\n").unwrap();
        assert_eq!(config.at("b.x").text(), Some("1"));
        assert_eq!(config.at("b.y").text(), Some("3"));
    }

    #[test]
    fn what_would_exhaust_the_machine_is_refused() {
        assert_eq!(parse(&"- ".repeat(200)), Err(SyntaxError::TooDeep));
        let mut doubling = "a0: &a0 x\n".to_owned();
        for level in 1..40 {
            let below = level - 1;
            doubling += &format!("a{level}: &a{level} [*a{below}, *a{below}]\n");
        }
        assert_eq!(
            parse(&doubling),
            Err(SyntaxError::TooManyAliases(REPEATED_VALUES))
        );
    }
}
