//! The literals of a JavaScript or TypeScript config, which is never run.
//!
//! This knows strings, comments and brackets, and no more of the language. Every `{...}` is read
//! as an object, so a function's body gives one whose statements stand under an empty key.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::value::{NESTING, SyntaxError, Value};
use crate::link::files::read_text;
use crate::link::site::pattern::pattern;
use crate::link::verdict::Cause;

static STRING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^(?s:'([^'\\\n]|\\.)*'|"([^"\\\n]|\\.)*")"#));
static REGULAR_EXPRESSION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^/([^/\\\[\n]|\\.|\[([^\]\\\n]|\\.)*\])+/"));

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(String),
    Mark(char),
    /// A regular expression, or a template with an expression in it.
    Other,
}

pub(in crate::link::site) struct Script {
    /// Every literal of the file.
    pub(in crate::link::site) whole: Value,
    /// Those from the definition of its default export on.
    exported: Value,
}

impl Script {
    pub(in crate::link::site) fn read(path: &Path) -> Result<Self, Cause> {
        Self::parse(&read_text(path)?).map_err(|error| Cause::unreadable(path, error))
    }

    fn parse(mut text: &str) -> Result<Self, SyntaxError> {
        let tokens = tokenize(&mut text, 0)?;
        Ok(Self {
            whole: Parser { tokens: &tokens }.all()?,
            exported: Parser {
                tokens: &tokens[export_start(&tokens)..],
            }
            .all()?,
        })
    }

    /// The exported object. One of `keys` tells it from a function's arguments and body.
    pub(in crate::link::site) fn config(&self, keys: &[&str]) -> Value {
        let mut maps = self.exported.descendants();
        maps.retain(|value| matches!(value, Value::Map { .. }));
        let first_is_empty = maps.first().is_some_and(|map| map.entries().is_empty());
        let found = maps
            .into_iter()
            .find(|map| first_is_empty || keys.iter().any(|key| map.has(key)));
        found.cloned().unwrap_or(Value::Computed(Vec::new()))
    }
}

/// Where the default export is, or the declaration that it names.
fn export_start(tokens: &[Token]) -> usize {
    use Token::{Mark, Word};
    let is_export = |pair: &[Token]| {
        matches!(
            pair,
            [Word("export"), Word("default")] | [Word("exports"), Mark('=')]
        )
    };
    let Some(export) = tokens.windows(2).position(is_export) else {
        return 0;
    };
    // As in `export default withPlugin(defineConfig(config))`.
    for token in tokens[export + 2..].iter().take(12) {
        match token {
            Word("function" | "const") => break,
            Word(_) => {
                let declares = |pair: &[Token]| {
                    matches!(pair[0], Word("const" | "let" | "var" | "function"))
                        && pair[1] == *token
                };
                if let Some(declaration) = tokens.windows(2).position(declares) {
                    return declaration;
                }
            }
            Mark('(') => {}
            _ => break,
        }
    }
    export
}

/// Reads to the end of the text or, at a `depth` inside templates, to the `}` that ends a `${`.
fn tokenize<'a>(rest: &mut &'a str, depth: usize) -> Result<Vec<Token<'a>>, SyntaxError> {
    let mut tokens = Vec::new();
    let mut open_braces = 0;
    loop {
        skip_space_and_comments(rest)?;
        let Some(first) = rest.chars().next() else {
            return Ok(tokens);
        };
        let token = match first {
            '\'' | '"' => {
                let written = take(rest, &STRING).ok_or(SyntaxError::Unclosed)?;
                Token::Text(unescaped(&written[1..written.len() - 1]))
            }
            '`' => template(rest, depth)?,
            '/' if starts_operand(tokens.last()) && take(rest, &REGULAR_EXPRESSION).is_some() => {
                Token::Other
            }
            _ if is_in_word(first) => {
                let end = rest.find(|next| !is_in_word(next)).unwrap_or(rest.len());
                let (word, after) = rest.split_at(end);
                *rest = after;
                Token::Word(word)
            }
            _ => {
                *rest = &rest[first.len_utf8()..];
                Token::Mark(first)
            }
        };
        match token {
            Token::Mark('{') => open_braces += 1,
            Token::Mark('}') if depth > 0 && open_braces == 0 => return Ok(tokens),
            Token::Mark('}') => open_braces -= 1,
            _ => {}
        }
        tokens.push(token);
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '$'
}

