//! Splitting text into words as a shell does, without expansion, and quoting words again.

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::{SyntaxError, escape, wildcard};

pub(crate) const ELLIPSIS: &str = "...";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Word {
    /// A bare `...`: any number of arguments.
    AnyArguments,
    /// One argument: literal pieces with any text between them.
    Pieces(Vec<Vec<u8>>),
}

impl Word {
    pub(crate) fn literal(&self) -> Option<&[u8]> {
        match self {
            Self::Pieces(pieces) if pieces.len() == 1 => pieces.first().map(Vec::as_slice),
            _ => None,
        }
    }

    /// The word as it was typed, less its quotes.
    pub(crate) fn text(&self) -> String {
        match self {
            Self::AnyArguments => ELLIPSIS.to_owned(),
            Self::Pieces(pieces) => {
                String::from_utf8_lossy(&pieces.join(ELLIPSIS.as_bytes())).into_owned()
            }
        }
    }

    /// Text that [`split`] reads back as this word.
    pub(crate) fn quoted(&self) -> String {
        let Self::Pieces(pieces) = self else {
            return ELLIPSIS.to_owned();
        };
        let joined = pieces.join(ELLIPSIS.as_bytes());
        if wildcard::split(&joined, ELLIPSIS.as_bytes()) == *pieces {
            return if joined == ELLIPSIS.as_bytes() {
                format!("'{ELLIPSIS}'")
            } else {
                quote(&joined)
            };
        }
        // Some dots are literal, and only escapes can say which.
        let escaped: Vec<_> = pieces
            .iter()
            .map(|piece| escape_quoted(piece).replace('.', "\\x2e"))
            .collect();
        format!("$'{}'", escaped.join(ELLIPSIS))
    }
}

/// Whether the words match the whole argument list.
pub(crate) fn matches(words: &[Word], arguments: &[Vec<u8>]) -> bool {
    align(words, arguments).is_some()
}

/// What each `...` stands for, if the words match. A bare one's arguments are joined by spaces.
pub(crate) fn captures(words: &[Word], arguments: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
    let starts = align(words, arguments)?;
    let mut captures = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let taken = &arguments[starts[index]..starts[index + 1]];
        match word {
            Word::AnyArguments => captures.push(taken.join(&b' ')),
            Word::Pieces(pieces) => {
                let gaps = wildcard::gaps(pieces, taken.first()?)?;
                captures.extend(gaps.into_iter().map(<[u8]>::to_vec));
            }
        }
    }
    Some(captures)
}

/// The index of each word's first argument, and last the number of arguments. Earlier dots take as
/// few as they can.
fn align(words: &[Word], arguments: &[Vec<u8>]) -> Option<Vec<usize>> {
    let mut starts = Vec::new();
    let mut argument = 0;
    // After the latest bare dots: the next word, and the argument that it is being tried on.
    let mut retry = None;
    while starts.len() < words.len() || argument < arguments.len() {
        match (words.get(starts.len()), arguments.get(argument)) {
            (Some(Word::AnyArguments), _) => {
                starts.push(argument);
                retry = Some((starts.len(), argument));
            }
            (Some(Word::Pieces(pieces)), Some(text)) if wildcard::matches(pieces, text) => {
                starts.push(argument);
                argument += 1;
            }
            (_, None) => return None,
            (_, Some(_)) => {
                let (word, tried) = retry?;
                starts.truncate(word);
                argument = tried + 1;
                retry = Some((word, argument));
            }
        }
    }
    starts.push(argument);
    Some(starts)
}

/// Splits `text` at blanks. An unquoted byte of `forbidden` is an error, and `#` starts a comment.
pub(crate) fn split(text: &str, forbidden: &[u8]) -> Result<Vec<Word>, SyntaxError> {
    match split_until_and(text, forbidden)? {
        (words, None) => Ok(words),
        (_, Some(_)) => Err(SyntaxError::OperatorInRule('&')),
    }
}

/// The words of one simple command, and the text after a `&&` that ends it.
pub(crate) fn split_command(text: &str) -> Result<(Vec<Word>, Option<&str>), SyntaxError> {
    split_until_and(text, b"|;&<>")
}

fn split_until_and<'a>(
    text: &'a str,
    forbidden: &[u8],
) -> Result<(Vec<Word>, Option<&'a str>), SyntaxError> {
    let mut words = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        rest = rest.trim_ascii_start();
        match rest {
            [] | [b'#', ..] => return Ok((words, None)),
            [b'&', b'&', after @ ..] if forbidden.contains(&b'&') => {
                return Ok((words, Some(&text[text.len() - after.len()..])));
            }
            [b'\\', b'\n', after @ ..] => rest = after,
            [b'.', b'.', b'.', after @ ..] if ends_word(after, forbidden) => {
                words.push(Word::AnyArguments);
                rest = after;
            }
            _ => words.push(take_word(&mut rest, forbidden)?),
        }
    }
}

fn ends_word(rest: &[u8], forbidden: &[u8]) -> bool {
    rest.first().is_none_or(u8::is_ascii_whitespace)
        || rest.starts_with(b"&&") && forbidden.contains(&b'&')
}

