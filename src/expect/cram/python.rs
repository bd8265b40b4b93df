//! Translates a regular expression from Python's dialect into that of `fancy-regex`.
//!
//! Every literal is spelled out, so that nothing gains a meaning that only the other dialect has.
//! Cram puts the file's indent before the expression and `\Z` after it, without grouping, and so
//! does this: `^a` never matches, and `a|x` takes `ab` but not `x`.

use std::fmt::Write;

pub(crate) const INDENT: &str = "  ";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PythonError {
    #[error("bad escape")]
    BadEscape,
    #[error("bad character range")]
    BadRange,
    #[error("unterminated character set")]
    OpenSet,
    #[error("unbalanced parenthesis")]
    Unbalanced,
    #[error("nothing to repeat")]
    NothingToRepeat,
    #[error("invalid group reference")]
    UnknownGroup,
    #[error("unknown extension after `(?`; write flags as `(?i:...)`")]
    UnknownExtension,
}

type Result<T> = std::result::Result<T, PythonError>;

/// What an escape or a member of a set stands for.
enum Item {
    Byte(u8),
    /// The members of a set, as in `0-9`.
    Class(&'static str),
    NotClass(&'static str),
}

struct Translator<'a> {
    rest: &'a [u8],
    source: String,
    /// The name of each capturing group so far, or nothing.
    groups: Vec<&'a [u8]>,
    depth: usize,
    can_repeat: bool,
}

pub(crate) fn translate(pattern: &str) -> Result<String> {
    let mut translator = Translator {
        rest: pattern.as_bytes(),
        source: format!(r"\A(?:{INDENT}"),
        groups: Vec::new(),
        depth: 0,
        can_repeat: true,
    };
    while let Some(byte) = translator.next() {
        translator.step(byte)?;
    }
    if translator.depth > 0 {
        return Err(PythonError::Unbalanced);
    }
    Ok(translator.source + r"\z)")
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, text: &str) -> bool {
        let after = self.rest.strip_prefix(text.as_bytes());
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// The text before the next `end`, which is passed too.
    fn until(&mut self, end: u8) -> Result<&'a [u8]> {
        let length = memchr::memchr(end, self.rest).ok_or(PythonError::Unbalanced)?;
        let text = &self.rest[..length];
        self.rest = &self.rest[length + 1..];
        Ok(text)
    }

    /// At most `most` digits, as a number, and how many there were.
    fn digits(&mut self, radix: u32, most: usize) -> (u32, usize) {
        let mut value: u32 = 0;
        let mut count = 0;
        while count < most
            && let Some(digit) =
                (self.rest.first()).and_then(|&byte| char::from(byte).to_digit(radix))
        {
            value = value.saturating_mul(radix).saturating_add(digit);
            count += 1;
            self.next();
        }
        (value, count)
    }

    fn push(&mut self, text: &str, can_repeat: bool) {
        self.source.push_str(text);
        self.can_repeat = can_repeat;
    }

    fn step(&mut self, byte: u8) -> Result<()> {
        match byte {
            b'\\' => self.escape()?,
            b'[' => self.set()?,
            b'(' => self.group()?,
            b')' => {
                self.depth = self.depth.checked_sub(1).ok_or(PythonError::Unbalanced)?;
                self.push(")", true);
            }
            b'.' => self.push(".", true),
            b'|' => self.push("|", false),
            b'^' => self.push("^", false),
            b'$' => self.push("$", false),
            b'*' => self.repeat("*")?,
            b'+' => self.repeat("+")?,
            b'?' => self.repeat("?")?,
            b'{' => match self.bounds() {
                Some(bounds) => self.repeat(&bounds)?,
                None => self.push(&literal(byte), true),
            },
            _ => self.push(&literal(byte), true),
        }
        Ok(())
    }

    fn repeat(&mut self, quantifier: &str) -> Result<()> {
        if !self.can_repeat {
            return Err(PythonError::NothingToRepeat);
        }
        self.push(quantifier, false);
        if let Some(manner) = ["?", "+"].into_iter().find(|manner| self.eat(manner)) {
            self.push(manner, false);
        }
        Ok(())
    }

    /// `{2}`, `{2,}`, `{,3}` or `{2,3}`. Any other brace is text.
    fn bounds(&mut self) -> Option<String> {
        let start = self.rest;
        let (least, least_digits) = self.digits(10, usize::MAX);
        let has_comma = self.eat(",");
        let (most, most_digits) = self.digits(10, usize::MAX);
        if least_digits == 0 && !has_comma || !self.eat("}") {
            self.rest = start;
            return None;
        }
        Some(match (has_comma, most_digits) {
            (false, _) => format!("{{{least}}}"),
            (true, 0) => format!("{{{least},}}"),
            (true, _) => format!("{{{least},{most}}}"),
        })
    }