/// Whether a slash after this token opens a regular expression, and does not divide.
fn starts_operand(previous: Option<&Token>) -> bool {
    match previous {
        Some(Token::Mark(mark)) => !")]}<".contains(*mark),
        Some(token) => *token == Token::Word("return"),
        None => true,
    }
}

fn take<'a>(rest: &mut &'a str, regex: &Regex) -> Option<&'a str> {
    let (found, after) = rest.split_at(regex.find(rest)?.end());
    *rest = after;
    Some(found)
}

fn skip_space_and_comments(rest: &mut &str) -> Result<(), SyntaxError> {
    loop {
        *rest = rest.trim_start();
        if rest.starts_with("//") {
            (_, *rest) = rest.split_once('\n').unwrap_or_default();
        } else if let Some(comment) = rest.strip_prefix("/*") {
            (_, *rest) = comment.split_once("*/").ok_or(SyntaxError::Unclosed)?;
        } else {
            return Ok(());
        }
    }
}

fn template<'a>(rest: &mut &'a str, depth: usize) -> Result<Token<'a>, SyntaxError> {
    if depth >= NESTING {
        return Err(SyntaxError::TooDeep);
    }
    let mut text = String::new();
    let mut is_literal = true;
    let mut characters = rest[1..].chars();
    loop {
        match characters.next().ok_or(SyntaxError::Unclosed)? {
            '`' => break,
            '\\' => text.extend(characters.next()),
            '$' if characters.as_str().starts_with('{') => {
                let mut expression = &characters.as_str()[1..];
                tokenize(&mut expression, depth + 1)?;
                characters = expression.chars();
                is_literal = false;
            }
            character => text.push(character),
        }
    }
    *rest = characters.as_str();
    Ok(if is_literal {
        Token::Text(text)
    } else {
        Token::Other
    })
}