fn take_word(rest: &mut &[u8], forbidden: &[u8]) -> Result<Word, SyntaxError> {
    #[derive(Clone, Copy, PartialEq)]
    enum Quote {
        None,
        Single,
        Double,
        Escaped,
    }
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    let mut quote = Quote::None;
    loop {
        let mut used = 1;
        match (quote, *rest) {
            (Quote::None, _) if ends_word(rest, forbidden) => break,
            (Quote::Double, []) => return Err(SyntaxError::OpenQuote('"')),
            (_, []) => return Err(SyntaxError::OpenQuote('\'')),
            (_, [b'.', b'.', b'.', ..]) => {
                pieces.push(std::mem::take(&mut piece));
                used = 3;
            }
            (Quote::None, [b'$', b'\'', ..]) => {
                quote = Quote::Escaped;
                used = 2;
            }
            (Quote::None, [b'\'', ..]) => quote = Quote::Single,
            (Quote::None, [b'"', ..]) => quote = Quote::Double,
            (Quote::Single | Quote::Escaped, [b'\'', ..]) | (Quote::Double, [b'"', ..]) => {
                quote = Quote::None
            }
            (Quote::None | Quote::Double, [b'\\', b'\n', ..]) => used = 2,
            (Quote::None, [b'\\', byte, ..])
            | (Quote::Double, [b'\\', byte @ (b'$' | b'`' | b'"' | b'\\'), ..]) => {
                piece.push(*byte);
                used = 2;
            }
            (Quote::Escaped, [b'\\', after @ ..]) => used += escape::decode_one(after, &mut piece),
            (Quote::None, [byte, ..]) if forbidden.contains(byte) => {
                return Err(SyntaxError::OperatorInRule(char::from(*byte)));
            }
            (_, [byte, ..]) => piece.push(*byte),
        }
        *rest = &rest[used..];
    }
    pieces.push(piece);
    Ok(Word::Pieces(pieces))
}

/// One argument on one line, quoted only where needed.
pub(crate) fn quote(argument: &[u8]) -> String {
    let is_safe =
        |character: char| character.is_alphanumeric() || "_-+=.,:/@%^".contains(character);
    match str::from_utf8(argument) {
        Ok(text) if !text.is_empty() && text.chars().all(is_safe) => text.to_owned(),
        Ok(text) if !text.contains(char::is_control) => {
            format!("'{}'", text.replace('\'', r"'\''"))
        }
        _ => format!("$'{}'", escape_quoted(argument)),
    }
}

fn escape_quoted(bytes: &[u8]) -> String {
    escape::encode(bytes).replace('\'', "\\'")
}

/// A command and its arguments on one line.
pub(crate) fn call_line(name: &str, arguments: &[Vec<u8>]) -> String {
    let mut line = quote(name.as_bytes());
    for argument in arguments {
        line.push(' ');
        line += &quote(argument);
    }
    line
}

/// Any bytes but NUL as one word for any POSIX shell.
pub(crate) fn single_quoted(bytes: &[u8]) -> Vec<u8> {
    bstr::concat([b"'", &bytes.replace("'", r"'\''")[..], b"'"])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(pattern: &str, arguments: &[&str]) -> bool {
        let arguments: Vec<_> = arguments
            .iter()
            .map(|argument| argument.as_bytes().to_vec())
            .collect();
        matches(&split(pattern, b"").unwrap(), &arguments)
    }

    #[test]
    fn splits_as_a_shell_does() {
        assert!(accepts(
            r#"a\ b "c \"d\" \n" '' $'e\tf' # note"#,
            &["a b", "c \"d\" \\n", "", "e\tf"]
        ));
        assert!(accepts("a \\\n  b", &["a", "b"]));
        assert_eq!(split("'a", b""), Err(SyntaxError::OpenQuote('\'')));
        assert_eq!(split("a | b", b"|"), Err(SyntaxError::OperatorInRule('|')));
    }

    #[test]
    fn dots_stand_for_arguments_or_text() {
        assert!(accepts("...", &[]));
        assert!(accepts("a ... b ... c", &["a", "b", "b", "x", "c"]));
        assert!(!accepts("a ... c", &["a", "c", "d"]));
        assert!(accepts("'Bearer ...'", &["Bearer x y"]));
        assert!(!accepts("'...'", &["a", "b"]));
        assert!(!accepts(r"a\.\.\.b", &["axb"]));
    }

    #[test]
    fn each_run_of_dots_captures_one_text() {
        let arguments = ["-s", "-L", "get/v1/a.gz", "-o", "my file"].map(Vec::from);
        let words = split("... get/.../....gz ... -o ...", b"").unwrap();
        let expected = ["-s -L", "v1", "a", "", "my file"].map(Vec::from);
        assert_eq!(captures(&words, &arguments).unwrap(), expected);
    }

    #[test]
    fn quoted_words_read_back() {
        for pieces in [
            &["..."][..],
            &["", ""],
            &["a.", "b"],
            &["it's\n"],
            &[""],
            &["#x"],
            &["main...dev"],
        ] {
            let word = Word::Pieces(
                pieces
                    .iter()
                    .map(|piece| piece.as_bytes().to_vec())
                    .collect(),
            );
            assert_eq!(split(&word.quoted(), b"|").unwrap(), [word]);
        }
    }
}
