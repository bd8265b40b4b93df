//! One JSX tag, comment or template literal of MDX. Unlike HTML, a tag may hold code in braces.

use crate::document::node::is_void_tag;

pub(crate) enum Jsx<'a> {
    Tag {
        /// The tag as HTML, with any code in quotes.
        html: String,
        /// By how much it changes the number of open elements.
        depth: isize,
    },
    Comment {
        text: &'a str,
        closer: &'a str,
    },
    /// A template literal in braces, which is how components are given code.
    Code,
}

pub(crate) struct Scanner<'a> {
    text: &'a str,
    /// How far the text was read, also if that led to nothing.
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    /// Reads what the text starts with.
    pub(crate) fn scan(&mut self) -> Option<Jsx<'a>> {
        if self.eat("<!--") {
            return self.until("-->").map(|text| Jsx::Comment {
                text,
                closer: "-->",
            });
        }
        if self.eat("<") {
            return self.tag();
        }
        self.eat("{");
        self.skip_space();
        if self.eat("/*") {
            return self.comment();
        }
        if self.rest().starts_with('`') {
            self.skip_code()?;
            return Some(Jsx::Code);
        }
        None
    }

    /// A directive's body may hold `*/`, as a glob does, so it takes the brace too to end the
    /// comment.
    fn comment(&mut self) -> Option<Jsx<'a>> {
        let start = self.offset;
        loop {
            self.until("*/")?;
            let end = self.offset - "*/".len();
            self.skip_space();
            if self.eat("}") {
                return Some(Jsx::Comment {
                    text: &self.text[start..end],
                    closer: &self.text[end..self.offset],
                });
            }
        }
    }

    fn tag(&mut self) -> Option<Jsx<'a>> {
        let slash = if self.eat("/") { "/" } else { "" };
        if self.eat(">") {
            let depth = if slash.is_empty() { 1 } else { -1 };
            return Some(Jsx::Tag {
                html: String::new(),
                depth,
            });
        }
        let name = self.name()?;
        let mut html = format!("<{slash}{name}");
        loop {
            self.skip_space();
            if self.eat("/>") {
                return Some(Jsx::Tag {
                    html: html + " />",
                    depth: 0,
                });
            }
            if self.eat(">") {
                let depth = match slash {
                    _ if is_void_tag(name) => 0,
                    "" => 1,
                    _ => -1,
                };
                return Some(Jsx::Tag {
                    html: html + ">",
                    depth,
                });
            }
            if self.eat("{") {
                self.skip_code()?;
            } else {
                self.attribute(&mut html)?;
            }
        }
    }

    fn attribute(&mut self, html: &mut String) -> Option<()> {
        html.push(' ');
        html.push_str(self.name()?);
        self.skip_space();
        if !self.eat("=") {
            return Some(());
        }
        self.skip_space();
        let start = self.offset;
        let value = if self.eat("\"") {
            self.until("\"")?
        } else if self.eat("'") {
            self.until("'")?
        } else if self.eat("{") {
            self.skip_code()?;
            &self.text[start..self.offset]
        } else {
            self.take_while(|character| !character.is_whitespace() && character != '>')
        };
        html.push_str(&format!("=\"{}\"", value.replace('"', "&quot;")));
        Some(())
    }

    fn name(&mut self) -> Option<&'a str> {
        if !self
            .rest()
            .starts_with(|first: char| first.is_ascii_alphabetic())
        {
            return None;
        }
        Some(
            self.take_while(|character| character.is_alphanumeric() || "_$.:-".contains(character)),
        )
    }

    /// Skips JavaScript, up to and with the brace that closes the one just read.
    fn skip_code(&mut self) -> Option<()> {
        let mut depth = 1;
        while depth > 0 {
            self.take_while(|character| !"{}\"'`".contains(character));
            let mark = self.rest().bytes().next()?;
            self.offset += 1;
            match mark {
                b'{' => depth += 1,
                b'}' => depth -= 1,
                quote => self.skip_string(quote)?,
            }
        }
        Some(())
    }

    /// A quote that its line does not close is an apostrophe, in a comment or in nested JSX.
    fn skip_string(&mut self, quote: u8) -> Option<()> {
        let mut is_escaped = false;
        for (index, byte) in self.rest().bytes().enumerate() {
            if byte == b'\n' && quote != b'`' {
                return Some(());
            }
            if byte == quote && !is_escaped {
                self.offset += index + 1;
                return Some(());
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        self.offset = self.text.len();
        None
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn eat(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        if is_there {
            self.offset += start.len();
        }
        is_there
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.len() - rest.trim_start_matches(belongs).len();
        self.offset += length;
        &rest[..length]
    }

    fn skip_space(&mut self) {
        self.take_while(char::is_whitespace);
    }

    /// Takes the text up to `end`, and skips that too.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let Some((text, _)) = self.rest().split_once(end) else {
            self.offset = self.text.len();
            return None;
        };
        self.offset += text.len() + end.len();
        Some(text)
    }
}