    fn group(&mut self) -> Result<()> {
        if self.eat("?#") {
            return self.until(b')').map(drop);
        }
        if self.eat("?P=") {
            let name = self.until(b')')?;
            let number = self.group_number(name)?;
            self.push(&format!(r"(?:\{number})"), true);
            return Ok(());
        }
        self.depth += 1;
        let opening = if !self.eat("?") {
            self.groups.push(b"");
            "(".to_owned()
        } else if self.eat("P<") {
            // Numbered, since the other dialect does not mix the two kinds of reference.
            let name = self.until(b'>')?;
            self.groups.push(name);
            "(".to_owned()
        } else if self.eat("(") {
            let name = self.until(b')')?;
            format!("(?({})", self.group_number(name)?)
        } else {
            format!("(?{}", self.extension()?)
        };
        self.push(&opening, false);
        Ok(())
    }

    fn extension(&mut self) -> Result<&'static str> {
        let known = [":", "=", "!", "<=", "<!", ">", "i:", "-i:", "s:", "m:"];
        let found = known.into_iter().find(|opening| self.eat(opening));
        found.ok_or(PythonError::UnknownExtension)
    }

    fn group_number(&self, name: &[u8]) -> Result<usize> {
        let named = self.groups.iter().position(|known| *known == name);
        let numbered = String::from_utf8_lossy(name).parse().ok();
        (named.map(|index| index + 1).or(numbered))
            .filter(|number| (1..=self.groups.len()).contains(number))
            .ok_or(PythonError::UnknownGroup)
    }

    fn escape(&mut self) -> Result<()> {
        for (python, own) in [("A", r"\A"), ("Z", r"\z"), ("b", r"\b"), ("B", r"\B")] {
            if self.eat(python) {
                self.push(own, false);
                return Ok(());
            }
        }
        let is_octal = matches!(self.rest, [b'0'..=b'7', b'0'..=b'7', b'0'..=b'7', ..]);
        if matches!(self.rest, [b'1'..=b'9', ..]) && !is_octal {
            let (number, _) = self.digits(10, 2);
            let number = self.group_number(number.to_string().as_bytes())?;
            self.push(&format!(r"(?:\{number})"), true);
            return Ok(());
        }
        let text = match self.escaped_item()? {
            Item::Byte(byte) => literal(byte),
            Item::Class(members) => format!("[{members}]"),
            Item::NotClass(members) => format!("[^{members}]"),
        };
        self.push(&text, true);
        Ok(())
    }

    /// What follows a backslash, in a set or outside.
    fn escaped_item(&mut self) -> Result<Item> {
        const DIGIT: &str = "0-9";
        const WORD: &str = "0-9A-Z_a-z";
        const SPACE: &str = r"\x09-\x0d\x20";
        if matches!(self.rest, [b'0'..=b'7', ..]) {
            let (value, _) = self.digits(8, 3);
            let byte = u8::try_from(value).map_err(|_| PythonError::BadEscape)?;
            return Ok(Item::Byte(byte));
        }
        Ok(match self.next().ok_or(PythonError::BadEscape)? {
            b'd' => Item::Class(DIGIT),
            b'D' => Item::NotClass(DIGIT),
            b'w' => Item::Class(WORD),
            b'W' => Item::NotClass(WORD),
            b's' => Item::Class(SPACE),
            b'S' => Item::NotClass(SPACE),
            b'a' => Item::Byte(7),
            b'b' => Item::Byte(8),
            b't' => Item::Byte(b'\t'),
            b'n' => Item::Byte(b'\n'),
            b'v' => Item::Byte(11),
            b'f' => Item::Byte(12),
            b'r' => Item::Byte(b'\r'),
            b'x' => match self.digits(16, 2) {
                (value, 2) => Item::Byte(value as u8),
                _ => return Err(PythonError::BadEscape),
            },
            byte if byte.is_ascii_alphanumeric() => return Err(PythonError::BadEscape),
            byte => Item::Byte(byte),
        })
    }

    fn set(&mut self) -> Result<()> {
        let mut set = String::from(if self.eat("^") { "[^" } else { "[" });
        // A `]` that comes first is a member.
        loop {
            let first = self.member()?;
            let is_range = !self.rest.starts_with(b"-]") && self.eat("-");
            let last = if is_range { Some(self.member()?) } else { None };
            // Writing to a string cannot fail.
            _ = match (first, last) {
                (Item::Byte(byte), None) => write!(set, "{}", literal(byte)),
                (Item::Class(members), None) => write!(set, "{members}"),
                (Item::NotClass(members), None) => write!(set, "[^{members}]"),
                (Item::Byte(low), Some(Item::Byte(high))) if low <= high => {
                    write!(set, "{}-{}", literal(low), literal(high))
                }
                _ => return Err(PythonError::BadRange),
            };
            if self.eat("]") {
                self.push(&(set + "]"), true);
                return Ok(());
            }
        }
    }

    fn member(&mut self) -> Result<Item> {
        match self.next().ok_or(PythonError::OpenSet)? {
            b'\\' => self.escaped_item(),
            byte => Ok(Item::Byte(byte)),
        }
    }
}

fn literal(byte: u8) -> String {
    if byte.is_ascii_alphanumeric() {
        char::from(byte).to_string()
    } else {
        format!(r"\x{byte:02x}")
    }
}
