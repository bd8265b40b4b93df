//! Splitting text into words as a shell does, without expansion, and quoting words again.

use super::{SyntaxError, escape, wildcard};

pub const ELLIPSIS: &str = "...";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Word {
    /// A bare `...`: any number of arguments.
    AnyArguments,
    /// One argument: literal pieces with any text between them.
    Pieces(Vec<Vec<u8>>),
}

impl Word {
    pub fn literal(&self) -> Option<&[u8]> {
        match self {
            Self::Pieces(pieces) if pieces.len() == 1 => pieces.first().map(Vec::as_slice),
            _ => None,
        }
    }

    /// The word as it was typed, less its quotes.
    pub fn text(&self) -> String {
        match self {
            Self::AnyArguments => ELLIPSIS.to_owned(),
            Self::Pieces(pieces) => {
                String::from_utf8_lossy(&pieces.join(ELLIPSIS.as_bytes())).into_owned()
            }
        }
    }

    /// Text that [`split`] reads back as this word.
    pub fn quoted(&self) -> String {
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
pub fn matches(words: &[Word], arguments: &[Vec<u8>]) -> bool {
    let (mut word, mut argument) = (0, 0);
    let mut retry = None;
    while argument < arguments.len() {
        match (words.get(word), retry) {
            (Some(Word::AnyArguments), _) => {
                word += 1;
                retry = Some((word, argument + 1));
            }
            (Some(Word::Pieces(pieces)), _) if wildcard::matches(pieces, &arguments[argument]) => {
                word += 1;
                argument += 1;
            }
            (_, Some(resume)) => {
                (word, argument) = resume;
                retry = Some((word, argument + 1));
            }
            (_, None) => return false,
        }
    }
    words[word..].iter().all(|word| *word == Word::AnyArguments)
}

/// Splits `text` at blanks. An unquoted byte of `forbidden` is an error, and `#` starts a comment.
pub fn split(text: &str, forbidden: &[u8]) -> Result<Vec<Word>, SyntaxError> {
    let mut words = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        rest = rest.trim_ascii_start();
        match rest {
            [] | [b'#', ..] => return Ok(words),
            [b'\\', b'\n', after @ ..] => rest = after,
            [b'.', b'.', b'.', after @ ..] if after.first().is_none_or(u8::is_ascii_whitespace) => {
                words.push(Word::AnyArguments);
                rest = after;
            }
            _ => words.push(take_word(&mut rest, forbidden)?),
        }
    }
}

fn take_word(rest: &mut &[u8], forbidden: &[u8]) -> Result<Word, SyntaxError> {
    #[derive(Clone, Copy, PartialEq)]
    enum Quote {
        None,
        Single,
        MockBody,
        Escaped,
    }
    let mut pieces = Vec::new();
    let mut piece = Vec::new();
    let mut quote = Quote::None;
    loop {
        let mut used = 1;
        match (quote, *rest) {
            (Quote::None, []) => break,
            (Quote::None, [blank, ..]) if blank.is_ascii_whitespace() => break,
            (Quote::MockBody, []) => return Err(SyntaxError::OpenQuote('"')),
            (_, []) => return Err(SyntaxError::OpenQuote('\'')),
            (_, [b'.', b'.', b'.', ..]) => {
                pieces.push(std::mem::take(&mut piece));
                used = 3;
            }
            (Quote::None, [b'$', b'\'', ..]) => (quote, used) = (Quote::Escaped, 2),
            (Quote::None, [b'\'', ..]) => quote = Quote::Single,
            (Quote::None, [b'"', ..]) => quote = Quote::MockBody,
            (Quote::Single | Quote::Escaped, [b'\'', ..]) | (Quote::MockBody, [b'"', ..]) => {
                quote = Quote::None
            }
            (Quote::None | Quote::MockBody, [b'\\', b'\n', ..]) => used = 2,
            (Quote::None, [b'\\', byte, ..])
            | (Quote::MockBody, [b'\\', byte @ (b'$' | b'`' | b'"' | b'\\'), ..]) => {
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
pub fn quote(argument: &[u8]) -> String {
    let is_safe =
        |character: char| character.is_alphanumeric() || "_-+=.,:/@%^".contains(character);
    match escape::printable(argument) {
        Some(text) if !text.is_empty() && text.chars().all(is_safe) => text.to_owned(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => format!("$'{}'", escape_quoted(argument)),
    }
}

fn escape_quoted(bytes: &[u8]) -> String {
    escape::encode(bytes).replace('\'', "\\'")
}

/// A command and its arguments on one line.
pub fn call_line(name: &str, arguments: &[Vec<u8>]) -> String {
    arguments
        .iter()
        .fold(quote(name.as_bytes()), |line, argument| {
            line + " " + &quote(argument)
        })
}

/// Any bytes but NUL as one word for any POSIX shell.
pub fn single_quoted(bytes: &[u8]) -> Vec<u8> {
    [
        b"'",
        wildcard::split(bytes, b"'")
            .join(br"'\''".as_slice())
            .as_slice(),
        b"'",
    ]
    .concat()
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