/// Paths hold no `\n` or `\u`, so a backslash only protects the next character.
fn unescaped(text: &str) -> String {
    let parts: Vec<String> = text
        .split(r"\\")
        .map(|part| part.replace('\\', ""))
        .collect();
    parts.join(r"\")
}

struct Parser<'a> {
    /// Those not yet read.
    tokens: &'a [Token<'a>],
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a Token<'a>> {
        self.tokens.split_off_first()
    }

    fn all(mut self) -> Result<Value, SyntaxError> {
        let mut values = Vec::new();
        while !self.tokens.is_empty() {
            values.push(self.expression(0)?);
            self.next();
        }
        Ok(Value::List(values))
    }

    /// Reads up to a comma, a semicolon or a closing bracket.
    fn expression(&mut self, depth: usize) -> Result<Value, SyntaxError> {
        if depth > NESTING {
            return Err(SyntaxError::TooDeep);
        }
        let mut parts = Vec::new();
        let mut parts_before_type = None;
        while !matches!(
            self.tokens,
            [] | [Token::Mark(',' | ';' | ')' | ']' | '}'), ..]
        ) {
            let part = match self.next() {
                Some(Token::Text(text)) => Value::Text(text.clone()),
                Some(Token::Word("true")) => Value::Flag(true),
                Some(Token::Word("false")) => Value::Flag(false),
                Some(Token::Word("undefined" | "null")) => Value::Unset,
                Some(Token::Word("as" | "satisfies")) => {
                    parts_before_type.get_or_insert(parts.len());
                    continue;
                }
                Some(Token::Mark('{')) => self.object(depth + 1)?,
                Some(Token::Mark('[')) => Value::List(self.items(depth + 1)?),
                Some(Token::Mark('(')) => only(self.items(depth + 1)?),
                _ => Value::Computed(Vec::new()),
            };
            parts.push(part);
        }
        if parts_before_type == Some(1) {
            parts.truncate(1);
        }
        Ok(only(parts))
    }

    /// Passes any separators, and a closing bracket if one follows them.
    fn closes(&mut self) -> Result<bool, SyntaxError> {
        while let [Token::Mark(',' | ';'), rest @ ..] = self.tokens {
            self.tokens = rest;
        }
        match self.tokens {
            [] => Err(SyntaxError::Unclosed),
            [Token::Mark(')' | ']' | '}'), rest @ ..] => {
                self.tokens = rest;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Value>, SyntaxError> {
        let mut items = Vec::new();
        while !self.closes()? {
            items.push(self.expression(depth)?);
        }
        Ok(items)
    }

    fn object(&mut self, depth: usize) -> Result<Value, SyntaxError> {
        use Token::{Mark, Text, Word};
        let mut entries = Vec::new();
        let mut is_partial = false;
        while !self.closes()? {
            let key = match self.tokens {
                [Word(key), Mark(':' | '(' | ',' | '}'), ..] => key,
                [Text(key), Mark(':'), ..] => key.as_str(),
                // `...more`, or `[key]: value`.
                [Mark('.' | '['), ..] => {
                    is_partial = true;
                    ""
                }
                _ => "",
            };
            if let [_, Mark(':'), value @ ..] = self.tokens {
                self.tokens = value;
            }
            entries.push((key.to_owned(), self.expression(depth)?));
        }
        Ok(Value::Map {
            entries,
            is_partial,
        })
    }
}

/// A value that stands alone is literal. Several make an expression.
fn only(mut parts: Vec<Value>) -> Value {
    if parts.len() == 1 {
        parts.remove(0)
    } else {
        Value::Computed(parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn base(script: &str) -> Value {
        let config = Script::parse(script).unwrap().config(&["title", "base"]);
        config.get("base").clone()
    }

    #[test]
    fn the_exported_object_is_found_however_it_is_exported() {
        for script in [
            "export default { base: '/a/' }",
            "module.exports = { \"base\": `/a/`, };",
            "const side = { base: '/b/' }\nexport default defineConfig({ base: '/a/' as const })",
            "const b = { base: '/b/' }; const config: Config = { base: '/a/' }; export default wrap(config);",
            "export default async ({ mode }) => { const x = 1; return { base: /** @type {X} */ ('/a/') } }",
            "export default { nav: [{ base: '/b/' }], /* base: '/c/' */ base: '/a/' // base: '/d/'\n}",
            "export default { a: /['\"/]/g, b: `x${f({ c: `}` })}'`, d: 4 / 2, e: 'it\\'s', base: '/a/' }",
        ] {
            assert_eq!(base(script).text(), Some("/a/"), "{script}");
        }
    }

    #[test]
    fn what_is_not_one_literal_is_computed() {
        for object in [
            "{ base: process.env.BASE }",
            "{ base: isLive ? '/a/' : '/' }",
            "{ base: '/a' + '/' }",
            "{ base: `/${name}/` }",
            "{ base }",
            "{ base(id) { return '/a/' } }",
            "{ ...shared, title: 'a' }",
            "imported",
        ] {
            assert!(
                base(&format!("export default {object}")).is_computed(),
                "{object}"
            );
        }
        assert!(!base("export default defineConfig({})").is_set());
    }

    #[test]
    fn a_broken_script_is_an_error() {
        for script in ["export default { base: '/a/'", "a = 'b", "/* a", "`a${b"] {
            assert_eq!(
                Script::parse(script).err(),
                Some(SyntaxError::Unclosed),
                "{script}"
            );
        }
        for opener in ["[", "`${"] {
            assert_eq!(
                Script::parse(&opener.repeat(1000)).err(),
                Some(SyntaxError::TooDeep)
            );
        }
    }
}
